package shuffle

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestOrderTellsWhereEverySentenceWent(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, p := range All() {
		for n := range 7 {
			in := strings.Split("abcdef"[:n], "")
			before := slices.Clone(in)
			out, order := Apply(p, rng, in, "X")
			if !slices.Equal(in, before) {
				t.Fatalf("%v changed its input to %q", p, in)
			}
			var restored []string
			for _, place := range order.Places() {
				restored = append(restored, out[place])
			}
			if !slices.Equal(restored, in) {
				t.Errorf("%v: places of %v in %q give %q, want %q", p, order, out, restored, in)
			}
			if at := slices.Index(out, "X"); (at >= 0) != p.Inserts() || at != slices.Index(order, Foreign) {
				t.Errorf("%v: %q has order %v", p, out, order)
			}
		}
	}
}

func TestOutcomesAreEquallyLikely(t *testing.T) {
	const draws = 6000
	rng := rand.New(rand.NewPCG(3, 4))
	for p, outcomes := range map[Perturbation][]string{
		Original:    {"abc"},
		Random:      {"abc", "acb", "bac", "bca", "cab", "cba"},
		Reverse:     {"cba"},
		InsertLead:  {"Xabc"},
		InsertLead3: {"Xabc", "aXbc", "abXc"},
	} {
		counts := map[string]int{}
		for range draws {
			out, _ := Apply(p, rng, []byte("abc"), 'X')
			counts[string(out)]++
		}
		want := draws / float64(len(outcomes))
		for _, outcome := range outcomes {
			if len(counts) != len(outcomes) || math.Abs(float64(counts[outcome])-want) > 5*math.Sqrt(want) {
				t.Errorf("%v gave %v, want %.0f each of %q", p, counts, want, outcomes)
			}
		}
	}
}

func TestBadSchedulesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"random":                      "name:epochs",
		"random:2,":                   "name:epochs",
		"sorted:2":                    `unknown perturbation "sorted"`,
		"random:1,original:0":         "stage 2 has 0 epochs",
		"random:999999,original:1000": "at most 1000000",
	} {
		var s Schedule
		if err := s.UnmarshalText([]byte(text)); !strings.Contains(fmt.Sprint(err), want) || s != nil {
			t.Errorf("%q gave %v and error %v, want one with %q", text, s, err, want)
		}
	}
	if _, err := (Schedule{{Perturbation: 9, Epochs: 1}}).MarshalText(); err == nil {
		t.Error("an unknown perturbation was marshalled")
	}
}

func FuzzSchedule(f *testing.F) {
	f.Add("random:2, original:2")
	f.Add("insert-lead3:-1")
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		var s, again Schedule
		if s.UnmarshalText([]byte(text)) != nil {
			return
		}
		out, err := s.MarshalText()
		if err != nil || again.UnmarshalText(out) != nil || !slices.Equal(s, again) {
			t.Errorf("%q became %v, then %v (%v)", text, s, again, err)
		}
	})
}
