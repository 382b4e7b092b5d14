package main

import (
	"context"
	"reflect"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

func (j job) runEncoderDecoder() (r reply) {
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
	warmUp.search(model, [][]int{model.Encode("Warm up.")}, false)

	var searches errgroup.Group
	searches.SetLimit(j.Searches)
	results := make([][]beam.Result, len(batches))
	r.Seconds = make([]float64, len(batches))
	start = time.Now()
	for i, batch := range batches {
		searches.Go(func() error {
			start := time.Now()
			results[i] = j.search(model, batch, slices.Contains(j.Rectified, i))
			r.Seconds[i] = time.Since(start).Seconds()
			return nil
		})
	}
	check(searches.Wait())
	r.WallSeconds = time.Since(start).Seconds()
	for _, result := range slices.Concat(results...) {
		r.Outputs = append(r.Outputs, result.Hypotheses[0].Tokens)
		r.Calls += result.Steps
		r.Rows += result.Rows
	}
	r.Calls /= j.Batch
	return r
}

// search follows CTranslate2's rules, so that both sides take the same steps, unless the job has NoPenalty.
func (j job) search(model *seq2seq.Model, sources [][]int, rectified bool) []beam.Result {
	scorer, err := model.Scorer(sources...)
	check(err)
	if rectified {
		scorer = debias.New(j.Delta / float64(model.VocabSize())).Wrap(scorer)
	}
	own := model.SearchOptions()
	opts := beam.Options{
		Width: j.Width, MinLen: j.MinLen, MaxLen: j.MaxLen,
		EOS: own.EOS, Prefix: own.Prefix, MaxRows: j.Batch * j.Width,
	}
	if j.NoPenalty {
		// Earlier commits prune only when asked, and are to be timed at their best.
		if prune := reflect.ValueOf(&opts).Elem().FieldByName("Prune"); prune.IsValid() {
			prune.SetBool(true)
		}
	} else {
		opts.LengthPenalty, opts.Stop = 1, beam.StopCTranslate2
	}
	prompts := slices.Repeat([][]int{model.Prompt()}, len(sources))
	results, err := beam.SearchBatch(context.Background(), scorer, prompts, opts)
	check(err)
	return results
}
