package vec

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestArenaOutlivesItsHandleAndOverflowsToTheHeap(t *testing.T) {
	const in, out = 512, 3 << 10 // 6 MiB, so that the third does not fit
	arena, x := NewArena(minArena), filled(1, in)
	var all []*Weights
	for i := range 3 {
		w, rows := arena.NewWeights(out, in, Float32), filled(PanelRows, in)
		Affine(rows.Data, rows.Data, 0, float32(i+1))
		w.SetRows(out-PanelRows, rows)
		all = append(all, w)
	}
	Affine(x.Data, x.Data, 0, 1)
	runtime.GC()
	runtime.GC()
	for i, w := range all {
		got, want := filled(1, out), make([]float32, out)
		copy(want[out-PanelRows:], slices.Repeat([]float32{float32(in * (i + 1))}, PanelRows))
		if w.Apply(got, x, 0, false); !slices.Equal(got.Data, want) {
			t.Errorf("matrix %d gives a wrong product", i)
		}
	}
}

func TestArenaIsFreed(t *testing.T) {
	memory := NewArena(minArena).memory
	for range 500 {
		runtime.GC()
		if unix.Msync(memory, unix.MS_ASYNC) != nil { // it fails on pages that are not mapped
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("an unreachable Arena is still mapped")
}
