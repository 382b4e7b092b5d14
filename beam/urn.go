package beam

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// An urn holds the weights with which the tokens after a branch are drawn.
type urn struct {
	branch  *branch
	weights []float32 // beside the branch's scores; a single one for a forced token
	blocks  []float32 // their sums, block by block
	total   float64

	ranking logits.Ranking
	kept    []float32
}

func (u *urn) fill(b *branch) {
	u.branch = b
	if b.forced() {
		u.weights = append(u.weights[:0], 1)
	} else {
		u.weigh(b.task.Sampling)
	}
	u.blocks = scratch.Sized(u.blocks, vec.Blocks(len(u.weights)))
	u.total = 0
	for i := range u.blocks {
		u.blocks[i] = vec.Sum(u.block(i))
		u.total += float64(u.blocks[i])
	}
}

func (u *urn) token(index int) int {
	if token, forced := u.branch.task.forced(u.branch.length()); forced {
		return token
	}
	return u.branch.scores.token(index)
}

func (u *urn) block(i int) []float32 {
	return u.weights[i*vec.Block : min(len(u.weights), (i+1)*vec.Block)]
}

func (u *urn) weigh(s *Sampling) {
	u.weights = scratch.Sized(u.weights, len(u.branch.scores.reply))
	u.branch.logProbs(u.weights)
	peak := vec.Max(u.weights)
	if peak == logits.Impossible {
		u.weights = u.weights[:0]
		return
	}
	vec.Affine(u.weights, u.weights, 1, -peak)
	vec.Affine(u.weights, u.weights, float32(min(1/cmp.Or(s.Temperature, 1), math.MaxFloat32)), 0)
	if s.TopK > 0 && s.TopK < len(u.weights) {
		u.keepTop(s.TopK)
	}
	total := vec.ExpTotal(u.weights, u.weights, 0)
	if s.TopP > 0 && s.TopP < 1 {
		if b := u.branch; b.sharesWithTail() {
			total += b.scores.Tail().Mass / math.Exp(float64(peak))
		}
		u.keepShare(s.TopP * total)
	}
	for i := 0; s.MinP > 0 && i < len(u.weights); i++ {
		if u.weights[i] < float32(s.MinP) { // the likeliest weighs 1
			u.weights[i] = 0
		}
	}
}

// keepTop makes all but the k highest log-probabilities -Inf.
func (u *urn) keepTop(k int) {
	u.keepWhile(logits.Impossible, func(float32) bool {
		k--
		return k >= 0
	})
}

// keepShare keeps the fewest weights whose sum reaches share.
func (u *urn) keepShare(share float64) {
	sum := 0.0
	u.keepWhile(0, func(weight float32) bool {
		wanted := sum < share && weight > 0 || sum == 0
		sum += float64(weight)
		return wanted
	})
}

// keepWhile keeps the values from the largest down while they are wanted, and makes the rest none.
func (u *urn) keepWhile(none float32, wanted func(float32) bool) {
	u.kept = scratch.Sized(u.kept, len(u.weights))
	for i := range u.kept {
		u.kept[i] = none
	}
	u.ranking.Reset(u.weights)
	for i := u.ranking.Next(); i >= 0 && wanted(u.weights[i]); i = u.ranking.Next() {
		u.kept[i] = u.weights[i]
	}
	u.weights, u.kept = u.kept, u.weights
}

// pick returns an index, with a chance in proportion to its weight. The total must be positive.
func (u *urn) pick(random *rand.Rand) int {
	block, rest := locate(u.blocks, random.Float64()*u.total)
	index, _ := locate(u.block(block), rest)
	return block*vec.Block + index
}

// locate lays weights end to end, and returns the one that a point falls in and
// how far. A point that rounding put past the end falls in the last positive one.
func locate(weights []float32, point float64) (index int, rest float64) {
	for i, w := range weights {
		if w > 0 {
			index, rest = i, point
			point -= float64(w)
			if point < 0 {
				break
			}
		}
	}
	return index, rest
}

// remove takes an index out of the urn and returns its weight. The sums are
// made anew, since subtracting a dominant weight would leave only rounding.
func (u *urn) remove(index int) float64 {
	weight, block := u.weights[index], index/vec.Block
	u.weights[index] = 0
	u.blocks[block] = vec.Sum(u.block(block))
	u.total = float64(vec.Sum(u.blocks))
	return float64(weight)
}
