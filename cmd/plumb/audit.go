package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
)

func init() {
	register(command{
		name:    "audit",
		args:    "[DATA.jsonl[.gz]...]\nDATA.jsonl[.gz]... -- COMMAND [ARG...]",
		summary: "measure how far a summarizer leans on the first sentences",
		help: `Summarizes each document as it is, shuffled, reversed, and with a foreign sentence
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
		run: runAudit,
	})
}

func runAudit(ctx context.Context, e *env, args []string) error {
	outside := e.systemFlags()
	corpus, flags, asJSON := e.corpusFlags(), e.summaryFlags(), e.jsonFlag()
	figure := e.flags.String("figure", "", "also draw the audit in this .svg or .png `file`")
	seed := e.flags.Uint64("seed", 0, "the `number` that fixes the perturbations and the intervals")
	files, program, err := e.parseWithCommand(args)
	if err != nil {
		return err
	}
	if err := outside.check(program); err != nil {
		return err
	}
	if *figure != "" {
		if err := checkFigureOutput(*figure); err != nil {
			return err
		}
	}
	policy, err := flags.load()
	if err != nil {
		return err
	}
	samples, places, err := readForAudit(ctx, corpus, files)
	if err != nil {
		return err
	}
	if e.isSet("export") {
		return exportCases(ctx, e, outside.export, extractive.AuditCases(samples, *seed))
	}

	var bar *progressBar
	opts := extractive.EvalOptions{
		Summary: flags.limits, Seed: *seed, Unicode: flags.unicode,
		Progress: func(done, total int) {
			if bar == nil {
				bar = e.progress("auditing", int64(total))
			}
			bar.set(int64(done))
		},
	}
	var audit *extractive.AuditReport
	name, kind := filepath.Base(flags.policy), "policy"
	if outside.answer != nil {
		name, kind = outside.name, "system"
		audit, err = extractive.AuditSystem(ctx, outside.system(places), samples, opts)
	} else {
		policy = plumb.SummaryFallback(policy, func(error) {
			e.warnOnce("the any-text model takes the documents that are too long for the news model, or not in its language")
		})
		audit, err = extractive.Audit(ctx, policy, samples, opts)
	}
	if err != nil {
		return err
	}
	e.endProgress()
	e.warnOfUnmatched(audit)

	if *asJSON {
		err = e.printJSON(audit)
	} else {
		fmt.Fprint(e.stdout, report.Markdown(auditTables(audit, kind)...))
	}
	if err != nil || *figure == "" {
		return err
	}
	return report.SaveFigure(*figure, auditCharts(audit, name)...)
}

// parseWithCommand is parse for a command line that may go on, after its files, with "--" and a program to run.
func (e *env) parseWithCommand(args []string) (files, program []string, err error) {
	end := slices.Index(args, "--")
	if end < 0 {
		files, err = e.parse(args)
		return files, nil, err
	}
	switch files, err = e.parse(args[:end]); {
	case err != nil:
		return nil, nil, err
	case len(files) == 0: // it only ends the flags, as in every command
		return args[end+1:], nil, e.checkOutputsAreNoInputs(args[end+1:])
	case end == len(args)-1:
		return nil, nil, usagef("want a command after --")
	}
	return files, args[end+1:], nil
}

// readForAudit returns the samples, and the file and line of each.
func readForAudit(ctx context.Context, corpus corpusReader, files []string) (samples []extractive.Sample, places []string, err error) {
	empty := 0
	for doc, err := range corpus.documents(ctx, files) {
		if err != nil {
			return nil, nil, err
		}
		corpus.adviseOnReference(doc)
		if samples, places = append(samples, doc.Sample), append(places, doc.place); len(doc.Document.Sentences) == 0 {
			empty++
		}
	}
	if empty > 0 {
		corpus.env.warnf("left out %d empty documents", empty)
	}
	if len(samples) == empty {
		return nil, nil, errors.New("the input holds no documents")
	}
	return samples, places, nil
}

func (e *env) warnOfUnmatched(audit *extractive.AuditReport) {
	var written, unmatched, unplaced int
	for _, t := range audit.Trials {
		written, unmatched, unplaced = written+t.Written, unmatched+t.Unmatched, unplaced+t.Unplaced
	}
	if unmatched > 0 {
		e.warnf("%d of the summaries' %d sentences match nothing in their documents: they count for ROUGE, and not for position", unmatched, written)
	}
	if unplaced > 0 {
		e.warnf("%d of the %d answers are empty or match nothing: they count for ROUGE, and not for position", unplaced, audit.Documents*len(audit.Trials))
	}
}
