package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/internal/file/store"
)

const policyNames = "news, lead, oracle, textrank, lexrank"

// summaryFlags are the flags that say how a summary is made.
type summaryFlags struct {
	env     *env
	policy  string
	unicode bool
	opts    extractive.Options
}

func (e *env) summaryFlags() *summaryFlags {
	s, f := &summaryFlags{env: e}, e.flags
	f.StringVar(&s.policy, "policy", "news", "a `name` ("+policyNames+") or the file of a model from 'plumb train'")
	f.IntVar(&s.opts.Sentences, "n", 0, "the most `sentences` to take (default 3, or no limit with -words or -free-length)")
	f.IntVar(&s.opts.Words, "words", 0, "the most `words` to take")
	f.BoolVar(&s.opts.FreeLength, "free-length", false, "let news, oracle or an RNES model choose how many sentences")
	f.BoolVar(&s.opts.BlockTrigrams, "block-trigrams", false, "pass over a sentence that shares three words in a row with one taken")
	f.BoolVar(&s.unicode, "unicode", false, "score by ROUGE's Unicode profile, for text that is not English")
	return s
}

// load checks the flags and returns the policy.
func (s *summaryFlags) load() (extractive.Policy, error) {
	for _, limit := range []string{"n", "words"} {
		if s.env.isSet(limit) {
			if err := s.env.requirePositive(limit); err != nil {
				return nil, err
			}
		}
	}
	policy, err := s.find()
	if err != nil {
		return nil, err
	}
	if _, selects := policy.(extractive.Selector); s.opts.FreeLength && !selects {
		return nil, usagef("-free-length: %s cannot choose a length; news, oracle and RNES models can", s.policy)
	}
	return policy, nil
}

func (s *summaryFlags) find() (extractive.Policy, error) {
	switch s.policy {
	case "news":
		return news.Default(), nil
	case "lead":
		return extractive.Lead{}, nil
	case "oracle":
		return extractive.Oracle{Unicode: s.unicode}, nil
	case "textrank":
		return extractive.TextRank{}, nil
	case "lexrank":
		return extractive.LexRank{}, nil
	}
	kind, err := store.KindOf(s.policy)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, usagef("-policy %q is not a file, nor one of %s", s.policy, policyNames)
	case err != nil:
		return nil, err
	case kind == "news model":
		return news.Load(s.policy)
	case kind == "BanditSum model":
		return banditsum.Load(s.policy)
	case kind == "RNES model":
		return rnes.Load(s.policy)
	}
	return nil, fmt.Errorf("%s holds a %s, not a summarizer: use the -out file of 'plumb train'", s.policy, kind)
}

// needsTextRank reports whether a news model refused a document that TextRank can take.
func needsTextRank(err error) bool {
	return errors.Is(err, news.ErrLanguage) || errors.Is(err, news.ErrTooLong)
}
