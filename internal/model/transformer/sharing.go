package transformer

import (
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/batching"
	"github.com/plumb/plumb/internal/model/kvcache"
)

const (
	// maxPass is the most tokens in a pass of the decoder.
	maxPass = 256
	// maxSharedStep is the most tokens in a step that waits for a shared pass.
	maxSharedStep = 48
	// minSharedBytes is the size of weights below which they stay in the
	// processor's cache, so that searches do better on a core each.
	minSharedBytes = 16 << 20
	minShelfBytes  = 64 << 20
)

// shareWork sets up what the searches of a loaded model share.
func (m *Model) shareWork() {
	if m.decoder != nil && m.bytes >= minSharedBytes {
		m.queue = batching.New(maxPass, m.decode)
	}
	if m.DecoderOnly {
		m.KeepPrompts(max(m.bytes/4, minShelfBytes))
	}
}

// KeepPrompts sets how many bytes a decoder-only model keeps of the prompts that
// it read last. It must be called before the model is in use.
func (m *Model) KeepPrompts(budget int64) { m.shelf = kvcache.NewShelf(budget) }

// Share says which prompts d may reuse from other Decoders, and they from it. Until then that is none.
func (d *Decoder) Share(sharing kvcache.Sharing) { d.cache.Share(sharing) }

// Need bounds the bytes that a Decoder takes for one input of so many tokens,
// with so many rows that each reach so many tokens of output. That holds for a
// search that does not backtrack, and leaves out garbage.
func (m *Model) Need(input, rows, output int) int64 {
	prefixes, inPass := int64(rows)*int64(output+1), min(max(input, rows), maxPass)
	var floats int64
	if m.DecoderOnly {
		prefixes += int64(input)
	} else {
		inPass = max(inPass, input)
		for _, a := range m.decoder.crosses {
			padded := ceilDiv(a.headWidth, vec.PanelRows) * vec.PanelRows
			floats += 2 * int64(a.heads) * int64(padded) * int64(input+vec.PanelRows)
		}
	}
	floats += int64(inPass) * int64(5*m.Width+3*m.widest)
	floats += int64(rows) * 2 * int64(m.TargetVocab+m.Width) // twice, as a shared pass has logits too
	floats += int64(rows) * 4 * int64(input+output)          // paths
	return 4*floats + kvcache.Bytes(m.decoder.tables, m.decoder.tableWidth, prefixes)
}
