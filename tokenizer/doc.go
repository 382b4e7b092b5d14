// Package tokenizer turns text into a checkpoint's tokens and back, without its weights.
//
// Use it beside a Scorer of your own, or hand it to plumb.New in a ModelInfo. It is the
// tokenizer that plumb.Open and packages seq2seq and lm use.
//
// # What is read
//
// tokenizer.json is followed whatever the model's family. Without it, these files are read:
//
//	T5, mT5, Pegasus          spiece.model, which T5 prefers where there are both
//	BART, GPT-2, Qwen         vocab.json and merges.txt
//	Llama 2, Mistral          tokenizer.model
//	Marian                    source.spm, target.spm and vocab.json, always
//	M2M-100                   sentencepiece.bpe.model and vocab.json, always
//	NLLB, mBART, XLM-R        sentencepiece.bpe.model
//	BERT                      vocab.txt
//
// tokenizer_class says what the files leave out, such as the tokens around a text.
// config.json's model_type counts only if no file names a class.
//
// These stages of tokenizer.json are supported:
//
//	normalizer       Precompiled, NFC, NFD, NFKC, NFKD, BertNormalizer, Lowercase, StripAccents,
//	                 Replace, Strip, Prepend
//	pre-tokenizer    ByteLevel, Split, Metaspace, Whitespace, WhitespaceSplit, BertPreTokenizer,
//	                 Digits, Punctuation, CharDelimiterSplit
//	model            BPE and Unigram, each with byte fallback; WordPiece
//	post-processor   TemplateProcessing, BertProcessing, RobertaProcessing, ByteLevel
//	decoder          ByteLevel, Metaspace, WordPiece, Replace, ByteFallback, Fuse, Strip
//
// Any other is refused by name. So are BPE with a word suffix, and
// patterns with possessive quantifiers, && or [:alpha:]. A field that is not honoured, such as
// dropout, is named in [Tokenizer.Warnings]. Padding and truncation are passed over.
//
// A file may have 64 MiB, a vocabulary 2,097,152 tokens and a token 1,024 bytes. Time and memory
// are linear in a text, unless a checkpoint's own pattern backtracks. A word over 256 KiB is
// encoded in parts.
//
// # Chat templates
//
// The template comes from chat_template.jinja, or else from tokenizer_config.json. It gets the
// messages, add_generation_prompt and the special tokens, but no tools.
//
// A message is never read as template, and its text never becomes a control token. That covers
// the special tokens and any other added token that the template spells. Only an assistant's
// turn may hold the second kind, since models write <think> themselves. Where a template's
// edits would join parts of a message into a control token, the conversation is refused.
//
// # Where other tools disagree
//
//   - Stacked accents and the like under SentencePiece's character map follow SentencePiece,
//     which made the training data. The tokenizers library maps whole graphemes.
//   - A trailing space in flan-t5 adds no token, as in SentencePiece and transformers.
//   - Characters that mT5 has no piece for are spelled in bytes, as in SentencePiece.
//     transformers makes them unknown.
//   - Several spaces before a digit in SmolLM2 follow tokenizer.json, whose Digits stage
//     transformers leaves out.
//   - Spaces after special tokens in Llama 2 and Mistral follow transformers' legacy and
//     add_prefix_space, which older tokenizer.json files contradict.
//   - Each ill-formed sequence of bytes in an output becomes one U+FFFD. The tokenizers library
//     also blots out good bytes beside it.
package tokenizer
