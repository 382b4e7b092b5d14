package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/plumb/plumb"
)

// The sentences are model-written, and their answers model-labelled.
//
//go:embed orders.jsonl
var orders string

type order struct {
	Item     string `json:"item"`
	Quantity int    `json:"quantity"`
	City     string `json:"city"`
	Express  bool   `json:"express"`
}

// agreement says which fields are equal, but for case and the space around them.
func (o order) agreement(want order) [4]bool {
	same := func(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), b) }
	return [4]bool{same(o.Item, want.Item), o.Quantity == want.Quantity, same(o.City, want.City), o.Express == want.Express}
}

// scoreExtraction prints how many orders each way of searching gets right.
func scoreExtraction(ctx context.Context, dir string) error {
	instruction := plumb.System("Extract the order as JSON with the keys item, quantity, city and express.")
	examples := plumb.Chat(
		plumb.Message{Role: "user", Content: "Send 3 lamps to Leeds by express."},
		plumb.Message{Role: "assistant", Content: `{"item": "lamps", "quantity": 3, "city": "Leeds", "express": true}`},
		plumb.Message{Role: "user", Content: "Our Porto office needs twelve chairs, no hurry."},
		plumb.Message{Role: "assistant", Content: `{"item": "chairs", "quantity": 12, "city": "Porto", "express": false}`},
	)
	fmt.Println("| examples | search | parsed | item | quantity | city | express | all four |\n|---|---|--:|--:|--:|--:|--:|--:|")
	g, err := plumb.Open(ctx, dir, instruction, plumb.MaxLen(64))
	if err != nil {
		return err
	}
	free := func(text string, chat plumb.Option) (o order, parsed bool, err error) {
		result, err := g.Generate(ctx, text, chat, plumb.Width(1))
		parsed = json.Unmarshal([]byte(result.Text), &o) == nil
		return o, parsed, err
	}
	constrained := func(width int) extractor {
		return func(text string, chat plumb.Option) (order, bool, error) {
			o, _, err := plumb.Extract[order](ctx, g, text, chat, plumb.Width(width))
			return o, true, err
		}
	}
	for _, row := range []struct {
		name string
		extractor
		chat plumb.Option
	}{
		{"2 | greedy", constrained(1), examples},
		{"2 | width 4", constrained(4), examples},
		{"0 | greedy", constrained(1), plumb.Chat()},
		{"0 | width 4", constrained(4), plumb.Chat()},
		{"2 | greedy, unconstrained", free, examples},
		{"0 | greedy, unconstrained", free, plumb.Chat()},
	} {
		n, err := row.score(row.chat)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %d | %d | %d | %d |\n", row.name, n[0], n[1], n[2], n[3], n[4], n[5])
	}
	return nil
}

type extractor func(text string, chat plumb.Option) (o order, parsed bool, err error)

// score counts the outputs that parse, that have each field right, and that have all right.
func (extract extractor) score(chat plumb.Option) (counts [6]int, err error) {
	for line := range strings.Lines(orders) {
		var want struct {
			Text string
			order
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			return counts, err
		}
		got, parsed, err := extract(want.Text, chat)
		if err != nil {
			return counts, err
		}
		fields := got.agreement(want.order)
		for i, right := range []bool{true, fields[0], fields[1], fields[2], fields[3], fields == [4]bool{true, true, true, true}} {
			if parsed && right {
				counts[i]++
			}
		}
	}
	return counts, nil
}
