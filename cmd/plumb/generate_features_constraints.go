package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
)

// maxListedTokens bounds the files of -choices and -score, which are held in memory.
const maxListedTokens = 1 << 24

// constraintFlags say what an output must and must not hold.
type constraintFlags struct {
	start              string
	ban, require, bias []string
	choices            string
	noCopy             int
	forceEnd           bool
}

func (f *constraintFlags) declare(e *env) {
	e.flags.StringVar(&f.start, "start", "", "begin each output with this `text`")
	e.flags.Func("ban", "never write the tokens of this `text`; repeatable", appendTo(&f.ban))
	e.flags.Func("require", "write this `text` somewhere in each output; repeatable", appendTo(&f.require))
	e.flags.Func("bias", "add to the log-probability of a word that is one token: `word=number`; repeatable", appendTo(&f.bias))
	e.flags.StringVar(&f.choices, "choices", "", "let each output be one of the lines of this `file`")
	e.flags.IntVar(&f.noCopy, "no-copy", 0, "let no sequence of `n` tokens from the input occur in the output")
	e.flags.BoolVar(&f.forceEnd, "force-end", false, "force the end token at -max-len")
}

func (f *constraintFlags) apply(ctx context.Context, e *env, model *seq2seq.Model, opts *beam.Options) error {
	if f.noCopy < 0 {
		return usagef("-no-copy is %d, want at least 0", f.noCopy)
	}
	if e.isSet("force-end") {
		opts.ForceEOS = f.forceEnd
	}
	for _, text := range f.ban {
		tokens, err := phraseTokens(model, "-ban", text)
		if err != nil {
			return err
		}
		opts.Banned = append(opts.Banned, tokens, innerTokens(model, text))
	}
	for _, text := range f.require {
		if slices.Contains(f.ban, text) {
			return usagef("%q is given to both -require and -ban", text)
		}
		tokens, err := phraseTokens(model, "-require", text)
		if err != nil {
			return err
		}
		opts.Required = append(opts.Required, tokens)
	}
	if err := f.applyBias(model, opts); err != nil {
		return err
	}
	if f.choices != "" {
		if err := f.applyChoices(ctx, e, model, opts); err != nil {
			return err
		}
	}
	if f.start != "" {
		target := model.EncodeTarget(f.start)
		if visible(model.Decode(target)) < visible(f.start) {
			return usagef("-start %q has characters that the model cannot write", f.start)
		}
		opts.Prefix = target[:len(target)-1]
	}
	return nil
}

func (f *constraintFlags) applyBias(model *seq2seq.Model, opts *beam.Options) error {
	for _, pair := range f.bias {
		split := strings.LastIndexByte(pair, '=')
		bias, err := strconv.ParseFloat(pair[split+1:], 64)
		if split < 0 || err != nil {
			return usagef("-bias is %q, want word=number", pair)
		}
		tokens, err := phraseTokens(model, "-bias", pair[:split])
		if err != nil {
			return err
		}
		if len(tokens) > 1 {
			return usagef("-bias %q is %d tokens for this model, want one", pair[:split], len(tokens))
		}
		if opts.Bias == nil {
			opts.Bias = make(map[int]float64)
		}
		opts.Bias[tokens[0]] += bias
	}
	return nil
}

func (f *constraintFlags) applyChoices(ctx context.Context, e *env, model *seq2seq.Model, opts *beam.Options) error {
	lines, err := e.readTargets(ctx, model, f.choices)
	if err != nil {
		return err
	}
	empty := model.EncodeTarget("")
	if lines = slices.DeleteFunc(lines, func(line []int) bool { return slices.Equal(line, empty) }); len(lines) == 0 {
		return fmt.Errorf("-choices %s has no lines", f.choices)
	}
	opts.Allow = beam.NewTrie(lines...).Allow
	// The checkpoint's limits were meant for free text, and would rule choices out or cut them short.
	longest := len(slices.MaxFunc(lines, func(a, b []int) int { return len(a) - len(b) }))
	if !e.isSet("min-len") {
		opts.MinLen = 0
	}
	if !e.isSet("no-repeat") {
		opts.NoRepeat = 0
	}
	if !e.isSet("max-len") {
		opts.MaxLen = max(opts.MaxLen, longest+1)
	} else if longest > opts.MaxLen {
		return usagef("-choices has a line of %d tokens, above -max-len %d", longest, opts.MaxLen)
	}
	return nil
}

// readTargets returns the tokens of each line of a file, as a search would generate them.
func (e *env) readTargets(ctx context.Context, model *seq2seq.Model, path string) (targets [][]int, err error) {
	file, err := e.open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	total := 0
	for line, err := range file.Lines() {
		if err != nil {
			return nil, err
		}
		targets = append(targets, model.EncodeTarget(line))
		if total += len(targets[len(targets)-1]); total > maxListedTokens {
			return nil, file.Errorf(len(targets), "the file has more than the limit of %d tokens", maxListedTokens)
		}
	}
	return targets, nil
}

// innerTokens returns the tokens of text at the start of an output, without the special ones around them.
func innerTokens(model *seq2seq.Model, text string) []int {
	tokens, frame := model.EncodeTarget(text), len(model.EncodeTarget(""))
	return tokens[frame-1 : len(tokens)-1]
}

// phraseTokens returns the tokens that text has after a space.
func phraseTokens(model *seq2seq.Model, flag, text string) ([]int, error) {
	if text = strings.TrimSpace(text); len(innerTokens(model, text)) == 0 {
		return nil, usagef("%s has no text", flag)
	}
	const before = "a"
	tokens := innerTokens(model, before+" "+text)
	// Decoding drops the token that stands for unknown characters.
	if visible(model.Decode(tokens)) < visible(before+text) {
		return nil, usagef("%s %q has characters that the model cannot write", flag, text)
	}
	return tokens[len(innerTokens(model, before)):], nil
}

// visible counts the characters of text that are not spaces.
func visible(text string) int {
	return utf8.RuneCountInString(strings.Join(strings.Fields(norm.NFKC.String(text)), ""))
}
