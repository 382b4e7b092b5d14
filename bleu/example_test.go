package bleu_test

import (
	"fmt"
	"log"

	"github.com/plumb/plumb/bleu"
)

var (
	references = []string{
		"The bridge reopens on Monday.", "Rain is due in the north.", "The bakery has sold out of bread.",
	}
	oldSystem = []string{"The bridge opens again Monday.", "It will rain in the north.", "The baker has no bread."}
	newSystem = []string{"The bridge reopens on Monday.", "Rain is expected in the north.", "The bakery has sold out."}
)

func Example() {
	scorer, err := bleu.New(bleu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var total bleu.Stats
	for i, candidate := range newSystem {
		total.Add(scorer.Stats(candidate, references[i]))
	}
	score := scorer.Corpus(total)
	fmt.Printf("BLEU %.2f, length ratio %.3f\n", score.BLEU, score.LengthRatio)
	fmt.Println(scorer.Signature(total))
	// Output:
	// BLEU 67.68, length ratio 0.905
	// BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:plumb-1
}

func ExampleScorer_Score() {
	scorer, err := bleu.New(bleu.Options{Tokenizer: bleu.TokenizeZh})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", scorer.Score("石匠检查了墙。", "石匠检查了北墙。", "泥瓦匠查看了墙。").BLEU)
	// Output: 68.94
}

func statsOf(scorer *bleu.Scorer, candidates []string) []bleu.Stats {
	items := make([]bleu.Stats, len(candidates))
	for i, candidate := range candidates {
		items[i] = scorer.Stats(candidate, references[i])
	}
	return items
}

func ExampleScorer_Interval() {
	scorer, err := bleu.New(bleu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	interval, err := scorer.Interval(statsOf(scorer, newSystem), bleu.Bootstrap{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f (%.0f to %.0f)\n", interval.Mid, interval.Low, interval.High)
	// Output: 68 (49 to 100)
}

func ExampleScorer_Compare() {
	scorer, err := bleu.New(bleu.Options{})
	if err != nil {
		log.Fatal(err)
	}
	c, err := scorer.Compare(statsOf(scorer, oldSystem), statsOf(scorer, newSystem), bleu.Bootstrap{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+.0f, p = %.3f\n", c.Difference, c.P)
	// Output: +46, p = 0.001
}

func ExampleChrF() {
	chrFPlusPlus, err := bleu.NewChrF(bleu.ChrFOptions{WordOrder: 2})
	if err != nil {
		log.Fatal(err)
	}
	var total bleu.ChrFStats
	for i, candidate := range newSystem {
		total.Add(chrFPlusPlus.Stats(candidate, references[i]))
	}
	fmt.Printf("%.2f\n%s\n", chrFPlusPlus.Corpus(total), chrFPlusPlus.Signature(total))
	// Output:
	// 80.10
	// chrF2++|nrefs:1|case:mixed|eff:yes|nc:6|nw:2|space:no|version:plumb-1
}
