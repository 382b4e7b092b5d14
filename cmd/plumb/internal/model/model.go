// Package model has the flags that choose a model and set its search, and turns
// them into a [plumb.Generator]. It words the library's errors and warnings for
// a user of the command.
package model

import (
	"context"
	"errors"
	"os"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// Flags choose a model.
type Flags struct {
	Name      string
	env       *cli.Env
	tokenizer string
	precision seq2seq.Precision
}

// NewFlags declares -model, -precision and -tokenizer.
func NewFlags(e *cli.Env) *Flags {
	f := &Flags{env: e}
	e.Flags.StringVar(&f.Name, "model", "",
		"a checkpoint's folder, its `name` on the Hugging Face Hub, such as google-t5/t5-small, or a server's URL")
	e.Flags.Func("precision",
		"the weights' `format`: full (the default), or int8, which is faster and may change the output", f.setPrecision)
	e.Flags.StringVar(&f.tokenizer, "tokenizer", "",
		"for vLLM, the folder or `name` of the model's tokenizer, if not the one that the server reports")
	return f
}

func (f *Flags) setPrecision(name string) error {
	switch name {
	case "full":
		f.precision = seq2seq.Full
	case "int8":
		f.precision = seq2seq.Int8
	default:
		return errors.New("want full or int8")
	}
	return nil
}

// IsInt8 reports whether -precision is int8.
func (f *Flags) IsInt8() bool { return f.precision == seq2seq.Int8 }

// Another returns flags that choose the named model, at the same precision.
func (f *Flags) Another(name string) *Flags {
	return &Flags{Name: name, env: f.env, precision: f.precision}
}

var errNoModel = cli.Usagef("-model is required: give a folder, or a name such as google-t5/t5-small")

// Open returns the Generator of -model. A fault in opts is one of usage.
func (f *Flags) Open(ctx context.Context, opts ...plumb.Option) (*plumb.Generator, error) {
	if f.Name == "" {
		return nil, errNoModel
	}
	opts = append(opts,
		plumb.Hub(hubOptions(f.env.Log)),
		plumb.Server(remote.Options{Key: os.Getenv("PLUMB_API_KEY"), Tokenizer: f.tokenizer}),
		plumb.CacheKey("command"), // a run is one caller, so its inputs may share cached prompts
		When(f.IsInt8(), plumb.Int8()))
	defer f.env.Log.EndProgress()
	g, err := plumb.Open(ctx, f.Name, opts...)
	if errors.Is(err, plumb.ErrUnwritable) {
		return nil, cli.Usage(InFlags(err))
	}
	return g, InFlags(err)
}

// Load returns the checkpoint of -model, for a study that works on tokens.
func (f *Flags) Load(ctx context.Context) (*seq2seq.Model, error) {
	if f.Name == "" {
		return nil, errNoModel
	}
	dir, err := find(ctx, f.env.Log, f.Name)
	if err != nil {
		return nil, err
	}
	return seq2seq.Load(dir, seq2seq.Options{Precision: f.precision})
}

// find returns the folder of a model, which it downloads if need be.
func find(ctx context.Context, log *cli.Log, name string) (string, error) {
	defer log.EndProgress()
	return hub.Find(ctx, name, hubOptions(log))
}

// hubOptions gives each download a bar. A large one also gets a line, so that
// a log shows what the wait was for.
func hubOptions(log *cli.Log) hub.Options {
	const large = 10e6
	var current string
	var bar *cli.Bar
	return hub.Options{Progress: func(file string, done, total int64) {
		if file != current {
			if total >= large {
				log.Notef("downloading %s (%d MB)", file, total/1e6)
			}
			current = file
			bar = log.ByteProgress(file, total)
		}
		bar.Set(done)
	}}
}
