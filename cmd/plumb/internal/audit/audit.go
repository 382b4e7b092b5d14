// Package audit has the command that measures how far a summarizer leans on the first sentences.
package audit

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/cmd/plumb/internal/summarize"
	"github.com/plumb/plumb/extractive"
)

// Command is plumb audit.
var Command = cli.Command{
	Name:    "audit",
	Args:    "[DATA.jsonl[.gz]...]\nDATA.jsonl[.gz]... -- COMMAND [ARG...]",
	Summary: "measure how far a summarizer leans on the first sentences",
	Help: `Summarizes each document as it is, shuffled, reversed, and with a foreign sentence
put into its lead. It reports how far the picks move and where they lie. Where
records have a reference summary, it adds ROUGE under each perturbation, the
oracle's positions, and the documents whose references draw earliest and latest.

The summarizer is a -policy, a -model that writes, a COMMAND, or whatever answers
the documents of -export in a file for -import. A COMMAND is run once, with no
shell. It reads a line of JSON for each document, and prints one in any order:

  in:   {"id": "...", "sentences": ["...", ...], "article": "a sentence a line"}
  out:  {"id": "...", "picks": [0, 4]}  or  {"id": "...", "summary": "..."}

Text is traced to the sentences that it draws on. With any summarizer but a
-policy, -n, -words and -chars limit only the lead and the oracle.

  plumb audit -policy textrank -figure audit.svg test.jsonl.gz
  plumb audit test.jsonl.gz -- python summarizer.py
  plumb audit -model facebook/bart-large-cnn -truncate -save bart.jsonl few.jsonl`,
	Run: runAudit,
}

func runAudit(ctx context.Context, e *cli.Env, args []string) error {
	outside := newSystemFlags(e)
	input, flags, asJSON := corpus.NewReader(e), summarize.NewPolicyFlags(e), e.Flags.JSON()
	var figure string
	e.Flags.OutputVar(&figure, "figure", "also draw the audit in this .svg or .png `file`")
	seed := e.Flags.Uint64("seed", 0, "the `number` that fixes the perturbations and the intervals")
	files, program, err := parseWithCommand(e, args)
	if err != nil {
		return err
	}
	if err := outside.check(program); err != nil {
		return err
	}
	if figure != "" {
		if err := checkFigureOutput(figure); err != nil {
			return err
		}
	}
	policy, err := flags.Load()
	if err != nil {
		return err
	}
	samples, places, err := readForAudit(ctx, e, input, files)
	if err != nil {
		return err
	}
	if e.Flags.IsSet("export") {
		return exportCases(ctx, e, outside.export, extractive.AuditCases(samples, *seed))
	}

	var bar *cli.Bar
	opts := extractive.EvalOptions{
		Summary: flags.Limits, Seed: *seed, Unicode: flags.Unicode,
		Progress: func(done, total int) {
			if bar == nil {
				bar = e.Log.Progress("auditing", int64(total))
			}
			bar.Set(int64(done))
		},
	}
	var audit *extractive.AuditReport
	name, kind := filepath.Base(flags.Name), "policy"
	if outside.answer != nil {
		name, kind = outside.name, "system"
		outside.seed = *seed
		audit, err = extractive.AuditSystem(ctx, outside.system(places), samples, opts)
	} else {
		policy = plumb.SummaryFallback(policy, func(error) {
			e.Log.WarnOnce("the any-text model takes the documents that are too long for the news model, or not in its language")
		})
		audit, err = extractive.Audit(ctx, policy, samples, opts)
	}
	if err != nil {
		return err
	}
	e.Log.EndProgress()
	warnOfUnmatched(e, audit)

	if *asJSON {
		err = e.Out.JSON(audit)
	} else {
		fmt.Fprint(e.Out, report.Markdown(auditTables(audit, kind)...))
	}
	if err != nil || figure == "" {
		return err
	}
	return report.SaveFigure(figure, auditCharts(audit, name)...)
}

// parseWithCommand is parse for a command line that may go on, after its files, with "--" and a program to run.
func parseWithCommand(e *cli.Env, args []string) (files, program []string, err error) {
	end := slices.Index(args, "--")
	if end < 0 {
		files, err = e.Flags.Parse(args)
		return files, nil, err
	}
	switch files, err = e.Flags.Parse(args[:end]); {
	case err != nil:
		return nil, nil, err
	case len(files) == 0: // it only ends the flags, as in every command
		return args[end+1:], nil, e.Flags.CheckOutputsAreNoInputs(args[end+1:])
	case end == len(args)-1:
		return nil, nil, cli.Usagef("want a command after --")
	}
	return files, args[end+1:], nil
}

// readForAudit returns the samples, and the file and line of each.
func readForAudit(
	ctx context.Context, e *cli.Env, input corpus.Reader, files []string,
) (samples []extractive.Sample, places []string, err error) {
	empty := 0
	for doc, err := range input.Documents(ctx, files) {
		if err != nil {
			return nil, nil, err
		}
		input.WarnOfUnreadReference(doc)
		samples, places = append(samples, doc.Sample), append(places, doc.Place)
		if len(doc.Document.Sentences) == 0 {
			empty++
		}
	}
	if empty > 0 {
		e.Log.Warnf("left out %d empty documents", empty)
	}
	if len(samples) == empty {
		return nil, nil, errors.New("the input holds no documents")
	}
	return samples, places, nil
}

func warnOfUnmatched(e *cli.Env, audit *extractive.AuditReport) {
	var written, unmatched, unplaced int
	for _, t := range audit.Trials {
		written, unmatched, unplaced = written+t.Written, unmatched+t.Unmatched, unplaced+t.Unplaced
	}
	if unmatched > 0 {
		e.Log.Warnf("%d of the summaries' %d sentences match nothing in their documents: they count for ROUGE, and not for position", unmatched, written)
	}
	if unplaced > 0 {
		e.Log.Warnf("%d of the %d answers are empty or match nothing: they count for ROUGE, and not for position",
			unplaced, audit.Documents*len(audit.Trials))
	}
}

// checkFigureOutput goes by the name, since no input is an image.
func checkFigureOutput(path string) error {
	if ext := strings.ToLower(filepath.Ext(path)); ext != ".svg" && ext != ".png" {
		return cli.Usagef("-figure %s: want a name that ends in .svg or .png", path)
	}
	return cli.CheckOutput("-figure", path, "a figure", func(string) bool { return true })
}
