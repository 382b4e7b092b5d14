package kvcache

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// hash stands for keys and values: it depends on the whole prefix.
func hash(tokens []int) (h float32) {
	for _, token := range tokens {
		h = float32((int(h)*31 + token + 1) % 65521)
	}
	return h
}

// read runs a prompt through a new Cache, checks every slot, and returns how many tokens it computed.
func read(t *testing.T, shelf *Shelf, prompt []int) int {
	t.Helper()
	return readSharing(t, shelf, prompt, Sharing{Key: "one caller"})
}

func readSharing(t *testing.T, shelf *Shelf, prompt []int, sharing Sharing) int {
	t.Helper()
	c, rows := New(2, 1, shelf), []Row{{Parent: -1, Tokens: prompt}}
	c.Share(sharing)
	c.Plan(rows)
	for _, token := range c.Work {
		for table := range 2 {
			token.Store(table, []float32{hash(prompt[:len(token.Path)])}, []float32{float32(table)})
		}
	}
	c.Shelve(rows)
	last := c.Work[c.Last(0)]
	for table := range 2 {
		keys, values := c.Table(table)
		for i, slot := range last.Path {
			if keys.Row(int(slot))[0] != hash(prompt[:i+1]) || values.Row(int(slot))[0] != float32(table) {
				t.Fatalf("token %d of %d has another's key or value in table %d", i, len(prompt), table)
			}
		}
	}
	return len(c.Work)
}

const blockBytes = 2 * blockLen * 2 * 4

func TestShelfServesCommonStartsAndDropsTheOldest(t *testing.T) {
	shelf := NewShelf(5 * blockBytes)
	prompt := func(blocks ...int) (tokens []int) {
		for _, token := range blocks {
			tokens = append(tokens, slices.Repeat([]int{token}, blockLen)...)
		}
		return append(tokens, 9)
	}
	for i, step := range []struct {
		blocks   []int
		computed int
	}{
		{[]int{1, 2, 3}, 3}, {[]int{1, 2, 3}, 0}, {[]int{1, 2, 4}, 1},
		{[]int{2, 3}, 2}, // the same tokens after another start; this drops 1 2 3
		{[]int{1, 2, 4}, 0}, {[]int{1, 2, 3}, 1},
		{[]int{7, 7, 7, 7, 7, 7, 7}, 7}, {[]int{7, 7, 7, 7, 7, 7, 7}, 2}, {[]int{1}, 1},
	} {
		if got, want := read(t, shelf, prompt(step.blocks...)), step.computed*blockLen+1; got != want {
			t.Errorf("prompt %d: %d tokens computed, want %d", i, got, want)
		}
	}
}

func TestShelfStaysRightAndWithinItsBudget(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, room := range []int{-1, 0, 1, 7} {
		shelf, prompt := NewShelf(int64(room)*blockBytes), []int{0}
		for range 100 {
			prompt = prompt[:1+rng.IntN(len(prompt))]
			for range rng.IntN(80) {
				prompt = append(prompt, rng.IntN(40)/39)
			}
			if read(t, shelf, prompt); len(shelf.blocks) > max(room, 0) || shelf.recent.Len() != len(shelf.blocks) {
				t.Fatalf("%d blocks, and room for %d", len(shelf.blocks), room)
			}
		}
	}
}

func TestShelfSharesOnlyWhatIsCommonOrHasTheSameKey(t *testing.T) {
	shelf := NewShelf(99 * blockBytes)
	common := slices.Repeat([]int{1}, blockLen+5)
	prompt := append(slices.Clone(common), slices.Repeat([]int{2}, 2*blockLen)...)
	for i, step := range []struct {
		sharing Sharing
		reused  int // blocks
	}{
		{Sharing{}, 0}, {Sharing{}, 0},
		{Sharing{Common: common}, 0}, {Sharing{Common: common}, 1},
		{Sharing{Common: common, Key: "a"}, 1}, {Sharing{Common: common, Key: "a"}, 3},
		{Sharing{Common: common, Key: "b"}, 1}, {Sharing{Common: common}, 1}, {Sharing{}, 0},
	} {
		if got, want := readSharing(t, shelf, prompt, step.sharing), len(prompt)-step.reused*blockLen; got != want {
			t.Errorf("step %d: %d tokens computed, want %d", i, got, want)
		}
	}
}
