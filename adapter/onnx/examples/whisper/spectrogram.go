package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/mat"
)

// Whisper hears 30 seconds at a time, in windows of 25 ms that start 10 ms apart.
const (
	sampleRate = 16000
	seconds    = 30
	window     = 400
	hop        = 160
	frames     = seconds * sampleRate / hop
	bins       = window/2 + 1
)

// logMel returns Whisper's input, band after band, for samples that are padded with silence.
// It follows Radford et al., "Robust Speech Recognition via Large-Scale Weak Supervision", section 2.2.
func logMel(samples []float64, bands int) []float32 {
	var mel mat.Dense
	mel.Mul(melFilters(bands), powerSpectra(samples))
	energies := mel.RawMatrix().Data
	floor := max(slices.Max(energies)*1e-8, 1e-10) // 80 dB below the loudest
	features := make([]float32, len(energies))
	for i, energy := range energies {
		features[i] = float32((math.Log10(max(energy, floor)) + 4) / 4)
	}
	return features
}

// powerSpectra has a row for each frequency and a column for each frame.
func powerSpectra(samples []float64) *mat.Dense {
	padded := make([]float64, seconds*sampleRate)
	copy(padded, samples)
	fft := fourier.NewFFT(window)
	power := mat.NewDense(bins, frames, nil)
	piece := make([]float64, window)
	spectrum := make([]complex128, bins)
	for frame := range frames {
		for i := range piece {
			hann := (1 - math.Cos(2*math.Pi*float64(i)/window)) / 2
			piece[i] = hann * padded[mirror(frame*hop+i-window/2, len(padded))]
		}
		for bin, c := range fft.Coefficients(spectrum, piece) {
			power.Set(bin, frame, real(c)*real(c)+imag(c)*imag(c))
		}
	}
	return power
}

// mirror reflects an index that lies past either end.
func mirror(i, length int) int {
	if i >= length {
		return 2*(length-1) - i
	}
	return max(i, -i)
}

// melFilters has a row for each band: a triangle of unit area, evenly spaced on the mel scale.
func melFilters(bands int) *mat.Dense {
	filters := mat.NewDense(bands, bins, nil)
	spacing := toMel(sampleRate/2) / float64(bands+1)
	for band := range bands {
		low := toHertz(spacing * float64(band))
		peak := toHertz(spacing * float64(band+1))
		high := toHertz(spacing * float64(band+2))
		for bin := range bins {
			hertz := float64(bin) * sampleRate / window
			height := min((hertz-low)/(peak-low), (high-hertz)/(high-peak))
			filters.Set(band, bin, max(height, 0)*2/(high-low))
		}
	}
	return filters
}

// Slaney's mel scale is linear up to 1,000 Hz, which is 15 mel. Above, 27 mel are a factor of 6.4.
func toMel(hertz float64) float64 {
	if hertz < 1000 {
		return hertz * 15 / 1000
	}
	return 15 + 27*math.Log(hertz/1000)/math.Log(6.4)
}

func toHertz(mel float64) float64 {
	if mel < 15 {
		return mel * 1000 / 15
	}
	return 1000 * math.Pow(6.4, (mel-15)/27)
}
