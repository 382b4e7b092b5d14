package train

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/cli/clitest"
	"github.com/plumb/plumb/cmd/plumb/internal/summarize"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/internal/testkit"
)

var program = clitest.Program{News, AnyText, BanditSum, RNES, summarize.Command}

func TestTrainAnyText(t *testing.T) {
	out, corpus := filepath.Join(t.TempDir(), "model"), strings.Repeat(clitest.TinyCorpus, 10)
	// A finished run leaves nothing in the way of another.
	for _, flag := range []string{"-disguise", "-seed=2"} {
		if got := program.Run(t, corpus, "train", "anytext", flag, "-out", out).Succeeds(t); !strings.Contains(got, "Trained on 18 documents and skipped 10") {
			t.Errorf("output %q", got)
		}
		if _, err := os.Stat(out + ".checkpoint"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the checkpoint is left: %v", err)
		}
	}
	if _, err := anytext.Load(out); err != nil {
		t.Error(err)
	}
	program.Run(t, clitest.TinyCorpus, "train", "anytext", "-out", out).Exits(t, cli.ExitFailure, "20 are needed")
}

// A run of version 1 read its articles as plain text, in which a heading is a sentence.
func TestResumesARunOfVersion1(t *testing.T) {
	const article = "# Ferry\n\nThe pier is old. The ferry will close for six months. A bus will run. Nobody minds."
	const reference = "The ferry will close."
	out := filepath.Join(t.TempDir(), "model")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	samples := slices.Repeat([]extractive.Sample{{Document: extractive.Split(article), Reference: reference}}, 20)
	_, _, err := anytext.Train(ctx, samples, anytext.TrainOptions{Checkpoint: out + ".checkpoint", Progress: func(done, _ int) {
		if done == 30 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	corpus := strings.Repeat(fmt.Sprintf("{\"article\": %q, \"highlights\": %q}\n", article, reference), 20)
	program.Run(t, corpus, "train", "anytext", "-out", out).Exits(t, cli.ExitFailure, "another run")

	saved := testkit.Must(os.ReadFile(out + ".checkpoint"))
	saved = bytes.Replace(saved[:len(saved)-4], []byte("ranker checkpoint\x02"), []byte("ranker checkpoint\x01"), 1)
	saved = binary.LittleEndian.AppendUint32(saved, crc32.Checksum(saved, crc32.MakeTable(crc32.Castagnoli)))
	if err := os.WriteFile(out+".checkpoint", saved, 0o600); err != nil {
		t.Fatal(err)
	}
	program.Run(t, corpus, "train", "anytext", "-out", out).Succeeds(t)
}

func TestTrainNews(t *testing.T) {
	dir := t.TempDir()
	model := filepath.Join(dir, "my.model")
	out := program.Run(t, clitest.FerryRecords(t, 20), "train", "news", "-schedule", "random:1", "-out", model).Succeeds(t)
	if !strings.Contains(out, "Trained on 18 documents and skipped 0") {
		t.Errorf("got %q", out)
	}
	if summary := program.Run(t, "", "summarize", "-policy", model, clitest.Ferry).Succeeds(t); strings.Count(summary, "\n") != 3 {
		t.Errorf("the model gives:\n%s", summary)
	}
	program.Run(t, clitest.FerryRecords(t, 3), "train", "news", "-out", model).Exits(t, cli.ExitFailure, "20 are needed")
	program.Run(t, "", "train", "news").Exits(t, cli.ExitUsage, "-out")
	program.Run(t, "", "train", "news", "-out", dir).Exits(t, cli.ExitUsage, "folder")
	program.Run(t, "", "train", "news", "-out", filepath.Join(dir, "absent", "m")).Exits(t, cli.ExitFailure, "cannot write")
}

func TestTrainNewsChecksItsStartBeforeReading(t *testing.T) {
	out, vectors := filepath.Join(t.TempDir(), "my.model"), clitest.TempFile(t, "glove.txt", "the 1 2\n")
	train := func(flags ...string) clitest.Outcome {
		return program.Run(t, "", append(append([]string{"train", "news", "-out", out}, flags...), "absent.jsonl")...)
	}
	train("-vectors", vectors).Exits(t, cli.ExitUsage, "only from an encoder")
	train("-vectors", "./absent").Exits(t, cli.ExitFailure, "-vectors")
	train("-from", vectors).Exits(t, cli.ExitFailure, "glove.txt")
	train("-from", vectors, "-fresh").Exits(t, cli.ExitUsage, "-fresh")
}
