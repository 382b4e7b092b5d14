package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

var (
	// ErrNoLanguages is wrapped by the error for a language given to a model that has no tokens for them.
	ErrNoLanguages = errors.New("the model has no language tokens")
	// ErrLanguageNeeded is wrapped by the error for a language that was not given and has no default.
	ErrLanguageNeeded = errors.New("the model is multilingual")
)

// A Frame holds the tokens that a model expects around the pieces of a text.
type Frame struct {
	Before, After             []int // around a source, or a decoder-only model's prompt
	TargetBefore, TargetAfter []int // what the model generates around its output
	Start                     *int  // if not nil, the decoder starts from it, whatever the model's settings say
}

// A placement says where a family of translators puts its language tokens.
type placement int

const (
	targetOpensSource placement = iota // Marian
	eachOpensItsText                   // M2M-100, NLLB, mBART-50
	eachEndsItsText                    // mBART, whose decoder starts from the target's
)

type languages struct {
	placement
	ids      map[string]int // by code, as the checkpoint spells it
	from, to string         // the checkpoint's defaults, if any
}

// Frame returns the tokens around a text in the language from, and around its
// translation into the language to. An empty code means the checkpoint's default.
// Codes are read as people type them: de, deu, de-DE and deu_Latn are the same.
//
// With [ErrLanguageNeeded] comes a frame that lacks only that language, for a
// text that names it itself. The caller owns the slices.
func (t *Tokenizer) Frame(from, to string) (Frame, error) {
	f := Frame{
		Before: slices.Clone(t.first), After: slices.Clone(t.last),
		TargetBefore: slices.Clone(t.first), TargetAfter: slices.Clone(t.last),
	}
	l := t.languages
	if len(l.ids) == 0 {
		if code := cmp.Or(to, from); code != "" {
			return Frame{}, fmt.Errorf("cannot choose the language %q: %w", code, ErrNoLanguages)
		}
		return f, nil
	}
	if l.placement == targetOpensSource {
		// Marian is never told the source's language. Nor need it be told the
		// target's where its tokens are all variants of the one that it names.
		if to == "" && len(l.matches(l.to)) > 0 {
			return f, nil
		}
		target, err := l.find("target", to)
		f.Before = append(target, f.Before...)
		return f, err
	}
	source, sourceErr := l.find("source", cmp.Or(from, l.from))
	target, targetErr := l.find("target", cmp.Or(to, l.to))
	if l.placement == eachOpensItsText {
		f.Before, f.TargetBefore = source, target
	} else if f.After = append(f.After, source...); target != nil {
		f.Start = &target[0]
	}
	if errors.Is(sourceErr, ErrLanguageNeeded) {
		return f, cmp.Or(targetErr, sourceErr)
	}
	return f, cmp.Or(sourceErr, targetErr)
}

// find returns the one token of a code, or none and an error.
func (l languages) find(side, code string) ([]int, error) {
	found := l.matches(code)
	switch {
	case len(found) == 1:
		return []int{l.ids[found[0]]}, nil
	case len(found) > 1:
		return nil, fmt.Errorf("the %s language %q is ambiguous: choose one of %s", side, code, strings.Join(found, ", "))
	}
	known := strings.Join(l.codes(), ", ")
	if code == "" {
		return nil, fmt.Errorf("%w: choose a %s language from %s", ErrLanguageNeeded, side, known)
	}
	return nil, fmt.Errorf("unknown %s language %q: the model has %s", side, code, known)
}

func (l languages) codes() []string {
	return slices.Sorted(maps.Keys(l.ids))
}

// matches returns the checkpoint's codes that fit a typed one best.
func (l languages) matches(typed string) []string {
	if _, ok := l.ids[typed]; ok {
		return []string{typed}
	}
	var best []string
	top := 1
	for _, code := range l.codes() {
		switch n := fit(typed, code); {
		case n > top:
			best, top = []string{code}, n
		case n == top:
			best = append(best, code)
		}
	}
	return best
}

// fit is 0 for codes of different languages or scripts, and otherwise grows with what they share.
func fit(typed, known string) int {
	const sameSpelling, sameScript, sameRegion, noRegion = 16, 8, 4, 2
	if strings.EqualFold(strings.ReplaceAll(typed, "-", "_"), strings.ReplaceAll(known, "-", "_")) {
		return sameSpelling
	}
	a, errA := language.All.Parse(typed)
	b, errB := language.All.Parse(known)
	baseA, scriptA, regionA := a.Raw()
	baseB, scriptB, regionB := b.Raw()
	var unstated language.Script
	if errA != nil || errB != nil || baseA != baseB || scriptA != scriptB && scriptA != unstated && scriptB != unstated {
		return 0
	}
	n := 1
	scriptA, _ = a.Script() // the usual one, where none is stated
	if scriptB, _ = b.Script(); scriptA == scriptB {
		n += sameScript
	}
	switch regionB {
	case regionA:
		n += sameRegion
	case language.Region{}:
		n += noRegion
	}
	return n
}
