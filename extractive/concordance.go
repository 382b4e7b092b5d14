package extractive

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// A concordance says where each content word of a document is, who said it, and which headings have it.
type concordance struct {
	*prose
	isTranscript bool
	weights      matchWeights
	uses         map[string][]use
	scopes       []scope
	headingUses  map[string][]int // the scopes whose heading has each word

	// By sentence.
	speakers []string  // all empty outside a transcript
	speech   []string  // without the speaker's name
	lengths  []float64 // in content words
	fading   []float64 // how much of a match carries over from the one before
}

// A use is a word's sentence, and its place among the document's content words.
type use struct {
	sentence, place int32
	kinship         float32 // to the word that was looked for
}

// A scope is the sentences from start to before end, which a heading or a label is about.
type scope struct {
	heading    string
	start, end int
}

func newConcordance(ctx context.Context, doc Document) (*concordance, error) {
	n := len(doc.Sentences)
	x := &concordance{
		prose: newProse(doc), uses: map[string][]use{}, headingUses: map[string][]int{},
		lengths: make([]float64, n), fading: make([]float64, n),
	}
	x.findSpeakers()
	x.weights = proseWeights
	if x.isTranscript {
		x.weights = speechWeights
	}
	place := int32(0)
	for i, text := range x.speech {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for word := range x.language().Content(text) {
			x.uses[word] = append(x.uses[word], use{sentence: int32(i), place: place})
			x.lengths[i]++
			place++
		}
		place++ // so that no pair spans two sentences
		if i > 0 && !doc.Unordered {
			x.fading[i] = math.Exp(-(1 + (x.lengths[i-1]+x.lengths[i])/2) / x.weights.reach)
			if doc.Sentences[i].Block != doc.Sentences[i-1].Block {
				x.fading[i] *= x.weights.acrossBlocks
			}
		}
	}
	x.findSections()
	x.findLabels()
	for k, s := range x.scopes {
		for word := range x.language().Content(s.heading) {
			x.headingUses[word] = append(x.headingUses[word], k)
		}
	}
	return x, nil
}

// findSpeakers takes a document for a transcript if a twentieth of its sentences,
// and three or more, begin with a name that begins another too.
func (x *concordance) findSpeakers() {
	const shortName = 4 // words
	n := len(x.doc.Sentences)
	names, turns := make([]string, n), map[string]int{}
	for i, s := range x.doc.Sentences {
		names[i] = nameBefore(s)
		turns[names[i]]++
	}
	delete(turns, "")
	recurring := 0
	for _, count := range turns {
		if count > 1 {
			recurring += count
		}
	}
	x.isTranscript = !x.doc.Unordered && recurring >= max(3, n/20)
	x.speakers, x.speech = make([]string, n), make([]string, n)
	speaker := ""
	for i, s := range x.doc.Sentences {
		x.speech[i] = s.oneLine()
		if x.isTranscript && (turns[names[i]] > 1 || names[i] != "" && words.Length(names[i]) <= shortName) {
			speaker = names[i]
			x.speech[i] = strings.TrimLeft(strings.TrimPrefix(s.Text, speaker), ":： ")
		}
		x.speakers[i] = speaker
	}
}

// nameBefore returns the speaker of a sentence's block, or without a block what stands before an early colon.
func nameBefore(s Sentence) string {
	const longestName, mostWords = 160, 20 // a speaker may come with a title
	if s.Block != nil {
		return s.Block.Speaker
	}
	head := s.Text[:min(len(s.Text), longestName)]
	if at := strings.IndexAny(head, ":："); at > 0 && words.Length(head[:at]) <= mostWords {
		return head[:at]
	}
	return ""
}

// findSections adds a scope for each stretch of a section, with those below it.
func (x *concordance) findSections() {
	const deepest = 16
	latest := map[*Section]int{} // its last scope
	for i, s := range x.doc.Sentences {
		section := s.In().Section
		for depth := 0; section != nil && depth < deepest; depth++ {
			if k, found := latest[section]; found && x.scopes[k].end == i {
				x.scopes[k].end++
			} else {
				latest[section] = len(x.scopes)
				x.scopes = append(x.scopes, scope{section.Heading, i, i + 1})
			}
			section = section.Parent
		}
	}
}

// findLabels adds a scope for each label: the next block, list or table, or without blocks the next few sentences.
// A clause's title is also about a list that the clause leads into.
func (x *concordance) findLabels() {
	const few = 3
	sentences := x.doc.Sentences
	for i := range sentences {
		if x.isTranscript || !x.isLabel(i) {
			continue
		}
		first := sentences[i+1]
		belongs := func(j int) bool {
			if first.Block == nil {
				return j <= i+few
			}
			kind := first.In().Kind
			inList := (kind == Item || kind == Row) && sentences[j].In().Kind == kind && first.Block != sentences[i].Block
			return sentences[j].Block == first.Block || inList
		}
		end := i + 2
		for end < len(sentences) && belongs(end) && !x.isLabel(end) {
			end++
		}
		x.scopes = append(x.scopes, scope{sentences[i].Text, i + 1, x.withOwnList(i, end)})
	}
}

// withOwnList moves the end of a label's scope past the list that its block leads into there, if any.
func (x *concordance) withOwnList(label, end int) int {
	sentences := x.doc.Sentences
	isOwn := func(j int) bool {
		leadIn, listed := x.leadIns()[j]
		return listed && leadIn > label && sentences[leadIn].Block == sentences[label].Block
	}
	if isOwn(end + 1) {
		end++ // the lead-in, at which the scope had stopped
	}
	for isOwn(end) {
		end++
	}
	return end
}

// spread gives each sentence the sum of all values, each fading with its distance.
// They fade twice as fast backward, since a subject is named before it is discussed.
func (x *concordance) spread(values []float64) []float64 {
	sums := make([]float64, len(values))
	carried := 0.0
	for i, v := range values {
		carried = carried*x.fading[i] + v
		sums[i] = carried
	}
	carried = 0
	for i := len(values) - 1; i > 0; i-- {
		carried = (carried + values[i]) * x.fading[i] * x.fading[i]
		sums[i-1] += carried
	}
	return sums
}

// find returns where the document has every form of a word.
func (x *concordance) find(word string) term {
	var t term
	akin := x.language().Akin(word)
	for other, uses := range x.uses {
		if kinship := akin(other); kinship > 0 {
			for _, u := range uses {
				t.uses = append(t.uses, use{u.sentence, u.place, kinship})
			}
		}
	}
	slices.SortFunc(t.uses, func(a, b use) int { return cmp.Compare(a.place, b.place) })
	for other, scopes := range x.headingUses {
		if kinship := akin(other); kinship > 0 {
			for _, k := range scopes {
				t.headings = append(t.headings, headingUse{x.scopes[k], kinship})
			}
		}
	}
	return t
}
