package codec

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/plumb/plumb/internal/failure"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/vocabulary"
)

const optionFrom, optionTo failure.Option = "From", "To"

// chooseLanguages tells the model of From and To, in the way that it understands.
func (c *Codec) chooseLanguages() error {
	languages := c.traits.Languages
	if languages.Multilingual {
		return c.chooseLanguageTokens()
	}
	frame, err := c.model.Frame("", "")
	if err != nil {
		return err
	}
	c.frame = frame
	switch {
	case c.opts.From == "" && c.opts.To == "":
		return nil
	case len(languages.Tasks) > 0:
		return c.chooseTask()
	case c.traits.Chats:
		return c.instruct()
	case languages.Pair.To == "":
		return failure.Errorf(failure.ErrOption, "the model does not say which languages it has: leave out %v and %v",
			optionFrom, optionTo)
	case !c.asksFor(languages.Pair):
		return failure.Errorf(failure.ErrOption, "the model only translates %v", languages.Pair)
	}
	return nil
}

func (c *Codec) chooseLanguageTokens() error {
	frame, err := c.model.Frame(c.opts.From, c.opts.To)
	c.frame = frame
	keepsOwnTarget := c.opts.To == "" && len(c.forced) > 0 // the checkpoint forces a language of its own
	lacksOnlyTarget := errors.Is(err, tokenizer.ErrLanguageNeeded) && len(frame.Before) > 0
	if err != nil && (!keepsOwnTarget || !lacksOnlyTarget) {
		return failure.Errorf(failure.ErrOption, "%v and %v: %v", optionFrom, optionTo, err)
	}
	if !keepsOwnTarget && len(frame.TargetBefore) > 0 {
		c.forced = frame.TargetBefore
	}
	return nil
}

// chooseTask finds the prefix with which a model such as T5 translates.
func (c *Codec) chooseTask() error {
	if c.opts.Prefix != "" {
		return failure.Errorf(failure.ErrOption, "%v and %v both name this model's task: give one",
			failure.Option("Prefix"), optionTo)
	}
	if c.opts.To == "" {
		return c.errNoTask()
	}
	for _, task := range c.traits.Languages.Tasks {
		if c.asksFor(task.Direction) {
			c.opts.Prefix = task.Prefix
			return nil
		}
	}
	return failure.Errorf(failure.ErrOption, "the model does not translate %s to %s: it has %s",
		cmp.Or(c.opts.From, "anything"), c.opts.To, c.knownTasks())
}

func (c *Codec) errNoTask() error {
	return failure.Errorf(failure.ErrOption, "%v: choose with %v among %s",
		tokenizer.ErrLanguageNeeded, optionTo, c.knownTasks())
}

func (c *Codec) knownTasks() string {
	var names []string
	for _, task := range c.traits.Languages.Tasks {
		names = append(names, task.String())
	}
	return strings.Join(names, ", ")
}

// asksFor reports whether d suits the call, which may leave either language out.
func (c *Codec) asksFor(d vocabulary.Direction) bool {
	suits := func(asked, own string) bool {
		askedBase, _ := language.Make(asked).Base()
		ownBase, _ := language.Make(own).Base()
		return asked == "" || languageName(asked) != "" && askedBase == ownBase
	}
	return suits(c.opts.From, d.From) && suits(c.opts.To, d.To)
}

// instruct asks a chat model to translate. The text stays a message of its own.
func (c *Codec) instruct() error {
	if c.opts.To == "" {
		return failure.Errorf(failure.ErrOption, "%v: choose one with %v", tokenizer.ErrLanguageNeeded, optionTo)
	}
	for _, code := range []string{c.opts.From, c.opts.To} {
		if code != "" && languageName(code) == "" {
			return failure.Errorf(failure.ErrOption, "unknown language %q: want a code such as de or pt-BR", code)
		}
	}
	source := strings.TrimSpace(languageName(c.opts.From) + " text")
	instruction := fmt.Sprintf("Translate the user's %s into %s. Reply with the translation alone.",
		source, languageName(c.opts.To))
	c.opts.Chat = true
	c.opts.System = strings.TrimSpace(c.opts.System + "\n\n" + instruction)
	return nil
}

// CheckTranslates returns an error if the model can do other things, and has not been told to translate.
func (c *Codec) CheckTranslates() error {
	switch {
	case c.opts.Prefix != "":
		return nil
	case len(c.traits.Languages.Tasks) > 0:
		return c.errNoTask()
	case c.traits.DecoderOnly && c.opts.System == "" && !c.traits.Languages.Dedicated:
		return failure.Errorf(failure.ErrOption, "the model must be told to translate: give %v, or %v",
			optionTo, failure.Option("System"))
	}
	return nil
}

// languageName returns the English name of a code, or "".
func languageName(code string) string {
	tag, err := language.Parse(code)
	if err != nil || tag.IsRoot() {
		return ""
	}
	return display.English.Tags().Name(tag)
}
