package transformer

func init() { architectures["mistral"] = buildMistral }

// buildMistral follows Jiang et al., "Mistral 7B" (2023): Llama with a sliding window.
func buildMistral(b *builder) {
	window := slidingWindow(b)
	llama{
		vocab: 32000, hidden: 14336, context: 131072, keyHeads: 8,
		finish: func(a *causalAttention, _ int, _ string) { a.window = window },
	}.build(b)
}
