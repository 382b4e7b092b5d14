package plumb

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/translate"
)

// This file holds what a task needs when its text is translated sentence by sentence.

// bySentence reports whether the call's texts are. A fixed form holds for an output as a whole.
func (c *call) bySentence() bool {
	return c.codec.Translates() && c.settings.form() == codec.FreeText && c.settings.place != scoring
}

// withoutOmission searches a sentence again, as Translate would, if its translation leaves something out.
// If that fails, or the call asks for more than the one best translation, the first has a warning.
func (c *call) withoutOmission(ctx context.Context, j *job, first Result) Result {
	if first.End != EndToken || script.AllBlank(first.Text) {
		return first // it has a warning already, or was stopped as asked
	}
	omission := translate.FindOmission(j.text, translate.Reply{Text: first.Text, Confidence: first.Confidence})
	if omission == nil {
		return first
	}
	onlyBest := j.search.NBest <= 1 && j.search.Sampling == nil && !c.settings.exact
	if c.settings.text.To != "" && onlyBest && c.settings.stream == nil {
		again := &job{text: j.text, input: j.input, search: j.search, warnings: j.warnings}
		frame, _ := c.codec.Prompt(ctx, "") // the search reports an error
		c.widen(ctx, again, omission.Request(ctx), len(frame))
		c.secondRunner().run(ctx, []*job{again})
		second, err := c.conclude(ctx, again)
		reply := translate.Reply{Text: second.Text, Confidence: second.Confidence, CutOff: second.End == EndLength}
		if err == nil && omission.IsMendedBy(reply) {
			return second
		}
	}
	first.Warnings = append(first.Warnings, warningf(WarnDoubtful, "the translation of %.40q %v", j.text, omission))
	return first
}

// placeTerms requires each of the call's terms of one sentence: that whose translation loses least by it.
func (c *call) placeTerms(ctx context.Context, sentences []*job) error {
	terms := c.constraints.terms
	if len(terms) == 0 || len(sentences) == 0 {
		return nil
	}
	trial := func(j *job, required ...[][]int) *job {
		copied := &job{input: j.input, search: j.search, holdsLength: j.holdsLength}
		copied.search.RequiredAny = slices.Concat(c.search.RequiredAny, required)
		return copied
	}
	free := make([]*job, len(sentences))
	bound := make([][]*job, len(terms)) // by term, then by sentence
	for i, j := range sentences {
		free[i] = trial(j)
		for k, term := range terms {
			bound[k] = append(bound[k], trial(j, term))
		}
		j.search.RequiredAny = slices.Clip(c.search.RequiredAny)
	}
	for _, batch := range c.runner.batches(slices.Concat(free, slices.Concat(bound...))) {
		c.runner.run(ctx, batch)
	}
	for k, term := range terms {
		best, leastLoss := -1, math.Inf(1)
		for i, with := range bound[k] {
			if with.err != nil || free[i].err != nil {
				continue
			}
			if loss := free[i].found.Hypotheses[0].LogProb - with.found.Hypotheses[0].LogProb; loss < leastLoss {
				best, leastLoss = i, loss
			}
		}
		if best < 0 {
			return errors.Join(bound[k][0].err, free[0].err)
		}
		sentences[best].search.RequiredAny = append(sentences[best].search.RequiredAny, term)
	}
	return nil
}

// joinSentences makes one Result of those for a text's sentences. Its nth alternative
// joins the nth of each sentence, or the best where one has no more.
func joinSentences(parts []Result, gaps []string) Result {
	joined := joinOutputs(parts, gaps)
	alternatives := 0
	for _, part := range parts {
		alternatives = max(alternatives, len(part.Alternatives))
		for _, w := range part.Warnings {
			if w.Kind != WarnModel || !slices.Contains(joined.Warnings, w) {
				joined.Warnings = append(joined.Warnings, w)
			}
		}
	}
	all := []Result{joined}
	for n := range alternatives {
		nth := slices.Clone(parts)
		for i, part := range parts {
			if n < len(part.Alternatives) {
				nth[i] = part.Alternatives[n]
			}
		}
		all = append(all, joinOutputs(nth, gaps))
	}
	setShares(all, &job{})
	all[0].Alternatives = all[1:]
	return all[0]
}

func joinOutputs(parts []Result, gaps []string) Result {
	joined := Result{Hypothesis: beam.Hypothesis{Finished: true}, End: EndToken}
	joined.Delta = parts[0].Delta
	joined.Seed = parts[0].Seed
	var text strings.Builder
	for i, part := range parts {
		text.WriteString(gaps[i])
		text.WriteString(part.Text)
		joined.Words = append(joined.Words, part.Words...)
		joined.Tokens = append(joined.Tokens, part.Tokens...)
		joined.TokenLogProbs = append(joined.TokenLogProbs, part.TokenLogProbs...)
		joined.LogProb += part.LogProb
		joined.Score += part.Score
		joined.Finished = joined.Finished && part.Finished
		// The whole ends as the last sentence that did not end by itself.
		if joined.End == EndToken || part.End != EndToken {
			joined.End = cmp.Or(part.End, EndEarly) // a search that failed has no ending
			joined.Reason = part.Reason
		}
	}
	joined.Text = text.String()
	joined.Confidence = probability(joined.LogProb)
	return joined
}
