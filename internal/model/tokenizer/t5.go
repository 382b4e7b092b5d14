package tokenizer

import (
	"fmt"
	"io/fs"
	"strings"
)

func loadT5(fsys fs.FS, c config) (*Tokenizer, error) {
	// The two files agree, and this one is read several times faster.
	u, err := loadSentencePiece(fsys, "spiece.model")
	if missing(err) {
		u, err = loadUnigramPipeline(fsys, c)
	}
	if missing(err) {
		return nil, fmt.Errorf("no tokenizer: want spiece.model or %s: %w", pipelineFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{source: u.encode, target: u.encode, join: joinT5, unknown: u.unknown, cleanUp: c.CleanUp}
	vocab := make(map[string]int, len(u.pieces))
	for id, p := range u.pieces {
		t.tokens, vocab[p.text] = append(t.tokens, p.text), id
	}
	if c.Sentinels > maxTokens-len(u.pieces) {
		return nil, fmt.Errorf("extra_ids is %d, but a vocabulary has at most %d tokens", c.Sentinels, maxTokens)
	}
	// The sentinels of span corruption count down from the end of the vocabulary.
	for i := range c.Sentinels {
		name := fmt.Sprintf("<extra_id_%d>", i)
		if _, ok := vocab[name]; !ok {
			vocab[name] = len(u.pieces) + c.Sentinels - 1 - i
		}
		c.Extra = append(c.Extra, tokenName(name))
	}
	if _, err := t.addTokens(c, vocab); err != nil {
		return nil, err
	}
	return t, nil
}

func loadUnigramPipeline(fsys fs.FS, c config) (*unigram, error) {
	var p pipeline[unigramModel]
	if err := readJSON(fsys, pipelineFile, &p); err != nil {
		return nil, err
	}
	u, err := unigramOf(p, c.added)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", pipelineFile, err)
	}
	return u, nil
}

func unigramOf(p pipeline[unigramModel], added []addedToken) (*unigram, error) {
	if p.Model.ByteFallback {
		return nil, errByteFallback
	}
	precompiled, _ := p.Normalizer.find("Precompiled")
	rules, err := parseCharMap(precompiled.CharMap)
	if err != nil {
		return nil, err
	}
	pieces := make([]piece, len(p.Model.Vocab))
	for id, scored := range p.Model.Vocab {
		pieces[id] = piece(scored)
	}
	mark := func(id int, kind pieceKind) {
		if 0 <= id && id < len(pieces) {
			pieces[id].kind = kind
		}
	}
	for _, a := range added {
		if a.Special {
			mark(a.ID, controlPiece)
		}
	}
	mark(p.Model.Unknown, unknownPiece)
	return newUnigram(pieces, normalizer{rules: rules, leadingSpace: true, collapseSpaces: true})
}

func joinT5(tokens []string) string {
	return strings.ReplaceAll(strings.TrimPrefix(strings.Join(tokens, ""), space), space, " ")
}
