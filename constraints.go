package plumb

import (
	"context"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/ban"
	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/text/script"
)

// constraints add to a search what the options give as text: terms, bans, a start, a form and stops.
type constraints struct {
	settings *settings
	codec    *codec.Codec
	model    backend.Model
	compiled *compiled

	anywhere search    // with what holds anywhere in an output
	terms    [][][]int // of the settings' required, by their forms. They end anywhere's RequiredAny.
	bans     *ban.List // nil if there are none

	// A start and choices have other tokens where a space must come between the input and the output.
	shapes map[bool]shape
}

// A shape is a search with all its constraints.
type shape struct {
	search
	choices *choiceSet // nil unless the output is one of some choices
}

func newConstraints(ctx context.Context, s *settings, c *codec.Codec, g *Generator, base search) (*constraints, error) {
	if slices.Contains(s.stops, "") {
		return nil, failf(ErrOption, "%v has no text", optionName("StopAt"))
	}
	k := &constraints{
		settings: s, codec: c, model: g.model, compiled: g.compiled,
		anywhere: base, shapes: map[bool]shape{},
	}
	for _, add := range []func(context.Context) error{k.addBans, k.addTerms, k.addBiases} {
		if err := add(ctx); err != nil {
			return nil, err
		}
	}
	_, err := k.shapeAfter(ctx, "a") // so that a fault shows before any text
	return k, err
}

func (k *constraints) addBans(ctx context.Context) (err error) {
	if len(k.settings.bans) == 0 {
		return nil
	}
	k.bans, err = k.compiled.bans.get(ctx, strings.Join(k.settings.bans, "\x00"), func() (*ban.List, error) {
		var texts []string
		for _, text := range k.settings.bans {
			if script.AllBlank(text) {
				return nil, failf(ErrOption, "%v has no text", optionName("Ban"))
			}
			text, err := k.codec.Writable(ctx, "Ban", strings.TrimSpace(text))
			if err != nil {
				return nil, err
			}
			texts = append(texts, text)
		}
		pieces, err := k.model.Pieces(ctx)
		return ban.New(texts, pieces), err
	})
	return err
}

// bannedIn returns a banned text that is a whole word of text, or "".
func (s *settings) bannedIn(text string) string {
	for _, banned := range s.bans {
		if script.FindWord(text, strings.TrimSpace(banned)) >= 0 {
			return banned
		}
	}
	return ""
}

func (k *constraints) addTerms(ctx context.Context) error {
	const name optionName = "Require"
	for _, forms := range k.settings.required {
		if len(forms) == 0 {
			return failf(ErrOption, "%v has no text", name)
		}
		var term [][]int
		for _, form := range forms {
			if banned := k.settings.bannedIn(form); banned != "" {
				return failf(ErrOption, "%q is given to both %v and %v", banned, name, optionName("Ban"))
			}
			tokens, err := k.codec.Phrase(ctx, name, form)
			if err != nil {
				return err
			}
			term = append(term, tokens)
		}
		k.terms = append(k.terms, term)
	}
	if len(k.terms) > 0 {
		k.anywhere.RequiredAny = slices.Concat(k.anywhere.RequiredAny, k.terms)
	}
	return nil
}

func (k *constraints) addBiases(ctx context.Context) error {
	const name optionName = "Bias"
	if len(k.settings.biases) == 0 {
		return nil
	}
	sums := map[int]float64{}
	for token, value := range k.anywhere.Bias { // which may be a map of the caller's
		sums[token] += value
	}
	for _, b := range k.settings.biases {
		tokens, err := k.codec.Phrase(ctx, name, b.word)
		if err != nil {
			return err
		}
		if len(tokens) != 1 {
			return failf(ErrOption, "%v %q is %d tokens for this model, want one", name, b.word, len(tokens))
		}
		sums[tokens[0]] += b.value
	}
	k.anywhere.Bias = sums
	return nil
}

// shapeAfter returns the search for the output of a text.
func (k *constraints) shapeAfter(ctx context.Context, input string) (shape, error) {
	needsSpace := k.codec.NeedsSpace(input)
	if known, ok := k.shapes[needsSpace]; ok {
		return known, nil
	}
	made, err := k.newShape(ctx, needsSpace)
	if err != nil {
		return shape{}, err
	}
	k.shapes[needsSpace] = made
	return made, nil
}

func (k *constraints) newShape(ctx context.Context, needsSpace bool) (sh shape, err error) {
	s := k.settings
	sh.search = k.anywhere
	if s.start != "" {
		sh.Prefix, err = k.codec.Opening(ctx, "Start", s.start, needsSpace)
		if err != nil {
			return shape{}, err
		}
	}
	switch s.form() {
	case codec.Choice:
		err = k.limitToChoices(ctx, &sh, needsSpace)
	case codec.Grammar:
		err = k.limitToStructure(ctx, &sh)
	}
	if err != nil {
		return shape{}, err
	}
	if len(s.stops) > 0 {
		stopper := k.codec.Decoder(s.form(), sh.EOS, s.stops).Stopper(ctx, len(sh.Prefix))
		sh.Done = either(sh.Done, stopper)
	}
	return sh, validate(sh.Options)
}

// either returns the test that one of two passes. The first may be nil.
func either(a, b func(beam.Row) bool) func(beam.Row) bool {
	if a == nil {
		return b
	}
	return func(r beam.Row) bool { return a(r) || b(r) }
}
