package transformer

import (
	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
)

// causalAttention lets a token see the slots on its path through the cache, wherever they lie.
type causalAttention struct {
	*attention
	keyHeads           int   // each serves an equal group of the queries' heads
	window             int   // if positive, a token sees only this many, itself included
	queryNorm, keyNorm *norm // of each head, if set
}

func (s *stack) causal(a *attention, keyHeads int) *causalAttention {
	a.first = s.tables
	s.tables += keyHeads
	s.tableWidth = a.headWidth
	return &causalAttention{attention: a, keyHeads: keyHeads}
}

func (a *causalAttention) add(p *pass, x vec.Matrix) {
	p.causal = a
	p.product.set(&p.projected, a.in, x)
	shares := ceilDiv(x.Rows, rowShare)
	parallel.Do(shares, storing{p})
	a.mix(p, a.keyHeads*shares, causalGroup)
}

// storing finishes the queries and keys of a share of the tokens, and puts their keys and values in the cache.
type storing struct{ *pass }

func (p storing) Run(share int) {
	a := p.causal
	for i := share * rowShare; i < min((share+1)*rowShare, len(p.tokens)); i++ {
		row := p.projected.Row(i)
		head := func(h int) []float32 { return row[h*a.headWidth:][:a.headWidth] }
		for h := range a.heads {
			p.place(head(h), a.queryNorm, i)
		}
		for h := range a.keyHeads {
			p.place(head(a.heads+h), a.keyNorm, i)
			p.tokens[i].Store(a.first+h, head(a.heads+h), head(a.heads+a.keyHeads+h))
		}
	}
}

// place normalises a token's query or key and turns it to its position, where the network does either.
func (p storing) place(head []float32, n *norm, token int) {
	if n != nil {
		n.apply(head, head)
	}
	if p.turns.Rows > 0 {
		rotate(head, p.turns.Row(token))
	}
}

// causalGroup runs the heads that have one key head, for a share of the tokens.
func causalGroup(p *pass, item int, scratch *headScratch) {
	a, shares := p.causal, ceilDiv(len(p.tokens), rowShare)
	group, share, heads := item/shares, item%shares, a.heads/a.keyHeads
	ofGroup := func(row []float32) vec.Matrix { return vec.Dense(heads, a.headWidth, row[group*heads*a.headWidth:]) }
	var keys, values vec.Matrix
	for i := share * rowShare; i < min((share+1)*rowShare, len(p.tokens)); i++ {
		t := &p.tokens[i]
		if keys.Rows == 0 || t.Cache != p.tokens[i-1].Cache {
			keys, values = t.Cache.Table(a.first + group)
		}
		if i+1 < len(p.tokens) && p.tokens[i+1].Cache == t.Cache {
			prefetchSlots(keys, p.tokens[i+1].Path, t.Path)
		}
		seen := t.Path
		if a.window > 0 {
			seen = seen[max(0, len(seen)-a.window):]
		}
		scratch.scores.Resize(heads, len(seen))
		vec.DotRows(scratch.scores, ofGroup(p.projected.Row(i)), keys, seen)
		for h := range heads {
			a.weigh(scratch.scores.RowRange(h, h+1), group*heads+h, len(seen)-1)
		}
		vec.SumRows(ofGroup(p.mixed.Row(i)), scratch.scores, values, seen)
	}
}

// prefetchSlots starts to fetch the keys and values at the end of the next token's path, back to where it
// joins the current one. They lie too far apart for the processor to foresee.
func prefetchSlots(keys vec.Matrix, next, current []int32) {
	const most = 64 // more would push out what is in use
	for i := len(next) - 1; i >= max(0, len(next)-most); i-- {
		if i < len(current) && next[i] == current[i] {
			return
		}
		vec.Prefetch(keys.Data[int(next[i])*keys.Stride:][:keys.Stride]) // the value follows the key
	}
}
