package translate

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/text/bitext"
	"github.com/plumb/plumb/internal/text/script"
)

// A segment is a sentence, a clause of a long one, or what lies between two of those.
// In a sentence, every link and emphasis that opens also closes.
type segment struct {
	source     []piece
	isSentence bool
	markers    markerSet
	isFormat   bool // see query

	piecewise bool // whether its markup must stay in the source's order
	withheld  bool // whether it is written as its source for now, to see if the document is then whole
	outcome   *outcome
}

// A segmenter cuts the pieces of one run into segments.
type segmenter struct {
	*translator
	doc  *document.Document
	text string // the run's
	// sentences are all that were found, those within an ICU choice too.
	sentences []*segment
}

// A pair is an opening whose closing has not been met.
type pair struct {
	at       int  // in the pieces so far
	hasWords bool // or a boundary
}

// nest pairs the openings and closings. A pair around no words becomes one piece, and so does an ICU
// choice, with its arms inside. A tag or a brace that finds no partner is left where it is.
// The result takes the room of pieces.
func (s *segmenter) nest(ctx context.Context, pieces []piece) []piece {
	out := pieces[:0]
	open := []pair{{}} // the first stands for the run
	for _, p := range pieces {
		if p.kind == closing && p.name == "" { // the document's own pairs always nest
			for out[open[len(open)-1].at].name != "" {
				open = unpair(out, open)
			}
		}
		top := &open[len(open)-1]
		if p.kind == closing && (len(open) == 1 || out[top.at].name != p.name) {
			p.kind = unpairedKind(p)
		}
		out = append(out, p)
		switch p.kind {
		case opening:
			open = append(open, pair{at: len(out) - 1})
		case closing:
			open = open[:len(open)-1]
			out = s.closePair(ctx, out, *top)
			if out[len(out)-1].kind == closing {
				open[len(open)-1].hasWords = true
			}
		case boundary, words:
			top.hasWords = top.hasWords || p.kind == boundary || script.HasWord(p.text)
		}
	}
	for len(open) > 1 {
		open = unpair(out, open)
	}
	return out
}

// unpair gives up on the innermost opening.
func unpair(pieces []piece, open []pair) []pair {
	last := open[len(open)-1]
	open = open[:len(open)-1]
	pieces[last.at].kind = unpairedKind(pieces[last.at])
	if last.hasWords {
		open[len(open)-1].hasWords = true
	}
	return open
}

func unpairedKind(p piece) kind {
	if p.name == bitext.ChoiceName {
		return boundary
	}
	return kept
}

// closePair makes one piece of the pair that ends pieces, if it is a choice or has no words.
func (s *segmenter) closePair(ctx context.Context, pieces []piece, closed pair) []piece {
	isChoice := pieces[closed.at].name == bitext.ChoiceName
	if closed.hasWords && !isChoice {
		return pieces
	}
	before, inner := pieces[:closed.at], slices.Clone(pieces[closed.at:])
	if isChoice {
		inner[0].kind, inner[len(inner)-1].kind = boundary, boundary
		return append(before, group(kept, s.text, s.segments(ctx, inner)))
	}
	whole := group(floating, s.text, []*segment{{source: inner}})
	standsAlone := len(before) > 0 && before[len(before)-1].kind == space && !script.AllBlank(whole.text)
	if standsAlone || hasWords(inner) {
		whole.kind = kept
	}
	return append(before, whole)
}

// segments cuts nested pieces at their boundaries, and between those into sentences.
func (s *segmenter) segments(ctx context.Context, pieces []piece) []*segment {
	pieces = s.joinKept(hugWords(pieces))
	var found []*segment
	start := 0
	for i := range len(pieces) + 1 {
		if i < len(pieces) && pieces[i].kind != boundary && !startsLabel(pieces, i) {
			continue
		}
		for sentence := range s.cut(pieces[start:i], s.sentenceStarts(pieces[start:i])) {
			if ctx.Err() != nil {
				return found
			}
			found = s.appendSentence(ctx, found, sentence)
		}
		start = i
		if i < len(pieces) && pieces[i].kind == boundary {
			found = appendGap(found, pieces[i:i+1])
			start++
		}
	}
	return found
}

// hugWords moves the spaces at the inner edges of links and emphasis outside them.
func hugWords(pieces []piece) []piece {
	rank := map[kind]int{closing: -1, opening: 1}
	for start := 0; start < len(pieces); start++ {
		// Between two words, pairs close and then others open, since none is around spaces alone.
		end := start
		for end < len(pieces) && (pieces[end].kind == space || rank[pieces[end].kind] != 0) {
			end++
		}
		slices.SortStableFunc(pieces[start:end], func(a, b piece) int { return rank[a.kind] - rank[b.kind] })
		start = end
	}
	return pieces
}

// joinKept makes one piece of kept ones that touch, or have only floating ones between them, in place.
func (s *segmenter) joinKept(pieces []piece) []piece {
	out := pieces[:0]
	for len(pieces) > 0 {
		n := 1
		for i := 1; pieces[0].kind == kept && i < len(pieces); i++ {
			if pieces[i].kind == kept {
				n = i + 1
			} else if pieces[i].kind != floating {
				break
			}
		}
		if n == 1 {
			out = append(out, pieces[0])
		} else {
			out = append(out, group(kept, s.text, []*segment{{source: slices.Clone(pieces[:n])}}))
		}
		pieces = pieces[n:]
	}
	return out
}

// startsLabel reports whether pieces[i] opens the second of two labels that stand side by side, as buttons do.
func startsLabel(pieces []piece, i int) bool {
	return i > 1 && i+1 < len(pieces) && pieces[i-1].kind == closing && pieces[i].kind == opening &&
		!unicode.IsUpper(script.Last(pieces[i-2].text)) && unicode.IsUpper(script.First(pieces[i+1].text))
}

// outline returns what a piece is to the sentence splitter. A kept one looks like a name.
func (p piece) outline() string {
	switch p.kind {
	case words, space:
		return p.text
	case kept:
		return "Xxx"
	case floating:
		if strings.HasPrefix(p.text, " ") {
			return " "
		}
	}
	return ""
}

func outline(pieces []piece) string {
	var text strings.Builder
	for _, p := range pieces {
		text.WriteString(p.outline())
	}
	return text.String()
}

// sentenceStarts returns the places in the outline of pieces where a sentence follows another.
func (s *segmenter) sentenceStarts(pieces []piece) []int {
	var starts []int
	for i, sentence := range s.splitter.Split(outline(pieces)) {
		if i > 0 {
			starts = append(starts, sentence.Start)
		}
	}
	return starts
}

// cut divides pieces at ascending places in their outline. An opening goes with what follows it,
// and a place within a piece that is not words counts as its end.
func (s *segmenter) cut(pieces []piece, places []int) iter.Seq[[]piece] {
	return func(yield func([]piece) bool) {
		var list []piece
		at := 0
		for _, p := range pieces {
			end := at + len(p.outline())
			followsCut := p.kind == opening || p.kind == words || p.kind == kept
			for ; len(places) > 0 && places[0] <= at && followsCut; places = places[1:] {
				if !yield(list) {
					return
				}
				list = nil
			}
			if p.kind != words {
				list = append(list, p)
				at = end
				continue
			}
			done := 0
			for ; len(places) > 0 && places[0] < end; places = places[1:] {
				if !yield(appendProse(list, s.doc, p.slice(s.doc, words, done, places[0]-at))) {
					return
				}
				list = nil
				done = places[0] - at
			}
			list = appendProse(list, s.doc, p.slice(s.doc, words, done, len(p.text)))
			at = end
		}
		yield(list)
	}
}

// maxPieces is the most pieces in a sentence. Placing its links takes more than linear time.
const maxPieces = 128

// appendSentence appends the segments of a sentence. A link or an emphasis that goes on beyond it
// cannot move within it, so it is cut there. It is cut at a clause if it is too long for the model.
func (s *segmenter) appendSentence(ctx context.Context, found []*segment, pieces []piece) []*segment {
	start := 0
	for i, partner := range partners(pieces) {
		if partner < 0 && (pieces[i].kind == opening || pieces[i].kind == closing) {
			found = s.appendBalanced(ctx, found, pieces[start:i])
			found = appendGap(found, pieces[i:i+1])
			start = i + 1
		}
	}
	return s.appendBalanced(ctx, found, pieces[start:])
}

// appendBalanced is appendSentence for pieces whose every opening is closed.
func (s *segmenter) appendBalanced(ctx context.Context, found []*segment, pieces []piece) []*segment {
	start, end := core(pieces)
	found = appendGap(found, pieces[:start])
	inner := pieces[start:end]
	if clauses := s.clauses(ctx, inner); len(clauses) > 1 {
		for _, clause := range clauses {
			found = s.appendSentence(ctx, found, clause)
		}
	} else if isWorthReporting(inner) {
		sentence := newSentence(inner, s.text[:inner[0].start])
		s.sentences = append(s.sentences, sentence)
		found = append(found, sentence)
	} else {
		found = appendGap(found, inner)
	}
	return appendGap(found, pieces[end:])
}

// core returns the bounds of pieces without the spaces, the floating pieces and the pairs around them all.
func core(pieces []piece) (start, end int) {
	partner := partners(pieces)
	isMargin := func(p piece) bool { return p.kind == space || p.kind == floating }
	end = len(pieces)
	for start < end {
		switch {
		case isMargin(pieces[start]):
			start++
		case isMargin(pieces[end-1]):
			end--
		case partner[start] == end-1:
			start++
			end--
		default:
			return start, end
		}
	}
	return start, end
}

// clauses returns the two halves of a sentence that is too long, and otherwise nothing.
func (s *segmenter) clauses(ctx context.Context, pieces []piece) [][]piece {
	text := outline(pieces)
	if ctx.Err() != nil || !hasLetters(pieces) || len(pieces) <= maxPieces && s.model.Fits(ctx, text) {
		return nil
	}
	halves := slices.Collect(s.cut(pieces, []int{bitext.Clause(text)}))
	if len(halves) < 2 || outline(halves[0]) == "" || outline(halves[1]) == "" {
		return nil
	}
	return halves
}

// isWorthReporting reports whether pieces have words, even ones that cannot go through the model.
func isWorthReporting(pieces []piece) bool {
	for p := range leaves(pieces) {
		if p.reason != notProse {
			return true
		}
	}
	return hasLetters(pieces)
}

func appendGap(found []*segment, pieces []piece) []*segment {
	n := len(found)
	switch {
	case len(pieces) == 0:
		return found
	case n > 0 && !found[n-1].isSentence:
		found[n-1].source = append(found[n-1].source, pieces...)
		return found
	}
	return append(found, &segment{source: slices.Clone(pieces)})
}
