package metric

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/plumb/plumb/bleu"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/compute/bootstrap"
	"github.com/plumb/plumb/internal/text/script"
)

// BLEU is plumb bleu.
var BLEU = cli.Command{
	Name:    "bleu",
	Args:    metricArgs,
	Summary: "score translations by BLEU and chrF",
	Help: `Scores translations against references by BLEU and chrF, from 0 to 100, as
SacreBLEU does. Give the text as people read it, not tokenized.

` + metricInputHelp + `

  plumb bleu output.de reference.de
  plumb bleu -tokenize zh -baseline old.zh new.zh reference1.zh reference2.zh
  plumb bleu -reference reference.de systems/*.de`,
	Run: runBLEU,
}

// A bleuRun scores a corpus by BLEU and chrF.
type bleuRun struct {
	*metricRun
	options bleu.Options
	scorer  *bleu.Scorer
	chrF    *bleu.ChrF

	systems []bleuSystem
}

// bleuCounts are the counts behind both metrics.
type bleuCounts struct {
	words bleu.Stats
	chars bleu.ChrFStats
}

// A bleuSystem gathers the counts of one system.
type bleuSystem struct {
	count int
	total bleuCounts

	// Those of each pair, only if they are to be resampled.
	words []bleu.Stats
	chars []bleu.ChrFStats
}

func (s *bleuSystem) add(c bleuCounts, keep bool) {
	s.count++
	s.total.words.Add(c.words)
	s.total.chars.Add(c.chars)
	if keep {
		s.words, s.chars = append(s.words, c.words), append(s.chars, c.chars)
	}
}

func runBLEU(ctx context.Context, e *cli.Env, args []string) error {
	r := &bleuRun{metricRun: newMetricRun(e)}
	if err := r.configure(args); err != nil {
		return err
	}
	advice := bleuAdvice{tokenizer: r.options.Tokenizer}
	if r.each {
		err := scorePairs(ctx, r.metricRun, r.scoreSentence, func(p textPair, figures []bleuFigures) error {
			advice.observe(p)
			return r.printPair(p, figures[0])
		})
		if err == nil {
			advice.warn(e)
		}
		return err
	}
	r.systems = make([]bleuSystem, len(r.input.systems))
	err := scorePairs(ctx, r.metricRun, r.count, func(p textPair, counts []bleuCounts) error {
		advice.observe(p)
		for i, c := range counts {
			r.systems[i].add(c, r.resamples())
		}
		return nil
	})
	if err != nil {
		return err
	}
	advice.warn(e)
	return r.printTotals(ctx)
}

// configure reads the command line and makes the scorers.
func (r *bleuRun) configure(args []string) (err error) {
	flags, o := r.env.Flags, &r.options
	var chrF bleu.ChrFOptions
	tokenize := flags.String("tokenize", "13a", "BLEU's tokenizer: 13a, intl, zh, char or none")
	smooth := flags.String("smooth", "exp", "BLEU's smoothing: exp, floor, add-k or none")
	flags.Float64Var(&o.SmoothValue, "smooth-value", 0, "the value for floor (default 0.1) or add-k (default 1)")
	flags.BoolVar(&o.Lowercase, "lowercase", false, "ignore case, in both metrics")
	flags.IntVar(&chrF.WordOrder, "chrf-word-order", 0, "the longest word n-gram in chrF; 2 gives chrF++")
	flags.BoolVar(&r.pairedBS, "paired-bs", false,
		"test as SacreBLEU's --paired-bs does, with its draws (-seed defaults to 12345)")
	if err := r.parse(args); err != nil {
		return err
	}
	if err := r.configurePairedBS(); err != nil {
		return err
	}

	o.Tokenizer, err = cli.MemberNamed("tokenize", *tokenize,
		bleu.Tokenize13a, bleu.TokenizeIntl, bleu.TokenizeZh, bleu.TokenizeChar, bleu.TokenizeNone)
	if err != nil {
		return err
	}
	o.Smoothing, err = cli.MemberNamed("smooth", *smooth, bleu.SmoothExp, bleu.SmoothFloor, bleu.SmoothAddK,
		bleu.SmoothNone)
	if err != nil {
		return err
	}
	if r.env.Flags.IsSet("smooth-value") && o.SmoothValue == 0 && o.Smoothing != bleu.SmoothExp {
		o.Smoothing = bleu.SmoothNone // which is what 0 comes to; in Options, it means the default
	}
	chrF.Lowercase = o.Lowercase
	r.scorer, err = bleu.New(*o)
	if err != nil {
		return cli.Usage(withoutPackageName(err))
	}
	r.chrF, err = bleu.NewChrF(chrF)
	if err != nil {
		return cli.Usage(withoutPackageName(err))
	}
	return nil
}

func (r *bleuRun) configurePairedBS() error {
	switch {
	case !r.pairedBS:
		return nil
	case len(r.baselines) == 0:
		return cli.Usagef("-paired-bs needs a -baseline, or -reference and several systems")
	case r.resample.Confidence != 0.95:
		return cli.Usagef("-paired-bs has only SacreBLEU's -confidence, 0.95")
	case r.resample.Seed == 0 && r.env.Flags.IsSet("seed"):
		return cli.Usagef("-paired-bs takes a -seed of 1 or more")
	}
	r.resample.Seed = cmp.Or(r.resample.Seed, bootstrap.SacreBLEUSeed)
	return nil
}

func (r *bleuRun) count(_ context.Context, candidate string, references ...string) (bleuCounts, error) {
	return bleuCounts{r.scorer.Stats(candidate, references...), r.chrF.Stats(candidate, references...)}, nil
}

func (r *bleuRun) scoreSentence(_ context.Context, candidate string, references ...string) (bleuFigures, error) {
	return bleuFigures{r.scorer.Score(candidate, references...), r.chrF.Score(candidate, references...)}, nil
}

// A bleuAdvice watches for text that the chosen settings would score badly.
type bleuAdvice struct {
	tokenizer bleu.Tokenizer

	tokenized, unspaced, mixedForms, blankReference symptom // of pairs
}

func (a *bleuAdvice) observe(p textPair) {
	composed := isComposed(p.references[0])
	a.tokenized.observe(slices.ContainsFunc(p.candidates, endsInLoneStop))
	a.unspaced.observe(strings.ContainsFunc(p.references[0], script.InUnspacedScript))
	a.mixedForms.observe(slices.ContainsFunc(p.candidates, func(c string) bool { return isComposed(c) != composed }))
	a.blankReference.observe(p.candidates[0] != "" && slices.Contains(p.references, ""))
}

func endsInLoneStop(text string) bool { return strings.HasSuffix(text, " .") }

func isComposed(text string) bool { return norm.NFC.IsNormalString(text) }

func (a *bleuAdvice) warn(e *cli.Env) {
	if a.tokenizer != bleu.TokenizeNone && a.tokenized.percent() > 25 {
		e.Log.Warnf("%d of %d candidates end in \" .\"; "+
			"BLEU on text that is already tokenized cannot be compared with published figures",
			a.tokenized.found, a.tokenized.of)
	}
	if (a.tokenizer == bleu.Tokenize13a || a.tokenizer == bleu.TokenizeIntl) && a.unspaced.percent() > 50 {
		e.Log.Warnf("-tokenize %v does not split text written without spaces; use zh for Chinese, or char", a.tokenizer)
	}
	if a.mixedForms.percent() >= 5 {
		e.Log.Warnf("in %d of %d pairs only one side is in Unicode's composed form (NFC), "+
			"so letters that look alike may not match",
			a.mixedForms.found, a.mixedForms.of)
	}
	if a.blankReference.found > 0 {
		e.Log.Warnf("%d of %d pairs have a blank reference, which counts as one of no words",
			a.blankReference.found, a.blankReference.of)
	}
}
