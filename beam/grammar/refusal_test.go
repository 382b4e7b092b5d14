package grammar

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func repeat(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(parts, ",")
}

func checkRefusal(t *testing.T, compile func() (*Grammar, error), want error, names string) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := compile()
	runtime.ReadMemStats(&after)
	if !errors.Is(err, want) || !strings.Contains(err.Error(), names) {
		t.Errorf("got %.300v, want %q with %q", err, want, names)
	}
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 512 {
		t.Errorf("the refusal allocated %d MiB", allocated)
	}
}

func TestSchemaRefusals(t *testing.T) {
	v := byteVocabulary(t)
	for _, c := range []struct {
		schema string
		want   error
		names  string
	}{
		{``, ErrSyntax, "not JSON"},
		{`{} {}`, ErrSyntax, "not JSON"},
		{"{\"const\":\"\xe9\"}", ErrSyntax, "UTF-8"},
		{`{"properties":{"a":{"type":"text"}}}`, ErrSyntax, `"text", in #/properties/a/type`},
		{`{"items":3}`, ErrSyntax, "#/items"},
		{`{"minLength":-1}`, ErrSyntax, "minLength"},
		{`{"pattern":"[a"}`, ErrSyntax, "#/pattern"},
		{`{"$ref":"#/$defs/none"}`, ErrSyntax, "#/$defs/none"},

		{`{"name":"pet","strict":true,"schema":{"type":"object","properties":{"a":{"type":"null"}}}}`, ErrSyntax, "at #/schema:"},
		{`{"name":"feed","description":"Feed it.","parameters":{"type":"object"}}`, ErrSyntax, "at #/parameters:"},
		{`{"type":"json_schema","json_schema":{"schema":{"required":["a"]}}}`, ErrSyntax, "at #/json_schema/schema:"},
		{`[{"type":"function","function":{"parameters":{"type":"object"}}}]`, ErrSyntax, "at #/0/function/parameters:"},
		{`{"$defs":{"Pet":{"type":"object"}}}`, ErrSyntax, "at #/$defs/Pet:"},
		{`{"animal":"string"}`, ErrSyntax, `"properties": {"animal": {"type"`},
		{`{"title":"string"}`, ErrSyntax, `"properties": {"title": {"type"`},
		{`{"type":"text"}`, ErrSyntax, `no type "text"`},

		{`{"$ref":"https://example.org/schema.json"}`, ErrUnsupported, "not fetched"},
		{`{"$ref":"other.json#/a"}`, ErrUnsupported, "other.json"},
		{`{"properties":{"tags":{"uniqueItems":true}}}`, ErrUnsupported, "uniqueItems, in #/properties/tags"},
		{`{"contains":{"const":1}}`, ErrUnsupported, "contains"},
		{`{"unevaluatedProperties":false}`, ErrUnsupported, "unevaluatedProperties"},
		{`{"$dynamicRef":"#a"}`, ErrUnsupported, "$dynamicRef"},
		{`{"format":"phone"}`, ErrUnsupported, `format "phone"`},
		{`{"pattern":"^(?!a)"}`, ErrUnsupported, "look-around"},
		{`{"pattern":"(a)\\1"}`, ErrUnsupported, "back-reference"},
		{`{"not":{"items":{"type":"null"}}}`, ErrUnsupported, "items that not"},
		{`{"$schema":"http://json-schema.org/draft-03/schema#"}`, ErrUnsupported, "draft 3"},

		{`false`, ErrUnsatisfiable, "false"},
		{`{"type":"integer","minimum":1.2,"maximum":1.8}`, ErrUnsatisfiable, "maximum leaves no value"},
		{`{"type":"object","required":["a"],"properties":{"a":{"type":"string","enum":[1]}}}`, ErrUnsatisfiable, `"a" is required, and there enum`},
		{`{"type":"object","required":["a"],"properties":{"a":{"$ref":"#"}}}`, ErrUnsatisfiable, "requires itself"},
		{`{"type":"string","format":"date","maxLength":9}`, ErrUnsatisfiable, "lengths"},
		{`{"type":"object","minProperties":3,"propertyNames":{"enum":["a","b"]}}`, ErrUnsatisfiable, "minProperties"},

		{`{"title":"` + strings.Repeat("a", 1<<20) + `"}`, ErrTooLarge, "bytes"},
		{strings.Repeat(`{"items":`, 300) + `{}` + strings.Repeat(`}`, 300), ErrTooLarge, "deep"},
		{strings.Repeat(`[`, 100_000), ErrTooLarge, "deep"},
		{`{"$ref":"#"}`, ErrTooLarge, "circle"},
		{`{"minimum":1e999999999999999999999}`, ErrTooLarge, "digits"},
		{`{"multipleOf":123456789}`, ErrTooLarge, "states"},
		{`{"minLength":1000000000}`, ErrTooLarge, "steps"},
		{`{"minItems":1000000000}`, ErrTooLarge, "shortest value"},
		{`{"minProperties":1000}`, ErrTooLarge, "minProperties"},
		{`{"pattern":"a.{40}$"}`, ErrTooLarge, "#/pattern"},
		{`{"dependentRequired":{` + repeat(40, `"a%d":["b%d"]`) + `}}`, ErrTooLarge, "alternatives"},
		{`{"$ref":"#/0",` + repeat(60, `"%d":{"allOf":[{"$ref":"#/%[2]d"},{"$ref":"#/%[2]d"}]}`) + `,"60":{}}`, ErrTooLarge, "steps"},
		{`{"$ref":"#/0",` + repeat(60, `"%d":{"type":"array","minItems":2,"items":{"$ref":"#/%d"}}`) + `,"60":{}}`, ErrTooLarge, "shortest value"},
		{`{"patternProperties":{` + repeat(30, `"%dx%d":{"type":"null"}`) + `}}`, ErrTooLarge, ""},
		{`{"oneOf":[` + repeat(10_000, `{"minimum":%d,"maximum":%d}`) + `],"type":"number"}`, ErrTooLarge, ""},
	} {
		t.Run(fmt.Sprintf("%.60s", c.schema), func(t *testing.T) {
			checkRefusal(t, func() (*Grammar, error) { return Schema(v, []byte(c.schema)) }, c.want, c.names)
		})
	}
}

func TestASchemaMayAllowAnyValue(t *testing.T) {
	for _, schema := range []string{`true`, `{}`, `{"$comment":"","description":"Any value.","examples":[]}`} {
		if g, err := Schema(byteVocabulary(t), []byte(schema)); err != nil || !accepts(g, `[1]`) {
			t.Errorf("%s does not allow [1]: %v", schema, err)
		}
	}
}

func TestPatternRefusals(t *testing.T) {
	v := byteVocabulary(t)
	for _, c := range []struct {
		pattern string
		want    error
		names   string
	}{
		{`a(`, ErrSyntax, "missing closing )"},
		{`a^b`, ErrUnsatisfiable, "no text matches"},
		{`\x{d800}`, ErrUnsatisfiable, "no text matches"},
		{`[ab]*a[ab]{30}`, ErrTooLarge, "states"},
		{`(a{1000}){1000}`, ErrTooLarge, "1000"},
		{strings.Repeat(`a{1000}`, 200), ErrTooLarge, "parts"},
		{strings.Repeat(`a`, 40_000), ErrTooLarge, "bytes"},
		{`x\pL{1000}`, ErrTooLarge, "steps"},
	} {
		t.Run(fmt.Sprintf("%.60s", c.pattern), func(t *testing.T) {
			checkRefusal(t, func() (*Grammar, error) { return Regexp(v, c.pattern) }, c.want, c.names)
		})
	}
}

func TestWhatTheVocabularyCannotWrite(t *testing.T) {
	v := vocabularyOf(t, true, " ", `"`, "a", ":", "1", "ód", "z", " D", "í")
	checkRefusal(t, func() (*Grammar, error) { return Schema(v, []byte(`{"type":"object"}`)) }, ErrUnwritable, "'{'")
	checkRefusal(t, func() (*Grammar, error) { return Regexp(v, `aŁódź`) }, ErrUnwritable, "'Ł'")

	// A choice that cannot be finished is never begun.
	g, err := Regexp(v, `Díaz|aŁódź`)
	if err != nil {
		t.Fatal(err)
	}
	if first := tokensOf(g.Constraint().Mask(nil, 100)); len(first) != 1 || g.decode(first) != "D" {
		t.Errorf("the first tokens are %v", first)
	}
}

func TestVocabularyNeedsAnEndToken(t *testing.T) {
	for _, ends := range [][]int{nil, {-1}, {1}} {
		if _, err := NewVocabulary([][]byte{nil}, VocabularyOptions{EOS: ends}); err == nil {
			t.Errorf("EOS %v was taken", ends)
		}
	}
}
