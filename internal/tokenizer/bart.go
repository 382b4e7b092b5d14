package tokenizer

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"
)

func loadBART(fsys fs.FS, c config) (*Tokenizer, error) {
	file := pipelineFile
	model, err := readBPEPipeline(fsys)
	if missing(err) {
		file = "merges.txt"
		model, err = readVocabAndMerges(fsys)
	}
	if missing(err) {
		return nil, fmt.Errorf("no tokenizer: want %s, or vocab.json and merges.txt: %w", pipelineFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	b, err := newBPE(model.Vocab.ids, model.Merges)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	b.leadingSpace = c.LeadingSpace
	// Spaces are never cleaned up: byte-level tokens keep them exactly.
	t := &Tokenizer{source: b.encode, target: b.encode, join: joinBytes, tokens: model.Vocab.tokens}
	c.BOS, c.Mask = cmp.Or(c.BOS, "<s>"), cmp.Or(c.Mask, "<mask>")
	ids, err := t.addTokens(c, model.Vocab.ids)
	if err != nil {
		return nil, err
	}
	start, ok := ids[string(c.BOS)]
	if !ok {
		return nil, fmt.Errorf("the vocabulary lacks the start token %q", c.BOS)
	}
	t.first = []int{start}
	return t, nil
}

func readBPEPipeline(fsys fs.FS) (bpeModel, error) {
	var p pipeline[bpeModel]
	if err := readJSON(fsys, pipelineFile, &p); err != nil {
		return bpeModel{}, err
	}
	if _, ok := p.PreTokenizer.find("ByteLevel"); !ok {
		return bpeModel{}, fmt.Errorf("%s: the pre-tokenizer is %q, but BART's is ByteLevel", pipelineFile, p.PreTokenizer.Type)
	}
	return p.Model, nil
}

func readVocabAndMerges(fsys fs.FS) (bpeModel, error) {
	var model bpeModel
	if err := readJSON(fsys, "vocab.json", &model.Vocab); err != nil {
		return bpeModel{}, err
	}
	merges, err := readFile(fsys, "merges.txt")
	if err != nil {
		return bpeModel{}, err
	}
	for line := range strings.Lines(string(merges)) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		var pair mergePair
		if err := pair.parse(line); err != nil {
			return bpeModel{}, fmt.Errorf("merges.txt: %w", err)
		}
		model.Merges = append(model.Merges, pair)
	}
	return model, nil
}
