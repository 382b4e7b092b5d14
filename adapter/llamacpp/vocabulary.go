package llamacpp

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/hybridgroup/yzma/pkg/llama"
	encoding "golang.org/x/text/encoding/unicode"
)

// maxRun is the most characters with no white space, or of nothing else, that are tokenized
// at once. llama.cpp matches words by recursion, and a longer one could overflow its stack.
const maxRun = 2000

// A vocabulary is a GGUF file's tokenizer. Only tokenizing calls llama.cpp.
type vocabulary struct {
	pieces        [][]byte       // by token; nil for a special one
	special       map[string]int // by spelling
	ends          []int
	before, after []int
	unknown       int  // -1 for none
	addsSpace     bool // encoding puts a space before a text, and decoding drops it
	template      *template

	mu     sync.RWMutex
	native llama.Vocab // 0 once the model is closed
}

func readVocabulary(weights llama.Model) *vocabulary {
	native := llama.ModelGetVocab(weights)
	v := &vocabulary{
		pieces:  make([][]byte, llama.VocabNTokens(native)),
		special: map[string]int{},
		unknown: -1,
		native:  native,
	}
	if end := llama.VocabEOS(native); end != llama.TokenNull {
		v.ends = []int{int(end)} // first, as the one that a search forces
		if llama.VocabGetAddEOS(native) {
			v.after = []int{int(end)}
		}
	}
	if start := llama.VocabBOS(native); start != llama.TokenNull && llama.VocabGetAddBOS(native) {
		v.before = []int{int(start)}
	}
	var added []marker
	for id := range v.pieces {
		token := llama.Token(id)
		m := marker{id: id, attributes: llama.VocabGetAttr(native, token)}
		if llama.VocabIsEOG(native, token) {
			m.attributes |= llama.TokenAttrControl
			if !slices.Contains(v.ends, id) {
				v.ends = append(v.ends, id)
			}
		}
		if m.has(llama.TokenAttrUnknown) && v.unknown < 0 {
			v.unknown = id
		}
		if m.special() || m.has(llama.TokenAttrUserDef) {
			m.spelling = llama.VocabGetText(native, token)
			added = append(added, m)
		}
		if m.special() {
			v.special[m.spelling] = id
		} else {
			v.pieces[id] = piece(native, token)
		}
	}
	v.addsSpace = strings.HasPrefix(v.decode(v.tokenize("a")), " ")
	v.template = readTemplate(weights, added)
	return v
}

// lacksBytes reports whether a SentencePiece vocabulary has no token for some byte.
func lacksBytes(native llama.Vocab) bool {
	if llama.GetVocabType(native) != llama.VocabTypeSPM {
		return false
	}
	spelled := map[string]bool{}
	for token := range llama.Token(llama.VocabNTokens(native)) {
		spelled[llama.VocabGetText(native, token)] = true
	}
	for b := range 256 {
		if !spelled[fmt.Sprintf("<0x%02X>", b)] && !spelled[string([]byte{byte(b)})] {
			return true
		}
	}
	return false
}

func piece(native llama.Vocab, token llama.Token) []byte {
	size := -llama.TokenToPiece(native, token, nil, 0, false)
	if size <= 0 {
		return nil
	}
	text := make([]byte, size)
	llama.TokenToPiece(native, token, text, 0, false)
	return text
}

func (v *vocabulary) close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.native = 0
}

// encode appends the tokens of text. It is cut inside each of the markers, which llama.cpp
// would otherwise read as one token, and inside each run that is longer than maxRun.
func (v *vocabulary) encode(tokens []int, text string, markers []string) []int {
	text = strings.ToValidUTF8(text, "\ufffd") // llama.cpp aborts on some ill-formed text
	tokenize := v.tokenize
	for text != "" {
		cut := firstCut(text, markers)
		tokens = append(tokens, tokenize(text[:cut])...)
		text = text[cut:]
		tokenize = v.tokenizeRest
	}
	return tokens
}

func firstCut(text string, markers []string) int {
	run, inSpace := 0, false
	for i, r := range text {
		if unicode.IsSpace(r) != inSpace {
			run = 0
			inSpace = !inSpace
		}
		run++
		atMarker := slices.ContainsFunc(markers, func(m string) bool { return strings.HasPrefix(text[i:], m) })
		if atMarker || run == maxRun {
			return i + utf8.RuneLen(r)
		}
	}
	return len(text)
}

// tokenizeRest is tokenize for the rest of a text, which gets no space before it.
func (v *vocabulary) tokenizeRest(text string) []int {
	if !v.addsSpace {
		return v.tokenize(text)
	}
	// The space goes before a character that joins no other, and is dropped with it.
	const apart = "\U0010fffd"
	tokens := v.tokenize(apart + text)
	return tokens[min(len(v.tokenize(apart)), len(tokens)):]
}

func (v *vocabulary) tokenize(text string) []int {
	v.mu.RLock()
	defer v.mu.RUnlock()
	if v.native == 0 {
		return nil
	}
	native := make([]llama.Token, len(text)/2+8)
	call := func() int32 {
		return library.tokenize(v.native, unsafe.StringData(text), int32(len(text)),
			&native[0], int32(len(native)), false, false)
	}
	count := call()
	if count < 0 { // the room that is needed
		native = make([]llama.Token, -count)
		count = call()
	}
	tokens := make([]int, count)
	for i := range tokens {
		tokens[i] = int(native[i])
	}
	return tokens
}

func (v *vocabulary) decode(tokens []int) string {
	var text []byte
	for _, token := range tokens {
		if token >= 0 && token < len(v.pieces) {
			text = append(text, v.pieces[token]...)
		}
	}
	if v.addsSpace {
		text = bytes.TrimPrefix(text, []byte(" "))
	}
	repaired, _ := encoding.UTF8.NewDecoder().Bytes(text) // it never fails
	return string(repaired)
}
