package transformer

func init() {
	architectures["bart"] = func(b *builder) { buildBART(fairseq{builder: b, vocab: 50265, activation: "gelu"}) }
	architectures["mbart"] = func(b *builder) {
		buildBART(fairseq{builder: b, vocab: 50265, activation: "gelu", normFirst: true})
	}
}

// buildBART follows Lewis et al., "BART" (2020): learned positions, and a norm
// on the embeddings. mBART (Liu et al., 2020) puts each block's norm first.
func buildBART(b fairseq) {
	b.stacks(func(s *stack, p string) {
		s.positions = b.table(p+"embed_positions", 2, b.MaxSource, b.Width)
		s.inputNorm = b.layerNorm(p+"layernorm_embedding", fairseqEpsilon)
	})
	b.sharedTokens(b.prefix, b.tied())
	b.outputBias()
}
