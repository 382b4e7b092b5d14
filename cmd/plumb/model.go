package main

import (
	"context"
	"errors"
	"os"
	"strings"
	"unicode"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/lm/remote"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

// modelFlags choose a model.
type modelFlags struct {
	name      string
	precision seq2seq.Precision
}

// modelFlags declares -model and -precision.
func (e *env) modelFlags() *modelFlags {
	f := new(modelFlags)
	e.flags.StringVar(&f.name, "model", "", "a checkpoint's folder, its `name` on the Hugging Face Hub, such as google-t5/t5-small, or a server's URL")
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

var errNoModel = usagef("-model is required: give a folder, or a name such as google-t5/t5-small")

// open returns the Generator of -model. A fault in opts is one of usage.
func (f *modelFlags) open(ctx context.Context, e *env, opts ...plumb.Option) (*plumb.Generator, error) {
	if f.name == "" {
		return nil, errNoModel
	}
	opts = append(opts, plumb.Hub(hub.Options{Progress: e.downloadProgress()}), plumb.Server(remote.Options{Key: os.Getenv("PLUMB_API_KEY")}))
	if f.precision == seq2seq.Int8 {
		opts = append(opts, plumb.Int8())
	}
	defer e.endProgress()
	g, err := plumb.Open(ctx, f.name, opts...)
	if errors.Is(err, plumb.ErrUnwritable) {
		return nil, usageError{inFlags(err)}
	}
	return g, inFlags(err)
}

// load returns the checkpoint of -model, for a study that works on tokens.
func (f *modelFlags) load(ctx context.Context, e *env) (*seq2seq.Model, error) {
	if f.name == "" {
		return nil, errNoModel
	}
	return e.loadModel(ctx, f.name, f.precision)
}

func (e *env) loadModel(ctx context.Context, name string, precision seq2seq.Precision) (*seq2seq.Model, error) {
	dir, err := hub.Find(ctx, name, hub.Options{Progress: e.downloadProgress()})
	e.endProgress()
	if err != nil {
		return nil, err
	}
	return seq2seq.Load(dir, seq2seq.Options{Precision: precision})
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

// An optionsError is an error of the library's that can name its options as its caller does.
type optionsError interface {
	error
	Message(name func(option string) string) string
}

// inFlags has the library's error speak of flags.
func inFlags(err error) error {
	cause, ok := errors.AsType[optionsError](err)
	if !ok {
		return err
	}
	named := errors.New(cause.Message(flagOf))
	if errors.Is(err, plumb.ErrOption) {
		return usageError{named}
	}
	return named
}

// flagOf returns the flag for an option of package plumb or beam: -min-len for MinLen.
func flagOf(option string) string {
	if flag, ok := map[string]string{
		"GNMTPenalty": "-gnmt-penalty", "MinRisk": "-mbr", "StopEarly": "-stop early", "StopCTranslate2": "-stop ctranslate2",
		"Sampling": "-sample", "Required": "-require", "RequiredAny": "-require", "Banned": "-ban", "Regexp": "-regex",
		"Int8": "-precision int8", "ForceEOS": "-force-end",
	}[option]; ok {
		return flag
	}
	if !unicode.IsUpper(rune(option[0])) {
		return option
	}
	var flag strings.Builder
	for _, r := range strings.TrimPrefix(option, "Sampling.") {
		if unicode.IsUpper(r) {
			flag.WriteByte('-')
		}
		flag.WriteRune(unicode.ToLower(r))
	}
	return flag.String()
}

// taskFlags say what the model is to do with a text.
type taskFlags struct {
	prefix, from, to, system string
	chat                     bool
}

func (e *env) taskFlags() *taskFlags {
	f := new(taskFlags)
	e.flags.StringVar(&f.prefix, "prefix", "", "`text` to put before each input, such as \"translate English to German: \"")
	e.flags.StringVar(&f.from, "from", "", "the input's `language`, such as en")
	e.flags.StringVar(&f.to, "to", "", "the `language` to translate into, such as de")
	e.flags.BoolVar(&f.chat, "chat", false, "put each input to the model as a user's turn, through its chat template")
	e.flags.StringVar(&f.system, "system", "", "the system prompt's `text`; implies -chat")
	return f
}

func (f *taskFlags) options() []plumb.Option {
	return []plumb.Option{
		plumb.Prefix(f.prefix), plumb.From(f.from), plumb.To(f.to),
		when(f.chat, plumb.Chat()), when(f.system != "", plumb.System(f.system)),
	}
}

// sourceFlags say how a line of input becomes a model's source.
type sourceFlags struct {
	*taskFlags
	truncate, literal bool
	maxInput          int
}

func (e *env) sourceFlags() *sourceFlags {
	f := &sourceFlags{taskFlags: e.taskFlags()}
	e.flags.BoolVar(&f.truncate, "truncate", false, "cut an input that is longer than the model takes, in place of refusing it")
	e.flags.IntVar(&f.maxInput, "max-input", 0, "take inputs of up to `n` tokens; only T5 can take more than its own limit")
	e.flags.BoolVar(&f.literal, "literal", false, "read </s> and its like as text; -literal=false reads them as special tokens with no warning")
	return f
}

func (f *sourceFlags) options() []plumb.Option {
	return append(f.taskFlags.options(), when(f.truncate, plumb.Truncate()), when(!f.literal, plumb.ReadSpecial()),
		when(f.maxInput != 0, plumb.MaxInput(f.maxInput)))
}

// when returns an option if it is wanted, and otherwise one that does nothing.
func when(wanted bool, option plumb.Option) plumb.Option {
	if wanted {
		return option
	}
	return plumb.Option{}
}
