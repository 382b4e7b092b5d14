package document_test

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/plumb/plumb/document"
)

func ExampleDocument_Replace() {
	doc, err := document.Parse("# Setup\n\n1. Run `make` in [the folder](src/).\n", document.Markdown)
	if err != nil {
		log.Fatal(err)
	}
	err = doc.Replace(os.Stdout, func(run int) []document.Part {
		parts := slices.Clone(doc.Runs[run].Parts)
		for i, p := range parts {
			if p.Kind == document.Prose {
				parts[i] = document.Part{Kind: document.Prose, Text: strings.ToUpper(p.Text)}
			}
		}
		return parts
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// # SETUP
	//
	// 1. RUN `make` IN [THE FOLDER](src/).
}

func ExampleDocument_Rewrite() {
	doc, err := document.Parse(`<html lang="en"><p>Boats <img alt="A ferry" src="ferry.png"></p>`, document.HTML)
	if err != nil {
		log.Fatal(err)
	}
	german := map[string]string{"Boats": "Boote", "A ferry": "Eine Fähre"}
	runs := make([][]document.Part, len(doc.Runs))
	for i, run := range doc.Runs {
		runs[i] = []document.Part{{Kind: document.Prose, Text: german[run.Text]}}
	}
	out, err := doc.Rewrite(runs, document.Target{Language: "de"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(out.Text)
	// Output:
	// <html lang="de"><p>Boote <img alt="Eine Fähre" src="ferry.png"></p>
}

func ExampleDocument_Span() {
	doc, err := document.Parse("<p>Fish &amp; chips cost &pound;5.</p>", document.HTML)
	if err != nil {
		log.Fatal(err)
	}
	text := doc.Runs[0].Text
	start, end := doc.Span(0, 0, strings.Index(text, " cost"))
	fmt.Println(text)
	fmt.Println(start, end, doc.Source[start:end])
	// Output:
	// Fish & chips cost £5.
	// 3 19 Fish &amp; chips
}

func ExampleParse_mail() {
	doc, err := document.Parse("It moves to 17 March.\n\nThanks,\nAnn\n\nBob wrote:\n> Is it on 7 March?\n", document.Mail)
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range doc.Runs {
		fmt.Println(run.Kind, run.Text)
	}
	// Output:
	// Paragraph It moves to 17 March.
	// Signature Thanks, Ann
	// Quoted Bob wrote:
	// Quoted Is it on 7 March?
}
