package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/plumb/plumb/adapter/internal/adaptertest"
	"github.com/plumb/plumb/internal/testkit"
)

// expected is what transformers makes of speech-16k.wav. testdata/make_expected.py writes both.
type expected struct {
	Transcripts []transcript
	Stride      int
	Spectrogram []float64
}

func readExpected(t *testing.T) expected {
	var e expected
	if err := json.Unmarshal([]byte(testkit.ReadFile(t, "testdata/expected.json")), &e); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestTranscriptsMatchTransformers(t *testing.T) {
	library, dir := adaptertest.Env(t, "PLUMB_ONNX_LIBRARY"), adaptertest.Env(t, "PLUMB_WHISPER")
	want := readExpected(t).Transcripts
	got := testkit.Must(run(t.Context(), library, dir, "testdata/speech-16k.wav", "", 5))
	same := func(a, b transcript) bool { return a.Text == b.Text && math.Abs(a.Score-b.Score) < 1e-3 }
	if !slices.EqualFunc(got, want, same) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
	got = testkit.Must(run(t.Context(), library, dir, "testdata/speech.wav", "en", 1))
	const spoken = "Hello, my name is John, and I live in London."
	if len(got) != 1 || got[0].Text != spoken {
		t.Errorf("at espeak-ng's own rate: got %v, want %q", got, spoken)
	}
}

func TestSpectrogramMatchesTransformers(t *testing.T) {
	const keptFrames = 250
	want := readExpected(t)
	got := logMel(testkit.Must(readSpeech("testdata/speech-16k.wav")), 80)
	for i, value := range want.Spectrogram {
		band, frame := i*want.Stride/keptFrames, i*want.Stride%keptFrames
		if g := float64(got[band*frames+frame]); math.Abs(g-value) > 1e-3 {
			t.Errorf("band %d of frame %d is %v, want %v", band, frame, g, value)
		}
	}
}

func TestResamplingMatchesSciPy(t *testing.T) {
	got := testkit.Must(readSpeech("testdata/speech.wav"))
	want := testkit.Must(readSpeech("testdata/speech-16k.wav"))[:len(got)]
	if off := floats.Distance(got, want, 2) / floats.Norm(want, 2); off > 0.01 {
		t.Errorf("the samples are off by %.1f%%", 100*off)
	}
}

func TestSampleFormats(t *testing.T) {
	for f, data := range map[format]string{
		{Encoding: pcm, Channels: 1, Rate: 1, Bits: 8}:        "\x40",
		{Encoding: pcm, Channels: 2, Rate: 1, Bits: 16}:       "\x00\x80\x00\x00",
		{Encoding: pcm, Channels: 1, Rate: 1, Bits: 24}:       "\x00\x00\xc0",
		{Encoding: ieeeFloat, Channels: 1, Rate: 1, Bits: 32}: "\x00\x00\x00\xbf",
	} {
		if got := testkit.Must(f.decode([]byte(data))); !slices.Equal(got, []float64{-0.5}) {
			t.Errorf("%+v gives %v, want -0.5", f, got)
		}
	}
}

func TestBadSoundIsRefused(t *testing.T) {
	wav := string(testkit.Must(os.ReadFile("testdata/speech-16k.wav")))
	for _, c := range []struct{ content, want string }{
		{"ID3 and so on", "not a WAV file"},
		{wav[:30], "cut short"},
		{wav[:44], "no sound"},
		{wav[:20] + "\x07" + wav[21:], "want PCM"},
		{wav[:40] + "\xff\xff\xff\xff" + strings.Repeat("\x00", 31*2*sampleRate), "31.0 seconds"},
	} {
		_, err := readSpeech(testkit.WriteFile(t, filepath.Join(t.TempDir(), "a.wav"), c.content))
		testkit.WantError(t, err, c.want)
	}
}
