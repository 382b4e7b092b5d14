package backend

import (
	"context"
	"sync"

	"github.com/plumb/plumb/internal/model/chat"
	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/vocabulary"
)

// vocabularyText is the Text of a checkpoint's files.
type vocabularyText struct {
	files  *vocabulary.Vocabulary
	pieces func() [][]byte
}

// newVocabularyText also sets the traits that come from the files. It needs Vocab and DecoderOnly among them.
func newVocabularyText(files *vocabulary.Vocabulary, t *Traits) vocabularyText {
	t.StripsSpace = files.Tokenizer.StripsSpace()
	t.Unknown = files.Tokenizer.Unknown()
	t.Chats = t.DecoderOnly && files.Chat != nil
	t.Languages = files.Translation
	vocab := t.Vocab
	return vocabularyText{files, sync.OnceValue(func() [][]byte { return checkpoint.TokenBytes(files, vocab) })}
}

func (v vocabularyText) Encode(_ context.Context, text string, o tokenizer.Options) ([]int, error) {
	return v.files.Tokenizer.Pieces(text, o), nil
}

func (v vocabularyText) Decode(_ context.Context, tokens []int, keepSpecial bool) (string, error) {
	if keepSpecial {
		return v.files.Tokenizer.DecodeAll(tokens), nil
	}
	return v.files.Tokenizer.Decode(tokens), nil
}

func (v vocabularyText) Piece(_ context.Context, token int) (string, error) {
	return pieceOf(v.pieces(), token), nil
}

// pieceOf returns "" for a token past the pieces, as a Scorer with longer rows than it declared can give.
func pieceOf(pieces [][]byte, token int) string {
	if token >= len(pieces) {
		return ""
	}
	return string(pieces[token])
}

func (v vocabularyText) Pieces(context.Context) ([][]byte, error) { return v.pieces(), nil }

func (v vocabularyText) SpelledSpecials(_ context.Context, text string) []string {
	return v.files.Tokenizer.Controls(text)
}

func (v vocabularyText) Frame(from, to string) (tokenizer.Frame, error) {
	return v.files.Tokenizer.Frame(from, to)
}

func (v vocabularyText) ChatPrompt(_ context.Context, messages []chat.Message) ([]int, error) {
	return v.files.Chat.Prompt(messages)
}
