// Package reward holds the scorers by which summarizers are trained and judged.
package reward

import (
	"sync"

	"github.com/plumb/plumb/rouge"
)

var (
	paper     = lazy(rouge.Options{Profile: rouge.Perl, Stem: true})
	anyScript = lazy(rouge.Options{Profile: rouge.Unicode})
)

func lazy(opts rouge.Options) func() *rouge.Scorer {
	return sync.OnceValue(func() *rouge.Scorer {
		scorer, err := rouge.New(opts)
		if err != nil {
			panic(err) // the options are constants
		}
		return scorer
	})
}

// Scorer returns that of ROUGE's Unicode profile, or else that of the papers:
// the Perl profile with stemming, which reads only ASCII.
func Scorer(unicode bool) *rouge.Scorer {
	if unicode {
		return anyScript()
	}
	return paper()
}
