package extractive

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// answer takes the sentences that match a query, best first, with the part that matches
// best of one that is too long. If there is room left, each then brings the sentence that it needs before it.
// The lead-in of a list comes before any weaker match.
func (e *editor) answer() *Draft {
	const (
		goodMatch = 0.15 // of the best; a weaker one is not worth cutting
		leastRoom = 5    // words
	)
	d := e.newDraft()
	order := e.byAffinity(upTo(len(e.doc.Sentences)))
	for rank, i := range order {
		if e.mustStop() || d.isFull() || e.affinities[i] <= 0 {
			break
		}
		isGood := e.affinities[i] >= goodMatch*e.affinities[order[0]]
		switch {
		case rank > 0 && !e.mayAnswer(i):
		case d.HasRoomFor(i):
			d.add(i, e.size(i))
		case len(d.taken) == 0 || isGood && d.Words()-d.length.words >= leastRoom:
			d.takeClause(i)
		}
		d.takeLeadIn(i)
	}
	for _, i := range slices.Clone(d.taken) {
		if e.needsPrevious(i) && d.HasRoomFor(i-1) {
			d.add(i-1, e.size(i-1))
		}
	}
	return d
}

// takeLeadIn adds what introduces the list of sentence i, if that sentence is taken and there is room.
func (d *Draft) takeLeadIn(i int) {
	leadIn, listed := d.e.leadIns()[i]
	if listed && d.has[i] && leadIn >= d.e.startOf(i) && d.HasRoomFor(leadIn) {
		d.add(leadIn, d.e.size(leadIn))
	}
}

// mayAnswer reports whether sentence i is fit to stand beside the best answer. A list item, a row or
// code needs no stop, and in speech a question or a broken sentence is a part of the discussion.
func (e *editor) mayAnswer(i int) bool {
	switch block := e.doc.Sentences[i].In(); {
	case block.Speaker != "":
		return !e.saysNothing(e.doc.Sentences[i].speech())
	case block.Kind == Paragraph:
		return !e.isScrap(i)
	}
	return !e.isLabel(i)
}

// needsPrevious reports whether sentence i answers the question before it, or leans on a statement there.
func (e *editor) needsPrevious(i int) bool {
	if i == e.startOf(i) {
		return false
	}
	if e.isScrap(i - 1) {
		return e.isLabel(i-1) && isQuestion(e.doc.Sentences[i-1].Text)
	}
	return e.leans(i)
}

// takeClause takes the run of clauses of sentence i that fits and that the policy prefers.
// Only the best answer is cut within a clause.
func (d *Draft) takeClause(i int) {
	e, s := d.e, d.e.doc.Sentences[i]
	cuts := cutsOf(s, len(d.taken) == 0, func(c Cut) bool { return d.hasRoom(sizeOf(s.lineOf(c))) })
	if len(cuts) == 0 {
		return
	}
	clauses := Document{Unordered: true}
	for _, c := range cuts {
		clauses.Sentences = append(clauses.Sentences, Sentence{Text: s.Text[c.Start:c.End]})
	}
	best := cuts[0] // if only its heading or its neighbours match
	switch affinities, err := checkedAffinities(e.ctx, e.policy, clauses); {
	case err == nil:
		best = cuts[slices.Index(affinities, slices.Max(affinities))]
	case !errors.Is(err, ErrNoMatch):
		e.err = err
		return
	}
	if !d.add(i, sizeOf(s.lineOf(best))) {
		return
	}
	if d.cuts == nil {
		d.cuts = map[int]Cut{}
	}
	d.cuts[i] = best
}

// cutsOf returns overlapping parts of s that fit, each as long as it can be. They are made
// of whole clauses, or if withinClauses, of words where a clause alone is too long.
func cutsOf(s Sentence, withinClauses bool, fits func(Cut) bool) []Cut {
	var units []Cut
	for _, clause := range clausesOf(s) {
		if !withinClauses || fits(clause) {
			units = append(units, clause)
		} else {
			units = appendWords(units, s.Text, clause)
		}
	}
	var cuts []Cut
	for first, end := 0, 0; end < len(units); {
		covered := end
		end = max(end, first)
		for end < len(units) && fits(Cut{units[first].Start, units[end].End}) {
			end++
		}
		if end > max(first, covered) {
			cuts = append(cuts, Cut{units[first].Start, units[end-1].End})
		}
		first += 1 + (end-first)/4
	}
	return cuts
}

// clausesOf cuts what s says at commas and the like, which it leaves out, or code at its line ends.
func clausesOf(s Sentence) []Cut {
	var clauses []Cut
	start := len(s.Text) - len(s.speech())
	add := func(end int) {
		clause := strings.TrimLeftFunc(s.Text[start:end], unicode.IsSpace)
		if script.HasWord(clause) {
			from := end - len(clause)
			clauses = append(clauses, Cut{from, from + len(strings.TrimRightFunc(clause, unicode.IsSpace))})
		}
	}
	for at, r := range s.Text {
		next := at + len(string(r))
		ends := r == '\n'
		if s.In().Kind != Code {
			ends = strings.ContainsRune("，；：—", r) ||
				strings.ContainsRune(",;:|–،", r) && strings.HasPrefix(s.Text[next:], " ")
		}
		if ends && at >= start {
			add(at)
			start = next
		}
	}
	add(len(s.Text))
	return clauses
}

// appendWords appends the fields of a clause, or its characters in a script without spaces.
func appendWords(units []Cut, text string, clause Cut) []Cut {
	start := -1
	for at, r := range text[clause.Start:clause.End] {
		at += clause.Start
		if start >= 0 && (unicode.IsSpace(r) || script.InUnspacedScript(r) && !unicode.IsMark(r)) {
			units = append(units, Cut{start, at})
			start = -1
		}
		if start < 0 && !unicode.IsSpace(r) {
			start = at
		}
	}
	return append(units, Cut{start, clause.End})
}

// lineOf returns a part of s as a summary shows it: with the speaker, and with marks for what is left out.
func (s Sentence) lineOf(c Cut) string {
	named := len(s.Text) - len(s.speech())
	line := Sentence{Text: s.Text[c.Start:c.End], Block: s.Block}.oneLine()
	if c.Start > named {
		line = "…" + line
	}
	if c.End < len(s.Text) {
		line += "…"
	}
	return s.Text[:named] + line
}

// textWith is [Document.Text] for sentences of which some are cut.
func (d Document) textWith(indices []int, cuts map[int]Cut) string {
	lines := make([]string, len(indices))
	for k, i := range indices {
		if cut, isCut := cuts[i]; isCut {
			lines[k] = d.Sentences[i].lineOf(cut)
		} else {
			lines[k] = d.Sentences[i].oneLine()
		}
	}
	return strings.Join(lines, "\n")
}
