package document

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A pluralRule is the Plural-Forms line of a PO file, and what follows from it.
type pluralRule struct {
	text     string
	forms    int
	singular int  // the form for 1, or -1 if there is no other
	onlyOne  bool // whether no other number has that form
}

const (
	twoForms = "nplurals=2; plural=(n != 1);"
	fewIn    = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
)

// pluralRules has gettext's rules, with their languages, for those that do not have twoForms.
var pluralRules = map[string]string{
	"nplurals=1; plural=0;": "bo dz id ig ja jv km ko lo ms my su th to vi wo yo yue zh",

	"nplurals=2; plural=(n > 1);":                "ak am as bn fa fr gu hi hy kn ln mg oc pa pt-br si ti wa zu",
	"nplurals=2; plural=(n%10!=1 || n%100==11);": "is mk",

	"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : " + fewIn + " ? 1 : 2);":                      "be bs hr ru sr uk",
	"nplurals=3; plural=(n==1 ? 0 : " + fewIn + " ? 1 : 2);":                                      "pl",
	"nplurals=3; plural=(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2);":                                       "cs sk",
	"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2);":                             "lv",
	"nplurals=3; plural=(n==1 ? 0 : n==0 || (n%100>0 && n%100<20) ? 1 : 2);":                      "ro",
	"nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2);": "lt",

	"nplurals=4; plural=(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3);":                  "dsb hsb sl",
	"nplurals=4; plural=(n==1 || n==11 ? 0 : n==2 || n==12 ? 1 : n>2 && n<20 ? 2 : 3);":                 "gd",
	"nplurals=4; plural=(n==1 ? 0 : n==0 || (n%100>1 && n%100<11) ? 1 : n%100>10 && n%100<20 ? 2 : 3);": "mt",

	"nplurals=5; plural=(n==1 ? 0 : n==2 ? 1 : n>=3 && n<=6 ? 2 : n>=7 && n<=10 ? 3 : 4);":                 "ga",
	"nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n==3 ? 3 : n==6 ? 4 : 5);":                       "cy",
	"nplurals=6; plural=(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5);": "ar",
}

func pluralRuleOf(language string) pluralRule {
	tag := strings.ToLower(strings.ReplaceAll(language, "_", "-"))
	text := twoForms
	for rule, languages := range pluralRules {
		if list := strings.Fields(languages); slices.Contains(list, tag) || slices.Contains(list, primaryLanguage(tag)) {
			text = rule
		}
	}
	rule, _ := parsePluralRule(text)
	return rule
}

var (
	pluralForms = regexp.MustCompile(`^nplurals\s*=\s*([1-9])\s*;\s*plural\s*=([^;]{1,500});?$`)
	pluralToken = regexp.MustCompile(`[0-9]+|[=!<>]=|&&|\|\||\S`)
)

// parsePluralRule reports false for a rule that is not valid, such as a template's "nplurals=INTEGER".
func parsePluralRule(text string) (pluralRule, bool) {
	match := pluralForms.FindStringSubmatch(text)
	if match == nil {
		return pluralRule{}, false
	}
	rule := pluralRule{text: text, forms: int(match[1][0] - '0'), onlyOne: true}
	tokens := pluralToken.FindAllString(match[2], -1)
	rule.singular = pluralForm(tokens, 1)
	const largest = 200 // rules look at the last two digits
	for n := range largest {
		form := pluralForm(tokens, n)
		if form < 0 || form >= rule.forms {
			return pluralRule{}, false
		}
		rule.onlyOne = rule.onlyOne && (n == 1 || form != rule.singular)
	}
	if rule.forms == 1 {
		rule.singular = -1
	}
	return rule, true
}

// pluralForm evaluates an expression of C in n. It returns -1 if the tokens are not one.
func pluralForm(tokens []string, n int) int {
	e := evaluator{tokens: tokens, n: n}
	form := e.conditional()
	if e.failed || len(e.tokens) > 0 {
		return -1
	}
	return form
}

// An evaluator computes an expression as it parses it.
type evaluator struct {
	tokens []string
	n      int
	failed bool
}

// take consumes the next token if it is one of those wanted, and returns it or "".
func (e *evaluator) take(wanted ...string) string {
	if len(e.tokens) == 0 || !slices.Contains(wanted, e.tokens[0]) {
		return ""
	}
	token := e.tokens[0]
	e.tokens = e.tokens[1:]
	return token
}

func (e *evaluator) expect(token string) {
	if e.take(token) == "" {
		e.failed = true
	}
}

func (e *evaluator) conditional() int {
	condition := e.binary(0)
	if e.take("?") == "" {
		return condition
	}
	yes := e.conditional()
	e.expect(":")
	no := e.conditional()
	if condition != 0 {
		return yes
	}
	return no
}

// precedence lists the binary operators, from those that bind least.
var precedence = [][]string{{"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"}}

func (e *evaluator) binary(level int) int {
	if level == len(precedence) {
		return e.operand()
	}
	value := e.binary(level + 1)
	for operator := e.take(precedence[level]...); operator != ""; operator = e.take(precedence[level]...) {
		value = operate(operator, value, e.binary(level+1))
	}
	return value
}

func (e *evaluator) operand() int {
	switch e.take("n", "!", "(") {
	case "n":
		return e.n
	case "!":
		return truth(e.operand() == 0)
	case "(":
		value := e.conditional()
		e.expect(")")
		return value
	}
	if len(e.tokens) == 0 {
		e.failed = true
		return 0
	}
	value, err := strconv.Atoi(e.tokens[0])
	e.tokens = e.tokens[1:]
	e.failed = e.failed || err != nil
	return value
}

func operate(operator string, a, b int) int {
	switch operator {
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "==":
		return truth(a == b)
	case "<":
		return truth(a < b)
	case ">":
		return truth(a > b)
	case "!=":
		return truth(a != b)
	case "<=":
		return truth(a <= b)
	case ">=":
		return truth(a >= b)
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "/":
		return a / max(b, 1)
	}
	return a % max(b, 1)
}

func truth(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
