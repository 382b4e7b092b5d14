package transformer

func init() { architectures["marian"] = buildMarian }

// buildMarian is the OPUS-MT models' network: sinusoids, and perhaps a vocabulary for each side.
func buildMarian(base *builder) {
	b := fairseq{builder: base, vocab: 58101, activation: "gelu"}
	b.stacks(b.sinusoids)
	targetVocab := b.size("decoder_vocab_size", b.SourceVocab, maxVocab)
	if b.flag("share_encoder_decoder_embeddings", true) {
		b.sharedTokens(b.prefix, b.tied())
	} else {
		b.TargetVocab = targetVocab
		b.encoder.tokens = b.matrix(b.SourceVocab, b.Width, b.prefix+"encoder.embed_tokens")
		b.targetTokens(b.prefix+"decoder.embed_tokens", b.tied())
	}
	b.outputBias()
}
