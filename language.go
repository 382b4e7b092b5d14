package plumb

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// asksFor reports whether d suits the call, which may leave either language out.
func (p *plan) asksFor(d checkpoint.Direction) bool {
	same := func(typed, own string) bool {
		a, _ := language.Make(typed).Base()
		b, _ := language.Make(own).Base()
		return typed == "" || languageName(typed) != "" && a == b
	}
	return same(p.from, d.From) && same(p.to, d.To)
}

// chooseLanguages tells the model of From and To, in the way that it understands.
func (p *plan) chooseLanguages() (err error) {
	if p.languages.Multilingual {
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
	switch pair := p.languages.Pair; {
	case len(p.languages.Tasks) > 0:
		return p.chooseTask()
	case p.chats:
		return p.instruct()
	case pair.To == "":
		return failf(ErrOption, "the model does not say which languages it has: leave out %v and %v", optionName("From"), optionName("To"))
	case !p.asksFor(pair):
		return failf(ErrOption, "the model only translates %v", pair)
	}
	return nil
}

func (p *plan) chooseTask() error {
	if p.prefix != "" {
		return failf(ErrOption, "%v and %v both name this model's task: give one", optionName("Prefix"), optionName("To"))
	}
	if p.to == "" {
		return p.errNoTask()
	}
	for _, task := range p.languages.Tasks {
		if p.asksFor(task.Direction) {
			p.prefix = task.Prefix
			return nil
		}
	}
	return failf(ErrOption, "the model does not translate %s to %s: it has %s", cmp.Or(p.from, "anything"), p.to, p.knownTasks())
}

func (p *plan) errNoTask() error {
	return failf(ErrOption, "%v: choose with %v among %s", tokenizer.ErrLanguageNeeded, optionName("To"), p.knownTasks())
}

func (p *plan) knownTasks() string {
	var names []string
	for _, task := range p.languages.Tasks {
		names = append(names, task.String())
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

// namedLanguage returns the language that has a name in English or in itself, or a two-letter code with any region.
func namedLanguage(name string) (language.Base, bool) {
	code, _, _ := strings.Cut(strings.ReplaceAll(name, "_", "-"), "-")
	for _, tag := range display.Supported.Tags() {
		base, _ := tag.Base()
		if len(code) == 2 && code == base.String() || strings.EqualFold(name, display.English.Languages().Name(base)) || strings.EqualFold(name, display.Self.Name(base)) {
			return base, true
		}
	}
	return language.Base{}, false
}

// translates reports whether the call's task is known to be translation.
func (p *plan) translates() bool {
	return p.languages.Dedicated || p.to != "" || strings.HasPrefix(strings.ToLower(p.prefix), "translate")
}
