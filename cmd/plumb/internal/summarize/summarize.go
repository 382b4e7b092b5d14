// Package summarize has the command that picks summaries.
package summarize

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/sentence"
)

// Command is plumb summarize.
var Command = cli.Command{
	Name:    "summarize",
	Args:    "[FILE...]",
	Summary: "pick the sentences that sum up each document",
	Help: `A file is one document, in any language: plain text, Markdown, a web page, a mail,
a mailbox or subtitles. Formats that are not prose are refused. A JSON, CSV or TSV file
has a document in each record, as a text or a list of sentences, or
several as "articles". A record may hold a "query", and the oracle reads its
reference summary. Summaries are printed a sentence a line, with a blank line
between documents. A bad record or file is reported, the others go on, and the exit
status is 1.
Nothing is downloaded without -embed.

  plumb summarize article.txt
  plumb summarize -words 60 page.html README.md reply.eml
  plumb summarize -query "What will it cost?" minutes.txt
  plumb summarize -thread reply.eml
  plumb summarize -together -words 200 report-*.txt
  plumb summarize -json -lines articles.jsonl.gz`,
	Run: runSummarize,
}

// A summarized is a document with its summary. The exported fields are a line of -json.
type summarized struct {
	ID         json.RawMessage `json:"id,omitempty"`
	File       string          `json:"file,omitempty"`
	Summary    string          `json:"summary"`
	Indices    []int           `json:"indices"`
	Sentences  []pickedJSON    `json:"sentences"`
	Policy     string          `json:"policy"` // the one that was used
	LeadEnough *float64        `json:"lead_enough,omitempty"`
	Affinities []float32       `json:"affinities,omitempty"`
	Warnings   []string        `json:"warnings,omitempty"`
	Error      string          `json:"error,omitempty"` // of a record or a file that has no summary

	place string
	all   []plumb.SummarySentence
}

type pickedJSON struct {
	Text    string `json:"text"`
	Start   int    `json:"start"`
	End     int    `json:"end"`
	Cut     bool   `json:"cut,omitempty"` // whether it is only a part of a sentence
	Speaker string `json:"speaker,omitempty"`
	Source  *int   `json:"source,omitempty"` // of several
	Name    string `json:"name,omitempty"`   // that source's
}

// A summarizer is the command's flags, and what they load.
type summarizer struct {
	*PolicyFlags
	input          requestReader
	opts           plumb.SummaryOptions
	encoder        string
	asJSON         *bool
	showAffinities bool
	pagePath       string

	printed, failed int // documents
}

func runSummarize(ctx context.Context, e *cli.Env, args []string) error {
	s := &summarizer{PolicyFlags: NewPolicyFlags(e), input: newRequestReader(e), asJSON: e.Flags.JSON()}
	f := e.Flags
	f.StringVar(&s.opts.Query, "query", "",
		"take the sentences that bear on this `text`, unless a record has a query of its own")
	f.StringVar(&s.encoder, "embed", "",
		"match queries and find repeats by meaning, with this `model`'s folder or name, such as "+model.UsualEncoder)
	f.StringVar(&s.opts.Language, "language", "",
		"the text's language, as a `tag` such as de, which helps to find sentences")
	abbreviations := f.String("abbreviations", "",
		"`words` whose dot ends no sentence, between commas, such as \"Abt.,Kap.\"")
	f.BoolVar(&s.opts.Thread, "thread", false, "read a mail's quoted history as the earlier messages that it is")
	f.BoolVar(&s.opts.Unordered, "unordered", false,
		"the order of the sentences means nothing, as among reviews or search results, so no pick is to depend on it")
	f.BoolVar(&s.showAffinities, "affinities", false,
		"print every sentence with its affinity; with -json, add the affinities")
	f.OutputVar(&s.pagePath, "html", "also write a page with the sentences shaded by affinity to this `file`")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if *abbreviations != "" {
		s.opts.Abbreviations = strings.Split(strings.ReplaceAll(*abbreviations, ", ", ","), ",")
	}
	if err := s.prepare(ctx); err != nil {
		return err
	}
	if s.pagePath == "" {
		return s.printAll(ctx, files, func(summarized) error { return nil })
	}
	return writePage(ctx, e, s.pagePath, func(add func(summarized) error) error { return s.printAll(ctx, files, add) })
}

// prepare checks the flags and completes the options.
func (s *summarizer) prepare(ctx context.Context) error {
	e, o := s.env, &s.opts
	if _, err := sentence.New(o.Language, o.Abbreviations); err != nil {
		return cli.Usage(err)
	}
	s.input.splitter = extractive.Splitter{Language: o.Language, Abbreviations: o.Abbreviations}
	if e.Flags.IsSet("query") && strings.TrimSpace(o.Query) == "" {
		return cli.Usagef("-query is empty")
	}
	if *s.input.Lines && s.input.format.isMarkup() {
		return cli.Usagef("-lines is for plain text, and -format is %v", s.input.format)
	}
	policy, err := s.Load()
	if err != nil {
		return err
	}
	if s.Name != "auto" {
		o.Policy = policy
	}
	o.Sentences, o.Words, o.Chars = s.Limits.Sentences, s.Limits.Words, s.Limits.Chars
	o.FreeLength, o.BlockTrigrams = s.Limits.FreeLength, s.Limits.BlockTrigrams
	o.Affinities = s.showAffinities || s.pagePath != ""
	if s.encoder == "" {
		return nil
	}
	model, err := model.LoadEncoder(ctx, e.Log, s.encoder)
	if err != nil {
		return err
	}
	o.Embedder = model
	return nil
}

// printAll prints each summary as soon as it is made, after showing it to also.
func (s *summarizer) printAll(ctx context.Context, files []string, also func(summarized) error) error {
	var bar *cli.Bar
	for r, err := range s.input.requests(ctx, files) {
		if err != nil {
			return err
		}
		result, err := s.summarize(ctx, r)
		switch {
		case err == nil:
			for _, warning := range result.Warnings {
				s.env.Log.Warnf("%s: %s", r.Place, warning)
			}
			err = also(result)
		case r.inBatch && ctx.Err() == nil:
			s.env.Log.Warnf("%v%s", err, s.env.Flags.FieldHint(err))
			result.Error = err.Error()
			s.failed++
			err = nil
		}
		if err == nil {
			err = s.print(result)
		}
		if err != nil {
			return err
		}
		if bar == nil {
			bar = s.env.Log.Progress("summarizing", 0)
		}
		bar.Add(1)
	}
	if s.failed > 0 {
		return fmt.Errorf("%d of %d documents could not be summarized", s.failed, s.printed)
	}
	return nil
}

func (s *summarizer) print(result summarized) error {
	s.printed++
	if *s.asJSON {
		return s.env.Out.JSON(result)
	}
	if s.printed > 1 {
		fmt.Fprintln(s.env.Out)
	}
	if s.showAffinities {
		fmt.Fprint(s.env.Out, result.affinityTable())
	} else {
		fmt.Fprint(s.env.Out, result.lines())
	}
	return nil
}

// summarize returns a result that names the document, with an error too.
func (s *summarizer) summarize(ctx context.Context, r summaryRequest) (summarized, error) {
	result := summarized{ID: r.ID, Indices: []int{}, Sentences: []pickedJSON{}, Policy: s.Name, place: r.Place}
	if r.file != "-" {
		result.File = r.file
	}
	if r.fault != nil {
		return result, r.fault
	}
	opts := s.opts
	if r.query != "" {
		opts.Query = r.query
	}
	if oracle, ok := opts.Policy.(extractive.Oracle); ok {
		s.input.WarnOfUnreadReference(r.Document)
		oracle.Reference = r.Reference
		opts.Policy = oracle
	}
	summary, err := plumb.SummarizeAll(ctx, r.sources, opts)
	if err != nil {
		return result, fmt.Errorf("%s: %w", r.Place, err)
	}
	result.Summary = summary.Text
	result.Policy = cmp.Or(summary.Policy, s.Name)
	result.LeadEnough = summary.LeadEnough
	result.Warnings = summary.Warnings
	result.all = summary.All
	for _, sentence := range summary.Sentences {
		offset := r.offsets[sentence.Source]
		picked := pickedJSON{
			Text: sentence.Text, Start: offset(sentence.Start), End: offset(sentence.End),
			Cut: sentence.Cut, Speaker: sentence.Speaker,
		}
		if r.several {
			picked.Source, picked.Name = &sentence.Source, sentence.Name
		}
		result.Indices = append(result.Indices, sentence.Index)
		result.Sentences = append(result.Sentences, picked)
	}
	for i := 0; s.showAffinities && i < len(summary.All); i++ {
		result.Affinities = append(result.Affinities, summary.All[i].Affinity)
	}
	return result, nil
}
