package summarize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/internal/file/store"
	"github.com/plumb/plumb/internal/text/canon"
	"github.com/plumb/plumb/internal/text/words"
)

// OpenPolicy returns a built-in policy by name, or opens the file of a trained
// one of any kind. The names are "news", "anytext", "lead", "oracle", "textrank",
// "lexrank", and "auto", which is the news model for a text that reads as English
// news and the any-text model for all else. For a name that is neither a policy's
// nor a file's, the error wraps [fs.ErrNotExist].
func OpenPolicy(name string) (extractive.Policy, error) {
	switch name {
	case "auto":
		return autoSummarizer{}, nil
	case "news":
		return news.Default(), nil
	case "anytext":
		return anytext.Default(), nil
	case "lead":
		return extractive.Lead{}, nil
	case "oracle":
		return extractive.Oracle{}, nil
	case "textrank":
		return extractive.TextRank{}, nil
	case "lexrank":
		return extractive.LexRank{}, nil
	}
	kind, err := store.KindOf(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%q is not one of auto, news, anytext, lead, oracle, textrank and lexrank, and the %w", name, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case kind == "news model":
		return loadedSummarizer(news.Load(name))
	case kind == "any-text model":
		return loadedSummarizer(anytext.Load(name))
	case kind == "BanditSum model":
		return loadedSummarizer(banditsum.Load(name))
	case kind == "RNES model":
		return loadedSummarizer(rnes.Load(name))
	}
	return nil, fmt.Errorf("%s holds a %s, not a summarizer: want the model that a training saves at its end", name, kind)
}

// loadedSummarizer keeps a nil pointer out of the interface.
func loadedSummarizer(p extractive.Policy, err error) (extractive.Policy, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Fallback returns a policy that refuses no document, for [extractive.Evaluate]
// and the like: what a news model refuses goes to the any-text model, after a call
// of refused, if that is not nil. Any other policy is returned as it is.
func Fallback(p extractive.Policy, refused func(reason error)) extractive.Policy {
	if model, ok := p.(*news.Model); ok {
		return fallbackSummarizer{model, refused}
	}
	return p
}

func refusedByNews(err error) bool {
	return errors.Is(err, news.ErrLanguage) || errors.Is(err, news.ErrTooLong)
}

type fallbackSummarizer struct {
	first   extractive.Ranker
	refused func(error)
}

// withFallback asks the first model, and the any-text model if that refuses.
func withFallback[T any](f fallbackSummarizer, ask func(extractive.Ranker) (T, error)) (T, error) {
	answer, err := ask(f.first)
	if !refusedByNews(err) {
		return answer, err
	}
	if f.refused != nil {
		f.refused(err)
	}
	return ask(anytext.Default())
}

func (f fallbackSummarizer) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	return withFallback(f, func(r extractive.Ranker) ([]float32, error) { return r.Affinities(ctx, doc) })
}

func (f fallbackSummarizer) Select(ctx context.Context, doc extractive.Document, n int) ([]int, error) {
	return withFallback(f, func(r extractive.Ranker) ([]int, error) { return r.Select(ctx, doc, n) })
}

func (f fallbackSummarizer) Rank(ctx context.Context, doc extractive.Document, n int) ([][]int, error) {
	return withFallback(f, func(r extractive.Ranker) ([][]int, error) { return r.Rank(ctx, doc, n) })
}

// autoSummarizer chooses a built-in model for each document.
type autoSummarizer struct{}

func (autoSummarizer) choose(doc extractive.Document) extractive.Ranker {
	if readsAsNews(doc) {
		return fallbackSummarizer{first: news.Default()}
	}
	return anytext.Default()
}

func (a autoSummarizer) Affinities(ctx context.Context, doc extractive.Document) ([]float32, error) {
	return a.choose(doc).Affinities(ctx, doc)
}

func (a autoSummarizer) Select(ctx context.Context, doc extractive.Document, n int) ([]int, error) {
	return a.choose(doc).Select(ctx, doc, n)
}

func (a autoSummarizer) Rank(ctx context.Context, doc extractive.Document, n int) ([][]int, error) {
	return a.choose(doc).Rank(ctx, doc, n)
}

// readsAsNews reports whether documents are in English, and tell of people and days as news does.
func readsAsNews(docs ...extractive.Document) bool {
	const sample, rate = 1000, 200 // words, and words for each sign
	var scanner words.Scanner
	total, signs := 0, 0
	for _, doc := range docs {
		if doc.Unordered { // the sample must not depend on the order
			doc.Sentences = canon.Gather(doc.Sentences, canon.Order(len(doc.Sentences), func(i int) string { return doc.Sentences[i].Text }))
		}
		for _, s := range doc.Sentences {
			if signs*rate >= 2*sample {
				return true
			}
			for scanner.Reset(s.Text); total < sample && scanner.Next(); total++ {
				switch string(scanner.Bytes()) {
				case "propose", "proposed", "method", "methods", "approach", "algorithm":
					signs--
				case "say", "said", "says", "told", "according", "he", "she", "him", "his", "her", "who", "mr", "mrs", "man", "woman",
					"people", "family", "home", "company", "police", "officials", "government", "million",
					"last", "ago", "night", "day", "days", "week", "month", "months", "year", "years", "yesterday",
					"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday":
					signs++
				}
			}
		}
	}
	return signs*rate >= total
}
