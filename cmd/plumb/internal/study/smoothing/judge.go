package smoothing

import (
	"slices"
	"strings"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	splitter "github.com/plumb/plumb/internal/text/sentence"
	"github.com/plumb/plumb/rouge"
)

// A judge scores the sampling study's outputs, and finds their consensus: as
// translations by BLEU and chrF, or as summaries by the mean F of ROUGE-1, 2 and Lsum.
type judge struct {
	bleuScorer *bleu.Scorer
	chrF       *bleu.ChrF
	rouge      *rouge.Scorer // nil for translations
	agreement  *rouge.Scorer
}

func newJudge(b *bleu.Scorer, summaries bool) (j *judge, err error) {
	j = &judge{bleuScorer: b}
	if !summaries {
		j.chrF, err = bleu.NewChrF(bleu.ChrFOptions{})
		return j, err
	}
	j.rouge, err = rouge.New(rouge.Options{Stem: true})
	if err != nil {
		return nil, err
	}
	j.agreement, err = rouge.New(rouge.Options{})
	return j, err
}

func (j *judge) describe() string {
	if j.rouge != nil {
		return "Scores are the mean F of ROUGE-1, 2 and Lsum, `" + j.rouge.Signature() + "`. " +
			"Consensus is by the same mean, unstemmed."
	}
	return "Scores are BLEU, `" + j.bleuScorer.Signature(bleu.Stats{References: 1}) + "`. Consensus is by chrF."
}

func meanRouge(s rouge.Scores) float64 { return 100 * (s.Rouge1.F + s.Rouge2.F + s.RougeLsum.F) / 3 }

// inLines gives each sentence a line, as ROUGE-Lsum wants.
func inLines(text string) string {
	var lines []string
	for _, span := range splitter.Split(text) {
		lines = append(lines, text[span.Start:span.End])
	}
	return strings.Join(lines, "\n")
}

// consensus returns the text that agrees most with all, the first among equals.
func (j *judge) consensus(texts []string) string {
	var utility func(candidate, reference int) float64
	if j.rouge == nil {
		utility = j.chrF.Pairwise(texts)
	} else {
		scores := j.agreement.Pairwise(texts)
		utility = func(candidate, reference int) float64 { return meanRouge(scores(candidate, reference)) }
	}
	sums := make([]float64, len(texts))
	for candidate := range texts {
		for reference := range texts {
			sums[candidate] += utility(candidate, reference)
		}
	}
	return texts[slices.Index(sums, slices.Max(sums))]
}

// marks are the scores of each source's outputs, pooled where it has several.
type marks struct {
	stats []bleu.Stats
	means []float64
}

func (j *judge) mark(sentences []sentence, outputs [][]string) (m marks) {
	for i, texts := range outputs {
		var stats bleu.Stats
		mean := 0.0
		for _, text := range texts {
			if j.rouge == nil {
				stats.Add(j.bleuScorer.Stats(text, sentences[i].Reference))
			} else {
				mean += meanRouge(j.rouge.Score(inLines(text), inLines(sentences[i].Reference))) / float64(len(texts))
			}
		}
		m.stats, m.means = append(m.stats, stats), append(m.means, mean)
	}
	return m
}

func (j *judge) total(sentences []sentence, outputs [][]string) (score float64) {
	m := j.mark(sentences, outputs)
	var total bleu.Stats
	for i := range outputs {
		total.Add(m.stats[i])
		score += m.means[i] / float64(len(outputs))
	}
	if j.rouge == nil {
		return j.bleuScorer.Corpus(total).BLEU
	}
	return score
}

// gain estimates by how much m beats a baseline, by a paired bootstrap over the sources.
func (j *judge) gain(baseline, m marks) (bootstrap.Estimate, error) {
	if j.rouge == nil {
		c, err := j.bleuScorer.Compare(baseline.stats, m.stats, bleu.Bootstrap{})
		return bootstrap.Estimate{Value: c.Difference, Low: c.Low, High: c.High, P: c.P}, err
	}
	differences := slices.Clone(m.means)
	for i := range differences {
		differences[i] -= baseline.means[i]
	}
	return bootstrap.Mean(differences, bootstrap.Options{})
}

func (j *judge) interval(m marks) (bootstrap.Estimate, error) {
	if j.rouge != nil {
		return bootstrap.Mean(m.means, bootstrap.Options{})
	}
	var total bleu.Stats
	for _, stats := range m.stats {
		total.Add(stats)
	}
	i, err := j.bleuScorer.Interval(m.stats, bleu.Bootstrap{})
	return bootstrap.Estimate{Value: j.bleuScorer.Corpus(total).BLEU, Low: i.Low, High: i.High}, err
}
