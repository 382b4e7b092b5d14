package extractive

import (
	"sync"

	"github.com/plumb/plumb/rouge"
)

var (
	paperScorer   = lazyScorer(rouge.Options{Profile: rouge.Perl, Stem: true})
	unicodeScorer = lazyScorer(rouge.Options{Profile: rouge.Unicode})
)

func lazyScorer(opts rouge.Options) func() *rouge.Scorer {
	return sync.OnceValue(func() *rouge.Scorer {
		scorer, err := rouge.New(opts)
		if err != nil {
			panic(err) // the options are constants
		}
		return scorer
	})
}

func scorerFor(unicode bool) *rouge.Scorer {
	if unicode {
		return unicodeScorer()
	}
	return paperScorer()
}

// prepareWith readies the sentences of s for scoring in sets.
func prepareWith(scorer *rouge.Scorer, s Sample) *rouge.Document {
	lines := make([]string, len(s.Document.Sentences))
	for i, sentence := range s.Document.Sentences {
		lines[i] = sentence.oneLine()
	}
	return scorer.Prepare(lines, s.Reference)
}
