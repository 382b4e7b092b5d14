package transformer

import "github.com/plumb/plumb/internal/model/settings"

func init() { architectures["qwen2"], architectures["qwen3"] = buildQwen2, buildQwen3 }

// buildQwen2 is Llama with a bias on the queries, keys and values.
func buildQwen2(b *builder) {
	settings.Neutral(b.File, "use_mrope", false)
	llama{
		vocab: 151936, hidden: 22016, context: 32768, inBias: true,
		finish: func(a *causalAttention, layer int, _ string) { a.window = qwenWindow(b, layer) },
	}.build(b)
}

// buildQwen3 is Llama with a norm on each head's query and key.
func buildQwen3(b *builder) {
	bias := b.flag("attention_bias", false)
	llama{
		vocab: 151936, hidden: 22016, context: 32768, headWidth: 128, inBias: bias, outBias: bias,
		finish: func(a *causalAttention, layer int, p string) {
			a.window = qwenWindow(b, layer)
			a.queryNorm = b.rmsNorm(p+"q_norm", a.headWidth, llamaEpsilon(b))
			a.keyNorm = b.rmsNorm(p+"k_norm", a.headWidth, llamaEpsilon(b))
		},
	}.build(b)
}

// qwenWindow returns a layer's sliding window, or 0.
func qwenWindow(b *builder, layer int) int {
	b.Ignore("sliding_window")
	slides := layer >= settings.Get(b.File, "max_window_layers", 28)
	if kinds := settings.Get(b.File, "layer_types", []string(nil)); kinds != nil {
		slides = layer < len(kinds) && kinds[layer] == "sliding_attention"
		if !slides && (layer >= len(kinds) || kinds[layer] != "full_attention") {
			b.Fail("layer_types does not give layer %d full_attention or sliding_attention", layer)
		}
	}
	if b.flag("use_sliding_window", false) && slides {
		return slidingWindow(b)
	}
	return 0
}
