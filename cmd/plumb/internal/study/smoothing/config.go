package smoothing

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

const (
	maxWidth    = 1000
	maxSettings = 16 // widths, and deltas
)

// A Pair is a source and its reference.
type Pair struct{ Source, Reference string }

// A Config says what to study.
type Config struct {
	Dir string // for the results

	Model      *seq2seq.Model
	Int8       bool            // the models were loaded in that precision
	Unsmoothed *seq2seq.Model  // the paper's No-LS; may be nil
	Simulate   float64         // if positive, study Model ideally smoothed by this alpha, beside Model as it is
	Fitted     *debias.Setting // if set, stands in for fitting one to Model
	Prefix     string          // goes before each source

	Test       []Pair
	Validation []Pair // on which the remedies for a wide beam are chosen; without it they are left out
	Sample     int    // if positive, use only this many pairs of each, evenly spaced

	Widths     []int
	Deltas     []float64 // times 1/V; 0 and the automatic one are always added
	Tokenizer  bleu.Tokenizer
	ROUGE      bool // score the outputs as summaries too
	NoExact    bool // leave out exact search, which takes most of a large model's time
	NoRemedies bool // leave out the comparison with other remedies
	NoLists    bool // find only the best output, which is faster, and leave out calibration; it implies the last two

	// Progress, if set, is called before a stage and after each of its sentences.
	Progress func(stage string, done, total int)
}

// CheckSettings returns an error for what is wrong apart from the models and the text.
func (c Config) CheckSettings() error {
	switch {
	case len(c.Widths) == 0 || len(c.Widths) > maxSettings || len(c.Deltas) > maxSettings:
		return fmt.Errorf("there are %d widths and %d deltas; want at least one width, and at most %d of each",
			len(c.Widths), len(c.Deltas), maxSettings)
	case slices.Min(c.Widths) < 1 || slices.Max(c.Widths) > maxWidth:
		return fmt.Errorf("the widths are %v; want 1 to %d", c.Widths, maxWidth)
	case !(c.Simulate >= 0 && c.Simulate < 1):
		return fmt.Errorf("the alpha to simulate is %v; want at least 0 and below 1", c.Simulate)
	case c.Sample < 0:
		return fmt.Errorf("the sample is %d; want a count, or 0 for all", c.Sample)
	}
	return nil
}

func (c Config) check() error {
	if c.Simulate > 0 && c.Unsmoothed != nil {
		return errors.New("a simulation is compared with the model as it is, and takes no unsmoothed model")
	}
	vocab := c.Model.VocabSize()
	if c.Unsmoothed != nil {
		vocab = min(vocab, c.Unsmoothed.VocabSize())
	}
	for _, delta := range c.Deltas {
		if !(delta >= 0 && delta < float64(vocab)) {
			return fmt.Errorf("delta %s is not from 0 to below 1 for a vocabulary of %d", deltaName(delta), vocab)
		}
	}
	return nil
}

// A sentence is a Pair with the key under which its results are filed.
type sentence struct {
	Pair
	key string
}

// sentences returns the sample of the pairs that have both sides.
func (c Config) sentences(pairs []Pair) []sentence {
	var kept []sentence
	for _, p := range pairs {
		if strings.TrimSpace(p.Source) != "" && strings.TrimSpace(p.Reference) != "" {
			kept = append(kept, sentence{p, sentenceKey(c.Prefix+p.Source, p.Reference)})
		}
	}
	return spread(kept, c.Sample)
}

// spread returns n evenly spaced sentences, or all for an n of 0.
func spread(all []sentence, n int) []sentence {
	if n == 0 || n >= len(all) {
		return all
	}
	sample := make([]sentence, n)
	for i := range sample {
		sample[i] = all[int64(i)*int64(len(all))/int64(n)]
	}
	return sample
}

func sortedSet[T int | float64](values ...T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
