// Package lead repeats the experiments of Grenander et al., "Countering the
// Effects of Lead Bias in News Summarization via Multi-Stage Training and
// Auxiliary Losses" (2019): its Tables 2 to 4 and its Figure 1.
package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/extractive"
)

// Data are the three parts of a corpus. Test plays no part in any choice.
type Data struct {
	Train, Validation, Test []extractive.Sample
}

// Settings are what the runs of a study share.
type Settings struct {
	Hidden, EmbeddingSize, Vocabulary int
	MaxSentences                      int // of a training document; a trained model reads 100
	MaxWords                          int
	WordCounts                        bool
	Epochs                            int // a run in two stages gives half to each
	Rate, EmbeddingRate               float64
	Beta                              float64 // the weight of an auxiliary loss
	Average                           int     // documents over which the weights are averaged, or 0
}

// Config says how to run a study.
type Config struct {
	Settings
	Dir         string // holds checkpoints, models, scores, and the report
	Seeds       int    // how many times BanditSum and BanditSum+KL are trained
	Jobs        int    // runs at a time
	Samples     int    // summaries that BanditSum draws from a document
	Curve       []int  // rising numbers of documents, on which BanditSum+KL is also trained
	NoPerturbed bool   // leaves out the runs on perturbed documents, which serve only Table 2

	// Vectors names the pretrained word vectors, if there are any, and SetVectors gives them to a model.
	Vectors    string
	SetVectors func(Model) error

	// Progress and Logf must be set, and safe for concurrent use.
	Progress func(documents int) // that many more of [Config.Documents] are behind
	Logf     func(format string, args ...any)
}

// Default returns the sizes at which a run takes a few minutes of one core.
func Default() Config {
	return Config{
		Settings: Settings{
			Hidden: 48, EmbeddingSize: 48, Vocabulary: 20_000, MaxSentences: 40, MaxWords: 36,
			WordCounts: true,
			Epochs:     1, Rate: 1e-3, EmbeddingRate: 3e-3, Beta: 0.0095, Average: 5000,
		},
		Seeds:   3,
		Jobs:    1,
		Samples: usualSamples,
	}
}

const (
	maxSeeds = 100
	maxJobs  = 256
)

// Validate checks the settings that the models and the trainer do not.
func (c Config) Validate() error {
	switch {
	case c.Epochs < 1:
		return fmt.Errorf("%d epochs: want at least 1", c.Epochs)
	case c.Seeds < 1 || c.Seeds > maxSeeds:
		return fmt.Errorf("%d seeds: want 1 to %d", c.Seeds, maxSeeds)
	case c.Jobs < 1 || c.Jobs > maxJobs:
		return fmt.Errorf("%d jobs: want 1 to %d", c.Jobs, maxJobs)
	}
	for i, n := range c.Curve {
		if n < 2 || i > 0 && n <= c.Curve[i-1] {
			return fmt.Errorf("a curve over %v documents: want rising numbers, from 2 up", c.Curve)
		}
	}
	return nil
}

// Documents returns how many training steps the whole study takes.
func (c Config) Documents(data Data) int {
	train, _ := split(data)
	total := 0
	for _, r := range c.plan() {
		total += c.Epochs * cmp.Or(r.documents, len(train))
	}
	return total
}

// The files of the report, in [Config.Dir].
const (
	TablesFile = "tables.md"
	FigureFile = "figure1.svg"
	CurveFile  = "curve.svg"
)

type study struct {
	Config
	data      Data
	train     []extractive.Sample
	selection []extractive.Sample // picks each run's best weights
	dataKey   string
}

// Run trains and scores whatever c.Dir lacks, writes the report there, and
// returns its tables. A study that was stopped goes on where it was.
func Run(ctx context.Context, data Data, c Config) ([]report.Table, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	if len(data.Train) < 2 || len(data.Validation) == 0 || len(data.Test) < 3 {
		return nil, errors.New("the study needs at least two documents to train on, one to validate on " +
			"and three to test on")
	}
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return nil, err
	}
	s := &study{Config: c, data: data, dataKey: checksum(data)}
	s.train, s.selection = split(data)
	if n := len(c.Curve); n > 0 && c.Curve[n-1] >= len(s.train) {
		return nil, fmt.Errorf("the curve asks for %d documents, and it ends by itself at all %d that are trained on",
			c.Curve[n-1], len(s.train))
	}

	all, err := s.measureAll(ctx)
	if err != nil {
		return nil, err
	}
	tables, err := all.tables()
	if err != nil {
		return nil, err
	}
	if len(c.Curve) > 0 {
		table, chart, err := all.learningCurve(slices.Concat(c.Curve, []int{len(s.train)}))
		if err == nil {
			err = report.SaveFigure(filepath.Join(c.Dir, CurveFile), chart)
		}
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	if err := report.SaveTables(filepath.Join(c.Dir, TablesFile), tables...); err != nil {
		return nil, err
	}
	pretraining := withPretrain.stages(s.train, c.Epochs)[0]
	charts := all.charts(len(s.train), pretraining.epochs*len(pretraining.samples))
	return tables, report.SaveFigure(filepath.Join(c.Dir, FigureFile), charts...)
}

// split holds a few documents out of training. With some of the validation
// documents, they choose among a run's checkpoints.
func split(data Data) (train, selection []extractive.Sample) {
	const heldOut, fromValidation = 500, 1000
	cut := len(data.Train) - min(heldOut, len(data.Train)/20)
	return data.Train[:cut], slices.Concat(data.Train[cut:], spaced(data.Validation, fromValidation))
}

func (s *study) measureAll(ctx context.Context) (*results, error) {
	runs := s.plan()
	measured := make([]measurement, len(runs))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	for i, r := range runs {
		group.Go(func() (err error) {
			measured[i], err = s.measureRun(groupCtx, r)
			if err != nil {
				return fmt.Errorf("%s: %w", r.name(), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	all := &results{bySystem: map[*system][]measurement{}}
	for i, r := range runs {
		if r.documents > 0 {
			all.byDocuments = append(all.byDocuments, measured[i])
		} else {
			all.bySystem[r.system] = append(all.bySystem[r.system], measured[i])
		}
	}
	var err error
	all.baselines, err = cached(s.path("baselines", ".scores"), s.dataKey, func() (baselines, error) {
		return s.measureBaselines(ctx)
	})
	return all, err
}

func (s *study) path(name, extension string) string { return filepath.Join(s.Dir, name+extension) }
