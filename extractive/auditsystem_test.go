package extractive

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/plumb/plumb/internal/text/words"
	"github.com/plumb/plumb/shuffle"
)

func answering(answer func(Case) Answer) System {
	return func(_ context.Context, cases []Case) (answers []Answer, _ error) {
		for _, c := range cases {
			answers = append(answers, answer(c))
		}
		return answers, nil
	}
}

func TestAuditSystemEqualsAudit(t *testing.T) {
	samples, opts := slices.Insert(planted(12), 3, Sample{}), EvalOptions{Seed: 9}
	for _, policy := range []Policy{Lead{}, longest} {
		want, err := Audit(t.Context(), policy, samples, opts)
		if err != nil {
			t.Fatal(err)
		}
		for _, asText := range []bool{false, true} {
			got, err := AuditSystem(t.Context(), answering(func(c Case) Answer {
				if c.Sample == 3 {
					t.Error("the empty sample is a case")
				}
				summary, _ := Summarize(t.Context(), policy, c.Document, Options{})
				if asText {
					return Answer{Text: summary.Text}
				}
				slices.Reverse(summary.Indices)
				return Answer{Picks: summary.Indices}
			}), samples, opts)
			if err != nil {
				t.Fatal(err)
			}
			for i := range got.Trials {
				got.Trials[i].Written = 0
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%T, as text %v:\n%s", policy, asText, diff)
			}
		}
	}
}

func TestAuditSystemCountsWhatMatchesNothing(t *testing.T) {
	report, err := AuditSystem(t.Context(), answering(func(c Case) Answer {
		if c.Sample == 0 {
			return Answer{Text: "Penguins."}
		}
		return Answer{Text: c.Document.Text([]int{0}) + "\nPenguins."}
	}), planted(2), EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got := report.Trials[shuffle.Reverse]
	if got.Written != 3 || got.Unmatched != 2 || got.Unplaced != 1 || got.Moved.Mid != 1 || got.LeadOverlap.Mid != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestAuditSystemScoresTheSystemsOwnText(t *testing.T) {
	samples := planted(10)
	report, err := AuditSystem(t.Context(), answering(func(c Case) Answer {
		if c.Perturbation == shuffle.Reverse {
			return Answer{Picks: []int{11}, Text: "Penguins."}
		}
		return Answer{Picks: []int{11}, Text: samples[c.Sample].Reference}
	}), samples, EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	one := Interval{1, 1, 1}
	if report.Trials[0].Quality.Mean != one || *report.Trials[shuffle.Reverse].Cost != one || report.PositionIntervals[11] != one {
		t.Errorf("got %+v", report)
	}
}

func TestPositionIntervalsAreBinomial(t *testing.T) {
	const n = 400
	samples := slices.Repeat([]Sample{{Document: FromSentences([]string{"a", "b"})}}, n)
	report, err := AuditSystem(t.Context(), answering(func(c Case) Answer { return Answer{Picks: []int{c.Sample % 2}} }), samples, EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got, half := report.PositionIntervals[0], 1.96*math.Sqrt(0.25/n)
	if math.Abs(got.Low-(0.5-half)) > 0.01 || math.Abs(got.High-(0.5+half)) > 0.01 {
		t.Errorf("got %+v, want 0.5 ± %.3f", got, half)
	}
}

func TestAuditSystemRefuses(t *testing.T) {
	always := func(a Answer) System { return answering(func(Case) Answer { return a }) }
	for want, system := range map[string]System{
		"0 answers for 10 cases": func(context.Context, []Case) ([]Answer, error) { return nil, nil },
		"broken":                 func(context.Context, []Case) ([]Answer, error) { return nil, errors.New("broken") },
		"document 1, original: pick 12 is out of": always(Answer{Picks: []int{12}}),
		"pick -1": always(Answer{Picks: []int{-1}}),
		"twice":   always(Answer{Picks: []int{1, 2, 1}}),
		"no answer has a pick or a sentence that mat": always(Answer{Text: "Penguins."}),
	} {
		if _, err := AuditSystem(t.Context(), system, planted(2), EvalOptions{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var harbour = []string{
	"Harbour bridge closes for repairs",
	"The council voted on Monday to close the harbour bridge, after engineers found cracks in two of its piers.",
	"Repairs will cost about 40 million pounds and take two years, the mayor said.",
	"A ferry will carry commuters across the water in the meantime.",
	"It is what it is.",
	"Shopkeepers on the north bank fear that they will lose customers.",
	"港口大桥将关闭两年进行维修。",
}

func TestAlign(t *testing.T) {
	for _, c := range []struct {
		summary   string
		places    []int
		unmatched int
	}{
		{harbour[4] + " " + harbour[1], []int{1, 4}, 0},
		{strings.ToLower(harbour[0] + " " + harbour[3] + " " + harbour[4]), []int{0, 3, 4}, 0},
		{"Engineers found cracks in the piers. The council voted to close it.", []int{1}, 0},
		{"Council votes to close harbour bridge as engineers find cracks Repairs cost 40 million pounds, take two years", []int{1, 2}, 0},
		{"Here is a summary:\n1. The repair is costing £40 million.\n2. Commuters get ferries.", []int{2, 3}, 1},
		{"The mayor of the town is fond of the opera and of the ballet.", nil, 1},
		{"大桥关闭维修。", []int{6}, 0},
		{" \n- ", nil, 0},
	} {
		for _, reversed := range []bool{false, true} {
			sentences, want := slices.Clone(harbour), slices.Clone(c.places)
			if reversed {
				slices.Reverse(sentences)
				for i, place := range c.places {
					want[len(want)-1-i] = len(harbour) - 1 - place
				}
			}
			got, unmatched, err := newAligner(FromSentences(sentences), words.English).align(t.Context(), writtenSentences(c.summary))
			if err != nil || !slices.Equal(got, want) || unmatched != c.unmatched {
				t.Errorf("%q, reversed %v: got %v and %d unmatched, %v; want %v and %d", c.summary, reversed, got, unmatched, err, want, c.unmatched)
			}
		}
	}
}

// FuzzAlign checks that what a summary is traced to does not depend on the document's order.
func FuzzAlign(f *testing.F) {
	f.Add(strings.Join(harbour, "\n"), "The bridge closes. Two years.")
	f.Add("red boat sinks\nred boat sails\n...", "A red boat.")
	f.Fuzz(func(t *testing.T, text, summary string) {
		doc := FromLines(text)
		trace := func() (wordings []string) {
			places, _, _ := newAligner(doc, words.English).align(t.Context(), writtenSentences(summary))
			for _, place := range places {
				wordings = append(wordings, strings.Join(words.Split(doc.Sentences[place].Text), " "))
			}
			slices.Sort(wordings)
			return wordings
		}
		forward := trace()
		slices.Reverse(doc.Sentences)
		if backward := trace(); !slices.Equal(forward, backward) {
			t.Errorf("got %q, and reversed %q", forward, backward)
		}
	})
}

// People's summaries are freer than most systems', and those of another article should match nothing.
func TestCorpusAlignsReferences(t *testing.T) {
	samples, _ := readCNNDM(t, "val", FromLines)
	var matched, total [2]float64
	for i, s := range samples[:500] {
		a := newAligner(s.Document, words.English)
		for k, reference := range []string{s.Reference, samples[i+500].Reference} {
			summary := writtenSentences(reference)
			_, unmatched, _ := a.align(t.Context(), summary)
			matched[k] += float64(len(summary.Sentences) - unmatched)
			total[k] += float64(len(summary.Sentences))
		}
	}
	own, foreign := matched[0]/total[0], matched[1]/total[1]
	t.Logf("of %.0f sentences of the articles' references %.1f%% match; of %.0f of others', %.1f%%", total[0], 100*own, total[1], 100*foreign)
	if own < 0.85 || foreign > 0.05 {
		t.Error("want 85% or more, and 5% or less")
	}
}

func TestASystemThatLagsIsRefused(t *testing.T) {
	var samples []Sample
	for _, text := range []string{harbourNews, meeting, interview.Text(upTo(6))} {
		samples = append(samples, Sample{Document: Split(text)})
	}
	lagging := func(_ context.Context, cases []Case) ([]Answer, error) {
		answers := make([]Answer, len(cases))
		for i := range cases {
			answers[i].Text = cases[max(0, i-1)].Document.Text([]int{0, 1, 2})
		}
		return answers, nil
	}
	if _, err := AuditSystem(t.Context(), lagging, samples, EvalOptions{}); err == nil || !strings.Contains(err.Error(), "lag") {
		t.Errorf("got error %v", err)
	}
}
