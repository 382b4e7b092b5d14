package llamacpp

import (
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/internal/backend/backendtest"
	"github.com/plumb/plumb/internal/testkit"
)

func TestGeneratorBehavesAsOnTheCheckpoint(t *testing.T) {
	const checkpoint = "../../internal/backend/backendtest/testdata"
	m := openModel(t, checkpoint+"/model.gguf", Options{Threads: 1})
	backendtest.Run(t, testkit.Must(plumb.New(m)), checkpoint)
}
