// Package vocabulary reads all that a checkpoint's files say about text: its
// tokenizer, its chat template and its languages. It needs no weights.
package vocabulary

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

const configFile = "config.json"

// A Vocabulary is the text side of a checkpoint. Goroutines may share it.
type Vocabulary struct {
	Tokenizer   *tokenizer.Tokenizer
	Chat        *chat.Template // nil if there is none
	Translation Translation
}

// Load reads the files at the root of fsys. config.json may be missing.
func Load(fsys fs.FS) (*Vocabulary, error) {
	c, err := readConfig(fsys)
	if err != nil {
		return nil, err
	}
	t, err := tokenizer.Load(fsys, c.ModelType)
	if err != nil {
		return nil, err
	}
	template, err := chat.Load(fsys, t)
	if err != nil {
		return nil, err
	}
	return &Vocabulary{Tokenizer: t, Chat: template, Translation: readTranslation(c, t)}, nil
}

// config is the part of config.json that bears on text.
type config struct {
	ModelType string
	Tasks     json.RawMessage
}

func readConfig(fsys fs.FS) (config, error) {
	data, err := settings.ReadFile(fsys, configFile)
	if errors.Is(err, fs.ErrNotExist) {
		return config{}, nil
	}
	if err != nil {
		return config{}, err
	}
	f, err := settings.Parse(data)
	if err != nil {
		return config{}, fmt.Errorf("%s: %w", configFile, err)
	}
	c := config{
		ModelType: settings.Get(f, "model_type", ""),
		Tasks:     settings.Get(f, "task_specific_params", json.RawMessage(nil)),
	}
	if f.Err != nil {
		return config{}, fmt.Errorf("%s: %w", configFile, f.Err)
	}
	return c, nil
}

// Continuation is the tokenizer's Decode for tokens that follow a prompt, whose first space counts.
func (v *Vocabulary) Continuation(tokens []int) string {
	t := v.Tokenizer
	if !t.StripsSpace() {
		return t.Decode(tokens)
	}
	word := t.Pieces("a", tokenizer.Options{})
	return strings.TrimPrefix(t.Decode(slices.Concat(word, tokens)), t.Decode(word))
}

// A Handle is the underlying type of the public Tokenizer. This module's packages
// convert one to the other to reach its Vocabulary, which other programs cannot.
type Handle struct{ vocabulary *Vocabulary }

// Handle returns a Handle of v.
func (v *Vocabulary) Handle() *Handle { return &Handle{v} }

// Vocabulary returns what h stands for.
func (h *Handle) Vocabulary() *Vocabulary { return h.vocabulary }
