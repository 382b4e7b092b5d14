package tokenizer

import (
	"fmt"
	"io/fs"
	"strings"
)

func loadMarian(fsys fs.FS, c config) (*Tokenizer, error) {
	source, err := readMarianVocab(fsys, "vocab.json", c)
	if err != nil {
		return nil, err
	}
	target := source
	if c.SeparateVocabs {
		if target, err = readMarianVocab(fsys, "target_vocab.json", c); err != nil {
			return nil, err
		}
	}
	t := &Tokenizer{join: joinMarian, unknown: source.unknown, tokens: target.tokens, cleanUp: c.CleanUp, size: len(source.tokens)}
	t.languages = languages{ids: map[string]int{}, to: c.TargetLanguage}
	for token, id := range source.ids {
		if len(token) > 4 && strings.HasPrefix(token, ">>") && strings.HasSuffix(token, "<<") {
			t.languages.ids[token[2:len(token)-2]] = id
		}
	}
	if t.source, err = source.encoder(fsys, "source.spm"); err != nil {
		return nil, err
	}
	if t.target, err = target.encoder(fsys, "target.spm"); err != nil {
		return nil, err
	}
	if _, err := t.addTokens(c, source.ids); err != nil {
		return nil, err
	}
	return t, nil
}

// A marianVocab numbers pieces in its own way: SentencePiece's ids go unused.
type marianVocab struct {
	vocabulary
	unknown int
}

func readMarianVocab(fsys fs.FS, name string, c config) (v marianVocab, err error) {
	if err := readJSON(fsys, name, &v.vocabulary); err != nil {
		return v, err
	}
	var ok bool
	if v.unknown, ok = v.ids[string(c.Unknown)]; !ok {
		return v, fmt.Errorf("%s: lacks the unknown token %q", name, c.Unknown)
	}
	return v, nil
}

func (v marianVocab) id(piece string) int {
	if id, ok := v.ids[piece]; ok {
		return id
	}
	return v.unknown
}

// encoder splits text with the named SentencePiece model, but keeps whole a
// leading >>xx<<, which chooses the language of a multilingual model.
func (v marianVocab) encoder(fsys fs.FS, name string) (encoder, error) {
	u, err := loadSentencePiece(fsys, name)
	if err != nil {
		return nil, err
	}
	return func(ids []int, text string, control bool) []int {
		if code, rest, ok := strings.Cut(text, "<<"); ok && control && strings.HasPrefix(code, ">>") {
			ids, text = append(ids, v.id(code+"<<")), rest
		}
		for s := range u.split(text) {
			ids = append(ids, v.id(s.text))
		}
		return ids
	}, nil
}

func joinMarian(tokens []string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.Join(tokens, ""), space, " "))
}
