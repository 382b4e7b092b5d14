package translate

import (
	"context"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A query is a text that is to be translated, with what its translation is checked against.
type query struct {
	text       string
	markers    markerSet
	glossaries []Glossary
	// isFormat is whether it stands in a string that has placeholders such as %s, where a new % would be one more.
	isFormat bool
	contrast string // the translation of the text without its negations, if it has any
}

// A draft is the model's translation of a query, with what is wrong with it.
type draft struct {
	Reply
	flaws []flaw // the gravest first
}

type flaw struct {
	kind flawKind
	text string // follows "the translation"
}

// A flawKind is greater the graver it is.
type flawKind int

const (
	// A draft with only these flaws is used.
	copied flawKind = iota
	tooLong
	tooShort
	termInLongerWord
	termLost
	numberForced

	// A draft with one of these is not.
	numberChanged
	negationLost
	signInvented
	markerLost
	loops
	empty
)

var flawOfDoubt = map[bitext.Doubt]flawKind{
	bitext.Copied: copied, bitext.Long: tooLong, bitext.Short: tooShort, bitext.Loops: loops, bitext.Empty: empty,
}

func (d *draft) add(kind flawKind, format string, args ...any) {
	d.flaws = append(d.flaws, flaw{kind, fmt.Sprintf(format, args...)})
	slices.SortStableFunc(d.flaws, func(a, b flaw) int { return int(b.kind - a.kind) })
}

func (d *draft) has(kind flawKind) bool {
	return slices.ContainsFunc(d.flaws, func(f flaw) bool { return f.kind == kind })
}

func (d *draft) usable() bool { return len(d.flaws) == 0 || d.flaws[0].kind < numberChanged }

// betterThan compares two drafts by their gravest flaws, then by the next, and so on.
func (d *draft) betterThan(other *draft) bool {
	return slices.CompareFunc(d.flaws, other.flaws, func(a, b flaw) int { return int(a.kind - b.kind) }) < 0
}

// draft returns the translation of a query: the first that the model finds if that has no flaw, and
// otherwise the better of it and a second. It returns nil while the model has yet to answer.
func (t *translator) draft(ctx context.Context, q query) *draft {
	reply, ok := t.replies.ask(Request{Text: q.text})
	if opposite := affirmative(q.text); opposite != q.text {
		contrast, known := t.replies.ask(Request{Text: opposite})
		q.contrast = contrast.Text
		ok = ok && known
	}
	if !ok {
		return nil
	}
	first := t.judge(q, reply)
	if len(first.flaws) == 0 {
		return first
	}
	reply, ok = t.replies.ask(t.secondRequest(ctx, q, first))
	if !ok {
		return nil
	}
	second := t.judge(q, reply)
	if first.has(numberChanged) && !second.has(numberChanged) {
		q.judgeRequiredNumbers(first, second)
	}
	if second.betterThan(first) {
		return second
	}
	return first
}

// judgeRequiredNumbers checks a draft that was made to hold the numbers which the first lacked. The search may
// have written one beside a wrong one, or wedged it in where the model finds it most unlikely.
func (q query) judgeRequiredNumbers(first, second *draft) {
	const mostUnlikely = 1e-4 // of the first draft's probability
	if _, surplus := q.matchNumbers(second.Text); surplus > 0 {
		second.add(numberChanged, "has a number that its source has not")
	} else if second.Confidence < mostUnlikely*first.Confidence {
		second.add(numberForced, "may have a number in the wrong place")
	}
}

// matchNumbers leaves out the digits of markers, and those of a term such as B2B, which the glossary decides.
func (q query) matchNumbers(translation string) (found []bitext.Number, surplus int) {
	source := []byte(q.markers.hiddenIn(q.text))
	translation = q.markers.hiddenIn(translation)
	for at, term := range termsIn(q.glossaries, q.text) {
		copy(source[at.Start:], strings.Repeat("x", at.End-at.Start))
		for _, form := range term.forms() {
			translation = strings.Replace(translation, form, strings.Repeat("x", len(form)), 1)
		}
	}
	return bitext.MatchNumbers(string(source), translation)
}

// judge checks a reply against its query.
func (t *translator) judge(q query, reply Reply) *draft {
	d := &draft{Reply: reply}
	d.Text = tidy(q.text, reply.Text)
	doubt := bitext.Judge(q.text, d.Text)
	if doubt != bitext.Sound {
		d.add(flawOfDoubt[doubt], "%v", doubt)
	}
	byUsersLimit := slices.ContainsFunc(reply.Warnings, func(w Warning) bool { return w.Kind == WarnCutOff })
	if reply.CutOff && byUsersLimit {
		d.add(tooShort, "is cut off")
	} else if reply.CutOff {
		d.add(loops, "does not end")
	}
	if q.contrast != "" && d.Text == tidy(q.text, q.contrast) {
		d.add(negationLost, "lacks its negation")
	}
	if !q.hasMarkers(d.Text) {
		d.add(markerLost, "loses a placeholder")
	}
	if sign := q.inventedSign(d.Text); sign != "" {
		d.add(signInvented, "has a %q that its source has not", sign)
	}
	numbers, _ := q.matchNumbers(d.Text)
	for _, n := range numbers {
		if n.Lost() {
			d.add(numberChanged, "lacks the number %s", n.Source.In(q.text))
		}
	}
	for _, term := range termsIn(q.glossaries, q.text) {
		switch {
		case term.isIn(d.Text):
		case term.isWithin(d.Text):
			d.add(termInLongerWord, "has the glossary's term %q only within a word", term.Targets[0])
		default:
			d.add(termLost, "lacks the glossary's term %q", term.Targets[0])
		}
	}
	return d
}

var entity = regexp.MustCompile(`&(?:#\d+|[a-z]+);`)

// tidy takes from a translation two habits that models have from their training: they write HTML's
// entities, and they make a sentence of a heading or a label.
func tidy(source, translation string) string {
	translation = plainText(entity.ReplaceAllStringFunc(translation, html.UnescapeString))
	if script.InWord(script.Last(source)) && !strings.HasSuffix(translation, "..") {
		translation = strings.TrimRight(translation, ".。")
	}
	return translation
}

// hasMarkers reports whether a translation has each marker once, as a word of its own.
func (q query) hasMarkers(translation string) bool {
	names := func(text string) []string {
		var found []string
		for _, m := range q.markers.in(text) {
			found = append(found, m.In(text))
		}
		slices.Sort(found)
		return found
	}
	touchesWord := func(m bitext.Span) bool {
		return !script.Edge(translation, m.Start) || !script.Edge(translation, m.End)
	}
	return slices.Equal(names(q.text), names(translation)) &&
		!slices.ContainsFunc(q.markers.in(translation), touchesWord)
}

// markupSigns are what markup or a program might take for its own.
var markupSigns = strings.Fields("{ } [ ] < > \\ | * _ # @ ^ ~ = ` !!! ??? :::")

// inventedSign returns such a sign that a translation has more often than its source, or "".
func (q query) inventedSign(translation string) string {
	signs := markupSigns
	if q.isFormat {
		signs = append(slices.Clip(signs), "%")
	}
	for _, sign := range signs {
		if strings.Count(translation, sign) > strings.Count(q.text, sign) {
			return sign
		}
	}
	return ""
}

// secondRequest asks for a translation that has all it must, and is free of the flaws of the first.
func (t *translator) secondRequest(ctx context.Context, q query, first *draft) Request {
	r := Request{Text: t.withTerms(ctx, q.text, first.Text), Previous: first.Text, Fault: Wrong}
	switch {
	case first.has(loops) || first.has(tooLong):
		r.Fault = TooLong
	case first.has(empty) || first.has(tooShort):
		r.Fault = TooShort
	case first.has(negationLost):
		r.Fault = Incomplete
	}
	for at, term := range termsIn(q.glossaries, q.text) {
		r.Require = append(r.Require, asWritten(q.text, at, t.writable(ctx, term.forms())...))
	}
	for _, m := range q.markers.in(q.text) {
		r.Require = append(r.Require, asWritten(q.text, m, m.In(q.text)))
	}
	if first.has(numberChanged) {
		// The numbers that were right are required too, lest the lost one be written over them.
		numbers, _ := q.matchNumbers(first.Text)
		for _, n := range numbers {
			if n.Lost() {
				r.Require = append(r.Require, asWritten(q.text, n.Source, bitext.Spellings(n.Source.In(q.text))...))
			} else {
				r.Require = append(r.Require, asWritten(first.Text, n.Target, n.Target.In(first.Text)))
			}
		}
	}
	r.Require = slices.DeleteFunc(r.Require, func(forms []string) bool { return len(forms) == 0 })
	return r
}

// asWritten returns the ways in which the forms of a phrase may stand in a translation, given its place in a text.
// Each may follow a space. It may do without, if the phrase has none before it or its script has no spaces.
func asWritten(text string, at bitext.Span, forms ...string) []string {
	var ways []string
	for _, form := range forms {
		ways = append(ways, " "+form)
		if !strings.HasSuffix(text[:at.Start], " ") || script.Unspaced(script.First(form)) {
			ways = append(ways, form)
		}
	}
	return ways
}

// withTerms returns source with the glossary's translation for each term that an earlier translation lacks.
// A translator copies a term that it finds already translated, and fits the sentence to it.
func (t *translator) withTerms(ctx context.Context, source, earlier string) string {
	var text strings.Builder
	done := 0
	for at, term := range termsIn(t.opts.Glossaries, source) {
		if !term.isIn(earlier) && len(t.model.Unreadable(ctx, term.Targets[0])) == 0 {
			text.WriteString(source[done:at.Start] + term.Targets[0])
			done = at.End
		}
	}
	return text.String() + source[done:]
}

// writable returns the forms that the model can write.
func (t *translator) writable(ctx context.Context, forms []string) []string {
	isUnwritable := func(form string) bool { return len(t.model.Unwritable(ctx, form)) > 0 }
	return slices.DeleteFunc(slices.Clone(forms), isUnwritable)
}
