// Whisper transcribes a WAV file of up to 30 seconds by beam search, and prints its n best transcripts.
//
//	hf download Xenova/whisper-tiny --local-dir whisper-tiny \
//		--include '*.json' --include onnx/encoder_model.onnx --include onnx/decoder_model_merged.onnx
//	go run ./examples/whisper -library LIBONNXRUNTIME -model whisper-tiny speech.wav
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumb/plumb/adapter/onnx"
	"github.com/plumb/plumb/beam"
)

func main() {
	log.SetFlags(0)
	library := flag.String("library", "", "the `path` of libonnxruntime")
	dir := flag.String("model", "whisper-tiny", "the `folder` of a multilingual Whisper's export")
	language := flag.String("language", "", "the spoken language's `code`, such as en (default: a guess)")
	n := flag.Int("n", 5, "how many transcripts to print")
	flag.Parse()
	if flag.NArg() != 1 || *n < 1 {
		log.Fatal("usage: whisper -library PATH [-model FOLDER] [-language CODE] [-n N] FILE.wav")
	}
	transcripts, err := run(context.Background(), *library, *dir, flag.Arg(0), *language, *n)
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range transcripts {
		fmt.Printf("%.3f\t%s\n", t.Score, t.Text)
	}
}

// A transcript's Score is the mean log-probability of its tokens.
type transcript struct {
	Text  string
	Score float64
}

func run(ctx context.Context, library, dir, wav, language string, n int) ([]transcript, error) {
	samples, err := readSpeech(wav)
	if err != nil {
		return nil, err
	}
	model, err := onnx.Open(ctx, dir, onnx.Options{Library: library})
	if err != nil {
		return nil, err
	}
	defer model.Close()
	config, err := readConfig(dir)
	if err != nil {
		return nil, err
	}

	features := onnx.Features{Shape: []int{config.Bands, frames}, Data: logMel(samples, config.Bands)}
	scorer, err := model.FeatureScorer(features)
	if err != nil {
		return nil, err
	}
	spoken, err := languageToken(ctx, scorer, model.Prompt(), config.Languages, language)
	if err != nil {
		return nil, err
	}
	prompt := append(model.Prompt(), spoken, config.Tasks["transcribe"], config.NoTimestamps)

	opts := model.SearchOptions(nil) // bans the tokens that are not speech
	opts.Width = max(n, 5)
	opts.NBest = n
	opts.MaxLen -= len(prompt) - 1
	result, err := beam.Search(ctx, scorer, prompt, opts)
	if err != nil {
		return nil, err
	}
	var transcripts []transcript
	for _, h := range result.Hypotheses {
		transcripts = append(transcripts, transcript{strings.TrimSpace(model.Decode(h.Tokens)), h.Score})
	}
	return transcripts, nil
}

// config has the settings that are Whisper's own.
type config struct {
	Bands        int            `json:"num_mel_bins"`
	Languages    map[string]int `json:"lang_to_id"`
	Tasks        map[string]int `json:"task_to_id"`
	NoTimestamps int            `json:"no_timestamps_token_id"`
}

func readConfig(dir string) (config, error) {
	var c config
	for _, name := range []string{"config.json", "generation_config.json"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return c, err
		}
		if err := json.Unmarshal(data, &c); err != nil {
			return c, fmt.Errorf("%s: %w", name, err)
		}
	}
	if c.Bands < 1 || len(c.Languages) == 0 {
		return c, errors.New(dir + " does not hold a multilingual Whisper")
	}
	return c, nil
}

// languageToken returns the token of a language's code, or with no code the likeliest first token among the languages.
func languageToken(ctx context.Context, s beam.Scorer, prompt []int, known map[string]int, code string) (int, error) {
	if code != "" {
		token, ok := known["<|"+code+"|>"]
		if !ok {
			return 0, fmt.Errorf("the model has no language %q: want a code such as en", code)
		}
		return token, nil
	}
	allow := func(_ beam.Row, dst []int) []int {
		for _, token := range known {
			dst = append(dst, token)
		}
		return dst
	}
	result, err := beam.Search(ctx, s, prompt, beam.Options{Width: 1, MaxLen: 1, Allow: allow})
	if err != nil {
		return 0, err
	}
	return result.Hypotheses[0].Tokens[0], nil
}
