package rouge

import (
	"slices"

	"github.com/plumb/plumb/internal/compute/scratch"
)

// A Document scores extracts of one text against fixed references, for oracles
// and for training. It serves one goroutine at a time; [Document.Clone] makes one
// for another.
type Document struct {
	scorer  *Scorer
	length  int
	extract extractScorer
}

// An extractScorer is one of the three ways in which a Document can work.
type extractScorer interface {
	// tally returns the overlaps of an extract, which are valid until the next call.
	tally(indices []int) *tally
	// clone shares all that never changes.
	clone() extractScorer
}

// Prepare tokenizes a document and its references, once.
//
// When the metrics are among Rouge1, Rouge2 and RougeLsum, each sentence is
// reduced to what it shares with the references, and scoring an extract only adds
// that up. Other metrics, and very long texts, compare the stored tokens. Under a
// length limit, which may cut a sentence anywhere, each extract is read afresh.
func (s *Scorer) Prepare(sentences []string, references ...string) *Document {
	d := &Document{scorer: s, length: len(sentences)}
	if s.opts.MaxWords > 0 || s.opts.MaxBytes > 0 {
		d.extract = &rawExtracts{scorer: s, sentences: slices.Clone(sentences), references: slices.Clone(references)}
		return d
	}
	w := s.acquire()
	defer s.release(w)
	tokenized := &tokenizedExtracts{scorer: s}
	tokenized.references = w.readEach(references)
	tokenized.sentences = w.readEach(sentences)
	tokenized.vocabulary = w.vocabulary
	d.extract = tokenized
	if s.opts.Metrics&^defaultMetrics == 0 && digestBytes(tokenized) <= maxDigestBytes {
		d.extract = digest(tokenized, &w.finder)
	}
	return d
}

// Len returns the number of sentences.
func (d *Document) Len() int { return d.length }

// Clone returns a Document that shares d's tables and has its own buffers.
// It may be called while d is in use.
func (d *Document) Clone() *Document {
	return &Document{scorer: d.scorer, length: d.length, extract: d.extract.clone()}
}

// Score returns exactly what [Scorer.Score] gives for the chosen sentences, joined
// by line breaks in the order given. It allocates nothing once its buffers have
// grown, and panics if an index is out of range.
func (d *Document) Score(indices ...int) (scores Scores) {
	d.scorer.finish(&scores, d.tally(indices))
	return scores
}

// MeanF returns the mean of the F that Score gives for each of the Scorer's
// metrics. With the default ones, that is the usual reward of an extract.
func (d *Document) MeanF(indices ...int) float64 {
	s := d.scorer
	t := d.tally(indices)
	sum := 0.0
	for m := range s.opts.Metrics.each() {
		sum += s.result(t, m).F
	}
	return sum / float64(s.opts.Metrics.count())
}

// tally calls the concrete types, since through the interface indices would
// escape, and every caller would allocate them.
func (d *Document) tally(indices []int) *tally {
	switch e := d.extract.(type) {
	case *digestedExtracts:
		return e.tally(indices)
	case *tokenizedExtracts:
		return e.tally(indices)
	}
	return d.extract.(*rawExtracts).tally(indices)
}

// rawExtracts scores extracts from their strings.
type rawExtracts struct {
	scorer                *Scorer
	sentences, references []string

	parts  []string
	result tally
}

func (e *rawExtracts) clone() extractScorer {
	return &rawExtracts{scorer: e.scorer, sentences: e.sentences, references: e.references}
}

func (e *rawExtracts) tally(indices []int) *tally {
	e.parts = scratch.Sized(e.parts, len(indices))
	for i, index := range indices {
		e.parts[i] = e.sentences[index]
	}
	e.result = tally{}
	e.scorer.tally(&e.result, e.parts, e.references)
	return &e.result
}

// tokenizedExtracts scores extracts from their tokens.
type tokenizedExtracts struct {
	scorer                *Scorer
	sentences, references []text
	vocabulary            int

	matcher matcher
	joined  text
	result  tally
}

func (e *tokenizedExtracts) clone() extractScorer {
	return &tokenizedExtracts{
		scorer:     e.scorer,
		sentences:  e.sentences,
		references: e.references,
		vocabulary: e.vocabulary,
	}
}

func (e *tokenizedExtracts) tally(indices []int) *tally {
	joined := &e.joined
	joined.tokens = joined.tokens[:0]
	joined.sentences = joined.sentences[:0]
	for _, index := range indices {
		joined.tokens = append(joined.tokens, e.sentences[index].tokens...)
		joined.sentences = append(joined.sentences, e.sentences[index].sentences...)
	}
	e.result = tally{}
	for i := range e.references {
		e.matcher.compare(e.scorer, &e.result, e.vocabulary, joined, &e.references[i])
	}
	return &e.result
}
