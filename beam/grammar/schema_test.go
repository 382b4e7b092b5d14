package grammar

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

const draft4, draft7 = `"$schema":"http://json-schema.org/draft-04/schema#"`, `"$schema":"http://json-schema.org/draft-07/schema#"`

// Texts are separated by a bar between spaces. Those that are left out are invalid, or are not how values are spelled.
var schemaCases = []struct{ schema, written, leftOut string }{
	{`true`, `null | -0.5e+10 | "é\u00e9\ud83d\ude00\/" | [1, {"a": [true]}] | {"a":1,"b":{"a":2}}`,
		`nul | 01 | 1. | 1e999 | "\ud83d" | "\ude00" | "\x" | [1,] | {"a":1,"a":2} | {"a":1,"\u0061":2} | [1,  2] | [1 ,2] | 1 2`},
	{`{"type":"integer","minimum":-5,"exclusiveMaximum":120}`, `-5 | 0 | 99 | 119`, `-6 | 120 | 1000 | 1.0 | -0 | 1e1`},
	{`{"type":"number","exclusiveMinimum":0.25,"maximum":1e2}`, `0.251 | 3 | 100 | 100.000`, `0.25 | 0.2500 | 0.25000000000000000001 | 100.01 | 1e9 | -1`},
	{`{"type":"number","exclusiveMinimum":0}`, `1e-05 | 0.001 | 7E+30`, `0 | 0.0 | 0e5 | -1e-05 | -0.0`},
	{`{` + draft4 + `,"type":"number","maximum":-1.5,"exclusiveMaximum":true}`, `-1.51 | -20`, `-1.5 | -1.49 | 2`},
	{`{"type":"number","multipleOf":0.25}`, `0 | -1.75 | 3 | 2.500`, `0.1 | 0.251`},
	{`{"type":"integer","maximum":18446744073709551615,"minimum":0}`, `18446744073709551615`, `18446744073709551616`},
	{`{"type":"string","minLength":2,"maxLength":2}`, `"ab" | "😀é" | "\ud83d\ude00\n"`, `"a" | "\ud83d\ude00" | "é" | "abc"`},
	{`{"type":"string","pattern":"b\\d"}`, `"b1" | "ab12\n\""`, `"b" | "B1"`},
	{`{"type":"string","pattern":"^a|z$","minLength":3,"maxLength":4}`, `"abc" | "123z"`, `"az" | "bab" | "aaaaa" | "zz\n"`},
	{`{"type":"string","pattern":"^(aa)+$","minLength":3,"maxLength":5}`, `"aaaa"`, `"aa" | "aaa" | "aaaaaa"`},
	{`{"enum":[1.0,"a\"b",null,[1,{"k":2}],1e2]}`, `1 | 1.0 | 100 | "a\"b" | null | [1, {"k": 2}]`, `10 | "a" | [1] | [1,{"k":2,"l":3}] | false`},
	{`{"type":"string","enum":["ab","abc",3],"maxLength":2}`, `"ab"`, `"abc" | 3`},
	{`{"type":"string","format":"date"}`, `"2024-02-29" | "2000-02-29" | "1999-12-31"`, `"2023-02-29" | "1900-02-29" | "2024-04-31" | "2024-1-01"`},
	{`{"type":"string","format":"date-time"}`, `"2024-01-01T23:59:59.5+05:30"`, `"2024-01-01T24:00:00Z" | "2024-01-01T10:00:00"`},
	{`{"type":"string","format":"time"}`, `"10:00:00Z"`, `"10:00:00"`},
	{`{"type":"string","format":"duration"}`, `"P1Y2M3DT4H" | "P2W"`, `"P" | "PT" | "P1H"`},
	{`{"type":"string","format":"email"}`, `"a.b+c@example.org"`, `"a..b@example.org" | "a@" | "a"`},
	{`{"type":"string","format":"hostname"}`, `"a-b.example.org"`, `"-a.org" | "a_b"`},
	{`{"type":"string","format":"ipv4"}`, `"192.0.2.255"`, `"192.0.2.256" | "192.0.02.1"`},
	{`{"type":"string","format":"ipv6"}`, `"::" | "2001:db8::1" | "1:2:3:4:5:6:7:8" | "::ffff:192.0.2.1"`, `"1::2::3" | "1:2:3:4:5:6:7:8:9" | "1:2:3:4::5:6:7:8"`},
	{`{"type":"string","format":"uri"}`, `"https://u@example.org:80/a%20b?c=d#e" | "urn:a:b" | "file:///a"`, `"/a" | "http://a b" | "a:%2"`},
	{`{"type":"string","format":"uri-reference"}`, `"../a" | "#b" | ""`, `"\\a"`},
	{`{"type":"string","format":"uuid"}`, `"123e4567-e89b-12d3-a456-426614174000"`, `"123e4567"`},
	{`{"type":"string","format":"json-pointer"}`, `"" | "/a~0/b"`, `"a" | "/~2"`},
	{`{"type":"integer","format":"int64"}`, `5`, `"5"`},
	{`{"prefixItems":[{"type":"null"},{"type":"string"}],"items":{"type":"integer"},"type":"array","maxItems":3}`, `[] | [null] | [null,"",1]`, `[1] | [null,"",""] | [null,"",1,2]`},
	{`{` + draft7 + `,"items":[{"type":"null"}],"additionalItems":false,"type":"array"}`, `[] | [null]`, `[null,null]`},
	{`{"type":"array","uniqueItems":true,"maxItems":1}`, `[1]`, `[1,2]`},
	{`{"type":"object","properties":{"a":{"type":"integer"},"ab":{"type":"null"}},"required":["a","z"],"additionalProperties":{"type":"string"}}`,
		`{"a":1,"z":""} | {"abc":"","z":"","ab":null,"a":1}`, `{"a":1} | {"a":"","z":""} | {"a":1,"z":"","a":1} | {"a":1,"z":"","\u0061":""} | {"a":1,"z":"","ab":""}`},
	{`{"type":"object","properties":{"xa":{"maximum":5}},"patternProperties":{"^x":{"type":"integer"},"y$":{"minimum":3}},"additionalProperties":false}`,
		`{"xa":5,"xy":3,"y":"s"}`, `{"xa":"s"} | {"xa":6} | {"xy":2} | {"b":1} | {"x":1,"x":1}`},
	{`{"type":"object","minProperties":2,"maxProperties":3,"required":["a"]}`, `{"b":1,"a":2} | {"b":1,"c":1,"a":1}`, `{"a":1} | {"b":1,"c":1,"d":1,"a":1}`},
	{`{"type":"object","propertyNames":{"maxLength":1},"properties":{"long":true}}`, `{"a":1,"":2}`, `{"ab":1} | {"long":1}`},
	{`{"type":"object","propertyOrdering":["z","m","a"],"required":["m"]}`, `{"z":1,"m":1,"a":1,"b":1} | {"m":1}`, `{"m":1,"z":1} | {"a":1,"m":1} | {"m":1,"b":1,"a":1}`},
	{`{"type":"object","dependentRequired":{"a":["b"]}}`, `{} | {"b":1} | {"a":1,"b":1}`, `{"a":1}`},
	{`{"oneOf":[{"type":"integer"},{"type":"number","minimum":2}]}`, `1 | 2.5`, `2 | 2.0 | 1.5 | 2.00000000000000000001`},
	{`{"type":"object","oneOf":[{"required":["a","b"]},{"required":["c"]}]}`, `{"a":1,"b":1} | {"a":1,"c":1}`, `{"a":1,"b":1,"c":1} | {"a":1}`},
	{`{"type":"string","oneOf":[{"format":"uri"},{"pattern":"^[.h]"}]}`, `"./a" | "ftp://a"`, `"http://a" | "a"`},
	{`{"oneOf":[{"type":"array","items":{"type":"string"}},{"type":"array","items":{"type":"null"}}]}`, `[""] | [null]`, `[] | ["",null]`},
	{`{"not":{"enum":["a",1]}}`, `"" | "ab" | 1.5 | 10 | {}`, `"a" | "\u0061" | 1 | 1.0 | 1e0`},
	{`{"type":"object","if":{"properties":{"k":{"const":1}}},"then":{"required":["a"]},"else":{"required":["b"]}}`, `{"a":0} | {"k":2,"b":0}`, `{"k":1,"b":0} | {"k":2,"a":0}`},
	{`{"allOf":[{"properties":{"a":true},"additionalProperties":false},{"properties":{"b":true}}],"type":"object"}`, `{"a":1}`, `{"b":1}`},
	{`{"$defs":{"a/b c":{"type":"object","properties":{"next":{"$ref":"#/$defs/a~1b%20c"}},"additionalProperties":false}},"$ref":"#/$defs/a~1b%20c","required":["next"]}`,
		`{"next":{"next":{}}}`, `{} | {"next":{"next":1}}`},
	{`{` + draft7 + `,"definitions":{"s":{"type":"string"}},"$ref":"#/definitions/s","maxLength":1}`, `"abc"`, `1`},
	{`{"$id":"https://example.org/a/root","type":"array","prefixItems":[{"$ref":"inner"},{"$ref":"#n"}],"$defs":{"x":{"$anchor":"n","type":"null"},` +
		`"i":{"$id":"inner","$ref":"#/$defs/x","$defs":{"x":{"type":"boolean"}}}}}`, `[true,null]`, `[null] | [true,true]`},
}

func TestSchemas(t *testing.T) {
	v, rng := byteVocabulary(t), rand.New(rand.NewPCG(1, 2))
	for _, c := range schemaCases {
		t.Run(c.schema, func(t *testing.T) {
			g, validate := mustSchema(t, v, c.schema), mustValidator(t, c.schema)
			for text := range strings.SplitSeq(c.written, " | ") {
				if err := validate(text); err != nil || !accepts(g, text) {
					t.Errorf("%s is not accepted; the validator says %v", text, err)
				}
			}
			for text := range strings.SplitSeq(c.leftOut, " | ") {
				if accepts(g, text) {
					t.Errorf("%s is accepted", text)
				}
			}
			for i := range 10 {
				if text := walk(t, g, rng, 30+8*i); validate(text) != nil {
					t.Errorf("%s was written: %v", text, validate(text))
				}
			}
		})
	}
}

// The validator's patterns are Go's, so these are checked against ECMA-262 itself.
func TestPatternsAreECMA(t *testing.T) {
	v := byteVocabulary(t)
	for _, c := range []struct{ pattern, match, other string }{
		{`^.$`, "😀", `\r`},
		{`^\\s$`, "\u00a0", "\u200b"},
		{`^[\\S]$`, "\u200b", "\ufeff"},
		{`^\\u00e9\\uD83D\\uDE00\\u{1F600}\\x41\\cJ$`, `é😀😀A\n`, "é"},
		{`^[^]a[]?$`, `\na`, `\nab`},
		{`^[\\w-.]+$`, "a-.", "a,"},
		{`^[[:a]\\/[\\b]$`, `[/\b`, `b/\b`},
		{`^(?<year>\\d{4})(?:-\\p{Script=Greek})$`, "2024-α", "٢٠٢٤-α"},
		{`^a{,2}}$`, "a{,2}}", "aa"},
	} {
		g := mustSchema(t, v, `{"type":"string","pattern":"`+c.pattern+`"}`)
		if !accepts(g, `"`+c.match+`"`) || accepts(g, `"`+c.other+`"`) {
			t.Errorf("%s should match %q and not %q", c.pattern, c.match, c.other)
		}
	}
}

func TestWhiteSpaceIsBounded(t *testing.T) {
	g := mustSchema(t, byteVocabulary(t), `true`)
	indent := "\n" + strings.Repeat(" ", maxIndent)
	for text, want := range map[string]bool{
		" {\n\t\"a\": [\n\t\t1,\n\t\t2\n\t]\n}": true, "[" + indent + "]": true,
		"[" + indent + " ]": false, "[\n\n]": false, "1 ": false, "  1": false,
	} {
		if accepts(g, text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func pick(rng *rand.Rand, choices ...string) string { return choices[rng.IntN(len(choices))] }

func randomInstance(rng *rand.Rand, depth int) string {
	var members []string
	switch n := rng.IntN(4); {
	case depth == 0 || rng.IntN(3) == 0:
		return pick(rng, `null`, `true`, `0`, `1`, `2`, `-3`, `1.5`, `12`, `""`, `"a"`, `"ab"`, `"ba"`, `"é\n"`)
	case rng.IntN(3) == 0:
		for range n {
			members = append(members, randomInstance(rng, depth-1))
		}
		return "[" + strings.Join(members, ",") + "]"
	default:
		for _, i := range rng.Perm(4)[:n] {
			members = append(members, []string{`"a":`, `"b":`, `"ab":`, `"":`}[i]+randomInstance(rng, depth-1))
		}
		return "{" + strings.Join(members, ",") + "}"
	}
}

// randomSchema refers to the root only from within a member, so that references end.
func randomSchema(rng *rand.Rand, depth int) string {
	sub := func() string { return randomSchema(rng, depth-1) }
	member := func() string { return pick(rng, sub(), sub(), sub(), `false`, `{"$ref":"#"}`) }
	number := func() string { return pick(rng, "0", "1", "2", "1.5", "-3") }
	count := func() string { return pick(rng, "0", "1", "2", "3") }
	keywords := []func() string{
		func() string {
			return `"type":` + pick(rng, `"object"`, `"object"`, `"array"`, `"string"`, `"integer"`, `"number"`, `["null","integer","object"]`)
		},
		func() string { return `"enum":[` + randomInstance(rng, 1) + `,` + randomInstance(rng, 0) + `]` },
		func() string {
			return pick(rng, `"minimum":`, `"maximum":`, `"exclusiveMinimum":`, `"exclusiveMaximum":`) + number()
		},
		func() string { return `"multipleOf":` + pick(rng, "2", "0.5", "1.5") },
		func() string {
			return pick(rng, `"min`, `"max`) + pick(rng, `Length":`, `Items":`, `Properties":`) + count()
		},
		func() string { return `"pattern":` + pick(rng, `"a"`, `"^a"`, `"^[ab]{1,2}$"`, `"b$"`) },
		func() string { return `"required":` + pick(rng, `["a"]`, `["a","b"]`, `["ab"]`) },
		func() string { return `"dependentRequired":{"a":["b"]}` },
		func() string {
			return `"properties":{"a":` + member() + `,` + pick(rng, `"b":`, `"ab":`) + member() + `}`
		},
		func() string { return `"patternProperties":{` + pick(rng, `"^a":`, `"^(a|b)$":`) + member() + `}` },
		func() string { return `"additionalProperties":` + member() },
		func() string { return `"propertyNames":` + sub() },
		func() string { return `"items":` + member() },
		func() string { return `"prefixItems":[` + member() + `]` },
		func() string { return pick(rng, `"anyOf":[`, `"allOf":[`) + sub() + `,` + sub() + `]` },
		func() string { return `"oneOf":[` + sub() + `,` + sub() + `]` },
		func() string { return `"not":` + sub() },
		func() string { return `"if":` + sub() + `,"then":` + sub() + `,"else":` + sub() },
	}
	if depth == 0 {
		keywords = keywords[:8]
	}
	var chosen []string
	for i, k := range rng.Perm(len(keywords))[:1+rng.IntN(3)] {
		if chosen = append(chosen, keywords[k]()); i == 0 && k != 0 && rng.IntN(2) == 0 {
			chosen = append(chosen, keywords[0]())
		}
	}
	return "{" + strings.Join(chosen, ",") + "}"
}

// checkRandomSchema compares a schema with the validator, both ways, and reports whether it compiled.
func checkRandomSchema(t *testing.T, v *Vocabulary, seed uint64) bool {
	rng := rand.New(rand.NewPCG(seed, 7))
	schema := randomSchema(rng, 1+rng.IntN(2))
	validate := mustValidator(t, schema)
	g, err := Schema(v, []byte(schema))
	if err != nil && !errors.Is(err, ErrUnsatisfiable) {
		if !errors.Is(err, ErrUnsupported) && !errors.Is(err, ErrTooLarge) {
			t.Fatalf("%s: %v", schema, err)
		}
		return false
	}
	for range 20 {
		text := randomInstance(rng, 2)
		if got := err == nil && accepts(g, text); got != (validate(text) == nil) {
			t.Fatalf("seed %d, %s on %s: accepted is %v, error %v", seed, schema, text, got, err)
		}
	}
	for i := 0; i < 3 && err == nil; i++ {
		if text := walk(t, g, rng, g.cost(&g.start).bytes()+1+8*i); validate(text) != nil {
			t.Fatalf("seed %d, %s wrote %s: %v", seed, schema, text, validate(text))
		}
	}
	return err == nil
}

func TestRandomSchemas(t *testing.T) {
	const schemas = 150
	v, compiled := byteVocabulary(t), 0
	for seed := range uint64(schemas) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if checkRandomSchema(t, v, seed) {
				compiled++
			}
		})
	}
	if compiled < schemas*3/4 {
		t.Errorf("%d of %d compiled", compiled, schemas)
	}
}
