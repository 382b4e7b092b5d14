package main

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/plumb/plumb/internal/compute/vec"
)

// ceilings are what all cores together can do in a second.
type ceilings struct {
	Path         string  `json:"path"`
	Bytes        float64 `json:"bytes"`         // read from main memory
	Products     float64 `json:"products"`      // float32 multiply-adds, on matrices that stay in cache
	Int8Products float64 `json:"int8_products"` // the same for integers
}

func measureCeilings() ceilings {
	return ceilings{vec.Path(), bestRate(reading), bestRate(multiplying(vec.Float32)), bestRate(multiplying(vec.Int8))}
}

// A load prepares one core's task, and says how much the task does.
type load func() (task func(), amount float64)

// reading multiplies one row by weights that no cache holds, which reads faster than a plain pass over them.
func reading() (func(), float64) {
	const in, out = 512, 1 << 17
	w, panel := vec.NewArena(4*in*out).NewWeights(out, in, vec.Float32), ones(vec.PanelRows, in)
	for from := 0; from < out; from += vec.PanelRows {
		w.SetRows(from, panel)
	}
	x, dst := ones(1, in), ones(1, out)
	return func() { w.Apply(dst, x, 0, false) }, float64(w.Bytes())
}

func multiplying(format vec.Format) load {
	const rows, in, out, repeats = 48, 512, 64, 2000 // 256 kB in all, for any second-level cache
	return func() (func(), float64) {
		w := vec.NewWeights(out, in, format)
		w.SetRows(0, ones(out, in))
		x, dst := ones(rows, in), ones(rows, out)
		var quantized vec.Quantized
		quantized.Resize(rows, in)
		for i := range rows {
			quantized.SetRow(i, x.Row(i), x.Row(i))
		}
		return func() {
			for range repeats {
				if format == vec.Int8 {
					w.ApplyQuantized(dst, &quantized, 0, false)
				} else {
					w.Apply(dst, x, 0, false)
				}
			}
		}, rows * in * out * repeats
	}
}

// ones is written to, as pages that never were are all one page, which some caches serve slowly.
func ones(rows, cols int) vec.Matrix {
	return vec.Dense(rows, cols, slices.Repeat([]float32{1}, rows*cols))
}

// bestRate runs a load on every core at once, and returns the best of several tries.
func bestRate(prepare load) (best float64) {
	var tasks []func()
	var total float64
	for range runtime.GOMAXPROCS(0) {
		task, amount := prepare()
		tasks, total = append(tasks, task), total+amount
	}
	for range 15 {
		var wg sync.WaitGroup
		start := time.Now()
		for _, task := range tasks {
			wg.Go(task)
		}
		wg.Wait()
		best = max(best, total/time.Since(start).Seconds())
	}
	return best
}
