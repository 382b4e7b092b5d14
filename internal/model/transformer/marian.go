package transformer

func init() { architectures["marian"] = buildMarian }

// buildMarian is the OPUS-MT models' network: sinusoids, and perhaps a vocabulary for each side.
func buildMarian(base *builder) {
	b := fairseq{builder: base, vocab: 58101}
	b.stacks(func(s *stack, _ string) {
		if !b.blank() {
			s.positions = sinusoids(b.MaxSource, b.Width)
		}
	})
	if b.flag("share_encoder_decoder_embeddings", true) {
		b.sharedTokens(b.prefix)
	} else {
		b.TargetVocab = b.size("decoder_vocab_size", b.SourceVocab, maxVocab)
		b.encoder.tokens = b.matrix(b.SourceVocab, b.Width, b.prefix+"encoder.embed_tokens")
		b.decoder.tokens = b.matrix(b.TargetVocab, b.Width, b.firstOf(b.prefix+"decoder.embed_tokens", "lm_head"))
	}
	b.outputLayer()
}
