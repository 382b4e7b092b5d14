package extractive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// Options limit a summary. The zero value asks for three sentences.
type Options struct {
	// Sentences is the most sentences to take. 0 means 3, or no limit if Words or FreeLength is set.
	Sentences int
	// Words, if positive, is the most words to take: fields between spaces, or
	// characters in scripts without spaces. A sentence that does not fit is passed over.
	Words int
	// FreeLength lets a [Selector] decide how many sentences to take, within the
	// limits above. It has no effect on other policies.
	FreeLength bool
	// BlockTrigrams passes over a sentence that shares three words in a row with one already taken.
	BlockTrigrams bool
	// AllowRepeats lets a sentence be taken though it has the same words as one
	// already taken, as published results do.
	AllowRepeats bool
}

const defaultSentences = 3

func (o Options) validate() error {
	if o.Sentences < 0 || o.Words < 0 {
		return fmt.Errorf("extractive: limits of %d sentences and %d words: neither may be negative", o.Sentences, o.Words)
	}
	return nil
}

// A Summary is the sentences chosen from a document.
type Summary struct {
	Indices []int  // ascending, from 0; never nil
	Text    string // a sentence a line
}

// Summarize takes sentences in order of falling affinity, the earlier of two
// equals first, until a limit is reached. If p is a [Selector], the set that it
// selects goes before all others. A document within the limits is returned
// whole, less its repeats, and an empty one gives an empty summary.
func Summarize(ctx context.Context, p Policy, doc Document, opts Options) (Summary, error) {
	if err := cmp.Or(opts.validate(), ctx.Err()); err != nil {
		return Summary{}, err
	}
	if len(doc.Sentences) == 0 {
		return Summary{Indices: []int{}}, nil
	}
	selector, selects := p.(Selector)
	opts.FreeLength = opts.FreeLength && selects
	if opts.Sentences == 0 && opts.Words == 0 && !opts.FreeLength {
		opts.Sentences = defaultSentences
	}

	var preferred []int
	if selects {
		var err error
		if preferred, err = selectWithin(ctx, selector, doc, opts); err != nil {
			return Summary{}, err
		}
		if opts.FreeLength && len(preferred) > 0 {
			opts.Sentences = len(preferred)
		} else if opts.FreeLength {
			opts.Sentences = 1
		}
		if d := newDraft(doc, opts); d.offer(preferred) == len(preferred) && d.full() {
			return d.summary(), nil
		}
	}

	affinities, err := checkedAffinities(ctx, p, doc)
	if err != nil {
		return Summary{}, err
	}
	d := newDraft(doc, opts)
	d.offer(byAffinity(preferred, affinities))
	d.offer(byAffinity(upTo(len(affinities)), affinities))
	return d.summary(), nil
}

// selectWithin returns the set that s prefers within the limit on sentences.
func selectWithin(ctx context.Context, s Selector, doc Document, opts Options) ([]int, error) {
	if opts.FreeLength && opts.Sentences > 0 {
		if picks, err := checkedSelect(ctx, s, doc, 0); err != nil || len(picks) <= opts.Sentences {
			return picks, err
		}
	}
	return checkedSelect(ctx, s, doc, opts.Sentences)
}

func checkedSelect(ctx context.Context, s Selector, doc Document, n int) ([]int, error) {
	picks, err := s.Select(ctx, doc, n)
	if err != nil {
		return nil, err
	}
	for _, i := range picks {
		if i < 0 || i >= len(doc.Sentences) {
			return nil, fmt.Errorf("extractive: the policy selected sentence %d of a document of %d", i, len(doc.Sentences))
		}
	}
	return picks, nil
}

func checkedAffinities(ctx context.Context, p Policy, doc Document) ([]float32, error) {
	affinities, err := p.Affinities(ctx, doc)
	if err != nil {
		return nil, err
	}
	if len(affinities) != len(doc.Sentences) {
		return nil, fmt.Errorf("extractive: the policy gave %d affinities for %d sentences", len(affinities), len(doc.Sentences))
	}
	for i, a := range affinities {
		if !(a >= 0 && a <= 1) {
			return nil, fmt.Errorf("extractive: the policy gave sentence %d an affinity of %v, outside [0, 1]", i, a)
		}
	}
	return affinities, nil
}

// byAffinity returns a copy of indices, best first.
func byAffinity(indices []int, affinities []float32) []int {
	return slices.SortedFunc(slices.Values(indices), func(i, j int) int {
		return cmp.Or(cmp.Compare(affinities[j], affinities[i]), cmp.Compare(i, j))
	})
}

// A draft is a summary under construction.
type draft struct {
	doc      Document
	opts     Options
	length   int // in words
	taken    map[int]bool
	wordings map[string]bool
	trigrams map[[3]string]bool
}

func newDraft(doc Document, opts Options) *draft {
	return &draft{doc: doc, opts: opts, taken: map[int]bool{}, wordings: map[string]bool{}, trigrams: map[[3]string]bool{}}
}

func (d *draft) full() bool {
	return d.opts.Sentences > 0 && len(d.taken) == d.opts.Sentences || d.opts.Words > 0 && d.length == d.opts.Words
}

// offer takes, in order, the sentences that the options permit, and counts them.
func (d *draft) offer(indices []int) int {
	before := len(d.taken)
	for _, i := range indices {
		if d.full() {
			break
		}
		if !d.taken[i] && d.admit(d.doc.Sentences[i].Text) {
			d.taken[i] = true
		}
	}
	return len(d.taken) - before
}

// admit records text as part of the summary if the options permit it.
func (d *draft) admit(text string) bool {
	length := words.Length(text)
	if length == 0 || d.opts.Words > 0 && d.length+length > d.opts.Words {
		return false
	}
	tokens := words.Split(text)
	wording := cmp.Or(strings.Join(tokens, " "), text)
	if d.wordings[wording] && !d.opts.AllowRepeats {
		return false
	}
	if d.opts.BlockTrigrams {
		for i := range len(tokens) - 2 {
			if d.trigrams[[3]string(tokens[i:])] {
				return false
			}
		}
		for i := range len(tokens) - 2 {
			d.trigrams[[3]string(tokens[i:])] = true
		}
	}
	d.wordings[wording] = true
	d.length += length
	return true
}

func (d *draft) summary() Summary {
	indices := make([]int, 0, len(d.taken))
	for i := range d.taken {
		indices = append(indices, i)
	}
	slices.Sort(indices)
	return Summary{Indices: indices, Text: d.doc.Text(indices)}
}
