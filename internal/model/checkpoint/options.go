package checkpoint

import (
	"maps"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
)

const defaultMaxLen = 256

// Prompt returns the tokens that every search starts from, or nil for a decoder-only model.
func (c *Checkpoint) Prompt() []int { return slices.Clone(c.generation.prompt) }

// SearchOptions returns a copy of the checkpoint's generation settings, but for
// those that depend on the input: see [Checkpoint.Fit].
func (c *Checkpoint) SearchOptions() beam.Options {
	opts := c.generation.options
	opts.EOS = slices.Clone(opts.EOS)
	opts.Prefix = slices.Clone(opts.Prefix)
	opts.BannedFirst = slices.Clone(opts.BannedFirst)
	opts.Bias = maps.Clone(opts.Bias)
	opts.SequenceBias = slices.Clone(opts.SequenceBias)
	for i, s := range opts.SequenceBias {
		opts.SequenceBias[i].Tokens = slices.Clone(s.Tokens)
	}
	opts.Banned = slices.Clone(opts.Banned)
	for i, sequence := range opts.Banned {
		opts.Banned[i] = slices.Clone(sequence)
	}
	if opts.Sampling != nil {
		opts.Sampling = new(*opts.Sampling)
	}
	if len(c.generation.stops) > 0 {
		opts.Done = func(r beam.Row) bool { return completesStop(r.Tokens, c.Tokenizer.Spelling, c.generation.stops) }
	}
	opts.MinLen, opts.MaxLen = c.lengths(1)
	return opts
}

// completesStop reports whether one of the stops ends within the last of some
// tokens, given each token's text. That is the rule of transformers' stop_strings.
func completesStop(tokens []int, spelling func(token int) string, stops []string) bool {
	last := len(tokens) - 1
	newest, before := spelling(tokens[last]), ""
	for _, stop := range stops {
		for ; len(before) < len(stop)-1 && last > 0; last-- {
			before = spelling(tokens[last-1]) + before
		}
		if strings.Contains(before[max(0, len(before)-len(stop)+1):]+newest, stop) {
			return true
		}
	}
	return false
}

// Fit sets the options that depend on an input, which is a source or a
// decoder-only model's prompt: the ban on copying from it, and the lengths, of
// which a prompt takes its part.
func (c *Checkpoint) Fit(opts *beam.Options, input []int) {
	if c.DecoderOnly {
		opts.MinLen, opts.MaxLen = c.lengths(len(input))
	}
	if c.NoCopy() > 0 {
		opts.NoCopy, opts.Source = c.NoCopy(), input
	}
}

// NoCopy returns encoder_no_repeat_ngram_size, which only [Checkpoint.Fit] can set.
func (c *Checkpoint) NoCopy() int { return c.generation.noCopy }

// lengths converts transformers' limits, which count the prompt or leave out the end token.
func (c *Checkpoint) lengths(prompt int) (minLen, maxLen int) {
	g := c.generation
	minLen, maxLen = max(g.minLength-prompt+1, 0), defaultMaxLen
	if g.minNew > 0 {
		minLen = g.minNew + 1
	} else if g.minNew == 0 {
		minLen = 0
	}
	if g.maxNew > 0 {
		maxLen = g.maxNew
	} else if g.maxLength > 1 {
		maxLen = g.maxLength - prompt
	}
	maxLen = max(min(maxLen, c.MaxTarget-prompt+1), 1) // the last token is never read
	return min(minLen, maxLen), maxLen
}
