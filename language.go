package plumb

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A translator is what a checkpoint's files say of the languages that it has no tokens for.
type translator struct {
	tasks     map[direction]string // T5's prefixes
	bilingual bool                 // it does nothing but translate
	pair      direction            // what it translates then, if it says
}

type direction struct{ from, to string }

func (d direction) String() string { return d.from + " to " + d.to }

// fits reports whether d is what a caller asks for, who may leave either code out.
func (d direction) fits(from, to string) bool {
	same := func(typed, own string) bool {
		a, _ := language.Make(typed).Base()
		b, _ := language.Make(own).Base()
		return typed == "" || languageName(typed) != "" && a == b
	}
	return same(from, d.from) && same(to, d.to)
}

// readTranslator follows a load that succeeded, so it takes what is missing or odd for unsaid.
func readTranslator(fsys fs.FS) translator {
	var files struct {
		Family string `json:"model_type"`
		Tasks  map[string]struct {
			Prefix string `json:"prefix"`
		} `json:"task_specific_params"`
		From string `json:"source_lang"`
		To   string `json:"target_lang"`
	}
	for _, name := range []string{"config.json", "tokenizer_config.json"} {
		data, _ := fs.ReadFile(fsys, name)
		_ = json.Unmarshal(data, &files)
	}
	t := translator{tasks: map[direction]string{}, bilingual: files.Family == "marian", pair: direction{files.From, files.To}}
	for name, task := range files.Tasks {
		pair, translates := strings.CutPrefix(name, "translation_")
		if from, to, ok := strings.Cut(pair, "_to_"); translates && ok && task.Prefix != "" {
			t.tasks[direction{from, to}] = task.Prefix
		}
	}
	return t
}

// chooseLanguages tells the model of From and To, in the way that it understands.
func (p *plan) chooseLanguages() (err error) {
	_, err = p.model.frame("", "und")
	p.multilingual = !errors.Is(err, tokenizer.ErrNoLanguages)
	if p.multilingual {
		p.frame, err = p.model.frame(p.from, p.to)
		if errors.Is(err, tokenizer.ErrLanguageNeeded) && p.to == "" && len(p.frame.Before) > 0 && len(p.model.searchOptions().Prefix) > 0 {
			return nil // the checkpoint forces a language of its own
		}
		if err != nil {
			return failf(ErrOption, "%v and %v: %v", optionName("From"), optionName("To"), err)
		}
		return nil
	}
	if p.frame, err = p.model.frame("", ""); err != nil || p.from+p.to == "" {
		return err
	}
	switch {
	case len(p.tasks) > 0:
		return p.chooseTask()
	case p.chats:
		return p.instruct()
	case p.pair.to == "":
		return failf(ErrOption, "the model does not say which languages it has: leave out %v and %v", optionName("From"), optionName("To"))
	case !p.pair.fits(p.from, p.to):
		return failf(ErrOption, "the model only translates %v", p.pair)
	}
	return nil
}

func (p *plan) chooseTask() error {
	if p.prefix != "" {
		return failf(ErrOption, "%v and %v both name this model's task: give one", optionName("Prefix"), optionName("To"))
	}
	if p.to == "" {
		return failf(ErrOption, "%v: choose with %v among %s", tokenizer.ErrLanguageNeeded, optionName("To"), p.knownTasks())
	}
	for _, d := range p.directions() {
		if d.fits(p.from, p.to) {
			p.prefix = p.tasks[d]
			return nil
		}
	}
	return failf(ErrOption, "the model does not translate %v: it has %s", direction{cmp.Or(p.from, "anything"), p.to}, p.knownTasks())
}

func (t translator) directions() []direction {
	return slices.SortedFunc(maps.Keys(t.tasks), func(a, b direction) int { return strings.Compare(a.String(), b.String()) })
}

func (t translator) knownTasks() string {
	var names []string
	for _, d := range t.directions() {
		names = append(names, d.String())
	}
	return strings.Join(names, ", ")
}

// instruct asks a chat model to translate. The text stays a message of its own.
func (p *plan) instruct() error {
	if p.to == "" {
		return failf(ErrOption, "%v: choose one with %v", tokenizer.ErrLanguageNeeded, optionName("To"))
	}
	for _, code := range []string{p.from, p.to} {
		if code != "" && languageName(code) == "" {
			return failf(ErrOption, "unknown language %q: want a code such as de or pt-BR", code)
		}
	}
	source := strings.TrimSpace(languageName(p.from) + " text")
	instruction := fmt.Sprintf("Translate the user's %s into %s. Reply with the translation alone.", source, languageName(p.to))
	p.chat, p.system = true, strings.TrimSpace(p.system+"\n\n"+instruction)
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

// translates reports whether the call's task is known to be translation.
func (p *plan) translates() bool {
	return p.bilingual || p.multilingual || p.to != "" || strings.HasPrefix(strings.ToLower(p.prefix), "translate")
}
