package extractive

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/plumb/plumb/internal/text/words"
)

// ErrNoMatch is wrapped by the error of a [Query] on which nothing in the document bears.
var ErrNoMatch = errors.New("extractive: nothing in the text matches the query")

// A Query is the Policy that prefers the sentences that bear on a question or a
// few key words. A sentence counts for more where the passage around it matches too.
// A heading, a clause's title or an interviewer's question counts for the text under it.
// Where a good match is too long for the limit, [Summarize] takes its best clauses.
//
// In a transcript, whose turns begin with a name and a colon, the passage counts
// for most, since people name a subject once and then talk about it. So does a
// speaker whom the query names.
//
// Alone a Query goes by shared words, in any of their forms and as parts of other words,
// with the weights of BM25. It takes time linear in the document for each word of the
// query, of which there may be 1,000.
type Query struct {
	Text string
	// Embedder, if set, adds matches by meaning, and across languages if it knows them.
	Embedder Embedder
}

// Role returns [Answerer].
func (Query) Role() Role { return Answerer }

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
	x, err := newConcordance(ctx, doc)
	if err != nil {
		return nil, err
	}
	asked := x.question(q.Text)
	m, err := matchesOf(ctx, x, asked)
	if err != nil {
		return nil, err
	}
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

// matchWeights say how the uses of a query's terms add up.
type matchWeights struct {
	k1, b        float64 // BM25's
	pair         float64 // of two of the query's words in a row
	saturation   float64 // the nearby uses of a term that give a passage half of the term's weight
	reach        float64 // the content words over which a match fades to 1/e
	acrossBlocks float64 // how much of a match carries over into the next block
	previous     float64 // of a term that a matching sentence lacks, and the one before it has
}

// These were chosen on the first half of XQuAD's articles, and on that of QMSum's validation set.
var (
	proseWeights = matchWeights{
		k1: 0.7, b: 0.9, pair: 0.2, saturation: 3, reach: 120, acrossBlocks: 0.3, previous: 0.15,
	}
	speechWeights = matchWeights{k1: 1.2, b: 0.75, pair: 0.5, saturation: 10, reach: 220, acrossBlocks: 1}
)

// matches say, by sentence, how well it matches a query, how much the sentence before it
// adds to that, and how well the passage around it matches.
type matches struct{ own, previous, around []float64 }

func matchesOf(ctx context.Context, x *concordance, asked question) (matches, error) {
	n := len(x.lengths)
	m := matches{make([]float64, n), make([]float64, n), make([]float64, n)}
	for _, t := range asked.terms {
		if err := ctx.Err(); err != nil {
			return m, err
		}
		m.addTerm(x, t)
	}
	for i, own := range m.own {
		if own > 0 {
			m.own[i] += m.previous[i]
		}
	}
	normalize(m.own)
	normalize(m.around)
	return m, nil
}

func (m matches) addTerm(x *concordance, t term) {
	if len(t.uses) == 0 && len(t.headings) == 0 {
		return
	}
	counts := make([]float64, len(m.own))
	for _, u := range t.uses {
		counts[u.sentence] += float64(u.kinship)
	}
	headed := t.headed(len(m.own))
	n, holders := float64(len(m.own)), 0.0
	for i := range counts {
		holders += min(1, max(counts[i], headed[i]))
	}
	weight := t.weight * math.Log1p((n-holders+0.5)/(holders+0.5))
	meanLength := max(floats.Sum(x.lengths), 1) / n
	w, sentences := x.weights, x.doc.Sentences
	for i, density := range x.spread(counts) {
		inSentence := counts[i] / (counts[i] + w.k1*(1-w.b+w.b*x.lengths[i]/meanLength))
		m.own[i] += weight * either(inSentence, headed[i])
		m.around[i] += weight * either(density/(density+w.saturation), headed[i])
		if counts[i] == 0 && i > 0 && sentences[i].Block == sentences[i-1].Block && !x.doc.Unordered {
			m.previous[i] += weight * w.previous * min(1, counts[i-1])
		}
	}
}

// either joins two strengths of match from 0 to 1, as chances that are independent.
func either(a, b float64) float64 { return a + b - a*b }

// strength returns how far the heading counts for sentence i. The first sentence
// under it gains more than by a use of its own, and later ones less.
func (s scope) strength(i int) float64 { return 0.5 + 0.35/float64(1+i-s.start) }

// headed returns how far headings lend the term to each of n sentences.
func (t term) headed(n int) []float64 {
	strengths := make([]float64, n)
	for _, h := range t.headings {
		for i := h.start; i < h.end; i++ {
			strengths[i] = max(strengths[i], float64(h.kinship)*h.strength(i))
		}
	}
	return strengths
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
		m.own[i], m.around[i] = 0, 0
		if asked.speakers[speaker] {
			m.own[i], m.around[i] = x.lengths[i], 1
		}
	}
}

func (m matches) affinities(x *concordance, asked question) []float32 {
	const weakest = 0.05 // match in prose, as a share of the best
	scores := make([]float64, len(m.own))
	for i := range scores {
		if x.isTranscript {
			scores[i] = m.ofSpeech(x, i, asked)
		} else {
			scores[i] = m.ofProse(x, i)
		}
	}
	affinities := make([]float32, len(scores))
	for i, score := range normalize(scores) {
		if x.isTranscript || score >= weakest {
			affinities[i] = float32(score)
		}
	}
	return affinities
}

// ofSpeech scores a sentence of a transcript, where people name a subject once and then talk about it.
func (m matches) ofSpeech(x *concordance, i int, asked question) float64 {
	const (
		passagePower  = 10
		informative   = 8 // content words
		speakerWeight = 3 // of a speaker whom the query names
		scrapWeight   = 0.3
	)
	score := (1 + m.own[i]) * math.Pow(m.around[i], passagePower) * math.Sqrt(min(1, (x.lengths[i]+1)/informative))
	if asked.speakers[x.speakers[i]] {
		score *= speakerWeight
	}
	if score > 0 && x.saysNothing(x.speech[i]) {
		score *= scrapWeight
	}
	return score
}

func (m matches) ofProse(x *concordance, i int) float64 {
	const labelWeight = 0.3
	own := m.own[i]
	switch {
	case own > 0 && x.isLabel(i):
		own *= labelWeight // it has the query's words, and what follows it is wanted
	case i > 0 && !x.doc.Unordered && leaningOf(x.speech[i]) != standsAlone:
		// "It will cost 40 million" is about what the sentence before it names.
		own = max(own, m.own[i-1]/2)
	}
	return own * m.around[i]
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
		unrelated = 0.17 // a closeness that texts on different subjects reach
		unusual   = 1.75 // standard deviations above the document's mean
	)
	var texts []string
	var places []int
	for i, text := range x.speech {
		if x.lengths[i] > 0 {
			texts = append(texts, text)
			places = append(places, i)
		}
	}
	for _, s := range x.scopes {
		texts = append(texts, s.heading)
	}
	found, err := closeness(ctx, embedder, query, texts)
	if err != nil {
		return nil, err
	}
	near := make([]float64, len(x.speech))
	for k, i := range places {
		near[i] = found[k]
	}
	mean, deviation := stat.PopMeanStdDev(near, nil)
	ordinary := max(unrelated, min(mean+unusual*deviation, 0.7*floats.Max(near)))
	for i := range near {
		near[i] = max(0, near[i]-ordinary)
	}
	// A heading lends its meaning as it does its words.
	for k, s := range x.scopes {
		for i := s.start; i < s.end; i++ {
			near[i] = max(near[i], (found[len(places)+k]-ordinary)*s.strength(i))
		}
	}
	return near, nil
}
