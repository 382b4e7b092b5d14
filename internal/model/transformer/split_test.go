package transformer

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/plumb/plumb/internal/model/kvcache"
)

// wideWalk returns the logits of a seeded search with many inputs, and rows enough for three parts.
func wideWalk(t *testing.T, m *Model) (all []float32) {
	rng := rand.New(rand.NewPCG(1, 2))
	var sources [][]int
	rows := make([]kvcache.Row, 4*minPartRows(3))
	for i := range rows {
		rows[i] = kvcache.Row{Input: i / 3, Parent: -1, Tokens: []int{5, 5 + i%9}}
		if i%3 == 0 && !m.DecoderOnly {
			sources = append(sources, slices.Repeat([]int{5 + rng.IntN(9)}, 3+rng.IntN(3)))
		}
	}
	d := must(m.NewDecoder(sources))
	for range 8 {
		all = append(all, must(d.Step(t.Context(), rows)).Data...)
		for i := range rows {
			rows[i].Parent = i
			rows[i].Tokens = append(rows[i].Tokens, 5+rng.IntN(9))
		}
	}
	return all
}

func TestPartsChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for i, dir := range decoders {
		m := load(dir, i == 1)
		runtime.GOMAXPROCS(1)
		want := wideWalk(t, m)
		for _, cores := range []int{2, 3} {
			runtime.GOMAXPROCS(cores)
			if !slices.Equal(wideWalk(t, m), want) {
				t.Errorf("%s: the logits on %d cores differ from those on one", dir, cores)
			}
		}
	}
}

func TestCuts(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var siblings []kvcache.Token
	for slot := range int32(40) {
		siblings = append(siblings, kvcache.Token{Path: []int32{100, slot}})
	}
	grandchild := kvcache.Token{Path: []int32{100, 3, 101, 102}}
	stranger := kvcache.Token{Path: grandchild.Path, Cache: new(kvcache.Cache)}
	for name, c := range map[string]struct {
		tokens []kvcache.Token
		spans  []span
		want   []int
	}{
		"a beam":                  {tokens: siblings, want: []int{0, 20, 40}},
		"a narrow beam":           {tokens: siblings[:2*minPartRows(2)-1]},
		"a token and its prefix":  {tokens: append(siblings[:39:39], grandchild)},
		"another cache's slots":   {tokens: append(siblings[:39:39], stranger), want: []int{0, 20, 40}},
		"sources":                 {spans: []span{{to: 30}, {from: 30, to: 53}, {from: 53, to: 100}}, want: []int{0, 53, 100}},
		"one source":              {spans: []span{{to: 100}}},
		"sources of unlike sizes": {spans: []span{{to: 30}, {from: 30, to: 100}}},
	} {
		p := pass{tokens: c.tokens, spans: c.spans}
		p.state.Rows = len(c.tokens)
		if c.spans != nil {
			p.state.Rows = c.spans[len(c.spans)-1].to
		}
		if got := p.cuts(); !slices.Equal(got, c.want) {
			t.Errorf("%s: the cuts are %v, want %v", name, got, c.want)
		}
	}
}
