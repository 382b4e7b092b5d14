package extractive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/words"
)

// A question is a query as it bears on one document.
type question struct {
	subject    string // what to embed
	terms      []term
	speakers   map[string]bool // true for those that it names
	hasSubject bool            // false if it names speakers and nothing else
}

// A term is a word of a query, or two in a row, with where the document has it.
type term struct {
	uses     []use // in order
	headings []headingUse
	weight   float64
}

type headingUse struct {
	scope
	kinship float32
}

// framing words ask for an answer, and do not say about what.
var framing = phrasesOf(`summarize, summarise, summary, describe, explain, tell, please, discuss, discussed, discussing,
	discussion, talk, talked, talking, say, said, says, think, thinks, thought, mention, mentioned, regarding,
	happen, happened, much, many`)

func (x *concordance) question(text string) question {
	const nameWeight = 0.3
	language := x.language()
	content := slices.Collect(language.Content(text))
	subject := slices.DeleteFunc(slices.Clone(content), func(word string) bool { return framing[word] })
	if len(subject) > 0 {
		content = subject
	}
	speakers, names := x.named(text)
	q := question{subject: text, speakers: speakers, hasSubject: len(names) == 0}
	var previous term
	seen := map[string]bool{}
	for _, word := range content {
		stem := language.Stem(word)
		t := x.find(word)
		t.weight = nameWeight
		if !names[stem] {
			t.weight = 1
			q.hasSubject = true
		}
		if !seen[stem] {
			pair := term{
				uses: following(previous.uses, t.uses), weight: x.weights.pair * min(t.weight, previous.weight),
			}
			q.terms = append(q.terms, t, pair)
		}
		previous = t
		seen[stem] = true
	}
	// "What did Ann think of" would be near to every opinion in a meeting.
	isName := func(word string) bool { return names[language.Stem(word)] }
	inEnglish := language == words.English && words.LanguageOf(slices.Values([]string{text})) == language
	if x.isTranscript && q.hasSubject && inEnglish {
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
		speakers[speaker] = strings.Contains(asked, name)
		if speakers[speaker] {
			for stem := range strings.FieldsSeq(name) {
				names[stem] = true
			}
		}
	}
	return speakers, names
}

// following returns those of uses that come straight after one of before.
func following(before, uses []use) (found []use) {
	byPlace := func(u use, place int32) int { return cmp.Compare(u.place, place) }
	for _, u := range uses {
		if _, ok := slices.BinarySearchFunc(before, u.place-1, byPlace); ok {
			found = append(found, u)
		}
	}
	return found
}
