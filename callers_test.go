package plumb_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

// A trapped model has a trap that can be set at any one of the places where a caller's code runs.
type trapped struct {
	*scripted
	place  string
	spring func()
	armed  atomic.Bool
	open   atomic.Int32 // Scorers
}

// pass springs the trap, the first time that its place is reached.
func (m *trapped) pass(place string) {
	if place == m.place && m.armed.CompareAndSwap(true, false) {
		m.spring()
	}
}

func (m *trapped) Info() plumb.ModelInfo {
	info := m.scripted.Info()
	info.Languages = []plumb.Direction{{From: "en", To: "de"}}
	return info
}

func (m *trapped) Encode(text string) []int {
	m.pass("Encode")
	return m.scripted.Encode(text)
}

func (m *trapped) Decode(tokens []int) string {
	m.pass("Decode")
	if slices.Equal(tokens, []int{'~'}) {
		m.pass("Decode of the vocabulary")
	}
	return m.scripted.Decode(tokens)
}

func (m *trapped) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	m.pass("Begin")
	s, prompts, err := m.scripted.Begin(inputs)
	m.open.Add(1)
	return trappedScorer{s, m}, prompts, err
}

type trappedScorer struct {
	beam.Scorer
	model *trapped
}

func (s trappedScorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	s.model.pass("Score")
	return s.Scorer.Score(ctx, rows)
}

func (s trappedScorer) Close() error {
	s.model.open.Add(-1)
	s.model.pass("Close")
	return nil
}

// A trappedConstraint permits every token.
type trappedConstraint struct{ model *trapped }

func (c trappedConstraint) Mask(dst []uint64, _ int) []uint64 {
	c.model.pass("Mask")
	return append(append(dst[:0], slices.Repeat([]uint64{1<<64 - 1}, scriptedEnd/64)...), 1)
}

func (c trappedConstraint) Next(int) beam.Constraint {
	c.model.pass("Next")
	return c
}

type trappedJournal struct{ model *trapped }

func (trappedJournal) Read(p []byte) (int, error) { return strings.NewReader("").Read(p) }

func (j trappedJournal) Write(p []byte) (int, error) {
	j.model.pass("Journal")
	return len(p), nil
}

var trapPlaces = []string{
	"Encode", "Decode", "Decode of the vocabulary", "Begin", "Score", "Close", "Tune", "Allow", "Done", "Mask", "Next",
	"Stream", "iterator", "loop", "Progress", "Journal", "Stream of a document",
}

// visitAll makes calls that reach every place. Their searches are so wide.
func (m *trapped) visitAll(ctx context.Context, g *plumb.Generator, width int) {
	tune := plumb.Tune(func(o *beam.Options) {
		m.pass("Tune")
		o.Constraint = trappedConstraint{m}
		o.Done = func(beam.Row) bool { m.pass("Done"); return false }
		o.Allow = func(_ beam.Row, dst []int) []int { m.pass("Allow"); return append(dst, 'A', 'B', scriptedEnd) }
	})
	texts := func(yield func(string) bool) {
		yield("a")
		m.pass("iterator")
	}
	for r, err := range g.GenerateAll(ctx, texts, tune, plumb.Width(width), plumb.Stream(func(string) { m.pass("Stream") })) {
		must(r, err)
		m.pass("loop")
	}
	must(g.Generate(ctx, "a", plumb.Ban("B"), plumb.Ensemble(g)))
	must(g.Translate(ctx, "A wall.", plumb.Journal(trappedJournal{m}),
		plumb.Progress(func(int, int) { m.pass("Progress") }), plumb.Stream(func(string) { m.pass("Stream of a document") })))
}

// A budget of trapBudget takes a search of widest hypotheses, and no wider.
const trapBudget, widest = 33 * row, 28

func newTrapped(place string, spring func()) (*trapped, *plumb.Generator) {
	m := &trapped{scripted: shouting(), place: place, spring: spring}
	g := must(plumb.New(m, plumb.Memory(trapBudget)))
	m.armed.Store(true)
	return m, g
}

func TestAPanicOrAGoexitReachesItsCallerAndLeavesNothingHeld(t *testing.T) {
	for _, place := range trapPlaces {
		for _, cause := range []any{"the cause", nil} {
			t.Run(fmt.Sprint(place, ", ", cause), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					m, g := newTrapped(place, func() {
						if cause == nil {
							runtime.Goexit()
						}
						panic(cause)
					})
					var wg sync.WaitGroup
					wg.Go(func() {
						var returned bool
						defer func() {
							if got := recover(); returned || got != cause {
								t.Errorf("the call returned: %v, with the panic %v", returned, got)
							}
						}()
						m.visitAll(t.Context(), g, widest)
						returned = true
					})
					wg.Wait()
					if n := m.open.Load(); n != 0 {
						t.Errorf("%d Scorers are open", n)
					}
					m.visitAll(t.Context(), g, widest) // synctest reports a wait for what was not given back
				})
			})
		}
	}
}

func TestAPanicInTheTextsComesAfterTheAnswersBeforeIt(t *testing.T) {
	var got []string
	defer func() {
		if r := recover(); r != "in the iterator" || !slices.Equal(got, []string{"WALL"}) {
			t.Errorf("got %q, and the panic %v", got, r)
		}
	}()
	texts := func(yield func(string) bool) {
		yield("wall")
		panic("in the iterator")
	}
	for r := range must(plumb.New(shouting())).GenerateAll(t.Context(), texts) {
		got = append(got, r.Text)
	}
}

func TestAStalledCallerAndALargeOneDoNotStopSmallCalls(t *testing.T) {
	for _, place := range trapPlaces {
		for _, width := range []int{8, widest} {
			t.Run(fmt.Sprint(place, ", ", width), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					release := make(chan struct{})
					m, g := newTrapped(place, func() { <-release })
					var wg sync.WaitGroup
					wg.Go(func() { m.visitAll(t.Context(), g, width) })
					time.Sleep(time.Minute)
					wg.Go(func() { must(g.Generate(t.Context(), "large", plumb.Width(widest))) })
					synctest.Wait()
					impatient, cancel := context.WithTimeout(t.Context(), time.Second)
					defer cancel()
					if _, err := g.Generate(impatient, "small", plumb.Ban("C")); err != nil || m.armed.Load() {
						t.Errorf("error %v; the trap is still armed: %v", err, m.armed.Load())
					}
					close(release)
					wg.Wait()
				})
			})
		}
	}
}

func TestAWaitForAnotherCallersPatternEndsWithTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		_, g := newTrapped("Decode of the vocabulary", func() { <-release })
		var wg sync.WaitGroup
		wg.Go(func() { must(g.Generate(t.Context(), "a", plumb.Regexp("A"))) })
		synctest.Wait()
		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := g.Generate(impatient, "a", plumb.Regexp("A")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("error %v", err)
		}
		close(release)
		wg.Wait()
	})
}

func TestEveryScorerIsClosedThoughOneClosePanics(t *testing.T) {
	m := &trapped{scripted: shouting(), place: "Close", spring: func() { panic("in Close") }}
	g := must(plumb.New(m))
	m.onStep = func() { m.armed.Store(true) }
	defer func() {
		if r := recover(); r == nil || m.open.Load() != 0 {
			t.Errorf("after the panic %v, %d Scorers are open", r, m.open.Load())
		}
	}()
	must(g.Generate(t.Context(), "a", plumb.Ensemble(g)))
}

func TestTuneChangesOnlyItsOwnCall(t *testing.T) {
	g := must(plumb.New(described{shouting(), func(info *plumb.ModelInfo) {
		info.Search.Banned = [][]int{{'x'}}
		info.Search.BannedFirst = []int{'x'}
		info.Search.RequiredAny = [][][]int{{{'W'}}}
		info.Search.SequenceBias = []beam.SequenceBias{{Tokens: []int{'x'}, Bias: -20}}
	}}))
	for i, change := range []func(*beam.Options){
		func(o *beam.Options) { o.EOS[0] = 'A' },
		func(o *beam.Options) { o.Banned[0][0] = 'A' },
		func(o *beam.Options) { o.BannedFirst[0] = 'W' },
		func(o *beam.Options) { o.RequiredAny[0][0][0] = 'Q' },
		func(o *beam.Options) { o.SequenceBias[0].Tokens[0] = 'A' },
	} {
		tuned, _ := g.Generate(t.Context(), "wall", plumb.Tune(change), plumb.MaxLen(9))
		if next, err := g.Generate(t.Context(), "wall"); tuned.Text == "WALL" || next.Text != "WALL" {
			t.Fatalf("change %d gives %q, and the next call %q and %v", i, tuned.Text, next.Text, err)
		}
	}
}

func TestEveryWayToSearchStaysWithinTheBudget(t *testing.T) {
	const rows = 5
	var labels []string
	for i := range 100 {
		labels = append(labels, fmt.Sprint("WALL ", i))
	}
	pairs := func(yield func(string, string) bool) {
		for i := 0; i < len(labels) && yield("wall", labels[i]); {
			i++
		}
	}
	ctx := t.Context()
	generate := func(opts ...plumb.Option) func(*plumb.Generator) {
		return func(g *plumb.Generator) {
			for r, err := range g.GenerateAll(ctx, slices.Values(labels[:9]), opts...) {
				must(r, err)
			}
		}
	}
	for name, call := range map[string]func(*plumb.Generator){
		"a batch":   generate(plumb.Batch(99), plumb.Width(2)),
		"choices":   generate(plumb.Choices(labels[:16]...)),
		"consensus": generate(plumb.Consensus(), plumb.NBest(4)),
		"exact":     generate(plumb.Exact()),
		"Rank":      func(g *plumb.Generator) { must(g.Rank(ctx, "wall", labels)) },
		"ScoreAll": func(g *plumb.Generator) {
			for r, err := range g.ScoreAll(ctx, pairs) {
				must(r, err)
			}
		},
		"a second search": func(g *plumb.Generator) { must(g.Generate(ctx, "There are 12 walls.", plumb.To("de"))) },
	} {
		most := 0
		model := &scripted{script: func(input string) string { return strings.ReplaceAll(input, "12 ", "") }}
		counted := rowCounter{model, &most}
		call(must(plumb.New(translator{counted, name == "a second search"}, plumb.Memory(rows*row))))
		if most == 0 || most > rows {
			t.Errorf("%s scores %d rows at once, in a budget for %d", name, most, rows)
		}
	}
}

// A translator is a model that may say that it translates into German.
type translator struct {
	plumb.Model
	translates bool
}

func (m translator) Info() plumb.ModelInfo {
	info := m.Model.Info()
	if m.translates {
		info.Languages = []plumb.Direction{{From: "en", To: "de"}}
	}
	return info
}

func TestAHugeRequestIsRefusedBeforeAnySearch(t *testing.T) {
	model := shouting()
	g, ctx := must(plumb.New(translator{model, true}, plumb.Memory(trapBudget))), t.Context()
	errorOf := func(_ plumb.Result, err error) error { return err }
	long := plumb.MaxLen(1 << 20)
	for name, c := range map[string]struct{ got, want error }{
		"width":     {errorOf(g.Generate(ctx, "a", plumb.Width(widest+1))), plumb.ErrOption},
		"samples":   {errorOf(g.Generate(ctx, "a", plumb.Consensus(), plumb.NBest(widest+1))), plumb.ErrOption},
		"length":    {errorOf(g.Generate(ctx, "a", plumb.MinLen(1<<20), long)), plumb.ErrOption},
		"label":     {errorOf(g.Rank(ctx, "a", []string{strings.Repeat("A", 1<<15)})), plumb.ErrTooLong},
		"choice":    {errorOf(g.Generate(ctx, "a", plumb.Choices(strings.Repeat("A", 1<<15)))), plumb.ErrTooLong},
		"sentences": {errorOf(g.Generate(ctx, strings.Repeat("It is. ", 1<<16+1))), plumb.ErrTooLong},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: error %v, want %v", name, c.got, c.want)
		}
	}
	if len(model.batches) > 0 {
		t.Errorf("%d searches began", len(model.batches))
	}
}
