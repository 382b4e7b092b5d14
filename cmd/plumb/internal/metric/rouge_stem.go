package metric

import (
	"maps"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/language"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// snowballStemmers is keyed by language code.
var snowballStemmers = map[string]struct {
	name string
	stem func(*snowballstem.Env) bool
}{
	"ar": {"arabic", arabic.Stem},
	"da": {"danish", danish.Stem},
	"de": {"german", german.Stem},
	"es": {"spanish", spanish.Stem},
	"fi": {"finnish", finnish.Stem},
	"fr": {"french", french.Stem},
	"ga": {"irish", irish.Stem},
	"hu": {"hungarian", hungarian.Stem},
	"it": {"italian", italian.Stem},
	"nb": {"norwegian", norwegian.Stem},
	"nl": {"dutch", dutch.Stem},
	"no": {"norwegian", norwegian.Stem},
	"pt": {"portuguese", portuguese.Stem},
	"ro": {"romanian", romanian.Stem},
	"ru": {"russian", russian.Stem},
	"sv": {"swedish", swedish.Stem},
	"ta": {"tamil", tamil.Stem},
	"tr": {"turkish", turkish.Stem},
}

func stemmedLanguages() string {
	return "en, and Snowball's " + strings.Join(slices.Sorted(maps.Keys(snowballStemmers)), ", ")
}

// stemmerFor returns Snowball's stemmer for a language, or none for English,
// where each profile has its own.
func stemmerFor(tag string) (name string, stem func(word string) string, err error) {
	parsed, err := language.Parse(tag)
	base, _, _ := parsed.Raw()
	if err == nil && base.String() == "en" {
		return "", nil, nil
	}
	s, ok := snowballStemmers[base.String()]
	if err != nil || !ok {
		return "", nil, cli.Usagef("-language %q has no stemmer; want %s", tag, stemmedLanguages())
	}
	return s.name, func(word string) string {
		const maxWordBytes = 256 // Snowball copies the word at each change, which is quadratic
		if len(word) > maxWordBytes {
			return word
		}
		state := snowballstem.NewEnv(word)
		s.stem(state)
		return state.Current()
	}, nil
}
