package plumb

import (
	"context"
	"fmt"
	"slices"
	"weak"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/text/script"
)

// Choices lets the output be one of the texts and nothing else. Unless it is sampled, it is
// the likeliest, whatever the width. Result.Share is its part of all of them, and
// Result.Coverage what they have together. The texts may have 2²⁴ tokens in all.
// The model's own minimum length and ban on repeats, which are for free text, do not apply.
func Choices(texts ...string) Option {
	list := &choiceList{texts: slices.Clone(texts)}
	return Option{"Choices", opening | generating, func(s *settings) { s.choices = list }}
}

// A choiceList is the texts of one option, with what has been made of them in
// tokens. So an option that is given to Open, or to many calls, is tokenized once.
type choiceList struct {
	texts []string
	sets  recent[choiceKey, *choiceSet]
}

type choiceKey struct {
	generator weak.Pointer[compiled] // an Option must not keep a Generator's memory alive
	variant   string                 // all else that the tokens depend on
}

// A choiceSet is the outputs that Choices permits.
type choiceSet struct {
	trie    *beam.Trie
	outputs [][]int // sorted, each just as a search would give it
	longest int     // in tokens
}

func (k *constraints) limitToChoices(ctx context.Context, sh *shape, needsSpace bool) error {
	list, ending := k.settings.choices, k.codec.Ending(sh.EOS)
	variant := fmt.Sprintf("%v %v %v %v %q", needsSpace, k.codec.Completes(), k.codec.Head(), ending, k.settings.bans)
	set, err := list.sets.get(ctx, choiceKey{weak.Make(k.compiled), variant}, func() (*choiceSet, error) {
		return k.newChoiceSet(ctx, ending, needsSpace)
	})
	switch {
	case err != nil:
		return err
	case !sh.maxLenGiven:
		sh.MaxLen = max(sh.MaxLen, set.longest+1) // the model's limit was meant for free text
	case set.longest > sh.MaxLen:
		return failf(ErrOption, "%v has a line of %d tokens, above %v %d",
			optionName("Choices"), set.longest, optionName("MaxLen"), sh.MaxLen)
	}
	sh.choices = set
	sh.Allow = set.trie.Allow
	if k.codec.Completes() {
		sh.Done = either(sh.Done, func(r beam.Row) bool { return set.canOnlyEnd(r, ending) })
	}
	return nil
}

// canOnlyEnd reports whether a row has written a choice that no other begins with. Running
// text does not end after a label, so there the end token's probability would only be noise.
func (set *choiceSet) canOnlyEnd(r beam.Row, ending []int) bool {
	return slices.Equal(set.trie.Allow(r, nil), ending)
}

// maxChoiceTokens bounds all choices together.
const maxChoiceTokens = 1 << 24

func (k *constraints) newChoiceSet(ctx context.Context, ending []int, needsSpace bool) (*choiceSet, error) {
	const name optionName = "Choices"
	set, total := &choiceSet{}, 0
	for _, text := range k.settings.choices.texts {
		if script.AllBlank(text) || k.settings.bannedIn(text) != "" {
			continue
		}
		tokens, err := k.codec.Opening(ctx, name, text, needsSpace)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, ending...)
		set.outputs = append(set.outputs, tokens)
		set.longest = max(set.longest, len(tokens))
		total += len(tokens)
		if total > maxChoiceTokens {
			return nil, failf(ErrOption, "%v has more than the limit of %d tokens", name, maxChoiceTokens)
		}
	}
	if len(set.outputs) == 0 {
		return nil, failf(ErrOption, "%v has no text that may be written", name)
	}
	set.trie = beam.NewTrie(set.outputs...)
	for i, tokens := range set.outputs {
		text := tokens[:len(tokens)-len(ending)]
		if k.codec.Completes() && set.canOnlyEnd(beam.Row{Tokens: text}, ending) {
			set.outputs[i] = text
		}
	}
	slices.SortFunc(set.outputs, slices.Compare)
	set.outputs = slices.CompactFunc(set.outputs, slices.Equal)
	return set, nil
}
