package plumb

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/text/script"
)

// Rank scores each label as the output for text, and returns the likeliest, with
// the others in order as its Alternatives. Each has the label as its Text, and as
// its Share the probability among these labels.
//
// A label is scored with the end token, unless it continues running text. There
// it gets a space before it, if the text ends in none. The probabilities are the
// model's own, or the rectifier's: settings for searching play no part.
func (g *Generator) Rank(ctx context.Context, text string, labels []string, opts ...Option) (Result, error) {
	p, err := g.planCall(ctx, scoring, "Rank", opts)
	if err != nil {
		return Result{}, err
	}
	if len(labels) == 0 || script.AllBlank(text) {
		return Result{}, failf(ErrOption, "Rank needs a text and at least one label")
	}
	j := p.newScoringJob(ctx, text, labels)
	if err := p.fitDelta(ctx, []*job{j}); err != nil {
		return Result{}, err
	}
	if p.run(ctx, []*job{j}); j.err != nil {
		return Result{}, j.err
	}
	all := append([]Result{j.result}, j.result.Alternatives...)
	all[0].Warnings, all[0].Alternatives = nil, nil
	for i := range all {
		all[i].Text = labels[i]
	}
	slices.SortStableFunc(all, func(a, b Result) int { return cmp.Compare(b.LogProb, a.LogProb) })
	all[0].Warnings, all[0].Alternatives = j.result.Warnings, all[1:]
	return all[0], nil
}

// ScoreAll scores given outputs, each for its own text, as [Generator.Rank]
// scores a label. It reads and yields as [Generator.GenerateAll] does.
func (g *Generator) ScoreAll(ctx context.Context, textsAndOutputs iter.Seq2[string, string], opts ...Option) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		p, err := g.planCall(ctx, scoring, "ScoreAll", opts)
		if err != nil {
			yield(Result{}, err)
			return
		}
		pairs := func(yield func([2]string) bool) {
			textsAndOutputs(func(text, output string) bool { return yield([2]string{text, output}) })
		}
		runAll(ctx, p, pairs, func(ctx context.Context, _ int, pair [2]string) *job {
			return p.newScoringJob(ctx, pair[0], pair[1:])
		}, yield)
	}
}

func (p *plan) newScoringJob(ctx context.Context, text string, outputs []string) *job {
	j := p.newJob(ctx, 0, text)
	if p.languages.Multilingual {
		j.search.Prefix = p.head // the language is given, and costs nothing
	}
	for i := 0; i < len(outputs) && !j.done; i++ {
		var tokens []int
		var err error
		tooLong := len(outputs[i])/longestToken > p.room(j)
		if !tooLong {
			tokens, err = p.opening(ctx, "the output", outputs[i], p.gapAfter(text))
		}
		if !p.completes() || len(tokens) == 0 {
			tokens = append(tokens, p.ending()...)
		}
		if err == nil && (tooLong || len(tokens) > p.room(j)) {
			err = failf(ErrTooLong, "the output %.40q has more than the %d tokens that the model can write", outputs[i], p.room(j))
		}
		if j.outputs = append(j.outputs, tokens); err != nil {
			j.fail(err)
		}
	}
	return j
}

// scoreAll gives each job a Result that has its outputs in order. The outputs of a job share its input.
func (p *plan) scoreAll(ctx context.Context, s beam.Scorer, prompts [][]int, jobs []*job) ([]beam.Result, error) {
	type item struct {
		job    int
		output []int
	}
	var items []item
	for i, j := range jobs {
		for _, output := range j.outputs {
			items = append(items, item{i, output})
		}
	}
	results := make([]beam.Result, len(jobs))
	for chunk := range slices.Chunk(items, max(len(jobs), usualBatchRows)) {
		var starts, outputs [][]int
		for _, it := range chunk {
			starts, outputs = append(starts, prompts[it.job]), append(outputs, it.output)
		}
		var byJob []beam.Row
		shared := beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
			byJob = append(byJob[:0], rows...)
			for i := range byJob {
				byJob[i].Input = chunk[byJob[i].Input].job
			}
			return s.Score(ctx, byJob)
		})
		hyps, err := beam.ScoreBatch(ctx, p.rectify(shared, jobs[0].search), starts, outputs, jobs[0].search)
		if err != nil {
			return nil, err
		}
		for i, it := range chunk {
			hyps[i].Finished = true
			results[it.job].Hypotheses = append(results[it.job].Hypotheses, hyps[i])
		}
	}
	return results, nil
}
