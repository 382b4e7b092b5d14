// Benchdecode is plumb's side of bench_decode.py and bench_lm.py. It reads one job as
// JSON from standard input, runs it, and writes the outputs and times as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

type job struct {
	Model     string   `json:"model"`
	Int8      bool     `json:"int8"`
	Texts     []string `json:"texts"`
	Width     int      `json:"width"`
	Batch     int      `json:"batch"`
	MinLen    int      `json:"min_len"`
	MaxLen    int      `json:"max_len"`
	Rectified []int    `json:"rectified"`  // the batches that get delta 1/V
	PromptLen int      `json:"prompt_len"` // set for a decoder-only model
	Searches  int      `json:"searches"`   // how many run at once
}

type reply struct {
	LoadSeconds   float64   `json:"load_seconds"`
	Seconds       []float64 `json:"seconds"` // for each search
	WallSeconds   float64   `json:"wall_seconds"`
	PromptSeconds []float64 `json:"prompt_seconds"` // the part of that in reading a prompt
	Perplexity    float64   `json:"perplexity"`
	Sources       [][]int   `json:"sources"`
	Outputs       [][]int   `json:"outputs"`
	Calls         int64     `json:"calls"` // of the Scorer
	Rows          int64     `json:"rows"`
}

func main() {
	ceilings := flag.Bool("ceilings", false, "measure the machine's limits instead")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	if *profile != "" {
		f, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	out := json.NewEncoder(os.Stdout)
	if *ceilings {
		check(out.Encode(measureCeilings()))
		return
	}
	var j job
	check(json.NewDecoder(os.Stdin).Decode(&j))
	check(out.Encode(j.run()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (j job) run() (r reply) {
	if j.PromptLen > 0 {
		return j.continueAll()
	}
	var opts seq2seq.Options
	if j.Int8 {
		opts.Precision = seq2seq.Int8
	}
	start := time.Now()
	model, err := seq2seq.Load(j.Model, opts)
	check(err)
	r.LoadSeconds = time.Since(start).Seconds()

	for _, text := range j.Texts {
		r.Sources = append(r.Sources, model.Truncate(model.Encode(text)))
	}
	batches := [][][]int{r.Sources} // which the search takes Batch at a time
	if j.Batch == 1 {
		batches = slices.Collect(slices.Chunk(r.Sources, 1))
	}
	warmUp := j
	warmUp.MinLen, warmUp.MaxLen = 0, 3
	warmUp.decode(model, [][]int{model.Encode("Warm up.")}, false, new(work))

	var done work
	var searches errgroup.Group
	searches.SetLimit(j.Searches)
	outputs := make([][][]int, len(batches))
	r.Seconds = make([]float64, len(batches))
	start = time.Now()
	for i, batch := range batches {
		searches.Go(func() error {
			start := time.Now()
			outputs[i] = j.decode(model, batch, slices.Contains(j.Rectified, i), &done)
			r.Seconds[i] = time.Since(start).Seconds()
			return nil
		})
	}
	check(searches.Wait())
	r.WallSeconds = time.Since(start).Seconds()
	r.Outputs, r.Calls, r.Rows = slices.Concat(outputs...), done.calls.Load(), done.rows.Load()
	return r
}

type work struct{ calls, rows atomic.Int64 }

// decode searches under CTranslate2's rules, so that both sides take the same steps.
func (j job) decode(model *seq2seq.Model, sources [][]int, rectified bool, done *work) (outputs [][]int) {
	inner, err := model.Scorer(sources...)
	check(err)
	var scorer beam.Scorer = beam.ScorerFunc(func(ctx context.Context, rows []beam.Row) ([]float32, error) {
		done.calls.Add(1)
		done.rows.Add(int64(len(rows)))
		return inner.Score(ctx, rows)
	})
	if rectified {
		scorer = debias.New(1 / float64(model.VocabSize())).Wrap(scorer)
	}
	own := model.SearchOptions()
	results, err := beam.SearchBatch(context.Background(), scorer, slices.Repeat([][]int{model.Prompt()}, len(sources)), beam.Options{
		Width: j.Width, MinLen: j.MinLen, MaxLen: j.MaxLen, LengthPenalty: 1, Stop: beam.StopCTranslate2,
		EOS: own.EOS, Prefix: own.Prefix, MaxRows: j.Batch * j.Width,
	})
	check(err)
	for _, result := range results {
		outputs = append(outputs, result.Hypotheses[0].Tokens)
	}
	return outputs
}
