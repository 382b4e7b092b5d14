package schema

import (
	"slices"

	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// An itemsRule gives the schemas of an array's first items, and of the rest.
type itemsRule struct {
	prefix []*node
	rest   *node
}

func (r *itemsRule) obey(_ *compiler, s shape, sg sign) []shape {
	if s.kind == kindArray {
		s.items = with(s.items, signed[*itemsRule]{r, sg})
	}
	return []shape{s}
}

func (r *itemsRule) violate(c *compiler, s shape) (shapes []shape) {
	if s.kind != kindArray {
		return nil
	}
	for i, schema := range r.prefix {
		if c.trivial(schema) || !c.Spend(i) {
			continue
		}
		wrong := &itemsRule{append(slices.Repeat([]*node{anything}, i), schema), anything}
		shapes = append(shapes, c.resize(wrong.obey(c, s, fails)[0], i+1, Unbounded)...)
	}
	longer := c.resize(s, len(r.prefix)+1, Unbounded)
	switch {
	case longer == nil || c.trivial(r.rest):
		return shapes
	case r.rest.json == false:
	case s.prefixLen() <= len(r.prefix) && c.none(with(s.item(len(r.prefix)), term{r.rest, mayHold})):
		// Any further item breaks the rule.
	case s.prefixLen() <= len(r.prefix) && c.none(with(s.item(len(r.prefix)), term{r.rest, fails})):
		return shapes
	default:
		longer[0].refused = unsupported("items that not, oneOf or if needs to be false", r.rest.parent)
	}
	return append(shapes, longer...)
}

// A membersRule is properties, patternProperties and additionalProperties together.
type membersRule struct {
	names    []string
	named    map[string]*node
	patterns []keyPattern
	other    *node
	at       *node
}

type keyPattern struct {
	dfa    *regular.DFA
	schema *node
}

// member returns the rule for one key.
func member(name string, schema *node) *membersRule {
	return &membersRule{names: []string{name}, named: map[string]*node{name: schema}, other: anything}
}

func (r *membersRule) obey(_ *compiler, s shape, sg sign) []shape {
	if s.kind == kindObject {
		s.members = with(s.members, signed[*membersRule]{r, sg})
	}
	return []shape{s}
}

func (r *membersRule) violate(c *compiler, s shape) (shapes []shape) {
	if s.kind != kindObject {
		return nil
	}
	both := r.obey(c, s, mayHold)[0]
	for _, name := range both.names() {
		for _, schema := range c.schemasFor(r, name) {
			if !c.trivial(schema) && c.Spend(64+len(s.required)+len(s.members)) {
				wrong := member(name, schema).obey(c, s, fails)[0]
				wrong.required = with(s.required, name)
				shapes = append(shapes, wrong)
			}
		}
	}
	// That some key of any name has a wrong value is more than a shape can say.
	if len(r.patterns) > 0 || !c.trivial(r.other) {
		open := func(class keyClass) bool { return !c.none(class.terms) }
		if slices.ContainsFunc(c.keyClasses(s, c.keys(s)), open) {
			const what = "additionalProperties or patternProperties that not, oneOf or if needs to be false"
			s.refused = unsupported(what, r.at)
			shapes = append(shapes, s)
		}
	}
	return shapes
}

type requiredRule []string

func (r requiredRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.kind == kindObject && c.SpendEach(len(s.required)+len(r), 4) {
		s.required = with(s.required, r...)
	}
	return []shape{s}
}

func (r requiredRule) violate(c *compiler, s shape) (shapes []shape) {
	for _, name := range r {
		if s.kind == kindObject && c.Spend(64+len(s.required)+len(s.members)) && !slices.Contains(s.required, name) {
			shapes = append(shapes, member(name, nothing).obey(c, s, holds)...)
		}
	}
	return shapes
}

// A keysRule is propertyNames.
type keysRule struct{ schema *node }

func (r keysRule) obey(_ *compiler, s shape, sg sign) []shape {
	if s.kind == kindObject && sg == holds {
		s.keys = with(s.keys, term{r.schema, holds})
	}
	return []shape{s}
}

func (r keysRule) violate(c *compiler, s shape) []shape {
	refused := unsupported("propertyNames that not, oneOf or if needs to be false", r.schema.parent)
	return refusedRule{only(kindObject), 1, refused}.violate(c, s)
}

// An orderRule is propertyOrdering. It says how a value is written, so no value breaks it.
type orderRule []string

func (r orderRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.kind == kindObject && c.SpendEach(len(s.order)+len(r), 4) {
		s.order = with(s.order, r...)
	}
	return []shape{s}
}

func (orderRule) violate(*compiler, shape) []shape { return nil }
