package onnx

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

var errClosed = errors.New("the model is closed")

// runSession is a variable so that benchmarks can time it.
var runSession = (*ort.DynamicAdvancedSession).RunWithOptions

// A graph is one ONNX file. Goroutines may share it.
type graph struct {
	path            string
	inputs, outputs []ort.InputOutputInfo

	mu      sync.RWMutex
	session *ort.DynamicAdvancedSession // nil before start and after close
}

// readGraph reads the names and shapes of a file's inputs and outputs.
func readGraph(path string) (*graph, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer destroy(options)
	// The binding makes a session only to ask it, so spare it the work of a real one.
	err = errors.Join(
		options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelDisableAll),
		options.AddSessionConfigEntry("session.disable_prepacking", "1"),
		options.SetIntraOpNumThreads(1),
	)
	if err != nil {
		return nil, err
	}
	g := &graph{path: path}
	g.inputs, g.outputs, err = ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return nil, g.fail(err)
	}
	return g, nil
}

func (g *graph) fail(err error) error { return fmt.Errorf("%s: %w", filepath.Base(g.path), err) }

func (g *graph) takes(input string) bool { return slices.Contains(names(g.inputs), input) }

func names(values []ort.InputOutputInfo) []string {
	all := make([]string, len(values))
	for i, v := range values {
		all[i] = v.Name
	}
	return all
}

// keepOutputs drops the other outputs, such as attention weights, so that they are not returned.
func (g *graph) keepOutputs(wanted ...string) error {
	g.outputs = slices.DeleteFunc(g.outputs, func(v ort.InputOutputInfo) bool {
		return !slices.Contains(wanted, v.Name)
	})
	for _, name := range wanted {
		if !slices.Contains(names(g.outputs), name) {
			return g.fail(fmt.Errorf("it has no output %s", name))
		}
	}
	for _, v := range g.outputs {
		if v.DataType != ort.TensorElementDataTypeFloat {
			return g.fail(fmt.Errorf("its output %s is %v: export the model as float32", v.Name, v.DataType))
		}
	}
	return nil
}

func (g *graph) start(opts Options) error {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return err
	}
	defer destroy(options)
	threads := opts.Threads
	if threads == 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	if err := options.SetIntraOpNumThreads(threads); err != nil {
		return err
	}
	// Threads that spin between runs would take the processor from the search, and from the other graph.
	if err := options.AddSessionConfigEntry("session.force_spinning_stop", "1"); err != nil {
		return err
	}
	if opts.Session != nil {
		if err := opts.Session(options); err != nil {
			return fmt.Errorf("in Options.Session: %w", err)
		}
	}
	g.session, err = ort.NewDynamicAdvancedSession(g.path, names(g.inputs), names(g.outputs), options)
	if err != nil {
		return g.fail(err)
	}
	return nil
}

// close waits for the runs that have begun.
func (g *graph) close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	session := g.session
	g.session = nil
	if session == nil {
		return nil
	}
	return session.Destroy()
}

// A call collects the tensors of one run of a graph, by name. They use the caller's
// memory. Those that the graph does not have are passed over.
type call struct {
	graph           *graph
	inputs, outputs []ort.Value // in the graph's order
	err             error       // the first
}

func (g *graph) newCall() *call {
	return &call{graph: g, inputs: make([]ort.Value, len(g.inputs)), outputs: make([]ort.Value, len(g.outputs))}
}

// bind gives an input its data, or an output its room.
func bind[T ort.TensorData](c *call, name string, data []T, shape ...int) {
	named := func(v ort.InputOutputInfo) bool { return v.Name == name }
	var slot *ort.Value
	if i := slices.IndexFunc(c.graph.inputs, named); i >= 0 {
		slot = &c.inputs[i]
	} else if i := slices.IndexFunc(c.graph.outputs, named); i >= 0 {
		slot = &c.outputs[i]
	}
	if slot == nil || c.err != nil {
		return
	}
	dimensions := make(ort.Shape, len(shape))
	for i, n := range shape {
		dimensions[i] = int64(n)
	}
	tensor, err := ort.NewTensor(dimensions, data)
	if err != nil {
		c.err = fmt.Errorf("%s: %w", name, err)
		return
	}
	*slot = tensor
}

// run computes the outputs, and allocates those that were given no room. It stops when ctx ends.
func (c *call) run(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.err != nil {
		return c.graph.fail(c.err)
	}
	c.graph.mu.RLock()
	defer c.graph.mu.RUnlock()
	if c.graph.session == nil {
		return errClosed
	}
	options, err := ort.NewRunOptions()
	if err != nil {
		return err
	}
	defer destroy(options)

	terminated := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { terminated <- options.Terminate() })
	err = runSession(c.graph.session, c.inputs, c.outputs, options)
	if !stop() {
		<-terminated // options must outlive the call
		return ctx.Err()
	}
	if err != nil {
		return c.graph.fail(err)
	}
	return nil
}

// release frees the tensors, but not the memory that they use.
func (c *call) release() {
	for _, v := range slices.Concat(c.inputs, c.outputs) {
		if v != nil {
			destroy(v)
		}
	}
}

// destroy frees a tensor or a set of options, which fails only if it is done twice.
func destroy(v interface{ Destroy() error }) { _ = v.Destroy() }
