package tokenizer

import (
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
)

func loadSentencePiece(fsys fs.FS, name string) (*unigram, error) {
	data, err := readFile(fsys, name)
	if err != nil {
		return nil, err
	}
	u, err := parseSentencePiece(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return u, nil
}

func parseSentencePiece(data []byte) (*unigram, error) {
	var pieces []piece
	var n *normalizer
	err := eachField(data, func(f field) (err error) {
		switch f.number {
		case modelPieces:
			var p piece
			if p, err = parsePiece(f.bytes); err == nil {
				err = checkToken(p.text, len(pieces))
			}
			pieces = append(pieces, p)
		case modelTrainer:
			err = checkTrainer(f.bytes)
		case modelNormalizer:
			n, err = parseNormalizer(f.bytes)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if n == nil { // it comes after the pieces
		return nil, errNotSentencePiece
	}
	return newUnigram(pieces, *n)
}

func parsePiece(data []byte) (piece, error) {
	p := piece{kind: normalPiece}
	err := eachField(data, func(f field) error {
		switch f.number {
		case pieceText:
			p.text = string(f.bytes)
		case pieceScore:
			p.score = math.Float32frombits(uint32(f.integer))
		case pieceType:
			p.kind = pieceKind(f.integer)
		}
		return nil
	})
	return p, err
}

func checkTrainer(data []byte) error {
	return eachField(data, func(f field) error {
		switch {
		case f.number == trainerModelType && f.integer != unigramModelType:
			return fmt.Errorf("SentencePiece model of type %d: only unigram models (type 1) are supported", f.integer)
		case f.number == trainerSpaceAsSuffix && f.integer != 0:
			return errors.New("treat_whitespace_as_suffix is not supported")
		}
		return nil
	})
}

func parseNormalizer(data []byte) (*normalizer, error) {
	n := &normalizer{leadingSpace: true, collapseSpaces: true}
	return n, eachField(data, func(f field) (err error) {
		switch f.number {
		case normalizerCharMap:
			n.rules, err = parseCharMap(f.bytes)
		case normalizerLeadingSpace:
			n.leadingSpace = f.integer != 0
		case normalizerCollapseSpaces:
			n.collapseSpaces = f.integer != 0
		case normalizerEscapeSpaces:
			if f.integer == 0 {
				err = errors.New("escape_whitespaces=false is not supported")
			}
		}
		return err
	})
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
		all = append(all, piece{p.Text, p.Score, normalPiece})
	}
	if _, err := newUnigram(all, normalizer{}); err != nil {
		return err
	}
	var model []byte
	seen := make(map[string]bool, len(all))
	for _, p := range all {
		if seen[p.text] {
			return fmt.Errorf("piece %q occurs twice", p.text)
		}
		seen[p.text] = true
		m := appendBytes(nil, pieceText, []byte(p.text))
		m = protowire.AppendFixed32(protowire.AppendTag(m, pieceScore, protowire.Fixed32Type), math.Float32bits(p.score))
		model = appendBytes(model, modelPieces, appendInteger(m, pieceType, uint64(p.kind)))
	}
	trainer := appendInteger(nil, trainerModelType, unigramModelType)
	model = appendBytes(model, modelTrainer, appendInteger(trainer, trainerVocabSize, uint64(len(all))))
	model = appendBytes(model, modelNormalizer, appendBytes(nil, normalizerName, []byte("identity")))
	_, err := w.Write(model)
	return err
}

func appendBytes(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func appendInteger(message []byte, number protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(message, number, protowire.VarintType), value)
}
