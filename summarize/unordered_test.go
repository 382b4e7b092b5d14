package summarize_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/summarize"
)

var reviews = []string{
	"The kettle boils a full litre in under three minutes.",
	"But the lid of the kettle broke after a month of daily use.",
	"My mother said the handle stays cool, and she uses it every day.",
	"It is loud.",
	"The lid broke in the second week, and the company sent a new one.",
	"Great value",
	"we have had three kettles from this company and every one of them leaked",
	"the lid of the kettle is stiff",
	"The cord is too short to reach the socket in our kitchen.",
	"He told me that the water tasted of plastic for the first days.",
	"It is loud.",
	"We bought the kettle last year, and it still boils fast.",
	"The gauge is hidden behind the handle, so it is hard to read.",
}

func TestUnorderedPicksDoNotDependOnOrder(t *testing.T) {
	picks := func(opts summarize.Options, texts ...string) []string {
		return slices.Sorted(strings.SplitSeq(summaryOf(t, opts, texts...).Text, "\n"))
	}
	cases := map[string]summarize.Options{"words": {Words: 30}, "free": {FreeLength: true}, "six": {Sentences: 6}, "query": {Query: "lid and handle", Sentences: 2}}
	for _, name := range []string{"auto", "news", "anytext", "textrank", "lexrank"} {
		policy, err := summarize.OpenPolicy(name)
		if err != nil {
			t.Fatal(err)
		}
		cases[name] = summarize.Options{Policy: policy}
	}
	rng, shuffled, changedOtherwise := rand.New(rand.NewPCG(1, 2)), slices.Clone(reviews), false
	for name, opts := range cases {
		unordered := opts
		unordered.Unordered = true
		usual, want := picks(opts, strings.Join(reviews, "\n\n")), picks(unordered, strings.Join(reviews, "\n\n"))
		if len(want) < 2 {
			t.Errorf("%s: %q", name, want)
		}
		for range 4 {
			rng.Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
			text := strings.Join(shuffled, "\n\n")
			if got, apart := picks(unordered, text), picks(unordered, shuffled...); !slices.Equal(got, want) || !slices.Equal(apart, want) {
				t.Errorf("%s: got %q, and of several sources %q; want %q", name, got, apart, want)
			}
			if got := picks(unordered, strings.Join(shuffled, "\n")); !slices.Equal(got, want) {
				t.Errorf("%s: of a review a line, got %q, want %q", name, got, want)
			}
			changedOtherwise = changedOtherwise || !slices.Equal(picks(opts, text), usual)
		}
	}
	if !changedOtherwise {
		t.Error("these picks do not depend on the order in any case")
	}
	if _, err := summarize.Text(t.Context(), reviews[0], summarize.Options{Policy: extractive.Lead{}, Unordered: true}); err == nil {
		t.Error("the lead of an unordered text was taken")
	}
}

func TestUnorderedKeepsWrappedSentencesWhole(t *testing.T) {
	const clause = "The tenant shall keep the garden and all of its paths free from weeds and\nrubbish, and shall cut the hedge at least twice in every year of the\nlease."
	if got := summaryOf(t, summarize.Options{Unordered: true}, clause).Sentences; len(got) != 1 || got[0].End != len(clause) {
		t.Errorf("got %+v, want one sentence", got)
	}
}
