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
	return [4]bool{
		same(o.Item, want.Item), o.Quantity == want.Quantity, same(o.City, want.City), o.Express == want.Express,
	}
}

// scoreExtraction prints how many orders each way of searching gets right.
func scoreExtraction(ctx context.Context, dir string) error {
	instruction := plumb.System("Extract the order as JSON with the keys item, quantity, city and express.")
	examples := plumb.Chat(
		plumb.Message{Role: "user", Content: "Send 3 lamps to Leeds by express."},
		plumb.Message{Role: "assistant", Content: `{"item": "lamps", "quantity": 3, "city": "Leeds", "express": true}`},
		plumb.Message{Role: "user", Content: "Our Porto office needs twelve chairs, no hurry."},
		plumb.Message{Role: "assistant",
			Content: `{"item": "chairs", "quantity": 12, "city": "Porto", "express": false}`},
	)
	g, err := plumb.Open(ctx, dir, instruction, plumb.MaxLen(64))
	if err != nil {
		return err
	}
	fmt.Println("| examples in the prompt | width | item | quantity | city | express | all four |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|--:|")
	for shots, chat := range []plumb.Option{plumb.Chat(), examples} {
		for _, width := range []int{1, 4} {
			n, err := score(ctx, g, chat, plumb.Width(width))
			if err != nil {
				return err
			}
			fmt.Printf("| %d | %d | %d | %d | %d | %d | %d |\n", 2*shots, width, n[0], n[1], n[2], n[3], n[4])
		}
	}
	return nil
}

// score counts the orders that have each field right, and those that have all right.
func score(ctx context.Context, g *plumb.Generator, opts ...plumb.Option) (counts [5]int, err error) {
	for line := range strings.Lines(orders) {
		var want struct {
			Text string
			order
		}
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			return counts, err
		}
		got, _, err := plumb.Extract[order](ctx, g, want.Text, opts...)
		if err != nil {
			return counts, err
		}
		fields := got.agreement(want.order)
		for i, right := range append(fields[:], fields == [4]bool{true, true, true, true}) {
			if right {
				counts[i]++
			}
		}
	}
	return counts, nil
}
