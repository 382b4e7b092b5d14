package tokenizer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/vocabulary"
)

// A Tokenizer comes from [Load] or [LoadFS]. It never changes, and goroutines may
// share it.
type Tokenizer vocabulary.Handle

// Load reads the tokenizer in a checkpoint's folder, which needs no weights.
func Load(dir string) (*Tokenizer, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("tokenizer: %s is a file, want the folder that holds the tokenizer's files", dir)
	}
	v, err := vocabulary.Load(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("tokenizer: loading %s: %w", dir, err)
	}
	return (*Tokenizer)(v.Handle()), nil
}

// LoadFS is [Load] for the files at the root of fsys, such as embedded ones.
func LoadFS(fsys fs.FS) (*Tokenizer, error) {
	v, err := vocabulary.Load(fsys)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	return (*Tokenizer)(v.Handle()), nil
}

func (t *Tokenizer) parts() *vocabulary.Vocabulary { return (*vocabulary.Handle)(t).Vocabulary() }

// Encode returns the tokens of text, with no start or end token: see
// [Tokenizer.Frame]. Text that spells a special token, such as </s>, stays text.
func (t *Tokenizer) Encode(text string) []int {
	return t.parts().Tokenizer.Pieces(text, tokenizer.Options{})
}

// Decode returns the text of tokens. It skips special tokens, and numbers that are
// no token, as a model's vocabulary is often padded. Ill-formed UTF-8 becomes U+FFFD.
func (t *Tokenizer) Decode(tokens []int) string { return t.parts().Tokenizer.Decode(tokens) }

// Frame returns the tokens that the model expects before and after an input. For a
// multilingual model they include its default language's token, if it has a default.
// The caller owns them.
func (t *Tokenizer) Frame() (before, after []int) {
	frame, _ := t.parts().Tokenizer.Frame("", "") // usable even where it lacks a language
	return frame.Before, frame.After
}

// Size returns a number above every token. A model's row of logits may be longer.
func (t *Tokenizer) Size() int { return t.parts().Tokenizer.Size() }

// Special returns the special tokens by their spelling, such as "</s>". The caller owns the map.
func (t *Tokenizer) Special() map[string]int { return t.parts().Tokenizer.Special() }

// Unknown returns the token that stands for text outside the vocabulary, if there is one.
func (t *Tokenizer) Unknown() (token int, ok bool) {
	token = t.parts().Tokenizer.Unknown()
	return token, token >= 0
}

// TokenBytes returns, by token, the bytes that it adds in the middle of a text, as
// package grammar needs them. They are nil for a special token. The caller owns the result.
func (t *Tokenizer) TokenBytes() [][]byte { return t.parts().Tokenizer.Bytes() }

// A Message is one turn of a conversation. Its Role is "system", "user" or
// "assistant", or for some templates "developer" or "tool". Its Content is text.
type Message = chat.Message

// Chat returns the prompt for the assistant's next turn, by the checkpoint's chat
// template. It includes any start token, so it needs no frame. No text in a message
// can become one of the template's control tokens.
func (t *Tokenizer) Chat(messages ...Message) ([]int, error) {
	template := t.parts().Chat
	if template == nil {
		return nil, errors.New("tokenizer: the checkpoint has no chat template: use Encode, or a chat model")
	}
	prompt, err := template.Prompt(messages)
	if err != nil {
		return nil, fmt.Errorf("tokenizer: %w", err)
	}
	return prompt, nil
}

// Warnings names each setting in the tokenizer's files that is not honoured, and
// so may make its tokens differ from transformers'.
func (t *Tokenizer) Warnings() []string { return t.parts().Tokenizer.Warnings() }
