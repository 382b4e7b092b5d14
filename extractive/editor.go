package extractive

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/words"
)

// An editor makes summaries of one document that keep to the limits and read
// well. It looks only at the sentences that it is offered, so its cost is small
// beside a policy's.
type editor struct {
	prose
	ctx    context.Context
	opts   Options
	role   role
	bare   bool  // whether the rules for reading well are off
	starts []int // where each document begins, if several were joined
	err    error // the first from the Embedder or ctx

	sizes      [][2]int32 // by sentence, as a size; zero until measured
	statements map[int]*statement
}

// A size is a sentence's length in a summary. Its chars include a line break.
type size struct{ words, chars int }

func newEditor(ctx context.Context, doc Document, starts []int, opts Options, r role) *editor {
	return &editor{
		prose: prose{doc: doc}, ctx: ctx, opts: opts, role: r, starts: starts,
		bare:  r == ceiling || !opts.limitsLength() && (r == baseline || opts.AllowRepeats),
		sizes: make([][2]int32, len(doc.Sentences)), statements: map[int]*statement{},
	}
}

func (e *editor) size(i int) size {
	if e.sizes[i][1] == 0 {
		line := e.doc.Sentences[i].oneLine()
		e.sizes[i] = [2]int32{int32(words.Length(line)), int32(utf8.RuneCountInString(line) + 1)}
	}
	return size{int(e.sizes[i][0]), int(e.sizes[i][1])}
}

func (s size) plus(t size) size { return size{s.words + t.words, s.chars + t.chars} }

// load returns the share of the tighter limit on length that s takes.
func (e *editor) load(s size) (share float64) {
	if e.opts.Words > 0 {
		share = float64(s.words) / float64(e.opts.Words)
	}
	if e.opts.Chars > 0 {
		share = max(share, float64(s.chars-1)/float64(e.opts.Chars))
	}
	return share
}

func (e *editor) fits(set []int) bool {
	var total size
	for _, i := range set {
		total = total.plus(e.size(i))
	}
	return e.load(total) <= 1 && (e.opts.Sentences == 0 || len(set) <= e.opts.Sentences)
}

// isSlight reports whether a sentence is too short to stand in for a better one that does not fit.
func (e *editor) isSlight(i int) bool {
	const enough = 8
	n := e.size(i).words
	return !e.bare && e.opts.limitsLength() && n < enough && 3*n < e.style().typicalLength
}

// try drafts a set, and reports whether it is sound: whole, with no leaning opening and no bare question.
func (e *editor) try(set []int) (d *draft, sound bool) {
	if !e.bare && len(set) > 0 && (e.leans(slices.Min(set)) || slices.ContainsFunc(set, e.isScrap) || e.lacksAnswer(set)) {
		return nil, false
	}
	d = e.newDraft()
	for _, i := range set {
		if !d.take(i) {
			return nil, false
		}
	}
	return d, true
}

// compose drafts the preferred sentences and then those of order, which it overwrites, and mends an opening that leans.
func (e *editor) compose(preferred, order []int) *draft {
	const tries = 8
	order = slices.Insert(order, 0, preferred...)
	if e.bare {
		return e.fill(order, len(order))
	}
	best, kept := order[0], len(preferred)
	if prose := e.withoutScraps(order); len(prose) > 0 {
		order, kept = prose, len(e.withoutScraps(preferred))
	}
	first := e.fill(order, kept)
	for d, try := first, 0; try < tries && len(d.taken) > 0; try++ {
		opening, leans := d.leaningOpening()
		switch {
		case !leans:
			return d
		case !e.isScrap(opening-1) && d.take(opening-1):
			continue
		case e.role == answerer && opening == best:
			// The best answer stays, and brings what it leans on if there is room.
			return e.fill(slices.Insert(order, 1, e.withoutScraps([]int{opening - 1})...), 2)
		}
		order = slices.DeleteFunc(order, func(i int) bool { return i == opening })
		d = e.fill(order, kept)
	}
	return first
}

// withoutScraps filters order in place, so that it is unchanged if none is kept. It keeps
// a scrap that is the best answer to a query, and for no other use a question that awaits its answer.
func (e *editor) withoutScraps(order []int) []int {
	kept := order[:0]
	for k, i := range order {
		if e.role == answerer && k == 0 && len(order) > 1 || !e.isScrap(i) && (e.role == answerer || !e.awaitsAnswer(i)) {
			kept = append(kept, i)
		}
	}
	return kept
}

// fill takes sentences in order. Once one has been too long, those after the
// first kept must be worth their place: not slight, and not far down the order.
func (e *editor) fill(order []int, kept int) *draft {
	const reach = 2.5 // budgets' worth of sentences
	d := e.newDraft()
	var seen size
	passed := false
	for k, i := range order {
		if d.full() || e.err != nil {
			break
		}
		if d.has[i] {
			continue
		}
		standsIn := passed && k >= kept && !e.bare
		if standsIn && len(d.taken) > 0 && e.load(seen) > reach {
			break
		}
		switch {
		case !d.hasRoom(i):
			passed = true
		case standsIn && e.isSlight(i) || !d.take(i):
			continue
		}
		seen = seen.plus(e.size(i))
	}
	return d
}

// leans reports whether sentence i needs one before it in its own document.
func (e *editor) leans(i int) bool {
	if e.doc.Unordered || !opensLeaning(e.doc.Sentences[i].Text) {
		return false
	}
	for j, start := i-1, e.startOf(i); j >= start; j-- {
		if !e.isScrap(j) {
			return true
		}
	}
	return false
}

// startOf returns where the document of sentence i begins.
func (e *editor) startOf(i int) int {
	at, _ := slices.BinarySearch(e.starts, i+1)
	return e.starts[at-1]
}

// A draft is a summary under construction.
type draft struct {
	*editor
	taken    []int
	has      map[int]bool
	length   size
	wordings map[string]bool
	trigrams map[[3]string]bool
	said     said
}

func (e *editor) newDraft() *draft {
	return &draft{editor: e, has: map[int]bool{}, wordings: map[string]bool{}, trigrams: map[[3]string]bool{}}
}

func (d *draft) full() bool {
	return d.opts.Sentences > 0 && len(d.taken) == d.opts.Sentences || d.load(d.length) >= 1
}

func (d *draft) hasRoom(i int) bool { return !d.full() && d.load(d.length.plus(d.size(i))) <= 1 }

// take adds sentence i if it fits and repeats nothing.
func (d *draft) take(i int) bool {
	if d.has[i] || d.size(i).words == 0 || !d.hasRoom(i) {
		return false
	}
	text := d.doc.Sentences[i].Text
	wording := wordingOf(text)
	var tokens []string
	if d.opts.BlockTrigrams {
		tokens = words.Split(text)
	}
	if d.wordings[wording] && !d.opts.AllowRepeats || d.sharesTrigram(tokens) {
		return false
	}
	if !d.bare && !d.opts.AllowRepeats && !d.isNews(i) {
		return false
	}
	for k := 0; k+3 <= len(tokens); k++ {
		d.trigrams[[3]string(tokens[k:])] = true
	}
	d.taken, d.has[i], d.wordings[wording], d.length = append(d.taken, i), true, true, d.length.plus(d.size(i))
	return true
}

// wordingOf returns the words of text with a space after each, or text itself if it has none.
func wordingOf(text string) string {
	var (
		s       words.Scanner
		wording strings.Builder
	)
	wording.Grow(len(text) + 1)
	for s.Reset(text); s.Next(); {
		wording.Write(s.Bytes())
		wording.WriteByte(' ')
	}
	return cmp.Or(wording.String(), text)
}

func (d *draft) sharesTrigram(tokens []string) bool {
	for k := 0; len(d.trigrams) > 0 && k+3 <= len(tokens); k++ {
		if d.trigrams[[3]string(tokens[k:])] {
			return true
		}
	}
	return false
}

// isNews reports whether the draft has yet to say what sentence i says, and notes it as said.
func (d *draft) isNews(i int) bool {
	s, known := d.statements[i]
	if !known && d.err == nil {
		s, d.err = newStatement(d.ctx, d.doc.Sentences[i].Text, d.language(), d.opts.Embedder)
		d.statements[i] = s
	}
	if d.err != nil {
		return false
	}
	var repeats bool
	if repeats, d.err = d.said.holds(s); repeats || d.err != nil {
		return false
	}
	d.said.add(s)
	return true
}

// leaningOpening returns a sentence that leans though it is the first taken from its document.
func (d *draft) leaningOpening() (index int, found bool) {
	start := -1
	for _, i := range slices.Sorted(slices.Values(d.taken)) {
		if s := d.startOf(i); s != start {
			if start = s; d.leans(i) {
				return i, true
			}
		}
	}
	return 0, false
}

func (d *draft) summary() (Summary, error) {
	if d.err != nil {
		return Summary{}, d.err
	}
	indices := append([]int{}, d.taken...)
	slices.Sort(indices)
	return Summary{Indices: indices, Text: d.doc.Text(indices)}, nil
}
