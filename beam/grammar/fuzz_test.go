package grammar

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

func checkReason(t *testing.T, err error) {
	reasons := []error{ErrSyntax, ErrUnsupported, ErrTooLarge, ErrUnsatisfiable, ErrUnwritable}
	if !slices.ContainsFunc(reasons, func(reason error) bool { return errors.Is(err, reason) }) {
		t.Fatalf("the error has no reason: %v", err)
	}
}

func FuzzRegexp(f *testing.F) {
	for _, pattern := range []string{`\d{4}-\d\d`, `(?i)yes|no`, `[^"]{2,9}`, `\bé+\B.`, `(?m)^a$\n`, `\p{Han}?`} {
		f.Add(pattern, "2024-01", uint64(1))
	}
	v := byteVocabulary(f)
	f.Fuzz(func(t *testing.T, pattern, text string, seed uint64) {
		g, err := Regexp(v, pattern)
		if err != nil {
			checkReason(t, err)
			return
		}
		// An unclosed \Q would swallow the anchor.
		if _, err := regexp.Compile(`(?:` + pattern + `)`); err != nil || g.cost(&g.start) > 300 {
			return
		}
		matches := matcher(pattern)
		if accepts(g, text) != matches(text) {
			t.Errorf("%#q on %q: want %v", pattern, text, matches(text))
		}
		if text := walk(t, g, rand.New(rand.NewPCG(seed, 0)), g.MinTokens()+int(seed%16)); !matches(text) {
			t.Errorf("%#q let %q through", pattern, text)
		}
	})
}

// manyFillers makes every ending invent many keys.
const manyFillers = `{"type":"object","minProperties":23,"required":["a"]}`

// A search for a key allocates, so the allocations count the work.
func TestManyFillersAreNotEachSearchedFor(t *testing.T) {
	g := testkit.Must(Schema(byteVocabulary(t), []byte(manyFillers)))
	allocs := testing.AllocsPerRun(1, func() { walk(t, g, rand.New(rand.NewPCG(1, 0)), g.cost(&g.start).bytes()+2) })
	if allocs > 2e6 {
		t.Errorf("one output takes %.0f allocations", allocs)
	}
}

func BenchmarkManyFillersWithNoRoom(b *testing.B) {
	v := byteVocabulary(b)
	for b.Loop() {
		g := testkit.Must(Schema(v, []byte(manyFillers)))
		walk(b, g, rand.New(rand.NewPCG(1, 0)), g.cost(&g.start).bytes()+2)
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(manyFillers, uint64(1))
	for _, c := range schemaCases {
		f.Add(c.schema, uint64(1))
	}
	v := byteVocabulary(f)
	f.Fuzz(func(t *testing.T, schema string, seed uint64) {
		g, err := Schema(v, []byte(schema))
		if err != nil {
			checkReason(t, err)
			return
		}
		if g.cost(&g.start) > 300 {
			return
		}
		text := walk(t, g, rand.New(rand.NewPCG(seed, 0)), g.cost(&g.start).bytes()+1+int(seed%32))
		if !json.Valid([]byte(text)) {
			t.Fatalf("%s wrote %q", schema, text)
		}
		// The validator reads patterns as Go does, and later keywords in an early draft as annotations.
		if strings.Contains(schema, "attern") || strings.Contains(schema, "$schema") {
			return
		}
		if validate, err := validator(schema); err == nil && validate(text) != nil {
			t.Errorf("%s wrote %s: %v", schema, text, validate(text))
		}
	})
}

func FuzzRandomSchemas(f *testing.F) {
	f.Add(uint64(1000))
	v := byteVocabulary(f)
	f.Fuzz(func(t *testing.T, seed uint64) { checkRandomSchema(t, v, seed) })
}
