package chat

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A plainForm is a template rewritten for the Jinja library, which trims white space that Jinja
// keeps, lacks some syntax, and cannot be interrupted. It has only tags: each text between two
// becomes an expression that looks it up in texts, where it is already trimmed as Jinja would.
type plainForm struct {
	code  strings.Builder
	texts []string
}

// A tag is a comment, an expression or a statement.
type tag struct {
	kind          byte   // '#', '{' or '%'
	before, after string // the signs that control white space: "-", "+" or ""
	code          string
}

var (
	tagStart = regexp.MustCompile(`\{([#{%])([-+]?)`)
	endRaw   = regexp.MustCompile(`\{(%)([-+]?)\s*endraw\s*[-+]?%\}`)
	// codeToken matches what matters in finding a tag's end: a string, a bracket or a statement's end.
	codeToken = regexp.MustCompile(`(?s)` + stringLiteral + `|%\}|[][(){}]`)
)

// plainFormOf follows transformers in setting trim_blocks and lstrip_blocks.
func plainFormOf(source string) (*plainForm, error) {
	// Jinja reads every line end as \n, and drops the last.
	rest := strings.TrimSuffix(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source), "\n")
	f := new(plainForm)
	var previous tag
	for {
		next := tagStart
		raw := previous.kind == '%' && strings.TrimSpace(previous.code) == "raw"
		if raw {
			next = endRaw
		}
		at := next.FindStringSubmatchIndex(rest)
		if at == nil && raw {
			return nil, fmt.Errorf("line %d: raw is not closed", f.line())
		}
		if at == nil {
			f.addText(rest, previous, tag{})
			return f, nil
		}
		t := tag{kind: rest[at[2]], before: rest[at[4]:at[5]]}
		f.addText(rest[:at[0]], previous, t)
		var closed bool
		rest, closed = t.read(rest[at[5]:])
		if !closed {
			return nil, fmt.Errorf("line %d: a tag is not closed", f.line())
		}
		f.addTag(t)
		previous = t
	}
}

func (f *plainForm) line() int { return 1 + strings.Count(f.code.String(), "\n") }

// read takes the tag's code and closing sign from text, and returns what follows the tag.
func (t *tag) read(text string) (rest string, closed bool) {
	var end int
	switch t.kind {
	case '#':
		end = strings.Index(text, "#}")
	case '{':
		end = endOfCode(text, "}}")
	default:
		end = endOfCode(text, "%}")
	}
	if end < 0 {
		return "", false
	}
	t.code = text[:end]
	if strings.HasSuffix(t.code, "-") || t.kind != '{' && strings.HasSuffix(t.code, "+") {
		t.code, t.after = text[:end-1], text[end-1:end]
	}
	return text[end+2:], true
}

// endOfCode returns the offset of the first closer outside strings and brackets, or -1.
func endOfCode(text, closer string) int {
	depth := 0
	for at := 0; ; {
		token := codeToken.FindStringIndex(text[at:])
		if token == nil {
			return -1
		}
		start := at + token[0]
		at += token[1]
		switch {
		case depth == 0 && strings.HasPrefix(text[start:], closer):
			return start
		case strings.ContainsRune("([{", rune(text[start])):
			depth++
		case strings.ContainsRune(")]}", rune(text[start])):
			depth--
		}
	}
}

// addText adds the text between two tags. At either end of the template, that tag is zero.
func (f *plainForm) addText(text string, previous, next tag) {
	newlines := strings.Repeat("\n", strings.Count(text, "\n")) // kept for the line numbers of errors
	if next.before == "-" {
		text = strings.TrimRightFunc(text, unicode.IsSpace)
	}
	lineStart := strings.LastIndexByte(text, '\n') + 1
	beginsLine := (lineStart > 0 || previous.kind == 0) && strings.TrimSpace(text[lineStart:]) == ""
	if next.isBlock() && next.before == "" && beginsLine {
		text = text[:lineStart]
	}
	if previous.after == "-" {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
	}
	if previous.isBlock() && previous.after == "" && previous.keyword() != "raw" {
		text = strings.TrimPrefix(text, "\n")
	}
	if text != "" {
		fmt.Fprintf(&f.code, "{{ plumb_texts[%d] }}", len(f.texts))
		f.texts = append(f.texts, text)
	}
	if newlines != "" {
		f.code.WriteString("{#" + newlines + "#}")
	}
}

func (t tag) isBlock() bool { return t.kind == '%' || t.kind == '#' }

var firstWord = regexp.MustCompile(`^\s*(\w*)`)

// keyword returns the first word of a statement, or "".
func (t tag) keyword() string {
	if t.kind != '%' {
		return ""
	}
	return firstWord.FindStringSubmatch(t.code)[1]
}

func (f *plainForm) addTag(t tag) {
	keyword := t.keyword()
	switch {
	case t.kind == '#' || keyword == "raw" || keyword == "endraw":
		f.code.WriteString("{#" + strings.Repeat("\n", strings.Count(t.code, "\n")) + "#}")
	case t.kind == '{':
		f.code.WriteString("{{ " + plainCode(t.code) + " }}")
	default:
		f.code.WriteString("{% " + plainCode(t.code) + " %}")
	}
	switch keyword {
	case "for":
		f.addCharge(1)
	case "macro":
		f.addCharge(macroSteps)
	}
}

// addCharge adds a statement that counts steps against the budget. At the top of
// each loop and macro, it ends a template that would run on for ever.
func (f *plainForm) addCharge(steps int) {
	fmt.Fprintf(&f.code, "{%% set plumb_step = plumb_spend(%d) %%}", steps)
}

const (
	stringLiteral = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`
	// testWithArgument matches the tests that take one, where it has no brackets: "is sameas false".
	testWithArgument = `(\bis\s+(?:not\s+)?(?:sameas|equalto|eq|ne|[lg][te]|greaterthan|lessthan|in))` +
		`\s+([\w.]+|` + stringLiteral + `)`
)

// rewritten matches what plainCode changes, and strings, so that nothing within one is changed.
var rewritten = regexp.MustCompile(`(?s)` + stringLiteral + `|` + testWithArgument +
	`|\}|(\bdict\((?:[^()]*,)?\s*)\*\*`)

// plainCode spells an expression or a statement so that the library parses it.
func plainCode(code string) string {
	return rewritten.ReplaceAllStringFunc(code, func(match string) string {
		groups := rewritten.FindStringSubmatch(match)
		test, argument, dictCall := groups[1], groups[2], groups[3]
		switch {
		case test != "":
			return test + "(" + argument + ")"
		case dictCall != "":
			return dictCall // without its **, since mergedDict takes dictionaries as they are
		case match == "}":
			return "} " // or two would end the tag
		}
		return match
	})
}
