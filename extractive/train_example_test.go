package extractive_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"

	"github.com/plumb/plumb/extractive"
)

// cueModel is a logistic regression on the first word of each sentence.
type cueModel struct {
	cues    map[string]int // a word's place among the weights; others share place 0
	weights extractive.Parameters
}

func (m *cueModel) place(s extractive.Sentence) int {
	first, _, _ := strings.Cut(s.Text, " ")
	return m.cues[first]
}

func (m *cueModel) Affinities(_ context.Context, doc extractive.Document) ([]float32, error) {
	return m.forward(doc), nil
}

func (m *cueModel) forward(doc extractive.Document) (affinities []float32) {
	for _, s := range doc.Sentences {
		logit := float64(m.weights.Values[m.place(s)])
		affinities = append(affinities, float32(1/(1+math.Exp(-logit))))
	}
	return affinities
}

func (m *cueModel) Parameters() []*extractive.Parameters {
	return []*extractive.Parameters{&m.weights}
}

func (m *cueModel) Learn(e *extractive.Episode) error {
	affinities := m.forward(e.Document)
	for i, slope := range e.Gradient(affinities) {
		a := affinities[i]
		m.weights.Gradient[m.place(e.Document.Sentences[i])] += slope * a * (1 - a)
	}
	return nil
}

func newCueModel(cues ...string) *cueModel {
	m := &cueModel{cues: map[string]int{}}
	for i, cue := range cues {
		m.cues[cue] = i + 1
	}
	m.weights.Values, m.weights.Gradient = make([]float32, len(cues)+1), make([]float32, len(cues)+1)
	return m
}

// A model of your own needs three methods to be trained.
func ExampleTrain() {
	ctx := context.Background()
	samples := []extractive.Sample{
		{Document: extractive.Split("We met at noon. Lunch was late. Overall, sales rose."), Reference: "Sales rose."},
		{Document: extractive.Split("We ran tests. Overall, the fix holds. Logs are kept."), Reference: "The fix holds."},
	}
	model := newCueModel("We", "Overall,")
	opts := extractive.TrainOptions{Sentences: 1, Auxiliary: extractive.KL, Rate: 0.1}
	if _, err := extractive.Train(ctx, model, samples, opts); err != nil {
		log.Fatal(err)
	}

	doc := extractive.Split("We walked the line. It rained. Overall, the track is sound.")
	summary, err := extractive.Summarize(ctx, model, doc, extractive.Options{Sentences: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output: Overall, the track is sound.
}
