// Package llamacpp runs plumb's searches on a GGUF file, through llama.cpp and without cgo.
//
// A [Model] goes into plumb.New, for text in and text out, and gives a [Scorer] to
// those who call package beam themselves. It brings the file's own vocabulary and
// chat template, and runs any decoder-only model or T5 in any quantisation. A T5's
// file names no tasks, so give its prefix, such as "summarize: ", with the text.
//
// llama.cpp is loaded when the first model is opened. It must be build 9222, or
// one with the same structs. A program that imports this package needs libffi,
// which on Linux is the system's libffi.so.8.
package llamacpp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/ebitengine/purego"
	"github.com/hybridgroup/yzma/pkg/llama"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
)

const (
	defaultSearches = 4
	defaultMaxLen   = 256
)

// Options say how to run a model. Only Library is needed.
type Options struct {
	// Library is the folder of libllama. All the models of a process share one.
	Library string
	// GPULayers is how many layers run on a GPU. -1 means all.
	GPULayers int
	// Threads is how many threads compute a step. 0 means GOMAXPROCS.
	Threads int
	// Context limits the tokens in the cache for one input: its prompt, once, and the
	// output of all its hypotheses. With 0 the cache grows as the search needs, and
	// each hypothesis may be as long as the context that the model was trained on.
	// A T5's source is not in the cache, and has the same limit to itself.
	Context int
	// Searches is how many searches have a cache at once. Others wait for one of them
	// to end, unless those leave the model idle. 0 means 4.
	Searches int
}

func (o Options) check() error {
	switch {
	case o.GPULayers < -1:
		return fmt.Errorf("Options.GPULayers is %d, want -1 or more", o.GPULayers)
	case o.Threads < 0 || o.Threads > 512: // GGML_MAX_N_THREADS
		return fmt.Errorf("Options.Threads is %d, want 0 to 512", o.Threads)
	case o.Context < 0:
		return fmt.Errorf("Options.Context is %d, want 0 or more", o.Context)
	case o.Searches < 0:
		return fmt.Errorf("Options.Searches is %d, want 0 or more", o.Searches)
	}
	return nil
}

// A Model is a GGUF file in memory. Goroutines may share it: their searches take
// turns, step by step, and each has a cache of its own.
type Model struct {
	weights    llama.Model
	vocabulary *vocabulary
	worker     *worker
	caches     *pool
	t5         *t5 // nil for a decoder-only model

	maxLength int // tokens in a row, or in a source
	context   int // Options.Context
}

var _ plumb.Model = (*Model)(nil)

// Open loads a GGUF file, or the first of the files into which a model is split.
func Open(ctx context.Context, gguf string, opts Options) (*Model, error) {
	m, err := open(ctx, gguf, opts)
	if err != nil {
		return nil, fmt.Errorf("llamacpp: %w", err)
	}
	return m, nil
}

func open(ctx context.Context, gguf string, opts Options) (*Model, error) {
	if err := cmp.Or(ctx.Err(), opts.check(), checkGGUF(gguf)); err != nil {
		return nil, err
	}
	if err := loadLibrary(opts.Library); err != nil {
		return nil, err
	}
	weights, err := loadWeights(ctx, gguf, opts.GPULayers)
	if err != nil {
		return nil, err
	}
	if err := checkKind(weights); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", gguf, err), llama.ModelFree(weights))
	}
	t5, err := readT5(weights, gguf)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", gguf, err), llama.ModelFree(weights))
	}

	m := &Model{
		t5:         t5,
		weights:    weights,
		vocabulary: readVocabulary(weights),
		worker:     startWorker(),
		maxLength:  int(llama.ModelNCtxTrain(weights)),
		context:    opts.Context,
	}
	if opts.Context > 0 {
		m.maxLength = min(m.maxLength, opts.Context)
	}
	m.caches = &pool{
		worker:  m.worker,
		blank:   cache{weights: weights, params: m.contextParams(opts)},
		largest: min(keptTokens, cmp.Or(opts.Context, keptTokens)),
		places:  make(chan struct{}, cmp.Or(opts.Searches, defaultSearches)),
		all:     map[*cache]bool{},
	}
	return m, nil
}

func checkGGUF(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	start, err := io.ReadAll(io.LimitReader(f, 4))
	if err != nil {
		return fmt.Errorf("want a GGUF file: %w", err)
	}
	if string(start) != "GGUF" {
		return fmt.Errorf("%s is not a GGUF file: it starts with %q", path, start)
	}
	return nil
}

// loading is the context of the one file that is being loaded. library's lock guards it.
var loading context.Context

// keepLoading is llama.cpp's progress callback. There is one, as a callback is never freed.
var keepLoading = purego.NewCallback(func() uintptr {
	if loading.Err() != nil {
		return 0
	}
	return 1
})

func loadWeights(ctx context.Context, gguf string, gpuLayers int) (llama.Model, error) {
	library.Lock()
	defer library.Unlock()
	if gpuLayers != 0 && !llama.SupportsGpuOffload() {
		return 0, errors.New("Options.GPULayers is set, but this build of llama.cpp finds no GPU")
	}
	params := llama.ModelDefaultParams()
	params.NGpuLayers = int32(gpuLayers)
	params.ProgressCallback = keepLoading
	loading = ctx
	defer func() { loading = nil }()

	var weights llama.Model
	err := explained(func() (err error) {
		weights, err = llama.ModelLoadFromFile(gguf, params)
		if weights == 0 {
			return cmp.Or(ctx.Err(), err)
		}
		return nil
	})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", gguf, err)
	}
	return weights, nil
}

// checkKind refuses a model that cannot read any text and continue it.
func checkKind(weights llama.Model) error {
	family, _ := llama.ModelMetaValStr(weights, "general.architecture")
	causal, _ := llama.ModelMetaValStr(weights, family+".attention.causal")
	switch {
	case !llama.ModelHasDecoder(weights) || llama.ModelIsDiffusion(weights) || causal == "false":
		return fmt.Errorf("a %s model does not write text token by token", family)
	case llama.GetVocabType(llama.ModelGetVocab(weights)) == llama.VocabTypeNone:
		return errors.New("the model has no tokenizer")
	case lacksBytes(llama.ModelGetVocab(weights)):
		return errors.New("its SentencePiece vocabulary lacks tokens for bytes, so llama.cpp would abort on some texts")
	}
	return nil
}

func (m *Model) contextParams(opts Options) llama.ContextParams {
	p := llama.ContextDefaultParams()
	p.NBatch = batchTokens
	if m.t5 != nil { // the encoder reads a source in one batch
		p.NBatch = uint32(max(batchTokens, m.maxLength))
	}
	p.NUbatch = p.NBatch
	p.NThreads = int32(cmp.Or(opts.Threads, min(runtime.GOMAXPROCS(0), 512)))
	p.NThreadsBatch = p.NThreads
	p.KVUnified = 1 // sequences share their prefix
	if opts.GPULayers == 0 {
		p.OpOffload = 0
	}
	// The cache of a float32 model is float32 too. Flash attention would round it to 16 bits.
	if llama.ModelSize(m.weights) >= 4*llama.ModelNParams(m.weights) {
		p.TypeK = llama.GGMLTypeF32
		p.TypeV = llama.GGMLTypeF32
		p.FlashAttentionType = llama.FlashAttentionTypeDisabled
	}
	return p
}

// Close frees the model and its caches. A search that is still running ends with an error.
func (m *Model) Close() error {
	return m.worker.stop(func() error {
		m.vocabulary.close()
		return errors.Join(m.caches.free(), llama.ModelFree(m.weights))
	})
}

// Info describes the model to plumb.New. Its Search has the file's end tokens, and is
// greedy. Before and After go around an input. The bytes in TokenBytes are read-only.
func (m *Model) Info() plumb.ModelInfo {
	v := m.vocabulary
	info := plumb.ModelInfo{
		Vocab:       len(v.pieces),
		MaxInput:    m.maxLength,
		MaxOutput:   m.maxLength,
		MaxRows:     maxSequences,
		DecoderOnly: m.t5 == nil,
		Search: beam.Options{
			Width: 1, LengthPenalty: 1, Stop: beam.StopHeuristic,
			EOS: slices.Clone(v.ends), MaxLen: min(defaultMaxLen, m.maxLength),
		},
		Before:     slices.Clone(v.before),
		After:      slices.Clone(v.after),
		TokenBytes: slices.Clone(v.pieces),
		Special:    maps.Clone(v.special),
	}
	if v.unknown >= 0 {
		info.Unknown = new(v.unknown)
	}
	if v.template != nil {
		info.Chat = func(messages []plumb.Message) ([]int, error) { return m.Chat(messages...) }
	}
	return info
}

// Encode returns the tokens of text, with no start or end token. Text that
// spells a control token stays text. A closed model returns nil.
func (m *Model) Encode(text string) []int { return m.vocabulary.encode(nil, text, nil) }

// Decode returns the text of tokens, without the special ones. Ill-formed UTF-8 becomes U+FFFD.
func (m *Model) Decode(tokens []int) string { return m.vocabulary.decode(tokens) }

// Chat returns the whole prompt for the assistant's next turn, by the file's chat
// template. No text in a message can become one of the template's control tokens.
func (m *Model) Chat(messages ...plumb.Message) ([]int, error) {
	if m.vocabulary.template == nil {
		return nil, errors.New("llamacpp: the GGUF file has no chat template")
	}
	prompt, err := m.vocabulary.chat(messages)
	if err != nil {
		return nil, fmt.Errorf("llamacpp: %w", err)
	}
	return prompt, nil
}

// Prompt returns the tokens that a search starts from, or nil for a decoder-only model.
func (m *Model) Prompt() []int {
	if m.t5 == nil {
		return nil
	}
	return []int{m.t5.start}
}

// Begin returns a new [Scorer] for inputs, and the prompt of each, as plumb.New needs.
func (m *Model) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	select {
	case <-m.worker.stopped:
		return nil, nil, fmt.Errorf("llamacpp: %w", errClosed)
	default:
	}
	if m.t5 == nil {
		return m.Scorer(), inputs, nil
	}
	return m.Scorer(inputs...), slices.Repeat([][]int{m.Prompt()}, len(inputs)), nil
}

// check refuses tokens that the model lacks, and a row of a length that it cannot read.
func (m *Model) check(tokens []int, length int) error {
	if length > m.maxLength {
		return fmt.Errorf("a row has %d tokens, and the context holds %d", length, m.maxLength)
	}
	for _, token := range tokens {
		if token < 0 || token >= len(m.vocabulary.pieces) {
			return fmt.Errorf("token %d is outside the vocabulary of %d", token, len(m.vocabulary.pieces))
		}
	}
	return nil
}

// firstTokens returns the size of a new cache. A T5's holds the output of one input only.
func (m *Model) firstTokens() int {
	if m.t5 != nil {
		return int(m.caches.blank.params.NBatch)
	}
	return firstSize.tokens
}

// cacheLimit returns the most tokens to which a search's cache may grow.
func (m *Model) cacheLimit(inputs, sequences int) int {
	if m.context > 0 {
		return m.context * inputs
	}
	return m.maxLength * sequences
}
