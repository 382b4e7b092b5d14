package translate

import (
	"context"
	"fmt"

	"github.com/plumb/plumb/document"
)

// longestParagraph bounds the time between two looks at the context, since a paragraph is read at once.
const longestParagraph = 1 << 20

// What a document takes until it is written and checked, in bytes. The paragraph in hand takes a multiple.
const (
	pieceCost    = 320
	sentenceCost = 900
	inHand       = 5
)

// checkSize refuses a document that would take far more memory than real ones of its size, before any of it is searched.
func (t *translator) checkSize(ctx context.Context, j *job) error {
	const allowance, bytesPerByte = 4e6, 52
	limit := allowance + bytesPerByte*int64(len(j.doc.Source))
	var total, largest int64
	for _, run := range j.doc.Runs {
		if len(run.Text) > longestParagraph {
			return fmt.Errorf("the paragraph at byte %d is over the limit of 1 MiB: break it up", run.Start)
		}
		cost := t.readRun(ctx, j, run).cost()
		if err := ctx.Err(); err != nil {
			return err
		}
		total += cost
		largest = max(largest, cost)
		if total+(inHand-1)*largest > limit {
			return fmt.Errorf("%w: its sentences and placeholders would take over %d MB, the limit for its size",
				document.ErrTooDense, limit/1e6)
		}
	}
	return nil
}

// cost counts the run's sentences, its parts, and the places at which claims cut its prose.
func (r *reader) cost() int64 {
	pieces := len(r.parts)
	for _, p := range r.parts {
		for at := p.span.Start + 1; at < p.span.End; at++ {
			if r.claims[at] != r.claims[at-1] {
				pieces += 2 // with the space beside it
			}
		}
	}
	return pieceCost*int64(pieces) + sentenceCost*int64(len(r.splitter.Split(r.text)))
}
