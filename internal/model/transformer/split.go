package transformer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// Cores that share each layer wait for each other hundreds of times in a pass, and send each other most of
// what they compute. So a pass with rows enough is split by rows, and each core takes a part through all layers.

// minPartRows is how many rows keep a core busy while it reads all of the weights.
// The cores share the path to memory, so the more of them read, the more rows each needs.
func minPartRows(cores int) int { return 8 * cores }

// maxPartRows is where a decoder's layers take so long that the waits no longer count.
// Sharing each layer is then faster, since a core that is ahead takes over work.
const maxPartRows = 48

// cuts returns the rows at which the parts of p begin, and then its number of rows.
// It returns nil if p has too few rows or too many, or no parts that are independent and about even.
func (p *pass) cuts() []int {
	rows, cores := p.state.Rows, parallel.Cores()
	tooMany := len(p.tokens) > 0 && rows/cores > maxPartRows
	if cores == 1 || rows/cores < minPartRows(cores) || tooMany || p.seesItself() {
		return nil
	}
	cuts := make([]int, cores+1)
	for i := 1; i <= cores; i++ {
		cuts[i] = i * rows / cores
		if len(p.tokens) == 0 { // an encoder's tokens see all of their source
			cuts[i] = p.nearestEnd(cuts[i])
		}
		if size := cuts[i] - cuts[i-1]; size == 0 || size > rows/cores*9/8 {
			return nil
		}
	}
	return cuts
}

// nearestEnd returns the end of a span that is nearest to a row.
func (p *pass) nearestEnd(row int) int {
	distance := func(s span) int { return max(s.to-row, row-s.to) }
	return slices.MinFunc(p.spans, func(a, b span) int { return cmp.Compare(distance(a), distance(b)) }).to
}

// seesItself reports whether one of a decoder's tokens is in the prefix of another, as those of a prompt are.
func (p *pass) seesItself() bool {
	earliest := math.MaxInt
	for _, t := range p.tokens {
		earliest = min(earliest, t.Position())
	}
	for _, t := range p.tokens {
		precedes := func(other kvcache.Token) bool {
			at := other.Position()
			return at < t.Position() && other.Cache == t.Cache && other.Path[at] == t.Path[at]
		}
		if t.Position() > earliest && slices.ContainsFunc(p.tokens, precedes) {
			return true
		}
	}
	return false
}

// forwardParts runs the parts of p side by side.
func (s *stack) forwardParts(ctx context.Context, p *pass, cuts []int) error {
	errs := make([]error, len(cuts)-1)
	for len(p.parts) < len(errs) {
		p.parts = append(p.parts, new(pass))
	}
	parallel.Do(len(errs), parallel.Func(func(i int) {
		part := p.parts[i]
		defer part.forget()
		part.view(p, cuts[i], cuts[i+1])
		errs[i] = s.forwardWhole(ctx, part)
	}))
	return cmp.Or(errs...)
}

// view makes p stand for some rows of a whole pass, whose state it then works on in place.
func (p *pass) view(whole *pass, from, to int) {
	p.state = whole.state.RowRange(from, to)
	if len(whole.tokens) > 0 {
		p.tokens = append(p.tokens, whole.tokens[from:to]...)
	}
	if whole.turns.Rows > 0 {
		p.turns = whole.turns.RowRange(from, to)
	}
	for _, s := range whole.spans {
		if s.from < to && from < s.to {
			p.spans = append(p.spans, span{max(s.from, from) - from, min(s.to, to) - from, s.memory})
		}
	}
}
