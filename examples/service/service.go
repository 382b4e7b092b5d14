package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/rouge"
)

// A service holds what all requests share. None of it needs a lock.
type service struct {
	model *plumb.Generator
	rouge *rouge.Scorer
	bleu  *bleu.Scorer
}

func newService(model *plumb.Generator) (*service, error) {
	rougeScorer, rougeErr := rouge.New(rouge.Options{Stem: true})
	bleuScorer, bleuErr := bleu.New(bleu.Options{})
	return &service{model: model, rouge: rougeScorer, bleu: bleuScorer}, errors.Join(rougeErr, bleuErr)
}

func (s *service) routes(l limits) http.Handler {
	const batched = 64 // translations gain from running together, and the Generator bounds their memory
	mux, cores := http.NewServeMux(), runtime.GOMAXPROCS(0)
	mux.Handle("POST /translate", handler(l, batched, s.translate))
	mux.Handle("POST /summarize", handler(l, cores, summarize))
	mux.Handle("POST /score", handler(l, cores, s.score))
	return mux
}

type translateRequest struct {
	Text     string              `json:"text"`
	Format   document.Format     `json:"format"`
	Glossary map[string][]string `json:"glossary"`
}

// A translation is sent as it grows, and once more when it is done.
type translation struct {
	Text     string          `json:"text"`
	Done     bool            `json:"done,omitempty"`
	Warnings []plumb.Warning `json:"warnings,omitempty"`
}

func (s *service) translate(ctx context.Context, request translateRequest, out *reply) error {
	var terms []plumb.Term
	for _, source := range slices.Sorted(maps.Keys(request.Glossary)) {
		terms = append(terms, plumb.Term{Source: source, Targets: request.Glossary[source]})
	}
	var text strings.Builder
	sent := 0
	stream := plumb.Stream(func(piece string) {
		text.WriteString(piece)
		// Each line repeats the last, so there is one only for each tenth that the text grows.
		if text.Len() > sent+sent/10 {
			sent = text.Len()
			out.send(translation{Text: text.String()})
		}
	})
	result, err := s.model.Translate(ctx, request.Text, plumb.Format(request.Format), plumb.Glossary(terms...), stream)
	if err == nil {
		out.send(translation{result.Text, true, result.Warnings})
	}
	return err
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
	picked, err := plumb.Summarize(ctx, request.Text, plumb.SummaryOptions{Sentences: int(request.Sentences)})
	if err != nil {
		return err
	}
	answer := summary{Summary: picked.Text, Indices: []int{}}
	for _, sentence := range picked.Sentences {
		answer.Indices = append(answer.Indices, sentence.Index)
	}
	out.send(answer)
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

const maxReferences = 16

func (s *service) score(ctx context.Context, request scoreRequest, out *reply) error {
	if n := len(request.References); n == 0 || n > maxReferences {
		return badRequestError{fmt.Errorf("got %d references, want 1 to %d", n, maxReferences)}
	}
	overlap, err := s.rouge.ScoreContext(ctx, request.Candidate, request.References...)
	if err != nil {
		return err
	}
	out.send(scores{
		Rouge1:    overlap.Rouge1,
		Rouge2:    overlap.Rouge2,
		RougeLsum: overlap.RougeLsum,
		BLEU:      s.bleu.Score(request.Candidate, request.References...).BLEU,
	})
	return nil
}
