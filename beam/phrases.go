package beam

import (
	"cmp"
	"slices"
)

// Required phrases, by dynamic beam allocation: Post and Vilar, "Fast Lexically
// Constrained Decoding with Dynamic Beam Allocation for Neural Machine
// Translation" (2018). Candidates are put in banks by how many required tokens
// they have, and the banks take turns to fill the beam. Unlike the paper, every
// phrase is matched at every position, so phrases may overlap and a false start
// loses no match; and with more banks than places, the promising ones get them.

// A phrase matches its tokens by the method of Knuth, Morris and Pratt.
type phrase struct {
	tokens   []int
	fallback []int // for n matched tokens, the longest shorter match that they end in
}

func newPhrase(tokens []int) phrase {
	p := phrase{tokens, make([]int, len(tokens))}
	for n := 2; n < len(tokens); n++ {
		p.fallback[n] = p.after(p.fallback[n-1], tokens[n-1])
	}
	return p
}

// after returns how many tokens are matched after one more. A full match stays.
func (p phrase) after(matched, token int) int {
	if matched == len(p.tokens) {
		return matched
	}
	for matched > 0 && p.tokens[matched] != token {
		matched = p.fallback[matched]
	}
	if p.tokens[matched] == token {
		matched++
	}
	return matched
}

// A term is something required: the phrases of which any one will do.
type term struct {
	from, to int // in rules.phrases
	worth    int // the length of the longest
}

func (r *rules) require(forms [][]int) {
	required := term{from: len(r.phrases), to: len(r.phrases) + len(forms)}
	for _, form := range forms {
		r.phrases = append(r.phrases, newPhrase(form))
		required.worth = max(required.worth, len(form))
	}
	r.terms = append(r.terms, required)
}

// matched returns how many tokens of each phrase a node has.
func (t *task) matched(id int) []int { return t.progress[id*len(t.phrases):][:len(t.phrases)] }

// noToken asks lacks about a node as it is.
const noToken = -1

// lacks returns the fewest tokens that would complete a term after a node and one
// more token, and the fewest that would complete a form of it which is begun.
func (t *task) lacks(id, token int, required term) (fewest, begun int) {
	fewest, begun = required.worth, required.worth
	for i := required.from; i < required.to; i++ {
		p, matched := t.phrases[i], t.matched(id)[i]
		if token != noToken {
			matched = p.after(matched, token)
		}
		fewest = min(fewest, len(p.tokens)-matched)
		if matched > 0 {
			begun = min(begun, len(p.tokens)-matched)
		}
	}
	return fewest, begun
}

// missingPhrase returns the first form of a term that a node lacks, or nil.
func (t *task) missingPhrase(id int) []int {
	for _, required := range t.terms {
		if lacking, _ := t.lacks(id, noToken, required); lacking > 0 {
			return t.phrases[required.from].tokens
		}
	}
	return nil
}

// appendAdvancing appends the next token of each form of the terms that a node lacks.
func (t *task) appendAdvancing(dst []int, id int) []int {
	for _, required := range t.terms {
		lacking, _ := t.lacks(id, noToken, required)
		for i := required.from; lacking > 0 && i < required.to; i++ {
			dst = append(dst, t.phrases[i].tokens[t.matched(id)[i]])
		}
	}
	return dst
}

// leavesRoomForPhrases reports whether each term could still be completed after token.
func (b *branch) leavesRoomForPhrases(token int) bool {
	t := b.task
	room := max(0, t.room()-b.length()-1)
	if t.isEOS(token) {
		room = 0
	}
	for _, required := range t.terms {
		if lacking, _ := t.lacks(b.node(), token, required); lacking > room {
			return false
		}
	}
	return true
}

// bank counts the tokens of the complete terms and of the most advanced begun one, after token.
func (t *task) bank(id, token int) int {
	complete, begun := 0, 0
	for _, required := range t.terms {
		if _, lacking := t.lacks(id, token, required); lacking == 0 {
			complete += required.worth
		} else {
			begun = max(begun, required.worth-lacking)
		}
	}
	return complete + begun
}

// An allocator shares the beam between banks.
type allocator struct {
	candidates []banked
	taken      int
	tokens     []int
}

type banked struct {
	candidate
	bank int
	turn int // the better candidates in the same bank
}

func (a *allocator) choose(t *task) Reason {
	a.gather(t)
	slices.SortFunc(a.candidates, func(c, d banked) int {
		return cmp.Or(d.bank-c.bank, cmp.Compare(d.key, c.key), c.row-d.row, c.token-d.token)
	})
	a.candidates = slices.CompactFunc(a.candidates, func(c, d banked) bool {
		return c.row == d.row && c.token == d.token
	})
	for i := 1; i < len(a.candidates); i++ {
		if previous := a.candidates[i-1]; previous.bank == a.candidates[i].bank {
			a.candidates[i].turn = previous.turn + 1
		}
	}
	a.order()

	a.taken = 0
	t.fill(&t.pool, t.Width, a.next)
	return t.verdict(&t.pool, t.Width, t.next)
}

// order sorts the candidates for filling the beam. First comes the best of the top bank,
// so that the phrases get written. Next comes the likeliest of all, in case a better place
// for them follows. The rest come by turn. Within a turn they come by key, after a refund
// for each required token: what the first candidate has paid for one, against the second.
func (a *allocator) order() {
	if len(a.candidates) == 0 {
		return
	}
	top := a.candidates[0]
	likeliest := slices.MaxFunc(a.candidates, func(c, d banked) int { return cmp.Compare(c.key, d.key) })
	price := (likeliest.key - top.key) / float64(max(1, top.bank-likeliest.bank))
	for i := range a.candidates {
		switch c := &a.candidates[i]; *c {
		case top:
			c.turn = -2
		case likeliest:
			c.turn = -1
		}
	}
	// The conversion rounds the product, so that no processor fuses it with the sum.
	refunded := func(c banked) float64 { return c.key + float64(price*float64(c.bank)) }
	slices.SortStableFunc(a.candidates, func(c, d banked) int {
		return cmp.Or(c.turn-d.turn, cmp.Compare(refunded(d), refunded(c)))
	})
}

// gather lists the best candidates of all, and for each row its best token and
// those that advance a phrase. Some come twice.
func (a *allocator) gather(t *task) {
	a.candidates = a.candidates[:0]
	t.mergeLive()
	for kept := 0; kept < t.Width; {
		c, ok := t.merger.next()
		if !ok {
			break
		}
		a.add(t, c.row, c.token)
		if !t.isEOS(c.token) {
			kept++
		}
	}
	for row, b := range t.live {
		if token, ok := t.forced(b.length()); ok {
			a.add(t, row, token)
		} else {
			a.add(t, row, b.likeliest())
		}
		a.tokens = t.appendAdvancing(a.tokens[:0], b.node())
		for _, token := range a.tokens {
			a.add(t, row, token)
		}
	}
}

// likeliest returns the best token that may follow, or noToken.
func (b *branch) likeliest() int {
	best, s := noToken, &b.scores
	if s.first >= 0 {
		best = s.token(s.first)
	}
	for _, token := range s.apart {
		if best == noToken || b.logProb(token) > b.logProb(best) {
			best = token
		}
	}
	return best
}

func (a *allocator) add(t *task, row, token int) {
	b := t.live[row]
	if logProb := b.logProb(token); !impossible(logProb) {
		c := candidate{key: b.total() + logProb, logProb: logProb, row: row, token: token}
		a.candidates = append(a.candidates, banked{candidate: c, bank: t.bank(b.node(), token)})
	}
}

func (a *allocator) next() (candidate, bool) {
	if a.taken == len(a.candidates) {
		return candidate{}, false
	}
	a.taken++
	return a.candidates[a.taken-1].candidate, true
}
