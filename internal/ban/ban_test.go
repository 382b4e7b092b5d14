package ban

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/internal/text/script"
)

// Token 0 is the end. The others spell the banned texts in many ways.
var vocabulary = []string{"", "a", "b", " ", ".", "ab", " a", " ab", "b.", "ba", "b a", ".ab.", "水", "火", "\xc3", "\xa9"}

func spell(tokens []int) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(vocabulary[token])
	}
	return text.String()
}

// randomModel has a row of its own for every prefix.
func randomModel(seed uint64) beam.ScorerFunc {
	return func(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
		for _, row := range rows {
			state := seed
			for _, token := range row.Tokens {
				state = state*31 + uint64(token)
			}
			rng := rand.New(rand.NewPCG(state, 1))
			for range vocabulary {
				reply = append(reply, 2*float32(rng.NormFloat64()))
			}
		}
		return reply, nil
	}
}

func TestNoOutputHasABannedWordAndCleanOnesStay(t *testing.T) {
	banned := []string{"ab", "b b", "水火", "a.", "é"}
	var pieces [][]byte
	for _, piece := range vocabulary {
		pieces = append(pieces, []byte(piece))
	}
	list := New(banned, pieces)
	hasBanned := func(text string) bool {
		return slices.ContainsFunc(banned, func(word string) bool { return script.FindWord(text, word) >= 0 })
	}
	const maxLen = 8
	changed, longer := 0, 0
	for seed := range uint64(600) {
		model := randomModel(seed)
		scorer := list.Wrap(model, Search{
			Lengths:   func(int) (int, int) { return 0, maxLen },
			LookAhead: func(rows []beam.Row) ([]float32, error) { return model(t.Context(), rows) },
		})
		greedy := beam.Options{Width: 1, MaxLen: maxLen, EOS: []int{0}, Stop: beam.StopEarly}
		wide, sampled := greedy, greedy
		wide.Width, wide.NBest = 5, 5
		sampled.NBest, sampled.Sampling = 5, &beam.Sampling{Seed: seed + 1, TopK: 2}
		for _, opts := range []beam.Options{greedy, wide, sampled} {
			for _, h := range testkit.Must(beam.Search(t.Context(), scorer, nil, opts)).Hypotheses {
				plain := testkit.Must(beam.Score(t.Context(), model, nil, h.Tokens, beam.Options{}))
				if text := spell(h.Tokens); hasBanned(text) || plain.LogProb != h.LogProb {
					t.Fatalf("seed %d: got %q with %v, whose own log-probability is %v", seed, text, h.LogProb, plain.LogProb)
				}
			}
		}
		free := testkit.Must(beam.Search(t.Context(), model, nil, greedy)).Hypotheses[0]
		got, want := spell(testkit.Must(beam.Search(t.Context(), scorer, nil, greedy)).Hypotheses[0].Tokens), spell(free.Tokens)
		switch {
		case hasBanned(want):
			changed++
		case !free.Finished || strings.ContainsAny(want, "\xc3\xa9"): // a word that may be cut short is not risked
		case got != want:
			t.Errorf("seed %d: %q has no banned word, and becomes %q", seed, want, got)
		case strings.Contains(want, "ab"):
			longer++
		}
	}
	if changed < 50 || longer < 5 {
		t.Errorf("only %d outputs were banned, and %d had a longer word", changed, longer)
	}
}

func TestABannedWordIsNotGluedToTheOneBefore(t *testing.T) {
	pieces := [][]byte{nil, []byte("of"), []byte(" Paris"), []byte("Paris"), []byte(" Lyon")}
	for spaced, want := range map[float32]int{3: 4, 0: 3} { // by how much the model likes " Paris"
		model := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
			return [][]float32{{0, 9, 0, 0, 0}, {0, 0, spaced, 2, 1}, {9, 0, 0, 0, 0}}[len(rows[0].Tokens)], nil
		})
		scorer := New([]string{"Paris"}, pieces).Wrap(model, Search{
			Lengths:   func(int) (int, int) { return 0, 9 },
			LookAhead: func(rows []beam.Row) ([]float32, error) { return model(t.Context(), rows) },
		})
		opts := beam.Options{Width: 1, EOS: []int{0}, Stop: beam.StopEarly}
		if got := testkit.Must(beam.Search(t.Context(), scorer, nil, opts)).Hypotheses[0].Tokens; got[1] != want {
			t.Errorf("at %v: got %v, want token %d second", spaced, got, want)
		}
	}
}
