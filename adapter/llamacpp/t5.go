package llamacpp

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hybridgroup/yzma/pkg/llama"
	"github.com/hybridgroup/yzma/pkg/loader"
	"github.com/jupiterrider/ffi"
)

// A t5 is what is needed to run a T5, which is llama.cpp's one encoder-decoder family.
type t5 struct {
	start int     // the decoder's first token
	scale float32 // what llama.cpp's logits must be multiplied by
}

// readT5 returns nil for a model with no encoder.
func readT5(weights llama.Model, gguf string) (*t5, error) {
	if !llama.ModelHasEncoder(weights) {
		return nil, nil
	}
	vocab := llama.ModelGetVocab(weights)
	start := llama.ModelDecoderStartToken(weights)
	if start == llama.TokenNull {
		start = llama.VocabBOS(vocab)
	}
	if start < 0 || int32(start) >= llama.VocabNTokens(vocab) {
		return nil, errors.New("it names no token for the decoder to start with")
	}
	count, _ := llama.ModelMetaValStr(weights, "split.count")
	parts, _ := strconv.Atoi(count) // 0 for a model in one file
	has, err := tensorNames(gguf, parts)
	if err != nil {
		return nil, err
	}
	if !has["enc.blk.0.attn_rel_b.weight"] || !has["dec.blk.0.attn_rel_b.weight"] {
		return nil, errors.New("it has no relative position bias, and llama.cpp would crash")
	}

	// A T5 whose output layer is its embedding divides its logits by the root of its width.
	// llama.cpp does not, which keeps the best token but spoils every probability. The first
	// version of T5, known by having no gate, is always tied, even where its file holds a copy.
	model := &t5{start: int(start), scale: 1}
	if !has["output.weight"] || !has["dec.blk.0.ffn_gate.weight"] {
		model.scale = float32(1 / math.Sqrt(float64(llama.ModelNEmbd(weights))))
	}
	return model, nil
}

// tensorNames lists the tensors of a GGUF file and of the other parts of its model, which
// llama.cpp does not tell. It calls ggml's reader, for which yzma has no binding.
func tensorNames(gguf string, parts int) (map[string]bool, error) {
	lib, err := loader.LoadLibrary(llama.LibPath(), "ggml-base")
	if err != nil {
		return nil, err
	}
	paramsType := ffi.NewType(&ffi.TypeUint8, &ffi.TypePointer)
	open, openErr := lib.Prep("gguf_init_from_file", &ffi.TypePointer, &ffi.TypePointer, &paramsType)
	var (
		count func(file uintptr) int64
		name  func(file uintptr, tensor int64) string
		free  func(file uintptr)
	)
	err = errors.Join(openErr, register(lib, "gguf_get_n_tensors", &count),
		register(lib, "gguf_get_tensor_name", &name), register(lib, "gguf_free", &free))
	if err != nil {
		return nil, err
	}

	names := map[string]bool{}
	for _, path := range partPaths(gguf, parts) {
		cPath := &append([]byte(path), 0)[0]
		params := struct {
			noAlloc bool
			context uintptr
		}{noAlloc: true}
		var file uintptr
		open.Call(&file, &cPath, &params)
		if file == 0 {
			return nil, fmt.Errorf("cannot list the tensors of %s", path)
		}
		for tensor := range count(file) {
			names[name(file, tensor)] = true
		}
		free(file)
	}
	return names, nil
}

// partPaths returns the files of a model, given the first, as llama_split_path names them.
func partPaths(first string, parts int) []string {
	const suffix = "-%05d-of-%05d.gguf"
	prefix := strings.TrimSuffix(first, fmt.Sprintf(suffix, 1, parts))
	paths := []string{first}
	for part := 2; part <= parts; part++ {
		paths = append(paths, prefix+fmt.Sprintf(suffix, part, parts))
	}
	return paths
}
