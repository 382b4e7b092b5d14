package tokenizer

import (
	"fmt"
	"regexp"
	"strings"
)

// A class is what one of transformers' tokenizer classes knows that its files do not say.
type class struct {
	names       string // values of tokenizer_class, less "Tokenizer" and "Fast"
	modelTypes  string // the models that have it if no file names a class
	model       string // the model in tokenizer.json that it goes with; none for a class that never reads it
	layout      layout // read if there is no tokenizer.json
	layoutFirst bool   // and even if there is, as the two agree and the layout is read several times faster
	tokens      string // the default special tokens, as role=token
	start, end  string // the roles of the tokens around a text; none to follow the files
	amend       func(*pipeline, *config) error

	language *regexp.Regexp // matches a language's token; the group is its code
	placement
}

const (
	t5Tokens      = "eos=</s> unk=<unk> pad=<pad>"
	fairseqTokens = t5Tokens + " bos=<s> cls=<s> sep=</s> mask=<mask>"
)

var mbartLanguage = regexp.MustCompile(`^([a-z]{2}_[A-Z]{2})$`)

// generic follows tokenizer.json in everything.
var generic = &class{names: "PreTrained TokenizersBackend"}

// classes has first, of those with one layout, the class that such files suggest by themselves.
var classes = []*class{
	{
		names: "T5 MT5", modelTypes: "t5 mt5", model: "Unigram", layout: sentencePieceLayout("spiece.model", nil),
		layoutFirst: true, tokens: t5Tokens, end: "eos", amend: amendT5,
	}, {
		names: "Roberta Bart", modelTypes: "bart roberta", model: "BPE", layout: mergesLayout,
		tokens: fairseqTokens, start: "bos", end: "eos", amend: amendByteLevel,
	}, {
		names: "Marian", modelTypes: "marian", layout: marianLayout, tokens: t5Tokens, end: "eos",
		language: regexp.MustCompile(`^>>(.+)<<$`), placement: targetOpensSource,
	}, {
		names: "GPT2", modelTypes: "gpt2", model: "BPE", layout: mergesLayout,
		tokens: "bos=<|endoftext|> eos=<|endoftext|> unk=<|endoftext|>", amend: amendByteLevel,
	}, {
		names: "Qwen2", modelTypes: "qwen2 qwen3", model: "BPE", layout: mergesLayout,
		tokens: "eos=<|endoftext|> unk=<|endoftext|> pad=<|endoftext|>", amend: amendQwen,
	}, {
		names: "Llama", model: "BPE", layout: sentencePieceLayout("tokenizer.model", nil),
		tokens: "bos=<s> eos=</s> unk=<unk>", amend: amendLlama,
	}, {
		names: "Bert DistilBert", modelTypes: "bert distilbert", model: "WordPiece", layout: bertLayout,
		tokens: "unk=[UNK] sep=[SEP] pad=[PAD] cls=[CLS] mask=[MASK]", start: "cls", end: "sep", amend: amendBERT,
	}, {
		names: "M2M100", modelTypes: "m2m_100", layout: m2mLayout, tokens: t5Tokens + " bos=<s> sep=</s>", end: "eos",
		language: regexp.MustCompile(`^__([a-z]{2,3})__$`),
	}, {
		names: "XLMRoberta", modelTypes: "xlm-roberta", model: "Unigram",
		layout: fairseqLayout(func(*config) []string { return nil }),
		tokens: fairseqTokens, start: "bos", end: "eos",
	}, {
		names: "Nllb", model: "BPE", layout: fairseqLayout((*config).extraNames), tokens: fairseqTokens, end: "eos",
		language: regexp.MustCompile(`^([a-z]{3}_[A-Z][a-z]{3})$`),
	}, {
		names: "MBart", modelTypes: "mbart", model: "Unigram", layout: fairseqLayout(fixedCodes(mbartCodes)),
		tokens: fairseqTokens, end: "eos", language: mbartLanguage, placement: eachEndsItsText,
	}, {
		names: "MBart50", model: "Unigram", layout: fairseqLayout(fixedCodes(mbart50Codes)),
		tokens: fairseqTokens, end: "eos", language: mbartLanguage,
	}, {
		names: "Pegasus", modelTypes: "pegasus", model: "Unigram",
		layout: sentencePieceLayout("spiece.model", pegasusOrder), tokens: t5Tokens, end: "eos", amend: amendPegasus,
	},
}

// amendT5 follows SentencePiece, which made the training data, and numbers the
// sentinels of span corruption, which count down from the end of the vocabulary.
func amendT5(p *pipeline, c *config) error {
	if !p.Model.sentencePiece {
		p.useSentencePiece(p.Normalizer.find("Precompiled").CharMap)
	}
	v := &p.Model.Vocab
	if c.Sentinels > maxTokens-len(v.tokens) {
		return fmt.Errorf("extra_ids is %d, but a vocabulary has at most %d tokens", c.Sentinels, maxTokens)
	}
	for i := range c.Sentinels {
		name := fmt.Sprintf("<extra_id_%d>", i)
		if _, ok := v.ids[name]; !ok {
			v.ids[name] = len(v.tokens) + c.Sentinels - 1 - i
		}
		c.Extra = append(c.Extra, namedToken{Content: name})
	}
	return nil
}

func amendByteLevel(p *pipeline, c *config) error {
	p.PreTokenizer.find("ByteLevel").AddPrefixSpace = c.AddPrefixSpace
	return nil
}

func amendQwen(p *pipeline, c *config) error {
	if p.file != pipelineFile {
		words := stage{Type: "Split"}
		words.Pattern.Regex = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}` +
			`| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
		p.Normalizer = stage{Type: "NFC"}
		p.PreTokenizer = stage{PreTokenizers: []stage{words, {Type: "ByteLevel", UseRegex: new(false)}}}
	}
	return amendByteLevel(p, c)
}

// amendLlama lets the configuration say where spaces are added, as transformers
// does. Some checkpoints name this class for a byte-level vocabulary, which is left alone.
func amendLlama(p *pipeline, c *config) error {
	if !p.Model.ByteFallback {
		return nil
	}
	marks := stage{Type: "Metaspace", AddPrefixSpace: c.AddPrefixSpace, PrependScheme: "first", Split: new(false)}
	if c.Legacy {
		marks.PrependScheme = "always"
	}
	p.Normalizer = stage{}
	p.PreTokenizer = marks
	p.Decoder = stage{Decoders: []stage{marks, {Type: "ByteFallback"}}}
	return nil
}

func amendBERT(p *pipeline, c *config) error {
	p.Normalizer = stage{
		Type: "BertNormalizer", CleanText: true,
		SplitChinese: c.SplitChinese, StripAccents: c.StripAccents, Lowercase: c.Lowercase,
	}
	p.PreTokenizer = stage{Type: "BertPreTokenizer"}
	p.Decoder = stage{Type: "WordPiece", Prefix: p.Model.Prefix, CleanUp: true}
	return nil
}

func amendPegasus(_ *pipeline, c *config) error {
	for _, name := range pegasusReserved(c) {
		c.Extra = append(c.Extra, namedToken{Content: name})
	}
	return nil
}

// setDefaults gives c the special tokens that its files do not mention.
func (k *class) setDefaults(c *config) {
	for pair := range strings.FieldsSeq(k.tokens) {
		role, token, _ := strings.Cut(pair, "=")
		if _, ok := c.named[role+"_token"]; !ok {
			c.named[role+"_token"] = namedToken{Content: token}
		}
	}
}
