package summarize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/news"
)

// Options set up [Text] and [All]. The zero value asks for up to three
// sentences of any text, by the built-in model for its language.
type Options struct {
	// Sentences is the most sentences to take. 0 means 3, or no limit if Words, Chars or FreeLength is set.
	Sentences int
	// Words, if positive, is the most words in the summary's Text. In a script without spaces, each character is one.
	Words int
	// Chars, if positive, is the most Unicode code points in the summary's Text, line breaks included.
	Chars int
	// FreeLength lets the policy choose how many sentences. The built-in models take one to four.
	FreeLength bool
	// BlockTrigrams passes over a sentence that shares three words in a row with one already taken.
	BlockTrigrams bool

	// Query, if set, asks for the sentences that bear on it: see [extractive.Query].
	// Rows of tables and blocks of code can then answer too.
	Query string
	// Policy picks the sentences if there is no Query. Nil means [OpenPolicy] "auto".
	// What a news model refuses goes to the any-text model, with a warning.
	Policy extractive.Policy
	// Embedder, if set, matches the Query by meaning, and finds repeats that are in other words.
	Embedder extractive.Embedder
	// Affinities asks for the summary's All.
	Affinities bool

	// Unordered says that the order of the sentences means nothing, as among reviews or
	// search results. The picks then do not depend on it, or on which source holds a sentence.
	// Each line of plain text is an item of its own, unless the text is hard-wrapped.
	Unordered bool

	// Format is the text's. Plain text that begins as a web page, a mail or subtitles do is read
	// as such, with a warning. A catalogue of messages is refused, and so is LaTeX.
	Format document.Format
	// Thread reads a mail's quoted history as the earlier messages that it is, each with its sender.
	Thread bool
	// ReadPage, if set, reads HTML in place of [document.Parse], which goes by the markup alone.
	// Parse of package document/page finds the article. plumb.Summarize uses its ParseContext, which honours a deadline.
	ReadPage func(html string) (*document.Document, error)
	// Language is the text's, as a BCP 47 tag. It and Abbreviations help to find
	// sentences, as in [extractive.Splitter].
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
	// Text has a sentence a line, each after its speaker if it has one.
	// A block of code keeps its line breaks, and "…" marks where a sentence is cut.
	Text      string
	Sentences []Sentence // by source, then in order
	// All has every sentence that was read, if Affinities were asked for.
	All []Sentence
	// Policy is "news", "anytext" or "query", or empty if the caller's own policy picked.
	Policy string
	// LeadEnough, from the news model and of one text, is the probability that its first three
	// sentences would do about as well as any. It is calibrated on news. Otherwise it is nil.
	LeadEnough *float64
	// Warnings say why a summary is empty, and what was read or picked in another way than asked.
	Warnings []string
}

// A Sentence is a sentence with its place.
type Sentence struct {
	// Text is what a reader sees, on one line and without the speaker.
	Text       string
	Start, End int    // bytes of the source, markup between them included
	Cut        bool   // whether this is only the part of a long sentence that answers the query
	Speaker    string // in a transcript, a mailbox or a thread
	Source     int    // the index of the source
	Name       string // and its name
	Index      int    // among the sentences that were read from all the sources
	Affinity   float32
}

// Text picks the sentences that sum up text. It takes no heading, caption or
// quoted mail, and the rules of [extractive.Summarize] apply.
//
// A text with no prose, a query that matches nothing, and a limit that no sentence
// fits give an empty summary and a warning, and no error.
func Text(ctx context.Context, text string, opts Options) (Summary, error) {
	return All(ctx, []Source{{Text: text}}, opts)
}

// All makes one summary of several texts on a subject, as
// [extractive.SummarizeAll] does. Each sentence names its source.
func All(ctx context.Context, sources []Source, opts Options) (Summary, error) {
	var summary Summary
	texts := make([]*reading, len(sources))
	docs := make([]extractive.Document, len(sources))
	for i, source := range sources {
		text, err := read(ctx, source, opts)
		if err != nil {
			return Summary{}, fmt.Errorf("%s%w", label(sources, i), err)
		}
		for _, warning := range text.warnings {
			summary.warn(label(sources, i) + warning)
		}
		texts[i], docs[i] = text, text.doc
	}

	picked, err := summary.pick(ctx, docs, opts.picking(texts), opts)
	if err != nil {
		return Summary{}, err
	}
	summary.Text = picked.Text
	summary.list(picked, sources, texts)
	summary.warnOfLongSentences(opts.Embedder, docs)
	return summary, nil
}

// Read returns the sentences that [All] would pick among, with what the format shows of each.
// A model that is to summarize such texts is best trained on documents that are read by it.
func Read(ctx context.Context, source Source, opts Options) (extractive.Document, error) {
	text, err := read(ctx, source, opts)
	if err != nil {
		return extractive.Document{}, err
	}
	return text.doc, nil
}

// label begins a message about a source, if there are several.
func label(sources []Source, i int) string {
	switch {
	case len(sources) == 1:
		return ""
	case sources[i].Name != "":
		return sources[i].Name + ": "
	}
	return fmt.Sprintf("source %d: ", i+1)
}

func (s *Summary) warn(warning string) {
	if !slices.Contains(s.Warnings, warning) {
		s.Warnings = append(s.Warnings, warning)
	}
}

func (o Options) picking(texts []*reading) extractive.Options {
	return extractive.Options{
		Sentences:     o.Sentences,
		Words:         o.Words,
		Chars:         o.Chars,
		FreeLength:    o.FreeLength,
		BlockTrigrams: o.BlockTrigrams,
		Embedder:      o.Embedder,
		Affinities:    o.Affinities,
		Opening:       len(texts) == 1 && isMarkdown(texts[0].format) && o.isAuto(),
	}
}

// pick runs the policy, and notes in s which one it was and why it took nothing.
func (s *Summary) pick(
	ctx context.Context, docs []extractive.Document, picking extractive.Options, opts Options,
) (extractive.Summary, error) {
	if opts.FreeLength && (opts.Query != "" || len(docs) > 1) {
		s.warn("a free length has no effect with a query or several sources")
	}
	picked, err := extractive.SummarizeAll(ctx, s.policy(opts, len(docs)), docs, picking)
	if errors.Is(err, extractive.ErrNoMatch) {
		s.warn(fmt.Sprintf("nothing in the text matches the query %.80q", opts.Query))
		return extractive.Summary{}, nil
	}
	hasSentences := slices.ContainsFunc(docs, func(d extractive.Document) bool { return len(d.Sentences) > 0 })
	switch {
	case err != nil || len(picked.Indices) > 0 || !hasSentences:
	case opts.Words > 0 && opts.Chars > 0:
		s.warn(fmt.Sprintf("no sentence fits in %d words and %d characters", opts.Words, opts.Chars))
	case opts.Words > 0:
		s.warn(fmt.Sprintf("no sentence fits in %d words", opts.Words))
	case opts.Chars > 0:
		s.warn(fmt.Sprintf("no sentence fits in %d characters", opts.Chars))
	}
	return picked, err
}

// policy returns the one that the options ask for, which notes in s what it does.
func (s *Summary) policy(opts Options, sources int) extractive.Policy {
	model, isNews := opts.Policy.(*news.Model)
	switch {
	case opts.Query != "":
		if opts.Policy != nil {
			s.warn("the query picks the sentences, and the policy is not used")
		}
		s.Policy = "query"
		return extractive.Query{Text: opts.Query, Embedder: opts.Embedder}
	case opts.isAuto() && !opts.mayBeEnglish():
		s.Policy = "anytext"
		return anytext.Default()
	case opts.isAuto():
		s.Policy = "news"
		model = news.Default()
	case !isNews:
		return opts.Policy
	}
	return fallback{model: model, report: func(reading extractive.Policy, refusal error) {
		if refusal != nil {
			s.Policy = "anytext"
		}
		if refusal != nil && !opts.isAuto() {
			s.warn(refusal.Error() + "; the any-text model is used")
		}
		if lead, ok := reading.(interface{ LeadEnough() float64 }); ok && sources == 1 && !opts.Unordered {
			s.LeadEnough = new(lead.LeadEnough())
		}
	}}
}

// list fills in the Sentences, and All if there are affinities.
func (s *Summary) list(picked extractive.Summary, sources []Source, texts []*reading) {
	s.All = slices.Grow(s.All, len(picked.Affinities))
	next := picked.Indices
	index := 0
	for k, text := range texts {
		for i := range text.doc.Sentences {
			sentence := text.sentence(i)
			sentence.Source, sentence.Name = k, sources[k].Name
			sentence.Index = index
			if picked.Affinities != nil {
				sentence.Affinity = picked.Affinities[index]
				s.All = append(s.All, sentence)
			}
			if cut, isCut := picked.Cuts[index]; isCut {
				text.cut(&sentence, i, cut)
			}
			if len(next) > 0 && next[0] == index {
				s.Sentences = append(s.Sentences, sentence)
				next = next[1:]
			}
			index++
		}
	}
}

// warnOfLongSentences tells of those that an Embedder with a limit, such as an embed.Model, reads in part.
func (s *Summary) warnOfLongSentences(embedder extractive.Embedder, docs []extractive.Document) {
	const surelyFits = 100 // bytes
	encoder, limited := embedder.(interface{ Fits(text string) bool })
	if !limited {
		return
	}
	long := 0
	for _, doc := range docs {
		for _, sentence := range doc.Sentences {
			if len(sentence.Text) > surelyFits && !encoder.Fits(sentence.Text) {
				long++
			}
		}
	}
	if long > 0 {
		s.warn(fmt.Sprintf("the encoder reads only the start of %d long sentences", long))
	}
}
