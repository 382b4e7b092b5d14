package news

import (
	"fmt"

	"github.com/plumb/plumb/extractive/internal/ranker"
)

// commonWords is how many of a vocabulary's first words count as common.
const commonWords = 100

// A language is how familiar a text's words are to a model. Numbers are left out.
type language struct {
	Known  float64 `json:"known"`  // the share that is in the vocabulary
	Common float64 `json:"common"` // the share that is among its commonest words
}

func languageOf(r *ranker.Reading) (l language, total int) {
	for word := range r.Rows {
		total++
		if word != unknownWord {
			l.Known++
		}
		if word != unknownWord && word <= commonWords {
			l.Common++
		}
	}
	return language{Known: l.Known / float64(max(total, 1)), Common: l.Common / float64(max(total, 1))}, total
}

// check returns an error if r's text falls well short of l. Neither share would do alone:
// headlines lack common words, and science has many unknown ones. As fractions of
// l's, the two sum to 1.3 or more in English abstracts, and to under 0.9 in French,
// German or Czech news.
func (l language) check(r *ranker.Reading) error {
	const fewestWords = 8 // in fewer, a few names look like another language
	got, total := languageOf(r)
	known, common := got.Known/l.Known, got.Common/l.Common
	if total >= fewestWords && known < 0.75 && known+common < 1.1 {
		return fmt.Errorf("%w: it knows %.0f%% of the words, where %.0f%% is usual", ErrLanguage, 100*got.Known,
			100*l.Known)
	}
	return nil
}
