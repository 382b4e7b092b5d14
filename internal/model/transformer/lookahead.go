package transformer

// MemoryBound reports whether the weights are too large for the processor's cache.
// A pass then spends its time reading them, and a few rows cost little more than one.
func (d *Decoder) MemoryBound() bool { return d.model.bytes >= minSharedBytes }

// Source returns the tokens that the encoder reads for an input, or nil. They must not be changed.
func (d *Decoder) Source(input int) []int {
	if input < 0 || input >= len(d.memories) {
		return nil
	}
	return d.memories[input].source
}
