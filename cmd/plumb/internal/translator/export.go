package translator

import (
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/plumb/plumb/internal/file/atomicfile"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/weights"
)

const configName = "config.json"

// padBias is the pad token's logit: training leaves that token out of the softmax, and so does this.
const padBias = -10000

// object is a JSON object whose keys and types transformers fixes.
type object = map[string]any

// export writes the model as transformers saves a MarianMTModel and its tokenizer.
func (t *Trainer) export() error {
	ids := map[string]int{"</s>": endToken, "<unk>": unknownToken}
	pieces := make([]tokenizer.Piece, len(t.Vocabulary))
	for i, p := range t.Vocabulary {
		ids[p.Text], pieces[i] = firstPiece+i, tokenizer.Piece(p)
	}
	pad := firstPiece + len(pieces)
	ids["<pad>"] = pad

	special := object{
		"eos_token_id":           endToken,
		"pad_token_id":           pad,
		"decoder_start_token_id": pad,
		"forced_eos_token_id":    endToken,
	}
	config := t.Options.marianConfig(pad + 1)
	generation := object{"num_beams": 4, "max_length": maxPositions, "bad_words_ids": [][]int{{pad}}}
	maps.Copy(config, special)
	maps.Copy(generation, special)
	unigram := func(w io.Writer) error { return tokenizer.WriteUnigram(w, pieces) }

	for _, file := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{"model.safetensors", func(w io.Writer) error { return weights.WriteSafetensors(w, t.net.arrays()) }},
		{"source.spm", unigram},
		{"target.spm", unigram},
		{"vocab.json", writeJSON(ids)},
		{"tokenizer_config.json", writeJSON(object{
			"tokenizer_class":              "MarianTokenizer",
			"model_max_length":             maxPositions,
			"clean_up_tokenization_spaces": false,
			"eos_token":                    "</s>",
			"unk_token":                    "<unk>",
			"pad_token":                    "<pad>",
		})},
		{"generation_config.json", writeJSON(generation)},
		{configName, writeJSON(config)},
	} {
		if err := atomicfile.Write(filepath.Join(t.dir, file.name), file.write); err != nil {
			return err
		}
	}
	return nil
}

func (o Options) marianConfig(vocab int) object {
	return object{
		"model_type": "marian", "architectures": []string{"MarianMTModel"}, "is_encoder_decoder": true,
		"vocab_size": vocab, "decoder_vocab_size": vocab, "d_model": o.Width, "max_position_embeddings": maxPositions,
		"encoder_layers": o.Layers, "encoder_attention_heads": o.Heads, "encoder_ffn_dim": o.FeedForward,
		"decoder_layers": o.Layers, "decoder_attention_heads": o.Heads, "decoder_ffn_dim": o.FeedForward,
		"activation_function": "relu", "dropout": o.Dropout, "scale_embedding": true,
		"share_encoder_decoder_embeddings": true, "tie_word_embeddings": true,
		"dtype": "float32", // to compute in, whatever the file holds
	}
}

// arrays returns the weights in float16, with the pad token added.
func (n *network) arrays() map[string]weights.Array {
	arrays := make(map[string]weights.Array, len(n.named))
	for name, p := range n.named {
		a := weights.Array{Shape: []int{p.Rows, p.Cols}, Data: p.In(n.Values).Data, Half: true}
		switch {
		case name == embeddingName:
			a.Shape[0]++
			a.Data = slices.Concat(a.Data, make([]float32, p.Cols))
		case name == outputBiasName:
			a.Shape[1]++
			a.Data = slices.Concat(a.Data, []float32{padBias})
		case p.Rows == 1: // a bias or a gain
			a.Shape = a.Shape[1:]
		}
		arrays[name] = a
	}
	return arrays
}

func writeJSON[T any](fields map[string]T) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", " ")
		return encoder.Encode(fields)
	}
}
