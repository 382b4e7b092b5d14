// Debias shows what label smoothing does to a wide beam, and the cure. It
// translates English to German with a small embedded model, plainly and then
// with the rectifier, and needs no download.
//
//	go run ./examples/debias
//	go run ./examples/debias "A man rides a horse." "A dog sleeps. = Ein Hund schläft."
//
// A sentence counts toward BLEU if a reference follows it after " = ". The model
// knows only the language of photo captions, and is for research use only: see NOTICE.
package main

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/debias"
	"github.com/plumb/plumb/seq2seq"
)

const width = 200

var (
	//go:embed model
	files embed.FS
	//go:embed sentences.txt
	ownSentences string
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "debias:", err)
		os.Exit(1)
	}
}

// A sentence is English, with a German reference or none.
type sentence struct{ source, reference string }

func parse(lines []string) (sentences []sentence) {
	for _, line := range lines {
		source, reference, _ := strings.Cut(line, " = ")
		sentences = append(sentences, sentence{source, strings.TrimSpace(reference)})
	}
	return sentences
}

func run(ctx context.Context, w io.Writer, args []string) error {
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		return fmt.Errorf(`there is no flag %s; each argument is "English" or "English = German reference"`, args[0])
	}
	sentences := parse(strings.Split(strings.TrimSpace(ownSentences), "\n"))
	model, err := loadModel()
	if err != nil {
		return err
	}
	setting, err := fit(ctx, model, sentences)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "The rectifier is fitted to the model as %v. The beam is %d wide.\n", setting, width)
	if len(args) > 0 {
		sentences = parse(args)
	}
	return compare(ctx, w, model, sentences, setting)
}

func loadModel() (*seq2seq.Model, error) {
	folder, err := fs.Sub(files, "model")
	if err != nil {
		return nil, err
	}
	return seq2seq.LoadFS(folder, seq2seq.Options{})
}

// fit reads the model's smoothing from its output for the sources. It uses no references.
func fit(ctx context.Context, model *seq2seq.Model, sentences []sentence) (debias.Setting, error) {
	var sources [][]int
	for _, s := range sentences {
		sources = append(sources, model.Encode(s.source))
	}
	scorer, err := model.Scorer(sources...)
	if err != nil {
		return debias.Setting{}, err
	}
	prompts := slices.Repeat([][]int{model.Prompt()}, len(sources))
	setting, _, err := debias.Fit(ctx, scorer, prompts, model.SearchOptions())
	return setting, err
}

// compare prints each sentence's translations without the rectifier and with it, and then their BLEU.
func compare(
	ctx context.Context, w io.Writer, model *seq2seq.Model, sentences []sentence, setting debias.Setting,
) error {
	metric, err := bleu.New(bleu.Options{})
	if err != nil {
		return err
	}
	var plainTotal, debiasedTotal bleu.Stats
	for _, s := range sentences {
		plain, err := translate(ctx, model, s.source, debias.Setting{})
		if err != nil {
			return err
		}
		debiased, err := translate(ctx, model, s.source, setting)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "\n%s\n  plain:     %s\n  debiased:  %s\n",
			s.source, cmp.Or(plain, "(empty)"), cmp.Or(debiased, "(empty)"))
		if s.reference != "" {
			plainTotal.Add(metric.Stats(plain, s.reference))
			debiasedTotal.Add(metric.Stats(debiased, s.reference))
		}
	}
	if plainTotal.ReferenceLength == 0 {
		fmt.Fprintln(w, "\nFor BLEU, give references: \"English = German\".")
		return nil
	}
	fmt.Fprintf(w, "\nBLEU: plain %.1f, debiased %.1f\n",
		metric.Corpus(plainTotal).BLEU, metric.Corpus(debiasedTotal).BLEU)
	return nil
}

// translate searches as the paper does, with no length normalisation. The zero Setting changes nothing.
func translate(ctx context.Context, model *seq2seq.Model, text string, setting debias.Setting) (string, error) {
	scorer, err := model.Scorer(model.Encode(text))
	if err != nil {
		return "", err
	}
	opts := beam.Options{Width: width, EOS: model.SearchOptions().EOS}
	result, err := beam.Search(ctx, setting.Wrap(scorer, opts), model.Prompt(), opts)
	if err != nil {
		return "", err
	}
	return model.Decode(result.Hypotheses[0].Tokens), nil
}
