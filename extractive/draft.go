package extractive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// A Draft is a summary under construction, which [Summarize] hands to a [Packer].
// It takes only sentences that keep it within the limits and the rules.
type Draft struct {
	e        *editor
	taken    []int
	cuts     map[int]Cut
	length   size
	has      map[int]bool
	openings map[int]int // by where a document starts: the first sentence taken from it
	wordings map[string]bool
	trigrams map[[3]string]bool
	said     said
}

func (e *editor) newDraft() *Draft {
	return &Draft{e: e, has: map[int]bool{}, openings: map[int]int{}, wordings: map[string]bool{}}
}

// Has reports whether sentence i has been taken.
func (d *Draft) Has(i int) bool { return d.has[i] }

// Fits reports whether a summary of just these sentences would keep to the limits.
func (d *Draft) Fits(set []int) bool { return d.e.fits(set) }

// HasRoomFor reports whether the limits allow sentence i beside those that are taken.
func (d *Draft) HasRoomFor(i int) bool { return d.hasRoom(d.e.size(i)) }

// WouldDangle reports whether sentence i is half of a quotation, or points straight back at one that
// is not taken. Such a sentence may be taken, but reads badly.
func (d *Draft) WouldDangle(i int) bool {
	e := d.e
	return e.rules.leaning && (isHalfQuoted(e.doc.Sentences[i].Text) || !d.has[i-1] && e.pointsBack(i))
}

// Words returns about how many words the whole summary may have.
func (d *Draft) Words() int {
	const sample = 20 // sentences, by which a limit on characters is turned into words
	total := size{1, 1}
	for i := range min(sample, len(d.e.doc.Sentences)) {
		total = total.plus(d.e.size(i))
	}
	return int(min(math.Round(float64(total.words)/d.e.opts.load(total)), math.MaxInt32))
}

// Take adds sentence i if it fits and breaks no rule, and reports whether it did.
// An item of a list that completes the list's lead-in brings that along.
func (d *Draft) Take(i int) bool {
	e := d.e
	if !d.HasRoomFor(i) || e.rules.scraps && e.isScrap(i) || d.wouldOpenLeaning(i) {
		return false
	}
	if leadIn, missing := d.missingLeadIn(i); missing {
		return d.takeWithLeadIn(i, leadIn)
	}
	return d.add(i, e.size(i))
}

// add takes sentence i, at the given size, unless it repeats what the draft has.
func (d *Draft) add(i int, s size) bool {
	e := d.e
	text := e.doc.Sentences[i].Text
	wording := wordingOf(text)
	var trigrams [][3]string
	if e.opts.BlockTrigrams {
		trigrams = trigramsOf(text)
	}
	switch {
	case d.has[i] || s.words == 0:
		return false
	case d.wordings[wording] && !e.opts.AllowRepeats:
		return false
	case slices.ContainsFunc(trigrams, func(t [3]string) bool { return d.trigrams[t] }):
		return false
	case e.rules.repeats && !d.noteIfNew(i):
		return false
	}

	if d.trigrams == nil && trigrams != nil {
		d.trigrams = map[[3]string]bool{}
	}
	for _, t := range trigrams {
		d.trigrams[t] = true
	}
	if d.wouldOpen(i) {
		d.openings[e.startOf(i)] = i
	}
	d.taken = append(d.taken, i)
	d.has[i] = true
	d.wordings[wording] = true
	d.length = d.length.plus(s)
	return true
}

// takeInOrder takes what it can of the sentences, best first. One that would open the
// summary and leans waits until an earlier one is taken. Once a sentence has been too
// long, it does not go far down the order for shorter ones, which would be padding.
func (d *Draft) takeInOrder(order []int) {
	const (
		reach       = 2.5 // times the limit on length
		mostWaiting = 8
	)
	var (
		waiting    []int
		considered size
		passedOver bool
	)
	for _, i := range order {
		isFarDown := passedOver && len(d.taken) > 0 && d.e.opts.load(considered) > reach
		if d.e.mustStop() || d.isFull() || isFarDown {
			return
		}
		switch {
		case d.has[i] || d.e.rules.scraps && d.e.isScrap(i):
			continue
		case !d.HasRoomFor(i):
			passedOver = true
		case d.wouldOpenLeaning(i):
			if len(waiting) < mostWaiting {
				waiting = append(waiting, i)
			}
			continue
		case d.Take(i):
			waiting = slices.DeleteFunc(waiting, d.Take)
		default:
			continue
		}
		considered = considered.plus(d.e.size(i))
	}
}

func (d *Draft) isFull() bool {
	return d.e.opts.Sentences > 0 && len(d.taken) >= d.e.opts.Sentences || d.e.opts.load(d.length) >= 1
}

func (d *Draft) hasRoom(s size) bool { return !d.isFull() && d.e.opts.load(d.length.plus(s)) <= 1 }

// wouldOpen reports whether sentence i is before all that are taken from its document.
func (d *Draft) wouldOpen(i int) bool {
	opening, found := d.openings[d.e.startOf(i)]
	return !found || i < opening
}

func (d *Draft) wouldOpenLeaning(i int) bool {
	return d.e.rules.leaning && d.wouldOpen(i) && d.e.leans(i)
}

// noteIfNew reports whether the draft has yet to say what sentence i says, and if so notes it as said.
func (d *Draft) noteIfNew(i int) bool {
	e := d.e
	if e.err != nil {
		return false
	}
	if e.repeats == nil {
		e.repeats = newRepeatFinder(e.doc, e.language(), e.opts.Embedder)
	}
	var isNew bool
	isNew, e.err = e.repeats.addIfNew(e.ctx, &d.said, i)
	return isNew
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

func trigramsOf(text string) [][3]string {
	var trigrams [][3]string
	for tokens := words.Split(text); len(tokens) >= 3; tokens = tokens[1:] {
		trigrams = append(trigrams, [3]string(tokens))
	}
	return trigrams
}
