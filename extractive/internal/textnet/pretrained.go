package textnet

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/internal/compute/vec"
)

// EmbedWords sets each word's embedding to the principal components of the vector
// that the embedder gives it. On an error nothing is changed.
func (n *Net[L]) EmbedWords(ctx context.Context, embedder extractive.Embedder) error {
	const spread = 0.3 // about that of GloVe's values
	reduced, err := embedding.Principal(ctx, embedder, n.vocabulary.words, n.EmbeddingSize)
	if err != nil {
		return err
	}
	if reduced.Cols < n.EmbeddingSize {
		return fmt.Errorf("the embedder's vectors have %d values, fewer than the embedding size of %d", reduced.Cols,
			n.EmbeddingSize)
	}
	clear(n.table.Values)
	vec.Affine(n.table.Values[n.EmbeddingSize:][:len(reduced.Data)], reduced.Data, spread, 0)
	return nil
}
