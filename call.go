package plumb

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/codec"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
	"github.com/plumb/plumb/lm/remote"
)

// A call joins the parts that serve one call of a Generator's method. Each text becomes a
// task of one or more jobs, the runner searches those, and what it finds becomes a Result.
type call struct {
	settings *settings
	model    backend.Model

	splitter    sentence.Splitter // from a text to those of its jobs
	codec       *codec.Codec      // from text to tokens
	search      search            // from settings to beam.Options, with the constraints that suit any text
	constraints *constraints      // from the options' text to the rest of those
	runner      *runner           // from jobs to hypotheses
	decoder     *codec.Decoder    // from hypotheses to text

	seed     uint64 // of the draws; 0 if there are none
	unfitted bool   // AutoDelta has yet to see a text
	outage   error  // met while a server encoded a text of this window; the others need not try
}

// startCall lays the options of a call, which errors know by name, over the defaults.
func (g *Generator) startCall(ctx context.Context, place scope, name string, opts []Option) (*call, error) {
	s, err := newSettings(place, name, g.defaults, opts)
	if err != nil {
		return nil, err
	}
	return g.newCall(ctx, s)
}

// newCall checks settings against the model.
func (g *Generator) newCall(ctx context.Context, s *settings) (*call, error) {
	textCodec, err := codec.New(g.model, s.text)
	if err != nil {
		return nil, err
	}
	own := g.model.SearchOptions(nil)
	own.Prefix = textCodec.Forced()
	found, err := newSearch(s, own, g.model.Traits())
	if err != nil {
		return nil, err
	}
	limits, err := newConstraints(ctx, s, textCodec, g, found)
	if err != nil {
		return nil, err
	}
	r, err := g.newRunner(ctx, s, textCodec)
	if err != nil {
		return nil, err
	}
	r.bans = limits.bans
	if err := r.checkFits(ErrOption, &job{input: []int{0}, search: found.Options}); err != nil {
		return nil, err
	}
	c := &call{
		settings:    s,
		model:       g.model,
		codec:       textCodec,
		search:      found,
		constraints: limits,
		runner:      r,
		decoder:     textCodec.Decoder(s.form(), found.EOS, s.stops),
		unfitted:    s.chosenDelta().auto,
	}
	c.splitter, _ = sentence.New(s.text.From, nil) // a code of the model's own gets the rules for all languages
	if found.Sampling != nil {
		c.seed = found.Sampling.Seed
		if c.seed == 0 {
			c.seed = beam.NewSeed()
		}
	}
	return c, nil
}

func (g *Generator) newRunner(ctx context.Context, s *settings, textCodec *codec.Codec) (*runner, error) {
	models, err := g.withEnsemble(ctx, s.ensemble)
	if err != nil {
		return nil, err
	}
	rectifier, err := s.chosenDelta().rectifier(g.model.Traits().Vocab)
	if err != nil {
		return nil, err
	}
	r := &runner{
		models:    models,
		frame:     textCodec.Frame(),
		sharing:   kvcache.Sharing{Common: g.common, Key: s.cacheKey},
		rectifier: rectifier,
		exact:     s.exact,
		budget:    g.budget,
	}
	override(&r.batch, s.batch)
	if s.stream != nil && s.place == generating {
		r.batch = 1
	}
	return r, nil
}

// shareWithinCall lets the batches of a call of many texts reuse each other's prompts, and no other call's.
func (c *call) shareWithinCall() {
	if c.runner.sharing.Key == "" {
		c.runner.sharing.Key = rand.Text()
	}
}

// batchSize returns the most texts that are searched together.
func (c *call) batchSize() int { return c.runner.batchSize(c.search.Options) }

// newJob prepares the search for a text. Draw tells it from the call's other texts. A job that needs no search is done.
func (c *call) newJob(ctx context.Context, draw uint64, text string) *job {
	j := &job{text: text}
	if script.AllBlank(text) {
		j.done = true
		return j
	}
	err := c.outage
	if err == nil {
		err = c.prepare(ctx, j, draw)
	}
	if err != nil {
		c.noteOutage(err)
		j.fail(err)
	}
	return j
}

func (c *call) noteOutage(err error) {
	if errors.Is(err, remote.ErrUnavailable) {
		c.outage = err
	}
}

func (c *call) prepare(ctx context.Context, j *job, draw uint64) error {
	input, err := c.codec.Read(ctx, j.text, c.search.MaxLen)
	if err != nil {
		return err
	}
	j.input = input.Tokens
	j.warnings = inputWarnings(input)

	shape, err := c.constraints.shapeAfter(ctx, j.text)
	if err != nil {
		return err
	}
	j.choices = shape.choices
	j.holdsLength = shape.holdsLength
	j.search, err = shape.forInput(c.settings, c.model.SearchOptions(j.input), j.input, c.room(j))
	if err != nil {
		return err
	}
	if j.search.Sampling != nil {
		// Each text draws by itself, whatever batch it falls in.
		const goldenRatio = 0x9e3779b97f4a7c15
		j.search.Sampling = new(*j.search.Sampling)
		j.search.Sampling.Seed = max(1, c.seed*goldenRatio+draw)
	}
	return c.runner.checkFits(ErrTooLong, j)
}

// room returns the most tokens that the model can write after j's input.
func (c *call) room(j *job) int {
	traits := c.model.Traits()
	if traits.DecoderOnly {
		return min(traits.MaxOutput, traits.MaxInput-len(j.input))
	}
	return traits.MaxOutput
}
