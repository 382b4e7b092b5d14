package tokenizer

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// A layout is one of the sets of files that came before tokenizer.json.
type layout struct {
	files []string
	read  func(fsys fs.FS, files []string, c *config) (*pipeline, error)
}

var (
	mergesLayout = layout{[]string{"vocab.json", "merges.txt"}, readMerges}
	marianLayout = layout{[]string{"vocab.json", "source.spm", "target.spm"}, readMarian}
	m2mLayout    = layout{[]string{"vocab.json", "sentencepiece.bpe.model"}, readM2M}
	bertLayout   = layout{[]string{"vocab.txt"}, readWordList}
)

const marianTargetVocab = "target_vocab.json"

// sentencePieceLayout is one SentencePiece model. If not nil, order lists the
// checkpoint's tokens by id, given the model's first three pieces and its others.
func sentencePieceLayout(file string, order func(c *config, first, others []string) []string) layout {
	return layout{[]string{file}, func(fsys fs.FS, _ []string, c *config) (*pipeline, error) {
		p, err := readSentencePiece(fsys, file)
		if err != nil || order == nil {
			return p, err
		}
		v := &p.Model.Vocab
		n := min(3, len(v.tokens))
		return p, v.number(order(c, v.tokens[:n], v.tokens[n:]))
	}}
}

// fairseqLayout is a SentencePiece model in fairseq's numbering, with language codes at the end.
func fairseqLayout(codes func(*config) []string) layout {
	return sentencePieceLayout("sentencepiece.bpe.model", func(c *config, _, others []string) []string {
		return slices.Concat([]string{"<s>", "<pad>", "</s>", "<unk>"}, others, codes(c), []string{"<mask>"})
	})
}

func fixedCodes(codes string) func(*config) []string {
	return func(*config) []string { return strings.Fields(codes) }
}

// pegasusOrder makes room for the tokens of pre-training after <pad> and </s>.
func pegasusOrder(c *config, first, others []string) []string {
	n := min(2, len(first))
	return slices.Concat(first[:n], pegasusReserved(c), first[n:], others)
}

func pegasusReserved(c *config) []string {
	tokens := []string{"<mask_1>", "<mask_2>"}
	for i := 2; i < min(c.Offset, maxTokens); i++ {
		tokens = append(tokens, fmt.Sprintf("<unk_%d>", i))
	}
	return tokens
}

// readRenumbered reads a SentencePiece model whose pieces have their ids in another file.
func readRenumbered(fsys fs.FS, model, vocab string, c *config) (*pipeline, error) {
	p, err := readSentencePiece(fsys, model)
	if err != nil {
		return nil, err
	}
	p.file, p.Model.UnknownToken = vocab, c.named["unk_token"].Content
	return p, readJSON(fsys, vocab, &p.Model.Vocab)
}

func readMarian(fsys fs.FS, files []string, c *config) (*pipeline, error) {
	vocab := files[0]
	p, err := readRenumbered(fsys, files[1], vocab, c)
	if err != nil {
		return nil, err
	}
	if c.SeparateVocabs {
		vocab = marianTargetVocab
	}
	p.target, err = readRenumbered(fsys, files[2], vocab, c)
	return p, err
}

func readM2M(fsys fs.FS, files []string, c *config) (*pipeline, error) {
	p, err := readRenumbered(fsys, files[1], files[0], c)
	if err != nil {
		return nil, err
	}
	codes, ok := m2mCodes[c.LanguageSet]
	if !ok {
		return nil, fmt.Errorf("%s: language_codes is %q, want m2m100 or wmt21", configFile, c.LanguageSet)
	}
	for i, code := range strings.Fields(codes) {
		p.Added = append(p.Added, addedToken{ID: len(p.Model.Vocab.ids) + i, Content: "__" + code + "__"})
	}
	return p, nil
}

// readWordList reads BERT's vocabulary, a token a line.
func readWordList(fsys fs.FS, files []string, c *config) (*pipeline, error) {
	data, err := readFile(fsys, files[0])
	if err != nil {
		return nil, err
	}
	var tokens []string
	for line := range strings.Lines(string(data)) {
		tokens = append(tokens, strings.TrimRight(line, " \t\r\n"))
	}
	unknown := c.named["unk_token"].Content
	p := &pipeline{file: files[0], Model: model{Type: "WordPiece", Prefix: "##", UnknownToken: unknown}}
	return p, p.Model.Vocab.number(tokens)
}

func readMerges(fsys fs.FS, files []string, _ *config) (*pipeline, error) {
	byteLevel := stage{Type: "ByteLevel"}
	p := &pipeline{file: files[1], PreTokenizer: byteLevel, Model: model{Type: "BPE"}, Decoder: byteLevel}
	if err := readJSON(fsys, files[0], &p.Model.Vocab); err != nil {
		return nil, err
	}
	merges, err := readFile(fsys, p.file)
	if err != nil {
		return nil, err
	}
	for line := range strings.FieldsFuncSeq(string(merges), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Trim(line, " \t")
		if line == "" || strings.HasPrefix(line, "#version") {
			continue
		}
		var pair mergePair
		if err := pair.parse(line); err != nil {
			return nil, fmt.Errorf("merges.txt: %w", err)
		}
		p.Model.Merges = append(p.Model.Merges, pair)
	}
	// Lines carry no sign that the file was cut short, and the rest would split words wrongly.
	if n := p.Model.unmadeWords(); n > len(p.Model.Vocab.ids)/100 {
		return nil, fmt.Errorf("merges.txt is truncated, or is another model's: "+
			"no merge makes %d words of vocab.json", n)
	}
	return p, nil
}

// unmadeWords counts the tokens that start with a space and that no merge makes.
// Training leaves none, but a few may have been added by hand.
func (m *model) unmadeWords() int {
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
