package transformer

import (
	"encoding/json"
	"math"

	"github.com/plumb/plumb/internal/model/settings"
)

// rotary is the position encoding of Su et al., "RoFormer" (2021). Value i of a
// head and value i of its second half are a pair, turned by position × speed i.
type rotary struct {
	speeds []float32
	gain   float64
}

// turn writes the cosines, and then the sines, for a position.
func (r *rotary) turn(dst []float32, position int) {
	for i, speed := range r.speeds {
		sin, cos := math.Sincos(float64(float32(position) * speed)) // the angle is rounded as in transformers
		dst[i], dst[len(r.speeds)+i] = float32(cos*r.gain), float32(sin*r.gain)
	}
}

func rotate(head, turn []float32) {
	half := len(head) / 2
	second, cos, sin := head[half:][:half], turn[:half], turn[half:][:half]
	for i, x := range head[:half] {
		head[i], second[i] = x*cos[i]-second[i]*sin[i], second[i]*cos[i]+x*sin[i]
	}
}

// rope is a checkpoint's rotary settings, while they are read.
type rope struct {
	*settings.File
	base, gain float64
	speeds     []float64
	context    int // which a scaling may change
	trained    int // the context before it was stretched
}

// ropeScalings is keyed by rope_type.
var ropeScalings = map[string]func(r *rope){
	"default": func(*rope) {},
	"dynamic": func(r *rope) { r.Ignore("factor") }, // it starts only past the context
	"linear":  func(r *rope) { r.slow(r.factor(1), func(int) float64 { return 1 }) },
	"llama3":  (*rope).llama3,
	"yarn":    (*rope).yarn,
}

// rotary reads rope_parameters, or rope_scaling and rope_theta as older checkpoints have them.
func (b *builder) rotary(headWidth int) *rotary {
	field := "rope_parameters"
	b.Ignore(field)
	if len(settings.Get(b.File, "rope_scaling", map[string]json.RawMessage(nil))) > 0 {
		field = "rope_scaling"
	}
	r := rope{File: b.Object(field), gain: 1, context: b.MaxTarget}
	r.base = settings.Within(r.File, "rope_theta", settings.Get(b.File, "rope_theta", 1e4), 1.001, math.MaxFloat32)
	const original = "original_max_position_embeddings"
	r.trained = b.size(original, settings.Get(r.File, original, r.context), maxContext)
	for i := range headWidth / 2 {
		r.speeds = append(r.speeds, 1/float64(float32(math.Pow(r.base, float64(float32(2*i)/float32(headWidth))))))
	}
	kind := settings.Get(r.File, "rope_type", settings.Get(r.File, "type", "default"))
	if scale := ropeScalings[kind]; scale != nil {
		scale(&r)
	} else {
		r.Fail("rope_type is %q, want one of %s", kind, names(ropeScalings))
	}
	part := settings.Get(r.File, "partial_rotary_factor", settings.Get(b.File, "partial_rotary_factor", 1.0))
	if part != 1 || headWidth%2 != 0 {
		r.Fail("rotary positions must turn a whole head of even width, not %v of %d", part, headWidth)
	}
	if r.Err != nil {
		b.Fail("%s: %w", field, r.Err)
	}
	b.MaxSource, b.MaxTarget = r.context, r.context
	done := &rotary{gain: r.gain}
	for _, speed := range r.speeds {
		done.speeds = append(done.speeds, float32(speed))
	}
	return done
}

func (r *rope) factor(fallback float64) float64 {
	return settings.Within(r.File, "factor", fallback, 1e-3, maxContext)
}

// slow divides each speed by factor, to the degree from 0 to 1 that share gives.
func (r *rope) slow(factor float64, share func(i int) float64) {
	for i, speed := range r.speeds {
		s := min(max(share(i), 0), 1)
		r.speeds[i] = speed*(1-s) + speed/factor*s
	}
}

// llama3 slows the pairs that turn few times in the trained context.
func (r *rope) llama3() {
	low := settings.Get(r.File, "low_freq_factor", 1.0)
	high := settings.Within(r.File, "high_freq_factor", 4, low, math.MaxFloat32)
	r.slow(r.factor(8), func(i int) float64 {
		return (high - float64(r.trained)*r.speeds[i]/(2*math.Pi)) / max(high-low, 1e-9)
	})
}

// yarn follows Peng et al., "YaRN" (2023), with the ramp over the pairs' indices, as in their code.
func (r *rope) yarn() {
	factor := r.factor(float64(r.context) / float64(r.trained))
	gain := func(m float64) float64 { return 1 + 0.1*m*math.Log(max(factor, 1)) }
	r.gain = gain(1)
	if m, all := settings.Get(r.File, "mscale", 0.0), settings.Get(r.File, "mscale_all_dim", 0.0); m > 0 && all > 0 {
		r.gain = gain(m) / gain(all)
	}
	r.gain = settings.Get(r.File, "attention_factor", r.gain)

	pairs := float64(len(r.speeds))
	pairThatTurns := func(field string, times float64) float64 {
		times = settings.Within(r.File, field, times, 1e-6, maxContext)
		return pairs * math.Log(float64(r.trained)/(2*math.Pi*times)) / math.Log(r.base)
	}
	low, high := pairThatTurns("beta_fast", 32), pairThatTurns("beta_slow", 1)
	if settings.Get(r.File, "truncate", true) {
		low, high = math.Floor(low), math.Ceil(high)
	}
	low, high = max(low, 0), min(high, 2*pairs-1)
	if low == high {
		high += 0.001
	}
	r.slow(factor, func(i int) float64 { return (float64(i) - low) / (high - low) })
	r.context = max(r.context, int(min(factor*float64(r.trained), maxContext)))
}
