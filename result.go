package plumb

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A Result is the output for one text.
type Result struct {
	Text string // for a model that continues its input, the continuation alone

	// Confidence is the model's probability of this very output, from 0 to 1. For
	// a calibrated model, that is how often a person would write the same words, so
	// it falls with length. A smoothed model's is too low unless it is rectified.
	Confidence float64
	// Share is this output's part of the probability of all the distinct outputs
	// returned: among labels or valid values, the chance that it is the right one.
	Share float64
	Words []Word

	End      Ending
	Warnings []Warning
	// Alternatives are the other outputs that were asked for, the best first. They have none of their own.
	Alternatives []Result

	beam.Hypothesis                // the output in tokens, with their log-probabilities
	Reason          beam.Reason    // why the search stopped; 0 if there was none
	Delta           debias.Setting // what AutoDelta found, or FittedDelta gave
}

// A Word is a stretch of an output between spaces, or a token or two of a script that has none.
type Word struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"` // the model's probability of it, after the words before it
}

// An Ending says why an output ends where it does.
type Ending string

// The endings.
const (
	EndToken  Ending = "end"      // the model ended it
	EndStop   Ending = "stop"     // it reached a text given to StopAt
	EndLength Ending = "length"   // it was cut off by MaxLen, or by the model's context
	EndEarly  Ending = "canceled" // the context ended, or the limit on calls was spent
)

// A Warning tells of something that may make an output wrong, and did not stop the work.
type Warning struct {
	Kind WarningKind `json:"kind"`
	Text string      `json:"text"`
}

func (w Warning) String() string { return w.Text }

// A WarningKind sorts warnings for a program. Later releases may add kinds.
type WarningKind string

// The kinds of warning.
const (
	WarnLost      WarningKind = "lost"      // the model has no token for some of the input or the output
	WarnSpecial   WarningKind = "special"   // under ReadSpecial, the input spelled a special token
	WarnTruncated WarningKind = "truncated" // under Truncate, the input was cut
	WarnCutOff    WarningKind = "cut-off"   // the output reached the limit on its length
	WarnSearch    WarningKind = "search"    // the search could not do all that was asked of it
	WarnOmitted   WarningKind = "omitted"   // a translation has fewer sentences than its source
	WarnDoubtful  WarningKind = "doubtful"  // a translation is empty, loops, or is far too short or long
	WarnLayout    WarningKind = "layout"    // a link, an emphasis or a placeholder may stand in the wrong place
	WarnModel     WarningKind = "model"     // a setting of the checkpoint is not honoured, or one of the server does not suit
)

// lastWord is how long decoding may take after a search was cancelled.
const lastWord = 200 * time.Millisecond

// conclude makes j's Result of what its search found.
func (p *plan) conclude(ctx context.Context, j *job, found beam.Result) error {
	if found.Reason == beam.Canceled {
		// The text so far is wanted all the same, but a server gets only a moment for it.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), lastWord)
		defer cancel()
	}
	outputs := make([]Result, len(found.Hypotheses))
	for i, h := range found.Hypotheses {
		out := Result{Hypothesis: h, Confidence: min(1, math.Exp(h.LogProb)), Reason: found.Reason, Delta: p.fitted}
		text, stopped, err := p.text(ctx, h.Tokens, len(j.search.Prefix))
		if err != nil {
			return err
		}
		if out.Words, err = p.words(ctx, h, text, stopped); err != nil {
			return err
		}
		out.Text, out.End = text, endingOf(h, j.search, stopped)
		outputs[i] = out
	}
	share(outputs)
	if p.weighsRisk() && found.Reason != beam.Canceled {
		if err := p.orderByRisk(ctx, outputs, j.search); err != nil {
			return err
		}
	}
	outputs[0].Warnings, outputs[0].Alternatives = j.result.Warnings, outputs[1:]
	j.result = outputs[0]
	p.review(j, found)
	return nil
}

func endingOf(h beam.Hypothesis, o beam.Options, stopped bool) Ending {
	switch {
	case stopped:
		return EndStop
	case len(h.Tokens) == o.MaxLen && (!h.Finished || o.ForceEOS || o.Constraint != nil):
		return EndLength
	case h.Finished:
		return EndToken
	}
	return EndEarly
}

// share sets each output's Share.
func share(outputs []Result) {
	peak, total, seen := math.Inf(-1), 0.0, map[string]bool{}
	for _, out := range outputs {
		peak = max(peak, out.LogProb)
	}
	if math.IsInf(peak, -1) {
		return
	}
	for _, out := range outputs {
		if !seen[out.Text] {
			seen[out.Text], total = true, total+math.Exp(out.LogProb-peak)
		}
	}
	for i := range outputs {
		outputs[i].Share = min(1, math.Exp(outputs[i].LogProb-peak)/total)
	}
}

// text returns what some generated tokens write, up to a stop that comes after the first start of them.
func (p *plan) text(ctx context.Context, tokens []int, start int) (text string, stopped bool, err error) {
	if text, err = p.decode(ctx, tokens); err != nil || len(p.stops) == 0 {
		return text, false, err
	}
	forced, err := p.decode(ctx, tokens[:min(start, len(tokens))])
	from, end := min(len(forced), len(text)), len(text)
	for _, stop := range p.stops {
		if i := strings.Index(text[from:], stop); i >= 0 {
			end = min(end, from+i)
		}
	}
	return text[:end], end < len(text), err
}

func (p *plan) decode(ctx context.Context, tokens []int) (string, error) {
	if n := len(tokens); n > 0 && slices.Contains(p.search.EOS, tokens[n-1]) {
		// A checkpoint may end at a token that is text, such as a full stop, which is no part of a fixed form.
		if piece, err := p.model.piece(ctx, tokens[n-1]); piece == "" && err == nil || p.constrained() {
			tokens = tokens[:n-1]
		}
	}
	if n := len(p.head); p.keepSpecial && len(tokens) >= n && slices.Equal(tokens[:n], p.head) {
		tokens = tokens[n:]
	}
	if len(tokens) == 0 {
		return "", nil
	}
	if p.structure != nil {
		return p.spelled(ctx, tokens)
	}
	text, err := p.model.decode(ctx, tokens, p.keepSpecial)
	switch {
	case p.chat && p.keepsSpace:
		return strings.TrimPrefix(text, " "), err
	case err != nil || !p.completes():
		return text, err
	case p.choices != nil:
		return strings.TrimPrefix(text, " "), nil
	case p.stripsSpace:
		// The space is part of a continuation.
		first, err := p.model.piece(ctx, tokens[0])
		if strings.HasPrefix(first, " ") {
			text = " " + text
		}
		return text, err
	}
	return text, nil
}

// words shares the tokens of h out among the words of its text.
func (p *plan) words(ctx context.Context, h beam.Hypothesis, text string, stopped bool) (words []Word, err error) {
	open := false // whether the last word goes on
	for i, token := range h.Tokens {
		piece, err := p.model.piece(ctx, token)
		if err != nil {
			return nil, err
		}
		if piece == "" {
			continue
		}
		first, _ := utf8.DecodeRuneInString(piece)
		last, _ := utf8.DecodeLastRuneInString(piece)
		n := len(words)
		if n == 0 || words[n-1].Text != "" && (!open || unicode.IsSpace(first) || script.Unspaced(first)) {
			words, n = append(words, Word{Confidence: 1}), n+1
		}
		words[n-1].Text += strings.TrimSpace(piece)
		words[n-1].Confidence *= min(1, math.Exp(h.TokenLogProbs[i]))
		open = !unicode.IsSpace(last)
	}
	if stopped {
		words = wordsWithin(words, text)
	}
	for i := range words {
		words[i].Text = strings.ToValidUTF8(words[i].Text, "\uFFFD")
	}
	return slices.DeleteFunc(words, func(w Word) bool { return w.Text == "" }), nil
}

// wordsWithin cuts words back to a start of their text.
func wordsWithin(words []Word, text string) []Word {
	left := len(strings.Join(strings.Fields(text), ""))
	for i := range words {
		words[i].Text = words[i].Text[:min(left, len(words[i].Text))]
		left -= len(words[i].Text)
	}
	return words
}

// tolerableError is the most that a log-probability may be off with no warning.
const tolerableError = 0.01

// review warns of what is amiss with j's best output.
func (p *plan) review(j *job, found beam.Result) {
	r := &j.result
	for _, text := range p.warnings {
		j.warn(WarnModel, "%s", text)
	}
	if j.outputs != nil {
		return
	}
	if slices.Contains(r.Tokens, p.unknown) && !p.keepSpecial && !slices.Contains(p.search.EOS, p.unknown) {
		j.warn(WarnLost, "the output lacks a character that the model has no token for, %s", p.aroundUnknown(r.Tokens))
	}
	if r.End == EndLength {
		j.warn(WarnCutOff, "the output reached the limit of %d tokens", j.search.MaxLen)
	}
	if found.Reason == beam.OutOfCalls {
		j.warn(WarnSearch, "the output is only the best found in %d calls", found.Steps)
	}
	if rows := rowsOf(j.search); p.cachedRows > 0 && rows > p.cachedRows {
		j.warn(WarnModel, "the search is slow, since it has %d hypotheses and the server keeps %d: give llama-server -np %[1]d", rows, p.cachedRows)
	}
	if found.Unscored > 0 {
		j.warn(WarnSearch, "the server did not score every token that the constraints permit, so a better output may have been missed")
	}
	if found.ErrorBound > tolerableError {
		j.warn(WarnSearch, "the server lists too few tokens for the rectifier, so the log-probability may be off by %.2g", found.ErrorBound)
	}
	for text := range p.bannedTexts {
		if script.FindWord(r.Text, strings.TrimSpace(text)) >= 0 {
			j.warn(WarnSearch, "the output has the banned %q, in tokens that the ban does not cover", text)
		}
	}
	if p.translates() && r.End == EndToken && !p.constrained() {
		if in, out := len(sentence.Split(j.text)), len(sentence.Split(r.Text)); out < in && in > 1 {
			j.warn(WarnOmitted, "the input has %d sentences and the output %d: a translator reads one sentence at a time", in, out)
		}
	}
}

// aroundUnknown says where the first unknown token stands.
func (p *plan) aroundUnknown(tokens []int) string {
	const near = 4
	at := slices.Index(tokens, p.unknown)
	after, _ := p.model.decode(context.Background(), tokens[at+1:min(len(tokens), at+1+near)], false)
	if after = strings.TrimSpace(after); after == "" {
		return "at its end"
	}
	return "before " + quoteSome([]string{after})
}
