package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/rouge"
)

// A utility says how well a candidate agrees with a reference.
type utility func(candidate, reference string) float64

// utilities are the metrics of -mbr.
var utilities = map[string]func() (utility, error){
	"chrf": func() (utility, error) {
		chrF, err := bleu.NewChrF(bleu.ChrFOptions{})
		return func(candidate, reference string) float64 { return chrF.Score(candidate, reference) }, err
	},
	"rouge": func() (utility, error) {
		scorer, err := rouge.New(rouge.Options{})
		return func(candidate, reference string) float64 {
			s := scorer.Score(candidate, reference)
			return (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / 3
		}, err
	},
}

// chooseByRisk keeps, of each input's hypotheses, the one of minimum Bayes risk.
func (s *featureSearch) chooseByRisk(metric string) error {
	agreement, err := utilities[metric]()
	if err != nil {
		return err
	}
	scale := 1.0
	if sampling := s.options.Sampling; sampling != nil && !sampling.Distinct {
		scale = 0
	}
	s.options.NBest = 1
	s.generator.search = func(ctx context.Context, inputs []input) ([]beam.Result, error) {
		results, err := s.search(ctx, inputs)
		for i := 0; err == nil && i < len(results); i++ {
			hyps := results[i].Hypotheses
			texts := make([]string, len(hyps))
			for j, h := range hyps {
				texts[j] = s.model.Decode(h.Tokens)
			}
			var best int
			best, _, err = beam.MinRisk(ctx, hyps, scale, func(c, r int) float64 { return agreement(texts[c], texts[r]) })
			results[i].Hypotheses = hyps[best : best+1]
		}
		return results, err
	}
	return nil
}

// streamOutput prints the text of an output while the search goes on.
func (s *featureSearch) streamOutput() {
	var tokens []int
	printed := 0
	s.batch, s.window = 1, 1
	s.options.Stream = func(_ int, more []int) {
		if isTerminal(s.env.stdout) {
			s.env.endProgress() // it would wipe the unfinished line
		}
		tokens = append(tokens, more...)
		if text := settledText(oneLine.Replace(s.model.Decode(tokens))); len(text) > printed {
			_, _ = io.WriteString(s.env.stdout, text[printed:]) // a failure cancels the command
			printed = len(text)
		}
	}
	s.print = func(input, beam.Result) error {
		text := oneLine.Replace(s.model.Decode(tokens))
		_, err := fmt.Fprintln(s.env.stdout, text[min(printed, len(text)):])
		tokens, printed = tokens[:0], 0
		return err
	}
}

// settledText leaves out the end of a text that more tokens could change: the
// first bytes of a character, and a space that decoding drops before "n't" and its like.
func settledText(text string) string {
	text = strings.TrimRight(text, "\uFFFD")
	for {
		space := strings.LastIndexByte(text, ' ')
		if space < 0 || len(text)-space > len("n't") {
			return text
		}
		if after := text[space+1:]; !slices.Contains([]string{"", "n", "n'"}, after) && !strings.HasPrefix(after, "'") {
			return text
		}
		text = text[:space]
	}
}
