// Package train has the commands that train summarizers.
package train

import (
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/file/store"
)

// A neuralModel is BanditSum or RNES.
type neuralModel interface {
	extractive.Learner
	model.Embeddings
	Save(path string) error
}

func checkModelOutput(path string) error {
	return cli.CheckOutput("-out", path, "a model", func(path string) bool {
		kind, _ := store.KindOf(path)
		return strings.HasSuffix(kind, " model")
	})
}
