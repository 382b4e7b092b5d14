package transformer

func init() { architectures["pegasus"] = buildPegasus }

// buildPegasus follows Zhang et al., "PEGASUS" (2020): sinusoids, and each block's norm first.
func buildPegasus(base *builder) {
	b := fairseq{builder: base, vocab: 50265, activation: "gelu", normFirst: true}
	b.stacks(b.sinusoids)
	b.sharedTokens(b.prefix, b.tied())
	b.outputBias()
}
