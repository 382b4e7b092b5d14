package onnx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

const export = "export the model with: " +
	"optimum-cli export onnx --model NAME --task text2text-generation-with-past DIR, " +
	"or text-generation-with-past for a decoder-only model"

// The names that Optimum gives to inputs and outputs.
const (
	inputIDs      = "input_ids"
	attentionMask = "attention_mask"
	decoderMask   = "decoder_attention_mask"
	positionIDs   = "position_ids"
	cachePosition = "cache_position"
	useCache      = "use_cache_branch"
	encoderStates = "encoder_hidden_states"
	encoderMask   = "encoder_attention_mask"
	encoderOutput = "last_hidden_state"
	logitsOutput  = "logits"
)

// A network is the graphs of an export.
type network struct {
	encoder  *graph // nil for a decoder-only model
	features string // the encoder's input, if that is not text

	decoder     *graph
	self, cross []part // the caches of its self-attention and its cross-attention
	vocab       int    // 0 if the graph does not say

	// A graph that is told its padding can take rows, or sources, of different lengths in one run.
	padsRows, padsSources bool
	// A merged graph has one branch for a whole prompt, and one for a single token after a cache.
	merged bool
}

// readNetwork finds and checks the graphs in dir, and starts no session.
func readNetwork(ctx context.Context, dir, variant string) (*network, error) {
	decoderPath, encoderPath, err := findGraphs(dir, variant)
	if err != nil {
		return nil, err
	}
	n := &network{}
	if err := n.readDecoder(decoderPath); err != nil {
		return nil, err
	}
	if len(n.cross) == 0 {
		return n, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return n, n.readEncoder(encoderPath)
}

// findGraphs returns the path of the decoder, and the path that an encoder would have.
func findGraphs(dir, variant string) (decoder, encoder string, err error) {
	suffix := ".onnx"
	if variant != "" {
		suffix = "_" + variant + suffix
	}
	var others []string
	for _, folder := range []string{dir, filepath.Join(dir, "onnx")} {
		entries, _ := os.ReadDir(folder) // the inner folder is optional
		var files []string
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".onnx") {
				files = append(files, entry.Name())
			}
		}
		for _, name := range []string{"decoder_model_merged", "model"} {
			if slices.Contains(files, name+suffix) {
				return filepath.Join(folder, name+suffix), filepath.Join(folder, "encoder_model"+suffix), nil
			}
		}
		others = append(others, files...)
	}
	if len(others) == 0 {
		return "", "", errors.New("it has no .onnx file: " + export)
	}
	return "", "", fmt.Errorf("it has %s, but no decoder_model_merged%s or model%s: choose an Options.Variant, or %s",
		strings.Join(others, ", "), suffix, suffix, export)
}

func (n *network) readDecoder(path string) error {
	g, err := readGraph(path)
	if err != nil {
		return err
	}
	known := []string{
		inputIDs, attentionMask, decoderMask, positionIDs, cachePosition, useCache, encoderStates, encoderMask,
	}
	wanted := []string{logitsOutput}
	for _, input := range g.inputs {
		if slices.Contains(known, input.Name) {
			continue
		}
		p, err := cachePart(input)
		if err != nil {
			return g.fail(err)
		}
		if strings.Contains(p.past, ".encoder.") {
			n.cross = append(n.cross, p)
		} else {
			n.self = append(n.self, p)
		}
		wanted = append(wanted, p.present)
	}
	if len(n.self) == 0 || g.takes(encoderStates) && len(n.cross) == 0 {
		return g.fail(errors.New("it has no key-value cache: " + export))
	}
	if len(n.cross) > 0 && !g.takes(useCache) {
		return g.fail(errors.New("it is not a merged decoder: " + export))
	}
	if err := g.keepOutputs(wanted...); err != nil {
		return err
	}
	if shape := g.outputs[slices.Index(names(g.outputs), logitsOutput)].Dimensions; len(shape) == 3 {
		n.vocab = max(int(shape[2]), 0)
	}
	n.decoder = g
	n.padsRows = g.takes(attentionMask) && g.takes(positionIDs) && !g.takes(cachePosition)
	n.padsSources = g.takes(encoderMask)
	n.merged = g.takes(useCache)
	return nil
}

func cachePart(input ort.InputOutputInfo) (part, error) {
	layer, isCache := strings.CutPrefix(input.Name, "past_key_values.")
	if !isCache {
		return part{}, fmt.Errorf("its input %s is not supported", input.Name)
	}
	shape := input.Dimensions
	if len(shape) != 4 || shape[1] < 1 || shape[2] > 0 || shape[3] < 1 {
		return part{}, fmt.Errorf("its cache %s has the shape %v, want [rows, heads, length, width]", input.Name, shape)
	}
	return part{past: input.Name, present: "present." + layer, heads: int(shape[1]), width: int(shape[3])}, nil
}

func (n *network) readEncoder(path string) error {
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("the decoder needs its encoder: %w", err)
	}
	g, err := readGraph(path)
	if err != nil {
		return err
	}
	inputs := names(g.inputs)
	slices.Sort(inputs)
	switch {
	case slices.Equal(inputs, []string{inputIDs}), slices.Equal(inputs, []string{attentionMask, inputIDs}):
	case len(inputs) == 1:
		n.features = inputs[0]
	default:
		return g.fail(fmt.Errorf("it takes %s, want tokens or one tensor of features", strings.Join(inputs, ", ")))
	}
	n.encoder = g
	return g.keepOutputs(encoderOutput)
}

func (n *network) graphs() []*graph {
	if n.encoder == nil {
		return []*graph{n.decoder}
	}
	return []*graph{n.encoder, n.decoder}
}

func (n *network) start(ctx context.Context, opts Options) error {
	for _, g := range n.graphs() {
		if err := cmp.Or(g.start(opts), ctx.Err()); err != nil {
			return errors.Join(err, n.close())
		}
	}
	return nil
}

func (n *network) close() error {
	var err error
	for _, g := range n.graphs() {
		err = errors.Join(err, g.close())
	}
	return err
}

// encode runs the encoder on one source, and returns its states as a block of one row.
func (n *network) encode(ctx context.Context, s source) (*block, error) {
	c := n.encoder.newCall()
	defer c.release()
	if n.features != "" {
		bind(c, n.features, s.features.Data, slices.Concat([]int{1}, s.features.Shape)...)
	} else {
		bind(c, inputIDs, int64s(s.tokens), 1, len(s.tokens))
		bind(c, attentionMask, slices.Repeat([]int64{1}, len(s.tokens)), 1, len(s.tokens))
	}
	if err := c.run(ctx); err != nil {
		return nil, err
	}
	states, ok := c.outputs[0].(*ort.Tensor[float32])
	if !ok || len(states.GetShape()) != 3 {
		return nil, n.encoder.fail(errors.New("its output is not of the shape [rows, length, width]"))
	}
	shape := states.GetShape()
	parts := []part{{heads: 1, width: int(shape[2])}}
	return &block{parts: parts, rows: 1, length: int(shape[1]), data: states.GetData()}, nil
}

func int64s(tokens []int) []int64 {
	wide := make([]int64, len(tokens))
	for i, token := range tokens {
		wide[i] = int64(token)
	}
	return wide
}
