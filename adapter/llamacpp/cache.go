package llamacpp

import (
	"errors"
	"fmt"

	"github.com/hybridgroup/yzma/pkg/llama"
)

const (
	batchTokens  = 256 // the most in one Decode; a prompt can be cancelled between batches
	maxSequences = 256 // llama.cpp's LLAMA_MAX_SEQ
)

var errFull = errors.New("the cache is full")

// llamaDecode is a variable so that benchmarks can time it.
var llamaDecode = llama.Decode

// A size is what a cache has room for.
type size struct{ tokens, sequences int }

// A cache is a llama.cpp context, in which sequences share the tokens that they
// start with. Only the model's worker may call its methods.
type cache struct {
	weights llama.Model
	params  llama.ContextParams

	size    size // zero until the first call of grow
	context llama.Context
	memory  llama.Memory
	batch   llama.Batch
	encoded *source // whose output the context holds, if any
}

// grow moves what the cache holds into a new context of the given size.
func (c *cache) grow(to size) error {
	params := c.params
	params.NCtx = max(uint32(to.tokens), params.NBatch) // llama.cpp aborts on a batch larger than the context
	params.NSeqMax = uint32(to.sequences)
	var larger llama.Context
	err := explained(func() (err error) {
		larger, err = llama.InitFromModel(c.weights, params)
		return err
	})
	if err != nil {
		return fmt.Errorf("making a context for %d tokens and %d hypotheses: %w", to.tokens, to.sequences, err)
	}
	if c.context != 0 {
		err = explained(func() error { return copyState(larger, c.context) })
	}
	err = errors.Join(err, c.free())
	if err != nil {
		return errors.Join(err, llama.Free(larger))
	}
	c.context = larger
	c.size = to
	c.batch = llama.BatchInit(batchTokens, 0, 1)
	c.memory, err = llama.GetMemory(larger)
	return err
}

func copyState(dst, src llama.Context) error {
	state := make([]byte, llama.StateGetSize(src))
	written := llama.StateGetData(src, state)
	if written == 0 || llama.StateSetData(dst, state[:written]) != written {
		return errors.New("cannot move the cache to a larger context")
	}
	return nil
}

// free leaves the cache as it was before the first call of grow.
func (c *cache) free() error {
	if c.context == 0 {
		return nil
	}
	err := errors.Join(llama.BatchFree(c.batch), llama.Free(c.context))
	*c = cache{weights: c.weights, params: c.params}
	return err
}

// An edit changes which tokens a sequence has, without computing any.
type edit struct {
	kind     editKind
	from, to llama.SeqId
}

type editKind int

const (
	clearAll editKind = iota
	remove            // sequence from
	fork              // sequence to starts to share the tokens of from
)

func (c *cache) apply(e edit) error {
	switch e.kind {
	case clearAll:
		return llama.MemoryClear(c.memory, false)
	case remove:
		_, err := llama.MemorySeqRm(c.memory, e.from, -1, -1) // a whole sequence can always be removed
		return err
	default:
		return llama.MemorySeqCp(c.memory, e.from, e.to, -1, -1)
	}
}

// An entry is one token for a sequence to read.
type entry struct {
	token, position int
	sequence        llama.SeqId
	scored          bool // whether the logits that follow it are wanted
}

// decode reads at most batchTokens entries. After errFull nothing has changed.
func (c *cache) decode(entries []entry) error {
	c.batch.NTokens = 0
	for _, e := range entries {
		c.batch.Add(llama.Token(e.token), llama.Pos(e.position), []llama.SeqId{e.sequence}, e.scored)
	}
	return explained(func() error {
		status, err := llamaDecode(c.context, c.batch)
		switch {
		case err != nil:
			return err
		case status == 1:
			return errFull
		case status != 0:
			return fmt.Errorf("llama_decode failed with status %d", status)
		}
		return nil
	})
}

// appendLogits appends the logits that the last decode gave for its scored entries.
func (c *cache) appendLogits(dst []float32, entries []entry, vocab int) ([]float32, error) {
	for i, e := range entries {
		if !e.scored {
			continue
		}
		row, err := llama.GetLogitsIth(c.context, int32(i), vocab)
		if row == nil {
			return nil, errors.Join(errors.New("the model gave no logits"), err)
		}
		dst = append(dst, row...)
	}
	return dst, nil
}
