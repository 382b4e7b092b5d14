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
	t := &Tokenizer{source: b.encode, target: b.encode, join: joinBytes, byteLevel: true, unknown: -1, tokens: model.Vocab.tokens}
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
	for line := range strings.FieldsFuncSeq(string(merges), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Trim(line, " \t\ufeff")
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		var pair mergePair
		if err := pair.parse(line); err != nil {
			return bpeModel{}, fmt.Errorf("merges.txt: %w", err)
		}
		model.Merges = append(model.Merges, pair)
	}
	// Lines carry no sign that the file was cut short, and the rest would split words wrongly.
	if n := model.unmadeWords(); n > len(model.Vocab.ids)/100 {
		return bpeModel{}, fmt.Errorf("merges.txt is truncated, or is another model's: no merge makes %d words of vocab.json", n)
	}
	return model, nil
}

// unmadeWords counts the tokens that start with a space and that no merge makes.
// Training leaves none, but a few may have been added by hand.
func (m bpeModel) unmadeWords() int {
	blank := string(byteToRune[' '])
	made := map[string]bool{blank: true}
	for _, pair := range m.Merges {
		made[pair[0]+pair[1]] = true
	}
	n := 0
	for token := range m.Vocab.ids {
		if strings.HasPrefix(token, blank) && !made[token] {
			n++
		}
	}
	return n
}
