package extractive

import (
	"cmp"
	"container/heap"
	"context"
	"fmt"
	"math"
	"slices"
)

// coverage is the Policy over joined documents that ranks each sentence by what it adds to those above it.
type coverage struct {
	policy          Policy
	starts, sources []int
	// overhead is what a sentence costs beyond its words. Where only sentences are counted, it is high.
	overhead int
}

func newCoverage(p Policy, starts, sources []int, opts Options) coverage {
	if opts.limitsLength() {
		return coverage{p, starts, sources, 3}
	}
	return coverage{p, starts, sources, 25}
}

// A candidate is a sentence that is no scrap.
type candidate struct {
	index    int
	terms    []int32 // its words and its pairs
	length   int     // in words
	early    float64 // 1 for a document's first sentence, and falling
	favoured float64 // likewise for the policy's first choice
	scale    float64 // of its hits
	gain     float64 // when last worked out; it only falls
}

// maxCovering is how many sentences are ranked with allowance for those above them, which keeps the cost linear.
const maxCovering = 200

func (c coverage) Affinities(ctx context.Context, joined Document) ([]float32, error) {
	f, err := c.read(ctx, joined)
	if err != nil {
		return nil, err
	}
	f.predict()
	c.setScales(f)
	queue := candidates(slices.Concat(f.documents...))
	for _, next := range queue {
		next.gain = f.gain(next)
	}
	heap.Init(&queue)
	affinities := make([]float32, len(joined.Sentences))
	for place := 1; len(queue) > 0; {
		// Gains only fall, so one that is still the highest when worked out afresh is the best.
		next := queue[0]
		if gain := f.gain(next); gain < next.gain && place <= maxCovering {
			next.gain = gain
			heap.Fix(&queue, 0)
			continue
		}
		heap.Pop(&queue)
		affinities[next.index] = 1 / float32(place)
		f.use(next.terms, 1)
		place++
	}
	return affinities, ctx.Err()
}

// read runs the policy on each document, and counts the terms of all.
func (c coverage) read(ctx context.Context, joined Document) (*forecast, error) {
	f := newForecast(joined)
	for k, start := range c.starts {
		end := len(joined.Sentences)
		if k+1 < len(c.starts) {
			end = c.starts[k+1]
		}
		affinities, err := checkedAffinities(ctx, c.policy, Document{Sentences: joined.Sentences[start:end:end]})
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", c.sources[k]+1, err)
		}
		var found []*candidate
		for i := start; i < end; i++ {
			if !f.isScrap(i) {
				found = append(found, &candidate{index: i, early: falling(len(found))})
			}
		}
		byFavour := func(a, b *candidate) int {
			return cmp.Compare(affinities[b.index-start], affinities[a.index-start])
		}
		for rank, s := range slices.SortedStableFunc(slices.Values(found), byFavour) {
			s.favoured = falling(rank)
		}
		f.add(found)
	}
	return f, nil
}

func falling(place int) float64 { return 3 / float64(3+place) }

// setScales divides hits by length, and allows for what ROUGE cannot see: that
// prominent sentences read best, that half a quotation or a sentence that leans
// reads badly, and that a document which shares little with the others is off the subject.
func (c coverage) setScales(f *forecast) {
	const leaning, halfQuoted = 0.9, 0.75
	shared := make([]float64, len(f.documents))
	for k, sentences := range f.documents {
		for _, s := range sentences {
			for _, id := range s.terms {
				if t := &f.terms[id]; t.holders > 1 && t.functionWords == 0 {
					shared[k]++
				}
			}
		}
	}
	for k, sentences := range f.documents {
		const enough = 20 // uses of words that another document has
		trust := math.Sqrt((1 + min(shared[k], enough)) / (1 + enough))
		for _, s := range sentences {
			text := f.doc.Sentences[s.index].Text
			s.scale = trust * math.Pow(s.early+s.favoured, 0.15) / float64(s.length+c.overhead)
			if isHalfQuoted(text) {
				s.scale *= halfQuoted
			} else if leaningOf(text) != standsAlone {
				s.scale *= leaning
			}
		}
	}
}

// gain returns the hits that a sentence can expect, scaled.
func (f *forecast) gain(c *candidate) float64 {
	hits := 0.0
	for _, id := range c.terms {
		t := &f.terms[id]
		t.used++
		hits += t.chance(t.used)
	}
	f.use(c.terms, -1)
	return hits * c.scale
}

func (f *forecast) use(terms []int32, times int32) {
	for _, id := range terms {
		f.terms[id].used += times
	}
}

// candidates is a heap with the highest gain first, and the earlier of equals.
type candidates []*candidate

func (h candidates) Len() int      { return len(h) }
func (h candidates) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h candidates) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[j].gain, h[i].gain), h[i].index-h[j].index) < 0
}
func (h *candidates) Push(c any) { *h = append(*h, c.(*candidate)) }
func (h *candidates) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
