package bleu

import (
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/plumb/plumb/internal/compute/scratch"
	"github.com/plumb/plumb/internal/text/intern"
	"github.com/plumb/plumb/internal/text/ngram"
)

// A workspace is all the memory that counting one segment needs.
type workspace struct {
	tokenizer
	lower   cases.Caser
	words   intern.Table
	texts   [][]int32 // as token ids
	counter ngram.Counter
	bytes   int // read for this segment
}

// The size of a segment past which its workspace is not kept.
const (
	maxPooledBytes = 1 << 16
	maxPooledTexts = 32
)

var workspaces = sync.Pool{New: func() any { return &workspace{lower: cases.Lower(language.Und)} }}

// acquire returns an empty workspace with room for the given number of texts.
func acquire(texts int) *workspace {
	w := workspaces.Get().(*workspace)
	w.words.Reset()
	w.texts = scratch.Sized(w.texts, texts)
	w.bytes = 0
	return w
}

func (w *workspace) release() {
	if w.bytes <= maxPooledBytes && len(w.texts) <= maxPooledTexts {
		workspaces.Put(w)
	}
}

// admit counts a line toward the workspace's size, and applies the case setting.
func (w *workspace) admit(line string, lowercase bool) string {
	w.bytes += len(line)
	if lowercase {
		return w.lower.String(line)
	}
	return line
}

// readWords sets w.texts[i] to BLEU's tokens of line.
func (w *workspace) readWords(i int, line string, o Options) {
	line = w.admit(line, o.Lowercase)
	spaced := w.tokenize(o.Tokenizer, line)
	w.texts[i] = w.words.AppendFields(w.texts[i][:0], spaced)
}

// For chrF, an ASCII character is its own id. The ids of other characters begin at asciiIDs.
const asciiIDs = utf8.RuneSelf

// readChrF sets w.texts[chars] and w.texts[words] to chrF's tokens of line.
func (w *workspace) readChrF(chars, words int, line string, o ChrFOptions) {
	line = w.admit(line, o.Lowercase)
	w.texts[chars] = w.appendChars(w.texts[chars][:0], line, o.Whitespace)
	w.texts[words] = w.texts[words][:0]
	if o.WordOrder > 0 {
		w.texts[words] = w.appendWords(w.texts[words], line)
	}
}

// appendChars appends the id of each character of line.
func (w *workspace) appendChars(ids []int32, line string, keepSpaces bool) []int32 {
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		switch {
		case !keepSpaces && isSpace(r): // left out
		case r < asciiIDs:
			ids = append(ids, r)
		default:
			ids = append(ids, asciiIDs+w.words.ID(line[:size]))
		}
		line = line[size:]
	}
	return ids
}

// appendWords appends the id of each word of line, as chrF++ splits it.
func (w *workspace) appendWords(ids []int32, line string) []int32 {
	for word := range strings.FieldsFuncSeq(line, isSpace) {
		cut := punctuationCut(word)
		if cut > 0 {
			ids = append(ids, w.words.ID(word[:cut]))
		}
		ids = append(ids, w.words.ID(word[cut:]))
	}
	return ids
}

// punctuationCut returns where chrF++ splits a word in two, or 0: before a final
// mark of ASCII punctuation, or failing that after an initial one.
func punctuationCut(word string) int {
	const marks = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	last := len(word) - 1
	switch {
	case strings.IndexByte(marks, word[last]) >= 0:
		return last
	case strings.IndexByte(marks, word[0]) >= 0:
		return 1
	}
	return 0
}
