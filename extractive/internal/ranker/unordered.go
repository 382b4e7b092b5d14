package ranker

import (
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/text/canon"
)

// The columns of each input that speak of where a sentence stands. They are zero
// for a document whose order means nothing.
var (
	termPlaces  = []int{3, 4, 5, 6, 7}
	tokenPlaces = []int{
		termFeatures, termFeatures + 1, termFeatures + 3, termFeatures + 5, termFeatures + 7, termFeatures + 8,
	}
	sentencePlaces = []int{0, 1, 2, 3, 4, 5, 6, 12, 13, 14, 15}
	settingPlaces  = []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	setPlaces      = []int{setFeatures - 4, setFeatures - 3, setFeatures - 2, setFeatures - 1}
)

// Unordered reports whether the document's order means nothing.
func (r *Reading) Unordered() bool { return r.doc.Unordered }

func (r *Reading) hidePlaces(input vec.Matrix, columns []int) {
	for i := 0; r.doc.Unordered && i < input.Rows; i++ {
		for _, column := range columns {
			input.Row(i)[column] = 0
		}
	}
}

// readingOrder returns the indices of doc's sentences in the order in which the
// network reads them, or nil if that is their own.
func readingOrder(doc extractive.Document) []int {
	if !doc.Unordered {
		return nil
	}
	return canon.Order(len(doc.Sentences), func(i int) string { return doc.Sentences[i].Text })
}
