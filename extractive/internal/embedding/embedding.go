// Package embedding checks the vectors that an encoder gives, and reduces those
// of a vocabulary to the size that a network takes.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/plumb/plumb/internal/compute/vec"
)

// An Embedder is an extractive.Embedder.
type Embedder interface {
	Embed(ctx context.Context, texts []string) ([][]float32, error)
}

// Units embeds texts, and returns copies of length 1, or of 0 for a zero vector.
func Units(ctx context.Context, embedder Embedder, texts []string) ([][]float32, error) {
	vectors, err := embedder.Embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("extractive: the embedder gave %d vectors for %d texts", len(vectors), len(texts))
	}
	units := make([][]float32, len(vectors))
	for i, v := range vectors {
		squares := 0.0
		for _, x := range v {
			squares += float64(x) * float64(x)
		}
		if len(v) == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
			return nil, fmt.Errorf("extractive: the embedder gave %.40q a vector that is empty or not finite", texts[i])
		}
		if len(v) != len(vectors[0]) {
			return nil, Mismatch(vectors[0], v)
		}
		units[i] = make([]float32, len(v))
		for k := range v {
			units[i][k] = float32(float64(v[k]) / math.Sqrt(max(squares, math.SmallestNonzeroFloat64)))
		}
	}
	return units, nil
}

// Mismatch returns the error for two vectors of different lengths.
func Mismatch(a, b []float32) error {
	return fmt.Errorf("extractive: the embedder gave vectors of %d and of %d values", len(a), len(b))
}

// maxWidth bounds the covariance matrix, whose decomposition takes time cubic in it.
const maxWidth = 4096

// Principal returns a row for each word, of which there must be one: the first
// principal components of its unit vector. There are size columns, or as many as
// the vectors have values if that is fewer. The mean square of all values is 1.
func Principal(ctx context.Context, embedder Embedder, words []string, size int) (vec.Matrix, error) {
	units, err := Units(ctx, embedder, words)
	if err != nil {
		return vec.Matrix{}, err
	}
	width := len(units[0])
	if width > maxWidth {
		return vec.Matrix{}, fmt.Errorf("the embedder's vectors have %d values, and the limit is %d", width, maxWidth)
	}
	table := vec.Dense(len(words), width, slices.Concat(units...))
	center(table)
	axes, err := principalAxes(table, min(size, width))
	if err != nil {
		return vec.Matrix{}, err
	}
	var reduced vec.Matrix
	reduced.Resize(len(words), axes.Cols)
	vec.MatMul(reduced, table, axes)
	meanSquare := float64(vec.Dot(reduced.Data, reduced.Data)) / float64(len(reduced.Data))
	const rounding = 1e-12
	if meanSquare < rounding {
		return vec.Matrix{}, errors.New("the embedder gives every word of the vocabulary the same vector")
	}
	vec.Affine(reduced.Data, reduced.Data, float32(1/math.Sqrt(meanSquare)), 0)
	return reduced, nil
}

// center subtracts the mean row from each.
func center(table vec.Matrix) {
	mean := make([]float32, table.Cols)
	for i := range table.Rows {
		vec.Axpy(mean, 1/float32(table.Rows), table.Row(i))
	}
	for i := range table.Rows {
		vec.Sub(table.Row(i), table.Row(i), mean)
	}
}

// principalAxes returns as columns the n directions in which a centred table varies most.
func principalAxes(table vec.Matrix, n int) (axes vec.Matrix, err error) {
	width := table.Cols
	scatter := vec.Dense(width, width, make([]float32, width*width))
	vec.MatTMulAdd(scatter, table, table)
	wide := make([]float64, len(scatter.Data))
	for i, x := range scatter.Data {
		wide[i] = float64(x)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(width, wide), true) {
		return axes, errors.New("the principal components of the embedder's vectors could not be found")
	}
	var rising mat.Dense
	eigen.VectorsTo(&rising)
	axes.Resize(width, n)
	for i := range width {
		for k := range n {
			axes.Row(i)[k] = float32(rising.At(i, width-1-k))
		}
	}
	return axes, nil
}
