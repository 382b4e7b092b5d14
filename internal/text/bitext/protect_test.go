package bitext

import (
	"slices"
	"strings"
	"testing"
)

func TestLiterals(t *testing.T) {
	data := strings.Repeat("a_b-é", 20_000)
	for text, want := range map[string][]string{
		"Use %s with " + data + " and {n}.": {"%s", data, "{n}"},
		"\xff" + data:                       {data},
		"请联系ann@example.com吧":               {"ann@example.com"},
		strings.Repeat("水", 999):            nil,
	} {
		var got []string
		for _, at := range Literals(text) {
			got = append(got, text[at.Start:at.End])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.30q has the literals %.30q, want %.30q", text, got, want)
		}
	}
}

func FuzzLiterals(f *testing.F) {
	f.Add("See (http://a.example/b_(c)), {{x}} %1$s `d` --e=f ~/g a@b.cd 5%a {n, plural, one {# h}}")
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, at := range Literals(text) {
			if at.Start < end || at.End <= at.Start || at.End > len(text) {
				t.Fatalf("%v is not the next literal of %q", at, text)
			}
			end = at.End
		}
	})
}
