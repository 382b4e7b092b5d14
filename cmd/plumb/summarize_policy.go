package main

import (
	"errors"
	"io/fs"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/extractive"
)

// summaryFlags are the flags that say how a summary is made.
type summaryFlags struct {
	env     *env
	policy  string
	unicode bool
	limits  extractive.Options
}

func (e *env) summaryFlags() *summaryFlags {
	s, f := &summaryFlags{env: e}, e.flags
	f.StringVar(&s.policy, "policy", "auto", "a `name` (news, anytext, lead, oracle, textrank, lexrank) or the file of a model from 'plumb train'; auto is news for English news, and else anytext")
	f.IntVar(&s.limits.Sentences, "n", 0, "the most `sentences` to take (default 3, or no limit with -words, -chars or -free-length)")
	f.IntVar(&s.limits.Words, "words", 0, "the most `words` to take")
	f.IntVar(&s.limits.Chars, "chars", 0, "the most `characters` to take")
	f.BoolVar(&s.limits.FreeLength, "free-length", false, "let a built-in model, the oracle or an RNES model choose how many sentences")
	f.BoolVar(&s.limits.BlockTrigrams, "block-trigrams", false, "pass over a sentence that shares three words in a row with one taken")
	f.BoolVar(&s.unicode, "unicode", false, "score by ROUGE's Unicode profile, for text that is not English")
	return s
}

// load checks the flags and returns the policy.
func (s *summaryFlags) load() (extractive.Policy, error) {
	for _, limit := range []string{"n", "words", "chars"} {
		if s.env.isSet(limit) {
			if err := s.env.requirePositive(limit); err != nil {
				return nil, err
			}
		}
	}
	policy, err := plumb.SummaryPolicy(s.policy)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usagef("-policy %w", err)
	} else if err != nil {
		return nil, err
	}
	if _, selects := policy.(extractive.Selector); s.limits.FreeLength && !selects {
		return nil, usagef("-free-length: %s cannot choose a length; news, anytext, oracle and RNES models can", s.policy)
	}
	if _, ok := policy.(extractive.Oracle); ok {
		policy = extractive.Oracle{Unicode: s.unicode}
	}
	return policy, nil
}
