package beam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/rouge"
)

// A Scorer of three tokens, of which 0 ends an output and grows likelier with each step.
func Example() {
	scorer := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		var logits []float32
		for _, row := range rows {
			step := float32(len(row.Tokens))
			logits = append(logits, 4*step-6, 1, 0.5-step)
		}
		return logits, nil
	})
	result, err := beam.Search(context.Background(), scorer, nil, beam.Options{NBest: 2, EOS: []int{0}})
	if err != nil {
		log.Fatal(err)
	}
	for _, h := range result.Hypotheses {
		fmt.Printf("%v %.2f\n", h.Tokens, h.LogProb)
	}
	fmt.Println(result.Reason, "after", result.Steps, "steps")
	// Output:
	// [1 1 0] -1.05
	// [2 1 0] -1.55
	// settled after 3 steps
}

// Greedy search takes the likeliest first word, and misses the likeliest sentence.
func ExampleSearch() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, Width: 1}))
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, Width: 2}))
	// Output:
	// -2.02 the wall stands .
	// -1.48 a line hangs .
}

func ExampleSearch_length() {
	ctx := context.Background()
	show(beam.Search(ctx, model, prompt, beam.Options{EOS: eos, LengthPenalty: 3}))
	show(beam.Search(ctx, model, prompt, beam.Options{EOS: eos, GNMTPenalty: 0.6}))
	show(beam.Search(ctx, model, prompt, beam.Options{EOS: eos, WordReward: 1}))
	// Output:
	// -0.02 a line hangs true .
	// -1.16 a line hangs .
	// 2.67 a line hangs true .
}

func ExampleSearch_forced() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, Prefix: ids("the line"), MaxLen: 4, ForceEOS: true}))
	// Output: -0.11 the line hangs .
}

func ExampleSearch_banned() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, MinLen: 3, Banned: [][]int{ids("line hangs"), ids("the")}}))
	// Output: -3.55 wall stands .
}

func ExampleSearch_required() {
	ctx := context.Background()
	show(beam.Search(ctx, model, prompt, beam.Options{EOS: eos, Required: [][]int{ids("stands true"), ids("a")}}))
	show(beam.Search(ctx, model, prompt, beam.Options{EOS: eos, Required: [][]int{ids("true wall")}}))
	// Output:
	// -4.75 a line stands true .
	// beam: no hypothesis: after 4 tokens, Required rules out the likeliest token, and no other may follow; the required phrase [7 3] is missing
}

// No two words in a row may come from the source.
func ExampleSearch_noCopy() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, NoCopy: 2, Source: ids("a line")}))
	// Output: -1.95 the line hangs .
}

func ExampleSearch_bias() {
	wall := ids("wall")[0]
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, Bias: map[int]float64{wall: 1}}))
	// Output: -1.02 the wall stands .
}

func ExampleSearch_groups() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, Width: 3, NBest: 3, Groups: 3, Diversity: 5}))
	// Output:
	// -1.48 a line hangs .
	// -2.02 the wall stands .
	// -3.55 wall stands .
}

// The first words are certain, and are handed over, before the search ends.
func ExampleSearch_stream() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{
		EOS: eos, Width: 2, MinLen: 5, Banned: [][]int{ids("the")},
		Stream: func(_ int, tokens []int) { fmt.Printf("%q\n", text(tokens)) },
	}))
	// Output:
	// "a line"
	// "hangs true ."
	// -2.33 a line hangs true .
}

func ExampleSearch_cancel() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	slow := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		if len(rows[0].Output()) == 1 {
			cancel()
		}
		return model.Score(ctx, rows)
	})
	show(beam.Search(ctx, slow, prompt, beam.Options{EOS: eos}))
	// Output:
	// -1.02 a line
	// beam: step 2: context canceled
}

func ExampleSearchBatch() {
	glossary := [][]int{ids("true"), ids("wall")}
	results, err := beam.SearchBatch(context.Background(), model, [][]int{ids(". the"), ids(". a")}, beam.Options{
		EOS:      eos,
		PerInput: func(input int, opts *beam.Options) { opts.Required = [][]int{glossary[input]} },
	})
	for _, result := range results {
		show(result, err)
	}
	// Output:
	// -1.74 wall stands true .
	// -3.04 wall stands .
}

func ExampleSampling() {
	sampling := &beam.Sampling{Seed: 1, Temperature: 0.8, TopK: 5, TopP: 0.95}
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, NBest: 4, Sampling: sampling}))
	// Output:
	// -2.02 the wall stands .
	// -1.48 a line hangs .
	// -1.95 the line hangs .
	// -2.02 the wall stands .
}

func ExampleSampling_distinct() {
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, NBest: 4, Sampling: &beam.Sampling{Seed: 1, Distinct: true}}))
	// Output:
	// -2.90 the wall .
	// -2.33 a line hangs true .
	// -1.48 a line hangs .
	// -2.02 the wall stands .
}

func ExampleExact() {
	result, err := beam.Exact(context.Background(), model, prompt, beam.Options{EOS: eos, Width: 1, MaxCalls: 100})
	show(result, err)
	fmt.Println(result.Reason, "in", result.Steps, "calls")
	// Output:
	// -1.48 a line hangs .
	// proven in 13 calls
}

func ExampleTrie() {
	labels := beam.NewTrie(ids("the wall ."), ids("the line ."), ids("a wall stands ."))
	show(beam.Search(context.Background(), model, prompt, beam.Options{EOS: eos, NBest: 4, Allow: labels.Allow}))
	// Output:
	// -2.90 the wall .
	// -3.95 a wall stands .
	// -4.71 the line .
}

func ExampleScore() {
	h, err := beam.Score(context.Background(), model, prompt, ids("the line stands ."), beam.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f = %.2f\n", h.TokenLogProbs, h.LogProb)
	// Output: [-0.69 -0.80 -2.81 -0.51] = -4.82
}

func ExampleMinRisk() {
	ctx := context.Background()
	result, err := beam.Search(ctx, model, prompt, beam.Options{EOS: eos, Width: 8, NBest: 8})
	if err != nil {
		log.Fatal(err)
	}
	chrF, err := bleu.NewChrF(bleu.ChrFOptions{})
	if err != nil {
		log.Fatal(err)
	}
	hyps := result.Hypotheses
	best, expected, err := beam.MinRisk(ctx, hyps, 1, func(candidate, reference int) float64 {
		return chrF.Score(text(hyps[candidate].Tokens), text(hyps[reference].Tokens))
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("likeliest:  %s (%.1f)\n", text(hyps[0].Tokens), expected[0])
	fmt.Printf("least risk: %s (%.1f)\n", text(hyps[best].Tokens), expected[best])
	// Output:
	// likeliest:  a line hangs . (55.9)
	// least risk: the line hangs true . (58.0)
}

// Independent samples all count alike, so the scale is 0.
func ExampleMinRisk_samples() {
	ctx := context.Background()
	result, err := beam.Search(ctx, model, prompt, beam.Options{EOS: eos, NBest: 50, Sampling: &beam.Sampling{Seed: 1}})
	if err != nil {
		log.Fatal(err)
	}
	metric, err := rouge.New(rouge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	hyps := result.Hypotheses
	best, _, err := beam.MinRisk(ctx, hyps, 0, func(candidate, reference int) float64 {
		return metric.Score(text(hyps[candidate].Tokens), text(hyps[reference].Tokens)).Rouge1.F
	})
	fmt.Println(text(hyps[best].Tokens), err)
	// Output: the line hangs true . <nil>
}

// other is a second model, which likes walls.
var other = beam.Adjust(model, func(_ beam.Row, logProbs []float32) error {
	logProbs[ids("wall")[0]] += 2
	return nil
})

func ExampleEnsemble() {
	both := beam.Ensemble(beam.Member{Scorer: model, Weight: 1}, beam.Member{Scorer: other, Weight: 3})
	show(beam.Search(context.Background(), both, prompt, beam.Options{EOS: eos}))
	// Output: -1.87 the wall stands .
}

// Shallow fusion adds some of a language model's log-probability, without normalising again.
func ExampleFusion() {
	both := beam.Fusion(beam.Member{Scorer: model, Weight: 1}, beam.Member{Scorer: other, Weight: 0.3})
	show(beam.Search(context.Background(), both, prompt, beam.Options{EOS: eos, Raw: true}))
	// Output: -2.17 a line hangs .
}

// Ending costs 2 until there are four words.
func ExampleAdjust() {
	patient := beam.Adjust(model, func(r beam.Row, logProbs []float32) error {
		if len(r.Output()) < 4 {
			logProbs[eos[0]] -= 2
		}
		return nil
	})
	show(beam.Search(context.Background(), patient, prompt, beam.Options{EOS: eos, Raw: true}))
	// Output: -2.33 a line hangs true .
}

func ExampleSparse() {
	remote := beam.Sparse(250_000, func(_ context.Context, rows []beam.Row) (lists [][]beam.Choice, _ error) {
		for _, row := range rows {
			lists = append(lists, []beam.Choice{{Token: 1000 + len(row.Tokens), LogProb: -0.1}, {Token: 7, LogProb: -3}})
		}
		return lists, nil
	})
	result, err := beam.Search(context.Background(), remote, nil, beam.Options{MaxLen: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v %.1f\n", result.Hypotheses[0].Tokens, result.Hypotheses[0].LogProb)
	// Output: [1000 1001 1002] -0.3
}
