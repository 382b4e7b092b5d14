package model

import (
	"strconv"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// TaskFlags say what the model is to do with a text.
type TaskFlags struct {
	prefix, from, to, system string
	chat                     bool
}

// NewTaskFlags declares -prefix, -from, -to, -chat and -system.
func NewTaskFlags(e *cli.Env) *TaskFlags {
	f := new(TaskFlags)
	e.Flags.StringVar(&f.prefix, "prefix", "", "`text` to put before each input, such as \"summarize: \"")
	e.Flags.StringVar(&f.from, "from", "", "the input's `language`, such as en")
	e.Flags.StringVar(&f.to, "to", "", "the `language` to translate into, such as de")
	e.Flags.BoolVar(&f.chat, "chat", false, "put each input to the model as a user's turn, through its chat template")
	e.Flags.StringVar(&f.system, "system", "", "the system prompt's `text`; implies -chat")
	return f
}

// Options returns what the flags ask for.
func (f *TaskFlags) Options() []plumb.Option {
	return []plumb.Option{
		plumb.Prefix(f.prefix),
		plumb.From(f.from),
		plumb.To(f.to),
		When(f.chat, plumb.Chat()),
		When(f.system != "", plumb.System(f.system)),
	}
}

// SourceFlags say how an input becomes a model's source.
type SourceFlags struct {
	task        *TaskFlags
	truncate    bool
	maxInput    int
	readSpecial bool
}

// NewSourceFlags declares the [TaskFlags], and those for an input's length and its special tokens.
func NewSourceFlags(e *cli.Env) *SourceFlags {
	f := &SourceFlags{task: NewTaskFlags(e)}
	e.Flags.BoolVar(&f.truncate, "truncate", false,
		"cut an input that is longer than the model takes, in place of refusing it")
	e.Flags.IntVar(&f.maxInput, "max-input", 0,
		"take inputs of up to `n` tokens; only T5 can take more than its own limit")
	e.Flags.BoolVar(&f.readSpecial, "read-special", false,
		"read </s>, <extra_id_0> and their like in the input as the model's special tokens")
	e.Flags.BoolFunc("literal", "read them as text, which is the default; -literal=false is -read-special",
		func(value string) error {
			literal, err := strconv.ParseBool(value)
			f.readSpecial = !literal
			return err
		})
	return f
}

// Options returns what the flags ask for.
func (f *SourceFlags) Options() []plumb.Option {
	return append(f.task.Options(),
		When(f.truncate, plumb.Truncate()),
		When(f.readSpecial, plumb.ReadSpecial()),
		When(f.maxInput != 0, plumb.MaxInput(f.maxInput)))
}
