package regular

import (
	"encoding/binary"
	"errors"
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// The limits of one regular expression.
const (
	MaxPatternBytes = 32 << 10
	maxInstructions = 100_000
)

// Parse reads a pattern in Go's syntax. It returns nil once b has failed.
func Parse(b *refusal.Budget, pattern string) *syntax.Regexp {
	if len(pattern) > MaxPatternBytes {
		b.Fail(refusal.Because(refusal.ErrTooLarge,
			"a pattern has %d bytes, and the limit is %d", len(pattern), MaxPatternBytes))
	}
	if !b.SpendEach(len(pattern), 16) {
		return nil
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		reason := refusal.ErrSyntax
		if e, ok := errors.AsType[*syntax.Error](err); ok {
			switch e.Code {
			case syntax.ErrLarge, syntax.ErrNestingDepth:
				reason = refusal.ErrTooLarge
				err = errors.New(e.Code.String())
			case syntax.ErrInvalidRepeatSize:
				reason, err = refusal.ErrTooLarge, errors.New("counts must be in order, and multiply to at most 1000: "+e.Expr)
			}
		}
		b.Fail(refusal.Because(reason, "%v", err))
		return nil
	}
	if instructions(b, re) > maxInstructions {
		b.Fail(refusal.Because(refusal.ErrTooLarge,
			"a pattern has more than %d parts once its repetitions are written out", maxInstructions))
	}
	if b.Err() != nil {
		return nil
	}
	return re
}

// instructions estimates the size of re's program, and pays for its classes.
func instructions(b *refusal.Budget, re *syntax.Regexp) int {
	b.SpendEach(len(re.Rune), 4)
	n := 1
	if re.Op == syntax.OpLiteral {
		n = len(re.Rune)
	}
	for _, sub := range re.Sub {
		n += instructions(b, sub)
	}
	if re.Op == syntax.OpRepeat {
		n *= max(1, re.Min, re.Max)
	}
	return min(n, maxInstructions+1)
}

// Whole returns the automaton of the texts that re matches from start to end.
func Whole(b *refusal.Budget, re *syntax.Regexp) *DFA { return determinize(b, re, false) }

// Within returns the automaton of the texts in which re matches somewhere.
func Within(b *refusal.Budget, re *syntax.Regexp) *DFA { return determinize(b, re, true) }

// A subset is a state of the subset construction.
type subset struct {
	threads  string // instructions, sorted, four bytes each
	previous rune   // stands for the last character, as far as assertions care; -1 at the start
	matched  bool   // a search has succeeded, and anything may follow
}

type determinizer struct {
	budget   *refusal.Budget
	prog     *syntax.Prog
	search   bool
	alphabet alphabet

	visited []int // the last closure that reached each instruction
	round   int
	stack   []uint32
	reached []uint32
	next    [][]uint32 // by class
	targets []subset   // by class
}

func determinize(b *refusal.Budget, re *syntax.Regexp, search bool) *DFA {
	if b.Err() != nil {
		return &DFA{}
	}
	prog, err := syntax.Compile(re.Simplify())
	if err != nil {
		b.Fail(refusal.Because(refusal.ErrSyntax, "%v", err))
		return &DFA{}
	}
	b.SpendEach(len(prog.Inst), 16)
	d := determinizer{
		budget: b, prog: prog, search: search,
		alphabet: newAlphabet(b, prog),
		visited:  make([]int, len(prog.Inst)),
	}
	d.next = make([][]uint32, len(d.alphabet.context))
	d.targets = make([]subset, len(d.next))
	return explore(b, subset{previous: -1}, d.expand)
}

func (d *determinizer) expand(s subset, edge func(lo, hi rune, to subset)) bool {
	if s.matched {
		edge(0, unicode.MaxRune, s)
		return true
	}
	a := &d.alphabet
	for _, context := range a.contexts {
		matched := d.closure(s, context) && d.search
		for _, pc := range d.reached {
			if !d.budget.Spend(len(a.classesOf[pc])) {
				return false
			}
			for _, class := range a.classesOf[pc] {
				if a.context[class] == context {
					d.next[class] = append(d.next[class], d.prog.Inst[pc].Out)
				}
			}
		}
		for class, threads := range d.next {
			switch {
			case a.context[class] != context:
			case matched:
				d.targets[class] = subset{matched: true}
			default:
				d.targets[class] = subset{threads: pack(threads), previous: context}
			}
			d.next[class] = threads[:0]
		}
	}
	d.budget.Spend(len(a.class))
	for i, class := range a.class {
		if to := d.targets[class]; to.threads != "" || d.search {
			d.budget.Spend(len(to.threads) / 32)
			edge(a.starts[i], a.starts[i+1]-1, to)
		}
	}
	return d.closure(s, -1)
}

func pack(threads []uint32) string {
	slices.Sort(threads)
	packed := make([]byte, 0, 64)
	for _, pc := range slices.Compact(threads) {
		packed = binary.LittleEndian.AppendUint32(packed, pc)
	}
	return string(packed)
}

// closure sets d.reached to the instructions of s that may read the character
// next, which is -1 at the end. It reports whether the pattern has matched before it.
func (d *determinizer) closure(s subset, next rune) (matched bool) {
	d.round++
	d.reached, d.stack = d.reached[:0], d.stack[:0]
	if s.previous < 0 || d.search {
		d.stack = append(d.stack, uint32(d.prog.Start))
	}
	for packed := []byte(s.threads); len(packed) > 0; packed = packed[4:] {
		d.stack = append(d.stack, binary.LittleEndian.Uint32(packed))
	}
	holds := syntax.EmptyOpContext(s.previous, next)
	for i := 0; i < len(d.stack); i++ {
		pc := d.stack[i]
		if d.visited[pc] == d.round {
			continue
		}
		d.visited[pc] = d.round
		switch inst := &d.prog.Inst[pc]; inst.Op {
		case syntax.InstAlt, syntax.InstAltMatch:
			d.stack = append(d.stack, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			d.stack = append(d.stack, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				d.stack = append(d.stack, inst.Out)
			}
		case syntax.InstMatch:
			matched = true
		case syntax.InstFail:
		default:
			d.reached = append(d.reached, pc)
		}
	}
	d.budget.Spend(len(d.stack))
	return matched
}
