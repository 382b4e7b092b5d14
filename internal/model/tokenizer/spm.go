package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of SentencePiece's model file, a protocol buffer.
const (
	modelPieces     = 1
	modelTrainer    = 2
	modelNormalizer = 3

	pieceText  = 1
	pieceScore = 2
	pieceType  = 3

	trainerModelType     = 3
	trainerVocabSize     = 4
	trainerSpaceAsSuffix = 24

	normalizerName           = 1
	normalizerCharMap        = 2
	normalizerLeadingSpace   = 3
	normalizerCollapseSpaces = 4
	normalizerEscapeSpaces   = 5

	unigramModelType = 1
	bpeModelType     = 2
)

// A pieceKind has the value that SentencePiece's model file gives it.
type pieceKind uint64

const (
	normalPiece pieceKind = iota + 1
	unknownPiece
	controlPiece
	userPiece
	unusedPiece
	bytePiece
)

func readSentencePiece(fsys fs.FS, name string) (*pipeline, error) {
	data, err := readFile(fsys, name)
	if err != nil {
		return nil, err
	}
	p, err := parseSentencePiece(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p.file = name
	return p, nil
}

// useSentencePiece gives p the stages of a SentencePiece model with the usual settings.
func (p *pipeline) useSentencePiece(charMap []byte) {
	p.Normalizer = stage{Type: "Precompiled", CharMap: charMap}
	p.PreTokenizer = stage{Type: "SentencePiece", collapseSpaces: true}
	p.Decoder = stage{Decoders: []stage{{Type: "Metaspace"}, {Type: "ByteFallback"}}}
	p.Model.sentencePiece, p.Model.FuseUnknown = true, true
}

func parseSentencePiece(data []byte) (*pipeline, error) {
	p := &pipeline{Model: model{Type: "Unigram"}}
	p.useSentencePiece(nil)
	complete := false
	err := eachField(data, func(f field) error {
		switch f.number {
		case modelPieces:
			return p.parsePiece(f.bytes)
		case modelTrainer:
			return eachField(f.bytes, p.parseTrainer)
		case modelNormalizer:
			complete = true // it comes after the pieces
			return eachField(f.bytes, p.parseNormalizer)
		}
		return nil
	})
	if err == nil && !complete {
		err = errNotSentencePiece
	}
	return p, cmp.Or(err, p.Model.Vocab.number(texts(p.Model.Vocab.pieces)))
}

func (p *pipeline) parsePiece(data []byte) error {
	next := piece{kind: normalPiece}
	err := eachField(data, func(f field) error {
		switch f.number {
		case pieceText:
			next.text = string(f.bytes)
		case pieceScore:
			next.score = float64(math.Float32frombits(uint32(f.integer)))
		case pieceType:
			next.kind = pieceKind(f.integer)
		}
		return nil
	})
	id := len(p.Model.Vocab.pieces)
	if err == nil && (next.text == "" || math.IsNaN(next.score)) {
		return fmt.Errorf("piece %d is empty or its score is NaN", id)
	}
	switch next.kind {
	case unknownPiece:
		p.Model.UnknownToken = next.text
	case userPiece:
		p.Normalizer.verbatim = append(p.Normalizer.verbatim, next.text)
	case bytePiece:
		p.Model.ByteFallback = true
	case normalPiece, controlPiece, unusedPiece:
	}
	p.Model.Vocab.pieces = append(p.Model.Vocab.pieces, next)
	return cmp.Or(err, checkToken(next.text, id))
}

func (p *pipeline) parseTrainer(f field) error {
	switch {
	case f.number == trainerModelType && f.integer == bpeModelType:
		p.Model.Type = "BPE"
	case f.number == trainerModelType && f.integer != unigramModelType:
		return fmt.Errorf("SentencePiece model of type %d: only unigram and BPE models (types 1 and 2) are supported",
			f.integer)
	case f.number == trainerSpaceAsSuffix && f.integer != 0:
		return errors.New("treat_whitespace_as_suffix is not supported")
	}
	return nil
}

func (p *pipeline) parseNormalizer(f field) error {
	switch f.number {
	case normalizerCharMap:
		p.Normalizer.CharMap = f.bytes
	case normalizerLeadingSpace:
		p.PreTokenizer.AddPrefixSpace = new(f.integer != 0)
	case normalizerCollapseSpaces:
		p.PreTokenizer.collapseSpaces = f.integer != 0
	case normalizerEscapeSpaces:
		if f.integer == 0 {
			return errors.New("escape_whitespaces=false is not supported")
		}
	}
	return nil
}

// A field of a message holds an integer or bytes, according to its wire type.
type field struct {
	number  protowire.Number
	integer uint64
	bytes   []byte
}

var errNotSentencePiece = errors.New("truncated, or not a SentencePiece model")

func eachField(message []byte, visit func(field) error) error {
	for len(message) > 0 {
		number, wireType, n := protowire.ConsumeTag(message)
		if n < 0 {
			return errNotSentencePiece
		}
		message = message[n:]
		f := field{number: number}
		switch wireType {
		case protowire.VarintType:
			f.integer, n = protowire.ConsumeVarint(message)
		case protowire.Fixed32Type:
			var bits uint32
			bits, n = protowire.ConsumeFixed32(message)
			f.integer = uint64(bits)
		case protowire.BytesType:
			f.bytes, n = protowire.ConsumeBytes(message)
		default:
			n = protowire.ConsumeFieldValue(number, wireType, message)
		}
		if n < 0 {
			return errNotSentencePiece
		}
		message = message[n:]
		if err := visit(f); err != nil {
			return err
		}
	}
	return nil
}

// A Piece is an entry of a unigram vocabulary.
type Piece struct {
	Text  string  // "▁" (U+2581) stands for the space before a word
	Score float32 // its log-probability
}

// WriteUnigram writes a SentencePiece model of <unk>, <s>, </s> and then the
// given pieces, which must all differ. The model changes no character: it
// collapses runs of U+0020, and puts one before the first word.
func WriteUnigram(w io.Writer, pieces []Piece) error {
	all := []piece{{"<unk>", 0, unknownPiece}, {"<s>", 0, controlPiece}, {"</s>", 0, controlPiece}}
	for _, p := range pieces {
		all = append(all, piece{p.Text, float64(p.Score), normalPiece})
	}
	var model []byte
	seen := make(map[string]bool, len(all))
	for _, p := range all {
		if seen[p.text] {
			return fmt.Errorf("piece %q occurs twice", p.text)
		}
		seen[p.text] = true
		m := appendBytes(nil, pieceText, []byte(p.text))
		m = protowire.AppendTag(m, pieceScore, protowire.Fixed32Type)
		m = protowire.AppendFixed32(m, math.Float32bits(float32(p.score)))
		model = appendBytes(model, modelPieces, appendInteger(m, pieceType, uint64(p.kind)))
	}
	trainer := appendInteger(nil, trainerModelType, unigramModelType)
	model = appendBytes(model, modelTrainer, appendInteger(trainer, trainerVocabSize, uint64(len(all))))
	model = appendBytes(model, modelNormalizer, appendBytes(nil, normalizerName, []byte("identity")))
	if _, err := parseSentencePiece(model); err != nil {
		return err
	}
	_, err := w.Write(model)
	return err
}

func appendBytes(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func appendInteger(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}
