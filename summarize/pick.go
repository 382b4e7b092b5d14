package summarize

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
	extractive.Summary
	affinities []float32 // nil unless they were asked for
	policy     string
	leadEnough *float64
}

func (o Options) limits() extractive.Options {
	return extractive.Options{
		Sentences: o.Sentences, Words: o.Words, Chars: o.Chars,
		FreeLength: o.FreeLength, BlockTrigrams: o.BlockTrigrams, Embedder: o.Embedder,
	}
}

// pickUnbarred picks among the sentences that may be picked, and gives its result by their places among all.
func (s *summarizing) pickUnbarred(ctx context.Context) (summaryPick, error) {
	open, places := make([]extractive.Sentence, 0, len(s.sentences)), make([]int, 0, len(s.sentences))
	for i, sentence := range s.sentences {
		if !s.isBarred(i) {
			open, places = append(open, sentence), append(places, i)
		}
	}
	starts := make([]int, len(s.starts))
	for source, start := range s.starts {
		starts[source], _ = slices.BinarySearch(places, start)
	}
	picked, err := s.pick(ctx, open, starts)
	for k, i := range picked.Indices {
		picked.Indices[k] = places[i]
	}
	if picked.affinities != nil {
		all := make([]float32, len(s.sentences))
		for i, affinity := range picked.affinities[:min(len(picked.affinities), len(places))] {
			all[places[i]] = affinity
		}
		picked.affinities = all
	}
	return picked, err
}

// pick summarizes sentences, of which each source's begin at one of starts.
func (s *summarizing) pick(ctx context.Context, sentences []extractive.Sentence, starts []int) (summaryPick, error) {
	docs, end := make([]extractive.Document, max(len(starts), 1)), len(sentences)
	for source, start := range slices.Backward(starts) {
		docs[source].Sentences, end = sentences[start:end:end], start
	}
	if s.opts.Unordered {
		docs = []extractive.Document{{Sentences: sentences, Unordered: true}}
	}
	policy, name := s.policy(docs)
	picked, err := s.pickBy(ctx, policy, docs)
	if refusedByNews(err) {
		if !s.choosesPolicy() {
			s.warn("%s; the any-text model is used", strings.Replace(err.Error(), "news: ", "", 1))
		}
		picked, err = s.pickBy(ctx, anytext.Default(), docs)
		name = "anytext"
	}
	picked.policy = name
	switch {
	case errors.Is(err, extractive.ErrNoMatch):
		s.warn("%s", strings.TrimPrefix(err.Error(), "extractive: "))
		return summaryPick{policy: name}, nil
	case err != nil || len(picked.Indices) > 0 || len(sentences) == 0:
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
	case s.isMarkdown && !s.opts.Unordered:
		return withOpening{anytext.Default()}, "anytext"
	case s.notNews || language != "" && !strings.HasPrefix(language, "en") || !readsAsNews(docs...):
		return anytext.Default(), "anytext"
	}
	return news.Default(), "news"
}

// pickBy takes a document for each source.
func (s *summarizing) pickBy(ctx context.Context, p extractive.Policy, docs []extractive.Document) (summaryPick, error) {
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
		if summary, affinities = full.Summary, full.Affinities; !s.opts.Unordered {
			picked.leadEnough = &full.LeadEnough
		}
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
	if picked.Summary = summary; s.opts.Affinities {
		picked.affinities = affinities
	}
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
	if _, ok := p.(extractive.Query); ok && len(docs) > 1 {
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
