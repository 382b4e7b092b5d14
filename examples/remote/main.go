// Remote searches over a model behind HTTP that returns only its likeliest
// tokens. It serves a toy model on a loopback port itself; in a real program,
// client.top would speak your server's protocol.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/plumb/plumb/beam"
)

// A request asks for the n likeliest tokens after each prefix. The reply is a list of choices for each.
type request struct {
	Prefixes [][]int `json:"prefixes"`
	N        int     `json:"n"`
}

type client struct {
	url string
	n   int
}

// top sends all the rows of a step in one request.
func (c client) top(ctx context.Context, rows []beam.Row) ([][]beam.Choice, error) {
	query := request{N: c.n}
	for _, row := range rows {
		query.Prefixes = append(query.Prefixes, row.Tokens)
	}
	body, err := json.Marshal(query)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(post)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the model's server answered %s", response.Status)
	}
	var choices [][]beam.Choice
	err = json.NewDecoder(io.LimitReader(response.Body, maxBody)).Decode(&choices)
	return choices, err
}

func run(ctx context.Context, out io.Writer, url string) error {
	opts := beam.Options{Width: 2, NBest: 2, EOS: []int{end}, Raw: true}
	// One more token than the width fills the beam even if one of them is the end token.
	scorer := beam.Sparse(len(words), client{url, opts.Width + 1}.top)
	result, err := beam.Search(ctx, scorer, []int{end}, opts)
	if err != nil {
		return err
	}
	for _, h := range result.Hypotheses {
		var sentence []string
		for _, token := range h.Tokens {
			sentence = append(sentence, words[token])
		}
		fmt.Fprintf(out, "%.2f %s\n", h.LogProb, strings.Join(sentence, " "))
	}
	fmt.Fprintln(out, result.Steps, "requests")
	return nil
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(serveModel))
	err := run(context.Background(), os.Stdout, server.URL)
	server.Close()
	if err != nil {
		log.Fatal(err)
	}
}
