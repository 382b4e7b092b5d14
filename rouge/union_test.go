package rouge

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestIndexChangesNoScore(t *testing.T) {
	defer func(saved int) { maxUnindexed = saved }(maxUnindexed)
	r := rand.New(rand.NewPCG(1, 2))
	text := func(vocabulary, perLine int) string {
		var b strings.Builder
		for range r.IntN(200) {
			b.WriteString(strconv.Itoa(r.IntN(vocabulary)) + " ")
			if r.IntN(perLine) == 0 {
				b.WriteByte('\n')
			}
		}
		return b.String()
	}
	s, err := New(Options{Profile: Perl, Metrics: RougeLsum | RougeW})
	if err != nil {
		t.Fatal(err)
	}
	for range 200 {
		vocabulary := 2 + r.IntN(60)
		candidate, first, second := text(vocabulary, 1+r.IntN(20)), text(vocabulary, 5), text(vocabulary, 80)
		maxUnindexed = math.MaxInt
		want := s.Score(candidate, first, second)
		maxUnindexed = 0
		if got := s.Score(candidate, first, second); got != want {
			t.Fatalf("%q against %q and %q: got %v, want %v", candidate, first, second, got, want)
		}
	}
}

// Without the index, this has 2.5 billion pairs of lines to try.
func TestListsOfWords(t *testing.T) {
	var list strings.Builder
	for i := range 25_000 {
		list.WriteString("a\n" + strconv.Itoa(i) + "\n")
	}
	s, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := s.Score(list.String(), list.String()).RougeLsum.F; got != 1 {
		t.Errorf("F is %v, want 1", got)
	}
}
