// Benchcallers measures what concurrent searches on one model gain by sharing
// its passes, beside one caller and beside offline batches of the same sentences.
//
//	go run ./scripts/bench/benchcallers DATA/wmt/newstest2019.en-de.src.en
//
// With -soak it makes that many short requests, cancels every tenth, and prints the live heap as it goes.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/seq2seq/hub"
)

var (
	name      = flag.String("model", "google-t5/t5-small", "a model on the hub")
	prefix    = flag.String("prefix", "translate English to German: ", "put before each sentence")
	width     = flag.Int("width", 1, "the beam's width")
	callers   = flag.Int("callers", 16, "concurrent callers, and the size of an offline batch")
	sentences = flag.Int("sentences", 128, "how many lines to translate")
	soak      = flag.Int("soak", 0, "requests for the test of memory")
)

func main() {
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: benchcallers [flags] SENTENCES")
	}
	text := must(os.ReadFile(flag.Arg(0)))
	dir := must(hub.Download(context.Background(), *name, hub.Options{}))
	b := bench{model: must(seq2seq.Load(dir, seq2seq.Options{}))}
	for line := range strings.Lines(string(text)) {
		if len(b.sources) < *sentences {
			b.sources = append(b.sources, b.model.Encode(*prefix+strings.TrimSpace(line)))
		}
	}
	b.opts = b.model.SearchOptions()
	b.opts.Width = *width
	if *soak > 0 {
		b.soak(*soak)
	} else {
		b.compare()
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

type bench struct {
	model   *seq2seq.Model
	sources [][]int
	opts    beam.Options
}

func (b bench) search(ctx context.Context, sources ...[]int) ([]beam.Result, error) {
	prompts := slices.Repeat([][]int{b.model.Prompt()}, len(sources))
	return beam.SearchBatch(ctx, must(b.model.Scorer(sources...)), prompts, b.opts)
}

// each runs n requests, so many at a time, and returns how long each took, and all.
func each(n, atOnce int, request func(i int) error) (latencies []time.Duration, total time.Duration) {
	var group errgroup.Group
	group.SetLimit(atOnce)
	latencies, start := make([]time.Duration, n), time.Now()
	for i := range n {
		group.Go(func() error {
			defer func(start time.Time) { latencies[i] = time.Since(start) }(time.Now())
			return request(i)
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	return latencies, time.Since(start)
}

func (b bench) compare() {
	outputs := make([][]int, len(b.sources))
	single := func(i int) error {
		tokens := must(b.search(context.Background(), b.sources[i]))[0].Hypotheses[0].Tokens
		if outputs[i] != nil && !slices.Equal(outputs[i], tokens) {
			return fmt.Errorf("the output for sentence %d depends on the other callers", i+1)
		}
		outputs[i] = tokens
		return nil
	}
	// An offline job can put sentences of like length together.
	byLength := slices.SortedFunc(slices.Values(b.sources), func(x, y []int) int { return cmp.Compare(len(x), len(y)) })
	batches := slices.Collect(slices.Chunk(byLength, *callers))
	batch := func(i int) error {
		_, err := b.search(context.Background(), batches[i]...)
		return err
	}
	each(1, 1, batch)

	report := func(way string, n, atOnce int, request func(int) error) float64 {
		latencies, total := each(n, atOnce, request)
		slices.Sort(latencies)
		rate := float64(len(b.sources)) / total.Seconds()
		fmt.Printf("%-10s %5.1f sentences/s, latency: median %v, 99th percentile %v\n",
			way, rate, latencies[n/2].Round(time.Millisecond), latencies[(99*n+99)/100-1].Round(time.Millisecond))
		return rate
	}
	alone := report("alone", len(b.sources), 1, single)
	together := report("concurrent", len(b.sources), *callers, single)
	offline := report("offline", len(batches), 1, batch)
	fmt.Printf("width %d: %d callers get %.2f times the throughput of one, and %.0f%% of offline batches'\n",
		*width, *callers, together/alone, 100*together/offline)
}

func (b bench) soak(requests int) {
	const rounds, sourceLen = 10, 8
	b.opts.MaxLen = 3
	for round := 1; round <= rounds; round++ {
		each(requests/rounds, *callers, func(i int) error {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			if i%10 == 0 {
				defer time.AfterFunc(time.Duration(i/10%20)*time.Millisecond, cancel).Stop()
			}
			source := b.sources[i%len(b.sources)]
			_, err := b.search(ctx, source[max(0, len(source)-sourceLen):])
			if err != nil && (i%10 != 0 || !errors.Is(err, context.Canceled)) {
				return err
			}
			return nil
		})
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		fmt.Printf("%6d requests: %.1f MB live, %d goroutines\n",
			round*requests/rounds, float64(stats.HeapAlloc)/1e6, runtime.NumGoroutine())
	}
}
