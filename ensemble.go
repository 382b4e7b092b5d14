package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/tokenizer"
)

// withEnsemble averages the model's Scorer with those of the other models.
func (p *plan) withEnsemble(first beam.Scorer, inputs [][]int) (beam.Scorer, error) {
	members := []beam.Member{{Scorer: first, Weight: 1}}
	for _, other := range p.ensemble {
		scorer, _, err := other.model.begin(inputs, p.frame)
		if err != nil {
			return nil, fmt.Errorf("plumb: a model of the ensemble: %w", err)
		}
		members = append(members, beam.Member{Scorer: scorer, Weight: 1})
	}
	return beam.Ensemble(members...), nil
}

func (p *plan) checkEnsemble(ctx context.Context) error {
	const probe = "The 12 masons check each wall, don't they? Größe, été."
	for i, other := range p.ensemble {
		if other == nil {
			return failf(ErrOption, "model %d of %v is nil", i+1, optionName("Ensemble"))
		}
		if other.vocab != p.vocab {
			return fmt.Errorf("plumb: a model of the ensemble has a vocabulary of %d tokens and the first of %d, so they cannot be combined", other.vocab, p.vocab)
		}
		own, ownErr := p.fingerprint(ctx, probe)
		theirs, err := other.fingerprint(ctx, probe)
		if err := errors.Join(ownErr, err); err != nil {
			return err
		}
		if !slices.Equal(own, theirs) {
			return errors.New("plumb: a model of the ensemble does not tokenize as the first does, so they cannot be combined")
		}
	}
	return nil
}

// fingerprint returns the tokens of a text as an input and as an output, and the prompt of its search.
func (g *Generator) fingerprint(ctx context.Context, text string) ([]int, error) {
	source, sourceErr := g.model.encode(ctx, text, tokenizer.Options{})
	target, targetErr := g.model.encode(ctx, text, tokenizer.Options{Target: true})
	_, prompts, err := g.model.begin([][]int{source[:min(1, len(source))]}, tokenizer.Frame{})
	return slices.Concat(source, target, slices.Concat(prompts...)), errors.Join(sourceErr, targetErr, err)
}
