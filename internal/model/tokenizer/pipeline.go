package tokenizer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// pipelineFile is the tokenizers library's description of a whole tokenizer.
// Like transformers, this package takes the vocabulary and the character map
// from it, and the other stages from the type of the model.
const pipelineFile = "tokenizer.json"

type pipeline[Model any] struct {
	Normalizer   stage `json:"normalizer"`
	PreTokenizer stage `json:"pre_tokenizer"`
	Model        Model `json:"model"`
}

type stage struct {
	Type          string  `json:"type"`
	CharMap       []byte  `json:"precompiled_charsmap"`
	Normalizers   []stage `json:"normalizers"`
	PreTokenizers []stage `json:"pretokenizers"`
}

// find returns the first stage of a type in s, which may be a sequence.
func (s stage) find(stageType string) (stage, bool) {
	if s.Type == stageType {
		return s, true
	}
	for _, inner := range slices.Concat(s.Normalizers, s.PreTokenizers) {
		if found, ok := inner.find(stageType); ok {
			return found, true
		}
	}
	return stage{}, false
}

type unigramModel struct {
	Vocab        []scoredPiece `json:"vocab"`
	Unknown      int           `json:"unk_id"`
	ByteFallback bool          `json:"byte_fallback"`
}

// A scoredPiece is saved as [text, score].
type scoredPiece piece

func (p *scoredPiece) UnmarshalJSON(data []byte) error {
	p.kind = normalPiece
	return json.Unmarshal(data, &[2]any{&p.text, &p.score})
}

type bpeModel struct {
	Vocab  vocabulary  `json:"vocab"`
	Merges []mergePair `json:"merges"`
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
