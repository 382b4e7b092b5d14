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

	"github.com/plumb/plumb/shuffle"
)

// planted makes documents of 12 sentences that share no word. The reference of
// document d is its three sentences from d%10 on, which alone are long.
func planted(n int) []Sample {
	samples := make([]Sample, n)
	for d := range samples {
		lines := make([]string, 12)
		for i := range lines {
			lines[i] = fmt.Sprintf("%d0%02d", d+1, i)
			if i >= d%10 && i < d%10+3 {
				lines[i] += fmt.Sprintf(" %d1%02d", d+1, i)
			}
		}
		samples[d] = Sample{FromSentences(lines), strings.Join(lines[d%10:][:3], "\n")}
	}
	return samples
}

// longest ignores order, and finds the planted sentences.
var longest = PolicyFunc(func(_ context.Context, doc Document) ([]float32, error) {
	affinities := make([]float32, len(doc.Sentences))
	for i, s := range doc.Sentences {
		affinities[i] = float32(strings.Count(s.Text, " "))
	}
	return affinities, nil
})

func TestAuditTellsPositionFromContent(t *testing.T) {
	samples := append(planted(30), Sample{Reference: "of an empty document"}, Sample{Document: planted(1)[0].Document})
	var done, total int
	content, err := Audit(t.Context(), longest, samples, EvalOptions{Progress: func(d, n int) { done, total = d, n }})
	if err != nil {
		t.Fatal(err)
	}
	position, err := Audit(t.Context(), Lead{}, samples, EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string][2]float64{
		"documents":                     {float64(content.Documents), 31},
		"references":                    {float64(content.References), 30},
		"progress":                      {float64(done) / float64(total), 1},
		"content: mean":                 {content.Trials[shuffle.Original].Quality.Mean.Low, 1},
		"content: moved by shuffling":   {content.Trials[shuffle.Random].Moved.High, 0},
		"content: overlap":              {content.Trials[shuffle.Original].LeadOverlap.Mid, (3*(3+2+1) + 3) / 93.0},
		"content: early gain":           {content.Strata[0].Quality.Gain.Mid, 1 - position.Strata[0].Quality.Mean.Mid},
		"content: late gain":            {content.Strata[2].Quality.Gain.Mid, 1},
		"oracle: late":                  {content.Strata[2].Oracle.Mid, 1},
		"oracle: first place":           {content.OraclePositions[0], 1 / 30.0},
		"position: first place":         {position.Positions[0], 1 / 3.0},
		"position: overlap":             {position.Trials[shuffle.Random].LeadOverlap.Low, 1},
		"position: gain":                {position.Trials[shuffle.Random].Quality.Gain.High, 0},
		"position: moved by reversing":  {position.Trials[shuffle.Reverse].Moved.Mid, 1},
		"position: moved by a stranger": {position.Trials[shuffle.InsertLead3].Moved.Mid, 1 / 3.0},
	} {
		if math.Abs(c[0]-c[1]) > 1e-6 {
			t.Errorf("%s: got %v, want %v", name, c[0], c[1])
		}
	}
}

func TestAuditWithoutReferences(t *testing.T) {
	report, err := Audit(t.Context(), Lead{}, []Sample{{Document: planted(1)[0].Document}}, EvalOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if report.Trials[shuffle.Reverse].Moved.Mid != 1 || report.Trials[0].Quality != nil || report.Strata != nil || report.OraclePositions != nil {
		t.Errorf("got %+v, want movement and no scores", report)
	}
	if _, err := Audit(t.Context(), Lead{}, nil, EvalOptions{}); !strings.Contains(fmt.Sprint(err), "no documents") {
		t.Errorf("without documents, got %v", err)
	}
}

func TestEvaluateDependsOnTheSeedAlone(t *testing.T) {
	picks := func(seed uint64, workers int) [][]int {
		e, err := Evaluate(t.Context(), Oracle{}, planted(20), EvalOptions{Perturbation: shuffle.Random, Seed: seed, Workers: workers})
		if err != nil || e.Mean().Rouge1.F != 1 {
			t.Fatalf("the oracle got %+v, %v", e, err)
		}
		return e.Picks
	}
	if diff := cmp.Diff(picks(1, 1), picks(1, 4)); diff != "" {
		t.Errorf("workers changed the picks:\n%s", diff)
	}
	if cmp.Equal(picks(1, 1), picks(2, 1)) {
		t.Error("two seeds gave the same shuffles")
	}
}

func TestEvaluateNamesTheDocumentThatFailed(t *testing.T) {
	broken := errors.New("broken")
	policy := PolicyFunc(func(context.Context, Document) ([]float32, error) { return nil, broken })
	_, err := Evaluate(t.Context(), policy, []Sample{{}, planted(1)[0]}, EvalOptions{})
	if !errors.Is(err, broken) || !strings.Contains(err.Error(), "document 2") {
		t.Errorf("got %v", err)
	}
}

func TestStratify(t *testing.T) {
	samples := append(planted(10), Sample{Document: Split("No match."), Reference: "Other."})
	slices.Reverse(samples)
	if diff := cmp.Diff(Strata{Early: []int{10, 9}, Median: []int{6, 5}, Late: []int{2, 1}}, Stratify(samples, 2)); diff != "" {
		t.Error(diff)
	}
}
