package schema

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// A keyword is a rule, and its name for messages.
type keyword struct {
	name string
	rule rule
}

// keywords lists all that constrain a value, in the order of application: the
// choices come last, when there is most by which to tell their branches apart.
// Any other is an annotation.
var keywords = strings.Fields(`type const enum $ref
	minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern format
	minItems maxItems prefixItems items uniqueItems contains unevaluatedItems
	minProperties maxProperties required properties patternProperties additionalProperties
	propertyNames propertyOrdering unevaluatedProperties $dynamicRef $recursiveRef
	allOf anyOf dependencies dependentRequired dependentSchemas if not oneOf`)

// parse reads the keywords of n, once.
func (c *compiler) parse(n *node) *node {
	if n.id != 0 || c.Err() != nil {
		return n
	}
	c.lastID++
	n.id = c.lastID
	object := n.object()
	if object == nil {
		if allowed, ok := n.json.(bool); !ok {
			c.Fail(refusal.Because(refusal.ErrSyntax, "a schema is an object or a boolean, in %s", n.path()))
		} else if !allowed {
			n.rules = nothing.rules
		}
		return n
	}
	_, refers := object["$ref"]
	p := parser{compiler: c, schema: n}
	for _, name := range keywords {
		// Until draft 7, a reference stands for its whole object.
		if _, ok := object[name]; !ok || refers && c.draft <= 7 && name != "$ref" {
			continue
		}
		p.at = c.child(n, name)
		p.keyword(name)
		if c.Err() != nil {
			c.Locate(p.at.path())
			break
		}
	}
	if len(n.rules) != 1 {
		n.target = nil
	}
	return n
}

// A parser reads the keywords of one schema.
type parser struct {
	*compiler
	schema, at *node
	members    *membersRule // shared by the three keywords that make it
}

func (p *parser) add(r rule) { p.schema.rules = append(p.schema.rules, keyword{p.at.name, r}) }

// derive returns a schema that a keyword implies.
func (p *parser) derive(rules ...rule) *node {
	p.Spend(48)
	p.lastID++
	n := &node{id: p.lastID, parent: p.schema, name: p.at.name}
	for _, r := range rules {
		n.rules = append(n.rules, keyword{p.at.name, r})
	}
	return n
}

func (p *parser) keyword(name string) {
	switch name {
	case "type":
		p.add(p.types())
	case "const":
		p.add(p.enum([]any{p.at.json}))
	case "enum":
		p.add(p.enum(as[[]any](p, p.at.json, "an array")))
	case "$ref":
		p.schema.target = p.resolve(p.schema, as[string](p, p.at.json, "a string"))
		p.add(allOf{p.schema.target})
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		p.bound(name)
	case "multipleOf":
		p.multipleOf()
	case "minLength", "minItems", "minProperties":
		p.add(sizeRule{sized[name[3:]], p.count(), Unbounded})
	case "maxLength", "maxItems", "maxProperties":
		p.add(sizeRule{sized[name[3:]], 0, p.count()})
	case "pattern":
		p.pattern(as[string](p, p.at.json, "a string"))
	case "format":
		p.format(as[string](p, p.at.json, "a string"))
	case "prefixItems", "items":
		p.items(name)
	case "required":
		p.add(requiredRule(p.texts(p.at.json)))
	case "properties", "patternProperties", "additionalProperties":
		p.properties(name)
	case "propertyNames":
		p.add(keysRule{p.at})
	case "propertyOrdering":
		p.add(orderRule(p.texts(p.at.json)))
	case "allOf":
		p.add(allOf(p.list(p.at)))
	case "anyOf":
		p.add(anyOf(p.list(p.at)))
	case "oneOf":
		p.add(oneOf(p.list(p.at)))
	case "not":
		p.add(not{p.at})
	case "if":
		p.add(anyOf{p.derive(allOf{p.at, p.sibling("then")}), p.derive(not{p.at}, allOf{p.sibling("else")})})
	case "dependencies", "dependentRequired", "dependentSchemas":
		p.dependencies()
	default:
		p.unenforced(name)
	}
}

var sized = map[string]kind{"Length": kindString, "Items": kindArray, "Properties": kindObject}

// as returns a keyword's value, which must be a T.
func as[T any](p *parser, value any, what string) T {
	t, ok := value.(T)
	if !ok {
		p.Fail(refusal.Because(refusal.ErrSyntax, "expected %s", what))
	}
	return t
}

// sibling returns the schema under another keyword, which is true if there is none.
func (p *parser) sibling(name string) *node {
	if n := p.child(p.schema, name); n != nil {
		return n
	}
	return anything
}

func (p *parser) list(n *node) (schemas []*node) {
	for i := range as[[]any](p, n.json, "an array of schemas") {
		schemas = append(schemas, p.child(n, strconv.Itoa(i)))
	}
	return schemas
}

func (p *parser) texts(value any) (texts []string) {
	for _, item := range as[[]any](p, value, "an array of strings") {
		texts = append(texts, as[string](p, item, "an array of strings"))
	}
	return texts
}

// maxDigits bounds a number's text and its exponent. It leaves room for any float64.
const maxDigits = 400

func (p *parser) number(value any) *big.Rat {
	text := string(as[json.Number](p, value, "a number"))
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	e, _ := strconv.Atoi(exponent) // 0 if there is none, and the nearest int if it overflows
	if len(text) > maxDigits || e > maxDigits || e < -maxDigits {
		p.Fail(refusal.Because(refusal.ErrTooLarge, "a number has more than %d digits", maxDigits))
	}
	x := new(big.Rat)
	if p.Spend(64 + len(text) + max(e, -e)) {
		x.SetString(text)
	}
	return x
}

func (p *parser) count() int {
	x := p.number(p.at.json)
	if !x.IsInt() || x.Sign() < 0 {
		p.Fail(refusal.Because(refusal.ErrSyntax, "expected a count"))
		return 0
	}
	if x.Num().BitLen() > 31 {
		return Unbounded
	}
	return int(x.Num().Int64())
}

func (p *parser) types() (r typeRule) {
	names, ok := p.at.json.([]any)
	if !ok {
		names = []any{p.at.json}
	}
	for _, value := range names {
		name := as[string](p, value, "the name of a type")
		switch k := slices.Index(kindNames[:], name); {
		case name == "integer":
			r.integer = true
		case k < 0:
			p.Fail(refusal.Because(refusal.ErrSyntax, "there is no type %q", name))
		default:
			r.kinds[k] = true
		}
	}
	return r
}

// enum returns the rule that allows just these values.
func (p *parser) enum(values []any) rule {
	var scalars enumRule
	var choices anyOf
	for _, value := range values {
		if !p.Spend(16) {
			break
		}
		switch v := value.(type) {
		case nil:
			scalars[kindNull] = []string{"null"}
		case bool:
			scalars[kindBoolean] = append(scalars[kindBoolean], strconv.FormatBool(v))
		case string:
			scalars[kindString] = append(scalars[kindString], v)
		case json.Number:
			x := p.number(v)
			scalars[kindNumber] = append(scalars[kindNumber], regular.DecimalText(x))
			if x.IsInt() && strings.Contains(string(v), ".") {
				scalars[kindNumber] = append(scalars[kindNumber], x.FloatString(1))
			}
		case []any:
			items := &itemsRule{rest: anything}
			for _, item := range v {
				items.prefix = append(items.prefix, p.derive(p.enum([]any{item})))
			}
			choices = append(choices, p.derive(only(kindArray), sizeRule{kindArray, len(v), len(v)}, items))
		case map[string]any:
			members := &membersRule{names: (&node{json: v}).names(), named: map[string]*node{}, other: anything}
			for _, name := range members.names {
				members.named[name] = p.derive(p.enum([]any{v[name]}))
			}
			size := sizeRule{kindObject, 0, len(v)}
			choices = append(choices, p.derive(only(kindObject), size, requiredRule(members.names), members))
		}
	}
	for k := range scalars {
		slices.Sort(scalars[k])
	}
	if choices == nil {
		return &scalars
	}
	return append(choices, p.derive(&scalars))
}

func (p *parser) bound(name string) {
	upper, exclusive := strings.HasSuffix(name, "aximum"), strings.HasPrefix(name, "exclusive")
	// In draft 4, exclusiveMinimum is a switch on minimum.
	if _, isSwitch := p.at.json.(bool); isSwitch && exclusive {
		return
	}
	exclusive = exclusive || p.schema.object()["exclusiveM"+name[1:]] == true
	p.add(boundRule{p.number(p.at.json), upper, exclusive})
}

func (p *parser) multipleOf() {
	if unit := p.number(p.at.json); unit.Sign() <= 0 {
		p.Fail(refusal.Because(refusal.ErrSyntax, "expected a positive number"))
	} else {
		p.add(multipleRule{regular.Multiples(p.Budget, unit)})
	}
}

func (p *parser) automaton(pattern string) *regular.DFA {
	if p.patterns[pattern] == nil {
		p.patterns[pattern] = regular.ECMA(p.Budget, pattern)
	}
	return p.patterns[pattern]
}

func (p *parser) pattern(pattern string) {
	if uncounted, least, most, ok := regular.CountedECMA(pattern); ok {
		pattern = uncounted
		if most < 0 {
			most = Unbounded
		}
		p.add(sizeRule{kindString, least, most})
	}
	p.add(patternRule{p.automaton(pattern)})
}

func (p *parser) format(name string) {
	if format, ok := regular.Formats[name]; ok {
		p.add(formatRule(format))
		return
	}
	p.refuse(only(kindString), 0, fmt.Sprintf("format %q", name))
}

func (p *parser) items(name string) {
	_, isList := p.at.json.([]any)
	switch {
	case name == "prefixItems":
		p.add(&itemsRule{p.list(p.at), anything})
	case isList:
		p.add(&itemsRule{p.list(p.at), p.sibling("additionalItems")})
	default:
		r := &itemsRule{rest: p.at}
		if prefix, _ := p.schema.object()["prefixItems"].([]any); p.draft >= 2020 {
			r.prefix = slices.Repeat([]*node{anything}, len(prefix))
		}
		p.add(r)
	}
}

func (p *parser) properties(name string) {
	if p.members == nil {
		p.members = &membersRule{named: map[string]*node{}, other: anything, at: p.schema}
		p.add(p.members)
	}
	if name == "additionalProperties" {
		p.members.other = p.at
		return
	}
	if as[map[string]any](p, p.at.json, "an object") == nil {
		return
	}
	for _, key := range p.at.names() {
		if name == "properties" {
			p.members.names, p.members.named[key] = append(p.members.names, key), p.child(p.at, key)
		} else {
			p.members.patterns = append(p.members.patterns, keyPattern{p.automaton(key), p.child(p.at, key)})
		}
	}
}

func (p *parser) dependencies() {
	if as[map[string]any](p, p.at.json, "an object") == nil {
		return
	}
	for _, key := range p.at.names() {
		then := p.child(p.at, key)
		if _, isList := then.json.([]any); isList {
			then = p.derive(requiredRule(p.texts(then.json)))
		}
		present := p.derive(only(kindObject), requiredRule{key})
		p.add(anyOf{p.derive(not{present}), p.derive(allOf{present, then})})
	}
}

// unenforced reads the keywords that need more than an automaton and a stack.
// They are refused where they would have a say.
func (p *parser) unenforced(name string) {
	switch name {
	case "uniqueItems":
		if as[bool](p, p.at.json, "a boolean") {
			p.refuse(only(kindArray), 2, name)
		}
	case "contains":
		p.refuse(only(kindArray), 0, name)
	case "unevaluatedItems", "unevaluatedProperties":
		if p.at.json != true {
			p.refuse(only(sized[strings.TrimPrefix(name, "unevaluated")]), 1, name)
		}
	default:
		p.Fail(refusal.Because(refusal.ErrUnsupported, "%s", name))
	}
}

func (p *parser) refuse(types typeRule, fromSize int, what string) {
	p.add(refusedRule{types, fromSize, unsupported(what, p.schema)})
}

// unsupported returns the error for a keyword. Most such errors are never reported.
func unsupported(what string, at *node) func() error {
	return func() error { return refusal.Because(refusal.ErrUnsupported, "%s, in %s", what, at.path()) }
}
