package tokenizer

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A normalizer rewrites a text.
type normalizer func(string) string

func inTurn(chain []normalizer) normalizer {
	return func(text string) string {
		for _, rewrite := range chain {
			text = rewrite(text)
		}
		return text
	}
}

func newNormalizer(s *stage) (normalizer, error) {
	var chain []normalizer
	for _, s := range s.steps() {
		n, err := s.normalizer()
		if err != nil {
			return nil, err
		}
		chain = append(chain, n)
	}
	return inTurn(chain), nil
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (s *stage) normalizer() (normalizer, error) {
	switch s.Type {
	case "Precompiled":
		m, err := parseCharMap(s.CharMap)
		for _, text := range s.verbatim {
			m.verbatim.put(text, 0)
		}
		return m.apply, err
	case "NFC", "NFD", "NFKC", "NFKD":
		return normalForms[s.Type].String, nil
	case "BertNormalizer":
		return s.normalizeForBERT, nil
	case "Lowercase":
		return lower, nil
	case "StripAccents":
		return func(text string) string { return without(unicode.M, text) }, nil
	case "Replace":
		return newReplace(s)
	case "Strip":
		return s.strip, nil
	case "Prepend":
		return s.prepend, nil
	}
	return nil, fmt.Errorf("the normalizer %q is not supported", s.Type)
}

// lower is strings.ToLower, but İ keeps its dot, as Unicode's full mapping has it.
func lower(text string) string { return strings.ToLower(strings.ReplaceAll(text, "İ", "i\u0307")) }

func without(marks *unicode.RangeTable, text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(marks, r) {
			return -1
		}
		return r
	}, text)
}

func (s *stage) strip(text string) string {
	if s.StripLeft {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if s.StripRight {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	return text
}

func (s *stage) prepend(text string) string {
	if text == "" {
		return ""
	}
	return s.Prepend + text
}

func newReplace(s *stage) (normalizer, error) {
	if s.Pattern.String != "" {
		return func(text string) string { return strings.ReplaceAll(text, s.Pattern.String, s.Content) }, nil
	}
	find, err := s.pattern()
	return func(text string) string {
		var out strings.Builder
		kept := 0
		for spans := find(nil, text); len(spans) > 0; spans = spans[2:] {
			out.WriteString(text[kept:spans[0]])
			out.WriteString(s.Content)
			kept = spans[1]
		}
		return out.String() + text[kept:]
	}, err
}
