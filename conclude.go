package plumb

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/compute/logits"
	"github.com/plumb/plumb/internal/failure"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// This file makes a Result of what a job has found.

// lastWord is how long decoding may take after a search was cancelled.
const lastWord = 200 * time.Millisecond

// conclude returns the Result and the error of a job that is done.
func (c *call) conclude(ctx context.Context, j *job) (Result, error) {
	if len(j.found.Hypotheses) == 0 {
		if j.err != nil {
			return Result{}, j.err
		}
		return Result{Hypothesis: beam.Hypothesis{Finished: true}, End: EndToken}, nil // the text was blank
	}
	canceled := ctx.Err() != nil
	if canceled {
		// The text so far is wanted all the same, but a server gets only a moment for it.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastWord)
		defer cancel()
	}
	outputs := make([]Result, len(j.found.Hypotheses))
	for i, h := range j.found.Hypotheses {
		out, err := c.newResult(ctx, j, h)
		if err != nil {
			return Result{}, err
		}
		outputs[i] = out
	}
	setShares(outputs, j)
	if c.settings.weighsRisk() && j.found.Reason != beam.Canceled {
		if err := c.orderByRisk(ctx, outputs, j.search); err != nil {
			return Result{}, err
		}
	}
	best := outputs[0]
	best.Alternatives = outputs[1:]
	best.Warnings = slices.Concat(j.warnings, c.modelWarnings())
	if j.outputs == nil {
		best.Warnings = slices.Concat(best.Warnings, c.outputWarnings(ctx, j, best), c.searchWarnings(j))
	}
	return best, j.err
}

func (c *call) newResult(ctx context.Context, j *job, h beam.Hypothesis) (Result, error) {
	text, stopped, err := c.decoder.Text(ctx, h.Tokens, len(j.search.Prefix))
	if err != nil {
		return Result{}, err
	}
	words, err := c.decoder.Words(ctx, h, text, stopped)
	if err != nil {
		return Result{}, err
	}
	r := Result{
		Text:       text,
		Confidence: probability(h.LogProb),
		End:        c.endingOf(h, j.search, stopped),
		Hypothesis: h,
		Reason:     j.found.Reason,
		Delta:      c.runner.rectifier.fitted,
		Seed:       c.seed,
	}
	for _, word := range words {
		r.Words = append(r.Words, Word(word))
	}
	return r, nil
}

// probability allows for a bias, which can raise a log-probability above 0.
func probability(logProb float64) float64 { return min(1, math.Exp(logProb)) }

func (c *call) endingOf(h beam.Hypothesis, o beam.Options, stopped bool) Ending {
	endMayBeForced := o.ForceEOS || o.Constraint != nil && !c.settings.unhurried
	switch {
	case stopped:
		return EndStop
	case len(h.Tokens) == o.MaxLen && (!h.Finished || endMayBeForced):
		return EndLength
	case h.Finished:
		return EndToken
	}
	return EndEarly
}

// setShares sets each output's Share and Coverage.
func setShares(outputs []Result, j *job) {
	if j.choices != nil && j.tally == nil {
		return // they were never tallied, and a share of the few that were seen would mislead
	}
	logProbs := make([]float64, len(outputs))
	total := math.Inf(-1)
	seen := map[string]bool{}
	for i, out := range outputs {
		logProbs[i] = out.LogProb
		if !seen[out.Text] {
			seen[out.Text] = true
			total = logits.LogAdd(total, out.LogProb)
		}
	}
	if j.tally != nil {
		total = j.tally.total
		for i, out := range outputs {
			logProbs[i] = math.Inf(-1)
			if choice, ok := j.tally.indexOf(out.Tokens); ok {
				logProbs[i] = j.tally.logProbs[choice]
			}
		}
	}
	if math.IsInf(total, -1) {
		return
	}
	for i := range outputs {
		outputs[i].Coverage = probability(total)
		outputs[i].Share = probability(logProbs[i] - total)
	}
}

func warningf(kind WarningKind, format string, args ...any) Warning {
	return Warning{kind, fmt.Sprintf(format, args...)}
}

func (c *call) modelWarnings() []Warning {
	var warnings []Warning
	for _, text := range c.model.Traits().Warnings {
		warnings = append(warnings, Warning{WarnModel, text})
	}
	return warnings
}

// inputWarnings tell of what the model will not see as it was written.
func inputWarnings(input codec.Input) []Warning {
	var found []Warning
	if input.CutTo > 0 {
		found = append(found, warningf(WarnTruncated, "the input was cut to the %d tokens that the model takes", input.CutTo))
	}
	if input.Invalid {
		found = append(found, Warning{WarnLost, "the input is not valid UTF-8, so the model cannot read all of it"})
	}
	if len(input.Specials) > 0 {
		found = append(found, warningf(WarnSpecial,
			"the input spells %s, which the model reads as special tokens and not as text", failure.Quote(input.Specials...)))
	}
	if len(input.Lost) > 0 {
		found = append(found, warningf(WarnLost, "the model cannot read %s in the input", failure.Quote(input.Lost...)))
	}
	return found
}

// outputWarnings tell of what is amiss with a job's best output.
func (c *call) outputWarnings(ctx context.Context, j *job, best Result) []Warning {
	var found []Warning
	if at := c.unknownIn(best.Tokens); at >= 0 && !c.settings.text.KeepSpecial {
		found = append(found, warningf(WarnLost, "the output lacks a character that the model has no token for, %s",
			c.placeOf(ctx, best.Tokens[at+1:])))
	}
	freeText := c.settings.form() == codec.FreeText
	if best.End == EndToken && freeText && script.AllBlank(best.Text) {
		found = append(found, Warning{WarnEmpty, "the output is empty: " + c.remedyForEmpty()})
	}
	if best.End == EndLength && j.search.MaxLen >= c.room(j) {
		found = append(found, warningf(WarnCutOff, "the output reached the model's limit of %d tokens", j.search.MaxLen))
	} else if best.End == EndLength {
		found = append(found, warningf(WarnCutOff, "the output reached the limit of %d tokens (plumb.MaxLen allows more)",
			j.search.MaxLen))
	}
	if banned := c.settings.bannedIn(best.Text); banned != "" {
		found = append(found, warningf(WarnSearch, "the output has the banned %q, which another option forced", banned))
	}
	isProse := freeText || c.settings.structure != nil && c.settings.structure.name == "Regexp"
	if c.codec.SeemsToTranslate() && !c.bySentence() && best.End == EndToken && isProse {
		in, out := len(sentence.Split(j.text)), len(sentence.Split(best.Text))
		if out < in && in > 1 {
			found = append(found, warningf(WarnOmitted,
				"the input has %d sentences and the output %d: a translator reads one sentence at a time", in, out))
		}
	}
	return found
}

// unknownIn returns the first place of the unknown token in an output, or -1. Some models end with it.
func (c *call) unknownIn(tokens []int) int {
	unknown := c.model.Traits().Unknown
	if slices.Contains(c.search.EOS, unknown) {
		return -1
	}
	return slices.Index(tokens, unknown)
}

// placeOf names the place in an output that some tokens follow.
func (c *call) placeOf(ctx context.Context, following []int) string {
	const near = 4
	text, _ := c.model.Decode(ctx, following[:min(len(following), near)], false)
	text = strings.TrimSpace(text)
	if text == "" {
		return "at its end"
	}
	return "before " + failure.Quote(text)
}

func (c *call) remedyForEmpty() string {
	searches := c.search.Width > 1 && c.search.Sampling == nil || c.settings.exact
	switch {
	case c.model.Traits().Chats && c.codec.Completes():
		return "the model took the text for one to continue, and plumb.Chat puts it as a question"
	case searches && !c.settings.chosenDelta().auto && c.runner.rectifier.fitted == (debias.Setting{}):
		return "label smoothing pulls a search toward that, and plumb.AutoDelta undoes it"
	}
	return "the model ended it at once, and plumb.MinLen makes it write"
}

// tolerableError is the most that a log-probability may be off with no warning.
const tolerableError = 0.01

// searchWarnings tell of what a job's search could not do.
func (c *call) searchWarnings(j *job) []Warning {
	var found []Warning
	if j.found.Reason == beam.OutOfCalls {
		found = append(found, warningf(WarnSearch, "the output is only the best found in %d calls", j.found.Steps))
	}
	if rows, kept := rowsOf(j.search), c.model.Traits().CachedRows; kept > 0 && rows > kept {
		found = append(found, warningf(WarnModel,
			"the search is slow, since it has %d hypotheses and the server keeps %d: give llama-server -np %[1]d", rows, kept))
	}
	if j.found.Unscored > 0 {
		found = append(found, Warning{WarnSearch,
			"the server did not score every token that the constraints permit, so a better output may have been missed"})
	}
	if j.found.ErrorBound > tolerableError {
		found = append(found, warningf(WarnSearch,
			"the server lists too few tokens for the rectifier, so the log-probability may be off by %.2g", j.found.ErrorBound))
	}
	return found
}
