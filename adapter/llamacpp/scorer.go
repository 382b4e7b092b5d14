package llamacpp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hybridgroup/yzma/pkg/llama"

	"github.com/plumb/plumb/beam"
)

// firstSize is the size of a new cache, which doubles whenever a search needs more.
var firstSize = size{tokens: 1024, sequences: 8}

// A Scorer is a [beam.Scorer] for one search at a time, over any prompts. Hypotheses
// share their prefix in llama.cpp's cache, and a step is one call of llama_decode.
// An encoder-decoder model has a cache and a call for each input.
// A search gives the cache back when it ends.
type Scorer struct {
	stateful *beam.StatefulScorer[sequence]
}

// Scorer returns a new Scorer, which holds no cache until it is used. A decoder-only model takes
// no sources. For an encoder-decoder model, input i is sources[i], with its end token, and a
// search starts from [Model.Prompt]. The sources are checked and encoded in its first step.
func (m *Model) Scorer(sources ...[]int) *Scorer {
	if m.t5 != nil || len(sources) > 0 {
		return &Scorer{beam.Stateful(newEncoderSearch(m, sources))}
	}
	s := &search{model: m}
	return &Scorer{beam.Stateful(beam.StateFuncs[sequence]{
		Start: s.start, Advance: s.advance, Copy: s.fork, Free: s.free,
	})}
}

// Score returns the logits of the token that follows each of at most 256 rows.
func (s *Scorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	if len(rows) > maxSequences {
		err := fmt.Errorf("llamacpp: a beam of %d hypotheses is too large: a context of llama.cpp holds %d",
			len(rows), maxSequences)
		return nil, errors.Join(err, s.Close())
	}
	logits, err := s.stateful.Score(ctx, rows)
	if err != nil {
		return nil, fmt.Errorf("llamacpp: %w", err)
	}
	return logits, nil
}

// Close gives the cache back. Only a program that calls Score itself, outside a search, has to.
func (s *Scorer) Close() error { return s.stateful.Close() }

// A sequence is the state of a hypothesis.
type sequence struct {
	id            llama.SeqId
	input, length int
}

// A search keeps the sequences of one Scorer. It has a cache while it has any.
type search struct {
	model  *Model
	source *source // nil for a decoder-only model
	cache  loan
	tokens int // the cache's size, as the worker last reported it

	ids    []bool      // whether each is in use
	inputs map[int]int // how many sequences each input has
	edits  []edit      // put off until the worker's next job, so that a step takes one turn

	entries []entry
	logits  []float32
}

func (s *search) start(ctx context.Context, input int, tokens []int) (sequence, []float32, error) {
	if len(tokens) == 0 {
		return sequence{}, nil, errors.New("the prompt has no tokens, and the model needs at least one")
	}
	if err := s.model.check(tokens, len(tokens)); err != nil {
		return sequence{}, nil, err
	}
	if len(s.inputs) == 0 {
		cache, err := s.borrow(ctx)
		if err != nil {
			return sequence{}, nil, err
		}
		s.cache = cache
		s.inputs = map[int]int{}
		s.edits = append(s.edits[:0], edit{kind: clearAll})
	}
	seq := s.add(input)
	for batch := range slices.Chunk(tokens, batchTokens) {
		s.entries = s.entries[:0]
		for _, token := range batch {
			s.entries = append(s.entries, entry{token, seq.length, seq.id, seq.length == len(tokens)-1})
			seq.length++
		}
		if err := s.model.worker.do(ctx, s.decode); err != nil {
			s.free(seq)
			return sequence{}, nil, err
		}
	}
	return seq, s.logits, nil
}

func (s *search) borrow(ctx context.Context) (loan, error) {
	if s.source != nil { // its encoderSearch has waited for the place
		return loan{cache: s.model.caches.take()}, nil
	}
	return s.model.caches.borrow(ctx)
}

func (s *search) advance(ctx context.Context, sequences []sequence, tokens []int) ([]float32, error) {
	s.entries = s.entries[:0]
	longest := 0
	for i, seq := range sequences {
		s.entries = append(s.entries, entry{tokens[i], seq.length, seq.id, true})
		sequences[i].length++
		longest = max(longest, sequences[i].length)
	}
	if err := s.model.check(tokens, longest); err != nil {
		return nil, err
	}
	if err := s.model.worker.do(ctx, s.decode); err != nil {
		return nil, err
	}
	return s.logits, nil
}

func (s *search) fork(parent sequence) (sequence, error) {
	child := s.add(parent.input)
	child.length = parent.length
	s.edits = append(s.edits, edit{kind: fork, from: parent.id, to: child.id})
	return child, nil
}

// add returns an empty sequence with the lowest free id.
func (s *search) add(input int) sequence {
	id := slices.Index(s.ids, false)
	if id < 0 {
		id = len(s.ids)
		s.ids = append(s.ids, false)
	}
	s.ids[id] = true
	s.inputs[input]++
	return sequence{id: llama.SeqId(id), input: input}
}

func (s *search) free(seq sequence) {
	s.ids[seq.id] = false
	s.edits = append(s.edits, edit{kind: remove, from: seq.id})
	s.inputs[seq.input]--
	if s.inputs[seq.input] == 0 {
		delete(s.inputs, seq.input)
	}
	if len(s.inputs) == 0 {
		s.model.caches.giveBack(s.cache, s.tokens)
		s.cache = loan{}
		s.tokens = 0
		s.ids = s.ids[:0]
	}
}

// decode is the worker's job: it makes the edits, reads the entries, and keeps their logits.
func (s *search) decode() error {
	c := s.cache
	defer func() { s.tokens = c.size.tokens }()
	limit := s.model.cacheLimit(len(s.inputs), len(s.ids))
	if len(s.ids) > c.size.sequences {
		wider := size{
			tokens:    max(c.size.tokens, min(s.model.firstTokens(), limit)),
			sequences: min(max(firstSize.sequences, 2*c.size.sequences, len(s.ids)), maxSequences),
		}
		if err := c.grow(wider); err != nil {
			return err
		}
	}
	for _, e := range s.edits {
		if err := c.apply(e); err != nil {
			return err
		}
	}
	s.edits = s.edits[:0]

	err := s.read()
	for errors.Is(err, errFull) {
		if c.size.tokens >= limit {
			return fmt.Errorf("a beam of %d hypotheses is too large for the context of %d tokens: "+
				"raise Options.Context, or lower the width or the length", len(s.ids), limit)
		}
		if err := c.grow(size{min(2*c.size.tokens, limit), c.size.sequences}); err != nil {
			return err
		}
		err = s.read()
	}
	if err != nil {
		return err
	}
	s.logits, err = c.appendLogits(s.logits[:0], s.entries, len(s.model.vocabulary.pieces))
	return err
}

// read has the cache read the entries, and first the source if there is one.
func (s *search) read() error {
	if s.source != nil {
		if err := s.cache.encode(s.source); err != nil {
			return err
		}
	}
	return s.cache.decode(s.entries)
}
