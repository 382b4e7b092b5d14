package grammar

import (
	"testing"

	"github.com/plumb/plumb/internal/testkit"
)

func TestHintIsTheLongestTokenOfWhatIsForced(t *testing.T) {
	v := byteVocabulary(t)
	object := mustSchema(t, v, `{"type":"object","required":["aaaab","b"],"propertyOrdering":["aaaab","b"],
		"properties":{"aaaab":{"type":"string"},"b":{"type":"boolean"}},"additionalProperties":false}`)
	date := testkit.Must(Regexp(v, `2024-\d\d`))
	for _, c := range []struct {
		g             *Grammar
		written, want string
	}{
		{object, ``, `{"`},
		{object, `{"`, `aaaa`},
		{object, `{"aaaab`, `":`},
		{object, `{"aaaab":`, ` "`},
		{object, `{"aaaab": "`, ``},
		{object, `{"aaaab": "x",`, ` "`},
		{object, `{"aaaab": "x", "b": t`, `r`},
		{object, `{"aaaab": "x", "b": true}`, ``},
		{date, ``, `2024-`},
		{date, `2024-`, ``},
	} {
		at := c.g.Constraint()
		for _, b := range []byte(c.written) {
			at = at.Next(int(b) + 1)
		}
		got := ""
		if token := at.(*state).Hint(); token >= 0 {
			got = string(v.tokens[token])
		}
		if got != c.want {
			t.Errorf("after %s the hint is %#q, want %#q", c.written, got, c.want)
		}
	}
}
