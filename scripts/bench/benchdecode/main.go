// Benchdecode is plumb's side of bench_decode.py and bench_lm.py. It reads one job as
// JSON from standard input, runs it, and writes the outputs and times as JSON.
//
// Those scripts build it against earlier commits too, so it keeps to names that ae8c2df has.
package main

import (
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime/pprof"
)

type job struct {
	Model  string   `json:"model"`
	Int8   bool     `json:"int8"`
	Texts  []string `json:"texts"`
	Width  int      `json:"width"`
	MaxLen int      `json:"max_len"`

	// For an encoder-decoder model.
	Batch     int     `json:"batch"`
	Searches  int     `json:"searches"` // how many run at once
	MinLen    int     `json:"min_len"`
	NoPenalty bool    `json:"no_penalty"` // find the likeliest output, with no length penalty
	Rectified []int   `json:"rectified"`  // the batches that get the rectifier
	Delta     float64 `json:"delta"`      // times 1/V

	// For a decoder-only model, which takes either of the first two.
	PromptLen int    `json:"prompt_len"` // continue so many tokens of each text
	Chat      bool   `json:"chat"`       // answer each text
	Schema    string `json:"schema"`     // of the answers, if set
}

type reply struct {
	LoadSeconds   float64   `json:"load_seconds"`
	Seconds       []float64 `json:"seconds"` // for each search
	WallSeconds   float64   `json:"wall_seconds"`
	PromptSeconds []float64 `json:"prompt_seconds"` // the part of that in reading a prompt
	Perplexity    float64   `json:"perplexity"`
	Sources       [][]int   `json:"sources"`
	Outputs       [][]int   `json:"outputs"`
	Calls         int       `json:"calls"` // of the Scorer; for a batch, the fewest that would do
	Rows          int       `json:"rows"`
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
	if j.PromptLen > 0 || j.Chat {
		check(out.Encode(j.runDecoderOnly()))
	} else {
		check(out.Encode(j.runEncoderDecoder()))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
