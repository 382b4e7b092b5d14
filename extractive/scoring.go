package extractive

import (
	"github.com/plumb/plumb/extractive/internal/reward"
	"github.com/plumb/plumb/rouge"
)

func paperScorer() *rouge.Scorer { return reward.Scorer(false) }

func scorerFor(unicode bool) *rouge.Scorer { return reward.Scorer(unicode) }

// prepareWith readies the sentences of s for scoring in sets.
func prepareWith(scorer *rouge.Scorer, s Sample) *rouge.Document {
	lines := make([]string, len(s.Document.Sentences))
	for i, sentence := range s.Document.Sentences {
		lines[i] = sentence.oneLine()
	}
	return scorer.Prepare(lines, s.Reference)
}
