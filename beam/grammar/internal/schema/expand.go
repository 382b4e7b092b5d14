package schema

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// A term asks for one side of a schema.
type term struct {
	schema *node
	sign   sign
}

// An expansion holds the shapes that meet a list of terms.
type expansion struct {
	shapes []shape
	why    string // the keyword that left none
	done   bool
}

// maxProof is how many levels down a value is searched for a proof that it cannot exist.
const maxProof = 6

type compiler struct {
	*refusal.Budget
	root   *node
	draft  int
	index  map[string]*node // resources and anchors, by address
	lastID int

	depth int    // of apply, within one expansion
	proof int    // of none
	why   string // the keyword that last left no shape

	expansions map[string]*expansion
	values     map[string]*Value
	pending    [][]term

	patterns, ranges map[string]*regular.DFA
	products         map[product]*regular.DFA
}

func (c *compiler) trivial(schema *node) bool { return len(c.parse(schema).rules) == 0 }

// normalize returns terms in a standard form, and a key for them. Those with
// the sign mayHold come last, so that they narrow what the others would give alone.
func (c *compiler) normalize(terms []term) (normal []term, key string) {
	for _, t := range terms {
		for hops := 0; c.parse(t.schema).target != nil && hops < MaxDepth && c.Spend(1); hops++ {
			t.schema = t.schema.target
		}
		if c.Spend(16) && (t.sign == fails || !c.trivial(t.schema)) {
			normal = append(normal, t)
		}
	}
	slices.SortFunc(normal, func(a, b term) int {
		return cmp.Or(cmp.Compare(a.sign, b.sign), cmp.Compare(a.schema.id, b.schema.id))
	})
	normal = slices.Compact(normal)
	var packed []byte
	for _, t := range normal {
		packed = append(binary.AppendUvarint(packed, uint64(t.schema.id)), byte(t.sign))
	}
	return normal, string(packed)
}

// expand returns the shapes that meet all of terms. The result is not done if
// they are being expanded already.
func (c *compiler) expand(terms []term) *expansion {
	terms, key := c.normalize(terms)
	if e, ok := c.expansions[key]; ok {
		return e
	}
	e, depth, why := &expansion{}, c.depth, c.why
	c.expansions[key], c.depth, c.why = e, 0, ""
	shapes := allShapes()
	for _, t := range terms {
		shapes = c.apply(shapes, t)
	}
	*e = expansion{shapes, c.why, true}
	c.depth, c.why = depth, why
	return e
}

// apply returns the parts of shapes that meet t.
func (c *compiler) apply(shapes []shape, t term) []shape {
	c.depth++
	defer func() { c.depth-- }()
	if c.depth > MaxDepth {
		c.Fail(refusal.Because(refusal.ErrTooLarge,
			"references go round in a circle, or more than %d deep, in %s", MaxDepth, t.schema.path()))
	}
	if !c.Spend(8) || len(shapes) == 0 {
		return nil
	}
	if t.sign == fails {
		return c.each(shapes, func(s shape) []shape { return c.exclude(s, t.schema) })
	}
	for _, k := range c.parse(t.schema).rules {
		shapes = c.each(shapes, func(s shape) []shape { return k.rule.obey(c, s, t.sign) })
		if len(shapes) == 0 {
			if k.name != "$ref" && k.name != "allOf" || c.why == "" {
				c.why = k.name
			}
			break
		}
	}
	return shapes
}

// exclude returns the part of s that fails a schema.
func (c *compiler) exclude(s shape, schema *node) (shapes []shape) {
	if !slices.ContainsFunc(c.apply([]shape{s}, term{schema, mayHold}), func(s shape) bool { return !c.empty(s) }) {
		return []shape{s}
	}
	for _, k := range c.parse(schema).rules {
		shapes = c.union(shapes, slices.DeleteFunc(k.rule.violate(c, s), c.empty))
	}
	return shapes
}

// each returns the union of what narrow makes of each shape.
func (c *compiler) each(shapes []shape, narrow func(shape) []shape) (narrowed []shape) {
	for _, s := range shapes {
		if !c.Spend(32) {
			return nil
		}
		narrowed = c.union(narrowed, narrow(s))
	}
	return narrowed
}

// union adds more to shapes. Lists of words are joined, so that any number of constants is one alternative.
func (c *compiler) union(shapes, more []shape) []shape {
	for _, s := range more {
		i := -1
		if s.listed && s.refused == nil {
			i = slices.IndexFunc(shapes, func(t shape) bool { return t.listed && t.refused == nil && t.kind == s.kind })
		}
		if i < 0 {
			shapes = append(shapes, s)
		} else if c.SpendEach(len(shapes[i].words)+len(s.words), 4) {
			words := slices.Concat(shapes[i].words, s.words)
			slices.Sort(words)
			shapes[i].words = slices.Compact(words)
		}
	}
	if len(shapes) > MaxAlternatives {
		c.Fail(refusal.Because(refusal.ErrTooLarge,
			"anyOf, oneOf, not, if or dependencies give one value more than %d alternatives", MaxAlternatives))
		return nil
	}
	return shapes
}

// empty reports whether s can be shown to hold no value. An empty scalar is never made.
func (c *compiler) empty(s shape) bool {
	switch s.kind {
	case kindArray:
		for i := range min(s.min, s.prefixLen()+1) {
			if c.none(s.item(i)) {
				return true
			}
		}
	case kindObject:
		return slices.ContainsFunc(s.required, func(name string) bool { return c.none(c.property(s, name)) })
	}
	return false
}

// none reports whether it can be shown that no value meets all of terms.
func (c *compiler) none(terms []term) bool {
	if c.proof >= maxProof || !c.Spend(16) {
		return false
	}
	c.proof++
	defer func() { c.proof-- }()
	e := c.expand(terms)
	return e.done && !slices.ContainsFunc(e.shapes, func(s shape) bool { return !c.empty(s) })
}
