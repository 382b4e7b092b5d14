// Package schema turns a JSON Schema into a graph of the values to write, in
// which no logic is left: each [Value] is a plain union.
//
// Keywords are parsed into rules (keywords.go). A rule narrows a shape, which is
// one alternative of one type, to the shapes that obey it or to those that break
// it (rules.go, logic.go). What a shape asks of its members stays a list of
// subschemas until that list is expanded in its turn, so recursion ends at a
// list that was met before (expand.go).
package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// Unbounded is the Max of what has no upper bound.
const Unbounded = math.MaxInt32

// The limits of a schema.
const (
	MaxBytes        = 1 << 20
	MaxDepth        = 200 // of the JSON document, and of subschemas applied to one value
	MaxAlternatives = 256 // for one value
	MaxUnrequired   = 32  // by which minProperties may exceed the required properties
)

// A Value is the union of its alternatives.
type Value struct {
	Words   []string // JSON texts of scalars, sorted
	Texts   []Text
	Arrays  []*Array
	Objects []*Object

	// Where names the schema of the value, and Why the keyword that left it no alternative.
	Where func() string
	Why   string
}

// A Text is a set of strings or numbers, of Min to Max code points.
type Text struct {
	DFA      *regular.DFA
	Min, Max int
	Quoted   bool
	// AnyEscape lets a string have escapes that [Quote] would not write. A key has
	// none, so that keys are equal just when their texts are.
	AnyEscape bool
}

// An Array has Min to Max items: those of Prefix, and then of Rest.
type Array struct {
	Prefix   []*Value
	Rest     *Value
	Min, Max int
}

// Item returns the value at index i.
func (a *Array) Item(i int) *Value {
	if i < len(a.Prefix) {
		return a.Prefix[i]
	}
	return a.Rest
}

// An Object has Min to Max members, in order of rank.
type Object struct {
	Properties []Property // sorted by Key
	Others     []Other    // for the keys that are not among Properties
	OtherRank  int
	Min, Max   int
}

// A Property is a member that the schema names.
type Property struct {
	Key      string // as [Quote] writes it
	Value    *Value
	Required bool
	Rank     int
}

// An Other is a class of keys that share a value.
type Other struct {
	Key   Text
	Value *Value
}

// Compile returns the values of a schema, the whole document's first. It returns nil if b fails.
func Compile(b *refusal.Budget, document []byte) []*Value {
	c := &compiler{
		Budget: b, expansions: map[string]*expansion{}, values: map[string]*Value{},
		patterns: map[string]*regular.DFA{}, products: map[product]*regular.DFA{}, ranges: map[string]*regular.DFA{},
	}
	c.read(document)
	if b.Err() == nil {
		c.refuseMisplaced()
	}
	if b.Err() != nil {
		return nil
	}
	c.value([]term{{c.root, holds}})
	var values []*Value
	for i := 0; i < len(c.pending) && b.Err() == nil; i++ {
		terms := c.pending[i]
		values = append(values, c.value(terms))
		c.fill(values[i], terms)
	}
	if b.Err() != nil {
		return nil
	}
	return values
}

// value returns the Value for all of terms. It is filled later.
func (c *compiler) value(terms []term) *Value {
	terms, key := c.normalize(terms)
	v, ok := c.values[key]
	if !ok {
		v = &Value{Where: c.root.path}
		if len(terms) > 0 {
			v.Where = terms[0].schema.path
		}
		c.values[key], c.pending = v, append(c.pending, terms)
		c.Spend(256)
	}
	return v
}

func (c *compiler) fill(v *Value, terms []term) {
	e := c.expand(terms)
	v.Why = e.why
	for _, s := range e.shapes {
		if s.refused != nil && !c.empty(s) {
			c.Fail(s.refused())
		}
		switch {
		case s.refused != nil:
		case s.listed:
			for _, word := range s.words {
				if s.kind == kindString {
					word = Quote(word)
				}
				v.Words = append(v.Words, word)
			}
		case s.kind == kindArray:
			v.Arrays = append(v.Arrays, c.array(s))
		case s.kind == kindObject:
			v.Objects = append(v.Objects, c.object(s, v))
		case !slices.Contains(v.Texts, s.text()):
			v.Texts = append(v.Texts, s.text())
		}
	}
	slices.Sort(v.Words)
	v.Words = slices.Compact(v.Words)
}

func (c *compiler) array(s shape) *Array {
	a := &Array{Min: s.min, Max: s.max}
	for i := range s.prefixLen() {
		a.Prefix = append(a.Prefix, c.value(s.item(i)))
	}
	a.Rest = c.value(s.item(len(a.Prefix)))
	return a
}

func (c *compiler) object(s shape, v *Value) *Object {
	o := &Object{Min: s.min, Max: s.max, OtherRank: len(s.order)}
	required, rank := map[string]bool{}, map[string]int{}
	for _, name := range s.required {
		required[name] = true
	}
	for i, name := range s.order {
		rank[name] = i - o.OtherRank
	}
	switch {
	case s.min > len(required) && s.order != nil:
		c.Fail(refusal.Because(refusal.ErrUnsupported, "minProperties beside propertyOrdering, in %s", v.Where()))
	case s.min > len(required)+MaxUnrequired:
		c.Fail(refusal.Because(refusal.ErrTooLarge,
			"minProperties is more than %d above the required properties, in %s", MaxUnrequired, v.Where()))
	}
	keys := c.keys(s)
	for _, name := range s.names() {
		if !c.Spend(64 + len(name)) {
			return o
		}
		terms := c.property(s, name)
		if !slices.ContainsFunc(keys, func(k shape) bool { return k.has(name) }) {
			terms = []term{{nothing, holds}}
		}
		property := Property{Quote(name), c.value(terms), required[name], o.OtherRank + rank[name]}
		o.Properties = append(o.Properties, property)
	}
	slices.SortFunc(o.Properties, func(a, b Property) int { return cmp.Compare(a.Key, b.Key) })
	for _, class := range c.keyClasses(s, keys) {
		key := Text{DFA: class.keys.dfa, Min: class.keys.min, Max: class.keys.max, Quoted: true}
		o.Others = append(o.Others, Other{key, c.value(class.terms)})
	}
	return o
}

// Escape returns the escape sequence by which r is written in a string, or ""
// if r is written as it is. These are the choices of ECMA-262's JSON.stringify.
func Escape(r rune) string {
	const digits = "0123456789abcdef"
	if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
		return `\` + `"\bfnrt`[i:i+1]
	}
	if r < ' ' {
		return `\u00` + string([]byte{digits[r>>4], digits[r&15]})
	}
	return ""
}

// Quote returns s as a JSON string.
func Quote(s string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range s {
		if escape := Escape(r); escape != "" {
			out.WriteString(escape)
		} else {
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}
