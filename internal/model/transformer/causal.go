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
	a.first, s.tables, s.tableWidth = s.tables, s.tables+keyHeads, a.headWidth
	return &causalAttention{attention: a, keyHeads: keyHeads}
}

func (a *causalAttention) add(p *pass, x vec.Matrix) {
	p.causal = a
	p.product.set(&p.projected, a.in, x)
	shares := ceilDiv(x.Rows, rowShare)
	parallel.Do(shares, storing{p})
	a.mix(p, a.heads*shares, causalHead)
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

// causalHead runs one head for a share of the tokens.
func causalHead(p *pass, item int, scratch *headScratch) {
	a, shares := p.causal, ceilDiv(len(p.tokens), rowShare)
	head, share := item/shares, item%shares
	queries, dst, table := a.head(p.projected, head), a.head(p.mixed, head), a.first+head/(a.heads/a.keyHeads)
	var keys, values vec.Matrix
	for i := share * rowShare; i < min((share+1)*rowShare, len(p.tokens)); i++ {
		t := &p.tokens[i]
		if keys.Rows == 0 || t.Cache != p.tokens[i-1].Cache {
			keys, values = t.Cache.Table(table)
		}
		seen := t.Path
		if a.window > 0 {
			seen = seen[max(0, len(seen)-a.window):]
		}
		scratch.scores.Resize(1, len(seen))
		vec.DotRows(scratch.scores.Data, queries.Row(i), keys, seen)
		a.weigh(scratch.scores, head, len(seen)-1)
		vec.SumRows(dst.Row(i), scratch.scores.Data, values, seen)
	}
}
