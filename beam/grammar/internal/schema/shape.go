package schema

import (
	"slices"
	"unicode/utf8"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// A kind is a type of JSON.
type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindNumber
	kindString
	kindArray
	kindObject
	kinds
)

var kindNames = [kinds]string{"null", "boolean", "number", "string", "array", "object"}

// A shape is a set of values of one kind. Shapes share their slices, which never change.
type shape struct {
	kind     kind
	min, max int // of code points, items or members

	// A scalar is one of words if it is listed, and else what dfa accepts.
	listed bool
	words  []string
	dfa    *regular.DFA

	items []signed[*itemsRule]

	members  []signed[*membersRule]
	required []string
	keys     []term
	order    []string

	// refused is set if the shape holds too much, for want of a way to enforce a keyword.
	refused func() error
}

// signed is a rule for members or items, and the sign with which its schemas apply.
type signed[R any] struct {
	rule R
	sign sign
}

// with appends to a slice that may be shared.
func with[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// allShapes returns the shapes of every value.
func allShapes() []shape {
	return []shape{
		{kind: kindNull, listed: true, words: []string{"null"}, max: Unbounded},
		{kind: kindBoolean, listed: true, words: []string{"false", "true"}, max: Unbounded},
		{kind: kindNumber, dfa: regular.Number(), max: Unbounded},
		{kind: kindString, dfa: regular.Any, max: Unbounded},
		{kind: kindArray, max: Unbounded},
		{kind: kindObject, max: Unbounded},
	}
}

func (s shape) text() Text {
	return Text{DFA: s.dfa, Min: s.min, Max: s.max, Quoted: s.kind == kindString, AnyEscape: s.dfa == regular.Any}
}

// has reports whether a scalar shape holds word.
func (s shape) has(word string) bool {
	if s.listed {
		_, ok := slices.BinarySearch(s.words, word)
		return ok
	}
	n := utf8.RuneCountInString(word)
	return s.min <= n && n <= s.max && s.dfa.Match(word)
}

// filter returns a listed shape with the words that keep allows, if there are any.
func (c *compiler) filter(s shape, keep func(word string) bool) []shape {
	s.words = slices.DeleteFunc(slices.Clone(s.words), func(w string) bool { return !c.Spend(8+len(w)) || !keep(w) })
	if len(s.words) == 0 {
		return nil
	}
	return []shape{s}
}

type product struct {
	x, y *regular.DFA
	in   bool
}

// cut returns the part of a scalar shape that is in d, or the part that is not.
func (c *compiler) cut(s shape, d *regular.DFA, in bool) []shape {
	if s.listed {
		return c.filter(s, func(w string) bool { return d.Match(w) == in })
	}
	key := product{s.dfa, d, in}
	switch {
	case c.products[key] != nil:
	case s.dfa == regular.Number() && in && d.Builtin: // the other spellings are parts of Number
		c.products[key] = d
	case in:
		c.products[key] = regular.Intersect(c.Budget, s.dfa, d)
	default:
		c.products[key] = regular.Subtract(c.Budget, s.dfa, d)
	}
	s.dfa = c.products[key]
	if s.dfa.Empty() {
		return nil
	}
	return []shape{s}
}

// resize returns the part of s whose size is from least to most.
func (c *compiler) resize(s shape, least, most int) []shape {
	if s.listed {
		return c.filter(s, shape{dfa: regular.Any, min: least, max: most}.has)
	}
	s.min, s.max = max(s.min, least), min(s.max, most)
	if s.min > s.max {
		return nil
	}
	return []shape{s}
}

// prefixLen returns the index from which all items are alike.
func (s shape) prefixLen() (n int) {
	for _, items := range s.items {
		n = max(n, len(items.rule.prefix))
	}
	return min(n, s.max)
}

// item returns what s asks of the item at index i.
func (s shape) item(i int) (terms []term) {
	for _, items := range s.items {
		schema := items.rule.rest
		if i < len(items.rule.prefix) {
			schema = items.rule.prefix[i]
		}
		if schema != anything {
			terms = append(terms, term{schema, items.sign})
		}
	}
	return terms
}

// names returns the keys that s mentions.
func (s shape) names() []string {
	names := slices.Concat(s.required, s.order)
	for _, members := range s.members {
		names = append(names, members.rule.names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// property returns what s asks of the value of a key.
func (c *compiler) property(s shape, name string) (terms []term) {
	for _, members := range s.members {
		for _, schema := range c.schemasFor(members.rule, name) {
			terms = append(terms, term{schema, members.sign})
		}
	}
	return terms
}

func (c *compiler) schemasFor(r *membersRule, name string) (schemas []*node) {
	c.SpendEach(1+len(r.patterns), 4+len(name))
	if schema, ok := r.named[name]; ok {
		schemas = append(schemas, schema)
	}
	for _, pattern := range r.patterns {
		if pattern.dfa.Match(name) {
			schemas = append(schemas, pattern.schema)
		}
	}
	if schemas == nil && r.other != anything {
		return []*node{r.other}
	}
	return schemas
}

// keys returns the strings that propertyNames allows.
func (c *compiler) keys(s shape) (keys []shape) {
	for _, k := range c.expand(s.keys).shapes {
		if k.kind == kindString {
			keys = append(keys, k)
			if k.refused != nil {
				c.Fail(k.refused())
			}
		}
	}
	return keys
}

// A keyClass is a set of keys that match the same patterns.
type keyClass struct {
	keys    shape
	terms   []term
	matched bool // by a pattern of the rule at hand
}

// keyClasses divides keys by what s asks of their values, where it does not name them.
func (c *compiler) keyClasses(s shape, keys []shape) (classes []keyClass) {
	for _, k := range keys {
		if k.listed {
			k.listed, k.dfa = false, regular.Words(c.Budget, k.words)
		}
		classes = append(classes, keyClass{keys: k})
	}
	for _, members := range s.members {
		for _, pattern := range members.rule.patterns {
			var split []keyClass
			for _, class := range classes {
				for _, in := range c.cut(class.keys, pattern.dfa, true) {
					split = append(split, keyClass{in, with(class.terms, term{pattern.schema, members.sign}), true})
				}
				for _, out := range c.cut(class.keys, pattern.dfa, false) {
					split = append(split, keyClass{out, class.terms, class.matched})
				}
			}
			classes = split
			if len(classes) > MaxAlternatives {
				c.Fail(refusal.Because(refusal.ErrTooLarge,
					"patternProperties makes more than %d classes of keys", MaxAlternatives))
			}
			if !c.SpendEach(len(classes), 64) {
				return nil
			}
		}
		for i, class := range classes {
			classes[i].matched = false
			if !class.matched && members.rule.other != anything {
				classes[i].terms = with(class.terms, term{members.rule.other, members.sign})
			}
		}
	}
	return classes
}
