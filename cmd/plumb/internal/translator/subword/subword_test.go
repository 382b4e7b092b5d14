package subword

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func texts(pieces []Piece, ids []int) []string {
	var out []string
	for _, id := range ids {
		if id == Unknown {
			out = append(out, "?")
		} else {
			out = append(out, pieces[id].Text)
		}
	}
	return out
}

// eachSpelling calls f with every way to write text in pieces.
func eachSpelling(pieces []Piece, text string, path []int, f func(path []int, logProb float64)) {
	if text == "" {
		sum := 0.0
		for _, id := range path {
			sum += float64(pieces[id].Score)
		}
		f(path, sum)
	}
	for id, p := range pieces {
		if rest, ok := strings.CutPrefix(text, p.Text); ok {
			eachSpelling(pieces, rest, append(path, id), f)
		}
	}
}

func TestLatticeAgreesWithEnumeration(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var pieces []Piece
		for _, text := range []string{"▁", "a", "ü", "▁a", "aü", "üa", "aa", "▁aü", "üüa"} {
			pieces = append(pieces, Piece{text, rapid.Float32Range(-9, -1).Draw(t, text)})
		}
		text := rapid.StringMatching("[aü]{1,8}").Draw(t, "text")
		s := NewSegmenter(pieces)
		chosen := s.Segment(text)

		best, got, total, counts := math.Inf(-1), math.NaN(), 0.0, make([]float64, len(pieces))
		eachSpelling(pieces, wordStart+text, nil, func(path []int, logProb float64) {
			best, total = max(best, logProb), total+math.Exp(logProb)
			if slices.Equal(path, chosen) {
				got = logProb
			}
			for _, id := range path {
				counts[id] += math.Exp(logProb)
			}
		})
		if got != best {
			t.Errorf("%q scores %v; the best spelling scores %v", texts(pieces, chosen), got, best)
		}
		for id, c := range s.expectedCounts([]word{{wordStart + text, 3}}) {
			if want := 3 * counts[id] / total; math.Abs(c-want) > 1e-9 {
				t.Errorf("%q is expected %v times; want %v", pieces[id].Text, c, want)
			}
		}
	})
}

func TestLearnGivesFrequentWordsAPiece(t *testing.T) {
	lines := slices.Repeat([]string{"the dog\tjumps, the cat too."}, 20)
	lines = append(lines, "a goat chases a moped", "a moped passes a goat")
	const size = 24 // little more than the characters and the five frequent words
	pieces, err := Learn(t.Context(), lines, size)
	if err != nil || len(pieces) != size {
		t.Fatalf("%d pieces, error %v; want %d", len(pieces), err, size)
	}
	got := texts(pieces, NewSegmenter(pieces).Segment(" the  cat jumps, dogs too. 你好s"))
	want := []string{"▁the", "▁cat", "▁jumps", ",", "▁dog", "s", "▁too", ".", "▁", "?", "s"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\npieces: %v", diff, pieces)
	}
}

func TestLearnRefuses(t *testing.T) {
	for want, lines := range map[string][]string{"no text": {" ", ""}, "7 different characters": {"abc def"}} {
		if _, err := Learn(t.Context(), lines, 4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Learn(%q): error %v; want one with %q", lines, err, want)
		}
	}
}

func FuzzLearn(f *testing.F) {
	f.Add("one two two three")
	f.Add(strings.Repeat("x", 200) + " é\u0301 ▁▁ <unk>")
	f.Add("\xff\xfe \xff\xfe a")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "\ufffd")
		pieces, err := Learn(t.Context(), []string{text}, 40)
		if err != nil {
			return
		}
		got := strings.Join(texts(pieces, NewSegmenter(pieces).Segment(text)), "")
		if want := wordStart + strings.Join(strings.Fields(text), wordStart); got != want {
			t.Errorf("the pieces spell %q; want %q", got, want)
		}
	})
}
