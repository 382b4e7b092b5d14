package ranker

import (
	"math"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

// Features are scaled to about unit size, and counts are capped, so that a very
// long document looks like the longest that the network was trained on.
const (
	termFeatures     = 12
	tokenFeatures    = termFeatures + 20
	sentenceFeatures = 16

	countCap = 128
)

// A describer turns an article into the inputs of the network.
type describer struct {
	uses       []termUse // by term
	weight     []float32 // by term: tf-idf, of length 1 over the article
	lastHolder []int     // by term: 1 + the last sentence seen to hold it

	inHeading []*extractive.Section // by term: the last section whose heading was seen to hold it
}

type termUse struct {
	count, sentence int // so far, and the last
}

// terms describes how each term is spread over the article.
func (d *describer) terms(dst vec.Matrix, a *article) {
	d.weight = scratch.Sized(d.weight, len(a.terms))
	for i, t := range a.terms {
		d.weight[i] = (1 + ln(t.count)) * t.rarity
	}
	vec.Affine(d.weight, d.weight, 1/sqrt(vec.Dot(d.weight, d.weight)+1e-6), 0)

	sentences := float32(len(a.ends))
	for i, t := range a.terms {
		*(*[termFeatures]float32)(dst.Row(i)) = [...]float32{
			logCount(t.count - 1),
			indicator(t.count == 1),
			3 * float32(t.sentences) / (sentences + 2),
			logCount(t.early),
			logCount(t.first) - 1,
			indicator(t.first == 0),
			indicator(t.first < 3),
			float32(t.last-t.first) / sentences,
			t.rarity/3 - 1,
			10 * d.weight[i],
			logCount(t.letters) - 1,
			indicator(t.number),
		}
	}
}

// tokens describes each token by its term, its place and what repeats around it.
func (d *describer) tokens(dst, terms vec.Matrix, a *article) {
	d.uses = scratch.Zeroed(d.uses, len(a.terms))
	for s := range a.ends {
		from, to := a.span(s)
		bracketed, quoted := false, false
		for i := from; i < to; i++ {
			m, use := a.marks[i], &d.uses[a.term[i]]
			bracketed = m&opensBracket != 0 || bracketed && m&closesBracket == 0
			quoted = quoted != (m&quote != 0)
			pairs, pairSeen := repeats(a.pairs, a.pair[i], i)
			triples, tripleSeen := repeats(a.triples, a.triple[i], i)

			row := dst.Row(i)
			copy(row, terms.Row(int(a.term[i])))
			*(*[tokenFeatures - termFeatures]float32)(row[termFeatures:]) = [...]float32{
				indicator(use.count == 0),
				logCount(use.count),
				indicator(use.count > 0 && use.sentence == s),
				indicator(use.count > 0 && use.sentence == s-1),
				2 * logCount(pairs), indicator(pairSeen),
				2 * logCount(triples), indicator(tripleSeen),
				logCount(s) - 1,
				logCount(i-from) - 1,
				logCount(to-1-i) - 1,
				indicator(i == from),
				indicator(m&comma != 0), indicator(m&colon != 0), indicator(m&dash != 0), indicator(m&quote != 0),
				indicator(m&closesBracket != 0), indicator(m&endsQuestion != 0),
				indicator(bracketed), indicator(quoted),
			}
			use.count, use.sentence = use.count+1, s
		}
	}
}

// repeats returns how many other times the phrase that ends at a token occurs,
// and whether one of them is earlier.
func repeats(stats []phraseStats, id int32, token int) (others int, seen bool) {
	if id < 0 {
		return 0, false
	}
	return int(stats[id].count) - 1, int(stats[id].firstToken) < token
}

// sentences describes each sentence by its place, its length and how central it is.
func (d *describer) sentences(dst vec.Matrix, a *article) {
	d.lastHolder = scratch.Zeroed(d.lastHolder, len(a.terms))
	for s := range a.ends {
		// Each is a sum over the sentence's distinct terms.
		var squares, central, fresh, taken, ofFirst, ofPrevious float32
		from, to := a.span(s)
		for _, term := range a.term[from:to] {
			if d.lastHolder[term] == s+1 {
				continue
			}
			t, w := &a.terms[term], d.weight[term]
			squares += t.rarity * t.rarity
			central += t.rarity * w * indicator(t.sentences > 1)
			fresh += w * w * indicator(t.first == s)
			taken += w * w * indicator(t.first == s && t.last > s)
			ofFirst += t.rarity * t.rarity * indicator(t.first == 0)
			ofPrevious += t.rarity * t.rarity * indicator(s > 0 && d.lastHolder[term] == s)
			d.lastHolder[term] = s + 1
		}
		squares++ // a sentence may have no rare term
		*(*[sentenceFeatures]float32)(dst.Row(s)) = [...]float32{
			indicator(s == 0), indicator(s == 1), indicator(s == 2), indicator(s == 3),
			logCount(s) - 1,
			float32(s) / float32(len(a.ends)),
			indicator(s == len(a.ends)-1),
			2*logCount(len(a.ends)) - 3,
			2*logCount(to-from) - 3,
			float32(min(to-from, countCap)) / 25,
			logCount(len(a.word)/32) - 1.5,
			5 * central / sqrt(squares),
			4 * sqrt(fresh),
			4 * sqrt(taken),
			2 * ofFirst / squares,
			2 * ofPrevious / squares,
		}
	}
}

var logCounts = func() (table [countCap + 1]float32) {
	for n := range table {
		table[n] = ln(1+n) / 2
	}
	return table
}()

// logCount returns ln(1+n)/2, for n up to countCap.
func logCount(n int) float32 { return logCounts[min(n, countCap)] }

func ln(n int) float32       { return float32(math.Log(float64(n))) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func indicator(b bool) float32 {
	var n int32
	if b {
		n = 1
	}
	return float32(n)
}
