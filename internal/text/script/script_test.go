package script

import (
	"slices"
	"testing"
)

func TestUnspaced(t *testing.T) {
	for _, c := range []struct {
		text               string
		inScript, unspaced bool
	}{
		{"中あアｱーกລកမㄅ", true, true},
		{"。、「！", false, true},
		{"aZ9 .éяعक한", false, false},
	} {
		for _, r := range c.text {
			if InUnspacedScript(r) != c.inScript || Unspaced(r) != c.unspaced {
				t.Errorf("%c: InUnspacedScript is %v and Unspaced %v", r, InUnspacedScript(r), Unspaced(r))
			}
		}
	}
}

func TestWords(t *testing.T) {
	const text = "Cafe\u0301 No.5, 東京のGo"
	var got []string
	for start, end := range Words(text) {
		got = append(got, text[start:end])
	}
	if want := []string{"Cafe\u0301", "No", "5", "東", "京", "の", "Go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFindWord(t *testing.T) {
	for _, c := range []struct {
		text, word string
		want       int
	}{
		{"concat cats cat", "cat", 12},
		{"cats", "cat", -1},
		{"東京", "京", 3},
		{"cat", "", -1},
	} {
		if got := FindWord(c.text, c.word); got != c.want {
			t.Errorf("FindWord(%q, %q) = %d, want %d", c.text, c.word, got, c.want)
		}
	}
}
