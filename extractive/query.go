package extractive

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/extractive/internal/embedding"
	"github.com/plumb/plumb/internal/text/words"
)

// ErrNoMatch is wrapped by the error of a [Query] on which nothing in the document bears.
var ErrNoMatch = errors.New("extractive: nothing in the text matches the query")

// A Query is the Policy that prefers the sentences that bear on a question or a
// few key words. A sentence counts for more where the passage around it matches too.
//
// In a transcript, whose turns begin with a name and a colon, the passage counts
// for most, since people name a subject once and then talk about it. So does a
// speaker whom the query names.
//
// Alone a Query goes by shared words, in any of their forms, with the weights of
// BM25. It takes time linear in the document for each word of the query, of
// which there may be 1,000.
type Query struct {
	Text string
	// Embedder, if set, adds matches by meaning, and across languages if it knows them.
	// A cosine under 0.2 is no match, so with vectors that are all closer, every query finds one.
	Embedder Embedder
}

const maxQueryWords = 1000

// Affinities returns 1 for the best match, and 0 for a sentence that is no match,
// which [Summarize] then never takes. If none is, the error wraps [ErrNoMatch].
func (q Query) Affinities(ctx context.Context, doc Document) ([]float32, error) {
	switch n := words.Count(q.Text); {
	case n == 0:
		return nil, fmt.Errorf("extractive: the query %.40q has no words", q.Text)
	case n > maxQueryWords:
		return nil, fmt.Errorf("extractive: the query has %d words, and the limit is %d", n, maxQueryWords)
	case len(doc.Sentences) == 0:
		return []float32{}, nil
	}
	x := newConcordance(doc)
	asked := x.question(q.Text)
	m := matches{own: make([]float64, len(doc.Sentences)), around: make([]float64, len(doc.Sentences))}
	for _, t := range asked.terms {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m.addTerm(x, t)
	}
	normalize(m.own)
	normalize(m.around)
	if q.Embedder != nil {
		near, err := nearness(ctx, q.Embedder, x, asked.subject)
		if err != nil {
			return nil, err
		}
		m.addMeaning(x, near)
	}
	if !asked.hasSubject {
		m.addSpeakers(x, asked)
	}
	if floats.Max(m.own) == 0 {
		return nil, fmt.Errorf("%w %.80q", ErrNoMatch, q.Text)
	}
	return m.affinities(x, asked), nil
}

// The weights here and in concordance.go were chosen on the first half of QMSum's validation set.
const (
	passagePower  = 6   // in a transcript; in prose it is 1
	speakerWeight = 3   // of a named speaker's sentences
	saturation    = 10  // the nearby uses of a term that give a passage half of the term's weight
	weakestMatch  = 0.1 // in prose, as a share of the best
)

// matches say how well each sentence matches a query, and how well the passage around it does.
type matches struct{ own, around []float64 }

func (m matches) addTerm(x *concordance, t term) {
	const k1, b = 1.2, 0.75 // BM25's
	if len(t.uses) == 0 {
		return
	}
	n, holders := float64(len(m.own)), 0.0
	counts := make([]float64, len(m.own))
	for _, u := range t.uses {
		if counts[u.sentence] == 0 {
			holders++
		}
		counts[u.sentence] += float64(u.kinship)
	}
	weight := t.weight * math.Log1p((n-holders+0.5)/(holders+0.5))
	meanLength := floats.Sum(x.lengths) / n
	for i, density := range x.spread(counts) {
		m.own[i] += weight * counts[i] / (counts[i] + k1*(1-b+b*x.lengths[i]/meanLength))
		m.around[i] += weight * density / (density + saturation)
	}
}

// addMeaning takes the result of nearness, which it overwrites.
func (m matches) addMeaning(x *concordance, near []float64) {
	if !x.isTranscript {
		floats.Add(m.own, normalize(near))
		floats.Add(m.around, normalize(x.spread(near)))
		return
	}
	// A short remark is near to many things, and the best passage matches in both ways.
	const ownWeight, floor, power = 0.3, 0.1, 1.5
	for i := range near {
		near[i] *= math.Sqrt(x.lengths[i])
	}
	floats.AddScaled(m.own, ownWeight, normalize(near))
	for i, around := range normalize(x.spread(near)) {
		m.around[i] = math.Sqrt((m.around[i] + floor) * math.Pow(around+floor, power))
	}
}

// addSpeakers serves a query that asks only what somebody said.
func (m matches) addSpeakers(x *concordance, asked question) {
	for i, speaker := range x.speakers {
		if m.own[i], m.around[i] = 0, 0; asked.speakers[speaker] {
			m.own[i], m.around[i] = x.lengths[i], 1
		}
	}
}

func (m matches) affinities(x *concordance, asked question) []float32 {
	const informative, scrapWeight = 8, 0.3 // content words
	scores := make([]float64, len(m.own))
	for i, own := range m.own {
		switch {
		case x.isTranscript:
			scores[i] = (1 + own) * math.Pow(m.around[i], passagePower) * math.Sqrt(min(1, (x.lengths[i]+1)/informative))
		case x.awaitsAnswer(i):
			scores[i] = own / 2 * m.around[i]
		case i > 0 && x.awaitsAnswer(i-1):
			// The question has the query's words, and the answer is what is wanted.
			scores[i] = max(own, m.own[i-1]) * m.around[i]
		case i > 0 && opensLeaning(x.speech[i]):
			// "It will cost 40 million" is about what the sentence before it names.
			scores[i] = max(own, m.own[i-1]/2) * m.around[i]
		default:
			scores[i] = own * m.around[i]
		}
		if asked.speakers[x.speakers[i]] {
			scores[i] *= speakerWeight
		}
		if scores[i] > 0 && x.isScrap(i) {
			scores[i] *= scrapWeight
		}
	}
	affinities := make([]float32, len(scores))
	for i, score := range normalize(scores) {
		if x.isTranscript || score >= weakestMatch {
			affinities[i] = float32(score)
		}
	}
	return affinities
}

// normalize divides values by the highest, if that is positive, and returns them.
func normalize(values []float64) []float64 {
	if top := floats.Max(values); top > 0 {
		for i := range values {
			values[i] /= top
		}
	}
	return values
}

// nearness returns by how much each sentence is closer in meaning to the query than most are.
func nearness(ctx context.Context, embedder Embedder, x *concordance, query string) ([]float64, error) {
	const (
		unrelated = 0.2  // a cosine that texts on different subjects reach
		unusual   = 1.75 // standard deviations above the document's mean
	)
	texts, places := []string{query}, []int{}
	for i, text := range x.speech {
		if x.lengths[i] > 0 {
			texts, places = append(texts, text), append(places, i)
		}
	}
	vectors, err := embedding.Units(ctx, embedder, texts)
	if err != nil {
		return nil, err
	}
	near := make([]float64, len(x.speech))
	for k, i := range places {
		if near[i], err = cosine(vectors[0], vectors[k+1]); err != nil {
			return nil, err
		}
	}
	mean, deviation := stat.PopMeanStdDev(near, nil)
	ordinary := max(unrelated, min(mean+unusual*deviation, 0.7*floats.Max(near)))
	for i := range near {
		near[i] = max(0, near[i]-ordinary)
	}
	return near, nil
}
