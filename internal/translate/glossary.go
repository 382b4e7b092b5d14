package translate

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A Term says how a word or phrase is to be translated.
type Term struct {
	// Source is found as whole words. In lower case it matches any case, and otherwise only as written.
	Source string
	// Targets are its forms in the translation, any one of which will do. The first is preferred.
	Targets []string
}

// ReadTerms reads a term a line: its source and then its target forms, with
// tabs between them. Blank lines and those that begin with "#" are passed over.
// A bad line is refused by its number, in an error that calls the file name.
func ReadTerms(name string, r io.Reader) ([]Term, error) {
	file := textio.NewReader(name, r)
	var terms []Term
	number := 0
	for line, err := range file.Lines() {
		if err != nil {
			return nil, err
		}
		number++
		if line == "" || strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		fields := strings.Split(line, "\t")
		for i, field := range fields {
			fields[i] = cell(field)
		}
		term := Term{fields[0], slices.DeleteFunc(fields[1:], script.AllBlank)}
		switch {
		case len(term.Targets) == 0 && script.AllBlank(term.Source): // a spreadsheet's empty row
		case len(term.Targets) == 0:
			return nil, file.Errorf(number,
				"%.60q has no translation: want the term, a tab, and its forms with tabs between them", line)
		case len(terms) == 0 && term.isHeader():
			return nil, file.Errorf(number,
				"%.60q looks like a header: put # before it, or if it is a term, move it down", line)
		case term.fault() != "":
			return nil, file.Errorf(number, "%s", term.fault())
		default:
			terms = append(terms, term)
		}
	}
	if len(terms) == 0 {
		return nil, file.Errorf(0, "the glossary has no terms")
	}
	return terms, nil
}

// cell returns a field without the spaces around it, or the quotes that a spreadsheet adds.
func cell(field string) string {
	field = strings.TrimSpace(field)
	if len(field) >= 2 && field[0] == '"' && field[len(field)-1] == '"' {
		return strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
	}
	return field
}

const maxTermBytes = 256

// fault says what is wrong with a term, if anything.
func (t Term) fault() string {
	tooLong := func(text string) bool { return len(text) > maxTermBytes }
	switch {
	case !strings.ContainsFunc(t.Source, script.InWord):
		return "a term has no word in its source"
	case len(t.Targets) == 0 || slices.ContainsFunc(t.Targets, script.AllBlank):
		return fmt.Sprintf("the term %q lacks a translation", t.Source)
	case tooLong(t.Source) || slices.ContainsFunc(t.Targets, tooLong):
		return "a term is longer than the limit of 256 bytes"
	}
	return ""
}

// A Glossary finds its terms in a text. The zero value has none.
type Glossary struct {
	terms   map[string][]string // each source's targets
	extents map[string][]extent // by a source's first word in lower case
}

// An extent is the size of a term's source, and where in it the first word starts.
// However many terms begin with one word, they have few extents.
type extent struct{ size, word int }

// Add adds a term, or says what is wrong with it. Terms that have the same source share their forms.
func (g *Glossary) Add(term Term) error {
	if fault := term.fault(); fault != "" {
		return errors.New(fault)
	}
	if g.terms == nil {
		g.terms, g.extents = map[string][]string{}, map[string][]extent{}
	}
	term.Source = plainText(term.Source)
	for _, form := range term.Targets {
		g.terms[term.Source] = append(g.terms[term.Source], plainText(form))
	}
	for start, end := range script.Words(term.Source) {
		word := strings.ToLower(term.Source[start:end])
		e := extent{size: len(term.Source), word: start}
		if !slices.Contains(g.extents[word], e) {
			g.extents[word] = append(g.extents[word], e)
		}
		break
	}
	return nil
}

// termsIn yields the terms that occur in text, in order. A later glossary wins a tie.
func termsIn(glossaries []Glossary, text string) iter.Seq2[bitext.Span, Term] {
	return func(yield func(bitext.Span, Term) bool) {
		if len(glossaries) == 0 {
			return
		}
		covered := 0
		for start, end := range script.Words(text) {
			var best Term
			var at bitext.Span
			for _, g := range glossaries {
				for _, e := range g.extents[strings.ToLower(text[start:end])] {
					span := bitext.Span{Start: start - e.word, End: start - e.word + e.size}
					fits := span.Start >= covered && span.End <= len(text) && script.Edge(text, span.End)
					if !fits || e.size < len(best.Source) {
						continue
					}
					if term, ok := g.find(text[span.Start:span.End]); ok {
						best, at = term, span
					}
				}
			}
			if best.Source != "" {
				covered = at.End
				if !yield(at, best) {
					return
				}
			}
		}
	}
}

// find returns the term that is written as words, or else the one that is their lower case.
func (g Glossary) find(words string) (Term, bool) {
	if g.terms[words] == nil {
		words = strings.ToLower(words)
	}
	return Term{words, g.terms[words]}, g.terms[words] != nil
}

// forms returns the term's targets, and those that open a sentence.
func (t Term) forms() []string {
	forms := slices.Clone(t.Targets)
	for _, form := range t.Targets {
		if first := script.First(form); unicode.IsLower(first) {
			forms = append(forms, string(unicode.ToTitle(first))+form[len(string(first)):])
		}
	}
	return forms
}

// isIn reports whether a translation has a word that is one of the term's forms, perhaps with an ending.
func (t Term) isIn(translation string) bool {
	const longestEnding = 2
	return slices.ContainsFunc(t.forms(), func(form string) bool {
		for at := range translation {
			after, found := strings.CutPrefix(translation[at:], form)
			ending := after[:len(after)-len(strings.TrimLeftFunc(after, unicode.IsLower))]
			if found && script.Edge(translation, at) && utf8.RuneCountInString(ending) <= longestEnding &&
				script.Edge(translation, at+len(form)+len(ending)) {
				return true
			}
		}
		return false
	})
}

// isWithin is isIn for a form that may be part of a longer word.
func (t Term) isWithin(translation string) bool {
	return slices.ContainsFunc(t.forms(), func(form string) bool { return strings.Contains(translation, form) })
}
