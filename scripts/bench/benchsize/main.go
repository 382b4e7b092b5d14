// Benchsize measures what the densest documents cost to summarize, query and translate. Each job
// has a process of its own, which may take 2 GB. An input that is refused as too dense is tried
// again, thinned with blanks until it is accepted. It needs Linux.
//
//	go run ./scripts/bench/benchsize
//	go run ./scripts/bench/benchsize -megabytes 1 -only 'html.*summarize'
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/plumb/plumb/internal/testkit/dense"
)

// A trial is one job on one document.
type trial struct {
	Job   string
	Input int     // in dense.Inputs
	Size  int     // in bytes
	Share float64 // of those that are not blanks
}

func (t trial) name() string { return dense.Inputs[t.Input].File() + " " + t.Job }

// An outcome is what a trial cost.
type outcome struct {
	Peak     float64 // resident bytes, beyond those before the job
	Seconds  float64
	Deaf     float64 // the longest time in seconds for which a deadline would have gone unnoticed
	TooDense bool
	Error    string
}

func main() {
	sizes := flag.String("megabytes", "1,10", "the sizes of the documents")
	only := flag.String("only", "", "a pattern for the trials to run")
	child := flag.String("trial", "", "run this one trial, given as JSON")
	flag.Parse()
	if *child != "" {
		var t trial
		check(json.Unmarshal([]byte(*child), &t))
		check(json.NewEncoder(os.Stdout).Encode(t.measure()))
		return
	}
	chosen, err := regexp.Compile(*only)
	check(err)

	fmt.Printf("%-34s %4s %6s %6s %6s %6s\n", "trial", "MB", "dense", "MB/MB", "s/MB", "deaf s")
	for input := range dense.Inputs {
		for _, job := range jobNames {
			if t := (trial{Job: job, Input: input, Share: 1}); chosen.MatchString(t.name()) {
				t.sweep(strings.Split(*sizes, ","))
			}
		}
	}
}

// sweep reports the trial at each size, and again at about the densest that is not refused.
func (t trial) sweep(megabytes []string) {
	share := 0.0 // the densest so far, which falls a little with the size
	for _, field := range megabytes {
		size, err := strconv.ParseFloat(field, 64)
		check(err)
		t.Size = int(size * 1e6)
		t.Share = 1
		o := t.run()
		t.report(o)
		if !o.TooDense {
			continue
		}
		if share == 0 {
			share = t.densestShare()
		} else {
			share *= 0.88
		}
		for ; ; share *= 0.9 {
			t.Share = share
			o = t.run()
			if !o.TooDense {
				break
			}
		}
		t.report(o)
	}
}

// run measures the trial in a new process.
func (t trial) run() outcome {
	self, err := os.Executable()
	check(err)
	argument, err := json.Marshal(t)
	check(err)
	var stderr strings.Builder
	const capped = `ulimit -d 1953125 && exec "$0" -trial "$1"`
	command := exec.CommandContext(context.Background(), "sh", "-c", capped, self, string(argument))
	command.Stderr = &stderr
	printed, err := command.Output()
	if err != nil {
		first, _, _ := strings.Cut(stderr.String(), "\n")
		return outcome{Error: "DIED: " + cmp.Or(first, err.Error())}
	}
	var o outcome
	check(json.Unmarshal(printed, &o))
	return o
}

func (t trial) report(o outcome) {
	megabytes := float64(t.Size) / 1e6
	fmt.Printf("%-34s %4g %5.0f%% %6.0f %6.2f %6.2f %.70s\n",
		t.name(), megabytes, 100*t.Share, o.Peak/float64(t.Size), o.Seconds/megabytes, o.Deaf, o.Error)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
