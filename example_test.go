package plumb_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/document"
)

// A name on the hub, such as "google-t5/t5-small", serves as well as this folder.
const captionModel = "examples/debias/model"

func ExampleOpen() {
	ctx := context.Background()
	model, err := plumb.Open(ctx, captionModel, plumb.Width(4))
	if err != nil {
		log.Fatal(err)
	}
	result, err := model.Generate(ctx, "Two men are playing football.")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text)
	// Output: Zwei Männer spielen Football.
}

func ExampleGenerator_GenerateAll() {
	ctx := context.Background()
	model, err := plumb.Open(ctx, captionModel)
	if err != nil {
		log.Fatal(err)
	}
	texts := []string{"A woman sings.", strings.Repeat("far ", 999), "Two dogs play."}
	for result, err := range model.GenerateAll(ctx, slices.Values(texts)) {
		fmt.Println(result.Text, err != nil)
	}
	// Output:
	// Eine Frau singt. false
	//  true
	// Zwei Hunde spielen. false
}

func ExampleGenerator_Rank() {
	ctx := context.Background()
	model, err := plumb.Open(ctx, captionModel)
	if err != nil {
		log.Fatal(err)
	}
	best, err := model.Rank(ctx, "A woman sings.", []string{"Ein Mann singt.", "Eine Frau singt."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %.2f\n", best.Text, best.Share)
	// Output: Eine Frau singt. 1.00
}

func ExampleGenerator_Translate() {
	ctx := context.Background()
	model, err := plumb.Open(ctx, captionModel)
	if err != nil {
		log.Fatal(err)
	}
	translation, err := model.Translate(ctx, "- [A woman](singer.jpg) sings. Two dogs play.", plumb.Format(document.Markdown))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(translation.Text)
	// Output: - [Eine Frau](singer.jpg) singt. Zwei Hunde spielen.
}

// A counter goes on counting from its input. Token 0 is its end.
type counter struct{}

var numbers = []string{"", "one", "two", "three", "four"}

func (counter) Info() plumb.ModelInfo {
	return plumb.ModelInfo{Vocab: len(numbers), Search: beam.Options{EOS: []int{0}}}
}

func (counter) Encode(text string) (tokens []int) {
	for word := range strings.FieldsSeq(text) {
		if token := slices.Index(numbers, word); token > 0 {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func (counter) Decode(tokens []int) string {
	var words []string
	for _, token := range tokens {
		words = append(words, numbers[token])
	}
	return strings.Join(words, " ")
}

func (counter) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
		logits := make([]float32, len(rows)*len(numbers))
		for i, row := range rows {
			logits[i*len(numbers)+next(row.Tokens)] = 9
		}
		return logits, nil
	}), inputs, nil
}

func next(tokens []int) int {
	if len(tokens) == 0 {
		return 1
	}
	return (tokens[len(tokens)-1] + 1) % len(numbers)
}

func ExampleNew() {
	model, err := plumb.New(counter{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := model.Generate(context.Background(), "one, or rather two")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Text, result.Warnings)
	// Output: three four [the model cannot read "one,", "or", "rather" in the input]
}
