// Package codec turns the texts of one call into a model's tokens, and its outputs back into text.
//
// A [Codec] writes inputs, and text that an output must or must not hold. A
// [Decoder] reads outputs. Neither knows how a search is set up or run.
package codec

import (
	"strings"

	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/failure"
	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// Options are those of package plumb that say how a text is put to the model.
type Options struct {
	Prefix   string
	From, To string
	Chat     bool
	System   string
	History  []chat.Message

	Truncate    bool
	ReadSpecial bool
	KeepSpecial bool
}

// A Codec serves one call, and never changes.
type Codec struct {
	model  backend.Text
	traits *backend.Traits
	opts   Options // with the prefix or the instruction that the languages need
	frame  tokenizer.Frame
	forced []int
}

// New checks opts against the model.
func New(model backend.Model, opts Options) (*Codec, error) {
	c := &Codec{model: model, traits: model.Traits(), opts: opts, forced: model.SearchOptions(nil).Prefix}
	if err := c.chooseLanguages(); err != nil {
		return nil, err
	}
	if c.opts.Chat && !c.traits.Chats {
		return nil, failure.Errorf(failure.ErrOption, "the model has no chat template: leave out %v and %v%s",
			failure.Option("Chat"), failure.Option("System"), c.traits.ChatRemedy)
	}
	return c, nil
}

// Frame returns the tokens around a text and its output.
func (c *Codec) Frame() tokenizer.Frame { return c.frame }

// Forced returns the tokens that every output must begin with, such as its language's.
func (c *Codec) Forced() []int { return c.forced }

// Head returns the tokens that an output has before its text, whether or not they are forced.
func (c *Codec) Head() []int {
	if len(c.forced) == 0 && !c.traits.DecoderOnly {
		return c.frame.TargetBefore
	}
	return c.forced
}

// Completes reports whether an output goes on from the very text of its input.
func (c *Codec) Completes() bool { return c.traits.DecoderOnly && !c.opts.Chat }

// Translates reports whether the task is translation by the model's nature or by a language that was asked for.
func (c *Codec) Translates() bool { return c.traits.Languages.Dedicated || c.opts.To != "" }

// SeemsToTranslate is also true where only a prefix of the caller's says so.
func (c *Codec) SeemsToTranslate() bool {
	return c.Translates() || strings.HasPrefix(strings.ToLower(c.opts.Prefix), "translate")
}
