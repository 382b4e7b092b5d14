package study

import (
	"context"
	"fmt"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/cmd/plumb/internal/study/smoothing"
	"github.com/plumb/plumb/debias"
)

// Sampling is plumb study sampling.
var Sampling = cli.Command{
	Name:    "study sampling",
	Args:    "SOURCES REFERENCES [VALID-SOURCES VALID-REFERENCES]",
	Summary: "compare samples and their consensus, with the rectifier and its rivals",
	Help: `Draws samples for each line, plainly and with the automatic rectifier, and compares
them and their consensus with the checkpoint's beam search. Each of -rivals is tried on
the validation text, and the best of each kind on the test text. It also measures how
well the tokens' probabilities are calibrated. Repeat the command to resume.

With -rouge the texts are summaries, and come as JSON records: ARTICLES [VALID-ARTICLES].

  plumb study sampling -model smoothed -out results test.en test.de val.en val.de`,
	Run: runStudySampling,
}

func runStudySampling(ctx context.Context, e *cli.Env, args []string) error {
	var c smoothing.Config
	var sampling smoothing.Sampling
	checkpoint := newStudyFlags(e, &c)
	e.Flags.BoolVar(&c.ROUGE, "rouge", false, "read articles with their summaries, and score by ROUGE in place of BLEU")
	article, highlights := e.Flags.Field("article", "the article"), e.Flags.Field("highlights", "the reference summary")
	e.Flags.IntVar(&sampling.Draws, "draws", 16, "draw `n` samples of each source under each setting")
	e.Flags.IntVar(&sampling.PlainDraws, "plain-draws", 0, "but only `n` plain ones, which are slow; 0 means -draws")
	rivals := e.Flags.String("rivals", smoothing.DefaultRivals, "the `list` of other remedies and their strengths, or none")
	e.Flags.Func("delta", "a `setting` that plumb estimate printed, in place of fitting one", func(text string) error {
		c.Fitted = new(debias.Setting)
		return c.Fitted.UnmarshalText([]byte(text))
	})
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if sampling.PlainDraws == 0 {
		sampling.PlainDraws = sampling.Draws
	}
	sampling.Rivals, err = smoothing.ParseRivals(*rivals)
	if err != nil {
		return cli.Usagef("-rivals: %v", err)
	}
	if err := sampling.Check(); err != nil {
		return cli.Usage(err)
	}
	each := 2 // files for the test text, and for the validation text
	read := func(files []string) ([]smoothing.Pair, error) { return readStudyPairs(ctx, e, files) }
	if c.ROUGE {
		each = 1
		read = func(files []string) ([]smoothing.Pair, error) {
			return readStudyRecords(ctx, e, files, *article, *highlights)
		}
	}
	if len(files) != each && len(files) != 2*each {
		return cli.Usagef("want %d files, or %d with validation text; got %d", each, 2*each, len(files))
	}
	if err := checkpoint.check(&c); err != nil {
		return err
	}

	c.Test, err = read(files[:each])
	if err != nil {
		return err
	}
	c.Validation, err = read(files[each:])
	if err != nil {
		return err
	}
	c.Int8 = checkpoint.IsInt8()
	c.Model, err = checkpoint.Load(ctx)
	if err != nil {
		return err
	}
	c.Progress = stageProgress(e)
	tables, err := smoothing.RunSampling(ctx, c, sampling)
	e.Log.EndProgress()
	if err != nil {
		return err
	}
	fmt.Fprint(e.Out, report.Markdown(tables...))
	e.Log.Printf("saved these tables and the outputs in %s", c.Dir)
	return nil
}

// readStudyRecords reads the pairs of one file of records, or of none.
func readStudyRecords(ctx context.Context, e *cli.Env, files []string, source, reference string,
) (pairs []smoothing.Pair, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	in, err := e.In.Open(ctx, files[0])
	if err != nil {
		return nil, err
	}
	defer in.Close()
	for record, err := range in.Records() {
		var p smoothing.Pair
		if err == nil {
			p.Source, err = record.Text(source)
		}
		if err == nil {
			p.Reference, err = record.Text(reference)
		}
		if err != nil {
			return nil, err
		}
		p.Source = strings.Join(strings.Fields(p.Source), " ") // as a summarizer is trained
		pairs = append(pairs, p)
	}
	if len(pairs) == 0 {
		return nil, in.Errorf(0, "it holds no documents")
	}
	return pairs, nil
}
