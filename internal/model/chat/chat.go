// Package chat turns a conversation into the prompt that a checkpoint was tuned on.
//
// The checkpoint's template is Jinja. Messages are its data, never its source,
// and text in them that spells one of the template's control tokens stays text.
package chat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"` // system, user, assistant, developer or tool
	Content string `json:"content"`
}

// A Template is safe for concurrent use.
type Template struct {
	program *program
	markup  *tokenizer.Markup
}

// Load reads a checkpoint's chat template. It returns nil if there is none. A
// template that does not compile is reported by Prompt, so that it keeps no one
// from using the model without it.
func Load(fsys fs.FS, t *tokenizer.Tokenizer) (*Template, error) {
	source, err := readSource(fsys)
	if source == "" || err != nil {
		return nil, err
	}
	return &Template{compile(source, t.Named()), t.Markup(source)}, nil
}

func readSource(fsys fs.FS) (string, error) {
	const configFile = "tokenizer_config.json"
	data, err := fs.ReadFile(fsys, tokenizer.ChatTemplateFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimPrefix(string(data), "\ufeff"), err
	}
	data, err = fs.ReadFile(fsys, configFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	var config struct {
		Template source `json:"chat_template"`
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &config)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", configFile, err)
	}
	return string(config.Template), nil
}

// A source is saved as a string, or in a list of named templates.
type source string

func (s *source) UnmarshalJSON(data []byte) error {
	var named []struct{ Name, Template string }
	if json.Unmarshal(data, &named) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	for _, t := range named {
		if t.Name == "default" {
			*s = source(t.Template)
		}
	}
	return nil
}

// Prompt returns the tokens of messages, up to where the assistant's next turn begins.
// They include any start token, so nothing is to be put around them.
func (t *Template) Prompt(messages []Message) ([]int, error) {
	text, restore, err := Render(messages, Dialect{
		Special: t.markup.Special, Ordinary: t.markup.Ordinary,
		Render:  t.program.render,
		Markers: func(text string) ([]int, error) { return t.markup.Markers(text), nil },
	})
	if err != nil {
		return nil, err
	}
	return t.markup.Encode(text, restore), nil
}

var roles = []string{"system", "user", "assistant", "developer", "tool"}

func check(messages []Message) error {
	if len(messages) == 0 {
		return errors.New("a conversation needs at least one message")
	}
	for i, m := range messages {
		if !slices.Contains(roles, m.Role) { // templates build control tokens from roles
			return fmt.Errorf("message %d has the role %q: want %s", i+1, m.Role, strings.Join(roles, ", "))
		}
	}
	return nil
}
