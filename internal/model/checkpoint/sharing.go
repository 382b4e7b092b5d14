package checkpoint

import (
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/model/kvcache"
)

// SharingScorer returns a decoder-only model's Scorer, which shares prompts with other Scorers as far as it is told.
func (c *Checkpoint) SharingScorer(sharing kvcache.Sharing) beam.Scorer {
	decoder, _ := c.network.NewDecoder(nil) // only a source can be refused
	decoder.Share(sharing)
	return &scorer{decoder: decoder}
}
