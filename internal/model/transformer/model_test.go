package transformer

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/batching"
	"github.com/plumb/plumb/internal/model/kvcache"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(dir string, quantize bool) *Model {
	return must(Load(os.DirFS(dir), must(ReadConfig(os.DirFS(dir))), quantize))
}

func TestEncodersEqualTransformers(t *testing.T) {
	for _, dir := range []string{"testdata/bert", "testdata/roberta"} {
		var want struct {
			Sources [][]int
			States  []float32
		}
		if err := json.Unmarshal(must(os.ReadFile(dir+"/expected.json")), &want); err != nil {
			t.Fatal(err)
		}
		const copies = 20 // enough for more than one pass
		var got vec.Matrix
		m := load(dir, false)
		if err := m.Encode(t.Context(), &got, slices.Repeat(want.Sources, copies)); err != nil || len(got.Data) != copies*len(want.States) || m.Warnings != nil {
			t.Fatalf("%s: %d values, %v, %q", dir, len(got.Data), err, m.Warnings)
		}
		for i, v := range got.Data {
			if w := want.States[i%len(want.States)]; !(math.Abs(float64(v-w)) < 1e-4) {
				t.Fatalf("%s: value %d is %g, want %g", dir, i, v, w)
			}
		}
		if err := m.Encode(t.Context(), &got, [][]int{make([]int, m.MaxSource+1)}); err == nil {
			t.Errorf("%s reads more than its %d positions", dir, m.MaxSource)
		}
	}
}

var decoders = []string{"../../../seq2seq/testdata/t5", "../../../seq2seq/testdata/bart", "../../../lm/testdata/qwen3"}

// walk takes a Decoder through a seeded search, and returns all its logits. It
// first tries each step under a context that may be cancelled at any moment.
func walk(m *Model, seed uint64, cancels bool) (all []float32, err error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	start := slices.Repeat([]int{5}, 1+rng.IntN(55)) // some are shelved, and some too long to share a pass
	var sources [][]int
	if !m.DecoderOnly {
		sources = [][]int{{7, 8 + rng.IntN(9), 2}}
	}
	d, rows := must(m.NewDecoder(sources)), []kvcache.Row{{Parent: -1, Tokens: start}}
	for range 12 {
		ctx, cancel := context.WithCancel(context.Background())
		if cancels {
			go cancel()
		}
		logits, err := d.Step(ctx, rows)
		if cancel(); cancels && errors.Is(err, context.Canceled) {
			logits, err = d.Step(context.Background(), rows)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, logits.Data...)
		next := make([]kvcache.Row, 1+rng.IntN(4))
		for i := range next {
			parent := rng.IntN(len(rows))
			next[i] = kvcache.Row{Parent: parent, Tokens: append(slices.Clone(rows[parent].Tokens), 5+rng.IntN(9))}
		}
		rows = next
	}
	return all, nil
}

func TestSharedPassesChangeNothing(t *testing.T) {
	for i, dir := range decoders {
		alone, shared := load(dir, i == 1), load(dir, i == 1)
		alone.shelf = nil
		var largest atomic.Int32
		shared.queue = batching.New(maxPass, func(ctx context.Context, plans []*Decoder) error {
			largest.Store(max(largest.Load(), int32(len(plans))))
			runtime.Gosched() // so that callers gather on one core too
			return shared.decode(ctx, plans)
		})
		want := make([][]float32, 16)
		for seed := range want {
			want[seed] = must(walk(alone, uint64(seed), false))
		}
		var wg sync.WaitGroup
		for seed := range want {
			wg.Go(func() {
				if got, err := walk(shared, uint64(seed), seed%4 == 0); !slices.Equal(got, want[seed]) {
					t.Errorf("%s: the logits of search %d depend on the others (%v)", dir, seed, err)
				}
			})
		}
		if wg.Wait(); largest.Load() < 2 {
			t.Errorf("%s: no pass was shared", dir)
		}
	}
}

func TestLongStepsAreReadInBlocks(t *testing.T) {
	m := load(decoders[0], false)
	tokens := make([]int, 2*maxPass+50)
	for i := range tokens {
		tokens[i] = i * i % 97
	}
	rows := []kvcache.Row{{Parent: -1, Tokens: tokens[:3]}, {Parent: -1, Tokens: tokens}, {Parent: -1, Tokens: tokens[:maxPass]}}
	got := must(must(m.NewDecoder([][]int{{4, 1}})).Step(t.Context(), rows))
	oneByOne := must(m.NewDecoder([][]int{{4, 1}}))
	for n := 1; n <= len(tokens); n++ {
		want := must(oneByOne.Step(t.Context(), []kvcache.Row{{Tokens: tokens[:n]}}))
		for i, row := range rows {
			if len(row.Tokens) == n && !slices.Equal(got.Row(i), want.Data) {
				t.Errorf("the row of %d tokens differs from the same read token by token", n)
			}
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestNeedBoundsASearch(t *testing.T) {
	const input, width, output = 40, 100, 25
	for _, dir := range decoders {
		m := load(dir, false)
		m.shelf = nil
		sources, start := [][]int{make([]int, input)}, []int{0}
		if m.DecoderOnly {
			sources, start = nil, sources[0]
		}
		rows := make([]kvcache.Row, width)
		for i := range rows { // the worst case: they share nothing that they write
			rows[i] = kvcache.Row{Parent: i, Tokens: slices.Concat(start, slices.Repeat([]int{i}, output))[:len(start)]}
		}
		before, d := liveHeap(), must(m.NewDecoder(sources))
		for range output {
			for i := range rows {
				rows[i].Tokens = rows[i].Tokens[:len(rows[i].Tokens)+1]
			}
			must(d.Step(t.Context(), rows))
		}
		if held, need := liveHeap()-before, m.Need(input, width, output); held > need || need > 3*held {
			t.Errorf("%s: a search holds %d bytes, and Need is %d", dir, held, need)
		}
		runtime.KeepAlive(d)
	}
}
