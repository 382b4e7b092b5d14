package news

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/file/store"
)

var format = store.Format{Kind: "news model", Version: 3}

//go:embed english.model
var english []byte

// Default returns the built-in model for English, which it loads on first use.
func Default() *Model { return defaultModel() }

var defaultModel = sync.OnceValue(func() *Model {
	m, err := parse(english)
	if err != nil {
		panic(fmt.Errorf("news: the built-in model: %w", err)) // a fault of the build
	}
	return m
})

// Load reads a file written by [Model.Save]. A file that is damaged, or from a
// later version of this package, gives an error that says so.
func Load(path string) (*Model, error) {
	file, err := format.Load(path)
	if err != nil {
		return nil, fmt.Errorf("news: %w", err)
	}
	m, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("news: %s: %w", path, err)
	}
	return m, nil
}

// Read is [Load] for a file that is open or embedded. It reads at most 1 GiB.
func Read(r io.Reader) (*Model, error) {
	file, err := format.Read(r)
	if err != nil {
		return nil, fmt.Errorf("news: %w", err)
	}
	m, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("news: %w", err)
	}
	return m, nil
}

// Save writes the model to path. A reader finds the old file or the new one, never a part.
func (m *Model) Save(path string) error {
	if m == nil || m.vocabulary == nil {
		return errNoModel
	}
	return format.Save(path, m.sections()...)
}

func (m *Model) sections() []store.Section {
	levels := make([]byte, len(m.core.Vectors))
	for i, x := range m.core.Vectors {
		levels[i] = byte(level(x))
	}
	return []store.Section{
		store.Bytes("words", []byte(strings.Join(m.vocabulary.words, "\n"))),
		store.Floats("rarity", m.vocabulary.rarity),
		store.Bytes("vectors", levels),
		store.Floats("weights", m.core.Weights),
		store.JSON("language", m.language),
		store.JSON("lead", m.lead),
		store.JSON("reserves", m.core.Reserves),
		store.JSON("shape", shape{m.core.Network == network, m.core.HasKinds()}),
	}
}

// A shape says which network a model has. Versions 1 and 2 have the zero one.
type shape struct {
	Setting bool `json:"setting"` // whether it reads sentences' blocks
	Kinds   bool `json:"kinds"`   // whether it has weights for each kind of document
}

// Word vectors are saved in a byte a value, as multiples of vectorStep.
const vectorStep = 1.0 / 64

func level(x float32) int8 { return int8(min(max(math.Round(float64(x)/vectorStep), -127), 127)) }

// roundVectors makes the vectors what they will be when saved and loaded.
func (m *Model) roundVectors() {
	for i, x := range m.core.Vectors {
		m.core.Vectors[i] = float32(level(x)) * vectorStep
	}
}

func parse(data []byte) (*Model, error) {
	file, err := format.Parse(data)
	if err != nil {
		return nil, err
	}
	return decode(file)
}

func decode(file *store.File) (*Model, error) {
	v, err := decodeVocabulary(file)
	if err != nil {
		return nil, err
	}
	levels, err := file.Bytes("vectors")
	if err != nil {
		return nil, err
	}
	if len(levels) != len(v.words)*vectorSize {
		return nil, fmt.Errorf("%w: %d values for the vectors of %d words", store.ErrDamaged, len(levels), len(v.words))
	}
	var saved shape
	if file.Version > 2 {
		if err := file.JSON("shape", &saved); err != nil {
			return nil, err
		}
	}
	m := &Model{vocabulary: v, core: plainNetwork.Empty(v)}
	if saved.Setting {
		m.core = network.Empty(v)
	}
	if saved.Kinds {
		m.core.Weights = make([]float32, ranker.Kinds*len(m.core.Weights))
	}
	for i, b := range levels {
		m.core.Vectors[i] = float32(int8(b)) * vectorStep
	}
	if err := file.FloatsInto(m.core.Weights, "weights"); err != nil {
		return nil, err
	}
	if err := file.JSON("language", &m.language); err != nil {
		return nil, err
	}
	if err := file.JSON("lead", &m.lead); err != nil {
		return nil, err
	}
	if file.Version > 1 { // the first tried none
		if err := file.JSON("reserves", &m.core.Reserves); err != nil {
			return nil, err
		}
	}
	if m.core.Reserves < 0 || m.core.Reserves > reserves {
		return nil, fmt.Errorf("%w: it tries %d reserves, want 0 to %d", store.ErrDamaged, m.core.Reserves, reserves)
	}
	if err := cmp.Or(ranker.CheckRange(m.core.Weights), ranker.CheckRange(v.rarity), ranker.CheckRange(m.lead[:])); err != nil {
		return nil, err
	}
	return m, nil
}

func decodeVocabulary(file *store.File) (*vocabulary, error) {
	text, err := file.Bytes("words")
	if err != nil {
		return nil, err
	}
	if len(text) > maxVocabulary*(maxWordBytes+1) {
		return nil, fmt.Errorf("%w: the vocabulary takes %d bytes", store.ErrDamaged, len(text))
	}
	list := strings.SplitN(string(text), "\n", maxVocabulary+1)
	if len(list) > maxVocabulary || list[unknownWord] != "" ||
		slices.ContainsFunc(list, func(word string) bool { return len(word) > maxWordBytes }) {
		return nil, fmt.Errorf("%w: the vocabulary is malformed, or has more than %d words", store.ErrDamaged,
			maxVocabulary)
	}
	rarity := make([]float32, len(list))
	if err := file.FloatsInto(rarity, "rarity"); err != nil {
		return nil, err
	}
	return newVocabulary(list, rarity), nil
}
