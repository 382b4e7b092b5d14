package summarize

import (
	"context"
	"regexp"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/words"
)

// backMatter matches the heading of a section that is about a project's people and terms, and not about its subject.
var backMatter = regexp.MustCompile(`(?i)^\W*(licen[cs](e|ing)|copyright|acknowledge?ments?|thanks|credits|contribut(ing|ions?|ors)|` +
	`authors?|maintainers?|sponsors?|donations?|citation|code of conduct|references|links|see also)\W*$`)

// withOpening is a Ranker whose sets all hold a document's first whole sentence.
// In a README that one says what the thing is, which a model trained on news and papers cannot know.
type withOpening struct{ extractive.Ranker }

func (w withOpening) Rank(ctx context.Context, doc extractive.Document, n int) ([][]int, error) {
	const within, shortest = 3, 5 // sentences, and words
	sets, err := w.Ranker.Rank(ctx, doc, n)
	opening := slices.IndexFunc(doc.Sentences, func(s extractive.Sentence) bool { return words.Length(s.Text) >= shortest })
	if err != nil || opening < 0 || opening >= within {
		return sets, err
	}
	var holding, changed [][]int
	for _, set := range sets {
		if slices.Contains(set, opening) {
			holding = append(holding, set)
		} else if len(set) > 0 {
			changed = append(changed, slices.Sorted(slices.Values(append([]int{opening}, set[:len(set)-1]...))))
		}
	}
	return append(holding, changed...), nil
}
