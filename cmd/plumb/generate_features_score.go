package main

import (
	"context"
	"fmt"
	"math"

	"github.com/plumb/plumb/beam"
)

// A scored is one line of -score -json. A log-probability of -Inf is null.
type scored struct {
	Line          int        `json:"line"`
	Text          string     `json:"text"`
	Tokens        []int      `json:"tokens"`
	TokenLogProbs []*float64 `json:"token_log_probs"`
	LogProb       *float64   `json:"log_prob"`
	Score         *float64   `json:"score"`
	Finished      bool       `json:"finished"`
}

func finiteOrNil(x float64) *float64 {
	if math.IsInf(x, 0) {
		return nil
	}
	return &x
}

// A scoring takes the place of the search under -score. The scores are the
// model's own: of the settings, only the rectifier and the length penalties apply.
type scoring struct {
	*featureSearch
	path    string
	targets [][]int // by line of the file
	lines   int     // of input so far
}

func (s *scoring) start(ctx context.Context) (err error) {
	s.generator.search, s.print = s.score, s.printScore
	s.targets, err = s.env.readTargets(ctx, s.model, s.path)
	return err
}

func (s *scoring) score(ctx context.Context, inputs []input) ([]beam.Result, error) {
	outputs := make([][]int, len(inputs))
	for i, in := range inputs {
		if in.line > len(s.targets) {
			return nil, fmt.Errorf("-score %s has only %d lines", s.path, len(s.targets))
		}
		outputs[i] = s.targets[in.line-1]
	}
	scorer, prompts, o, err := s.prepare(inputs)
	if err != nil {
		return nil, err
	}
	plain := beam.Options{EOS: o.EOS, LengthPenalty: o.LengthPenalty, GNMTPenalty: o.GNMTPenalty, WordReward: o.WordReward}
	hyps, err := beam.ScoreBatch(ctx, scorer, prompts, outputs, plain)
	results := make([]beam.Result, len(hyps))
	for i := range hyps {
		results[i].Hypotheses = hyps[i : i+1]
	}
	return results, err
}

func (s *scoring) printScore(in input, result beam.Result) error {
	s.lines++
	out, text := scored{Line: in.line, Tokens: []int{}, TokenLogProbs: []*float64{}}, ""
	for _, h := range result.Hypotheses {
		text = fmt.Sprintf("%.4f", h.LogProb)
		out.Text, out.Tokens, out.Finished = s.model.Decode(h.Tokens), h.Tokens, h.Finished
		out.LogProb, out.Score = finiteOrNil(h.LogProb), finiteOrNil(h.Score)
		for _, logProb := range h.TokenLogProbs {
			out.TokenLogProbs = append(out.TokenLogProbs, finiteOrNil(logProb))
		}
	}
	if s.json {
		return s.env.printJSON(out)
	}
	_, err := fmt.Fprintln(s.env.stdout, text)
	return err
}
