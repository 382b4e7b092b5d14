package transformer

func init() { architectures["bart"] = buildBART }

// buildBART follows Lewis et al., "BART" (2020): learned positions, and a norm on the embeddings.
func buildBART(base *builder) {
	b := fairseq{builder: base, vocab: 50265}
	b.stacks(func(s *stack, p string) {
		s.positions = b.table(p+"embed_positions", 2, b.MaxSource, b.Width)
		s.inputNorm = b.layerNorm(p+"layernorm_embedding", fairseqEpsilon)
	})
	b.sharedTokens(b.prefix)
	b.outputLayer()
}
