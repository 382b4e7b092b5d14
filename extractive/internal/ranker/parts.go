package ranker

import (
	"context"
	"math"
	"slices"

	"github.com/plumb/plumb/extractive"
)

const (
	// maxValues is the most that a trip through the network may take: 32 MB.
	maxValues = 8 << 20
	// partValues is the size of a part, of a document that would take more. It is
	// less, since such a document takes much memory of its own.
	partValues = 2 << 20
	// partWords is how much is read of a sentence there. The opening and one more fit in a part.
	partWords = 2 * countCap
	// digestSize is the most sentences that a digest has. They fit in maxValues.
	digestSize = 80
)

// runInParts reads a document that is too large for one trip. Each part is read
// behind the document's opening, so that no part's start is taken for a lead.
// The best sentences of them all are then read together, as a digest, from which
// the sets are made.
func (r *Reading) runInParts(ctx context.Context) error {
	sentences := r.doc.Sentences
	r.logits = make([]float32, 0, len(sentences))
	r.tape.Reserve(partValues + 2*slackValues) // a part ends with the word that takes it over
	var part []extractive.Sentence
	for len(r.logits) < len(sentences) {
		if err := ctx.Err(); err != nil {
			return err
		}
		opening, rest := sentences[:min(len(r.logits), earlySentences)], sentences[len(r.logits):]
		part = append(append(part[:0], opening...), rest[:min(len(rest), partValues/r.model.Network.perSentence)]...)
		read := r.read(r.model, part, partWords, partValues)
		if len(r.word) > 0 {
			r.forward()
		}
		for s := len(opening); s < read; s++ {
			logit := float32(-math.MaxFloat32)
			if r.length(s) > 0 {
				logit = r.affinityLogits.Data[s]
			}
			r.logits = append(r.logits, logit)
		}
	}

	part, r.digest = part[:0], r.digestOf(digestSize)
	for _, s := range r.digest {
		part = append(part, sentences[s])
	}
	if r.read(r.model, part, partWords, math.MaxInt); len(r.word) > 0 {
		r.forward()
	}
	return nil
}

// digestOf returns n sentences in ascending order: the lead, which LeadEvidence
// speaks of, and the best of the others that differ.
func (r *Reading) digestOf(n int) []int {
	best := upTo(min(LeadSize, len(r.logits)))
	seen := map[string]bool{}
	for _, s := range falling(r.logits) {
		if text := r.doc.Sentences[s].Text; s >= LeadSize && !seen[text] {
			seen[text], best = true, append(best, s)
		}
		if len(best) == n {
			break
		}
	}
	slices.Sort(best)
	return best
}
