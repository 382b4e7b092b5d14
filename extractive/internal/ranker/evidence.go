package ranker

import (
	"math"

	"github.com/plumb/plumb/internal/compute/vec"
)

// LeadSize is how many sentences make the lead.
const LeadSize = 3

// LeadEvidence is what bears on whether a document's lead is enough. The first value is 1.
type LeadEvidence [8]float64

// LeadEvidence compares the lead with the model's own choice, and with its
// runners-up. There is none if the document has no words, no order, or nothing but a lead.
func (r *Reading) LeadEvidence() (e LeadEvidence, ok bool) {
	if len(r.word) == 0 || len(r.ends) <= LeadSize || r.doc.Unordered {
		return e, false
	}
	lead := []int{0, 1, 2}
	var triples ranking
	all := r.rankAll(LeadSize)
	triples.add(all.sets[:all.ofCandidates], all.scores[:all.ofCandidates])
	leadScore := r.rank([][]int{lead}).Data[0]
	expected := func(set []int) float64 {
		return math.Log(0.01 + float64(r.forecast.overlap(&r.article, set).reward(r.forecast.length)))
	}
	shares := r.tape.Matrix(1, len(r.ends)).Data
	vec.Softmax(shares, r.affinityLogits.Data)
	return LeadEvidence{
		1,
		float64(leadScore - triples.scores[triples.best]),
		float64(leadScore - vec.Sum(triples.scores)/float32(len(triples.scores))),
		expected(lead) + 1,
		expected(triples.sets[triples.best]) + 1,
		math.Log(0.01+float64(vec.Sum(shares[:LeadSize]))) + 1,
		float64(2*logCount(len(r.doc.Sentences)) - 3),
		float64(r.logLength.Data[0]),
	}, true
}
