package summarize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/sentence"
)

// Options set up [Text]. The zero value asks for up to three
// sentences of any text, by the built-in model that suits it.
type Options struct {
	// Sentences, Words and Chars are ceilings on the summary's Text. They and the next
	// three are as in [extractive.Options].
	Sentences, Words, Chars int
	FreeLength              bool
	BlockTrigrams           bool
	Embedder                extractive.Embedder // it also serves the Query

	// Query, if set, asks for the sentences that bear on it: see [extractive.Query].
	Query string
	// Policy picks the sentences if there is no Query. Nil means [OpenPolicy] "auto".
	// What a news model refuses goes to the any-text model, with a warning.
	Policy extractive.Policy
	// Affinities asks for the summary's All.
	Affinities bool

	// Unordered says that the order of the sentences means nothing, as among reviews or
	// search results. The picks then do not depend on it, or on which source holds a sentence.
	Unordered bool

	// Format is the text's. Plain text that begins as a web page or a mail does is
	// read as one, with a warning.
	Format document.Format
	// ReadPage, if set, reads HTML in place of [document.Parse], which leaves out only
	// what the markup calls navigation. Parse of package document/page finds the article.
	ReadPage func(html string) (*document.Document, error)
	// Language and Abbreviations help to find sentences, as in [extractive.Splitter].
	Language      string
	Abbreviations []string
}

// A Source is one of the texts of [All].
type Source struct {
	Name   string // what warnings and sentences call it
	Text   string
	Format document.Format // if this is document.Text, the options' Format holds
	// Sentences, if not nil, are taken as they are, and Text is not read.
	Sentences []extractive.Sentence
}

// A Summary is the sentences chosen from one or more texts.
type Summary struct {
	// Text has a sentence a line. In a transcript each begins with its speaker.
	Text      string
	Sentences []Sentence // by source, then in order
	// All has every sentence that was read, if Affinities were asked for.
	All []Sentence
	// Policy is "news", "anytext" or "query", or empty if the caller's own policy picked.
	Policy string
	// LeadEnough, from the news model and of one text, is the probability that its
	// first three sentences would do about as well as any. Otherwise it is nil.
	LeadEnough *float64
	// Warnings say why a summary is empty, and what was read or picked in another way than asked.
	Warnings []string
}

// A Sentence is a sentence with its place.
type Sentence struct {
	// Text is what a reader sees. Of plain text it is source[Start:End].
	Text       string
	Start, End int    // bytes of the source, markup between them included
	Speaker    string // in a transcript
	Source     int    // the index of the source
	Name       string // and its name
	Index      int    // among the sentences of all the sources
	Affinity   float32
}

// Text picks the sentences that sum up text, in any language and with nothing
// to download. It reads the prose of Markdown and HTML and a mail's own words, and
// takes no heading, caption, code or quoted mail. The rules of [extractive.Summarize] apply.
//
// A text with no prose, a query that matches nothing, and a limit that no sentence
// fits give an empty summary and a warning, and no error.
func Text(ctx context.Context, text string, opts Options) (Summary, error) {
	return All(ctx, []Source{{Text: text}}, opts)
}

// All makes one summary of several texts on a subject, as
// [extractive.SummarizeAll] does. Each sentence names its source.
func All(ctx context.Context, sources []Source, opts Options) (Summary, error) {
	splitter, err := sentence.New(opts.Language, opts.Abbreviations)
	if err != nil {
		return Summary{}, fmt.Errorf("summarize: %w", err)
	}
	s := &summarizing{opts: opts, splitter: splitter, sources: sources}
	for i := range sources {
		if err := errors.Join(ctx.Err(), s.read(i)); err != nil {
			return Summary{}, fmt.Errorf("summarize: %s%w", s.label(i), err)
		}
	}
	if opts.Query != "" && opts.Policy != nil {
		s.warn("the query picks the sentences, and the policy is not used")
	}
	if opts.FreeLength && (opts.Query != "" || len(sources) > 1) {
		s.warn("a free length has no effect with a query or several sources")
	}

	// A model reads plain text whole, as it was trained to, unless it then picks what it may not.
	picked, err := s.pick(ctx, s.sentences, s.starts)
	if err == nil && slices.ContainsFunc(picked.Indices, s.isBarred) {
		picked, err = s.pickUnbarred(ctx)
	}
	if err != nil {
		return Summary{}, err
	}
	return s.summary(picked), nil
}

// summarizing is the state of one call.
type summarizing struct {
	opts     Options
	splitter sentence.Splitter
	sources  []Source
	readSentences
	notNews    bool // whether a source's form shows that it is no news article
	isMarkdown bool
	warnings   []string
}

func (s *summarizing) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

// label begins a message about a source, if there are several.
func (s *summarizing) label(source int) string {
	switch name := s.sources[source].Name; {
	case len(s.sources) == 1:
		return ""
	case name != "":
		return name + ": "
	}
	return fmt.Sprintf("source %d: ", source+1)
}

func (s *summarizing) summary(picked summaryPick) Summary {
	s.warnOfLongSentences()
	summary := Summary{Text: picked.Text, Policy: picked.policy, LeadEnough: picked.leadEnough, Warnings: s.warnings}
	for _, i := range picked.Indices {
		summary.Sentences = append(summary.Sentences, s.export(i, picked.affinities))
	}
	if s.opts.Affinities {
		summary.All = make([]Sentence, len(s.sentences))
		for i := range summary.All {
			summary.All[i] = s.export(i, picked.affinities)
		}
	}
	return summary
}

// warnOfLongSentences tells of those that an Embedder with a limit, such as an embed.Model, reads in part.
func (s *summarizing) warnOfLongSentences() {
	const surelyFits = 100 // bytes
	encoder, limited := s.opts.Embedder.(interface{ Fits(text string) bool })
	long := 0
	for _, sentence := range s.sentences {
		if limited && len(sentence.Text) > surelyFits && !encoder.Fits(sentence.Text) {
			long++
		}
	}
	if long > 0 {
		s.warn("the encoder reads only the start of %d long sentences", long)
	}
}
