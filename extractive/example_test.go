package extractive_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/plumb/plumb/extractive"
)

const minutes = `The meeting opened at 9.30 a.m. in the hall. Dr. Okafor said that the roof
leaks. The roof needs new tiles before winter, and tiles are costly. New tiles
can be paid for from the fund. Tea was served.`

func ExampleSplit() {
	for _, s := range extractive.Split(minutes).Sentences[:2] {
		fmt.Printf("%d-%d %q\n", s.Start, s.End, s.Text)
	}
	// Output:
	// 0-44 "The meeting opened at 9.30 a.m. in the hall."
	// 45-81 "Dr. Okafor said that the roof\nleaks."
}

func ExampleSummarize() {
	doc := extractive.Split(minutes)
	summary, err := extractive.Summarize(context.Background(), extractive.TextRank{}, doc, extractive.Options{Sentences: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Indices, summary.Text)
	// Output: [2] The roof needs new tiles before winter, and tiles are costly.
}

func ExampleOracle() {
	oracle := extractive.Oracle{Reference: "The roof leaks.\nThe fund can pay for tiles."}
	summary, err := extractive.Summarize(context.Background(), oracle, extractive.Split(minutes), extractive.Options{Sentences: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output:
	// Dr. Okafor said that the roof leaks.
	// New tiles can be paid for from the fund.
}

func ExampleEvaluate() {
	samples := []extractive.Sample{{Document: extractive.Split(minutes), Reference: "The roof needs new tiles."}}
	opts := extractive.EvalOptions{Summary: extractive.Options{Sentences: 1}}
	for _, policy := range []extractive.Policy{extractive.Lead{}, extractive.LexRank{}} {
		e, err := extractive.Evaluate(context.Background(), policy, samples, opts)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%T: ROUGE-1 recall %.1f\n", policy, e.Mean().Rouge1.Recall)
	}
	// Output:
	// extractive.Lead: ROUGE-1 recall 0.2
	// extractive.LexRank: ROUGE-1 recall 1.0
}

// An audit takes a policy of the caller's, and needs no references to show
// whether it follows position or content.
func ExampleAudit() {
	aboutTiles := extractive.PolicyFunc(func(_ context.Context, doc extractive.Document) ([]float32, error) {
		affinities := make([]float32, len(doc.Sentences))
		for i, s := range doc.Sentences {
			if strings.Contains(s.Text, "tiles") {
				affinities[i] = 1
			}
		}
		return affinities, nil
	})
	samples := []extractive.Sample{{Document: extractive.Split(minutes)}}
	opts := extractive.EvalOptions{Summary: extractive.Options{Sentences: 2}}
	for _, policy := range []extractive.Policy{extractive.Lead{}, aboutTiles} {
		report, err := extractive.Audit(context.Background(), policy, samples, opts)
		if err != nil {
			log.Fatal(err)
		}
		trial := report.Trials[2]
		fmt.Printf("%v: %.0f%% of the picks change\n", trial.Perturbation, 100*trial.Moved.Mid)
	}
	// Output:
	// reverse: 100% of the picks change
	// reverse: 0% of the picks change
}
