package plumb

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/text/script"
)

// This file turns text that an output must or must not hold into tokens.

// constrain adds the constraints that hold anywhere in an output.
func (p *plan) constrain(ctx context.Context) error {
	o := &p.search
	for _, list := range p.bans {
		sequences, err := list.get(p.Generator, "", func() ([][]int, error) { return p.bannedAll(ctx, list.texts) })
		if err != nil {
			return err
		}
		o.Banned = append(o.Banned, sequences...)
	}
	for _, forms := range p.required {
		for text := range p.bannedTexts {
			if slices.Contains(forms, text) {
				return failf(ErrOption, "%q is given to both %v and %v", text, optionName("Require"), optionName("Ban"))
			}
		}
		term, err := p.term(ctx, "Require", forms)
		if err != nil {
			return err
		}
		o.RequiredAny = append(o.RequiredAny, term)
	}
	for _, b := range p.biases {
		tokens, err := p.phrase(ctx, "Bias", b.word)
		if err != nil {
			return err
		}
		if len(tokens) > 1 {
			return failf(ErrOption, "%v %q is %d tokens for this model, want one", optionName("Bias"), b.word, len(tokens))
		}
		if o.Bias == nil {
			o.Bias = map[int]float64{}
		}
		o.Bias[tokens[0]] += b.value
	}
	if slices.Contains(p.stops, "") {
		return failf(ErrOption, "%v has no text", optionName("StopAt"))
	}
	return nil
}

func (p *plan) term(ctx context.Context, name optionName, forms []string) (term [][]int, err error) {
	if len(forms) == 0 {
		return nil, failf(ErrOption, "%v has no text", name)
	}
	term = make([][]int, len(forms))
	for i := 0; i < len(forms) && err == nil; i++ {
		term[i], err = p.phrase(ctx, name, forms[i])
	}
	return term, err
}

// phrase returns the tokens that text has after a space, within an output.
func (p *plan) phrase(ctx context.Context, name optionName, text string) ([]int, error) {
	if script.AllBlank(text) {
		return nil, failf(ErrOption, "%v has no text", name)
	}
	return p.write(ctx, name, " "+strings.TrimSpace(text), true)
}

// write returns the tokens of text at the start of an output, or within one.
func (p *plan) write(ctx context.Context, name optionName, text string, within bool) ([]int, error) {
	text = p.readable(ctx, text)
	if lost := p.lostIn(ctx, text, true); len(lost) > 0 {
		return nil, failf(ErrUnwritable, "%v %.80q has characters that the model cannot write: %s", name, strings.TrimSpace(text), quoteSome(lost))
	}
	target := tokenizer.Options{Target: true}
	tokens, err := p.model.encode(ctx, text, target)
	if !within || err != nil {
		return tokens, err
	}
	// A tokenizer treats the start of a text in its own way, so something is put there.
	const before = "a"
	head, err := p.model.encode(ctx, before, target)
	if err != nil {
		return nil, err
	}
	all, err := p.model.encode(ctx, before+text, target)
	if len(all) > len(head) && slices.Equal(all[:len(head)], head) {
		return all[len(head):], err
	}
	return tokens, err
}

func (p *plan) bannedAll(ctx context.Context, texts []string) (all [][]int, _ error) {
	for _, text := range texts {
		sequences, err := p.banned(ctx, text)
		if err != nil {
			return nil, err
		}
		all = append(all, sequences...)
	}
	return all, nil
}

// maxSpellings bounds the sequences that one ban turns into.
const maxSpellings = 512

// banned returns the sequences that write text. A model that is denied the usual
// tokens of a word spells it with others, so these are listed too, the shortest first.
func (p *plan) banned(ctx context.Context, text string) ([][]int, error) {
	usual, err := p.phrase(ctx, "Ban", text)
	if err != nil {
		return nil, err
	}
	text = strings.TrimSpace(text)
	opening, err := p.write(ctx, "Ban", text, false)
	if err != nil {
		return nil, err
	}
	tokensOf, err := p.spellings.get(func() (map[string][]int, error) {
		pieces, err := p.model.pieces(ctx)
		tokensOf := make(map[string][]int, len(pieces))
		for token, piece := range pieces {
			tokensOf[string(piece)] = append(tokensOf[string(piece)], token)
		}
		return tokensOf, err
	})
	return append(spell(" "+text, tokensOf), usual, opening), err
}

// spell returns up to maxSpellings sequences of tokens whose pieces join to text.
func spell(text string, tokensOf map[string][]int) [][]int {
	const longestText, longestPiece = 256, 64
	if len(text) > longestText {
		return nil
	}
	ways := make([][][]int, len(text)+1) // for each start of text
	ways[0] = [][]int{nil}
	for end := 1; end <= len(text); end++ {
		for start := max(0, end-longestPiece); start < end; start++ {
			for _, token := range tokensOf[text[start:end]] {
				for _, way := range ways[start] {
					ways[end] = append(ways[end], append(slices.Clip(way), token))
				}
			}
		}
		slices.SortStableFunc(ways[end], func(a, b []int) int { return len(a) - len(b) })
		ways[end] = ways[end][:min(len(ways[end]), maxSpellings)]
	}
	return ways[len(text)]
}

// completes reports whether the output goes on from the very text of the input.
func (p *plan) completes() bool { return p.continues && !p.chat }

// gapAfter reports whether a word that follows input needs a space before it.
func (p *plan) gapAfter(input string) bool {
	last, _ := utf8.DecodeLastRuneInString(input)
	return p.completes() && !unicode.IsSpace(last) && !script.Unspaced(last) && !unicode.In(last, unicode.Ps, unicode.Pi)
}

// opening returns the tokens with which an output begins to write text.
func (p *plan) opening(ctx context.Context, name optionName, text string, gap bool) ([]int, error) {
	if first, _ := utf8.DecodeRuneInString(text); gap && script.InWord(first) && !script.Unspaced(first) {
		text = " " + text
	}
	tokens, err := p.write(ctx, name, text, p.completes())
	return slices.Concat(p.head, tokens), err
}

// ending returns the tokens with which an output ends.
func (p *plan) ending() []int {
	after, eos := p.frame.TargetAfter, p.search.EOS
	if i := slices.IndexFunc(after, func(token int) bool { return slices.Contains(eos, token) }); i >= 0 {
		return after[:i+1]
	}
	return eos[:min(1, len(eos))]
}

// searchAfter returns the options of a search for the output of a text.
func (p *plan) searchAfter(ctx context.Context, input string) (o beam.Options, err error) {
	gap := p.gapAfter(input)
	if o, ok := p.byGap[gap]; ok {
		return o, nil
	}
	o = p.search
	if p.start != "" {
		if o.Prefix, err = p.opening(ctx, "Start", p.start, gap); err != nil {
			return o, err
		}
	}
	switch {
	case p.choices != nil:
		err = p.limitToChoices(ctx, &o, gap)
	case p.structure != nil:
		err = p.structure(ctx, p, &o)
	}
	if err != nil {
		return o, err
	}
	if len(p.stops) > 0 {
		o.Done = either(o.Done, p.stopper(ctx, len(o.Prefix)))
	}
	if err = p.checkSearch(o); err == nil {
		p.byGap[gap] = o
	}
	return o, err
}

func either(a, b func(beam.Row) bool) func(beam.Row) bool {
	if a == nil {
		return b
	}
	return func(r beam.Row) bool { return a(r) || b(r) }
}

// maxChoiceTokens bounds all choices together.
const maxChoiceTokens = 1 << 24

// A choiceSet is the outputs that Choices permits.
type choiceSet struct {
	*beam.Trie
	longest int // in tokens
}

func (p *plan) newChoiceSet(ctx context.Context, gap bool) (choiceSet, error) {
	var outputs [][]int
	longest, total := 0, 0
	for _, text := range p.choices.texts {
		if script.AllBlank(text) {
			continue
		}
		tokens, err := p.opening(ctx, "Choices", text, gap)
		if err != nil {
			return choiceSet{}, err
		}
		tokens = append(tokens, p.ending()...)
		outputs, longest, total = append(outputs, tokens), max(longest, len(tokens)), total+len(tokens)
		if total > maxChoiceTokens {
			return choiceSet{}, failf(ErrOption, "%v has more than the limit of %d tokens", optionName("Choices"), maxChoiceTokens)
		}
	}
	if len(outputs) == 0 {
		return choiceSet{}, failf(ErrOption, "%v has no text", optionName("Choices"))
	}
	return choiceSet{beam.NewTrie(outputs...), longest}, nil
}

func (p *plan) limitToChoices(ctx context.Context, o *beam.Options, gap bool) error {
	variant := fmt.Sprint(gap, p.completes(), p.head, p.ending())
	set, err := p.choices.get(p.Generator, variant, func() (choiceSet, error) { return p.newChoiceSet(ctx, gap) })
	switch {
	case err != nil:
		return err
	case p.maxLen == nil:
		o.MaxLen = max(o.MaxLen, set.longest+1) // the model's limit was meant for free text
	case set.longest > o.MaxLen:
		return failf(ErrOption, "%v has a line of %d tokens, above %v %d", optionName("Choices"), set.longest, optionName("MaxLen"), o.MaxLen)
	}
	o.Allow = set.Allow
	if p.completes() {
		// Running text does not end after a label, so the end token's probability would only be noise.
		o.Done = either(o.Done, func(r beam.Row) bool { return slices.Equal(set.Allow(r, nil), p.ending()) })
	}
	return nil
}
