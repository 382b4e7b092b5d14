package backend

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/vocabulary"
)

// Own describes a model of the user's. Its text goes through Files if there are any, and otherwise through Text.
type Own struct {
	Traits Traits // but for those that follow from Files or Text
	Search beam.Options
	Begin  func(inputs [][]int) (beam.Scorer, [][]int, error)
	Files  *vocabulary.Vocabulary
	Text   OwnText
}

type ownModel struct {
	Text
	own Own
}

// Model returns the Model that o describes.
func (o Own) Model() Model {
	m := &ownModel{own: o}
	traits := &m.own.Traits
	if o.Files == nil {
		m.Text = newOwnText(o.Text, o.Search.EOS, traits)
		return m
	}
	m.Text = newVocabularyText(o.Files, traits)
	if given := o.Traits.Languages; given.Dedicated || len(given.Tasks) > 0 {
		traits.Languages = given
	}
	return m
}

func (m *ownModel) Traits() *Traits { return &m.own.Traits }

func (m *ownModel) SearchOptions(input []int) beam.Options {
	o := m.own.Search
	if o.NoCopy > 0 && o.Source == nil {
		o.Source = input
	}
	return o
}

func (m *ownModel) Begin(inputs [][]int, frame tokenizer.Frame, _ kvcache.Sharing) (Session, error) {
	scorer, prompts, err := m.own.Begin(inputs)
	if err != nil {
		return Session{}, err
	}
	session := Session{scorer, prompts}
	if scorer == nil || len(prompts) != len(inputs) {
		err := fmt.Errorf("the Model's Begin must give a Scorer and %d prompts, and gave %d", len(inputs), len(prompts))
		return Session{}, errors.Join(err, session.Close())
	}
	if frame.Start != nil && !m.own.Traits.DecoderOnly {
		session.Prompts = slices.Repeat([][]int{{*frame.Start}}, len(inputs))
	}
	return session, nil
}

// Need counts the rows of the Scorer's reply, which is all that is known of it.
func (m *ownModel) Need(_, rows, _ int) int64 { return 4 * int64(rows) * int64(m.own.Traits.Vocab) }
