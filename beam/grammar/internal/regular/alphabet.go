package regular

import (
	"regexp/syntax"
	"slices"
	"unicode"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// An alphabet cuts the code points into intervals, and sorts those into the
// classes that a program cannot tell apart.
type alphabet struct {
	starts    []rune  // of each interval, and one past the last
	class     []int   // by interval
	classesOf [][]int // by instruction: the classes that it reads
	context   []rune  // by class: a character that assertions treat alike
	contexts  []rune  // the distinct values of context
}

var (
	wordRanges    = []rune{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}
	newlineRanges = []rune{'\n', '\n'}
)

func newAlphabet(b *refusal.Budget, prog *syntax.Prog) alphabet {
	sets, setOf, asserts := characterSets(prog)
	a := alphabet{starts: []rune{0, unicode.MaxRune + 1}, contexts: []rune{' '}}
	if asserts {
		sets = append(sets, wordRanges, newlineRanges)
		a.contexts = []rune{' ', 'a', '\n'}
	}
	for _, set := range sets {
		for i := 0; i < len(set); i += 2 {
			a.starts = append(a.starts, set[i], set[i+1]+1)
		}
	}
	slices.Sort(a.starts)
	a.starts = slices.Compact(a.starts)
	a.class = make([]int, len(a.starts)-1)

	// Each set splits the classes that it cuts.
	classes := 1
	for _, set := range sets {
		split := map[int]int{}
		a.intervals(b, set, func(i int) {
			if split[a.class[i]] == 0 {
				split[a.class[i]] = classes
				classes++
			}
			a.class[i] = split[a.class[i]]
		})
	}
	dense := map[int]int{}
	for i, class := range a.class {
		if _, ok := dense[class]; !ok {
			dense[class] = len(a.context)
			a.context = append(a.context, contextOf(a.starts[i], asserts))
		}
		a.class[i] = dense[class]
	}

	classesOf := make([][]int, len(sets))
	for s, set := range sets {
		a.intervals(b, set, func(i int) { classesOf[s] = append(classesOf[s], a.class[i]) })
		slices.Sort(classesOf[s])
		classesOf[s] = slices.Compact(classesOf[s])
	}
	a.classesOf = make([][]int, len(prog.Inst))
	for pc, s := range setOf {
		a.classesOf[pc] = classesOf[s]
	}
	return a
}

// intervals visits those that make up set.
func (a *alphabet) intervals(b *refusal.Budget, set []rune, visit func(interval int)) {
	for r := 0; r < len(set); r += 2 {
		for i, _ := slices.BinarySearch(a.starts, set[r]); a.starts[i] <= set[r+1] && b.Spend(4); i++ {
			visit(i)
		}
	}
}

func contextOf(r rune, asserts bool) rune {
	switch {
	case asserts && syntax.IsWordChar(r):
		return 'a'
	case asserts && r == '\n':
		return '\n'
	}
	return ' '
}

// characterSets returns the sets that prog reads, as pairs of bounds, and which
// instruction reads which. It also reports whether an assertion looks at characters.
func characterSets(prog *syntax.Prog) (sets [][]rune, setOf map[int]int, asserts bool) {
	// The copies of a repeated class share their storage.
	type identity struct {
		class   *rune
		literal rune
		folded  bool
	}
	known, setOf := map[identity]int{}, map[int]int{}
	for pc, inst := range prog.Inst {
		const textEnds = syntax.EmptyBeginText | syntax.EmptyEndText
		if inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&^textEnds != 0 {
			asserts = true
		}
		if len(inst.Rune) == 0 {
			continue
		}
		id, set := identity{class: &inst.Rune[0]}, inst.Rune
		if r := set[0]; len(set) == 1 {
			id, set = identity{literal: r, folded: syntax.Flags(inst.Arg)&syntax.FoldCase != 0}, []rune{r, r}
			for f := unicode.SimpleFold(r); id.folded && f != r; f = unicode.SimpleFold(f) {
				set = append(set, f, f)
			}
		}
		if _, ok := known[id]; !ok {
			known[id], sets = len(sets), append(sets, set)
		}
		setOf[pc] = known[id]
	}
	return sets, setOf, asserts
}
