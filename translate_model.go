package plumb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/translate"
)

// A translationCall is what one call of Translate needs of a Generator.
type translationCall struct {
	model    translate.Model
	settings *settings // the Generator's, changed by the call's options
	from, to string    // the languages, as the caller or the checkpoint names them; "" if neither does
	batch    int       // how many sentences the model searches together
	warnings []Warning // about the model
}

// newTranslationCall checks the options of a call, which is named in errors, against the model.
func (g *Generator) newTranslationCall(ctx context.Context, name string, opts []Option) (translationCall, error) {
	c, err := g.startCall(ctx, translating, name, opts)
	if err != nil {
		return translationCall{}, err
	}
	c.shareWithinCall()
	model, err := newTranslationModel(ctx, c)
	if err != nil {
		return translationCall{}, err
	}
	return translationCall{
		model:    model,
		settings: c.settings,
		from:     c.settings.text.From,
		to:       cmp.Or(c.settings.text.To, g.model.Traits().Languages.Pair.To),
		batch:    c.batchSize(),
		warnings: c.modelWarnings(),
	}, nil
}

// A translationModel is a call of a Generator as a [translate.Model].
type translationModel struct {
	call     *call
	frameLen int // the tokens of an input that are not its text
	longest  int // the most tokens that are translated as one sentence
	mender   mender
}

func newTranslationModel(ctx context.Context, c *call) (*translationModel, error) {
	if err := c.codec.CheckTranslates(); err != nil {
		return nil, err
	}
	frame, err := c.codec.Prompt(ctx, "")
	if err != nil {
		return nil, err
	}
	// Translators learn from sentences, and go astray on more than this even if it fits.
	const usual = 160
	traits := c.model.Traits()
	longest := min(usual, traits.MaxInput-len(frame), traits.MaxOutput/3*2)
	if traits.DecoderOnly {
		longest = min(usual, (traits.MaxInput-len(frame))/3)
	}
	const shortSentence = 8
	if longest < shortSentence {
		return nil, failf(ErrTooLong, "what comes before each sentence has %d tokens, and the model takes at most %d",
			len(frame), traits.MaxInput)
	}
	return &translationModel{call: c, frameLen: len(frame), longest: longest, mender: mender{call: c}}, nil
}

func (t *translationModel) Unreadable(ctx context.Context, text string) []string {
	return t.call.codec.Unreadable(ctx, text)
}

func (t *translationModel) Unwritable(ctx context.Context, text string) []string {
	return t.call.codec.Unwritable(ctx, text)
}

func (t *translationModel) Fits(ctx context.Context, text string) bool {
	switch {
	case len(text) < t.longest/2 || t.call.outage != nil:
		return true
	case len(text) > 32*t.longest:
		return false
	}
	tokens, err := t.call.model.Encode(ctx, text, tokenizer.Options{})
	t.call.noteOutage(err)
	return err != nil || len(tokens) <= t.longest // the search reports an error
}

func (t *translationModel) Translate(
	ctx context.Context, requests []translate.Request, answer func(int, translate.Reply),
) error {
	var first, second []*job
	index := map[*job]int{}
	for i, r := range requests {
		j := t.newJob(ctx, r.Text)
		index[j] = i
		if r.Fault == translate.NoFault && len(r.Require) == 0 {
			first = append(first, j)
		} else {
			t.call.widen(ctx, j, r, t.frameLen)
			second = append(second, j)
		}
	}
	if err := t.call.fitDelta(ctx, first); err != nil {
		return err
	}
	finish := func(j *job) error {
		result, err := t.call.conclude(ctx, j)
		// A search that finds nothing, or does not fit, does not end the translation.
		if err != nil && !errors.Is(err, beam.ErrNoHypothesis) && !errors.Is(err, ErrTooLong) {
			return err
		}
		answer(index[j], t.reply(ctx, j, result))
		return nil
	}
	if err := runInBatches(ctx, t.call.runner, first, finish); err != nil {
		return err
	}
	return runInBatches(ctx, t.call.secondRunner(), second, finish)
}

// secondRunner returns the runner of the jobs that were widened.
func (c *call) secondRunner() *runner {
	plain := *c.runner
	plain.rectifier.threshold = 0 // Eq. 4 would remove an unlikely token that is now required
	plain.exact = false
	return &plain
}

// runInBatches calls finish for each job. After an error it only ends the batch in hand.
func runInBatches(ctx context.Context, r *runner, jobs []*job, finish func(*job) error) error {
	needNoSearch := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return !j.done })
	for _, batch := range append([][]*job{needNoSearch}, r.batches(jobs)...) {
		r.run(ctx, batch)
		var failed error
		for _, j := range batch {
			failed = cmp.Or(failed, finish(j))
		}
		if failed != nil {
			return failed
		}
	}
	return nil
}

func (t *translationModel) newJob(ctx context.Context, text string) *job {
	j := t.call.newJob(ctx, 1, text)
	if !t.call.search.maxLenGiven {
		// The model's own limit would cut a long sentence, and let a short one run on.
		j.search.MaxLen = min(t.call.room(j), 3*len(j.input)+16)
		j.search.MinLen = min(j.search.MinLen, j.search.MaxLen)
	}
	return j
}

// secondWidth is the least width of a second search.
const secondWidth = 6

// widen makes j a wider search, for the request's phrases and against its fault.
// FrameLen is how many tokens of j's input are not its text.
func (c *call) widen(ctx context.Context, j *job, r translate.Request, frameLen int) {
	if j.done {
		return
	}
	o := &j.search
	o.Width = c.runner.withinMaxRows(max(o.Width, secondWidth))
	o.NBest = 1
	o.Sampling = nil
	o.Groups, o.Diversity = 0, 0
	o.RequiredAny = slices.Concat(o.RequiredAny, c.writableTerms(ctx, r.Require))
	if len(o.RequiredAny) > 0 {
		o.LengthPenalty, o.GNMTPenalty, o.WordReward = 0, 0, 0
		o.Stop = beam.StopSafe
		o.Patience = 0
	}
	least := leastLength(len(j.input)-frameLen) + 2
	switch r.Fault {
	case translate.Wrong:
		least = leastLength(c.outputLen(ctx, r.Previous))
	case translate.Incomplete:
		least = c.outputLen(ctx, r.Previous) + 1
	case translate.TooLong:
		o.NoRepeat = 4
		o.LengthPenalty, o.GNMTPenalty = 0, 0
	}
	o.MinLen = min(max(o.MinLen, least), o.MaxLen)
	if o.Validate() != nil {
		j.fail(beam.ErrNoHypothesis)
	}
}

// outputLen returns the length of a hypothesis that spells text, with its end.
func (c *call) outputLen(ctx context.Context, text string) int {
	tokens, _ := c.model.Encode(ctx, text, tokenizer.Options{Target: true}) // the search reports an error
	return len(c.codec.Head()) + len(tokens) + 1
}

// writableTerms returns the tokens of terms, each in those of its forms that the model can write.
func (c *call) writableTerms(ctx context.Context, terms [][]string) [][][]int {
	var writable [][][]int
	for _, forms := range terms {
		var term [][]int
		for _, form := range forms {
			if tokens, err := c.codec.Within(ctx, "Glossary", form); err == nil && len(tokens) > 0 {
				term = append(term, tokens)
			}
		}
		if len(term) > 0 {
			writable = append(writable, term)
		}
	}
	return writable
}

func (t *translationModel) reply(ctx context.Context, j *job, result Result) translate.Reply {
	reply := translate.Reply{Text: result.Text, Confidence: result.Confidence, CutOff: result.End == EndLength}
	mended := false
	if t.call.unknownIn(result.Tokens) >= 0 {
		reply.Text, mended = t.mender.mend(ctx, j, result.Tokens)
	}
	for _, w := range result.Warnings {
		if w.Kind == WarnSearch || w.Kind == WarnLost && !mended || w.Kind == WarnCutOff && t.call.search.maxLenGiven {
			reply.Warnings = append(reply.Warnings, translate.Warning{Kind: translate.WarningKind(w.Kind), Text: w.Text})
		}
	}
	return reply
}
