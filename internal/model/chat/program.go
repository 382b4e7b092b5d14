package chat

import (
	"errors"
	"fmt"
	"maps"
	"slices"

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
	texts    []jinja.Value     // see plainForm
	tokens   map[string]string // variables such as bos_token
	err      error
}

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
	form, err := plainFormOf(source)
	if err != nil {
		p.err = err
		return p
	}
	for _, text := range form.texts {
		p.texts = append(p.texts, jinja.NewString(text))
	}
	p.template, p.err = parse(form.code.String())
	return p
}

func parse(source string) (t *jinja.Template, err error) {
	defer catch(&err)
	return jinja.Compile(source)
}

// catch turns a panic of the library into an error.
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
		"messages":              jinja.NewList(turns),
		"add_generation_prompt": jinja.NewBool(true),
		"tools":                 jinja.None(),
		"documents":             jinja.None(),
		"dict":                  jinja.NewCallable("dict", mergedDict),
		"range":                 jinja.NewCallable("range", steps.countedRange),
		"plumb_spend":           jinja.NewCallable("plumb_spend", steps.spend),
		"plumb_texts":           jinja.NewList(p.texts),
	}
	for name, token := range p.tokens {
		variables[name] = jinja.NewString(token)
	}
	return p.template.RenderValues(variables)
}

// mergedDict is Python's dict, for dictionaries and keywords.
func mergedDict(args []jinja.Value, keywords map[string]jinja.Value) (jinja.Value, error) {
	merged := jinja.NewDict()
	for _, arg := range args {
		if !arg.IsDict() {
			return jinja.None(), errors.New("dict takes only dictionaries and keywords")
		}
		for _, key := range arg.AsDict().Keys {
			value, _ := arg.AsDict().Get(key)
			merged.AsDict().Set(key, value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keywords)) { // the library has lost their order
		merged.AsDict().Set(key, keywords[key])
	}
	return merged, nil
}

// A budget counts the steps of one run.
type budget int64

func (b *budget) add(steps int64) error {
	*b += budget(steps)
	if *b > maxSteps {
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
