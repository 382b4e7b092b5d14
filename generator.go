package plumb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"

	"golang.org/x/sync/semaphore"

	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A Generator turns text into text with one model. It is safe for concurrent
// use, and an output does not depend on what other callers do. It holds nothing
// that needs closing, and has no goroutine while idle.
type Generator struct {
	model backend
	traits
	defaults settings

	budget int64
	free   *semaphore.Weighted

	spellings lazy[map[string][]int] // the tokens that write each piece
	grammars  grammarCache
}

// Open takes a checkpoint's folder, its name on the Hugging Face Hub, or the URL
// of a server. A name is downloaded once, and then needs no network. The options
// become the defaults of every call; one that is not given has the model's own value.
func Open(ctx context.Context, model string, opts ...Option) (*Generator, error) {
	return open(ctx, opts, func(s settings) (backend, traits, error) { return openByName(ctx, model, s) })
}

// OpenFS is [Open] for a checkpoint at the root of a file system, such as an embedded one.
func OpenFS(ctx context.Context, fsys fs.FS, opts ...Option) (*Generator, error) {
	return open(ctx, opts, func(s settings) (backend, traits, error) { return s.local(checkpoint.Load(fsys, s.loading)) })
}

// New is [Open] for a model of your own.
func New(model Model, opts ...Option) (*Generator, error) {
	return open(context.Background(), opts, func(s settings) (backend, traits, error) {
		if model == nil {
			return nil, traits{}, errors.New("plumb: the Model is nil")
		}
		own := ownModel{model, model.Info()}
		switch {
		case s.needsCheckpoint():
			return nil, traits{}, errOnlyForCheckpoints
		case own.info.Vocab < 1 || own.info.MaxInput < 0:
			return nil, traits{}, fmt.Errorf("plumb: the Model has a Vocab of %d and a MaxInput of %d, want at least 1 and 0", own.info.Vocab, own.info.MaxInput)
		}
		t := traits{vocab: own.info.Vocab, maxInput: cmp.Or(own.info.MaxInput, noLimit), maxOutput: noLimit, unknown: -1}
		t.stripsSpace = own.stripsSpace()
		return own, t, nil
	})
}

func (s settings) needsCheckpoint() bool {
	return s.loading != checkpoint.Options{} || s.inputTokens != nil
}

var errOnlyForCheckpoints = failf(ErrOption, "%v and %v are only for checkpoints", optionName("Int8"), optionName("MaxInput"))

func open(ctx context.Context, opts []Option, load func(settings) (backend, traits, error)) (*Generator, error) {
	defaults, err := settings{}.with(opening, "Open", opts)
	if err != nil {
		return nil, err
	}
	const usualBudget = 2 << 30
	g := &Generator{defaults: defaults, budget: min(usualBudget, debug.SetMemoryLimit(-1)/2)}
	override(&g.budget, defaults.memory)
	g.free = semaphore.NewWeighted(g.budget)
	if g.model, g.traits, err = load(defaults); err != nil {
		return nil, err
	}
	// A fault in the defaults would fail every call. Only the languages may be left to the calls.
	if _, err := g.newPlan(ctx, defaults); err != nil && !errors.Is(err, tokenizer.ErrLanguageNeeded) {
		return nil, err
	}
	return g, nil
}

// Generate returns the model's output for one text: its translation, summary,
// answer or continuation. A text with nothing visible gives an empty output.
// For a text of many sentences that is to be translated, use [Generator.Translate].
//
// If ctx ends, it returns the best output so far, with an error that wraps ctx.Err().
func (g *Generator) Generate(ctx context.Context, text string, opts ...Option) (Result, error) {
	p, err := g.planCall(ctx, generating, "Generate", opts)
	if err != nil {
		return Result{}, err
	}
	j := p.newJob(ctx, 1, text)
	if err := p.fitDelta(ctx, []*job{j}); err != nil {
		return Result{}, err
	}
	p.run(ctx, []*job{j})
	return j.result, j.err
}

// planCall plans a call with its options laid over the defaults.
func (g *Generator) planCall(ctx context.Context, place scope, call string, opts []Option) (*plan, error) {
	s, err := g.defaults.with(place, call, opts)
	if err != nil {
		return nil, err
	}
	if place == scoring {
		s = s.forScoring()
	}
	return g.newPlan(ctx, s)
}
