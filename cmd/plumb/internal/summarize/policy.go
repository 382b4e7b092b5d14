package summarize

import (
	"errors"
	"io/fs"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/extractive"
)

// PolicyFlags are the flags that say how a summary is made.
type PolicyFlags struct {
	env     *cli.Env
	Name    string
	Unicode bool
	Limits  extractive.Options
}

// NewPolicyFlags declares them.
func NewPolicyFlags(e *cli.Env) *PolicyFlags {
	s, f := &PolicyFlags{env: e, Name: "auto"}, e.Flags
	f.InputVar(&s.Name, "policy", "a `name` (news, anytext, lead, oracle, textrank, lexrank) or the file of a model "+
		"from 'plumb train'; auto is news for English of any kind, and else anytext")
	f.IntVar(&s.Limits.Sentences, "n", 0,
		"the most `sentences` to take (default 3, or no limit with -words, -chars or -free-length)")
	f.IntVar(&s.Limits.Words, "words", 0, "the most `words` to take")
	f.IntVar(&s.Limits.Chars, "chars", 0, "the most `characters` to take")
	f.BoolVar(&s.Limits.FreeLength, "free-length", false,
		"let a built-in model, the oracle or an RNES model choose how many sentences")
	f.BoolVar(&s.Limits.BlockTrigrams, "block-trigrams", false,
		"pass over a sentence that shares three words in a row with one taken")
	f.BoolVar(&s.Unicode, "unicode", false, "score by ROUGE's Unicode profile, for text that is not English")
	return s
}

// Load checks the flags and returns the policy.
func (s *PolicyFlags) Load() (extractive.Policy, error) {
	if err := s.env.Flags.RequirePositive("n", "words", "chars"); err != nil {
		return nil, err
	}
	policy, err := plumb.SummaryPolicy(s.Name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, cli.Usagef("-policy %w", err)
	} else if err != nil {
		return nil, err
	}
	_, selects := policy.(extractive.Selector)
	if s.Limits.FreeLength && !selects && s.Name != "auto" {
		return nil, cli.Usagef("-free-length: %s cannot choose a length; news, anytext, oracle and RNES models can",
			s.Name)
	}
	if _, ok := policy.(extractive.Oracle); ok {
		policy = extractive.Oracle{Unicode: s.Unicode}
	}
	return policy, nil
}
