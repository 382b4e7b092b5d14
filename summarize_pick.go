package plumb

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/news"
)

// A summaryPick is what a policy made of some sentences.
type summaryPick struct {
	sentences  []*readSentence
	text       string
	policy     string
	leadEnough *float64
}

func (o SummaryOptions) limits() extractive.Options {
	return extractive.Options{
		Sentences: o.Sentences, Words: o.Words, Chars: o.Chars,
		FreeLength: o.FreeLength, BlockTrigrams: o.BlockTrigrams, Embedder: o.Embedder,
	}
}

// pick summarizes some of the sentences, and sets the affinities of all.
func (s *summarizing) pick(ctx context.Context, sentences []*readSentence) (summaryPick, error) {
	for _, sentence := range s.sentences {
		sentence.affinity = 0
	}
	docs, all := make([]extractive.Document, max(len(s.sources), 1)), make([]extractive.Sentence, len(sentences))
	for i, sentence := range sentences {
		doc := &docs[sentence.source]
		all[i] = extractive.Sentence{Text: sentence.line, Start: sentence.start, End: sentence.end}
		doc.Sentences = all[i-len(doc.Sentences) : i+1 : i+1]
	}
	policy, name := s.policy(docs)
	picked, err := s.pickBy(ctx, policy, docs, sentences)
	if refusedByNews(err) {
		if !s.choosesPolicy() {
			s.warn("%s; the any-text model is used", strings.Replace(err.Error(), "news: ", "", 1))
		}
		picked, err = s.pickBy(ctx, anytext.Default(), docs, sentences)
		name = "anytext"
	}
	picked.policy = name
	switch {
	case errors.Is(err, extractive.ErrNoMatch):
		s.warn("%s", strings.TrimPrefix(err.Error(), "extractive: "))
		return summaryPick{policy: name}, nil
	case err != nil || len(picked.sentences) > 0 || len(sentences) == 0:
	case s.opts.Words > 0 && s.opts.Chars > 0:
		s.warn("no sentence fits in %d words and %d characters", s.opts.Words, s.opts.Chars)
	case s.opts.Words > 0:
		s.warn("no sentence fits in %d words", s.opts.Words)
	case s.opts.Chars > 0:
		s.warn("no sentence fits in %d characters", s.opts.Chars)
	}
	return picked, err
}

func (s *summarizing) choosesPolicy() bool {
	_, auto := s.opts.Policy.(autoSummarizer)
	return auto || s.opts.Policy == nil
}

// policy returns the one to try first, with a name unless it is the caller's.
func (s *summarizing) policy(docs []extractive.Document) (p extractive.Policy, name string) {
	switch language := strings.ToLower(s.opts.Language); {
	case s.opts.Query != "":
		return extractive.Query{Text: s.opts.Query, Embedder: s.opts.Embedder}, "query"
	case !s.choosesPolicy():
		return s.opts.Policy, ""
	case s.isMarkdown:
		return withOpening{anytext.Default()}, "anytext"
	case s.notNews || language != "" && !strings.HasPrefix(language, "en") || !readsAsNews(docs...):
		return anytext.Default(), "anytext"
	}
	return news.Default(), "news"
}

// pickBy takes the sentences both as they were read, and as a document for each source.
func (s *summarizing) pickBy(ctx context.Context, p extractive.Policy, docs []extractive.Document, sentences []*readSentence) (summaryPick, error) {
	var (
		picked     summaryPick
		summary    extractive.Summary
		affinities []float32
		err        error
	)
	// The models' own methods read a document once for both its picks and its affinities.
	if model, ok := p.(*news.Model); ok && len(docs) == 1 {
		var full news.Summary
		full, err = model.Summarize(ctx, docs[0], s.opts.limits())
		summary, affinities, picked.leadEnough = full.Summary, full.Affinities, &full.LeadEnough
	} else if model, ok := p.(*anytext.Model); ok && len(docs) == 1 {
		var full anytext.Summary
		full, err = model.Summarize(ctx, docs[0], s.opts.limits())
		summary, affinities = full.Summary, full.Affinities
	} else if summary, err = summarizeJoined(ctx, p, docs, s.opts.limits()); err == nil && s.opts.Affinities {
		affinities, err = joinedAffinities(ctx, p, docs)
	}
	if err != nil {
		return picked, err
	}
	for i := 0; s.opts.Affinities && i < min(len(affinities), len(sentences)); i++ {
		sentences[i].affinity = affinities[i]
	}
	for _, i := range summary.Indices {
		picked.sentences = append(picked.sentences, sentences[i])
	}
	picked.text = summary.Text
	return picked, nil
}

// summarizeJoined gives indices among the sentences of all the documents.
func summarizeJoined(ctx context.Context, p extractive.Policy, docs []extractive.Document, opts extractive.Options) (extractive.Summary, error) {
	if len(docs) == 1 {
		return extractive.Summarize(ctx, p, docs[0], opts)
	}
	starts := make([]int, len(docs))
	for i, doc := range docs[:len(docs)-1] {
		starts[i+1] = starts[i] + len(doc.Sentences)
	}
	digest, err := extractive.SummarizeAll(ctx, p, docs, opts)
	summary := extractive.Summary{Text: digest.Text}
	for _, pick := range digest.Picks {
		summary.Indices = append(summary.Indices, starts[pick.Document]+pick.Sentence)
	}
	return summary, err
}

// joinedAffinities has a query read the documents as one, and any other policy each apart.
func joinedAffinities(ctx context.Context, p extractive.Policy, docs []extractive.Document) (all []float32, err error) {
	if _, ok := p.(extractive.Query); ok {
		var joined extractive.Document
		for _, doc := range docs {
			joined.Sentences = append(joined.Sentences, doc.Sentences...)
		}
		docs = []extractive.Document{joined}
	}
	for _, doc := range slices.DeleteFunc(slices.Clone(docs), func(d extractive.Document) bool { return len(d.Sentences) == 0 }) {
		affinities, err := p.Affinities(ctx, doc)
		if err != nil {
			return nil, err
		}
		all = append(all, affinities...)
	}
	return all, nil
}
