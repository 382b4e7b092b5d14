package news_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/anytext"
	"github.com/plumb/plumb/extractive/news"
)

func article() string {
	text, err := os.ReadFile("testdata/ferry.txt")
	if err != nil {
		log.Fatal(err)
	}
	return string(text)
}

func ExampleSummarize() {
	summary, err := news.Summarize(context.Background(), article(), extractive.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	fmt.Println("the lead would do:", summary.LeadEnough > 0.5)
	// Output:
	// The ferry between Port Ellery and Skarra Island will close for six months from October, the harbour authority announced on Tuesday.
	// Engineers found that the steel piles under the landing stage have lost a third of their thickness to rust.
	// The repairs will cost £4.2 million.
	// the lead would do: false
}

func ExampleSummarize_wordBudget() {
	summary, err := news.Summarize(context.Background(), article(), extractive.Options{Words: 45})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output:
	// The ferry between Port Ellery and Skarra Island will close for six months from October, the harbour authority announced on Tuesday.
	// Engineers found that the steel piles under the landing stage have lost a third of their thickness to rust.
}

// Text in another language is refused, and package anytext takes it.
func ExampleSummarize_otherLanguages() {
	ctx := context.Background()
	text := `Es war ein kühler Morgen. Die Fähre zur Insel bleibt ab Oktober wegen einer Reparatur geschlossen.
Die Reparatur kostet Millionen. Viele auf der Insel brauchen die Fähre täglich. Im Oktober soll ein Boot aushelfen.`
	opts := extractive.Options{Sentences: 1}

	summary, err := news.Summarize(ctx, text, opts)
	if errors.Is(err, news.ErrLanguage) {
		fmt.Println("not English")
		summary.Summary, err = extractive.Summarize(ctx, anytext.Default(), extractive.Split(text), opts)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Text)
	// Output:
	// not English
	// Die Fähre zur Insel bleibt ab Oktober wegen einer Reparatur geschlossen.
}

// Tickets whose summary is the line that says what was done.
func ExampleTrain() {
	ticket := func(n int) extractive.Sample {
		fix := fmt.Sprintf("We replaced part %d.", n)
		lines := []string{"A customer called.", "The unit was noisy.", "It is under warranty."}
		lines = append(lines[:n%4:n%4], append([]string{fix}, lines[n%4:]...)...)
		return extractive.Sample{Document: extractive.FromSentences(lines), Reference: fix}
	}
	var samples []extractive.Sample
	for n := range 60 {
		samples = append(samples, ticket(n))
	}

	ctx := context.Background()
	model, report, err := news.Train(ctx, samples, news.TrainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	summary, err := model.Summarize(ctx, ticket(402).Document, extractive.Options{Sentences: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Trained, "trained,", report.HeldOut, "held out")
	fmt.Println(summary.Text)
	// Output:
	// 54 trained, 6 held out
	// We replaced part 402.
}
