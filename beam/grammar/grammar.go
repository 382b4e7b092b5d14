package grammar

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
	"github.com/plumb/plumb/beam/grammar/internal/schema"
)

// Every error of [Regexp] and [Schema] wraps one of these, and names the cause.
var (
	ErrSyntax        = refusal.ErrSyntax        // it is no regular expression, or no JSON Schema
	ErrUnsupported   = refusal.ErrUnsupported   // a keyword cannot be enforced
	ErrTooLarge      = refusal.ErrTooLarge      // it is past a limit of size, depth or states
	ErrUnsatisfiable = refusal.ErrUnsatisfiable // no text is valid
	ErrUnwritable    = refusal.ErrUnwritable    // no valid text can be made of the vocabulary's tokens
)

// A Grammar is a set of texts, compiled for one vocabulary. Goroutines may share it.
type Grammar struct {
	*vocabulary
	start     thread
	json      bool
	minTokens func() int
}

// vocabulary lets a Grammar embed one without exporting a field.
type vocabulary = Vocabulary

// Regexp compiles a regular expression in the syntax of package [regexp]. The
// whole output has to match it, and is valid UTF-8.
func Regexp(v *Vocabulary, pattern string) (*Grammar, error) {
	g, b := &Grammar{vocabulary: v}, new(refusal.Budget)
	t := g.compilePattern(b, pattern)
	if b.Err() == nil {
		g.start = t.atStart(nil)
		b.Fail(g.finish(func() string { return "no text matches" }))
	}
	if b.Err() != nil {
		return nil, fmt.Errorf("grammar: pattern: %w", b.Err())
	}
	return g, nil
}

func (g *Grammar) compilePattern(b *refusal.Budget, pattern string) *text {
	re := regular.Parse(b, pattern)
	if re == nil {
		return nil
	}
	// A counted class needs one state, and so one mask.
	least, most, counted := 0, schema.Unbounded, false
	classes := []syntax.Op{syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL}
	if re.Op == syntax.OpRepeat && slices.Contains(classes, re.Sub[0].Op) {
		least, counted = re.Min, true
		if re.Max >= 0 {
			most = re.Max
		}
		re = &syntax.Regexp{Op: syntax.OpStar, Sub: re.Sub}
	}
	l := g.newLexer(b, lexerKey{dfa: regular.Whole(b, re), counted: counted})
	if l == nil {
		return nil
	}
	return g.newText(b, l, least, most)
}

// Schema compiles a JSON Schema of draft 4 to 2020-12. The output is one JSON
// value that is valid under it. The package's documentation lists the keywords and
// formats, and says how values are spelled. No $ref is ever fetched.
func Schema(v *Vocabulary, jsonSchema []byte) (*Grammar, error) {
	g, b := &Grammar{vocabulary: v, json: true}, new(refusal.Budget)
	if values := schema.Compile(b, jsonSchema); values != nil {
		root := (&builder{b, g, map[lexerKey]*lexer{}, map[schema.Text]*text{}}).bind(values)
		if b.Err() == nil {
			g.start = thread{mode: beforeValue, value: root}
			b.Fail(g.finish(root.whyNot))
		}
	}
	if b.Err() != nil {
		return nil, fmt.Errorf("grammar: schema: %w", b.Err())
	}
	return g, nil
}

// first returns the thread at the start of the output.
func (g *Grammar) first() thread {
	if g.stripsSpace {
		return thread{mode: beforeSpace}
	}
	return g.start
}

// finish checks that some text is valid, and that tokens can write one.
func (g *Grammar) finish(whyNot func() string) error {
	if g.cost(&g.start) >= never {
		return refusal.Because(ErrUnsatisfiable, "%s", whyNot())
	}
	if enough := g.fewestTokens(tooMany-1, longSearch/2); enough < tooMany {
		g.minTokens = sync.OnceValue(func() int { return min(enough, g.fewestTokens(0, 5*briefSearch)) + 1 })
		return nil
	}
	text := g.appendClosing(nil, g.first())
	_, at := g.spell(text, new([]int32))
	for at > 0 && !utf8.RuneStart(text[at]) {
		at--
	}
	r, _ := utf8.DecodeRune(text[at:])
	return refusal.Because(ErrUnwritable, "there is no token for the %q in %#.60q", r, text)
}

// fewestTokens searches for a text of at most goal tokens, and returns the fewest that it found.
func (g *Grammar) fewestTokens(goal, work int) int {
	w := g.walker()
	defer w.release()
	s := w.newSearch(tooMany)
	s.run(s.add(g.first())+1, goal, work)
	return s.nodes[0].tokens
}

// MinTokens returns the least MaxLen under which a search is sure of a valid
// output, the end token included and no silent ones. It is the least possible
// for a small grammar. For a large one it is the best that a bounded search
// finds, which takes the first call some milliseconds.
func (g *Grammar) MinTokens() int { return g.minTokens() }

// Constraint returns the state at the start of an output, for
// [beam.Options.Constraint]. The output has to begin with the silent tokens,
// which write nothing: pass those of [beam.Options.Prefix] that are special,
// such as BART's <s> or a language's token.
func (g *Grammar) Constraint(silent ...int) beam.Constraint {
	return &state{g, slices.Clone(silent), []thread{g.first()}}
}

// A state is where a hypothesis stands. It never changes.
type state struct {
	g       *Grammar
	silent  []int // still to come
	threads []thread
}

// maxThreads bounds the readings of one text. Only alternatives that overlap at
// level after level reach it, and then those nearest to an end are kept.
const maxThreads = 2 * schema.MaxAlternatives

// Mask implements [beam.Constraint].
func (s *state) Mask(dst []uint64, room int) []uint64 {
	g := s.g
	mask := slices.Grow(dst[:0], g.words())[:g.words()]
	clear(mask)
	if len(s.silent) > 0 {
		if t := s.silent[0]; room > len(s.silent) && 0 <= t && t < len(g.tokens) {
			mask[t>>6] |= 1 << (t & 63)
		}
		return mask
	}
	ends := room > 0 && slices.ContainsFunc(s.threads, func(t thread) bool { return g.accepts(&t) })
	for _, t := range g.eos {
		if ends {
			mask[t>>6] |= 1 << (t & 63)
		}
	}
	if room >= 2 {
		w := g.walker()
		w.allow(mask, s.threads, min(room, tooMany)-2, ends)
		w.release()
	}
	return mask
}

// Next implements [beam.Constraint].
func (s *state) Next(token int) beam.Constraint {
	g := s.g
	switch {
	case len(s.silent) > 0 && token == s.silent[0]:
		return &state{g, s.silent[1:], s.threads}
	case len(s.silent) > 0 || token < 0 || token >= len(g.tokens) || len(g.tokens[token]) == 0:
		return nil
	}
	var buffers [2][4]thread
	threads, next := append(buffers[0][:0], s.threads...), buffers[1][:0]
	for _, b := range g.tokens[token] {
		for _, t := range threads {
			next = g.step(next, t, b)
		}
		threads, next = g.distinct(next), threads[:0]
	}
	threads = slices.DeleteFunc(threads, func(t thread) bool { return g.cost(&t) >= never })
	if len(threads) == 0 {
		return nil
	}
	return &state{g: g, threads: slices.Clone(threads)}
}

// distinct drops repeated threads, and those beyond maxThreads.
func (g *Grammar) distinct(threads []thread) []thread {
	if len(threads) > maxThreads {
		slices.SortStableFunc(threads, func(a, b thread) int { return cmp.Compare(g.cost(&a), g.cost(&b)) })
	}
	kept := threads[:0]
	for _, t := range threads {
		if len(kept) < maxThreads && !slices.Contains(kept, t) {
			kept = append(kept, t)
		}
	}
	return kept
}
