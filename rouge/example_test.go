package rouge_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/plumb/plumb/rouge"
)

func Example() {
	scorer, err := rouge.New(rouge.Options{Stem: true})
	if err != nil {
		log.Fatal(err)
	}
	scores := scorer.Score("The mason checked the walls.", "A mason checks the north wall.")
	fmt.Printf("%.3f %.3f %.3f\n", scores.Rouge1.F, scores.Rouge2.F, scores.RougeLsum.F)
	// Output: 0.727 0.444 0.727
}

// Most published figures on news are those of ROUGE-1.5.5 with stemming.
func Example_perl() {
	scorer, err := rouge.New(rouge.Options{Profile: rouge.Perl, Stem: true, Metrics: rouge.Rouge1 | rouge.RougeSU})
	if err != nil {
		log.Fatal(err)
	}
	scores := scorer.Score("the children went home early", "the child goes home")
	fmt.Printf("%+v\n%+v\n", scores.Rouge1, scores.RougeSU)
	// Output:
	// {Precision:0.8 Recall:1 F:0.88889}
	// {Precision:0.64286 Recall:1 F:0.78261}
}

func Example_tokenizer() {
	byComma := func(line string) []string { return strings.Split(line, ", ") }
	scorer, err := rouge.New(rouge.Options{Tokenizer: byComma})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scorer.Score("plumb line, trowel", "plumb bob, trowel").Rouge1.F)
	// Output: 0.5
}

var (
	references = []string{"The bridge reopens on Monday.", "Rain is due in the north.", "The bakery has sold out.",
		"Two elms were felled."}
	oldSystem = []string{"A bridge was closed.", "The north is wet.", "Bread is popular.", "Trees were felled."}
	newSystem = []string{
		"The bridge reopens Monday.", "Rain is due up north.", "The bakery sold out.", "Elms were felled.",
	}
)

func scoreAll(scorer *rouge.Scorer, candidates []string) []rouge.Scores {
	items := make([]rouge.Scores, len(candidates))
	for i, candidate := range candidates {
		items[i] = scorer.Score(candidate, references[i])
	}
	return items
}

func ExampleTotal() {
	scorer, err := rouge.New(rouge.Options{Profile: rouge.Google})
	if err != nil {
		log.Fatal(err)
	}
	var total rouge.Total
	for i, candidate := range newSystem {
		total.Add(scorer.Score(candidate, references[i]))
	}
	fmt.Printf("%.3f %s\n", total.Mean().Rouge1.F, scorer.Signature())
	// Output: 0.841 ROUGE|profile:google|stem:no|refs:best-f|version:plumb-1
}

func ExampleScorer_Interval() {
	scorer, err := rouge.New(rouge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	interval, err := scorer.Interval(scoreAll(scorer, newSystem), rouge.Bootstrap{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f (%.2f to %.2f)\n", interval.Mid.Rouge1.F, interval.Low.Rouge1.F, interval.High.Rouge1.F)
	// Output: 0.84 (0.77 to 0.89)
}

func ExampleScorer_Compare() {
	scorer, err := rouge.New(rouge.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, err := scorer.Compare(scoreAll(scorer, oldSystem), scoreAll(scorer, newSystem), rouge.Bootstrap{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+.2f, p = %.3f\n", c.Difference.Rouge1.F, c.P.Rouge1.F)
	// Output: +0.49, p = 0.001
}

func ExampleScorer_Prepare() {
	scorer, err := rouge.New(rouge.Options{Stem: true})
	if err != nil {
		log.Fatal(err)
	}
	doc := scorer.Prepare([]string{
		"The council met on Friday.",
		"It voted to repair the old bridge.",
		"Work starts in May.",
	}, "The old bridge will be repaired.\nWork starts in May.")
	fmt.Printf("%.2f %.2f\n", doc.MeanF(0, 1), doc.MeanF(1, 2))
	// Output: 0.28 0.65
}

func ExampleScorer_Tokens() {
	scorer, err := rouge.New(rouge.Options{Stem: true, StopWords: rouge.SMARTStopWords()})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(scorer.Tokens("The masons were re-pointing Café 北京"))
	// Output: [mason point café 北 京]
}
