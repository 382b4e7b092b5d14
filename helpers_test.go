package plumb_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/internal/testkit"
)

// A scripted model has a token for each byte, and wants to write what its script
// makes of the input. It goes on with that after any bytes that a search puts in.
type scripted struct {
	script   func(input string) string
	maxInput int

	mu      sync.Mutex
	batches [][]string // the inputs of each call of Begin
	onStep  func()
}

const scriptedEnd = 256

func (m *scripted) Info() plumb.ModelInfo {
	return plumb.ModelInfo{Vocab: scriptedEnd + 1, MaxInput: m.maxInput, Search: beam.Options{Width: 1, EOS: []int{scriptedEnd}, MaxLen: 400}}
}

func (*scripted) Encode(text string) (tokens []int) {
	for _, b := range []byte(text) {
		tokens = append(tokens, int(b))
	}
	return tokens
}

func (*scripted) Decode(tokens []int) string {
	text := make([]byte, len(tokens))
	for i, token := range tokens {
		text[i] = byte(token)
	}
	return string(text)
}

func (m *scripted) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	var texts []string
	var wanted [][]int
	for _, input := range inputs {
		texts = append(texts, m.Decode(input))
		wanted = append(wanted, append(m.Encode(m.script(m.Decode(input))), scriptedEnd))
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.batches = append(m.batches, texts)
	other := slices.Repeat([]float32{float32(math.Log(0.01 / scriptedEnd))}, scriptedEnd+1)
	other[scriptedEnd] = -100
	return beam.ScorerFunc(func(_ context.Context, rows []beam.Row) (reply []float32, _ error) {
		if m.onStep != nil {
			m.onStep()
		}
		for i, row := range rows {
			rest := wanted[row.Input]
			for _, token := range row.Tokens {
				if token == rest[0] && len(rest) > 1 {
					rest = rest[1:]
				}
			}
			reply = append(reply, other...)
			reply[i*len(other)+rest[0]] = float32(math.Log(0.99))
		}
		return reply, nil
	}), make([][]int, len(inputs)), nil
}

func (m *scripted) inputs() []string { return slices.Concat(m.batches...) }

func shouting() *scripted { return &scripted{script: strings.ToUpper} }

func must[T any](value T, err error) T { return testkit.Must(value, err) }

// tiny opens a checkpoint with random weights.
func tiny(t testing.TB, family string, opts ...plumb.Option) *plumb.Generator {
	t.Helper()
	return must(plumb.Open(t.Context(), "seq2seq/testdata/"+family, opts...))
}

// captioner translates captions into German, and was trained with label smoothing.
var captioner = sync.OnceValue(func() *plumb.Generator {
	return must(plumb.Open(context.Background(), "examples/debias/model", plumb.Width(4)))
})

func warningOf(warnings []plumb.Warning, kind plumb.WarningKind) string {
	for _, w := range warnings {
		if w.Kind == kind {
			return w.Text
		}
	}
	return ""
}

// onlyBytesOf permits a scripted model nothing but to write text.
func onlyBytesOf(text string) func(*beam.Options) {
	return func(o *beam.Options) { o.Allow = beam.NewTrie(append(new(scripted).Encode(text), scriptedEnd)).Allow }
}
