// English trains the built-in model of package extractive/news:
//
//	git show ae8c2df:extractive/news/english.model > news.model
//	go run ./scripts/english -data DATA -from news.model -out extractive/news/english.model
//
// It starts from a model that has seen only news, which the command of that commit trained:
//
//	plumb train news -lines -vectors sentence-transformers/all-MiniLM-L6-v2 -out news.model \
//		DATA/cnndm/train-1.jsonl.gz DATA/cnndm/train-2.jsonl.gz
//
// Another kind of processor gives other bits.
package main

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/extractive/news"
	"github.com/plumb/plumb/rouge"
	"github.com/plumb/plumb/shuffle"
	"github.com/plumb/plumb/summarize"
)

// A set is a file of the data folder.
type set struct {
	name    string
	isSplit bool                  // whether it has a sentence a line
	trains  func(record int) bool // the others are left for validation
	weight  int                   // how often each reference of a record is used
}

func all(int) bool           { return true }
func threeInFour(i int) bool { return i%4 != 3 }

// The small sets count for far more than their size. The sets of dialogues, mail and
// earnings calls have licences that allow only evaluation.
var sets = []set{
	{"cnndm/val", true, all, 2},
	{"science/scitldr-train", true, all, 1},
	{"science/scisummnet", true, func(i int) bool { return i < 600 }, 1},
	{"kinds/meetings", false, threeInFour, 12},
	{"kinds/stories", false, threeInFour, 2},
	{"kinds/reviews", false, threeInFour, 4},
	{"kinds/terms", false, threeInFour, 16},
}

func main() {
	data := flag.String("data", "", "the data `folder`")
	from := flag.String("from", "", "the `file` of the model to start from")
	out := flag.String("out", "english.model", "the `file` to write")
	flag.Parse()
	if err := train(context.Background(), *data, *from, *out); err != nil {
		log.Fatal(err)
	}
}

func train(ctx context.Context, data, from, out string) error {
	start, err := news.Load(from)
	if err != nil {
		return err
	}
	samples, heldOut, err := articles(ctx, data)
	if err != nil {
		return err
	}
	for _, s := range sets {
		found, err := s.read(ctx, data)
		if err != nil {
			return err
		}
		samples = append(samples, slices.Repeat(samplesOf(found), s.weight)...)
	}
	model, result, err := news.Train(ctx, samples, news.TrainOptions{
		From: start, Validation: heldOut, Rate: 6e-4, Schedule: shuffle.Schedule{{Epochs: 1}},
	})
	if err != nil {
		return err
	}
	fmt.Printf("%+v\n", result)
	return model.Save(out)
}

// articles returns some that the first model was trained on, and those that its training held out.
func articles(ctx context.Context, data string) (trained, heldOut []extractive.Sample, err error) {
	scorer, err := rouge.New(rouge.Options{Profile: rouge.Perl, Stem: true})
	if err != nil {
		return nil, nil, err
	}
	var samples []example
	for _, name := range []string{"cnndm/train-1", "cnndm/train-2"} {
		found, err := set{name: name, isSplit: true, trains: all}.read(ctx, data)
		if err != nil {
			return nil, nil, err
		}
		samples = append(samples, found...)
	}
	// news.Train skips and draws in this way, with a seed of 0.
	samples = slices.DeleteFunc(samples, func(s example) bool {
		matches := func(x extractive.Sentence) bool { return scorer.Score(x.Text, s.Reference).Rouge1.F > 0 }
		return len(s.Document.Sentences) < 2 || !slices.ContainsFunc(s.Document.Sentences, matches)
	})
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(samples),
		func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	held := min(1500, len(samples)/10)
	heldOut = samplesOf(samples[:held])

	// CNN has a third of the whole corpus, and more than half of these files.
	const mostOfCNN, firstOfDailyMail = 12_000, "train-092579"
	ofCNN := 0
	kept := slices.DeleteFunc(samples[held:], func(e example) bool {
		if e.id >= firstOfDailyMail {
			return false
		}
		ofCNN++
		return ofCNN > mostOfCNN
	})
	return samplesOf(kept), heldOut, nil
}

// An example is a sample with the id of its record.
type example struct {
	extractive.Sample
	id string
}

func samplesOf(examples []example) []extractive.Sample {
	samples := make([]extractive.Sample, len(examples))
	for i, e := range examples {
		samples[i] = e.Sample
	}
	return samples
}

// read returns a sample for each reference of each record that is trained on.
func (s set) read(ctx context.Context, data string) ([]example, error) {
	file, err := os.Open(filepath.Join(data, s.name+".jsonl.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	var samples []example
	for i, records := 0, json.NewDecoder(text); records.More(); i++ {
		var record struct {
			ID, Article, Highlights string
			References              []string
		}
		if err := records.Decode(&record); err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		if !s.trains(i) {
			continue
		}
		doc := extractive.FromLines(record.Article)
		if !s.isSplit {
			doc, err = summarize.Read(ctx, summarize.Source{Text: record.Article}, summarize.Options{})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		if record.References == nil {
			record.References = []string{record.Highlights}
		}
		for _, reference := range record.References {
			samples = append(samples, example{extractive.Sample{Document: doc, Reference: reference}, record.ID})
		}
	}
	return samples, nil
}
