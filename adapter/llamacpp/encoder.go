package llamacpp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hybridgroup/yzma/pkg/llama"

	"github.com/plumb/plumb/beam"
)

// A source is what the encoder reads for one input of one Scorer.
type source struct{ tokens []int }

// encode has the encoder read src, unless the context holds its output already.
//
// A context holds the output of its last llama_encode only, and a saved state lacks it. A
// sequence attends to the tokens that were encoded under its id, whatever it was forked
// from. So each token is given every id, and a context that has grown encodes again.
func (c *cache) encode(src *source) error {
	if c.encoded == src {
		return nil
	}
	c.encoded = nil
	ids := make([]llama.SeqId, c.size.sequences)
	for i := range ids {
		ids[i] = llama.SeqId(i)
	}
	batch := llama.BatchInit(int32(len(src.tokens)), 0, int32(len(ids)))
	for i, token := range src.tokens {
		batch.Add(llama.Token(token), llama.Pos(i), ids, true)
	}
	err := explained(func() error {
		status, err := llama.Encode(c.context, batch)
		if status != 0 {
			return fmt.Errorf("llama_encode failed with status %d", status)
		}
		return err
	})
	if err == nil {
		c.encoded = src
	}
	return errors.Join(err, llama.BatchFree(batch))
}

// An encoderSearch keeps the sequences of an encoder-decoder model's Scorer. Each input has a
// search and a cache of its own, as sources that shared a context would be encoded in one
// batch, at the square of their total length. Together they take one of the pool's places.
type encoderSearch struct {
	model    *Model
	searches []*search // by input

	sequences int  // of all the searches
	placed    bool // whether a place is taken, which is only while there are sequences
	logits    []float32
}

func newEncoderSearch(m *Model, sources [][]int) beam.StateFuncs[sequence] {
	e := &encoderSearch{model: m}
	for _, tokens := range sources {
		e.searches = append(e.searches, &search{model: m, source: &source{slices.Clone(tokens)}})
	}
	return beam.StateFuncs[sequence]{Start: e.start, Advance: e.advance, Copy: e.fork, Free: e.free}
}

func (e *encoderSearch) start(ctx context.Context, input int, tokens []int) (sequence, []float32, error) {
	if err := e.checkSource(input); err != nil {
		return sequence{}, nil, err
	}
	if e.sequences == 0 {
		placed, err := e.model.caches.wait(ctx)
		if err != nil {
			return sequence{}, nil, err
		}
		e.placed = placed
	}
	e.sequences++
	seq, logits, err := e.searches[input].start(ctx, input, tokens)
	if err != nil {
		e.release()
		return sequence{}, nil, err
	}
	e.logits = e.logits[:0]
	e.addLogits(logits)
	return seq, e.logits, nil
}

func (e *encoderSearch) checkSource(input int) error {
	if e.model.t5 == nil {
		return errors.New("a decoder-only model takes no source: give the search a prompt")
	}
	if input < 0 || input >= len(e.searches) {
		return fmt.Errorf("input %d has no source: Model.Scorer was given %d", input, len(e.searches))
	}
	tokens := e.searches[input].source.tokens
	if len(tokens) == 0 || len(tokens) > e.model.maxLength {
		return fmt.Errorf("source %d has %d tokens, want 1 to %d", input, len(tokens), e.model.maxLength)
	}
	return e.model.check(tokens, len(tokens))
}

// advance decodes each run of sequences that have the same input.
func (e *encoderSearch) advance(ctx context.Context, sequences []sequence, tokens []int) ([]float32, error) {
	e.logits = e.logits[:0]
	for len(sequences) > 0 {
		input := sequences[0].input
		run := slices.IndexFunc(sequences, func(seq sequence) bool { return seq.input != input })
		if run < 0 {
			run = len(sequences)
		}
		logits, err := e.searches[input].advance(ctx, sequences[:run], tokens[:run])
		if err != nil {
			return nil, err
		}
		e.addLogits(logits)
		sequences = sequences[run:]
		tokens = tokens[run:]
	}
	return e.logits, nil
}

func (e *encoderSearch) addLogits(logits []float32) {
	for _, value := range logits {
		e.logits = append(e.logits, value*e.model.t5.scale)
	}
}

func (e *encoderSearch) fork(parent sequence) (sequence, error) {
	e.sequences++
	return e.searches[parent.input].fork(parent)
}

func (e *encoderSearch) free(seq sequence) {
	e.searches[seq.input].free(seq)
	e.release()
}

// release counts one sequence less, and leaves the place after the last.
func (e *encoderSearch) release() {
	e.sequences--
	if e.sequences == 0 && e.placed {
		e.model.caches.leave()
	}
}
