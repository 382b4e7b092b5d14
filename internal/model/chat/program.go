package chat

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/ardanlabs/jinja"
)

// Limits on a template. The longest in use have about 20 kB.
const (
	maxSourceBytes = 64 << 10
	maxSteps       = 200_000 // turns of loops, and items of ranges
	macroSteps     = 20      // a call's cost, which keeps recursion within the stack
)

// A program is a compiled template, or the reason why there is none.
type program struct {
	template *jinja.Template
	tokens   map[string]string // variables such as bos_token
	err      error
}

// tag matches a comment, an expression or a statement. Its groups are a statement's keyword and its end.
var tag = regexp.MustCompile(`(?s)\{#.*?#\}|\{%[-+]?\s*raw\b.*?endraw|\{\{` + code + `\}\}|\{%[-+]?\s*(\w*)` + code + `([-+]?%\})`)

const code = `(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"'])*?`

// Compile returns the function that renders a template, given the values of variables
// such as bos_token. If the template does not compile, that function says so.
func Compile(source string, tokens map[string]string) func([]Message) (string, error) {
	return compile(source, tokens).render
}

func compile(source string, tokens map[string]string) *program {
	p := &program{tokens: tokens}
	if len(source) > maxSourceBytes {
		p.err = fmt.Errorf("it has %d bytes, and the limit is %d", len(source), maxSourceBytes)
		return p
	}
	// Jinja reads every line end as \n, and drops the last.
	source = strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	// The library cannot be interrupted, so loops and macros count their own steps.
	source = tag.ReplaceAllStringFunc(source, func(t string) string {
		m := tag.FindStringSubmatch(t)
		if cost := map[string]int{"for": 1, "macro": macroSteps}[m[1]]; cost > 0 {
			return fmt.Sprintf("%s{%% set plumb_step = plumb_spend(%d) %s", t, cost, m[2])
		}
		return t
	})
	defer catch(&p.err)
	p.template, p.err = jinja.Compile(source)
	return p
}

func catch(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

func (p *program) render(messages []Message) (string, error) {
	text, err := p.run(messages)
	if err == nil && text == "" {
		err = errors.New("it wrote nothing")
	}
	if err != nil {
		return "", fmt.Errorf("the checkpoint's chat template failed (%w): change the messages if it says how, "+
			"put a template that works in chat_template.jinja, or write the prompt yourself without chat", err)
	}
	return text, nil
}

func (p *program) run(messages []Message) (text string, err error) {
	if p.err != nil {
		return "", p.err
	}
	defer catch(&err)
	turns := make([]jinja.Value, len(messages))
	for i, m := range messages {
		turns[i] = jinja.NewDict()
		turns[i].AsDict().Set("role", jinja.NewString(m.Role))
		turns[i].AsDict().Set("content", jinja.NewString(m.Content))
	}
	steps := new(budget)
	variables := map[string]jinja.Value{
		"messages": jinja.NewList(turns), "add_generation_prompt": jinja.NewBool(true),
		"tools": jinja.None(), "documents": jinja.None(),
		"plumb_spend": jinja.NewCallable("plumb_spend", steps.spend), "range": jinja.NewCallable("range", steps.countedRange),
	}
	for name, token := range p.tokens {
		variables[name] = jinja.NewString(token)
	}
	return p.template.RenderValues(variables)
}

// A budget counts the steps of one run.
type budget int64

func (b *budget) add(steps int64) error {
	if *b += budget(steps); *b > maxSteps {
		return fmt.Errorf("it had not ended after %d steps", maxSteps)
	}
	return nil
}

func (b *budget) spend(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
	return jinja.None(), b.add(args[0].AsInt())
}

// countedRange is Python's range.
func (b *budget) countedRange(args []jinja.Value, _ map[string]jinja.Value) (jinja.Value, error) {
	start, stop, step := int64(0), args[0].AsInt(), int64(1)
	if len(args) > 1 {
		start, stop = stop, args[1].AsInt()
	}
	if len(args) > 2 {
		step = args[2].AsInt()
	}
	var items []jinja.Value
	for i := start; step >= 0 && i < stop || step < 0 && i > stop; i += step {
		if err := b.add(1); err != nil {
			return jinja.None(), err
		}
		items = append(items, jinja.NewInt(i))
	}
	return jinja.NewList(items), nil
}
