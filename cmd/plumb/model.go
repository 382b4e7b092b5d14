package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// modelFlags choose a checkpoint.
type modelFlags struct {
	name      string
	precision seq2seq.Precision
}

// modelFlags declares -model and -precision.
func (e *env) modelFlags() *modelFlags {
	f := new(modelFlags)
	e.flags.StringVar(&f.name, "model", "", "a checkpoint's folder, or its `name` on the Hugging Face Hub, such as google-t5/t5-small")
	e.flags.Func("precision", "the weights' `format`: full (the default), or int8, which is faster and may change the output", func(value string) error {
		precision, ok := map[string]seq2seq.Precision{"full": seq2seq.Full, "int8": seq2seq.Int8}[value]
		if !ok {
			return errors.New("want full or int8")
		}
		f.precision = precision
		return nil
	})
	return f
}

func (f *modelFlags) load(ctx context.Context, e *env) (*seq2seq.Model, error) {
	if f.name == "" {
		return nil, usagef("-model is required: give a folder, or a name such as google-t5/t5-small")
	}
	return e.loadModel(ctx, f.name, f.precision)
}

// loadModel loads the checkpoint in the named folder or, if there is none, the hub's of that name.
func (e *env) loadModel(ctx context.Context, name string, precision seq2seq.Precision) (*seq2seq.Model, error) {
	dir := name
	if !isPath(name) {
		var err error
		dir, err = hub.Download(ctx, name, hub.Options{Progress: e.downloadProgress()})
		e.endProgress()
		if errors.Is(err, hub.ErrNotFound) {
			return nil, fmt.Errorf("%w; there is no folder of that name either", err)
		} else if err != nil {
			return nil, err
		}
	} else if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s", dir)
	}
	return seq2seq.Load(dir, seq2seq.Options{Precision: precision})
}

// isPath reports whether name exists on disk, or could only be meant to.
func isPath(name string) bool {
	_, err := os.Stat(name)
	model, _, _ := strings.Cut(name, "@")
	return err == nil || filepath.IsAbs(name) || strings.HasPrefix(name, ".") ||
		strings.Contains(name, `\`) || strings.Count(model, "/") > 1 || strings.HasSuffix(name, "/")
}

// downloadProgress gives each file a bar. A large one also gets a line, so that
// a log shows what the wait was for.
func (e *env) downloadProgress() func(file string, done, total int64) {
	const large = 10e6
	var current string
	var bar *progressBar
	return func(file string, done, total int64) {
		if file != current {
			if total >= large {
				e.logf("%s: downloading %s (%d MB)", e.title(), file, total/1e6)
			}
			current, bar = file, e.byteProgress(file, total)
		}
		bar.set(done)
	}
}

// sourceFlags say how a line of input becomes a model's source.
type sourceFlags struct {
	prefix   string
	truncate bool
}

// sourceFlags declares -prefix and -truncate.
func (e *env) sourceFlags() *sourceFlags {
	f := new(sourceFlags)
	e.flags.StringVar(&f.prefix, "prefix", "", "`text` to put before each input, such as \"translate English to German: \"")
	e.flags.BoolVar(&f.truncate, "truncate", false, "cut an input that is longer than the model takes, in place of refusing it")
	return f
}

// encode drops the spaces that end a line: nobody sees them, but BART would.
func (f *sourceFlags) encode(model *seq2seq.Model, line string) ([]int, error) {
	source := model.Encode(f.prefix + strings.TrimRight(line, " \t"))
	if len(source) > model.MaxSourceLen() && !f.truncate {
		return nil, fmt.Errorf("the input has %d tokens, and the model takes at most %d (-truncate cuts it)", len(source), model.MaxSourceLen())
	}
	return model.Truncate(source), nil
}
