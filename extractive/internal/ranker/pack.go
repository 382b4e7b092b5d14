package ranker

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
)

// These were chosen on validation records of news, meetings, stories, reviews and dialogues.
const (
	overhead      = 4    // what a sentence costs beyond its words, so that fragments are not favoured
	affinityPower = 0.2  // how far a sentence's worth follows its affinity
	danglingWorth = 0.75 // of a sentence that needs a neighbour
	margin        = 1.3  // by which a sentence must do better than the summary so far, not to be padding
)

// An offer is a sentence with the hits that it would add for each of its words.
type offer struct {
	sentence int
	worth    float64 // when last worked out; it only falls as the summary grows
}

func byWorth(a, b offer) int { return cmp.Or(cmp.Compare(b.worth, a.worth), a.sentence-b.sentence) }

// Pack adds to the draft, each time, the sentence that can expect most hits for its words. It stops
// when none would clearly raise the ROUGE that the summary can expect against a reference as long as the limit.
func (r *Reading) Pack(ctx context.Context, doc extractive.Document, draft *extractive.Draft) error {
	if len(r.word) == 0 {
		return nil
	}
	limit := draft.Words()
	if !r.whole && 2*limit > len(r.word) {
		return r.packByAffinity(ctx, doc, draft)
	}
	places := r.places(doc)
	stretch := max(1, float64(limit)/float64(r.forecast.length))
	c := cover{r, stretch, make([]int, len(r.terms)), make([]bool, len(r.pairs))}
	hits, words := 0.0, stretch*float64(r.forecast.length)
	take := func(s int) {
		hits += c.hits(s, true)
		words += float64(r.length(s))
	}
	top := vec.Max(r.affinityLogits.Data)
	offerOf := func(s int) offer {
		worth := c.hits(s, false) / float64(r.length(s)+overhead)
		worth *= math.Exp(affinityPower * float64(r.affinityLogits.Data[s]-top))
		if draft.WouldDangle(places[s]) {
			worth *= danglingWorth
		}
		return offer{s, worth}
	}

	var offers []offer
	for _, s := range r.distinct(len(r.ends)) {
		if draft.Has(places[s]) {
			take(s)
		} else if draft.HasRoomFor(places[s]) {
			offers = append(offers, offer{sentence: s})
		}
	}
	for k, o := range offers {
		offers[k] = offerOf(o.sentence)
	}
	slices.SortFunc(offers, byWorth)
	for len(offers) > 0 && ctx.Err() == nil {
		s := offers[0].sentence
		// F is hits over words, so a sentence raises it if its own hits over words are higher.
		if !draft.HasRoomFor(places[s]) || c.hits(s, false)/float64(r.length(s)) <= margin*hits/words {
			offers = offers[1:]
			continue
		}
		// If it is no longer the best, it goes back among the others.
		best := offerOf(s)
		if behind, _ := slices.BinarySearchFunc(offers[1:], best, byWorth); behind > 0 {
			copy(offers, offers[1:1+behind])
			offers[behind] = best
			continue
		}
		offers = offers[1:]
		if draft.Take(places[s]) {
			take(s)
		}
	}
	return ctx.Err()
}

// places returns the document's index of each of the article's sentences.
func (r *Reading) places(doc extractive.Document) []int {
	places := upTo(len(r.ends))
	if !r.whole {
		copy(places, r.digest)
	}
	if order := readingOrder(doc); order != nil {
		for s, place := range places {
			places[s] = order[place]
		}
	}
	return places
}

// packByAffinity serves a limit that the digest of a long document cannot fill.
func (r *Reading) packByAffinity(ctx context.Context, doc extractive.Document, draft *extractive.Draft) error {
	affinities, err := r.Affinities(ctx, doc)
	for _, i := range falling(affinities) {
		if !draft.Take(i) && !draft.Has(i) && !draft.HasRoomFor(i) {
			break
		}
	}
	return err
}
