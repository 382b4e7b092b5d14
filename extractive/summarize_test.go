package extractive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

type fixedAffinities []float32

func (f fixedAffinities) Affinities(context.Context, Document) ([]float32, error) { return f, nil }

// fixedSets selects the set listed for each size.
type fixedSets struct {
	fixedAffinities
	sets map[int][]int
}

func (f fixedSets) Select(_ context.Context, _ Document, n int) ([]int, error) { return f.sets[n], nil }

func TestSummarize(t *testing.T) {
	doc := FromSentences([]string{
		"The old harbour reopens.",
		"Boats return to the old harbour in May.",
		"THE OLD HARBOUR REOPENS!",
		"Fees rise.",
		" ",
		"Nobody objected at all.",
	})
	ranking := fixedAffinities{0.9, 0.7, 0.8, 0.1, 1, 0.1}
	sets := fixedSets{ranking, map[int][]int{0: {3, 5}, 1: {1}, 2: {0, 2}, 3: {1, 3, 5}}}
	for name, c := range map[string]struct {
		policy Policy
		opts   Options
		want   []int
	}{
		"three, the earlier of equals":  {ranking, Options{}, []int{0, 1, 3}},
		"repeats":                       {ranking, Options{AllowRepeats: true}, []int{0, 1, 2}},
		"trigrams":                      {ranking, Options{BlockTrigrams: true}, []int{0, 3, 5}},
		"more than there are":           {ranking, Options{Sentences: math.MaxInt}, []int{0, 1, 3, 5}},
		"words":                         {ranking, Options{Words: 10}, []int{0, 3, 5}},
		"words and sentences":           {ranking, Options{Words: 10, Sentences: 2}, []int{0, 3}},
		"nothing fits":                  {ranking, Options{Words: 1}, []int{}},
		"free length needs a selector":  {ranking, Options{FreeLength: true}, []int{0, 1, 3}},
		"lead":                          {Lead{}, Options{Sentences: 2}, []int{0, 1}},
		"a selector's set":              {sets, Options{}, []int{1, 3, 5}},
		"a selector's repeat":           {sets, Options{Sentences: 2}, []int{0, 1}},
		"a selector's length":           {sets, Options{FreeLength: true}, []int{3, 5}},
		"a selector's length, capped":   {sets, Options{FreeLength: true, Sentences: 1}, []int{1}},
		"a selector fills a budget":     {sets, Options{Words: 10}, []int{0, 3, 5}},
		"a selector that selects none":  {fixedSets{ranking, nil}, Options{FreeLength: true}, []int{0}},
		"a selector that names a twice": {fixedSets{ranking, map[int][]int{2: {3, 3}}}, Options{Sentences: 2}, []int{0, 3}},
	} {
		got, err := Summarize(t.Context(), c.policy, doc, c.opts)
		if err != nil || !slices.Equal(got.Indices, c.want) || got.Text != doc.Text(c.want) {
			t.Errorf("%s: got %+v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestSummarizeShortDocuments(t *testing.T) {
	for _, p := range []Policy{Lead{}, TextRank{}, LexRank{}, Oracle{Reference: "Two."}} {
		for text, want := range map[string]string{"": "", " \n": "", "?": "?", "One of\nthem. Two.": "One of them.\nTwo."} {
			got, err := Summarize(t.Context(), p, Split(text), Options{})
			if err != nil || got.Text != want || got.Indices == nil {
				t.Errorf("%T of %q: got %#v, %v; want %q", p, text, got, err, want)
			}
		}
	}
}

func TestSummarizeErrors(t *testing.T) {
	doc := Split("One. Two.")
	for want, c := range map[string]struct {
		policy Policy
		opts   Options
	}{
		"-1 sentences":         {Lead{}, Options{Sentences: -1}},
		"-5 words":             {Lead{}, Options{Words: -5}},
		"1 affinities for 2":   {policy: fixedAffinities{1}},
		"affinity of NaN":      {policy: fixedAffinities{0, float32(math.NaN())}},
		"affinity of 1.5":      {policy: fixedAffinities{1.5, 0}},
		"selected sentence 2 ": {policy: fixedSets{sets: map[int][]int{3: {2}}}},
		"needs a reference":    {policy: Oracle{}},
	} {
		if _, err := Summarize(t.Context(), c.policy, doc, c.opts); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Summarize(ctx, Lead{}, doc, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

// lateQuery is a query whose time runs out as soon as it has scored the sentences.
type lateQuery struct {
	Query
	cancel func()
}

func (q lateQuery) Affinities(ctx context.Context, doc Document) ([]float32, error) {
	defer q.cancel()
	return q.Query.Affinities(ctx, doc)
}

func TestAnAnswerStopsWhenCancelled(t *testing.T) {
	doc := Document{Sentences: []Sentence{{Text: "The council met on Monday."}, {Text: "It rained all day."}}}
	for _, afterSorting := range []bool{false, true} {
		ctx, cancel := context.WithCancel(t.Context())
		if afterSorting {
			ctx = &lookLate{Context: ctx}
		}
		_, err := Summarize(ctx, lateQuery{Query{Text: "council"}, cancel}, doc, Options{AllowRepeats: true})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("after sorting %v: got %v", afterSorting, err)
		}
	}
}

// lookLate is a context that tells of its end one look late.
type lookLate struct {
	context.Context
	last error
}

func (c *lookLate) Err() error {
	err := c.last
	c.last = c.Context.Err()
	return err
}
