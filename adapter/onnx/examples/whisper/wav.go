package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
)

// readSpeech returns the sound of a WAV file in one channel, at Whisper's rate.
func readSpeech(path string) ([]float64, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	samples, rate, err := decodeWAV(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(samples) > seconds*rate {
		return nil, fmt.Errorf("%s lasts %.1f seconds, and Whisper hears %d at a time: cut it at a pause",
			path, float64(len(samples))/float64(rate), seconds)
	}
	return resample(samples, rate), nil
}

// format is the start of a WAV file's "fmt " chunk.
type format struct {
	Encoding, Channels uint16
	Rate, BytesASecond uint32
	FrameBytes, Bits   uint16
}

// The encodings. An extensible format names one of the others further on.
const (
	pcm        = 1
	ieeeFloat  = 3
	extensible = 0xfffe
)

// decodeWAV returns the mean of the channels, from -1 to 1, and the samples in a second.
func decodeWAV(data []byte) (samples []float64, rate int, err error) {
	if len(data) < 12 || string(data[:4]) != "RIFF" || string(data[8:12]) != "WAVE" {
		return nil, 0, errors.New("not a WAV file")
	}
	var f format
	for rest := data[12:]; len(rest) >= 8; {
		// A file that was written to a pipe states a size that it does not have.
		size := int(min(int64(binary.LittleEndian.Uint32(rest[4:])), int64(len(rest)-8)))
		chunk := rest[8 : 8+size]
		switch string(rest[:4]) {
		case "fmt ":
			if _, err := binary.Decode(chunk, binary.LittleEndian, &f); err != nil {
				return nil, 0, fmt.Errorf("its format is cut short: %w", err)
			}
			if f.Encoding == extensible && size >= 26 {
				f.Encoding = binary.LittleEndian.Uint16(chunk[24:])
			}
		case "data":
			samples, err := f.decode(chunk)
			return samples, int(f.Rate), err
		}
		rest = rest[min(8+size+size%2, len(rest)):]
	}
	return nil, 0, errors.New("it has no sound")
}

func (f format) decode(data []byte) ([]float64, error) {
	supported := f.Encoding == pcm && f.Bits%8 == 0 && f.Bits >= 8 && f.Bits <= 32 ||
		f.Encoding == ieeeFloat && f.Bits == 32
	if !supported || f.Channels == 0 || f.Rate == 0 {
		return nil, fmt.Errorf("it has encoding %d with %d bits, want PCM or 32-bit floats", f.Encoding, f.Bits)
	}
	width, channels := int(f.Bits/8), int(f.Channels)
	samples := make([]float64, len(data)/width/channels)
	if len(samples) == 0 {
		return nil, errors.New("it has no sound")
	}
	for i := range len(samples) * channels {
		var word [4]byte
		copy(word[4-width:], data[i*width:])
		samples[i/channels] += f.value(binary.LittleEndian.Uint32(word[:])) / float64(channels)
	}
	return samples, nil
}

// value returns the sample that is in the high bits of word.
func (f format) value(word uint32) float64 {
	switch {
	case f.Encoding == ieeeFloat:
		return float64(math.Float32frombits(word))
	case f.Bits == 8: // these alone are unsigned
		return float64(word)/(1<<31) - 1
	}
	return float64(int32(word)) / (1 << 31)
}

// resample converts to Whisper's rate with a Lanczos filter, which also removes what that rate cannot hold.
func resample(samples []float64, rate int) []float64 {
	if rate == sampleRate {
		return samples
	}
	const lobes = 16
	step := float64(rate) / sampleRate
	stretch := max(step, 1)
	out := make([]float64, int(float64(len(samples))/step))
	for i := range out {
		centre := float64(i) * step
		first := max(int(math.Ceil(centre-lobes*stretch)), 0)
		last := min(int(centre+lobes*stretch), len(samples)-1)
		for j := first; j <= last; j++ {
			x := (float64(j) - centre) / stretch
			out[i] += samples[j] * sinc(x) * sinc(x/lobes) / stretch
		}
	}
	return out
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}
