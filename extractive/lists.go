package extractive

import (
	"strings"
	"unicode"

	"github.com/plumb/plumb/internal/text/script"
)

// leadInsOf maps each sentence of a list to the one that introduces the list, and ends in a colon.
// Blocks do not show how lists nest, so under a lead-in that is itself
// an item, the list is only the items that go on with its sentence.
func leadInsOf(doc Document) map[int]int {
	if doc.Unordered {
		return nil
	}
	leadIns := map[int]int{}
	var open []int // the lead-ins whose lists may go on, outermost first
	for i, s := range doc.Sentences {
		opensBlock := i == 0 || s.Block != doc.Sentences[i-1].Block
		for opensBlock && len(open) > 0 && !s.isListedUnder(doc.Sentences[open[len(open)-1]]) {
			open = open[:len(open)-1]
		}
		if len(open) > 0 {
			leadIns[i] = open[len(open)-1]
		}
		endsBlock := i+1 < len(doc.Sentences) && s.Block != doc.Sentences[i+1].Block
		if endsBlock && endsInColon(s.Text) {
			open = append(open, i)
		}
	}
	return leadIns
}

// isListedUnder reports whether s, which opens a block, can be the next item of a lead-in's list.
func (s Sentence) isListedUnder(leadIn Sentence) bool {
	item, above := s.In(), leadIn.In()
	inOneText := item.Section == above.Section && item.Speaker == above.Speaker && s.Start >= leadIn.End
	return item.Kind == Item && inOneText && (above.Kind != Item || s.opensInSmallLetter())
}

func (s Sentence) opensInSmallLetter() bool { return unicode.IsLower(script.First(s.speech())) }

func endsInColon(text string) bool {
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")
}

// missingLeadIn returns the lead-in that the draft lacks, if sentence i only completes it. Alone
// such an item may say the opposite of the text, as "keep pets." does under "The tenant shall not:".
func (d *Draft) missingLeadIn(i int) (leadIn int, missing bool) {
	s := d.e.doc.Sentences[i]
	if !d.e.rules.leaning || s.In().Kind != Item || !s.opensInSmallLetter() {
		return 0, false
	}
	leadIn, listed := d.e.leadIns()[i]
	return leadIn, listed && !d.has[leadIn] && leadIn >= d.e.startOf(i)
}

// takeWithLeadIn takes both sentences or neither.
func (d *Draft) takeWithLeadIn(i, leadIn int) bool {
	e := d.e
	allowsTwo := e.opts.Sentences == 0 || len(d.taken)+2 <= e.opts.Sentences
	if !allowsTwo || !d.hasRoom(e.size(leadIn).plus(e.size(i))) || !d.add(i, e.size(i)) {
		return false
	}
	d.add(leadIn, e.size(leadIn))
	return true
}
