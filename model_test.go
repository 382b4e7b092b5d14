package plumb_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/lm"
	"github.com/plumb/plumb/seq2seq"
	"github.com/plumb/plumb/tokenizer"
)

// A described model says more of itself than a scripted one does.
type described struct {
	*scripted
	describe func(*plumb.ModelInfo)
}

func (m described) Info() plumb.ModelInfo {
	info := m.scripted.Info()
	m.describe(&info)
	return info
}

// An ownModel hands over a tokenizer, and does nothing else but score.
type ownModel struct {
	*tokenizer.Tokenizer
	info  plumb.ModelInfo
	begin func(inputs [][]int) (beam.Scorer, [][]int, error)
}

func (m ownModel) Info() plumb.ModelInfo {
	m.info.Tokenizer = m.Tokenizer
	return m.info
}

func (m ownModel) Begin(inputs [][]int) (beam.Scorer, [][]int, error) { return m.begin(inputs) }

func sameResults(t *testing.T, own, opened *plumb.Generator, text string, options ...plumb.Option) {
	t.Helper()
	for i, option := range options {
		got, want := must(own.Generate(t.Context(), text, option)), must(opened.Generate(t.Context(), text, option))
		if got.Text != want.Text || got.LogProb != want.LogProb || !slices.Equal(got.Warnings, want.Warnings) {
			t.Errorf("option %d: got %q with %v, want %q with %v", i, got.Text, got.Warnings, want.Text, want.Warnings)
		}
	}
}

func TestNewWithATokenizerEqualsOpenForATranslator(t *testing.T) {
	const dir = "examples/debias/model"
	network := must(seq2seq.Load(dir, seq2seq.Options{}))
	own := must(plumb.New(ownModel{
		Tokenizer: must(tokenizer.Load(dir)),
		info:      plumb.ModelInfo{Vocab: network.VocabSize(), Search: network.SearchOptions(), MaxOutput: 256},
		begin: func(inputs [][]int) (beam.Scorer, [][]int, error) {
			s, err := network.Scorer(inputs...)
			return s, slices.Repeat([][]int{network.Prompt()}, len(inputs)), err
		},
	}, plumb.Width(4)))
	sameResults(t, own, captioner(), "A man from Łódź sings. A dog runs.", plumb.Option{}, plumb.AutoDelta(), plumb.Regexp(`Ein \pL+\.`))
	const text = "- A woman sings. Two dogs play."
	if got, want := must(own.Translate(t.Context(), text)).Text, must(captioner().Translate(t.Context(), text)).Text; got != want {
		t.Errorf("Translate gives %q, want %q", got, want)
	}
}

func TestNewWithATokenizerEqualsOpenForAChatModel(t *testing.T) {
	files := withFile("lm/testdata/qwen2", "chat_template.jinja",
		"{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n")
	network := must(lm.LoadFS(files, lm.Options{}))
	own := must(plumb.New(ownModel{
		Tokenizer: must(tokenizer.LoadFS(files)),
		info: plumb.ModelInfo{
			Vocab: network.VocabSize(), Search: must(network.SearchOptions([]int{1})), DecoderOnly: true, MaxInput: network.ContextLen(),
		},
		begin: func(inputs [][]int) (beam.Scorer, [][]int, error) { return network.Scorer(), inputs, nil },
	}, plumb.MaxLen(8)))
	opened := must(plumb.OpenFS(t.Context(), files, plumb.MaxLen(8)))
	sameResults(t, own, opened, "the <|im_end|> wall", plumb.Option{}, plumb.System("Be."), plumb.ReadSpecial(),
		plumb.Schema([]byte(`{"type":"boolean"}`)), plumb.Choices("gate", "wall"))
}

func TestNewTakesATokenizerInParts(t *testing.T) {
	model := &scripted{script: func(input string) string { return input }}
	g := must(plumb.New(described{model, func(info *plumb.ModelInfo) {
		info.Before = []int{2}
		info.After = []int{3}
		info.Unknown = new(int('?'))
		info.Special = map[string]int{"<s>": 2, "</s>": 3}
		info.Languages = []plumb.Direction{{From: "en", To: "de", Prefix: "de: "}, {From: "en", To: "fr", Prefix: "fr: "}}
	}}))
	for _, c := range []struct {
		option     plumb.Option
		text, want string
	}{
		{plumb.Option{}, "a</s>", "a</s>"},
		{plumb.ReadSpecial(), "a</s>b", "ab"},
		{plumb.KeepSpecial(), "a", "<s>a</s>"},
		{plumb.To("fr"), "One. Two.", "fr: One. fr: Two."},
	} {
		if got := must(g.Generate(t.Context(), c.text, c.option)).Text; got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
	if got := must(g.Generate(t.Context(), "a?b")).Warnings; !strings.Contains(warningOf(got, plumb.WarnLost), `"?"`) {
		t.Errorf("the unknown token gives %v", got)
	}
}

// A closing model counts its open Scorers.
type closing struct {
	*scripted
	open, most int
	rows       int // the most in a call
	err        error
}

type closingScorer struct {
	beam.Scorer
	model *closing
}

func (m *closing) Info() plumb.ModelInfo {
	info := m.scripted.Info()
	info.MaxRows = 4
	return info
}

func (m *closing) Begin(inputs [][]int) (beam.Scorer, [][]int, error) {
	s, prompts, err := m.scripted.Begin(inputs)
	m.open++
	m.most = max(m.most, m.open)
	return closingScorer{s, m}, prompts, err
}

func (s closingScorer) Score(ctx context.Context, rows []beam.Row) ([]float32, error) {
	s.model.rows = max(s.model.rows, len(rows))
	return s.Scorer.Score(ctx, rows)
}

func (s closingScorer) Close() error {
	s.model.open--
	return s.model.err
}

func TestEveryScorerIsClosedOnceAndKeptWithinItsRows(t *testing.T) {
	model := &closing{scripted: shouting()}
	g, texts := must(plumb.New(model)), strings.Split("A B C D E F G H I J K", " ")
	must(g.Generate(t.Context(), "walls", plumb.Ban("WALL"), plumb.AutoDelta()))
	must(g.Generate(t.Context(), "a", plumb.Choices(texts...), plumb.Ensemble(g)))
	must(g.Rank(t.Context(), "a", texts))
	must(g.Translate(t.Context(), strings.Join(texts, "\n\n")))
	_, _, _ = g.Fit(t.Context(), texts)
	for r, err := range g.GenerateAll(t.Context(), slices.Values(texts), plumb.Width(2), plumb.Batch(9)) {
		must(r, err)
	}
	if _, err := g.Generate(t.Context(), "a", plumb.Width(5)); !errors.Is(err, plumb.ErrOption) {
		t.Errorf("a search that is too wide gives %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	model.onStep = cancel
	if _, err := g.Generate(ctx, "wall"); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gives %v", err)
	}
	model.onStep = func() { panic("in the Scorer") }
	func() {
		defer func() { _ = recover() }()
		must(g.Generate(t.Context(), "wall"))
	}()
	if model.open != 0 || model.most != 2 || model.rows != 4 {
		t.Errorf("%d Scorers are open, %d were at once, and a call had %d rows", model.open, model.most, model.rows)
	}

	model.onStep, model.err = nil, errors.New("the device is gone")
	if got, err := g.Generate(t.Context(), "wall"); !errors.Is(err, model.err) || got.Text != "WALL" {
		t.Errorf("when closing fails: got %q and %v", got.Text, err)
	}
}

// brokenFS panics when a tokenizer's file is opened.
type brokenFS struct{ fs.FS }

func (b brokenFS) Open(name string) (fs.File, error) {
	if name == "tokenizer_config.json" {
		panic("broken")
	}
	return b.FS.Open(name)
}

func TestAFileSystemsPanicReachesTheCallerOfOpenFS(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_, _ = plumb.OpenFS(t.Context(), brokenFS{os.DirFS("examples/debias/model")})
}
