package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/internal/backend"
	"github.com/plumb/plumb/internal/model/kvcache"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// withEnsemble returns g's model and those of some others, if they can be combined with it.
func (g *Generator) withEnsemble(ctx context.Context, others []*Generator) ([]backend.Model, error) {
	models := []backend.Model{g.model}
	for i, other := range others {
		if other == nil {
			return nil, failf(ErrOption, "model %d of %v is nil", i+1, optionName("Ensemble"))
		}
		if err := checkAlike(ctx, g.model, other.model); err != nil {
			return nil, fmt.Errorf("plumb: a model of the ensemble %w", err)
		}
		models = append(models, other.model)
	}
	return models, nil
}

func checkAlike(ctx context.Context, first, other backend.Model) error {
	if theirs, own := other.Traits().Vocab, first.Traits().Vocab; theirs != own {
		return fmt.Errorf("has a vocabulary of %d tokens and the first of %d, so they cannot be combined", theirs, own)
	}
	own, ownErr := fingerprint(ctx, first)
	theirs, theirErr := fingerprint(ctx, other)
	if err := errors.Join(ownErr, theirErr); err != nil {
		return fmt.Errorf("could not be compared with the first: %w", err)
	}
	if !slices.Equal(own, theirs) {
		return errors.New("does not tokenize as the first does, so they cannot be combined")
	}
	return nil
}

// fingerprint returns the tokens of a text as an input and as an output, and the prompt of its search.
func fingerprint(ctx context.Context, model backend.Model) ([]int, error) {
	const text = "The 12 masons check each wall, don't they? Größe, été."
	source, sourceErr := model.Encode(ctx, text, tokenizer.Options{})
	target, targetErr := model.Encode(ctx, text, tokenizer.Options{Target: true})
	begun, beginErr := model.Begin([][]int{source[:min(1, len(source))]}, tokenizer.Frame{}, kvcache.Sharing{})
	tokens := slices.Concat(source, target, slices.Concat(begun.Prompts...))
	return tokens, errors.Join(sourceErr, targetErr, beginErr, begun.Close())
}
