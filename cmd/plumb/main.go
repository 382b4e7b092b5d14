// Plumb generates text with debiased beam search, scores it with ROUGE and BLEU,
// and picks summaries out of documents.
//
// Usage:
//
//	plumb COMMAND [flags] [files]
//
// "plumb help" lists the commands, and "plumb help COMMAND" gives the flags of one.
//
// Results go to standard output, progress and warnings to standard error. Flags
// come before files, and "-" stands for standard input. The exit status is 1 for
// bad input, 2 for bad usage and 130 after an interrupt.
package main

import (
	"os"

	"github.com/plumb/plumb/cmd/plumb/internal/audit"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/generate"
	"github.com/plumb/plumb/cmd/plumb/internal/metric"
	"github.com/plumb/plumb/cmd/plumb/internal/study"
	"github.com/plumb/plumb/cmd/plumb/internal/summarize"
	"github.com/plumb/plumb/cmd/plumb/internal/train"
	"github.com/plumb/plumb/cmd/plumb/internal/translate"
	"github.com/plumb/plumb/cmd/plumb/internal/translator"
)

// commands is in the order of "plumb help".
var commands = []cli.Command{
	generate.Command,
	generate.Estimate,
	translate.Command,
	summarize.Command,
	audit.Command,
	metric.ROUGE,
	metric.BLEU,
	train.News,
	train.AnyText,
	train.BanditSum,
	train.RNES,
	translator.Command,
	study.Smoothing,
	study.Sampling,
	study.Lead,
}

func main() { os.Exit(cli.Main(commands)) }
