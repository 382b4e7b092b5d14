package transformer

import "slices"

// A checkpoint may keep any of the token tables that are tied, or all of them.
// As in transformers, one that is kept with other values is used as it is.

const outputLayer = "lm_head"

// sharedTokens gives the encoder, the decoder and the output their tables.
func (b *builder) sharedTokens(prefix string, tied bool) {
	tables := b.tokenTables(tied, prefix+"shared",
		prefix+"decoder.embed_tokens", prefix+"encoder.embed_tokens", outputLayer)
	b.decoder.tokens, b.encoder.tokens, b.output = tables[0], tables[1], tables[2]
}

// targetTokens gives the decoder and the output their tables.
func (b *builder) targetTokens(layer string, tied bool) {
	tables := b.tokenTables(tied, layer, layer, outputLayer)
	b.decoder.tokens, b.output = tables[0], tables[1]
}

// tokenTables returns a table for each layer: its own, or else the one that
// they share. Layers with equal values get the same table.
func (b *builder) tokenTables(tied bool, shared string, layers ...string) []*linear {
	kept := func(layer string) bool { return b.has(layer + ".weight") }
	if i := slices.IndexFunc(layers, kept); !kept(shared) && i >= 0 && (tied || layers[i] != outputLayer) {
		shared = layers[i]
	}
	b.used[shared+".weight"] = true
	tables := make([]*linear, len(layers))
	for i, layer := range layers {
		if !kept(layer) && (tied || layer != outputLayer) {
			layers[i] = shared
		}
		same := slices.IndexFunc(layers[:i], func(other string) bool { return b.sameTable(other, layers[i]) })
		if same >= 0 {
			tables[i] = tables[same]
		} else {
			tables[i] = b.matrix(b.TargetVocab, b.Width, layers[i])
		}
	}
	return tables
}

func (b *builder) sameTable(first, second string) (same bool) {
	x, y := b.tensor(first+".weight", b.TargetVocab, b.Width), b.tensor(second+".weight", b.TargetVocab, b.Width)
	if first == second || b.blank() {
		return true
	}
	same, b.Err = x.Equal(y)
	return same
}
