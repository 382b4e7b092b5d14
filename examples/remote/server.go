package main

import (
	"encoding/json"
	"math"
	"net/http"

	"github.com/plumb/plumb/beam"
)

const maxBody = 1 << 20

const (
	end = iota
	the
	a
	wall
	line
	stands
	hangs
)

var words = []string{".", "the", "a", "wall", "line", "stands", "hangs"}

func choice(token int, p float64) beam.Choice {
	return beam.Choice{Token: token, LogProb: float32(math.Log(p))}
}

// following holds what may come after each token, the likeliest first.
var following = map[int][]beam.Choice{
	end:    {choice(the, 0.5), choice(a, 0.4), choice(wall, 0.06), choice(line, 0.04)},
	the:    {choice(wall, 0.55), choice(line, 0.45)},
	a:      {choice(line, 0.9), choice(wall, 0.1)},
	wall:   {choice(stands, 0.8), choice(end, 0.2)},
	line:   {choice(hangs, 0.9), choice(stands, 0.05), choice(end, 0.05)},
	stands: {choice(end, 1)},
	hangs:  {choice(end, 1)},
}

// serveModel stands in for a model on another machine.
func serveModel(w http.ResponseWriter, r *http.Request) {
	var query request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&query); err != nil || query.N < 1 {
		http.Error(w, "want prefixes and a positive n", http.StatusBadRequest)
		return
	}
	reply := make([][]beam.Choice, len(query.Prefixes))
	for i, prefix := range query.Prefixes {
		if len(prefix) > 0 {
			choices := following[prefix[len(prefix)-1]]
			reply[i] = choices[:min(query.N, len(choices))]
		}
	}
	_ = json.NewEncoder(w).Encode(reply) // it fails only if the client has gone
}
