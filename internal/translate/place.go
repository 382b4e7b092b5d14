package translate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// tryWhole puts a segment's marks into the translation of all of it. If that
// works, and each link and emphasis has words of the given likeness, the segment
// has its parts. Otherwise it returns the opening marks that fell short.
func (t *translator) tryWhole(s *segment, likeness float64) (unsure []int) {
	r := t.known[s.request(s.Start, s.End)]
	if r.failed {
		s.parts = s.original(s.Start, s.End, s.first, s.last)
		s.take(r, 0)
		return nil
	}
	p := placer{segment: s, known: t.known, target: r.text, places: map[int]bitext.Span{}, likeness: map[int]float64{}}
	if r.lacksMarkers || !p.placeMarkers() {
		return nil
	}
	parts, ok := p.place(s.first, s.last, bitext.Span{End: len(r.text)})
	for i := s.first; i < s.last; i++ {
		if found, sought := p.likeness[i]; sought && found < likeness {
			unsure = append(unsure, i)
		}
	}
	if !ok || len(unsure) > 0 {
		return unsure
	}
	s.parts = parts
	s.take(r, 1)
	for i := s.first; i < s.last; i++ {
		if found, sought := p.likeness[i]; sought && found < fairLikeness {
			s.warn(WarnLayout, "may have the link or emphasis of %q on other words", brief(s.text[s.marks[i].at:s.marks[s.marks[i].partner].at]))
		}
	}
	return nil
}

// A placer finds the places of a segment's marks in its translation.
type placer struct {
	*segment
	known    map[request]*rendering
	target   string
	places   map[int]bitext.Span // by held mark
	likeness map[int]float64     // by opening mark
}

// placeMarkers finds the held marks, and reports whether those whose order matters have kept it.
func (p *placer) placeMarkers() bool {
	found, previous := markersIn(p.target, p.letter), -1
	for i := p.first; i < p.last; i++ {
		if p.marks[i].kind != held {
			continue
		}
		p.places[i] = found[slices.IndexFunc(found, func(m marker) bool { return m.number == p.markers[i] })].Span
		if bitext.Positional(textOf(p.marks[i].parts)) {
			if p.places[i].Start < previous {
				return false
			}
			previous = p.places[i].Start
		}
	}
	return true
}

// A placed is a stretch of the translation, with the parts that take its place.
type placed struct {
	bitext.Span
	parts []document.Part
}

// place returns the parts of target[within], which holds marks[first:last].
func (p *placer) place(first, last int, within bitext.Span) (parts []document.Part, ok bool) {
	var taken []placed
	var pairs, loose []int
	for i := first; i < last; i++ {
		switch m := p.marks[i]; m.kind {
		case held:
			taken = append(taken, placed{p.places[i], m.parts})
		case opens:
			pairs, i = append(pairs, i), m.partner
		default:
			loose = append(loose, i)
		}
	}
	// The pair whose words are found best chooses first.
	scores := map[int]float64{}
	for _, i := range pairs {
		_, scores[i] = p.find(i, within, taken)
	}
	slices.SortStableFunc(pairs, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for _, i := range pairs {
		m := p.marks[i]
		span, likeness := p.find(i, within, taken)
		if p.likeness[i] = likeness; likeness < 0 {
			return nil, false
		}
		inner, ok := p.place(i+1, m.partner, span)
		if !ok {
			return nil, false
		}
		taken = append(taken, placed{span, slices.Concat(m.parts, inner, p.marks[m.partner].parts)})
	}
	for _, i := range loose {
		taken = append(taken, p.placeLoose(i, within, taken))
	}
	slices.SortStableFunc(taken, func(a, b placed) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	at := within.Start
	for _, t := range taken {
		parts, at = append(appendProse(parts, p.target[at:t.Start]), t.parts...), t.End
	}
	return appendProse(parts, p.target[at:within.End]), true
}

// find returns the words of an opening mark in target[within]. They hold its own held marks and no others.
func (p *placer) find(opening int, within bitext.Span, taken []placed) (bitext.Span, float64) {
	closing := p.marks[opening].partner
	from, to := p.marks[opening].at, p.marks[closing].at
	fits := func(window bitext.Span) bool {
		for i, at := range p.places {
			own := i > opening && i < closing
			if own && (at.Start < window.Start || at.End > window.End) || !own && overlap(at, window) {
				return false
			}
		}
		return !slices.ContainsFunc(taken, func(t placed) bool { return overlap(t.Span, window) })
	}
	phrase := bitext.Phrase{Text: p.shown(from, to), From: p.share(from), To: p.share(to)}
	if !p.hasProse(from, to) && len(p.marks[opening+1:closing]) == 1 && p.marks[opening+1].kind == held && to-from == len(standIn) {
		return p.places[opening+1], 1
	}
	if !p.hasWords(p.Start, from) && !p.hasWords(to, p.End) {
		phrase.Hints = append(phrase.Hints, p.target)
	}
	if r := p.known[request{text: phrase.Text, hint: true}]; r != nil {
		phrase.Hints = append(phrase.Hints, r.text)
	}
	if r := p.known[p.quoting(opening)]; r != nil {
		phrase.Hints = append(phrase.Hints, bitext.Quoted(r.text))
	}
	return phrase.Find(p.target, within, fits)
}

func overlap(a, b bitext.Span) bool { return a.Start < b.End && b.Start < a.End }

// share returns how far into the segment a place is, from 0 to 1.
func (s *segment) share(at int) float64 { return float64(at-s.Start) / float64(s.End-s.Start) }

// placeLoose places a floating mark.
func (p *placer) placeLoose(i int, within bitext.Span, taken []placed) placed {
	m := p.marks[i]
	before := strings.TrimRightFunc(p.text[p.Start:m.at], func(r rune) bool { return !script.InWord(r) })
	at := within.Start
	if before != "" {
		place := p.share(m.at)
		if !p.hasWords(m.at, p.End) {
			place = 1
		}
		at = bitext.After(p.target, within, before[len(strings.TrimRightFunc(before, script.InWord)):], place)
		// It stays behind the punctuation that it followed.
		if marks := p.text[p.Start+len(before) : m.at]; strings.HasPrefix(p.target[at:within.End], marks) {
			at += len(marks)
		}
	}
	span := bitext.Span{Start: at, End: at}
	for _, t := range slices.SortedFunc(slices.Values(taken), func(a, b placed) int { return a.Start - b.Start }) {
		if overlap(t.Span, span) {
			span = bitext.Span{Start: t.End, End: t.End}
		}
	}
	return placed{span, m.parts}
}
