package backend

import (
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// A localModel is a checkpoint that plumb runs itself.
type localModel struct {
	vocabularyText
	loaded *checkpoint.Checkpoint
	traits Traits
}

// Checkpoint returns the Model of a loaded checkpoint.
func Checkpoint(c *checkpoint.Checkpoint) Model {
	m := &localModel{loaded: c, traits: Traits{
		Vocab:        c.Vocab,
		MaxInput:     c.MaxSource,
		MaxOutput:    c.MaxTarget,
		DecoderOnly:  c.DecoderOnly,
		Refills:      true,
		KeepsPrompts: c.DecoderOnly,
		SpareBytes:   kvcache.SpareBytes,
		Warnings:     c.Warnings,
	}}
	m.vocabularyText = newVocabularyText(c.Vocabulary, &m.traits)
	return m
}

func (m *localModel) Traits() *Traits { return &m.traits }

func (m *localModel) SearchOptions(input []int) beam.Options {
	o := m.loaded.SearchOptions()
	if input != nil {
		m.loaded.Fit(&o, input)
	}
	return o
}

func (m *localModel) Begin(inputs [][]int, frame tokenizer.Frame, sharing kvcache.Sharing) (Session, error) {
	if m.traits.DecoderOnly {
		return Session{m.loaded.SharingScorer(sharing), inputs}, nil
	}
	prompt := m.loaded.Prompt()
	if frame.Start != nil {
		prompt = []int{*frame.Start}
	}
	scorer, err := m.loaded.Scorer(inputs...)
	return Session{scorer, slices.Repeat([][]int{prompt}, len(inputs))}, err
}

func (m *localModel) Need(input, rows, output int) int64 { return m.loaded.Need(input, rows, output) }
