package extractive

import (
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/words"
)

// A size is a length in a summary. Its chars include a line break for each sentence.
type size struct{ words, chars int }

func sizeOf(line string) size { return size{words.Length(line), utf8.RuneCountInString(line) + 1} }

func (s size) plus(t size) size { return size{s.words + t.words, s.chars + t.chars} }

func (e *editor) size(i int) size {
	if e.sizes[i] == (size{}) {
		e.sizes[i] = sizeOf(e.doc.Sentences[i].oneLine())
	}
	return e.sizes[i]
}

// load returns the share of the tighter limit on length that s takes, or 0 if there is none.
func (o Options) load(s size) float64 {
	share := 0.0
	if o.Words > 0 {
		share = float64(s.words) / float64(o.Words)
	}
	if o.Chars > 0 {
		share = max(share, float64(s.chars-1)/float64(o.Chars))
	}
	return share
}

// fits reports whether a set keeps to the limits.
func (e *editor) fits(set []int) bool {
	var total size
	for _, i := range set {
		total = total.plus(e.size(i))
	}
	return e.opts.load(total) <= 1 && (e.opts.Sentences == 0 || len(set) <= e.opts.Sentences)
}
