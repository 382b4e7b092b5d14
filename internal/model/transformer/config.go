package transformer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/vec"
)

// Limits on the sizes in config.json, each far above any published model's.
const (
	maxVocab     = 1 << 21
	maxWidth     = 1 << 17
	maxLayers    = 256
	maxPositions = 1 << 16
	maxTable     = 1 << 26 // values in a table of positions
)

// Config is what a checkpoint's config.json says of its network.
type Config struct {
	Family                   string // "t5", "bart" or "marian"
	SourceVocab, TargetVocab int
	MaxSource, MaxTarget     int // tokens

	width            int
	encoder, decoder stackConfig
	activation       func(dst, x []float32)
	epsilon          float32

	sharedEmbedding bool // source and target have one table
	tiedOutput      bool // the output layer is the target's table
	scaleEmbedding  bool // by √width
	scaleOutput     bool // by 1/√width
	gated           bool
	buckets, reach  int // of T5's relative positions
}

type stackConfig struct {
	layers, heads, headWidth, hidden int
}

var activations = map[string]func(dst, x []float32){
	"relu":              vec.ReLU,
	"gelu":              vec.GELU,
	"gelu_new":          vec.GELUTanh,
	"gelu_fast":         vec.GELUTanh,
	"gelu_pytorch_tanh": vec.GELUTanh,
	"silu":              vec.SiLU,
	"swish":             vec.SiLU,
}

// ParseConfig reads config.json. A missing field has transformers' default.
func ParseConfig(data []byte) (Config, error) {
	var head struct {
		Family string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return Config{}, err
	}
	var parse func(*Config, []byte) (activation string, err error)
	switch head.Family {
	case "t5":
		parse = parseT5
	case "bart", "marian":
		parse = parseBART
	default:
		return Config{}, fmt.Errorf("unknown architecture: model_type is %q, want t5, bart or marian", head.Family)
	}
	c := Config{Family: head.Family}
	activation, err := parse(&c, data)
	if err != nil {
		return Config{}, err
	}
	if c.activation = activations[activation]; c.activation == nil {
		known := strings.Join(slices.Sorted(maps.Keys(activations)), ", ")
		return Config{}, fmt.Errorf("unknown activation %q, want one of %s", activation, known)
	}
	return c, nil
}

func parseT5(c *Config, data []byte) (activation string, err error) {
	j := struct {
		Vocab         int     `json:"vocab_size"`
		Width         int     `json:"d_model"`
		HeadWidth     int     `json:"d_kv"`
		Hidden        int     `json:"d_ff"`
		Heads         int     `json:"num_heads"`
		Layers        int     `json:"num_layers"`
		DecoderLayers int     `json:"num_decoder_layers"`
		Positions     int     `json:"n_positions"`
		Buckets       int     `json:"relative_attention_num_buckets"`
		Reach         int     `json:"relative_attention_max_distance"`
		Epsilon       float32 `json:"layer_norm_epsilon"`
		FeedForward   string  `json:"feed_forward_proj"`
		Tied          bool    `json:"tie_word_embeddings"`
		ScaleOutput   *bool   `json:"scale_decoder_outputs"`
	}{
		Vocab: 32128, Width: 512, HeadWidth: 64, Hidden: 2048, Heads: 8, Layers: 6, Positions: 512,
		Buckets: 32, Reach: 128, Epsilon: 1e-6, FeedForward: "relu", Tied: true,
	}
	if err := json.Unmarshal(data, &j); err != nil {
		return "", err
	}
	j.DecoderLayers = cmp.Or(j.DecoderLayers, j.Layers)
	c.SourceVocab, c.TargetVocab, c.MaxSource, c.MaxTarget = j.Vocab, j.Vocab, j.Positions, maxPositions
	c.width, c.epsilon, c.buckets, c.reach = j.Width, j.Epsilon, j.Buckets, j.Reach
	c.encoder = stackConfig{j.Layers, j.Heads, j.HeadWidth, j.Hidden}
	c.decoder = stackConfig{j.DecoderLayers, j.Heads, j.HeadWidth, j.Hidden}
	// Since transformers 5 every T5 calls itself tied, and the scaling tells the two kinds apart.
	c.scaleOutput = j.Tied && (j.ScaleOutput == nil || *j.ScaleOutput)
	c.sharedEmbedding, c.tiedOutput = true, j.Tied
	if activation, c.gated = strings.CutPrefix(j.FeedForward, "gated-"); c.gated && activation == "gelu" {
		activation = "gelu_new"
	}
	return activation, cmp.Or(
		within("vocab_size", j.Vocab, 1, maxVocab),
		within("d_model", j.Width, 1, maxWidth),
		within("d_ff", j.Hidden, 1, maxWidth),
		within("d_kv", j.HeadWidth, 1, maxWidth),
		within("num_heads", j.Heads, 1, maxWidth/max(j.HeadWidth, 1)),
		within("num_layers", j.Layers, 1, maxLayers),
		within("num_decoder_layers", j.DecoderLayers, 1, maxLayers),
		within("n_positions", j.Positions, 1, maxPositions),
		within("relative_attention_num_buckets", j.Buckets, 4, maxPositions),
		within("relative_attention_max_distance", j.Reach, j.Buckets/2+1, maxTable/2/max(j.Heads, 1)),
		within("layer_norm_epsilon", j.Epsilon, 0, 1),
	)
}

// parseBART also reads Marian, which differs only in how it embeds.
func parseBART(c *Config, data []byte) (activation string, err error) {
	j := struct {
		Vocab         int    `json:"vocab_size"`
		DecoderVocab  int    `json:"decoder_vocab_size"`
		Width         int    `json:"d_model"`
		EncoderLayers int    `json:"encoder_layers"`
		DecoderLayers int    `json:"decoder_layers"`
		EncoderHeads  int    `json:"encoder_attention_heads"`
		DecoderHeads  int    `json:"decoder_attention_heads"`
		EncoderHidden int    `json:"encoder_ffn_dim"`
		DecoderHidden int    `json:"decoder_ffn_dim"`
		Positions     int    `json:"max_position_embeddings"`
		Activation    string `json:"activation_function"`
		Scale         bool   `json:"scale_embedding"`
		Shared        bool   `json:"share_encoder_decoder_embeddings"`
		Tied          bool   `json:"tie_word_embeddings"`
	}{
		Vocab: 50265, Width: 1024, EncoderLayers: 12, DecoderLayers: 12, EncoderHeads: 16, DecoderHeads: 16,
		EncoderHidden: 4096, DecoderHidden: 4096, Positions: 1024, Activation: "gelu", Shared: true, Tied: true,
	}
	if c.Family == "marian" {
		j.Vocab = 58101
	}
	if err := json.Unmarshal(data, &j); err != nil {
		return "", err
	}
	if j.Shared || j.DecoderVocab == 0 {
		j.DecoderVocab = j.Vocab
	}
	c.SourceVocab, c.TargetVocab, c.MaxSource, c.MaxTarget = j.Vocab, j.DecoderVocab, j.Positions, j.Positions
	c.width, c.epsilon = j.Width, 1e-5
	c.sharedEmbedding, c.tiedOutput, c.scaleEmbedding = j.Shared, j.Tied, j.Scale
	c.encoder = stackConfig{j.EncoderLayers, j.EncoderHeads, j.Width / max(j.EncoderHeads, 1), j.EncoderHidden}
	c.decoder = stackConfig{j.DecoderLayers, j.DecoderHeads, j.Width / max(j.DecoderHeads, 1), j.DecoderHidden}
	return j.Activation, cmp.Or(
		within("vocab_size", j.Vocab, 1, maxVocab),
		within("decoder_vocab_size", j.DecoderVocab, 1, maxVocab),
		within("d_model", j.Width, 1, maxWidth),
		within("encoder_ffn_dim", j.EncoderHidden, 1, maxWidth),
		within("decoder_ffn_dim", j.DecoderHidden, 1, maxWidth),
		within("encoder_layers", j.EncoderLayers, 1, maxLayers),
		within("decoder_layers", j.DecoderLayers, 1, maxLayers),
		within("max_position_embeddings", j.Positions, 1, min(maxPositions, maxTable/max(j.Width, 1))),
		divides("encoder_attention_heads", j.EncoderHeads, j.Width),
		divides("decoder_attention_heads", j.DecoderHeads, j.Width),
	)
}

func within[T int | float32](field string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("%s is %v, want %v to %v", field, value, low, high)
	}
	return nil
}

func divides(field string, heads, width int) error {
	if heads < 1 || width%heads != 0 {
		return fmt.Errorf("%s is %d, want a divisor of d_model, %d", field, heads, width)
	}
	return nil
}
