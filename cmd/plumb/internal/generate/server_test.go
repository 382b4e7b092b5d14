package generate

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/model/mockserver"
	"github.com/plumb/plumb/internal/testkit"
)

func TestTheTokenizerOfAModelThatVLLMLoadedByPathCanBeNamed(t *testing.T) {
	files := testkit.Must(filepath.Abs("../../../../internal/backend/backendtest/testdata"))
	server := httptest.NewServer(testkit.Must(mockserver.New(os.DirFS(files))).VLLM(filepath.Join(t.TempDir(), "absent")))
	defer server.Close()
	args := []string{"generate", "-model", server.URL + "#tuned", "-max-len", "4"}
	program.Run(t, "The keeper opened", args...).Exits(t, cli.ExitFailure, "-tokenizer")
	if got := program.Run(t, "The keeper opened", append(args, "-tokenizer", files)...).Succeeds(t); strings.TrimSpace(got) == "" {
		t.Error("there is no output")
	}
}
