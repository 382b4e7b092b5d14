package schema

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/regular"
)

// A sign says which side of a schema is wanted. Where validators may differ,
// holds and fails leave a value out, and mayHold keeps it.
type sign uint8

const (
	holds sign = iota
	fails
	mayHold // only ever used to prove that there is no such value
)

// A rule is what one keyword asks.
type rule interface {
	// obey returns the part of s that meets the rule. The sign is holds or mayHold.
	obey(c *compiler, s shape, sg sign) []shape
	// violate returns the part of s that does not.
	violate(c *compiler, s shape) []shape
}

type typeRule struct {
	kinds   [kinds]bool
	integer bool
}

func only(k kind) (r typeRule) {
	r.kinds[k] = true
	return r
}

func (r typeRule) obey(c *compiler, s shape, _ sign) []shape {
	switch {
	case r.kinds[s.kind]:
		return []shape{s}
	case s.kind == kindNumber && r.integer:
		return c.cut(s, regular.Integer(), true)
	}
	return nil
}

func (r typeRule) violate(c *compiler, s shape) []shape {
	switch {
	case r.kinds[s.kind]:
		return nil
	case s.kind == kindNumber && r.integer:
		return multipleRule{regular.Multiples(c.Budget, big.NewRat(1, 1))}.violate(c, s)
	}
	return []shape{s}
}

// An enumRule lists scalars by kind, sorted. A number is there in its shortest
// decimal spelling, and may be there with ".0" too.
type enumRule [kinds][]string

func (r *enumRule) has(k kind, word string) bool {
	if k == kindNumber {
		word = strings.TrimSuffix(word, ".0")
	}
	_, ok := slices.BinarySearch(r[k], word)
	return ok
}

func (r *enumRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.listed {
		return c.filter(s, func(w string) bool { return r.has(s.kind, w) })
	}
	listed := s
	listed.listed, listed.words = true, r[s.kind]
	return c.filter(listed, s.has)
}

func (r *enumRule) violate(c *compiler, s shape) []shape {
	switch {
	case len(r[s.kind]) == 0:
		return []shape{s}
	case s.listed:
		return c.filter(s, func(w string) bool { return !r.has(s.kind, w) })
	case s.kind == kindString:
		return c.cut(s, regular.Words(c.Budget, r[kindString]), false)
	}
	shapes := c.cut(s, regular.Decimal(), true)
	for _, word := range r[kindNumber] {
		x, _ := new(big.Rat).SetString(word)
		below, above := c.span(boundRule{x, true, true}.safe()), c.span(boundRule{x, false, true}.safe())
		near := regular.Subtract(c.Budget, regular.Subtract(c.Budget, regular.Decimal(), below), above)
		shapes = c.each(shapes, func(s shape) []shape { return c.cut(s, near, false) })
	}
	return shapes
}

type sizeRule struct {
	kind     kind
	min, max int
}

func (r sizeRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.kind != r.kind {
		return []shape{s}
	}
	return c.resize(s, r.min, r.max)
}

func (r sizeRule) violate(c *compiler, s shape) []shape {
	if s.kind != r.kind {
		return nil
	}
	shapes := c.resize(s, 0, r.min-1)
	if r.max < Unbounded {
		shapes = append(shapes, c.resize(s, r.max+1, Unbounded)...)
	}
	return shapes
}

type boundRule struct {
	limit            *big.Rat
	upper, exclusive bool
}

// safe returns a bound that still holds once a number is rounded to a float64.
func (r boundRule) safe() boundRule {
	toward := math.Inf(1)
	if r.upper {
		toward = math.Inf(-1)
	}
	limit, _ := r.limit.Float64()
	next := math.Nextafter(limit, toward)
	if !r.exclusive || limit == 0 || math.IsInf(limit, 0) || math.IsInf(next, 0) {
		return r
	}
	x, _ := new(big.Rat).SetString(strconv.FormatFloat(next, 'g', -1, 64))
	return boundRule{x, r.upper, false}
}

// span returns the automaton of the numbers within a bound.
func (c *compiler) span(r boundRule) *regular.DFA {
	key := fmt.Sprint(r.limit, r.upper, r.exclusive)
	if c.ranges[key] == nil {
		c.ranges[key] = regular.Compare(c.Budget, r.limit, func(order int) bool {
			return order == 0 && !r.exclusive || order != 0 && r.upper == (order < 0)
		})
	}
	return c.ranges[key]
}

func (r boundRule) obey(c *compiler, s shape, sg sign) []shape {
	if s.kind != kindNumber {
		return []shape{s}
	}
	if sg == holds {
		r = r.safe()
	}
	return c.cut(s, c.span(r), true)
}

func (r boundRule) violate(c *compiler, s shape) []shape {
	if s.kind != kindNumber {
		return nil
	}
	return boundRule{r.limit, !r.upper, !r.exclusive}.obey(c, s, holds)
}

type multipleRule struct{ multiples *regular.DFA }

func (r multipleRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.kind != kindNumber {
		return []shape{s}
	}
	return c.cut(s, r.multiples, true)
}

func (r multipleRule) violate(c *compiler, s shape) []shape {
	if s.kind != kindNumber {
		return nil
	}
	// A longer number may be a multiple once it is rounded to a float64.
	const exactDigits = 15
	shapes := c.each(c.cut(s, regular.Decimal(), true), func(s shape) []shape { return c.cut(s, r.multiples, false) })
	return c.each(shapes, func(s shape) []shape { return c.resize(s, 0, exactDigits) })
}

type patternRule struct{ dfa *regular.DFA }

func (r patternRule) obey(c *compiler, s shape, _ sign) []shape {
	if s.kind != kindString {
		return []shape{s}
	}
	return c.cut(s, r.dfa, true)
}

func (r patternRule) violate(c *compiler, s shape) []shape {
	if s.kind != kindString {
		return nil
	}
	return c.cut(s, r.dfa, false)
}

type formatRule regular.Format

func (r formatRule) obey(c *compiler, s shape, sg sign) []shape {
	switch {
	case s.kind != kindString:
		return []shape{s}
	case sg == mayHold:
		return c.cut(s, r.Possible(), true)
	case r.MaxLen > 0:
		return c.each(c.resize(s, 0, r.MaxLen), func(s shape) []shape { return c.cut(s, r.Sure(), true) })
	}
	return c.cut(s, r.Sure(), true)
}

func (r formatRule) violate(c *compiler, s shape) []shape {
	return patternRule{r.Possible()}.violate(c, s)
}

// A refusedRule cannot be enforced on values of some types, from some size on.
type refusedRule struct {
	types    typeRule
	fromSize int
	err      func() error
}

func (r refusedRule) obey(c *compiler, s shape, sg sign) []shape {
	if sg == mayHold || !r.types.kinds[s.kind] {
		return []shape{s}
	}
	return append(c.resize(s, 0, r.fromSize-1), r.violate(c, s)...)
}

func (r refusedRule) violate(c *compiler, s shape) []shape {
	if !r.types.kinds[s.kind] {
		return nil
	}
	s.refused = r.err
	return c.resize(s, r.fromSize, Unbounded)
}
