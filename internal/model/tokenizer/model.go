package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Limits on a vocabulary.
const (
	maxTokens     = 1 << 21
	maxTokenBytes = 1024
)

// A model describes the stage that turns a word into ids.
type model struct {
	Type         string
	Vocab        vocabulary
	Merges       []mergePair
	UnknownID    *int    `json:"unk_id"`
	UnknownToken string  `json:"unk_token"`
	FuseUnknown  bool    `json:"fuse_unk"`
	ByteFallback bool    `json:"byte_fallback"`
	IgnoreMerges bool    `json:"ignore_merges"`
	Prefix       string  `json:"continuing_subword_prefix"`
	Suffix       string  `json:"end_of_word_suffix"`
	MaxWordRunes int     `json:"max_input_chars_per_word"`
	Dropout      float64 `json:"dropout"`

	sentencePiece bool // it computes as that library does
}

// complete fills in what older files leave to be inferred.
func (m *model) complete() {
	switch {
	case m.Type != "":
	case m.Vocab.pieces != nil:
		m.Type = "Unigram"
	case m.MaxWordRunes > 0:
		m.Type = "WordPiece"
	default:
		m.Type = "BPE"
	}
	if id := valueOr(m.UnknownID, -1); 0 <= id && id < len(m.Vocab.pieces) {
		m.UnknownToken, m.FuseUnknown = m.Vocab.pieces[id].text, true
	}
}

// unknown returns the id of the unknown token, or -1.
func (m *model) unknown() int {
	if id, ok := m.Vocab.ids[m.UnknownToken]; ok && m.UnknownToken != "" {
		return id
	}
	return -1
}

func (m *model) encoder(special map[int]bool) (encoder, error) {
	if m.unknown() < 0 && (m.Type != "BPE" || m.UnknownToken != "") {
		return nil, fmt.Errorf("the vocabulary lacks the unknown token %q", m.UnknownToken)
	}
	switch m.Type {
	case "Unigram":
		return newUnigram(m, special).encode, nil
	case "WordPiece":
		return newWordPiece(m, special).encode, nil
	case "BPE":
		if m.Prefix != "" || m.Suffix != "" {
			return nil, errors.New("BPE with continuing_subword_prefix or end_of_word_suffix is not supported")
		}
		b, err := newBPE(m, special)
		return b.encode, err
	}
	return nil, fmt.Errorf("the model %q is not supported: want BPE, Unigram or WordPiece", m.Type)
}

// fallback returns the encoder for a run of characters that the model has no
// pieces for, or nil if they are to be dropped.
func (m *model) fallback(special map[int]bool) encoder {
	ids := m.Vocab.ids
	unknown := m.unknown()
	fuse := m.FuseUnknown
	var byteIDs []int
	for b := 0; m.ByteFallback && b < 256; b++ {
		byteIDs = append(byteIDs, m.id(fmt.Sprintf("<0x%02X>", b)))
	}
	if unknown < 0 && byteIDs == nil {
		return nil
	}
	return func(e *encoding, text string) {
		switch id, ok := ids[text]; {
		case ok && !special[id]: // vocab.json may know more than its SentencePiece model
			e.ids = append(e.ids, id)
		case byteIDs != nil:
			for i := range len(text) {
				if id := byteIDs[text[i]]; id >= 0 {
					e.ids = append(e.ids, id)
				}
			}
		case fuse:
			e.ids = append(e.ids, unknown)
		default:
			for range text {
				e.ids = append(e.ids, unknown)
			}
		}
	}
}

// id returns a token's id, or that of the unknown token.
func (m *model) id(token string) int {
	if id, ok := m.Vocab.ids[token]; ok {
		return id
	}
	return m.unknown()
}

// A vocabulary maps tokens to ids and back. In JSON it is an object of ids, or a list of pieces.
type vocabulary struct {
	ids    map[string]int
	tokens []string
	pieces []piece // if it has scores; ids numbers them
}

func (v *vocabulary) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		if err := json.Unmarshal(data, &v.pieces); err != nil {
			return err
		}
		return v.number(texts(v.pieces))
	}
	v.ids = nil
	if err := json.Unmarshal(data, &v.ids); err != nil {
		return err
	}
	v.tokens = make([]string, 0, len(v.ids))
	for text, id := range v.ids {
		if err := checkToken(text, id); err != nil {
			return err
		}
		// Of two tokens with one id, the choice must not depend on the map's order.
		if id >= len(v.tokens) || text > v.tokens[id] {
			v.tokens = setToken(v.tokens, id, text)
		}
	}
	return nil
}

// number gives the tokens their places in the list as ids.
func (v *vocabulary) number(tokens []string) error {
	v.ids, v.tokens = make(map[string]int, len(tokens)), tokens
	for id, text := range tokens {
		if err := checkToken(text, id); err != nil {
			return err
		}
		v.ids[text] = id
	}
	return nil
}

func checkToken(text string, id int) error {
	switch {
	case id < 0 || id >= maxTokens:
		return fmt.Errorf("token %.40q has id %d, want 0 to %d", text, id, maxTokens-1)
	case len(text) > maxTokenBytes:
		return fmt.Errorf("token %d has %d bytes, the limit is %d", id, len(text), maxTokenBytes)
	}
	return nil
}

func setToken(tokens []string, id int, text string) []string {
	if id >= len(tokens) {
		tokens = append(tokens, make([]string, id+1-len(tokens))...)
	}
	tokens[id] = text
	return tokens
}

// A piece is saved in JSON as [text, score].
type piece struct {
	text  string
	score float64
	kind  pieceKind
}

func (p *piece) UnmarshalJSON(data []byte) error {
	p.kind = normalPiece
	return json.Unmarshal(data, &[2]any{&p.text, &p.score})
}

func texts(pieces []piece) []string {
	all := make([]string, len(pieces))
	for i, p := range pieces {
		all[i] = p.text
	}
	return all
}

// A mergePair is saved as [left, right] or as "left right".
type mergePair [2]string

func (p *mergePair) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[2]string)(p))
	}
	var line string
	if err := json.Unmarshal(data, &line); err != nil {
		return err
	}
	return p.parse(line)
}

func (p *mergePair) parse(line string) error {
	left, right, ok := strings.Cut(line, " ")
	if !ok {
		return fmt.Errorf("merge %.40q is not two tokens", line)
	}
	*p = mergePair{left, right}
	return nil
}
