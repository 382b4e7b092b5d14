package generate

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
)

// A generated is what each line of -json has.
type generated struct {
	Line     int     `json:"line"` // of the input
	Text     string  `json:"text"`
	Tokens   []int   `json:"tokens"`
	LogProb  float64 `json:"log_prob"`
	Score    float64 `json:"score"`
	Finished bool    `json:"finished"`
}

// A detailed is one line of -json, with what only a search gives.
type detailed struct {
	generated
	TokenLogProbs []float64    `json:"token_log_probs,omitempty"`
	Reason        string       `json:"reason,omitempty"` // why the search stopped
	End           plumb.Ending `json:"end,omitempty"`
	Confidence    *float64     `json:"confidence,omitempty"`
	Share         *float64     `json:"share,omitempty"`
	Words         []plumb.Word `json:"words,omitempty"`
	warned
}

// A scored is one line of -score -json. A log-probability of -Inf is null.
type scored struct {
	Line          int        `json:"line"`
	Text          string     `json:"text"`
	Tokens        []int      `json:"tokens"`
	TokenLogProbs []*float64 `json:"token_log_probs"`
	LogProb       *float64   `json:"log_prob"`
	Score         *float64   `json:"score"`
	Finished      bool       `json:"finished"`
	warned
}

// warned has the warnings of a line of -json, and the kind of each.
type warned struct {
	Warnings []string            `json:"warnings,omitempty"`
	Kinds    []plumb.WarningKind `json:"warning_kinds,omitempty"`
}

func warnedOf(r plumb.Result) (w warned) {
	for _, warning := range r.Warnings {
		w.Warnings, w.Kinds = append(w.Warnings, warning.Text), append(w.Kinds, warning.Kind)
	}
	return w
}

// oneLine keeps a model that writes line ends from shifting the output.
var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// A printer shows the results of generate.
type printer struct {
	env           *cli.Env
	json, streams bool
	lines         int  // for each input
	tellDelta     bool // whether what -delta auto found has yet to be said
	afterReturn   bool // whether the last piece ended in a carriage return
}

// run prints each result, and stops at the first line that fails.
func (p *printer) run(ctx context.Context, in *lineInput, results iter.Seq2[plumb.Result, error], show func(line int, r plumb.Result) error) error {
	e := p.env
	var total int64
	if e.Log.IsTerminal() {
		total = in.count(ctx)
	}
	bar, warner := e.Log.Progress("generating", total), model.NewWarner(e.Log)
	line, outputs, cutOff, limit := 0, 0, 0, 0
	for result, err := range results {
		if line++; errors.Is(err, plumb.ErrOption) {
			return model.InFlags(err)
		} else if err != nil {
			return in.file.Errorf(line, "%w", model.InFlags(err))
		}
		if len(result.Tokens) > 0 {
			outputs++
			if p.tellDelta {
				p.tellDelta = false
				e.Log.Notef("-delta auto found %v", result.Delta)
			}
		}
		for _, w := range result.Warnings {
			if w.Kind == plumb.WarnCutOff {
				cutOff, limit = cutOff+1, len(result.Tokens)
			} else {
				warner.Warn(line, w)
			}
		}
		if err := show(line, result); err != nil {
			return err
		}
		bar.Add(1)
	}
	warner.Finish()
	if cutOff > 0 {
		e.Log.Warnf("%d of %d outputs reached the limit of %d tokens (-max-len allows more)", cutOff, outputs, limit)
	}
	return in.err
}

// printResult prints the same number of lines of text for every input: empty ones
// where there are too few outputs. JSON names its input, and needs no padding.
func (p *printer) printResult(line int, result plumb.Result) error {
	outputs := append([]plumb.Result{result}, result.Alternatives...)
	outputs = outputs[:min(len(outputs), p.lines)]
	if p.json {
		for _, r := range outputs {
			if err := p.env.Out.JSON(detail(line, r)); err != nil {
				return err
			}
		}
		return nil
	}
	var text strings.Builder
	for rank := range p.lines {
		if rank < len(outputs) && !p.streams {
			text.WriteString(oneLine.Replace(outputs[rank].Text))
		}
		text.WriteByte('\n')
	}
	p.afterReturn = false
	_, err := fmt.Fprint(p.env.Out, text.String())
	return err
}

func detail(line int, r plumb.Result) detailed {
	out := detailed{generated: generated{line, r.Text, append([]int{}, r.Tokens...), r.LogProb, r.Score, r.Finished}}
	if len(r.Tokens) > 0 {
		out.TokenLogProbs, out.Reason, out.End = r.TokenLogProbs, r.Reason.String(), r.End
		out.Confidence, out.Share, out.Words, out.warned = &r.Confidence, &r.Share, r.Words, warnedOf(r)
	}
	return out
}

// score takes the place of the search under -score.
func (p *printer) score(ctx context.Context, g *plumb.Generator, in *lineInput, path string) error {
	outputs, err := readLines(ctx, p.env, path)
	if err != nil {
		return err
	}
	lines := 0
	pairs := func(yield func(string, string) bool) {
		for text := range in.lines {
			output := ""
			if lines++; lines <= len(outputs) {
				output = outputs[lines-1]
			} else if text != "" {
				in.err = in.file.Errorf(lines, "-score %s has only %d lines", path, len(outputs))
				return
			}
			if !yield(text, output) {
				return
			}
		}
	}
	if err = p.run(ctx, in, g.ScoreAll(ctx, pairs), p.printScore); err == nil && lines != len(outputs) {
		return fmt.Errorf("-score %s has %d lines, and the input %d", path, len(outputs), lines)
	}
	return err
}

func (p *printer) printScore(line int, r plumb.Result) error {
	out, text := scored{Line: line, Tokens: []int{}, TokenLogProbs: []*float64{}}, ""
	if len(r.Tokens) > 0 {
		text = fmt.Sprintf("%.4f", r.LogProb)
		out.Text, out.Tokens, out.Finished, out.warned = r.Text, r.Tokens, r.Finished, warnedOf(r)
		out.LogProb, out.Score = finiteOrNil(r.LogProb), finiteOrNil(r.Score)
		for _, logProb := range r.TokenLogProbs {
			out.TokenLogProbs = append(out.TokenLogProbs, finiteOrNil(logProb))
		}
	}
	if p.json {
		return p.env.Out.JSON(out)
	}
	_, err := fmt.Fprintln(p.env.Out, text)
	return err
}

func finiteOrNil(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}
