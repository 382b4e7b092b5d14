package bootstrap

import "math/bits"

// SacreBLEUSeed is the seed that SacreBLEU gives NumPy by default.
const SacreBLEUSeed = 12345

// NumPy returns the Sampler of SacreBLEU: the rows of NumPy's
// default_rng(seed).choice(n, (resamples, n)). Its draws are one stream, so it
// must be asked for the resamples in order, from 0.
func NumPy() Sampler {
	var g pcg64
	return func(picks []int, seed uint64, resample int) {
		if resample == 0 {
			g = newPCG64(seed)
		}
		for i := range picks {
			picks[i] = g.below(uint32(len(picks)))
		}
	}
}

// A pcg64 is O'Neill's PCG XSL RR 128/64. That of math/rand/v2 has another output function.
type pcg64 struct {
	hi, lo                   uint64 // the state, of 128 bits
	incrementHi, incrementLo uint64

	spare    uint32 // the upper half of the last output
	hasSpare bool
}

func newPCG64(seed uint64) pcg64 {
	words := seedSequence(seed)
	g := pcg64{incrementHi: words[2]<<1 | words[3]>>63, incrementLo: words[3]<<1 | 1}
	g.step()
	g.add(words[0], words[1])
	g.step()
	return g
}

func (g *pcg64) add(hi, lo uint64) {
	var carry uint64
	g.lo, carry = bits.Add64(g.lo, lo, 0)
	g.hi += hi + carry
}

func (g *pcg64) step() {
	const multiplierHi, multiplierLo = 2549297995355413924, 4865540595714422341
	hi, lo := bits.Mul64(g.lo, multiplierLo)
	g.hi = hi + g.hi*multiplierLo + g.lo*multiplierHi
	g.lo = lo
	g.add(g.incrementHi, g.incrementLo)
}

// uint32 returns the lower half of an output, and at the next call its upper half.
func (g *pcg64) uint32() uint32 {
	if g.hasSpare {
		g.hasSpare = false
		return g.spare
	}
	g.step()
	output := bits.RotateLeft64(g.hi^g.lo, -int(g.hi>>58))
	g.spare = uint32(output >> 32)
	g.hasSpare = true
	return uint32(output)
}

// below draws by Lemire, "Fast random integer generation in an interval" (2019).
func (g *pcg64) below(n uint32) int {
	for {
		pick, rest := bits.Mul32(g.uint32(), n)
		// Rejecting a rest below 2^32 mod n, which is -n%n, removes the bias. The first test saves that division.
		if rest >= n || rest >= -n%n {
			return int(pick)
		}
	}
}

// seedSequence returns NumPy's SeedSequence(seed).generate_state(4, uint64).
func seedSequence(seed uint64) (words [4]uint64) {
	hasher := func(key, multiplier uint32) func(uint32) uint32 {
		return func(x uint32) uint32 {
			x ^= key
			key *= multiplier
			x *= key
			return x ^ x>>16
		}
	}
	hash := hasher(0x43b0d7e5, 0x931e8875)
	pool := [4]uint32{hash(uint32(seed)), hash(uint32(seed >> 32)), hash(0), hash(0)}
	for from := range pool {
		for to := range pool {
			if to != from {
				x := 0xca01f9dd*pool[to] - 0x4973f715*hash(pool[from])
				pool[to] = x ^ x>>16
			}
		}
	}
	hash = hasher(0x8b51f9dd, 0x58f38ded)
	for i := range 2 * len(words) {
		words[i/2] |= uint64(hash(pool[i%len(pool)])) << (32 * (i % 2))
	}
	return words
}
