package bitext

import (
	"slices"
	"strings"
	"testing"
)

func textsOf(text string, spans []Span) (texts []string) {
	for _, s := range spans {
		texts = append(texts, s.In(text))
	}
	return texts
}

func TestProseHasNoNonWords(t *testing.T) {
	for _, text := range []string{
		`"Well," she said (twice), "it's a 20-year-old car -- and/or a van... isn't it?"`,
		"Mr O’Neill, Ph.D., paid $12.50, £5m or 30% at 10:30 p.m. on 1/2/2020; e.g. in the U.S.-led 1990s.",
		"(2)As GitHub- or GitLab-hosted file(s) fell to -5 & rose 3-1—twice… ¿Qué? « Oui » § 4 [sic]",
		"4.5.Other rules are in Article 3(2)(a).",
		"Es sind 1.234.567 Leute, z.B. 5 € oder 7 %.",
		"今天下雨了，有3个人。می\u200cخواهم",
	} {
		if got := textsOf(text, NonWords(text)); got != nil {
			t.Errorf("%q has the non-words %q", text, got)
		}
	}
}

func TestWhatIsNotProseIsKeptWhole(t *testing.T) {
	for _, want := range []string{
		"10^6", "m^2", "m²", "%order", "%s", "%1$s", "%(count)d", ":field", "*|NAME|*", "$VAR", "$1", "@ann", "#tag", "C++",
		"--dry-run", "-f", "a_b", "os.Setenv", "main.go", "f(x)", "a[0]", "/etc/app", "a/b/c", "~/x", `C:\new\table`, `\times`,
		"ann@example.com", "www.example.com/a_(b)", ".env", ":smile:", "&nbsp;", "[!NOTE]", "v1.2.3", "10.0.0.1", "std::map",
		"x + y = z", "E = mc^2", "3 * 4", "a != b", "bookIcon", "9f86d081884c", `a="b"`, "→", strings.Repeat("A", 300),
	} {
		for _, frame := range []string{"Use @ now.", "Use @.", "@, they say", `It (see "@") works`, "请用@吧"} {
			text := strings.Replace(frame, "@", want, 1)
			if got := textsOf(text, NonWords(text)); !slices.Equal(got, []string{want}) {
				t.Errorf("%.40q has the non-words %.40q", text, got)
			}
		}
	}
}

func TestFindSyntax(t *testing.T) {
	for text, want := range map[string]string{
		"a {{ b c }} d [[e f]] `g h` ${i}":                       "={{ b c }} =[[e f]] =`g h` ={i}",
		`so $a + b$ and \(c d\), but $5 and $6`:                  `=$a + b$ =\(c d\)`,
		`a.\nb \newline\n\nC`:                                    `|\n |\n |\n`,
		"{% if a %}b{{ end }} <%= c d %> <% e %>":                "|{% if a %} |{{ end }} =<%= c d %> |<% e %>",
		"<0>a</0> <b c='d e'>f</b><br/><x/> <code>g h</code> <3": "(<0> )</0> (<b c='d e'> )</b> |<br/> =<x/> =<code>g h</code>",
		"(see https://a.example/北京_(b)–c). f(a, b)":              "=https://a.example/北京_(b)–c =(a, b)",
		"{n, plural, one {a {b}} other {c}} {d, number}":         "({ |n, plural, one { ={b} |} other { |} )} ={d, number}",
		"**Note:** see [the {a}](b.md), *it* and *|C|* a*b*c":    "(** )** ([ ={a} )](b.md) (* )*",
		"*Due {{ count* price }} and [a {b](c) d}":               "={{ count* price }} ={b](c) d}",
		"a { b '{' c } d {":                                      "={ b '{' c }",
	} {
		var got []string
		for _, s := range FindSyntax(text) {
			got = append(got, string("=|()"[s.Role])+s.In(text))
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMatchNumbers(t *testing.T) {
	for _, c := range []struct {
		source, translation, lost string
		surplus                   int
	}{
		{"12 dogs", "Fünf Hunde", "12", 0},
		{"number 250", "Nummer 208", "250", 1},
		{"12 dogs", "112 Hunde", "12", 1},
		{"12 dogs and 12 cats", "12 Hunde und 13 Katzen", "12", 1},
		{"by 3% in 2020", "um 3 % oder 3 Punkte im Jahr 2020", "", 0},
		{"1.5 m", "15 m", "1.5", 1},
		{"5 m", "5,7 m", "5", 1},
		{"$1,200.50", "$1,200,50", "1,200.50", 3},
		{"at 10.0.100.1", "unter 10.0.100.1", "", 0},
		{"at 3", "um 15", "3", 1},
		{"1,234,567.5 and 10,000", "10 000 und 1.234.567,5", "", 0},
		{"10\u202f000 personnes", "10,000 people", "", 0},
		{"by 2 300 had left", "um 2 waren 300 fort", "", 0},
		{"from 2 to 4:30 p.m.", "von 14 bis 16.30 Uhr", "", 0},
		{"at 10:30pm or 9:00", "à 22 h 30 ou 09 h", "", 0},
		{"um 15 Uhr", "at 3 pm", "", 0},
		{"on 12/31/2020", "am 31.12.2020", "", 0},
		{"1.5 billion and 25", "15亿和２５", "", 0},
		{"in 2019", "في ٢٠١٩", "", 0},
		{"twelve", "12", "", 1},
	} {
		found, surplus := MatchNumbers(c.source, c.translation)
		var lost []string
		for _, n := range found {
			if n.Lost() {
				lost = append(lost, n.Source.In(c.source))
			}
		}
		if got := strings.Join(lost, " "); got != c.lost || surplus != c.surplus {
			t.Errorf("%q as %q loses %q and adds %d, want %q and %d", c.source, c.translation, got, surplus, c.lost, c.surplus)
		}
	}
}

func FuzzSpans(f *testing.F) {
	f.Add("See (http://a.example/b_(c)), {{x}} %1$s `d` a + b = c 5%a {n, plural, one {# h}} 😀 x.[1] 1 234,5 \xff")
	f.Add("*A{\xc8A* }")
	f.Fuzz(func(t *testing.T, text string) {
		var syntax []Span
		for _, s := range FindSyntax(text) {
			syntax = append(syntax, s.Span)
		}
		for _, spans := range [][]Span{syntax, NonWords(text), Ornaments(text)} {
			end := 0
			for _, s := range spans {
				if s.Start < end || s.End <= s.Start || s.End > len(text) {
					t.Fatalf("%v is not the next span of %q", s, text)
				}
				end = s.End
			}
		}
		if found, surplus := MatchNumbers(text, text); surplus > 0 || slices.ContainsFunc(found, Number.Lost) {
			t.Errorf("%q does not have its own numbers", text)
		}
	})
}
