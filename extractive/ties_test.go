package extractive

import (
	"slices"
	"testing"
)

func TestLooseEndsGiveWayToARunnerUp(t *testing.T) {
	doc := FromSentences([]string{
		"Mayor Ann Lee closed the harbour bridge on Tuesday.",
		"Engineers had found rust in two of its cables.",
		"That discovery shocked the whole council.",
		`"We had no choice in the matter at all.`,
		`Safety has to come before trade," she told reporters.`,
		"She promised a free ferry for commuters.",
	})
	for name, c := range map[string]struct {
		sets [][]int
		want []int
	}{
		"pointing at one left out":   {[][]int{{0, 2}, {0, 1}}, []int{0, 1}},
		"pointing at one taken":      {[][]int{{1, 2}, {0, 1}}, []int{1, 2}},
		"either half of a quotation": {[][]int{{0, 3}, {0, 4}, {0, 1}}, []int{0, 1}},
		"both halves":                {[][]int{{3, 4}, {0, 1}}, []int{3, 4}},
		"a person named before":      {[][]int{{0, 5}, {0, 1}}, []int{0, 5}},
		"no better set":              {[][]int{{0, 2}, {0, 3}}, []int{0, 2}},
		"none near the top":          {append(slices.Repeat([][]int{{0, 2}}, 11), []int{0, 1}), []int{0, 2}},
	} {
		got, err := Summarize(t.Context(), rankedSets{make(fixedAffinities, 6), c.sets}, doc, Options{Sentences: 2})
		if err != nil || !slices.Equal(got.Indices, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got.Indices, err, c.want)
		}
	}
}

var interview = Split(`Why did you close the harbour bridge? Two cables had rusted through. Nobody could vouch for the rest.
What will the repairs cost the city? About forty million pounds is our estimate. Half comes from the state.
How are commuters to cross the river? A ferry runs every ten minutes. Tickets are free for now.
When does the bridge open again? We hope for the spring of 2031. Much depends on the weather.`)

func TestAnAnsweredQuestionIsOnlyALabel(t *testing.T) {
	ranking := fixedAffinities{1, 0.5, 0, 0.9, 0.4, 0, 0, 0, 0, 0, 0, 0}
	mail := Document{Sentences: interview.Sentences[:6]}
	for name, c := range map[string]struct {
		policy Policy
		doc    Document
		want   []int
	}{
		"by affinity":           {ranking, interview, []int{1, 4}},
		"the first set without": {rankedSets{ranking, [][]int{{0, 3}, {1, 3}, {4, 7}}}, interview, []int{4, 7}},
		"no answered set":       {rankedSets{ranking, [][]int{{0, 3}}}, interview, []int{1, 4}},
		"few questions":         {ranking[:6], mail, []int{0, 3}},
		"a query":               {Query{Text: "cost of repairs"}, interview, []int{4, 5}},
	} {
		if got, err := Summarize(t.Context(), c.policy, c.doc, Options{Sentences: 2}); err != nil || !slices.Equal(got.Indices, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got.Indices, err, c.want)
		}
	}
	if got, _ := Summarize(t.Context(), Query{Text: "cost of repairs"}, interview, Options{}); !slices.Equal(got.Indices, []int{3, 4, 5}) {
		t.Errorf("with room for the question, got %q", got.Text)
	}
	if got, _ := Summarize(t.Context(), Query{Text: "cost of repairs"}, interview, Options{Sentences: 1}); !slices.Equal(got.Indices, []int{4}) {
		t.Errorf("a query for one sentence got %q", got.Text)
	}
}
