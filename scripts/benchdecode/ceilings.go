package main

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/plumb/plumb/internal/vec"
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

func reading() (func(), float64) {
	data := slices.Repeat([]float32{1}, 64<<20)
	return func() { vec.Sum(data) }, float64(4 * len(data))
}

func multiplying(format vec.Format) load {
	const rows, in, out, repeats = 96, 512, 256, 100
	return func() (func(), float64) {
		w := vec.NewWeights(out, in, format)
		x, dst := vec.Dense(rows, in, make([]float32, rows*in)), vec.Dense(rows, out, make([]float32, rows*out))
		var quantized vec.Quantized
		quantized.Resize(rows, in)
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
