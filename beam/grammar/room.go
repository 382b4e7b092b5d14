package grammar

// Whether a thread can end within some tokens is settled in up to three steps.
// Nearly always the bytes of its closing are few enough. Failing that, its
// closing is cut into the fewest tokens. Failing that too, a search looks for a
// longer text that takes fewer tokens, or avoids a byte that no token has.

// The work that a search may do. The first is spent to allow more tokens, and the
// second only if none would be allowed.
const (
	briefSearch = 20_000
	longSearch  = 1_000_000
)

// closingTokens returns the fewest tokens that write t's closing, or tooMany
// if that is sure to be above most.
func (w *walker) closingTokens(t *thread, most int) int {
	c := w.cost(t)
	if c >= never || c.bytes()/(w.longest+1) > most {
		return tooMany
	}
	w.work += 4 + c.bytes()
	w.closing = w.appendClosing(w.closing[:0], *t)
	tokens, _ := w.spell(w.closing, &w.fewest)
	return tokens
}

// A search explores, breadth first, what some threads become token by token.
// It is exact if it ends before its work does. It uses no state that earlier
// calls left, so that masks do not depend on who asked first.
type search struct {
	*walker
	most   int // tokens that a root may take
	index  map[thread]int
	frames map[frame]*frame
	same   map[*frame]*frame
	nodes  []searchNode
	queue  []int
}

type searchNode struct {
	thread
	tokens  int // that are known to suffice
	sources []int
}

func (w *walker) newSearch(most int) *search {
	return &search{
		walker: w, most: most,
		index: map[thread]int{}, frames: map[frame]*frame{}, same: map[*frame]*frame{},
	}
}

// add returns the node of a thread.
func (s *search) add(t thread) int {
	t.up = s.canonical(t.up)
	i, ok := s.index[t]
	s.work++
	if !ok {
		i = len(s.nodes)
		s.index[t] = i
		s.nodes = append(s.nodes, searchNode{thread: t})
		s.nodes[i].tokens = s.closingTokens(&s.nodes[i].thread, s.most)
	}
	return i
}

// canonical returns one pointer for all frames that are alike.
func (s *search) canonical(f *frame) *frame {
	if f == nil || s.same[f] != nil {
		return s.same[f]
	}
	s.work += 4
	key := *f
	key.parent = s.canonical(f.parent)
	if s.frames[key] == nil {
		s.frames[key] = f
	}
	s.same[f] = s.frames[key]
	return s.same[f]
}

// run lowers the tokens of the first n nodes, until it has done so much work or
// none is above goal.
func (s *search) run(n, goal, work int) {
	var level []int
	expanded := map[int]bool{}
	for i := range n {
		if s.nodes[i].tokens > goal {
			level, expanded[i] = append(level, i), true
		}
	}
	roots := level
	s.work = 0
	for depth := 0; depth < s.most && len(level) > 0 && len(roots) > 0; depth++ {
		var next []int
		var edges [][2]int
		for _, from := range level {
			s.visit = func(t *thread, _ tokenSet) {
				if s.work > work || s.cost(t) >= never {
					return
				}
				to := s.add(*t)
				edges = append(edges, [2]int{from, to})
				if !expanded[to] {
					next, expanded[to] = append(next, to), true
				}
			}
			// Only whole levels count, so that the search of the next step finds what this one did.
			s.successors(s.nodes[from].thread)
			if s.work > work {
				return
			}
		}
		for _, e := range edges {
			s.nodes[e[1]].sources = append(s.nodes[e[1]].sources, e[0])
			s.lower(e[0], s.nodes[e[1]].tokens+1)
		}
		for len(roots) > 0 && s.nodes[roots[0]].tokens <= goal {
			roots = roots[1:]
		}
		level = next
	}
}

// lower notes that so many tokens suffice for a node, and what follows for those that lead to it.
func (s *search) lower(node, tokens int) {
	if tokens >= s.nodes[node].tokens {
		return
	}
	s.nodes[node].tokens = tokens
	s.queue = append(s.queue[:0], node)
	for i := 0; i < len(s.queue); i++ {
		n := &s.nodes[s.queue[i]]
		s.work += len(n.sources) / 8
		for _, from := range n.sources {
			if n.tokens+1 < s.nodes[from].tokens {
				s.nodes[from].tokens, s.queue = n.tokens+1, append(s.queue, from)
			}
		}
	}
}

// allow adds to mask the tokens after which one of threads can end within most
// tokens. ends says that the mask allows something already.
func (w *walker) allow(mask []uint64, threads []thread, most int, ends bool) {
	type doubt struct {
		node   int
		tokens tokenSet
	}
	var s *search
	var doubts []doubt
	w.visit = func(t *thread, tokens tokenSet) {
		switch c := w.cost(t); {
		case c <= cost(most):
			tokens.addTo(mask)
			ends = true
		case c < never:
			if s == nil {
				s = w.newSearch(most)
			}
			doubts = append(doubts, doubt{s.add(*t), tokens})
		}
	}
	for _, t := range threads {
		w.successors(t)
	}
	if s == nil {
		return
	}
	roots := len(s.nodes)
	for _, work := range []int{briefSearch, longSearch} {
		s.run(roots, most, work)
		for _, d := range doubts {
			if s.nodes[d.node].tokens <= most {
				d.tokens.addTo(mask)
				ends = true
			}
		}
		if ends {
			return
		}
	}
}
