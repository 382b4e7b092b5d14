package llamacpp

import (
	"bufio"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/hybridgroup/yzma/pkg/llama"

	"github.com/plumb/plumb/adapter/internal/adaptertest"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
	"github.com/plumb/plumb/lm/remote"
)

// The benchmarks write 32 tokens in each of four rows, with the file in PLUMB_LLAMA_GGUF.
const (
	benchPrompt = "The harbour reopened on Monday after a week of storms, and the first boats to leave were"
	benchWidth  = 4
	benchTokens = 32
)

var benchOptions = beam.Options{Width: benchWidth, MaxLen: benchTokens}

// BenchmarkBeam takes turns between a beam search and four greedy sequences in one
// batch, which call llama.cpp directly. It reports the time of each, and their ratio.
func BenchmarkBeam(b *testing.B) {
	m := openModel(b, adaptertest.Env(b, "PLUMB_LLAMA_GGUF"), Options{})
	prompt := m.Encode(benchPrompt)
	var inRuntime, searching, greedy time.Duration
	llamaDecode = func(c llama.Context, batch llama.Batch) (int32, error) {
		defer func(start time.Time) { inRuntime += time.Since(start) }(time.Now())
		return llama.Decode(c, batch)
	}
	defer func() { llamaDecode = llama.Decode }()

	plain := new(m.caches.blank)
	onWorker := func(job func() error) {
		if err := m.worker.do(b.Context(), job); err != nil {
			b.Fatal(err)
		}
	}
	onWorker(func() error { return plain.grow(firstSize) })
	defer onWorker(plain.free)
	search := func() { testkit.Must(beam.Search(b.Context(), m.Scorer(), prompt, benchOptions)) }
	search() // makes the cache
	inRuntime = 0

	for b.Loop() {
		start := time.Now()
		search()
		searching += time.Since(start)
		start = time.Now()
		onWorker(func() error { return greedySequences(plain, prompt, m.Info().Vocab) })
		greedy += time.Since(start)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(searching.Seconds()*1000/float64(b.N), "beam-ms")
	b.ReportMetric(greedy.Seconds()*1000/float64(b.N), "greedy-ms")
	b.ReportMetric(searching.Seconds()/greedy.Seconds(), "beam/greedy")
	adaptertest.ReportShare(b, inRuntime, searching)
}

// greedySequences reads the prompt once for all sequences, as llama.cpp's example "batched" does.
func greedySequences(c *cache, prompt []int, vocab int) error {
	err := llama.MemoryClear(c.memory, false)
	c.batch.NTokens = 0
	for i, token := range prompt {
		c.batch.Add(llama.Token(token), llama.Pos(i), []llama.SeqId{0}, i == len(prompt)-1)
	}
	testkit.Must(llama.Decode(c.context, c.batch))
	for id := llama.SeqId(1); id < benchWidth && err == nil; id++ {
		err = llama.MemorySeqCp(c.memory, 0, id, -1, -1)
	}
	for step := range benchTokens - 1 {
		c.batch.NTokens = 0
		for id := range llama.SeqId(benchWidth) {
			row := int32(id)
			if step == 0 {
				row = -1
			}
			token := argmax(testkit.Must(llama.GetLogitsIth(c.context, row, vocab)))
			c.batch.Add(llama.Token(token), llama.Pos(len(prompt)+step), []llama.SeqId{id}, true)
		}
		testkit.Must(llama.Decode(c.context, c.batch))
	}
	return err
}

func argmax(values []float32) int {
	best, top := 0, values[0]
	for i, v := range values {
		if v > top {
			best, top = i, v
		}
	}
	return best
}

// BenchmarkRemote is the same search through package lm/remote, with llama-server on loopback.
func BenchmarkRemote(b *testing.B) {
	server := exec.CommandContext(b.Context(), filepath.Join(libraryFolder(b), "../bin/llama-server"),
		"--model", adaptertest.Env(b, "PLUMB_LLAMA_GGUF"), "--host", "127.0.0.1", "--port", "0", "--ctx-size", "2048",
		"--parallel", strconv.Itoa(benchWidth), "--threads", strconv.Itoa(runtime.GOMAXPROCS(0)))
	log := testkit.Must(server.StderrPipe())
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Wait() }) // the end of the context has killed it
	url := ""
	for lines := bufio.NewScanner(log); url == "" && lines.Scan(); {
		url = regexp.MustCompile(`http://127\.0\.0\.1:[1-9]\d*`).FindString(lines.Text())
	}
	if url == "" {
		b.Fatal("llama-server did not start")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }()

	m := testkit.Must(remote.Connect(b.Context(), url, remote.Options{}))
	prompt := testkit.Must(m.Encode(b.Context(), benchPrompt))
	for b.Loop() {
		testkit.Must(beam.Search(b.Context(), m.Scorer(), prompt, benchOptions))
	}
}
