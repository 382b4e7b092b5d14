package main

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/news"
)

func init() {
	register(command{
		name:    "summarize",
		args:    "[FILE...]",
		summary: "pick the sentences that sum up each document",
		help: `A text file is one document. A JSON file has a document in each record, as a text
or a list of sentences; the oracle also reads the record's reference summary.
Summaries are printed a sentence a line, with a blank line between documents.

The default policy is a built-in model for English news. Text in another language
goes to TextRank, with a warning.

  plumb summarize article.txt
  plumb summarize -words 60 -html shaded.html article.txt
  plumb summarize -json -lines articles.jsonl.gz`,
		run: runSummarize,
	})
}

// A summarized is a document with its summary. The exported fields are a line of -json.
type summarized struct {
	ID         json.RawMessage `json:"id,omitempty"`
	Summary    string          `json:"summary"`
	Indices    []int           `json:"indices"`
	Policy     string          `json:"policy"` // the one that was used
	LeadEnough *float64        `json:"lead_enough,omitempty"`
	Affinities []float32       `json:"affinities,omitempty"`

	input inputDocument
}

func runSummarize(ctx context.Context, e *env, args []string) error {
	corpus, flags, asJSON := e.corpusFlags(), e.summaryFlags(), e.jsonFlag()
	showAffinities := e.flags.Bool("affinities", false, "print every sentence with its affinity; with -json, add the affinities")
	pagePath := e.flags.String("html", "", "also write a page with the sentences shaded by affinity to this `file`")
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	policy, err := flags.load()
	if err != nil {
		return err
	}

	s := summarizer{flags: flags, corpus: corpus, policy: policy, affinities: *showAffinities || *pagePath != ""}
	printAll := func(also func(summarized) error) error {
		separator := ""
		for result, err := range s.each(ctx, corpus.documents(ctx, files)) {
			if err != nil {
				return err
			}
			if err := also(result); err != nil {
				return err
			}
			switch {
			case *asJSON:
				if !*showAffinities {
					result.Affinities = nil
				}
				if err := e.printJSON(result); err != nil {
					return err
				}
			case *showAffinities:
				fmt.Fprint(e.stdout, separator+result.affinityTable())
			default:
				fmt.Fprint(e.stdout, separator+result.lines())
			}
			separator = "\n"
		}
		return nil
	}
	if *pagePath != "" {
		return writePage(*pagePath, printAll)
	}
	return printAll(func(summarized) error { return nil })
}

func (s summarized) lines() string {
	if s.Summary == "" {
		return ""
	}
	return s.Summary + "\n"
}

type summarizer struct {
	flags      *summaryFlags
	corpus     corpusReader
	policy     extractive.Policy
	affinities bool // whether they are wanted
}

// each yields the summaries in order. Its caller stops at the first error.
func (s summarizer) each(ctx context.Context, documents iter.Seq2[inputDocument, error]) iter.Seq2[summarized, error] {
	return func(yield func(summarized, error) bool) {
		var bar *progressBar
		for doc, err := range documents {
			if err != nil {
				yield(summarized{}, err)
				return
			}
			result, err := s.summarize(ctx, s.policy, s.flags.policy, doc)
			if needsTextRank(err) {
				s.flags.env.warnf("%s: %s; using TextRank", doc.place, strings.TrimPrefix(err.Error(), "news: "))
				result, err = s.summarize(ctx, extractive.TextRank{}, "textrank", doc)
			}
			if err != nil {
				err = fmt.Errorf("%s: %w", doc.place, err)
			} else if budget := s.flags.opts.Words; budget > 0 && len(result.Indices) == 0 && len(doc.Document.Sentences) > 0 {
				s.flags.env.warnf("%s: no sentence fits in %d words", doc.place, budget)
			}
			if !yield(result, err) {
				return
			}
			if bar == nil {
				bar = s.flags.env.progress("summarizing", 0)
			}
			bar.add(1)
		}
	}
}

func (s summarizer) summarize(ctx context.Context, policy extractive.Policy, name string, doc inputDocument) (summarized, error) {
	result := summarized{ID: doc.id, Policy: name, input: doc}
	switch p := policy.(type) {
	case *news.Model:
		summary, err := p.Summarize(ctx, doc.Document, s.flags.opts)
		result.Summary, result.Indices = summary.Text, summary.Indices
		result.Affinities, result.LeadEnough = summary.Affinities, &summary.LeadEnough
		return result, err
	case extractive.Oracle:
		s.corpus.adviseOnReference(doc)
		p.Reference = doc.Reference
		policy = p
	}
	summary, err := extractive.Summarize(ctx, policy, doc.Document, s.flags.opts)
	result.Summary, result.Indices = summary.Text, summary.Indices
	if err == nil && s.affinities && len(doc.Document.Sentences) > 0 {
		result.Affinities, err = policy.Affinities(ctx, doc.Document)
	}
	return result, err
}
