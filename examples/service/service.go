package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/seq2seq"
)

// A service holds what all requests share. None of it needs a lock.
type service struct {
	model  *seq2seq.Model
	prefix string
	rouge  *rouge.Scorer
	bleu   *bleu.Scorer
}

func newService(model *seq2seq.Model, prefix string) (*service, error) {
	rougeScorer, rougeErr := rouge.New(rouge.Options{Stem: true})
	bleuScorer, bleuErr := bleu.New(bleu.Options{})
	return &service{model: model, prefix: prefix, rouge: rougeScorer, bleu: bleuScorer}, errors.Join(rougeErr, bleuErr)
}

func (s *service) routes(g *gate) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /translate", handler(g, s.translate))
	mux.Handle("POST /summarize", handler(g, summarize))
	mux.Handle("POST /score", handler(g, s.score))
	return mux
}

type translateRequest struct {
	Text string `json:"text"`
}

// A translation is sent each time it grows, and once more when it is done.
type translation struct {
	Text string `json:"text"`
	Done bool   `json:"done,omitempty"`
}

func (s *service) translate(ctx context.Context, request translateRequest, out *reply) error {
	if strings.TrimSpace(request.Text) == "" {
		out.send(translation{Done: true})
		return nil
	}
	scorer, err := s.model.Scorer(s.model.Encode(s.prefix + request.Text))
	if err != nil {
		return badRequestError{err} // longer than the model takes
	}

	opts := s.model.SearchOptions()
	opts.Width = 4
	var agreed []int
	opts.Stream = func(_ int, tokens []int) {
		// A token may be part of a character, so all are decoded together.
		agreed = append(agreed, tokens...)
		out.send(translation{Text: s.model.Decode(agreed)})
	}
	rectifier := debias.New(1 / float64(s.model.VocabSize()))
	result, err := beam.Search(ctx, rectifier.Wrap(scorer), s.model.Prompt(), opts)
	if err != nil {
		return err
	}
	out.send(translation{Text: s.model.Decode(result.Hypotheses[0].Tokens), Done: true})
	return nil
}

type summarizeRequest struct {
	Text      string `json:"text"`
	Sentences uint8  `json:"sentences"` // 0 means 3
}

type summary struct {
	Summary string `json:"summary"`
	Indices []int  `json:"indices"`
}

func summarize(ctx context.Context, request summarizeRequest, out *reply) error {
	picked, err := news.Summarize(ctx, request.Text, extractive.Options{Sentences: int(request.Sentences)})
	if errors.Is(err, news.ErrLanguage) || errors.Is(err, news.ErrTooLong) {
		return badRequestError{err}
	} else if err != nil {
		return err
	}
	out.send(summary{Summary: picked.Text, Indices: picked.Indices})
	return nil
}

type scoreRequest struct {
	Candidate  string   `json:"candidate"`
	References []string `json:"references"`
}

type scores struct {
	Rouge1    rouge.Score `json:"rouge1"`
	Rouge2    rouge.Score `json:"rouge2"`
	RougeLsum rouge.Score `json:"rougeLsum"`
	BLEU      float64     `json:"bleu"`
}

// Scoring cannot be called off, and ROUGE-Lsum compares each line of the candidate
// with each of every reference. These limits and that on the body bound its time.
const maxReferences, maxLines = 16, 1000

func (s *service) score(_ context.Context, request scoreRequest, out *reply) error {
	if n := len(request.References); n == 0 || n > maxReferences {
		return badRequestError{fmt.Errorf("got %d references, want 1 to %d", n, maxReferences)}
	}
	if n := strings.Count(request.Candidate+strings.Join(request.References, ""), "\n"); n > maxLines {
		return badRequestError{fmt.Errorf("the texts have %d line breaks, want at most %d", n, maxLines)}
	}
	overlap := s.rouge.Score(request.Candidate, request.References...)
	out.send(scores{
		Rouge1:    overlap.Rouge1,
		Rouge2:    overlap.Rouge2,
		RougeLsum: overlap.RougeLsum,
		BLEU:      s.bleu.Score(request.Candidate, request.References...).BLEU,
	})
	return nil
}
