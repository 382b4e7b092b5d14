package embed

import (
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/weights"
)

// A pooling sets dst, which is zero, from the states of a text's tokens.
type pooling func(dst []float32, states vec.Matrix)

// poolingModes are in the order in which the older files' switches join them.
var poolingModes = []struct {
	name, switchName string
	pool             pooling
}{
	{"cls", "pooling_mode_cls_token", func(dst []float32, states vec.Matrix) { copy(dst, states.Row(0)) }},
	{"max", "pooling_mode_max_tokens", poolMax},
	{"mean", "pooling_mode_mean_tokens", poolMean},
	{"mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens",
		weighted(func(_, n float64) float64 { return 1 / math.Sqrt(n) })},
	{"weightedmean", "pooling_mode_weightedmean_tokens",
		weighted(func(i, n float64) float64 { return 2 * (i + 1) / (n * (n + 1)) })},
	{"lasttoken", "pooling_mode_lasttoken",
		func(dst []float32, states vec.Matrix) { copy(dst, states.Row(states.Rows-1)) }},
}

var poolMean = weighted(func(_, n float64) float64 { return 1 / n })

// weighted sums the states, that of token i of n by its weight.
func weighted(weight func(i, n float64) float64) pooling {
	return func(dst []float32, states vec.Matrix) {
		for i := range states.Rows {
			vec.Axpy(dst, float32(weight(float64(i), float64(states.Rows))), states.Row(i))
		}
	}
}

func poolMax(dst []float32, states vec.Matrix) {
	copy(dst, states.Row(0))
	for i := range states.Rows {
		for k, x := range states.Row(i) {
			dst[k] = max(dst[k], x)
		}
	}
}

// readPooling returns the modes of a Pooling module's config.json, in either of its layouts.
func readPooling(config *settings.File) (poolings []pooling) {
	var names []string
	for _, mode := range poolingModes {
		if settings.Get(config, mode.switchName, false) {
			names = append(names, mode.name)
		}
	}
	switch named := settings.Get[any](config, "pooling_mode", nil).(type) {
	case nil:
	case string:
		names = []string{named}
	default:
		names = settings.Get[[]string](config, "pooling_mode", nil)
	}
	if len(names) == 0 {
		return []pooling{poolMean}
	}
	for i, name := range names {
		for _, mode := range poolingModes {
			if mode.name == name && !slices.Contains(names[:i], name) {
				poolings = append(poolings, mode.pool)
			}
		}
		if len(poolings) <= i {
			config.Fail("the pooling mode %q is unknown or given twice", name)
			break
		}
	}
	return poolings
}

// A stage maps a pooled vector, which it may overwrite.
type stage func(v []float32) []float32

func normalize(v []float32) []float32 {
	const shortest = 1e-12 // as in PyTorch
	vec.Affine(v, v, float32(1/max(math.Sqrt(float64(vec.Dot(v, v))), shortest)), 0)
	return v
}

// readDense returns the Dense module in fsys, which takes vectors of the given width, and the width that it gives.
func readDense(fsys fs.FS, config *settings.File, in int) (stage, int, error) {
	const tanh, identity = "torch.nn.modules.activation.Tanh", "torch.nn.modules.linear.Identity"
	activation := settings.Get(config, "activation_function", tanh)
	if activation != tanh && activation != identity {
		return nil, 0, fmt.Errorf("the activation %s is not supported, only Tanh and Identity", activation)
	}
	out := settings.Within(config, "out_features", 0, 1, 1<<16)
	tensors, err := weights.Open(fsys)
	if err != nil {
		return nil, 0, err
	}
	defer tensors.Close()
	matrix, err := readTensor(tensors, "linear.weight", out, in)
	if err != nil {
		return nil, 0, err
	}
	bias := make([]float32, out)
	if settings.Get(config, "bias", true) {
		if bias, err = readTensor(tensors, "linear.bias", out); err != nil {
			return nil, 0, err
		}
	}
	return func(v []float32) []float32 {
		result := make([]float32, out)
		for i := range result {
			result[i] = vec.Dot(matrix[i*in:][:in], v) + bias[i]
			if activation == tanh {
				result[i] = float32(math.Tanh(float64(result[i])))
			}
		}
		return result
	}, out, nil
}

func readTensor(tensors *weights.Checkpoint, name string, shape ...int) ([]float32, error) {
	t, found := tensors.Tensor(name)
	if !found || !slices.Equal(t.Shape, shape) {
		return nil, fmt.Errorf("want a tensor %s of shape %v, found %v", name, shape, t.Shape)
	}
	values := make([]float32, t.Len())
	return values, t.ReadAt(values, 0)
}
