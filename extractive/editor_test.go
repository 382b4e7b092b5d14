package extractive

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/words"
)

var bridge = FromSentences([]string{
	"Photo",
	"The city council voted on Tuesday to close the old harbour bridge for two years.",
	"But a new report says that the cables could last until 2040.",
	"The old harbour bridge will close for two years, the city council decided in a vote on Tuesday.",
	"Mayor Ann Lee promised that a free ferry would carry commuters across the river.",
	"Follow us on Twitter for more of the news that matters.",
	"Nobody objected then.",
	"Read more:",
})

// rankedSets is a Ranker with the same sets for any size.
type rankedSets struct {
	fixedAffinities
	sets [][]int
}

func (r rankedSets) Select(context.Context, Document, int) ([]int, error) { return r.sets[0], nil }
func (r rankedSets) Rank(context.Context, Document, int) ([][]int, error) { return r.sets, nil }

func TestSummariesReadWell(t *testing.T) {
	ranking := fixedAffinities{1, 0.8, 0.5, 0.7, 0.4, 0.9, 0.1, 0.95}
	leaning := fixedAffinities{0, 0.1, 1, 0, 0.5, 0, 0, 0}
	for name, c := range map[string]struct {
		policy Policy
		opts   Options
		want   []int
	}{
		"no scrap and no repeat":       {ranking, Options{}, []int{1, 2, 4}},
		"as published":                 {ranking, Options{AllowRepeats: true}, []int{0, 5, 7}},
		"the lead is the lead":         {Lead{}, Options{Sentences: 2}, []int{0, 1}},
		"the lead within words":        {Lead{}, Options{Words: 20}, []int{1}},
		"no padding":                   {ranking, Options{Words: 20}, []int{1}},
		"repeats within words":         {ranking, Options{Words: 35, AllowRepeats: true}, []int{1, 3}},
		"characters, exactly":          {ranking, Options{Chars: 80 + 1 + 60}, []int{1, 2}},
		"a character too few":          {ranking, Options{Chars: 80 + 60}, []int{1}},
		"no leaning opening":           {leaning, Options{Sentences: 1}, []int{4}},
		"leaning on what is there":     {leaning, Options{}, []int{1, 2, 4}},
		"the first sound set":          {rankedSets{ranking, [][]int{{0, 1}, {2, 4}, {1, 3}, {3, 4}, {1, 4}}}, Options{Sentences: 2}, []int{3, 4}},
		"the first set that fits":      {rankedSets{ranking, [][]int{{3, 4}, {4, 6}, {4}}}, Options{Words: 17}, []int{4}},
		"and that has the main news":   {rankedSets{ranking, [][]int{{1, 4}, {4}, {1}}}, Options{Words: 17}, []int{1}},
		"no sound set, so one mended":  {rankedSets{ranking, [][]int{{0, 4}}}, Options{Sentences: 2}, []int{1, 4}},
		"the oracle may take anything": {Oracle{Reference: "Read more"}, Options{Words: 2}, []int{7}},
	} {
		if got, err := Summarize(t.Context(), c.policy, bridge, c.opts); err != nil || !slices.Equal(got.Indices, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got.Indices, err, c.want)
		}
	}
}

func TestScraps(t *testing.T) {
	const filler = "The council met on Tuesday to talk about the bridge, and went on until well after midnight."
	for text, want := range map[string]bool{
		"Advertisement": true, "Photo.": true, "* * *": true, "12:30": true, "The reasons that she gave were these:": true,
		"Why the bridge has to close for two whole years": true,
		"Click here to read the council's report.":        true, "Yeah, okay, so that is it then.": true,
		"Work on the bridge starts in May.[3]": false, `"The bridge has to close this year."`: false,
		"-lrb- the bridge opened in 1931 . -rrb-": false, "Video of the crash was shown in court.": false, "大桥将于五月关闭两年。": false,
	} {
		p := newProse(FromSentences([]string{filler, filler, text, filler, filler}))
		if got := p.isScrap(2); got != want {
			t.Errorf("%q: a scrap is %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]bool{"Posted on Friday 16 February 2018 at 6:45": true, "A small cache for slow functions": false} {
		if p := newProse(FromSentences([]string{text, filler, filler})); p.isScrap(0) != want {
			t.Errorf("%q, as the first line: want a scrap to be %v", text, want)
		}
	}
	for text, want := range map[string]bool{"2. Return of the Deposit.": true, "He is the Chief Officer.": false, "The rent is due.": false} {
		clause := FromSentences([]string{text, filler})
		block := &Block{Kind: Item}
		clause.Sentences[0].Block, clause.Sentences[1].Block = block, block
		if newProse(clause).isTitle(0) != want {
			t.Errorf("%q: want a title to be %v", text, want)
		}
	}
	if !newProse(FromSentences([]string{filler, "The following example shows how the bridge is to be closed:"})).isScrap(1) {
		t.Error("a last line that ends in a colon is no scrap")
	}
	chat := FromSentences([]string{"are we still on for friday", "yes but later", "say eight"})
	if got, _ := Summarize(t.Context(), LexRank{}, chat, Options{}); len(got.Indices) != 3 {
		t.Errorf("of a text without stops, got %q", got.Text)
	}
}

func TestLeaning(t *testing.T) {
	for text, want := range map[string]bool{
		"But a new report disagrees.": true, "That was when it broke.": true, `"She knew," he said.`: true, "It costs less.": true,
		"It is small.": true, "Doch die Brücke bleibt zu.": true, "Однако мост закрыт.": true, "但是大桥已经关闭。": true,
		"Butter costs less.": false, "This week the bridge closed.": false, "It is hard to cross the river.": false,
		"IT workers struck.": false, "So-called experts agree.": false, "The bridge closed.": false,
	} {
		if got := leaningOf(text) != standsAlone; got != want {
			t.Errorf("%q: leaning is %v, want %v", text, got, want)
		}
	}
}

func TestRepeats(t *testing.T) {
	for _, c := range []struct {
		first, second string
		same          bool
	}{
		{"The bridge will close in May while its cables are replaced.", "From May the bridge is closed for cable replacement.", true},
		{"Die Hafenbrücke wird im Mai für zwei Jahre gesperrt.", "Für zwei Jahre ist die Hafenbrücke ab Mai gesperrt.", true},
		{"市议会周二宣布海港大桥将关闭两年。", "海港大桥将关闭两年，市议会周二宣布。", true},
		{"The northern plant made 400 electric cars in March.", "The northern plant made 950 electric cars in April.", false},
		{"The new drug lowered blood pressure in men.", "The new drug did not lower blood pressure in women.", false},
		{"The bridge will close in May.", "The bridge opened in 1931.", false},
	} {
		got, err := Summarize(t.Context(), LexRank{}, FromSentences([]string{c.first, c.second}), Options{})
		if err != nil || (len(got.Indices) == 1) != c.same {
			t.Errorf("%q and %q: got %v, %v", c.first, c.second, got.Indices, err)
		}
	}
}

// topics embeds a text by which of its lists of words the text draws on.
type topics []string

func (e topics) Embed(_ context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = make([]float32, len(e))
		for k, list := range e {
			for _, word := range words.Split(text) {
				if slices.Contains(strings.Fields(list), word) {
					vectors[i][k] += 3
				}
			}
		}
	}
	return vectors, nil
}

type embedderFunc func(texts []string) ([][]float32, error)

func (f embedderFunc) Embed(_ context.Context, texts []string) ([][]float32, error) { return f(texts) }

// crowded adds a large constant to each vector, so that all cosines are high, as E5's are.
type crowded struct{ topics }

func (e crowded) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	vectors, err := e.topics.Embed(ctx, texts)
	for i, v := range vectors {
		own := make([]float32, 997) // so that unrelated texts differ
		own[crc32.ChecksumIEEE([]byte(texts[i]))%997] = max(1, 3-slices.Max(v))
		vectors[i] = slices.Concat(v, own, []float32{8})
	}
	return vectors, err
}

func TestCosinesMayBeOnAnyScale(t *testing.T) {
	embedder := crowded{topics{"bridge brücke", "ferry boat", "volcano"}}
	doc := FromSentences([]string{"The bridge is to close.", "Die Brücke wird gesperrt.", "A ferry will run."})
	got, err := Summarize(t.Context(), fixedAffinities{1, 0.9, 0.8}, doc, Options{Embedder: embedder})
	if err != nil || !slices.Equal(got.Indices, []int{0, 2}) {
		t.Errorf("repeats: got %v, %v", got.Indices, err)
	}
	got, err = Summarize(t.Context(), Query{Text: "boat", Embedder: embedder}, doc, Options{})
	if err != nil || !slices.Equal(got.Indices, []int{2}) {
		t.Errorf("a related query: got %v, %v", got.Indices, err)
	}
	if _, err := Summarize(t.Context(), Query{Text: "volcano", Embedder: embedder}, doc, Options{}); !errors.Is(err, ErrNoMatch) {
		t.Errorf("an unrelated query: %v", err)
	}
}

// wrapped hides the type of a policy, and passes on its role.
type wrapped struct{ Policy }

func (w wrapped) Role() Role { return roleOf(w.Policy) }

func TestAWrappedPolicyKeepsItsRole(t *testing.T) {
	for _, p := range []Policy{Lead{}, Query{Text: "ferry"}} {
		want, _ := Summarize(t.Context(), p, bridge, Options{})
		if got, err := Summarize(t.Context(), wrapped{p}, bridge, Options{}); err != nil || got.Text != want.Text {
			t.Errorf("%T: got %q, %v; want %q", p, got.Text, err, want.Text)
		}
	}
}

func TestRepeatsByMeaning(t *testing.T) {
	doc := FromSentences([]string{"The bridge is to close.", "Die Brücke wird gesperrt.", "A ferry will run."})
	ranking := fixedAffinities{1, 0.9, 0.8}
	got, err := Summarize(t.Context(), ranking, doc, Options{Embedder: topics{"bridge brücke", "ferry"}})
	if err != nil || !slices.Equal(got.Indices, []int{0, 2}) {
		t.Errorf("got %v, %v", got.Indices, err)
	}
	for want, embedder := range map[string]embedderFunc{
		"offline":         func([]string) ([][]float32, error) { return nil, errors.New("offline") },
		"0 vectors for 1": func([]string) ([][]float32, error) { return nil, nil },
		"empty":           func([]string) ([][]float32, error) { return [][]float32{{}}, nil },
		"of 25 and of 23": func(texts []string) ([][]float32, error) {
			return [][]float32{make([]float32, utf8.RuneCountInString(texts[0]))}, nil
		},
	} {
		if _, err := Summarize(t.Context(), ranking, doc, Options{Embedder: embedder}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func TestLimitsAreCeilings(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	pieces := strings.Fields(`But She the bridge closed ferry 1931 大桥 мост . . ! : " é`)
	for range 2000 {
		docs := make([]Document, 1+rng.IntN(3))
		for k := range docs {
			lines := make([]string, rng.IntN(8))
			for i := range lines {
				for range rng.IntN(12) {
					lines[i] += pieces[rng.IntN(len(pieces))] + []string{" ", " ", "\n", ""}[rng.IntN(4)]
				}
			}
			docs[k] = FromSentences(lines)
		}
		opts := Options{Sentences: rng.IntN(4), Words: rng.IntN(2) * rng.IntN(30), Chars: rng.IntN(2) * rng.IntN(150)}
		policy := []Policy{Lead{}, TextRank{}, Query{Text: "bridge"}, Oracle{Reference: "the bridge closed"}}[rng.IntN(4)]
		got, err := SummarizeAll(t.Context(), policy, docs, opts)
		if err != nil && !errors.Is(err, ErrNoMatch) {
			t.Fatal(err)
		}
		joined, _, _ := join(docs)
		over := func(n, limit int) bool { return limit > 0 && n > limit }
		if got.Cuts == nil && got.Text != joined.Text(got.Indices) || over(len(got.Indices), opts.Sentences) ||
			over(words.Length(got.Text), opts.Words) || over(utf8.RuneCountInString(got.Text), opts.Chars) {
			t.Fatalf("%T, %+v, %+v: got %+v", policy, opts, docs, got)
		}
	}
}

func TestCosinesAndRescale(t *testing.T) {
	doc := Split("One way. Two ways. Three ways.")
	for _, p := range []fixedAffinities{{-0.017, 1.0000001, -0.5}, Rescale([]float32{-40, 3e38, -3e38})} {
		if got, err := Summarize(t.Context(), p, doc, Options{Sentences: 2}); err != nil || !slices.Equal(got.Indices, []int{0, 1}) {
			t.Errorf("%v: got %v, %v", p, got.Indices, err)
		}
	}
	if got := fmt.Sprint(Rescale([]float32{2, 10, 4}), Rescale([]float32{7, 7}), Rescale(nil)); got != "[0 1 0.25] [1 1] []" {
		t.Errorf("got %s", got)
	}
}
