// Command tokenids shows scripts/parity/parity_tokenizers.py what the tokenizer does.
// For each JSON string on standard input it prints the ids and their decoding, as a JSON object.
//
// Usage:
//
//	tokenids DIR MODEL_TYPE
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/plumb/plumb/internal/model/tokenizer"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "tokenids:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: tokenids DIR MODEL_TYPE")
	}
	t, err := tokenizer.Load(os.DirFS(args[0]), args[1])
	if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var text string
		if err := in.Decode(&text); err != nil {
			return err
		}
		ids := t.Encode(text)
		err := json.NewEncoder(out).Encode(struct {
			IDs     []int  `json:"ids"`
			Decoded string `json:"decoded"`
		}{ids, t.Decode(ids)})
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
