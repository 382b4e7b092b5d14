package translate

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
func (t *translator) render(ctx context.Context, requests []request) error {
	var fresh, again []request
	var firsts, seconds []Request
	for _, r := range requests {
		if _, ok := t.known[r]; !ok {
			t.known[r], fresh, firsts = nil, append(fresh, r), append(firsts, Request{Text: r.text})
		}
	}
	err := t.model.Translate(ctx, firsts, func(i int, reply Reply) { t.known[fresh[i]] = t.judge(fresh[i], reply) })
	if err != nil {
		return err
	}
	for _, r := range fresh {
		if first := t.known[r]; first.faults() > 0 && !r.hint {
			again, seconds = append(again, r), append(seconds, t.secondRequest(ctx, r, first))
		}
	}
	return t.model.Translate(ctx, seconds, func(i int, reply Reply) {
		r := again[i]
		if second := t.judge(r, reply); second.faults() < t.known[r].faults() {
			t.known[r] = second
		}
		t.known[r].settle(r)
	})
}

// secondRequest asks for a wider search, against what was wrong with the first rendering.
func (t *translator) secondRequest(ctx context.Context, r request, first *rendering) Request {
	// A translator copies a term that it finds already translated, and fits the sentence to it.
	var source strings.Builder
	var required [][]string // each form with the space before it, if it has one
	done := 0
	for at, term := range termsIn(t.glossaries, r.text) {
		if slices.ContainsFunc(first.lacks, func(lacked Term) bool { return lacked.Source == term.Source }) && len(t.model.Unreadable(ctx, term.Targets[0])) == 0 {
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
	fault := TooShort
	switch first.doubt {
	case bitext.Sound, bitext.Copied:
		fault = Wrong
	case bitext.Loops, bitext.Long:
		fault = TooLong
	}
	return Request{Text: source.String() + r.text[done:], Require: required, Fault: fault, Previous: first.text}
}

func afterSpace(text string, at int) bool { return at > 0 && text[at-1] == ' ' }

func (t *translator) writable(ctx context.Context, forms []string) []string {
	return slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return len(t.model.Unwritable(ctx, form)) > 0 })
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

func (t *translator) judge(r request, reply Reply) *rendering {
	out := &rendering{text: plainText(reply.Text), confidence: reply.Confidence}
	if out.doubt = bitext.Judge(r.text, out.text); reply.CutOff && out.doubt < bitext.Loops {
		out.doubt = bitext.Loops
		if slices.ContainsFunc(reply.Warnings, func(w Warning) bool { return w.Kind == WarnCutOff }) {
			out.doubt = bitext.Short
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
	for _, w := range reply.Warnings {
		out.warnings = append(out.warnings, Warning{w.Kind, "is in doubt: " + w.Text})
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
