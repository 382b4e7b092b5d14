package smoothing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
)

const maxDraws = 256

// Sampling says what [RunSampling] draws.
type Sampling struct {
	Draws      int // for each source and setting; consensus chooses among them
	PlainDraws int // the same without any remedy, where outputs are long and share no prefix
	Rivals     []Rival
}

// A Rival is another remedy for bad samples, at one strength.
type Rival struct {
	method   method
	strength float64
}

// The methods of the sampling study.
const (
	drawPlain   method = "plain"
	drawFitted  method = "automatic"
	drawDelta   method = "delta"
	drawTopK    method = "top-k"
	drawTopP    method = "top-p"
	drawMinP    method = "min-p"
	drawCooled  method = "temperature"
	searchOwn   method = "the checkpoint's beam search"
	searchFree  method = "the same with no minimum length"
	followPlain method = "reference"
	followFit   method = "rectified reference"
)

// DefaultRivals are wide enough to hold the best strength of each remedy for a small translator.
const DefaultRivals = "delta=0.005/0.02/0.05/0.1,top-k=2/3/5/20,top-p=0.4/0.6/0.7/0.8," +
	"min-p=0.02/0.05/0.1/0.3,temperature=0.3/0.5/0.6/0.7"

// ParseRivals reads a list like [DefaultRivals], or "none".
func ParseRivals(list string) (rivals []Rival, err error) {
	if list == "none" {
		return nil, nil
	}
	limits := map[method]float64{drawDelta: 0.5, drawTopK: 1e6, drawTopP: 1, drawMinP: 1, drawCooled: 10}
	for family := range strings.SplitSeq(list, ",") {
		name, strengths, _ := strings.Cut(strings.TrimSpace(family), "=")
		limit, known := limits[method(name)]
		if !known {
			return nil, fmt.Errorf("%q is not one of %v", name, slices.Sorted(maps.Keys(limits)))
		}
		for digits := range strings.SplitSeq(strengths, "/") {
			strength, err := strconv.ParseFloat(digits, 64)
			if err != nil || !(strength > 0 && strength <= limit) ||
				method(name) == drawTopK && strength != math.Trunc(strength) {
				return nil, fmt.Errorf("%s cannot be %q: want above 0 and at most %g, and for top-k a whole number",
					name, digits, limit)
			}
			if rival := (Rival{method(name), strength}); !slices.Contains(rivals, rival) {
				rivals = append(rivals, rival)
			}
		}
	}
	return rivals, nil
}

// Check returns an error for a number of draws that is out of range.
func (c Sampling) Check() error {
	if min(c.Draws, c.PlainDraws) < 1 || max(c.Draws, c.PlainDraws) > maxDraws {
		return fmt.Errorf("there are %d draws and %d plain ones; want 1 to %d of each", c.Draws, c.PlainDraws, maxDraws)
	}
	return nil
}

// A trial is one way to decode every source in the sampling study.
type trial struct {
	remedy
	draws     int    // 0 for one that does not sample
	rectifier string // the text of a debias.Setting
}

func (t trial) key() string {
	return keyCleaner.Replace(fmt.Sprintf("sampling_%s_%d_%s", t.remedy, t.draws, cmp.Or(t.rectifier, "0")))
}

type samplingStudy struct {
	*study
	Sampling
	*judge
}

// RunSampling compares samples and their consensus, with the rectifier and with
// its rivals, to beam search. It resumes and saves as [Run] does, and uses only
// the Model, Prefix, texts, Sample, Tokenizer and ROUGE of c.
func RunSampling(ctx context.Context, c Config, sampling Sampling) ([]report.Table, error) {
	if err := sampling.Check(); err != nil {
		return nil, err
	}
	base, err := open(ctx, c)
	if err != nil {
		return nil, err
	}
	s := samplingStudy{study: base, Sampling: sampling}
	s.judge, err = newJudge(base.bleu, c.ROUGE)
	if err != nil {
		return nil, err
	}
	if err := s.decodeAll(ctx, "validation", s.validation, s.rivals()); err != nil {
		return nil, err
	}
	trials := append(s.samplers(), s.searches()...)
	if err := s.decodeAll(ctx, "test", s.test, append(s.followers(), trials...)); err != nil {
		return nil, err
	}
	tables, err := s.samplingTables()
	if err != nil {
		return nil, err
	}
	return tables, report.SaveTables(filepath.Join(s.Dir, "sampling.md"), tables...)
}

func (s samplingStudy) decodeAll(ctx context.Context, stage string, sentences []sentence, trials []trial) error {
	return s.each(stage, sentences, func(x sentence) error {
		missing := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool {
			_, done := s.results.get(x, t)
			return done
		})
		outcomes, err := s.systems[0].network.decodeTogether(ctx, x, missing)
		for i, o := range outcomes {
			s.results.put(x, missing[i], o)
		}
		return err
	})
}

func (s samplingStudy) rivals() (trials []trial) {
	for _, r := range s.Rivals {
		t := trial{remedy: remedy(r), draws: s.Draws}
		if r.method == drawDelta {
			t.rectifier = fmt.Sprintf("sample=%g", r.strength)
		}
		trials = append(trials, t)
	}
	return trials
}

// samplers are plain and automatic sampling, and each rival at the strength whose
// consensus is best on validation. With no validation text, each strength is tested.
func (s samplingStudy) samplers() []trial {
	trials := []trial{
		{remedy{method: drawPlain}, s.PlainDraws, ""},
		{remedy{method: drawFitted}, s.Draws, s.fittedFor(true)},
	}
	best := make(map[method]trial)
	for _, t := range s.rivals() {
		if leader, ok := best[t.method]; !ok || s.merit(t) > s.merit(leader) {
			best[t.method] = t
		}
	}
	for _, t := range s.rivals() {
		if len(s.validation) == 0 || best[t.method] == t {
			trials = append(trials, t)
		}
	}
	return trials
}

// fittedFor returns the part of the fitted Setting that sampling or search uses.
func (s samplingStudy) fittedFor(sampling bool) string {
	search, sample, end := s.systems[0].fitted.Deltas()
	if sampling {
		return fmt.Sprintf("sample=%g,end=%g", sample, max(sample, end))
	}
	return fmt.Sprintf("search=%g,end=%g", search, end)
}

func (s samplingStudy) merit(t trial) float64 {
	return s.total(s.validation, s.agreed(s.validation, t, t.draws))
}

func (s samplingStudy) searches() []trial {
	return []trial{{remedy: remedy{method: searchOwn}}, {remedy: remedy{method: searchFree}}}
}

func (s samplingStudy) followers() []trial {
	return []trial{{remedy: remedy{method: followPlain}}, {remedy{method: followFit}, 0, s.fittedFor(false)}}
}
