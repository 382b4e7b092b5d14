package weights

import (
	"bytes"
	"math"
	"testing"
)

func TestNearestFloat16(t *testing.T) {
	const infinity = 0x7c00
	table := float16Table()
	for h := range uint16(infinity) {
		above := table[h+1]
		if h+1 == infinity {
			above = 0x1p16
		}
		tie := (table[h] + above) / 2
		for x, want := range map[float32]uint16{
			table[h]: h, math.Nextafter32(tie, 0): h, tie: h + h%2, math.Nextafter32(tie, above): h + 1,
		} {
			if got, negated := nearestFloat16(x), nearestFloat16(-x); got != want || negated != want|0x8000 {
				t.Fatalf("±%g became %#04x and %#04x, want %#04x", x, got, negated, want)
			}
		}
	}
	if got := table[nearestFloat16(float32(math.NaN()))]; !math.IsNaN(float64(got)) {
		t.Errorf("NaN became %g", got)
	}
}

func TestWriteHalf(t *testing.T) {
	var buf bytes.Buffer
	if err := WriteSafetensors(&buf, map[string]Array{
		"half": {Shape: []int{2}, Data: []float32{2049, -0.5}, Half: true},
		"full": {Shape: []int{1}, Data: []float32{2049}},
	}); err != nil {
		t.Fatal(err)
	}
	checkTensors(t, folder(safetensorsName, buf.Bytes()), map[string]Array{
		"half": {Shape: []int{2}, Data: []float32{2048, -0.5}},
		"full": {Shape: []int{1}, Data: []float32{2049}},
	})
}
