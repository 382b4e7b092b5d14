package ranker

import (
	"strings"

	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/compute/vec"
)

const settingFeatures = 20

// settings describes each sentence by what its format shows of it: its turn and speaker, its section
// and heading, and whether it is a list item. These are zero for a sentence of which nothing is known.
// It adds how far the sentence is from each end of a long document, where the other inputs are capped.
func (d *describer) settings(dst vec.Matrix, a *article, lexicon Lexicon) {
	d.inHeading = scratch.Zeroed(d.inHeading, len(a.terms))
	defer clear(d.inHeading)
	spoken := a.wordsBySpeaker()
	n := len(a.ends)
	var turn, section stretch
	for s, sentence := range a.source {
		block := sentence.In()
		if s == turn.end {
			turn = a.stretchFrom(s, func(b extractive.Block) bool { return b.Speaker == block.Speaker })
		}
		if s == section.end {
			section = a.stretchFrom(s, func(b extractive.Block) bool { return b.Section == block.Section })
			d.markHeading(a, lexicon, block.Section)
		}
		isSpoken := indicator(block.Speaker != "")
		hasHeading := indicator(block.Section != nil)
		ofHeading, numbers := d.shares(a, s, block.Section)
		*(*[settingFeatures]float32)(dst.Row(s)) = [...]float32{
			// These depend on the order.
			isSpoken * indicator(s == turn.start),
			isSpoken * indicator(s == turn.end-1),
			isSpoken * logCount(s-turn.start),
			isSpoken * logCount(turn.end-turn.start-1),
			isSpoken * indicator(block.Speaker == a.source[0].In().Speaker),
			hasHeading * indicator(s == section.start),
			hasHeading * logCount(s-section.start),
			hasHeading * logCount(section.end-section.start-1),
			logCount(s / countCap),
			logCount(n-1-s) - 1.5,

			isSpoken,
			2 * float32(spoken[block.Speaker]) / float32(len(a.word)),
			hasHeading,
			4 * ofHeading,
			indicator(block.Kind == extractive.Item),
			indicator(block.Kind == extractive.Row),
			logCount(n / countCap),
			logCount(len(a.word)/n) - 1.5,
			4 * numbers,
			indicator(strings.HasSuffix(sentence.Text, ":")),
		}
	}
}

// A stretch is the sentences from start to before end.
type stretch struct{ start, end int }

// stretchFrom returns the sentence at start with those after it whose blocks belong.
func (a *article) stretchFrom(start int, belongs func(extractive.Block) bool) stretch {
	end := start + 1
	for end < len(a.source) && belongs(a.source[end].In()) {
		end++
	}
	return stretch{start, end}
}

// wordsBySpeaker returns nil for a text without speakers.
func (a *article) wordsBySpeaker() map[string]int {
	var spoken map[string]int
	for s, sentence := range a.source {
		speaker := sentence.In().Speaker
		if speaker == "" {
			continue
		}
		if spoken == nil {
			spoken = map[string]int{}
		}
		spoken[speaker] += a.length(s)
	}
	return spoken
}

// markHeading notes the article's terms that the heading of a section holds.
func (d *describer) markHeading(a *article, lexicon Lexicon, section *extractive.Section) {
	const longestHeading = 256 // bytes
	if section == nil {
		return
	}
	for a.scanner.Reset(section.Heading[:min(len(section.Heading), longestHeading)]); a.scanner.Next(); {
		if term := a.stems.ID(lexicon.LookUp(&a.scanner).Stem); int(term) < len(a.terms) {
			d.inHeading[term] = section
		}
	}
	a.scanner.Reset("")
}

// shares returns how much of a sentence is words of its heading, by rarity, and how much is numbers.
func (d *describer) shares(a *article, sentence int, section *extractive.Section) (ofHeading, numbers float32) {
	from, to := a.span(sentence)
	rarity := float32(1)
	for _, term := range a.term[from:to] {
		t := &a.terms[term]
		rarity += t.rarity
		numbers += indicator(t.number)
		if section != nil && d.inHeading[term] == section {
			ofHeading += t.rarity
		}
	}
	return ofHeading / rarity, numbers / float32(1+to-from)
}
