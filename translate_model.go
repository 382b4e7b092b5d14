package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/translate"
)

// A translationCall is what one call of Translate needs of a Generator.
type translationCall struct {
	model    translate.Model
	settings settings  // the Generator's, changed by the call's options
	from, to string    // the languages, as the caller or the checkpoint names them; "" if neither does
	batch    int       // how many sentences the model searches together
	warnings []Warning // about the model
}

// newTranslationCall checks the options of a call, which is named in errors, against the model.
func (g *Generator) newTranslationCall(ctx context.Context, name string, opts []Option) (translationCall, error) {
	s, err := g.defaults.with(translating, name, opts)
	if err != nil {
		return translationCall{}, err
	}
	p, err := g.newPlan(ctx, s.forTranslating())
	if err != nil {
		return translationCall{}, err
	}
	model, err := newTranslationModel(ctx, p)
	if err != nil {
		return translationCall{}, err
	}
	call := translationCall{model: model, settings: s, from: p.from, to: p.to, batch: p.batchSize()}
	if call.to == "" {
		call.to = p.languages.Pair.To
	}
	for _, text := range p.warnings {
		call.warnings = append(call.warnings, Warning{WarnModel, text})
	}
	return call, nil
}

// forTranslating leaves out the defaults that only Generate has.
func (s settings) forTranslating() settings {
	s.stream, s.start, s.required, s.choices, s.structure, s.noCopy = nil, "", nil, nil, nil, 0
	s.truncate, s.readSpecial, s.keepSpecial, s.stops = false, false, false, nil
	if s.sampling == nil && !s.consensus {
		s.tune = slices.Insert(slices.Clone(s.tune), 0, func(o *beam.Options) { o.Sampling = nil })
	}
	return s
}

// A translationModel is a Generator as a [translate.Model].
type translationModel struct {
	*plan
	frameLen int    // the tokens of an input that are not its text
	longest  int    // the most tokens that are translated as one sentence
	capitals []rune // see lostCapitals
}

func newTranslationModel(ctx context.Context, p *plan) (*translationModel, error) {
	switch {
	case p.prefix == "" && len(p.languages.Tasks) > 0:
		return nil, p.errNoTask()
	case p.prefix == "" && p.system == "" && p.continues:
		return nil, failf(ErrOption, "the model must be told to translate: give %v, or %v",
			optionName("To"), optionName("System"))
	}
	frame, err := p.encodeInput(ctx, "")
	if err != nil {
		return nil, err
	}
	// Translators learn from sentences, and go astray on more than this even if it fits.
	const usual = 160
	longest := min(usual, p.maxInput-len(frame), p.maxOutput/3*2)
	if p.continues {
		longest = min(usual, (p.maxInput-len(frame))/3)
	}
	if longest < 8 {
		return nil, failf(ErrTooLong, "what comes before each sentence has %d tokens, and the model takes at most %d",
			len(frame), p.maxInput)
	}
	return &translationModel{plan: p, frameLen: len(frame), longest: longest}, nil
}

func (t *translationModel) Unreadable(ctx context.Context, text string) []string {
	return t.lostIn(ctx, t.readable(ctx, text), false)
}

func (t *translationModel) Unwritable(ctx context.Context, text string) []string {
	return t.lostIn(ctx, text, true)
}

func (t *translationModel) Fits(ctx context.Context, text string) bool {
	switch {
	case len(text) < t.longest/2:
		return true
	case len(text) > 32*t.longest:
		return false
	}
	tokens, err := t.model.encode(ctx, text, tokenizer.Options{})
	return err != nil || len(tokens) <= t.longest // the search reports an error
}

func (t *translationModel) Translate(
	ctx context.Context, requests []translate.Request, answer func(int, translate.Reply),
) error {
	var first, second []*job
	index := map[*job]int{}
	for i, r := range requests {
		j := t.firstJob(ctx, r.Text)
		index[j] = i
		if r.Fault == translate.NoFault && len(r.Require) == 0 {
			first = append(first, j)
		} else {
			t.widen(ctx, j, r)
			second = append(second, j)
		}
	}
	if err := t.fitDelta(ctx, first); err != nil {
		return err
	}
	finish := func(j *job) { answer(index[j], t.reply(ctx, j)) }
	if err := t.runBatches(ctx, first, finish); err != nil {
		return err
	}
	// Eq. 4 would remove an unlikely token that is now required.
	unrectified := *t.plan
	unrectified.threshold = 0
	unrectified.exact = false
	unrectified.consensus = false
	unrectified.risk = 0
	return unrectified.runBatches(ctx, second, finish)
}

// runBatches calls finish for each job, until an error ends the translation.
// A search that finds nothing, or does not fit, is no such error.
func (p *plan) runBatches(ctx context.Context, jobs []*job, finish func(*job)) error {
	needNoSearch := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !j.done })
	for _, batch := range append([][]*job{needNoSearch}, p.batches(jobs)...) {
		p.run(ctx, batch)
		var failed error
		for _, j := range batch {
			if j.err == nil || errors.Is(j.err, beam.ErrNoHypothesis) || errors.Is(j.err, ErrTooLong) {
				finish(j)
			} else {
				failed = j.err
			}
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

func (t *translationModel) firstJob(ctx context.Context, text string) *job {
	j := t.newJob(ctx, 1, text)
	if t.maxLen == nil {
		// The model's own limit would cut a long sentence, and let a short one run on.
		j.search.MaxLen = min(t.room(j), 3*len(j.input)+16)
		j.search.MinLen = min(j.search.MinLen, j.search.MaxLen)
	}
	return j
}

// widen makes j a wider search, for the request's phrases and against its fault.
func (t *translationModel) widen(ctx context.Context, j *job, r translate.Request) {
	if j.done {
		return
	}
	o := &j.search
	o.Width = max(o.Width, 6)
	o.NBest = 1
	o.Sampling = nil
	o.Groups, o.Diversity = 0, 0
	t.require(ctx, o, r.Require)
	if len(o.RequiredAny) > 0 {
		o.LengthPenalty, o.GNMTPenalty, o.WordReward = 0, 0, 0
		o.Stop, o.Patience = beam.StopSafe, 0
	}
	least := leastLength(len(j.input)-t.frameLen) + 2
	switch r.Fault {
	case translate.Wrong:
		previous, _ := t.model.encode(ctx, r.Previous, tokenizer.Options{Target: true}) // the search reports an error
		least = leastLength(len(previous) + len(t.head) + 1)
	case translate.TooLong:
		o.NoRepeat = 4
		o.LengthPenalty, o.GNMTPenalty = 0, 0
	}
	o.MinLen = min(max(o.MinLen, least), o.MaxLen)
	if o.Validate() != nil {
		j.fail(beam.ErrNoHypothesis)
	}
}

// require adds terms to a search, each in those of its forms that the model can write.
func (t *translationModel) require(ctx context.Context, o *beam.Options, terms [][]string) {
	o.RequiredAny = slices.Clip(o.RequiredAny)
	for _, forms := range terms {
		var term [][]int
		for _, form := range forms {
			if tokens, err := t.write(ctx, "Glossary", form, true); err == nil && len(tokens) > 0 {
				term = append(term, tokens)
			}
		}
		if len(term) > 0 {
			o.RequiredAny = append(o.RequiredAny, term)
		}
	}
}

func (t *translationModel) reply(ctx context.Context, j *job) translate.Reply {
	text, gap := t.mend(ctx, j)
	reply := translate.Reply{Text: text, Confidence: j.result.Confidence, CutOff: j.result.End == EndLength}
	if reply.CutOff && t.maxLen != nil {
		text := fmt.Sprintf("the output reached the limit of %d tokens", j.search.MaxLen)
		reply.Warnings = append(reply.Warnings, translate.Warning{Kind: translate.WarnCutOff, Text: text})
	}
	mended := !gap && slices.Contains(j.result.Tokens, t.unknown)
	for _, w := range j.result.Warnings {
		if w.Kind == WarnLost && !mended || w.Kind == WarnSearch {
			reply.Warnings = append(reply.Warnings, translate.Warning{Kind: translate.WarningKind(w.Kind), Text: w.Text})
		}
	}
	return reply
}

// mend returns the text of j's output with the capitals that the model has no
// token for, and reports whether a gap is left. T5 knows "ö" and not "Ö", and
// writes its unknown token before "ffnen".
func (t *translationModel) mend(ctx context.Context, j *job) (text string, gap bool) {
	tokens := j.result.Tokens
	if !slices.Contains(tokens, t.unknown) || slices.Contains(t.search.EOS, t.unknown) {
		return j.result.Text, false
	}
	var out strings.Builder
	for i, token := range tokens {
		piece, _ := t.model.piece(ctx, token) // the search has asked for it already
		if token == t.unknown {
			piece = t.capitalAt(ctx, j, i)
			gap = gap || piece == ""
		}
		out.WriteString(piece)
	}
	return out.String(), gap
}

// capitalAt returns the capital that the unknown token at some place of j's output
// stands for, or "". It is the one whose word the model finds clearly likeliest in lower case.
func (t *translationModel) capitalAt(ctx context.Context, j *job, at int) string {
	tokens, rest := j.result.Tokens, ""
	for _, token := range tokens[at+1 : min(len(tokens), at+8)] {
		piece, _ := t.model.piece(ctx, token)
		rest += piece
	}
	capitals := t.lostCapitals(ctx)
	if rest = rest[:len(rest)-len(strings.TrimLeftFunc(rest, unicode.IsLower))]; rest == "" || len(capitals) == 0 {
		return ""
	}
	before, space := tokens[:at], ""
	if at > 0 {
		if piece, _ := t.model.piece(ctx, tokens[at-1]); piece == " " {
			before, space = tokens[:at-1], " "
		}
	}
	trial := &job{input: j.input, search: beam.Options{MaxLen: j.search.MaxLen, Raw: j.search.Raw}}
	for _, c := range capitals {
		word, _ := t.write(ctx, "", space+string(unicode.ToLower(c))+rest, true)
		trial.outputs = append(trial.outputs, slices.Concat(before, word))
	}
	plain := plan{Generator: t.Generator, frame: t.frame}
	found, err := plain.searchAll(ctx, []*job{trial})
	if err != nil {
		return "" // and the gap is reported
	}
	scores := found[0].Hypotheses
	best := 0
	for i, h := range scores {
		if h.LogProb > scores[best].LogProb {
			best = i
		}
	}
	const clearly = 1 // nats
	for i, h := range scores {
		if i != best && h.LogProb > scores[best].LogProb-clearly {
			return ""
		}
	}
	return string(capitals[best])
}

// lostCapitals returns the Latin capitals that the model can write only in lower case.
func (t *translationModel) lostCapitals(ctx context.Context) []rune {
	if t.capitals == nil {
		t.capitals = []rune{}
		for c := 'À'; c <= 'ț'; c++ {
			small := unicode.ToLower(c)
			if small > unicode.MaxASCII && small != c && t.lostIn(ctx, string(c), true) != nil && t.lostIn(ctx, string(small), true) == nil {
				t.capitals = append(t.capitals, c)
			}
		}
	}
	return t.capitals
}
