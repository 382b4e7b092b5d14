package metric

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/internal/text/sentence"
	"github.com/plumb/plumb/rouge"
)

// ROUGE is plumb rouge.
var ROUGE = cli.Command{
	Name:    "rouge",
	Args:    metricArgs,
	Summary: "score summaries by ROUGE",
	Help: `Scores summaries against references by ROUGE. Tables show percentages, and JSON
fractions.

` + metricInputHelp + `

rougeLsum, which ROUGE-1.5.5 calls ROUGE-L, takes each line of a text as a
sentence. For text on one line, see -split and -separator.

  plumb rouge -profile perl -stem -interval pairs.jsonl
  plumb rouge -split -baseline old.txt new.txt references.txt
  plumb rouge -stem -language de -reference references.txt systems/*.txt`,
	Run: runRouge,
}

// A rougeRun scores a corpus by ROUGE.
type rougeRun struct {
	*metricRun
	options   rouge.Options
	metrics   []rougeMetric
	separator string
	split     bool
	language  string
	splitter  sentence.Splitter
	stemmer   string // Snowball's name for the language, if it stems
	scorer    *rouge.Scorer

	systems []rougeSystem
}

// A rougeSystem gathers the scores of one system.
type rougeSystem struct {
	total rouge.Total
	items []rouge.Scores // only if they are to be resampled
}

func (s *rougeSystem) add(scores rouge.Scores, keep bool) {
	s.total.Add(scores)
	if keep {
		s.items = append(s.items, scores)
	}
}

func runRouge(ctx context.Context, e *cli.Env, args []string) error {
	r := &rougeRun{metricRun: newMetricRun(e)}
	if err := r.configure(ctx, args); err != nil {
		return err
	}
	advice := newRougeAdvice(r.options, r.split)
	r.systems = make([]rougeSystem, len(r.input.systems))
	err := scorePairs(ctx, r.metricRun, r.score, func(p textPair, scores []rouge.Scores) error {
		advice.observe(p)
		if r.each {
			return r.printPair(p, scores[0])
		}
		for i, s := range scores {
			r.systems[i].add(s, r.resamples())
		}
		return nil
	})
	if err != nil {
		return err
	}
	advice.warn(e)
	if r.each {
		return nil
	}
	return r.printTotals(ctx)
}

func (r *rougeRun) score(ctx context.Context, candidate string, references ...string) (rouge.Scores, error) {
	scores, err := r.scorer.ScoreContext(ctx, candidate, references...)
	if errors.Is(err, rouge.ErrTooLong) {
		err = fmt.Errorf("%w; cut them with -max-words, or choose other -metrics", withoutPackageName(err))
	}
	return scores, err
}

const defaultRougeWeight = 1.2

// configure reads the command line and makes the scorer.
func (r *rougeRun) configure(ctx context.Context, args []string) (err error) {
	flags, o := r.env.Flags, &r.options
	profile := flags.String("profile", "unicode",
		"whose figures to give: unicode (any script), google (rouge-score) or perl (ROUGE-1.5.5)")
	metrics := flags.String("metrics", "rouge1,rouge2,rougeLsum", "a `list` of "+rougeMetricForms)
	combine := flags.String("combine", "",
		"how several references count: best-f, best-recall or pool (default pool under perl, else best-f)")
	var stopWords string
	flags.InputVar(&stopWords, "stop-words",
		"leave out the words in this `file`, or with \"smart\" those of ROUGE-1.5.5's -s")
	flags.BoolVar(&o.Stem, "stem", false, "compare the stems of words, in English or in -language")
	flags.StringVar(&r.language, "language", "",
		"the `tag` of the texts' language, for -stem and -split; the stemmers are "+stemmedLanguages())
	flags.IntVar(&o.MaxWords, "max-words", 0, "cut every text to this many words")
	flags.IntVar(&o.MaxBytes, "max-bytes", 0, "cut every text to this many bytes")
	flags.Float64Var(&o.Weight, "weight", defaultRougeWeight, "rougeW values a run of k words at k to this power")
	flags.StringVar(&r.separator, "separator", "", "the `text`, such as <n>, that marks the end of a sentence")
	flags.BoolVar(&r.split, "split", false, "find the ends of sentences by their punctuation")
	if err := r.parse(args); err != nil {
		return err
	}

	if err := cmp.Or(r.setProfile(*profile, *combine), r.setMetrics(*metrics), r.setLanguage()); err != nil {
		return err
	}
	o.StopWords, err = readStopWords(ctx, r.env, stopWords)
	if err != nil {
		return err
	}
	r.scorer, err = rouge.New(*o)
	if err != nil {
		return cli.Usage(withoutPackageName(err))
	}
	r.input.rewrite = r.breakLines
	return nil
}

func (r *rougeRun) setProfile(profile, combine string) (err error) {
	r.options.Profile, err = cli.MemberNamed("profile", profile, rouge.Unicode, rouge.Google, rouge.Perl)
	if err == nil && combine != "" {
		r.options.Combine, err = cli.MemberNamed("combine", combine, rouge.BestF, rouge.BestRecall, rouge.Pool)
	}
	return err
}

func (r *rougeRun) setMetrics(list string) (err error) {
	r.metrics, err = parseRougeMetrics(&r.options, list)
	if err != nil {
		return err
	}
	if r.env.Flags.IsSet("weight") && r.options.Metrics&rouge.RougeW == 0 {
		return cli.Usagef("-weight has no effect without rougeW among -metrics")
	}
	return r.env.Flags.RequirePositive("weight")
}

func (r *rougeRun) setLanguage() (err error) {
	switch {
	case r.language == "":
		return nil
	case r.options.Stem:
		r.stemmer, r.options.Stemmer, err = stemmerFor(r.language)
		if err != nil {
			return err
		}
	case !r.split:
		return cli.Usagef("-language has no effect without -stem or -split")
	}
	r.splitter, err = sentence.New(r.language, nil)
	if err != nil {
		return cli.Usagef("-language: %w", err)
	}
	return nil
}

func readStopWords(ctx context.Context, e *cli.Env, source string) ([]string, error) {
	switch source {
	case "":
		return nil, nil
	case "smart":
		return rouge.SMARTStopWords(), nil
	}
	f, err := e.In.Open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := f.Text()
	switch {
	case err != nil:
		return nil, err
	case text == "":
		return nil, f.Errorf(0, "there are no stop words in it")
	case len(text) > maxScoredBytes:
		return nil, f.Errorf(0, "%d bytes of stop words; the limit is %d", len(text), maxScoredBytes)
	}
	return strings.Fields(text), nil
}

// breakLines puts each sentence of text on a line, as far as the flags ask.
func (r *rougeRun) breakLines(text string) string {
	if r.separator != "" {
		text = strings.ReplaceAll(text, r.separator, "\n")
	}
	if !r.split {
		return text
	}
	var sentences []string
	for line := range strings.Lines(text) {
		for _, span := range r.splitter.Split(line) {
			sentences = append(sentences, line[span.Start:span.End])
		}
	}
	return strings.Join(sentences, "\n")
}

func (r *rougeRun) signature() string {
	signature := strings.Replace(r.scorer.Signature(), "stem:custom", "stem:snowball-"+r.stemmer, 1)
	if r.separator != "" {
		signature += fmt.Sprintf("|separator:%q", r.separator)
	}
	if r.split {
		signature += "|split:" + cmp.Or(r.language, "yes")
	}
	return r.sign(signature)
}
