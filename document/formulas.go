package document

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// index matches the rest of a superscript or subscript that Unicode can spell.
var index = regexp.MustCompile(`^(?i:[-+−–,()0-9]{1,12}|n)</su[bp]>`)

func isIndex(name, rest string) bool {
	return (name == "sup" || name == "sub") && index.MatchString(head(rest))
}

var indexWriters = map[string]*strings.Replacer{
	"sup": pairwise("0123456789+-−–()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾ⁿ"),
	"sub": pairwise("0123456789+-−–()n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₍₎ₙ"),
}

func pairwise(from, to string) *strings.Replacer {
	var pairs []string
	targets := strings.Split(to, "")
	for i, character := range strings.Split(from, "") {
		pairs = append(pairs, character, targets[i])
	}
	return strings.NewReplacer(pairs...)
}

// indexText returns the content of a sup or sub element in raised or lowered characters.
func indexText(name, content string) string { return indexWriters[name].Replace(content) }

// mathOperators has, for each layout of MathML, what is written between its arguments on one line.
var mathOperators = map[string][]string{
	"mfrac": {"/"}, "msup": {"^"}, "msub": {"_"}, "msubsup": {"_", "^"},
	"munder": {"_"}, "munderover": {"_", "^"}, "mroot": {"^1/"},
}

// A mathNode is an open element of MathML, with the text of its children.
type mathNode struct {
	name     string
	children []string
}

// linearMath returns MathML as one line of text, such as x^2 or (a+b)/2.
func (b *builder) linearMath(markup string) string {
	const deepest = 32 // beyond this, layouts are ignored
	stack := []mathNode{{}}
	add := func(text string) {
		b.spend(anchorCost)
		top := &stack[len(stack)-1]
		top.children = append(top.children, text)
	}
	pop := func() {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		add(top.text())
	}
	z := html.NewTokenizer(strings.NewReader(markup))
	for token := z.Next(); token != html.ErrorToken; token = z.Next() {
		if token == html.TextToken {
			if text := strings.Join(strings.Fields(string(z.Text())), " "); text != "" {
				add(text)
			}
			continue
		}
		name, _ := z.TagName()
		if token == html.StartTagToken && len(stack) < deepest {
			stack = append(stack, mathNode{name: string(name)})
		} else if token == html.EndTagToken && len(stack) > 1 && stack[len(stack)-1].name == string(name) {
			pop()
		}
	}
	for len(stack) > 1 {
		pop()
	}
	return stack[0].text()
}

func (n mathNode) text() string {
	operators := mathOperators[n.name]
	switch {
	case strings.HasPrefix(n.name, "annotation") || n.name == "mphantom":
		return ""
	case n.name == "msqrt":
		return "√" + grouped(strings.Join(n.children, ""))
	case n.name == "mtr" || n.name == "mtable":
		return strings.Join(n.children, " ")
	case operators == nil || len(n.children) != len(operators)+1:
		return strings.Join(n.children, "")
	}
	var text strings.Builder
	text.WriteString(grouped(n.children[0]))
	for i, operator := range operators {
		text.WriteString(operator + grouped(n.children[i+1]))
	}
	return text.String()
}

// grouped puts an argument in parentheses if it holds an operator.
func grouped(argument string) string {
	if utf8.RuneCountInString(argument) > 1 && strings.ContainsAny(argument, "+-−±×·⋅/ ") {
		return "(" + argument + ")"
	}
	return argument
}
