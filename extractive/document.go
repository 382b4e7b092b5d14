package extractive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/sentence"
	"github.com/plumb/plumb/shuffle"
)

// A Sentence is a piece of a text. From [Split] and [FromLines], Text is text[Start:End].
type Sentence struct {
	Text       string
	Start, End int
	// Block is what holds the sentence, or nil if that is not known. Package summarize sets it.
	Block *Block
}

// A Block is a paragraph, a list item, a row of a table or a piece of code. Its sentences share the pointer.
type Block struct {
	Kind BlockKind
	// Section is the innermost one that holds the block, or nil.
	Section *Section
	// Speaker is whose turn or mail it is, if anyone's. The Text of each of its sentences
	// then begins with the Speaker, a colon and a space.
	Speaker string
}

// A BlockKind is the role of a [Block].
type BlockKind uint8

// The kinds of block.
const (
	Paragraph BlockKind = iota
	Item                // of a list
	Row                 // of a table
	Code
)

// A Section is the text under a heading. Its blocks share the pointer.
type Section struct {
	Heading string
	Parent  *Section // nil at the top level
}

// In returns the sentence's Block, or the zero Block if it has none.
func (s Sentence) In() Block {
	if s.Block == nil {
		return Block{}
	}
	return *s.Block
}

// speech returns the Text without the speaker's name.
func (s Sentence) speech() string {
	if s.Block == nil || s.Block.Speaker == "" {
		return s.Text
	}
	return strings.TrimPrefix(strings.TrimPrefix(s.Text, s.Block.Speaker), ": ")
}

// A Document is the sentences of one text, in order.
type Document struct {
	Sentences []Sentence
	// Unordered says that the order means nothing, as among reviews, search results or
	// the clauses of a licence. [Summarize] then takes the same sentences in whatever
	// order they come, under any policy but [Lead], which it refuses.
	Unordered bool
}

// A Sample is a document with a summary to measure against.
type Sample struct {
	Document  Document
	Reference string // a sentence a line
}

// Split cuts text into sentences, in time linear in its length. Every character
// but the space between sentences is in exactly one of them.
//
// A sentence ends at a stop of any script, with the quotes, brackets and citations
// that close it. The dots of initials, numbers and addresses do not end one, nor do
// those of abbreviations and ordinals in the main European languages. A blank line,
// a heading, a list item and a turn in a transcript end a sentence, and a line
// break made by hard wrapping does not. Speech without stops is cut into pieces of about a sentence's length.
func Split(text string) Document { return documentOf(text, sentence.Splitter{}.Pieces(text)) }

// A Splitter cuts text as [Split] does, with more knowledge of it. Its zero value adds none.
type Splitter struct {
	// Language is a BCP 47 tag, such as "de" or "pt-BR". It adds the abbreviations
	// that are plain words elsewhere, and leaves out those of other languages but
	// English. A language with no rules of its own is split as if none were named.
	Language string
	// Abbreviations are words such as "Abt." or "z. Hd.", whose dot ends a sentence only
	// before a word like "The". One in small letters also matches with capitals.
	Abbreviations []string
}

// Split cuts text into sentences. It fails only on the Splitter's settings:
// a tag that names no language, or an abbreviation that is not a word.
func (s Splitter) Split(text string) (Document, error) {
	splitter, err := sentence.New(s.Language, s.Abbreviations)
	if err != nil {
		return Document{}, fmt.Errorf("extractive: %w", err)
	}
	return documentOf(text, splitter.Pieces(text)), nil
}

func documentOf(text string, spans []sentence.Span) Document {
	doc := Document{Sentences: slices.Grow([]Sentence(nil), len(spans))}
	for _, s := range spans {
		doc.add(text, s)
	}
	return doc
}

// FromSentences makes a Document of sentences that are already split. It keeps
// each as it is, so indices into the Document are indices into sentences.
// Offsets are those of the sentences joined by newlines.
func FromSentences(sentences []string) Document {
	doc := Document{Sentences: make([]Sentence, len(sentences))}
	start := 0
	for i, text := range sentences {
		doc.Sentences[i] = Sentence{Text: text, Start: start, End: start + len(text)}
		start += len(text) + 1
	}
	return doc
}

// FromLines makes a Document of a text that has one sentence a line.
// It leaves out blank lines and the space around each sentence.
func FromLines(text string) Document {
	n := 0
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			n++
		}
	}
	doc, start := Document{Sentences: slices.Grow([]Sentence(nil), n)}, 0
	for line := range strings.Lines(text) {
		doc.add(text, sentence.Trim(text, start, start+len(line)))
		start += len(line)
	}
	return doc
}

// add appends a span of text, unless it is empty.
func (d *Document) add(text string, s sentence.Span) {
	if s.Start < s.End {
		d.Sentences = append(d.Sentences, Sentence{Text: text[s.Start:s.End], Start: s.Start, End: s.End})
	}
}

// Text returns the sentences at the given indices, one a line. A line break
// inside a sentence becomes a space, except in code. It panics if an index is out of range.
func (d Document) Text(indices []int) string { return d.textWith(indices, nil) }

func (s Sentence) oneLine() string {
	if strings.IndexByte(s.Text, '\n') < 0 && strings.IndexByte(s.Text, '\r') < 0 || s.In().Kind == Code {
		return s.Text
	}
	return strings.Join(strings.Fields(s.Text), " ")
}

// perturb returns samples[i] under p. An inserted sentence is drawn from another
// of the samples, or is a stock one if the draws find none. Sentences keep the
// offsets that they had in their own texts.
func perturb(samples []Sample, i int, p shuffle.Perturbation, rng *rand.Rand) (Sample, shuffle.Order) {
	var foreign Sentence
	if p.Inserts() {
		foreign = foreignSentence(samples, i, rng)
	}
	sentences, order := shuffle.Apply(p, rng, samples[i].Document.Sentences, foreign)
	return Sample{Document: Document{sentences, samples[i].Document.Unordered}, Reference: samples[i].Reference}, order
}

func foreignSentence(samples []Sample, except int, rng *rand.Rand) Sentence {
	const draws = 16
	for range min(draws, draws*(len(samples)-1)) {
		other := (except + 1 + rng.IntN(len(samples)-1)) % len(samples)
		if sentences := samples[other].Document.Sentences; len(sentences) > 0 {
			return sentences[rng.IntN(len(sentences))]
		}
	}
	const stock = "The committee will meet again on Thursday to consider the remaining applications."
	return Sentence{Text: stock, End: len(stock)}
}
