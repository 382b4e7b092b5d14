package anytext

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/plumb/plumb/extractive/internal/ranker"
	"github.com/plumb/plumb/internal/file/store"
)

var format = store.Format{Kind: "any-text model", Version: 1}

//go:embed any.model
var builtIn []byte

// Default returns the built-in model, which it loads on first use.
func Default() *Model { return defaultModel() }

var defaultModel = sync.OnceValue(func() *Model {
	m, err := decode(format.Parse(builtIn))
	if err != nil {
		panic(fmt.Errorf("the built-in model: %w", err)) // a fault of the build
	}
	return m
})

// Load reads a file written by [Model.Save]. A file that is damaged, or from a
// later version of this package, gives an error that says so.
func Load(path string) (*Model, error) { return decode(format.Load(path)) }

// Read is [Load] for a file that is open or embedded. It reads at most 1 GiB.
func Read(r io.Reader) (*Model, error) { return decode(format.Read(r)) }

// Save writes the model to path. A reader finds the old file or the new one, never a part.
func (m *Model) Save(path string) error {
	if m == nil || m.core == nil {
		return errNoModel
	}
	return format.Save(path, store.Floats("vectors", m.core.Vectors), store.Floats("weights", m.core.Weights))
}

func decode(file *store.File, err error) (*Model, error) {
	core := network.Empty(shapes{})
	if err == nil {
		err = errors.Join(file.FloatsInto(core.Vectors, "vectors"), file.FloatsInto(core.Weights, "weights"))
	}
	if err == nil {
		err = errors.Join(ranker.CheckRange(core.Vectors), ranker.CheckRange(core.Weights))
	}
	if err != nil {
		return nil, fmt.Errorf("anytext: %w", err)
	}
	return &Model{core}, nil
}
