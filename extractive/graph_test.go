package extractive

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/plumb/plumb/internal/text/words"
)

// solveRanks builds the whole graph and solves PageRank's linear system.
func solveRanks(t *testing.T, n int, weight func(i, j int) float64) []float64 {
	t.Helper()
	system := mat.NewDense(n, n, nil)
	for j := range n {
		column := make([]float64, n)
		for i := range n {
			if i != j {
				column[i] = weight(i, j)
			}
		}
		if degree := floats.Sum(column); degree > 0 {
			floats.Scale(-0.85/degree, column)
		}
		column[j] = 1
		system.SetCol(j, column)
	}
	ranks := make([]float64, n)
	if err := mat.NewVecDense(n, ranks).SolveVec(system, mat.NewVecDense(n, slices.Repeat([]float64{0.15}, n))); err != nil {
		t.Fatal(err)
	}
	floats.Scale(1/floats.Max(ranks), ranks)
	return ranks
}

func TestGraphPoliciesEqualTheDenseSolution(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 50 {
		doc := babble(rng, 1+rng.IntN(20)).Document
		n := len(doc.Sentences)
		counts, logs, spread := make([]map[string]float64, n), make([]float64, n), map[string]float64{}
		for i, s := range doc.Sentences {
			counts[i], logs[i] = map[string]float64{}, math.Log(max(2, float64(words.Count(s.Text))))
			for _, w := range words.Split(s.Text) {
				if counts[i][w]++; counts[i][w] == 1 {
					spread[w]++
				}
			}
		}
		dot := func(i, j int) (sum float64) {
			for w, count := range counts[i] {
				sum += count * counts[j][w] * math.Pow(math.Log(1+float64(n)/spread[w]), 2)
			}
			return sum
		}
		for policy, weight := range map[Policy]func(i, j int) float64{
			LexRank{}: func(i, j int) float64 { return dot(i, j) / math.Sqrt(dot(i, i)*dot(j, j)+1e-30) },
			TextRank{}: func(i, j int) (shared float64) {
				for w := range counts[i] {
					shared += min(1, counts[j][w])
				}
				return shared / (logs[i] + logs[j])
			},
		} {
			got, err := policy.Affinities(t.Context(), doc)
			near := func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-4 }
			if want := solveRanks(t, n, weight); err != nil || !slices.EqualFunc(got, want, near) {
				t.Fatalf("%T of %+v: got %v, %v; want %v", policy, doc, got, err, want)
			}
		}
	}
}
