package onnx

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
)

// promptTokens is how many tokens of a prompt are read in one run, which gives logits for each of them.
const promptTokens = 128

// A Scorer is a [beam.Scorer] for one search at a time. It keeps each hypothesis's keys and
// values, and a step is one run of the decoder where the export can pad its rows.
type Scorer struct {
	search   *search
	stateful *beam.StatefulScorer[hypothesis]
}

func (m *Model) newScorer(sources []source) *Scorer {
	s := &search{model: m, sources: sources}
	return &Scorer{s, beam.Stateful(beam.StateFuncs[hypothesis]{
		Start: s.start, Advance: s.advance, Copy: s.fork, Free: s.free,
	})}
}

// Score returns the logits of the token that follows each row.
func (s *Scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	logits, err := s.stateful.Score(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("onnx: %w", err)
	}
	return logits, nil
}

// Close lets go of the Scorer's buffers. They are Go's memory, so it is optional, and the Scorer stays usable.
func (s *Scorer) Close() error {
	err := s.stateful.Close()
	*s.search = search{model: s.search.model, sources: s.search.sources}
	return err
}

// A source is one input of the encoder.
type source struct {
	tokens   []int
	features Features
}

// An encoding is what the decoder keeps of a source, in blocks of one row. It lasts as long as its hypotheses.
type encoding struct {
	states *block
	cross  *block // nil until the decoder has first run
}

// A hypothesis has a row in the block that its last run wrote. Blocks never
// change while they are in use, so hypotheses fork without copying.
type hypothesis struct {
	span
	source *encoding // nil for a decoder-only model
}

// A search holds the buffers of one Scorer.
type search struct {
	model   *Model
	sources []source
	states  []*block // the encoder's output, by input

	spare  []*block // that no hypothesis uses
	past   block
	batch  sourceBatch
	logits []float32 // of the last run
	reply  []float32 // of a step that takes several runs
}

// A sourceBatch has each row's source, as the decoder needs them. It changes
// only when the rows' inputs do, which is seldom.
type sourceBatch struct {
	of                    []*encoding
	states, cross         *block
	mask                  []int64
	statesRoom, crossRoom block
}

func (s *search) start(ctx context.Context, input int, tokens []int) (hypothesis, []float32, error) {
	if len(tokens) == 0 {
		return hypothesis{}, nil, errors.New("the prompt has no tokens, and the model needs at least one")
	}
	empty := &block{parts: s.model.network.self, rows: 1, users: 1}
	rows := []hypothesis{{span: span{block: empty}}}
	if s.model.network.encoder != nil {
		source, err := s.encode(ctx, input)
		if err != nil {
			return hypothesis{}, nil, err
		}
		rows[0].source = source
	}
	perRun := promptTokens
	if s.model.network.merged {
		perRun = len(tokens) // its cached branch silently gives wrong logits for several tokens
	}
	for piece := range slices.Chunk(tokens, perRun) {
		if err := s.run(ctx, rows, piece); err != nil {
			return hypothesis{}, nil, err
		}
	}
	return rows[0], s.logits[len(s.logits)-s.model.settings.Vocab:], nil
}

// encode returns a new encoding of an input, for which it runs the encoder only the first time.
func (s *search) encode(ctx context.Context, input int) (*encoding, error) {
	if input < 0 || input >= len(s.sources) {
		return nil, fmt.Errorf("a row is for input %d, and the Scorer has %d sources", input, len(s.sources))
	}
	if s.states == nil {
		s.states = make([]*block, len(s.sources))
	}
	if s.states[input] == nil {
		states, err := s.model.network.encode(ctx, s.sources[input])
		if err != nil {
			return nil, err
		}
		s.states[input] = states
	}
	return &encoding{states: s.states[input]}, nil
}

func (s *search) fork(h hypothesis) (hypothesis, error) {
	h.block.users++
	return h, nil
}

func (s *search) free(h hypothesis) {
	h.block.users--
	// A step reads one block and writes another, so that is how many are worth keeping.
	if h.block.users == 0 && len(s.spare) < 2 {
		s.spare = append(s.spare, h.block)
	}
}

func (s *search) advance(ctx context.Context, rows []hypothesis, tokens []int) ([]float32, error) {
	vocab := s.model.settings.Vocab
	s.reply = s.reply[:0]
	for start := 0; start < len(rows); {
		end := start + 1
		for end < len(rows) && s.together(rows[start], rows[end]) {
			end++
		}
		if err := s.run(ctx, rows[start:end], tokens[start:end]); err != nil {
			return nil, err
		}
		if len(s.logits) == len(rows)*vocab {
			return s.logits, nil
		}
		s.reply = append(s.reply, s.logits...)
		start = end
	}
	return s.reply, nil
}

// together reports whether two hypotheses can go through the decoder in one run.
func (s *search) together(a, b hypothesis) bool {
	n := s.model.network
	if a.length != b.length && !n.padsRows {
		return false
	}
	return n.encoder == nil || n.padsSources || a.source.states.length == b.source.states.length
}

// run has each row read its equal share of tokens, and leaves in s.logits those that follow every token.
func (s *search) run(ctx context.Context, rows []hypothesis, tokens []int) error {
	added := len(tokens) / len(rows)
	spans := make([]span, len(rows))
	for i, h := range rows {
		spans[i] = h.span
	}
	past := s.past.gather(spans)
	if err := s.model.check(tokens, past.length+added); err != nil {
		return err
	}
	present := s.newBlock(len(rows), past.length+added)
	vocab := s.model.settings.Vocab
	s.logits = slices.Grow(s.logits[:0], len(tokens)*vocab)[:len(tokens)*vocab]

	c := s.model.network.decoder.newCall()
	defer c.release()
	bindTokens(c, spans, tokens, past.length)
	past.bindPast(c)
	present.bindPresent(c)
	bind(c, logitsOutput, s.logits, len(rows), added, vocab)
	switch source := rows[0].source; {
	case source == nil:
	case source.cross == nil:
		s.bindFirstSource(c, source)
	default:
		s.bindSources(c, rows)
	}
	if err := c.run(ctx); err != nil {
		return err
	}

	present.users = len(rows)
	for i, h := range rows {
		rows[i].span = span{present, i, h.length + added}
		s.free(h)
	}
	return nil
}

func (s *search) newBlock(rows, length int) *block {
	b := new(block)
	if last := len(s.spare) - 1; last >= 0 {
		b = s.spare[last]
		s.spare = s.spare[:last]
	}
	b.resize(s.model.network.self, rows, length)
	return b
}

// bindTokens gives the decoder the new tokens, and says where they stand after a cache of the given length.
func bindTokens(c *call, spans []span, tokens []int, cached int) {
	added := len(tokens) / len(spans)
	positions := make([]int64, len(tokens))
	for i := range positions {
		positions[i] = int64(spans[i/added].length + i%added)
	}
	seen := mask(spans, added, cached+added)
	bind(c, inputIDs, int64s(tokens), len(spans), added)
	bind(c, positionIDs, positions, len(spans), added)
	bind(c, cachePosition, positions[:added], added)
	bind(c, attentionMask, seen, len(spans), cached+added)
	bind(c, decoderMask, seen, len(spans), cached+added)
	bind(c, useCache, []bool{cached > 0}, 1)
}

// bindFirstSource sets up a row's first run, which computes the cross-attention's cache.
func (s *search) bindFirstSource(c *call, source *encoding) {
	length := source.states.length
	bindStates(c, source.states, slices.Repeat([]int64{1}, length))
	empty := block{parts: s.model.network.cross, rows: 1}
	empty.bindPast(c)
	source.cross = new(block)
	source.cross.resize(s.model.network.cross, 1, length)
	source.cross.bindPresent(c)
}

// bindSources sets up a later run. Every row needs its own copy of its source's cache: one that is
// shared gives wrong logits and no error. The cache that such a run returns is a dummy.
func (s *search) bindSources(c *call, rows []hypothesis) {
	b := &s.batch
	if !slices.EqualFunc(b.of, rows, func(e *encoding, h hypothesis) bool { return e == h.source }) {
		b.fill(rows)
	}
	bindStates(c, b.states, b.mask)
	b.cross.bindPast(c)
}

func (b *sourceBatch) fill(rows []hypothesis) {
	var states, cross []span
	b.of = b.of[:0]
	for _, h := range rows {
		b.of = append(b.of, h.source)
		states = append(states, span{block: h.source.states, length: h.source.states.length})
		cross = append(cross, span{block: h.source.cross, length: h.source.cross.length})
	}
	b.states = b.statesRoom.gather(states)
	b.cross = b.crossRoom.gather(cross)
	b.mask = mask(states, 0, b.states.length)
}

func bindStates(c *call, states *block, seen []int64) {
	bind(c, encoderStates, states.data, states.rows, states.length, states.parts[0].width)
	bind(c, encoderMask, seen, states.rows, states.length)
}
