package extractive

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/text/words"
)

// TextRank is the Policy of Mihalcea and Tarau (2004): PageRank over a graph in
// which two sentences are joined by the number of words they share, divided by
// the sum of the logarithms of their lengths. (Here lengths are counted from 2,
// so that a sentence of one word has a logarithm above 0.)
//
// It needs no training, knows no language and ignores position. The graph is
// never built: time and memory are linear in the document.
type TextRank struct{}

// Affinities returns each sentence's rank, divided by the highest.
func (TextRank) Affinities(ctx context.Context, doc Document) ([]float32, error) {
	index, lengths := invert(doc)
	logs := make([]float64, len(lengths))
	for i, n := range lengths {
		logs[i] = math.Log(float64(max(n, 2)))
	}
	for _, postings := range index {
		slices.SortStableFunc(postings, func(a, b posting) int {
			return cmp.Compare(lengths[a.sentence], lengths[b.sentence])
		})
	}
	// Sentences of one length weigh alike, so each word's sentences are summed by length first.
	type group struct {
		log, sum float64
		end      int
	}
	var groups []group
	return pageRank(ctx, len(lengths), func(dst, x []float64) {
		for _, postings := range index {
			if len(postings) == 1 {
				continue
			}
			groups = groups[:0]
			for i, p := range postings {
				if i == 0 || logs[p.sentence] != groups[len(groups)-1].log {
					groups = append(groups, group{log: logs[p.sentence]})
				}
				g := &groups[len(groups)-1]
				g.sum, g.end = g.sum+x[p.sentence], i+1
			}
			start := 0
			for _, g := range groups {
				total := 0.0
				for _, other := range groups {
					total += other.sum / (g.log + other.log)
				}
				for _, p := range postings[start:g.end] {
					dst[p.sentence] += total - x[p.sentence]/(2*g.log)
				}
				start = g.end
			}
		}
	})
}

// LexRank is the continuous LexRank of Erkan and Radev (2004): PageRank over a
// graph in which two sentences are joined by the cosine of their tf-idf vectors.
// Inverse frequencies come from the document's own sentences, as ln(1 + N/n).
//
// It needs no training, knows no language and ignores position. The graph is
// never built: time and memory are linear in the document.
type LexRank struct{}

// Affinities returns each sentence's rank, divided by the highest.
func (LexRank) Affinities(ctx context.Context, doc Document) ([]float32, error) {
	index, _ := invert(doc)
	squares := make([]float64, len(doc.Sentences))
	for _, postings := range index {
		idf := math.Log1p(float64(len(squares)) / float64(len(postings)))
		for i := range postings {
			p := &postings[i]
			p.weight *= idf
			squares[p.sentence] += p.weight * p.weight
		}
	}
	for _, postings := range index {
		for i, p := range postings {
			postings[i].weight /= math.Sqrt(squares[p.sentence])
		}
	}
	return pageRank(ctx, len(squares), func(dst, x []float64) {
		for _, postings := range index {
			if len(postings) == 1 {
				continue
			}
			total := 0.0
			for _, p := range postings {
				total += p.weight * x[p.sentence]
			}
			for _, p := range postings {
				dst[p.sentence] += p.weight * (total - p.weight*x[p.sentence])
			}
		}
	})
}

// A posting is the weight of a word in one sentence.
type posting struct {
	sentence int
	weight   float64
}

// invert returns, for each distinct word, the sentences that hold it and how
// often, and for each sentence its length in words.
func invert(doc Document) (index [][]posting, lengths []int) {
	var scanner words.Scanner
	ids := map[string]int{}
	lengths = make([]int, len(doc.Sentences))
	for i, s := range doc.Sentences {
		for scanner.Reset(s.Text); scanner.Next(); lengths[i]++ {
			id, seen := ids[string(scanner.Bytes())]
			if !seen {
				id = len(index)
				ids[scanner.String()], index = id, append(index, nil)
			}
			if last := len(index[id]) - 1; last >= 0 && index[id][last].sentence == i {
				index[id][last].weight++
			} else {
				index[id] = append(index[id], posting{sentence: i, weight: 1})
			}
		}
	}
	return index, lengths
}

// pageRank ranks the n nodes of an undirected graph without loops, scaled so
// that the best has 1. addProduct adds the product of the weight matrix and x to dst.
func pageRank(ctx context.Context, n int, addProduct func(dst, x []float64)) ([]float32, error) {
	const (
		damping   = 0.85
		tolerance = 1e-6
		maxSteps  = 100 // damping^100 is below the tolerance
	)
	if n == 0 {
		return []float32{}, nil
	}
	rank, degree := slices.Repeat([]float64{1}, n), make([]float64, n)
	addProduct(degree, rank)
	share, inflow := make([]float64, n), make([]float64, n)
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, d := range degree {
			if d > 0 {
				share[i] = rank[i] / d
			}
		}
		clear(inflow)
		addProduct(inflow, share)
		change := 0.0
		for i, in := range inflow {
			next := 1 - damping + damping*in
			change, rank[i] = max(change, math.Abs(next-rank[i])), next
		}
		if change < tolerance {
			break
		}
	}
	affinities, best := make([]float32, n), slices.Max(rank)
	for i, r := range rank {
		affinities[i] = float32(r / best)
	}
	return affinities, nil
}
