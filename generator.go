package plumb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/budget"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq/hub"
)

// A Generator turns text into text with one model. It is safe for concurrent
// use, and an output does not depend on what other callers do. It holds nothing
// that needs closing, and has no goroutine while idle.
type Generator struct {
	model    backend.Model
	defaults []Option
	common   []int // the prompt that the defaults give for no text, which all callers may share
	budget   *budget.Budget
	compiled *compiled
}

// Open takes a checkpoint's folder, its name on the Hugging Face Hub, or the URL
// of a server. A name is downloaded once, and then needs no network. The options
// become the defaults of every call; one that is not given has the model's own value.
func Open(ctx context.Context, model string, opts ...Option) (*Generator, error) {
	return open(ctx, opts, func(s *settings) (backend.Model, error) {
		if isURL(model) {
			return connect(ctx, model, s)
		}
		dir, err := hub.Find(ctx, model, s.hub)
		if err != nil {
			return nil, err
		}
		return s.adopt(checkpoint.LoadFolder(dir, s.loading))
	})
}

// OpenFS is [Open] for a checkpoint at the root of a file system, such as an embedded one.
func OpenFS(ctx context.Context, fsys fs.FS, opts ...Option) (*Generator, error) {
	return open(ctx, opts, func(s *settings) (backend.Model, error) { return s.adopt(checkpoint.Load(fsys, s.loading)) })
}

func open(ctx context.Context, opts []Option, load func(*settings) (backend.Model, error)) (*Generator, error) {
	s, err := newSettings(opening, "Open", nil, opts)
	if err != nil {
		return nil, err
	}
	model, err := load(s)
	if err != nil {
		return nil, err
	}
	const usualBudget = 2 << 30
	bytes := min(usualBudget, debug.SetMemoryLimit(-1)/2)
	override(&bytes, s.memory)
	g := &Generator{model: model, defaults: slices.Clone(opts), budget: budget.New(bytes), compiled: &compiled{}}

	// A fault in the defaults would fail every call. Only the languages may be left to the calls.
	c, err := g.newCall(ctx, s)
	if errors.Is(err, tokenizer.ErrLanguageNeeded) {
		return g, nil
	}
	if err != nil {
		return nil, err
	}
	if model.Traits().KeepsPrompts {
		g.common, _ = c.codec.Prompt(ctx, "") // a template that refuses it has nothing to share
	}
	return g, nil
}

// adopt makes a backend of what loading a checkpoint gave.
func (s *settings) adopt(c *checkpoint.Checkpoint, err error) (backend.Model, error) {
	if err != nil {
		return nil, fmt.Errorf("plumb: %w", err)
	}
	if s.maxInput != nil {
		if err := c.SetMaxSource(*s.maxInput); err != nil {
			return nil, failf(ErrOption, "%v: %v", optionName("MaxInput"), err)
		}
	}
	return backend.Checkpoint(c), nil
}

// checkNeedsNoCheckpoint refuses the options that only a checkpoint has.
func (s *settings) checkNeedsNoCheckpoint() error {
	if s.loading != (checkpoint.Options{}) || s.maxInput != nil {
		return failf(ErrOption, "%v and %v are only for checkpoints", optionName("Int8"), optionName("MaxInput"))
	}
	return nil
}

func isURL(name string) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(name), "://")
	return ok && (scheme == "http" || scheme == "https")
}

// connect takes what follows "#" in the URL for the name of one of the server's models.
func connect(ctx context.Context, url string, s *settings) (backend.Model, error) {
	if err := s.checkNeedsNoCheckpoint(); err != nil {
		return nil, err
	}
	opts := s.server
	url, name, named := strings.Cut(url, "#")
	if named {
		opts.Model = name
	}
	if opts.Files == nil {
		download := s.hub
		download.TokenizerOnly = true
		opts.Files = func(ctx context.Context, name string) (fs.FS, error) {
			dir, err := hub.Find(ctx, name, download)
			return os.DirFS(dir), err
		}
	}
	server, err := remote.Connect(ctx, url, opts)
	if err != nil {
		return nil, err
	}
	return backend.Server(server), nil
}

// Generate returns the model's output for one text: its translation, summary,
// answer or continuation. A text with nothing visible gives an empty output.
//
// With [To], or a model that only translates, each sentence is searched by itself,
// and the outputs are joined with the space that lay between the sentences. Lengths,
// stops and bans count for each, but a pattern, a schema or choices for the whole, which is
// then one search. A sentence that comes back far too short or without a number has
// [WarnDoubtful], unless with To a second search mends it. For
// text with markup, code or placeholders, or of more than 65,536 sentences, use [Generator.Translate].
//
// If ctx ends, it returns the best output so far, with an error that wraps ctx.Err().
func (g *Generator) Generate(ctx context.Context, text string, opts ...Option) (Result, error) {
	c, err := g.startCall(ctx, generating, "Generate", opts)
	if err != nil {
		return Result{}, err
	}
	return c.runOne(ctx, c.newTask(ctx, 1, text))
}
