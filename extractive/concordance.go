package extractive

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// A concordance says where each content word of a document is, and who said it.
type concordance struct {
	prose
	isTranscript bool
	speakers     []string // by sentence; all empty outside a transcript
	speech       []string // by sentence, without the speaker's name
	uses         map[string][]use
	lengths      []float64 // by sentence, in content words
	fading       []float64 // by sentence: how much of a match carries over from the one before
}

// A use is a word's sentence, and its place among the document's content words.
type use struct {
	sentence, place int32
	kinship         float32 // to the word that was looked for
}

func newConcordance(doc Document) *concordance {
	const reach = 120 // the content words over which a match fades to 1/e
	n := len(doc.Sentences)
	x := &concordance{prose: prose{doc: doc}, uses: map[string][]use{}, lengths: make([]float64, n), fading: make([]float64, n)}
	x.findSpeakers()
	place := int32(0)
	for i, text := range x.speech {
		for word := range x.language().Content(text) {
			x.uses[word] = append(x.uses[word], use{sentence: int32(i), place: place})
			x.lengths[i]++
			place++
		}
		if place++; i > 0 && !doc.Unordered {
			x.fading[i] = math.Exp(-(1 + (x.lengths[i-1]+x.lengths[i])/2) / reach)
		}
	}
	return x
}

// findSpeakers takes a document for a transcript if a twentieth of its sentences,
// and three or more, begin with a name that begins another too.
func (x *concordance) findSpeakers() {
	const longestName, mostWords = 160, 20 // a speaker may come with a title
	n := len(x.doc.Sentences)
	names, turns := make([]string, n), map[string]int{}
	for i, s := range x.doc.Sentences {
		head := s.Text[:min(len(s.Text), longestName)]
		if at := strings.IndexAny(head, ":："); at > 0 && words.Length(head[:at]) <= mostWords {
			names[i] = head[:at]
			turns[names[i]]++
		}
	}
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
		if x.speech[i] = s.oneLine(); x.isTranscript && (turns[names[i]] > 1 || names[i] != "" && words.Length(names[i]) <= 4) {
			speaker, x.speech[i] = names[i], strings.TrimLeft(s.Text[len(names[i]):], ":： ")
		}
		x.speakers[i] = speaker
	}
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

// A question is a query as it bears on one document.
type question struct {
	subject    string // what to embed
	terms      []term
	speakers   map[string]bool // true for those that it names
	hasSubject bool            // false if it names speakers and nothing else
}

// A term is a word of a query, or two in a row, with where the document has it.
type term struct {
	uses   []use // in order
	weight float64
}

// framing words ask for an answer, and do not say about what.
var framing = phrasesOf(`summarize, summarise, summary, describe, explain, tell, please, discuss, discussed, discussing,
	discussion, talk, talked, talking, say, said, says, think, thinks, thought, mention, mentioned, regarding,
	happen, happened, much, many`)

func (x *concordance) question(text string) question {
	const nameWeight, pairWeight = 0.3, 0.5
	language := x.language()
	content := slices.Collect(language.Content(text))
	if subject := slices.DeleteFunc(slices.Clone(content), func(word string) bool { return framing[word] }); len(subject) > 0 {
		content = subject
	}
	speakers, names := x.named(text)
	q := question{subject: text, speakers: speakers, hasSubject: len(names) == 0}
	var previous term
	seen := map[string]bool{}
	for _, word := range content {
		stem, t := language.Stem(word), term{x.find(word), nameWeight}
		if !names[stem] {
			t.weight, q.hasSubject = 1, true
		}
		if !seen[stem] {
			q.terms = append(q.terms, t, term{following(previous.uses, t.uses), pairWeight * min(t.weight, previous.weight)})
		}
		previous, seen[stem] = t, true
	}
	// "What did Ann think of" would be near to every opinion in a meeting.
	isName := func(word string) bool { return names[language.Stem(word)] }
	if x.isTranscript && language == words.English && q.hasSubject && words.LanguageOf(slices.Values([]string{text})) == language {
		q.subject = strings.Join(slices.DeleteFunc(content, isName), " ")
	}
	return q
}

// named returns whether text names each speaker, and the stems of those names.
func (x *concordance) named(text string) (speakers, names map[string]bool) {
	stems := func(text string) string {
		all := words.Split(text)
		for i, word := range all {
			all[i] = x.language().Stem(word)
		}
		return " " + strings.Join(all, " ") + " "
	}
	speakers, names = map[string]bool{}, map[string]bool{}
	asked := stems(text)
	for _, speaker := range x.speakers {
		if _, seen := speakers[speaker]; seen || speaker == "" {
			continue
		}
		name := stems(speaker)
		if speakers[speaker] = strings.Contains(asked, name); speakers[speaker] {
			for stem := range strings.FieldsSeq(name) {
				names[stem] = true
			}
		}
	}
	return speakers, names
}

// find returns the uses of every form of a word.
func (x *concordance) find(word string) (found []use) {
	akin := x.language().Akin(word)
	for other, uses := range x.uses {
		if kinship := akin(other); kinship > 0 {
			for _, u := range uses {
				found = append(found, use{u.sentence, u.place, kinship})
			}
		}
	}
	slices.SortFunc(found, func(a, b use) int { return cmp.Compare(a.place, b.place) })
	return found
}

// following returns those of uses that come straight after one of before.
func following(before, uses []use) (found []use) {
	for _, u := range uses {
		if _, ok := slices.BinarySearchFunc(before, u.place-1, func(b use, place int32) int { return cmp.Compare(b.place, place) }); ok {
			found = append(found, u)
		}
	}
	return found
}
