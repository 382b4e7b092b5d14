package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
)

func init() {
	register(command{
		name:    "audit",
		args:    "[DATA.jsonl[.gz]...]",
		summary: "measure how far a summarizer leans on the first sentences",
		help: `Summarizes each document as it is, shuffled, reversed, and with a foreign sentence
put into its lead. It reports how far the picks move and where they lie. Where
records have a reference summary, it adds ROUGE under each perturbation, the
oracle's positions, and the documents whose references draw earliest and latest.

  plumb audit -policy textrank -figure audit.svg test.jsonl.gz`,
		run: runAudit,
	})
}

func runAudit(ctx context.Context, e *env, args []string) error {
	corpus, flags, asJSON := e.corpusFlags(), e.summaryFlags(), e.jsonFlag()
	figure := e.flags.String("figure", "", "also draw the audit in this .svg or .png `file`")
	seed := e.flags.Uint64("seed", 0, "the `number` that fixes the perturbations and the intervals")
	files, err := e.parse(args)
	if err != nil {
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
	samples, err := readForAudit(ctx, corpus, files)
	if err != nil {
		return err
	}

	policy = plumb.SummaryFallback(policy, func(error) {
		e.warnOnce("the any-text model takes the documents that are too long for the news model, or not in its language")
	})
	var bar *progressBar
	audit, err := extractive.Audit(ctx, policy, samples, extractive.EvalOptions{
		Summary: flags.limits, Seed: *seed, Unicode: flags.unicode,
		Progress: func(done, total int) {
			if bar == nil {
				bar = e.progress("auditing", int64(total))
			}
			bar.set(int64(done))
		},
	})
	if err != nil {
		return err
	}
	e.endProgress()
	if skipped := len(samples) - audit.Documents; skipped > 0 {
		e.warnf("left out %d empty documents", skipped)
	}

	if *asJSON {
		err = e.printJSON(audit)
	} else {
		fmt.Fprint(e.stdout, report.Markdown(auditTables(audit)...))
	}
	if err != nil || *figure == "" {
		return err
	}
	return report.SaveFigure(*figure, auditCharts(audit, filepath.Base(flags.policy))...)
}

func readForAudit(ctx context.Context, corpus corpusReader, files []string) ([]extractive.Sample, error) {
	var samples []extractive.Sample
	for doc, err := range corpus.documents(ctx, files) {
		if err != nil {
			return nil, err
		}
		corpus.adviseOnReference(doc)
		samples = append(samples, doc.Sample)
	}
	if len(samples) == 0 {
		return nil, errors.New("the input holds no documents")
	}
	return samples, nil
}
