package plumb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A request is a text for the model to translate.
type request struct {
	text   string
	letter string // of its markers, if it may have any
	hint   bool   // it only helps to find some words, and is not worth a second search
}

// A rendering is the model's answer to a request.
type rendering struct {
	text       string
	tokens     int
	confidence float64

	doubt        bitext.Doubt
	lacksMarkers bool   // or has one twice
	lacks        []Term // of the glossary
	lostNumbers  []string
	failed       bool // nothing usable was found, and text is the source
	warnings     []Warning
}

// faults says how bad a rendering is. What cannot be used at all weighs most.
func (r *rendering) faults() int {
	n := int(r.doubt) + int(bitext.Short)*len(r.lostNumbers)
	for _, term := range r.lacks {
		if n += int(bitext.Loops); !term.isWithin(r.text) {
			n += int(bitext.Loops)
		}
	}
	if r.doubt >= bitext.Loops {
		n += 1 << 20
	}
	if r.lacksMarkers {
		n += 1 << 10
	}
	return n
}

// render makes t.known hold the rendering of each request. One that it holds is not translated again.
func (t *documentTranslator) render(ctx context.Context, requests []request) error {
	var fresh []request
	var jobs []*job
	for _, r := range requests {
		if _, ok := t.known[r]; !ok {
			t.known[r], fresh, jobs = nil, append(fresh, r), append(jobs, t.firstJob(ctx, r.text))
		}
	}
	if err := t.fitDelta(ctx, jobs); err != nil {
		return err
	}
	if err := t.runBatches(ctx, jobs); err != nil {
		return err
	}
	var again []request
	var retries []*job
	for i, r := range fresh {
		first := t.judge(ctx, r, jobs[i])
		if t.known[r] = first; first.faults() > 0 && !r.hint {
			again, retries = append(again, r), append(retries, t.secondJob(ctx, r, first))
		}
	}
	// Eq. 4 would remove an unlikely token that is now required.
	unrectified := *t.plan
	unrectified.threshold, unrectified.exact, unrectified.consensus, unrectified.risk = 0, false, false, 0
	if err := unrectified.runBatches(ctx, retries); err != nil {
		return err
	}
	for i, r := range again {
		if second := t.judge(ctx, r, retries[i]); second.faults() < t.known[r].faults() {
			t.known[r] = second
		}
		t.known[r].settle(r)
	}
	return nil
}

// runBatches returns an error that ends the translation. A search that finds nothing, or does not fit, is none.
func (p *plan) runBatches(ctx context.Context, jobs []*job) error {
	for _, batch := range p.batches(jobs) {
		p.run(ctx, batch)
		for _, j := range batch {
			if j.err != nil && !errors.Is(j.err, beam.ErrNoHypothesis) {
				return j.err
			}
		}
	}
	for _, j := range jobs {
		if j.err != nil && !errors.Is(j.err, beam.ErrNoHypothesis) && !errors.Is(j.err, ErrTooLong) {
			return j.err
		}
	}
	return nil
}

func (t *documentTranslator) firstJob(ctx context.Context, text string) *job {
	j := t.newJob(ctx, 1, text)
	if t.maxLen == nil {
		// The model's own limit would cut a long sentence, and let a short one run on.
		j.search.MaxLen = min(t.room(j), 3*len(j.input)+16)
		j.search.MinLen = min(j.search.MinLen, j.search.MaxLen)
	}
	return j
}

// secondJob searches more widely, against what was wrong with the first rendering.
func (t *documentTranslator) secondJob(ctx context.Context, r request, first *rendering) *job {
	// A translator copies a term that it finds already translated, and fits the sentence to it.
	var source strings.Builder
	var required [][]string // each form with the space before it, if it has one
	done := 0
	for at, term := range termsIn(t.glossaries, r.text) {
		if slices.ContainsFunc(first.lacks, func(lacked Term) bool { return lacked.Source == term.Source }) && len(t.lostIn(ctx, term.Targets[0], false)) == 0 {
			source.WriteString(r.text[done:at.Start] + term.Targets[0])
			done = at.End
		}
		var forms []string
		for _, form := range t.writable(ctx, term.forms()) {
			if forms = append(forms, " "+form); script.Unspaced(script.First(form)) || !afterSpace(r.text, at.Start) {
				forms = append(forms, form)
			}
		}
		required = append(required, forms)
	}
	j := t.firstJob(ctx, source.String()+r.text[done:])
	if j.done {
		return j
	}
	o := &j.search
	o.Width, o.NBest, o.Sampling, o.Groups, o.Diversity = max(o.Width, 6), 1, nil, 0, 0
	for _, m := range r.markers(r.text) {
		forms := []string{" " + r.text[m.Start:m.End]}
		if !afterSpace(r.text, m.Start) {
			forms = append(forms, r.text[m.Start:m.End])
		}
		required = append(required, forms)
	}
	if len(first.lostNumbers) > 0 {
		for _, n := range bitext.LostNumbers(r.text, "") { // all of them, lest one be written over another
			required = append(required, []string{" " + n, " " + bitext.Regrouped(n), " " + strings.ReplaceAll(n, ",", " ")})
		}
	}
	t.require(ctx, o, required)
	if len(o.RequiredAny) > 0 {
		o.LengthPenalty, o.GNMTPenalty, o.WordReward, o.Stop, o.Patience = 0, 0, 0, beam.StopSafe, 0
	}
	switch frame, _ := t.encodeInput(ctx, ""); first.doubt {
	case bitext.Sound, bitext.Copied:
		o.MinLen = max(o.MinLen, leastLength(first.tokens))
	case bitext.Loops, bitext.Long:
		o.NoRepeat, o.LengthPenalty, o.GNMTPenalty = 4, 0, 0
		fallthrough
	default:
		o.MinLen = max(o.MinLen, leastLength(len(j.input)-len(frame))+2)
	}
	if o.MinLen = min(o.MinLen, o.MaxLen); o.Validate() != nil {
		j.fail(beam.ErrNoHypothesis)
	}
	return j
}

func afterSpace(text string, at int) bool { return at > 0 && text[at-1] == ' ' }

// require adds terms to a search, each in those of its forms that the model can write.
func (t *documentTranslator) require(ctx context.Context, o *beam.Options, terms [][]string) {
	o.RequiredAny = slices.Clip(o.RequiredAny)
	for _, forms := range terms {
		var term [][]int
		for _, form := range forms {
			if tokens, err := t.write(ctx, "Glossary", form, true); err == nil && len(tokens) > 0 {
				term = append(term, tokens)
			}
		}
		if len(term) > 0 {
			o.RequiredAny = append(o.RequiredAny, term)
		}
	}
}

func (t *documentTranslator) writable(ctx context.Context, forms []string) []string {
	return slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return len(t.lostIn(ctx, form, true)) > 0 })
}

func (r request) markers(text string) []marker {
	if r.letter == "" {
		return nil
	}
	return markersIn(text, r.letter)
}

// tally returns the numbers of the markers in a text, and how often one runs into a word.
func (r request) tally(text string) (numbers []int, touching int) {
	for _, m := range r.markers(text) {
		if numbers = append(numbers, m.number); !script.Edge(text, m.Start) || !script.Edge(text, m.End) {
			touching++
		}
	}
	slices.Sort(numbers)
	return numbers, touching
}

func (t *documentTranslator) judge(ctx context.Context, r request, j *job) *rendering {
	text, gap := t.mend(ctx, j)
	out := &rendering{text: plainText(text), tokens: len(j.result.Tokens), confidence: j.result.Confidence}
	if out.doubt = bitext.Judge(r.text, out.text); j.result.End == EndLength && out.doubt < bitext.Loops {
		if out.doubt = bitext.Loops; t.maxLen != nil {
			out.doubt, out.warnings = bitext.Short, []Warning{{WarnCutOff, fmt.Sprintf("reached the limit of %d tokens", j.search.MaxLen)}}
		}
	}
	out.lostNumbers = bitext.LostNumbers(r.text, out.text)
	want, mayTouch := r.tally(r.text)
	got, touching := r.tally(out.text)
	out.lacksMarkers = !slices.Equal(got, want) || touching > mayTouch
	for _, term := range termsIn(t.glossaries, r.text) {
		if !term.isIn(out.text) {
			out.lacks = append(out.lacks, term)
		}
	}
	for _, w := range j.result.Warnings {
		if w.Kind == WarnLost && (gap || !slices.Contains(j.result.Tokens, t.unknown)) || w.Kind == WarnSearch {
			out.warnings = append(out.warnings, Warning{w.Kind, "is in doubt: " + w.Text})
		}
	}
	return out
}

// settle turns the faults that a second search did not mend into warnings.
func (r *rendering) settle(asked request) {
	switch {
	case r.doubt >= bitext.Loops:
		r.text, r.confidence, r.failed = asked.text, 0, true
		r.warnings = append(r.warnings, Warning{WarnDoubtful, r.doubt.String() + ", so the source stands in its place"})
		return
	case r.doubt != bitext.Sound:
		r.warnings = append(r.warnings, Warning{WarnDoubtful, r.doubt.String()})
	}
	if len(r.lostNumbers) > 0 {
		r.warnings = append(r.warnings, Warning{WarnDoubtful, "lacks the digits of " + quoteSome(r.lostNumbers)})
	}
	for _, term := range r.lacks {
		// The search put the term in, and the model may have added an ending.
		if !term.isWithin(r.text) {
			r.warnings = append(r.warnings, Warning{WarnSearch, fmt.Sprintf("lacks the glossary's term %q", term.Targets[0])})
		}
	}
}
