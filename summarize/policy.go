package summarize

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/banditsum"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/extractive/rnes"
	"github.com/plumb/plumb/internal/file/store"
)

// OpenPolicy returns a built-in policy by name, or opens the file of a trained
// one of any kind. The names are "news", "anytext", "lead", "oracle", "textrank",
// "lexrank", and "auto", which is the news model for English of any kind
// and the any-text model for other languages. For a name that is neither a policy's
// nor a file's, the error wraps [fs.ErrNotExist].
func OpenPolicy(name string) (extractive.Policy, error) {
	switch name {
	case "auto":
		return auto{fallback{model: news.Default()}}, nil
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
		return nil, fmt.Errorf("%q is not one of auto, news, anytext, lead, oracle, textrank and lexrank, and the %w",
			name, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case kind == "news model":
		return loaded(news.Load(name))
	case kind == "any-text model":
		return loaded(anytext.Load(name))
	case kind == "BanditSum model":
		return loaded(banditsum.Load(name))
	case kind == "RNES model":
		return loaded(rnes.Load(name))
	}
	return nil, fmt.Errorf("%s holds a %s, not a summarizer: want the model that a training saves at its end",
		name, kind)
}

// loaded keeps a nil pointer out of the interface.
func loaded(p extractive.Policy, err error) (extractive.Policy, error) {
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Fallback returns a policy that refuses no document, for [extractive.Evaluate]
// and the like: what a news model refuses goes to the any-text model, after a call
// of refused, if that is not nil. Any other policy is returned as it is.
func Fallback(p extractive.Policy, refused func(reason error)) extractive.Policy {
	model, ok := p.(*news.Model)
	if !ok {
		return p
	}
	return fallback{model: model, report: func(_ extractive.Policy, refusal error) {
		if refusal != nil && refused != nil {
			refused(refusal)
		}
	}}
}

// A fallback has the any-text model read what a news model refuses.
type fallback struct {
	model *news.Model
	// report, if set, is told of each reading, and of why the news model refused the document if it did.
	report func(reading extractive.Policy, refusal error)
}

func (f fallback) Read(ctx context.Context, doc extractive.Document, use func(extractive.Policy) error) error {
	var refusal error
	reportAndUse := func(reading extractive.Policy) error {
		if f.report != nil {
			f.report(reading, refusal)
		}
		return use(reading)
	}
	err := f.model.Read(ctx, doc, reportAndUse)
	if !errors.Is(err, news.ErrLanguage) && !errors.Is(err, news.ErrTooLong) {
		return err
	}
	refusal = err
	return anytext.Default().Read(ctx, doc, reportAndUse)
}

func (f fallback) Affinities(ctx context.Context, doc extractive.Document) (affinities []float32, err error) {
	err = f.Read(ctx, doc, func(reading extractive.Policy) (err error) {
		affinities, err = reading.Affinities(ctx, doc)
		return err
	})
	return affinities, err
}

// auto is the fallback from the built-in model for English.
type auto struct{ fallback }

func (o Options) isAuto() bool {
	_, isAuto := o.Policy.(auto)
	return isAuto || o.Policy == nil
}

func (o Options) mayBeEnglish() bool {
	language, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(o.Language, "_", "-")), "-")
	return language == "" || language == "en" || language == "eng"
}
