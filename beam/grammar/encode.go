package grammar

import (
	"cmp"
	"encoding/binary"
	"slices"
	"unicode"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
	"github.com/plumb/plumb/beam/grammar/internal/schema"
)

// A byteEdge takes the bytes from lo to hi, inclusive.
type byteEdge struct {
	lo, hi byte
	to     int32
}

// An encoder turns an automaton over code points into one over bytes. The states
// of the first keep their numbers. Every other comes after those it leads to,
// and is made once however many lead to it.
type encoder struct {
	budget *refusal.Budget
	edges  [][]byteEdge // by state
	known  map[string]int32
	tails  map[[2]int32]int32
}

// The code points of each length in UTF-8, less the surrogates.
var utf8Ranges = []struct {
	lo, hi    rune
	lead      byte
	following int
}{
	{0x80, 0x7ff, 0xc0, 1},
	{0x800, 0xd7ff, 0xe0, 2},
	{0xe000, 0xffff, 0xe0, 2},
	{0x10000, unicode.MaxRune, 0xf0, 3},
}

// encode returns the edges of each state, and the first state. If quoted, the
// text is a JSON string, and ends in the state that follows those of the DFA.
func encode(b *refusal.Budget, key lexerKey) (edges [][]byteEdge, start int32) {
	d, quoted := key.dfa, key.quoted
	e := encoder{
		budget: b,
		edges:  make([][]byteEdge, len(d.States)+1),
		known:  map[string]int32{},
		tails:  map[[2]int32]int32{},
	}
	for i := 0; i < len(d.States) && b.Spend(128); i++ {
		s := &d.States[i]
		var out []byteEdge
		for _, edge := range s.Edges {
			for r := edge.Lo; r <= min(edge.Hi, unicode.MaxASCII); r++ {
				if !quoted || r >= ' ' && r != '"' && r != '\\' {
					out = extend(out, byte(r), edge.To)
				}
			}
		}
		for _, u := range utf8Ranges {
			out = e.digits(out, s, u.lo, u.hi, u.lead, u.following)
		}
		if quoted {
			out = extend(out, '\\', e.escapes(s, key.anyEscape))
			if s.Accept {
				out = extend(out, '"', int32(len(d.States)))
			}
		}
		slices.SortFunc(out, byFirstByte)
		e.edges[i] = out
	}
	if quoted {
		start = e.state([]byteEdge{{'"', '"', 0}})
	}
	return e.edges, start
}

func byFirstByte(a, b byteEdge) int { return cmp.Compare(a.lo, b.lo) }

// extend adds an edge for b, unless to is -1.
func extend(edges []byteEdge, b byte, to int32) []byteEdge {
	if n := len(edges) - 1; n >= 0 && edges[n].to == to && edges[n].hi+1 == b {
		edges[n].hi = b
	} else if to >= 0 {
		edges = append(edges, byteEdge{b, b, to})
	}
	return edges
}

// state returns the state with these edges, or -1 if there are none.
func (e *encoder) state(edges []byteEdge) int32 {
	if len(edges) == 0 {
		return -1
	}
	slices.SortFunc(edges, byFirstByte)
	key := make([]byte, 0, 64)
	for _, edge := range edges {
		key = binary.AppendUvarint(append(key, edge.lo, edge.hi), uint64(edge.to))
	}
	e.budget.Spend(16 + len(key))
	id, ok := e.known[string(key)]
	if !ok {
		id = int32(len(e.edges))
		e.edges, e.known[string(key)] = append(e.edges, edges), id
		e.budget.Spend(64)
	}
	return id
}

// digits adds the edges for the next byte of the code points from lo to hi that
// s takes. They agree in the bytes before it, and more bytes are following.
func (e *encoder) digits(out []byteEdge, s *regular.State, lo, hi rune, marker byte, following int) []byteEdge {
	shift := 6 * following
	for lo <= hi && e.budget.Spend(6) {
		edges := s.From(lo)
		if len(edges) == 0 || edges[0].Lo > hi {
			break
		}
		lo = max(lo, edges[0].Lo)
		first, last := lo>>shift<<shift, lo|(1<<shift-1)
		var to int32
		if lo == first && last <= min(hi, edges[0].Hi) {
			to = e.tail(edges[0].To, following)
		} else {
			to = e.state(e.digits(nil, s, lo, min(hi, last), 0x80, following-1))
		}
		out, lo = extend(out, marker|byte(lo>>shift&0x3f), to), last+1
	}
	return out
}

// tail returns the state from which any n continuation bytes lead to another.
func (e *encoder) tail(to int32, n int) int32 {
	if n == 0 {
		return to
	}
	key := [2]int32{to, int32(n)}
	if _, ok := e.tails[key]; !ok {
		e.tails[key] = e.state([]byteEdge{{0x80, 0xbf, e.tail(to, n-1)}})
	}
	return e.tails[key]
}

// escapes returns the state after a backslash. A free string takes every escape
// of a character. Any other takes only those that are needed.
func (e *encoder) escapes(s *regular.State, free bool) int32 {
	if free {
		return e.freeEscapes()
	}
	var short []byteEdge
	var controls [2][]byteEdge // the last digit of \u000x and of \u001x
	for _, edge := range s.Edges {
		for r := edge.Lo; r <= min(edge.Hi, '\\'); r++ {
			switch escape := schema.Escape(r); len(escape) {
			case 0:
			case 2:
				short = extend(short, escape[1], edge.To)
			default:
				controls[r>>4] = extend(controls[r>>4], escape[5], edge.To)
			}
		}
	}
	long := e.state(extend(extend(nil, '0', e.state(controls[0])), '1', e.state(controls[1])))
	return e.state(extend(short, 'u', e.oneOf("0", e.oneOf("0", long))))
}

// freeEscapes leads back to state 0. Surrogates come in pairs.
func (e *encoder) freeEscapes() int32 {
	const hex = "0123456789ABCDEFabcdef"
	two := e.oneOf(hex, e.oneOf(hex, 0))
	low := e.oneOf(`\`, e.oneOf("u", e.oneOf("Dd", e.oneOf("CDEFcdef", two))))
	afterD := e.state(append(fan("01234567", two), fan("89ABab", e.oneOf(hex, e.oneOf(hex, low)))...))
	four := e.state(append(fan("0123456789ABCEFabcef", e.oneOf(hex, two)), fan("Dd", afterD)...))
	return e.state(extend(fan(`"/\bfnrt`, 0), 'u', four))
}

// oneOf returns the state from which each of some bytes leads to another.
func (e *encoder) oneOf(bytes string, to int32) int32 { return e.state(fan(bytes, to)) }

func fan(bytes string, to int32) (edges []byteEdge) {
	for i := range len(bytes) {
		edges = extend(edges, bytes[i], to)
	}
	return edges
}
