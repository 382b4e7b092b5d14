package plumb

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/text/script"
)

// Rank scores each label as the output for text, and returns the likeliest, with
// the others in order as its Alternatives. Each has the label as its Text, and as
// its Share its part of what the labels have together. That total is the Coverage:
// near 0, the model would not write any of them, whatever their shares.
//
// A label is scored with the end token, unless it continues running text. There
// it gets a space before it, if the text ends in none. The probabilities are the
// model's own, or the rectifier's: settings for searching play no part. The text is
// read whole, so give a translator one sentence at a time.
func (g *Generator) Rank(ctx context.Context, text string, labels []string, opts ...Option) (Result, error) {
	c, err := g.startCall(ctx, scoring, "Rank", opts)
	if err != nil {
		return Result{}, err
	}
	if len(labels) == 0 || script.AllBlank(text) {
		return Result{}, failf(ErrOption, "Rank needs a text and at least one label")
	}
	first, err := c.runOne(ctx, c.newScoringTask(ctx, text, labels))
	if err != nil {
		return Result{}, err
	}
	all := append([]Result{first}, first.Alternatives...)
	for i := range all {
		all[i].Text = labels[i]
		all[i].Warnings = nil
		all[i].Alternatives = nil
	}
	slices.SortStableFunc(all, func(a, b Result) int { return cmp.Compare(b.LogProb, a.LogProb) })
	best := all[0]
	best.Warnings = first.Warnings
	best.Alternatives = all[1:]
	return best, nil
}

// ScoreAll scores given outputs, each for its own text, as [Generator.Rank]
// scores a label. It reads and yields as [Generator.GenerateAll] does.
func (g *Generator) ScoreAll(
	ctx context.Context, textsAndOutputs iter.Seq2[string, string], opts ...Option,
) iter.Seq2[Result, error] {
	type pair struct{ text, output string }
	pairs := func(yield func(pair) bool) {
		for text, output := range textsAndOutputs {
			if !yield(pair{text, output}) {
				return
			}
		}
	}
	return func(yield func(Result, error) bool) {
		c, err := g.startCall(ctx, scoring, "ScoreAll", opts)
		if err != nil {
			yield(Result{}, err)
			return
		}
		newTask := func(ctx context.Context, _ int, p pair) task {
			return c.newScoringTask(ctx, p.text, []string{p.output})
		}
		runAll(ctx, c, &queue[pair]{items: pairs, newTask: newTask}, yield)
	}
}

func (c *call) newScoringTask(ctx context.Context, text string, outputs []string) task {
	j := c.newJob(ctx, 0, text)
	if c.model.Traits().Languages.Multilingual {
		j.search.Prefix = c.codec.Head() // the language is given, and costs nothing
	}
	for i := 0; i < len(outputs) && !j.done; i++ {
		tokens, err := c.outputTokens(ctx, j, outputs[i])
		if err != nil {
			j.fail(err)
		}
		j.addOutput(tokens)
	}
	return taskOf(j)
}

// outputTokens returns the tokens with which the model would write an output for j.
func (c *call) outputTokens(ctx context.Context, j *job, output string) ([]int, error) {
	room := c.room(j)
	tooLong := func() error {
		return failf(ErrTooLong, "the output %.40q has more than the %d tokens that the model can write", output, room)
	}
	if len(output)/codec.LongestToken > room {
		return nil, tooLong()
	}
	tokens, err := c.codec.Opening(ctx, "the output", output, c.codec.NeedsSpace(j.text))
	if err != nil {
		return nil, err
	}
	if !c.codec.Completes() || len(tokens) == 0 {
		tokens = append(tokens, c.codec.Ending(c.search.EOS)...)
	}
	if len(tokens) > room {
		return nil, tooLong()
	}
	return tokens, nil
}
