package ranker

import (
	"math/bits"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// A phrase is a term after a term or a pair.
type phrase struct{ before, term int32 }

type phraseStats struct {
	phrase
	count, firstToken int32
}

// A phraseIndex finds phrases among their stats, by open addressing. It is a
// few times faster than a map, which would take a twentieth of a summary's time.
type phraseIndex []int32 // 1 + a place in the stats, or 0 if free

// multiplier keeps anyone from crafting phrases that collide. No place depends on it.
var multiplier = rand.Uint64() | 1

// reset empties the index, and makes room for n phrases.
func (x *phraseIndex) reset(n int) { *x = scratch.Zeroed(*x, 2<<bits.Len(uint(n))) }

// slot returns the slot that holds p, or else the free one that would.
func (x phraseIndex) slot(stats []phraseStats, p phrase) *int32 {
	hash := (uint64(uint32(p.before))<<32 | uint64(uint32(p.term))) * multiplier
	i := int(((hash ^ hash>>32) * multiplier) >> (65 - bits.Len(uint(len(x)))))
	for x[i] != 0 && stats[x[i]-1].phrase != p {
		i = (i + 1) & (len(x) - 1)
	}
	return &x[i]
}

// count notes a use of p that ends at a token, and returns its place in the stats.
func (x *phraseIndex) count(stats *[]phraseStats, p phrase, token int) int32 {
	if 2*len(*stats) >= len(*x) {
		x.reset(len(*stats))
		for i, s := range *stats {
			*x.slot(*stats, s.phrase) = int32(i + 1)
		}
	}
	slot := x.slot(*stats, p)
	if *slot == 0 {
		*stats = append(*stats, phraseStats{phrase: p, firstToken: int32(token)})
		*slot = int32(len(*stats))
	}
	(*stats)[*slot-1].count++
	return *slot - 1
}
