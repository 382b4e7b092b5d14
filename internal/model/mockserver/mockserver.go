// Package mockserver imitates llama.cpp's server and vLLM, for tests. It has a
// real tokenizer and chat template, and a made-up model.
package mockserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/model/tokenizer"
)

// The limits of both servers.
const (
	Context     = 128
	Slots       = 4
	MaxLogProbs = 20 // vLLM's
)

// A Server holds what both imitations share.
type Server struct {
	// Special makes llama.cpp spell special tokens, as its flag --special does.
	Special bool

	tokenizer *tokenizer.Tokenizer
	bytes     [][]byte
	frame     tokenizer.Frame

	mu        sync.Mutex
	slots     [Slots][]int
	saved     []int
	salted    map[string][][]int // the rows that vLLM has cached, by their salt
	evaluated int
}

// New returns a server for the tokenizer in a checkpoint's files.
func New(checkpoint fs.FS) (*Server, error) {
	t, err := tokenizer.Load(checkpoint, "")
	if err != nil {
		return nil, err
	}
	frame, err := t.Frame("", "")
	return &Server{tokenizer: t, bytes: t.Bytes(), frame: frame, salted: map[string][][]int{}}, err
}

// Evaluated returns the tokens that the server would have evaluated so far.
func (s *Server) Evaluated() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.evaluated
}

// LogProbs is the model: a peaked distribution that is drawn at random for each row.
func (s *Server) LogProbs(row []int) []float32 {
	var seed uint64
	for _, token := range row {
		seed = seed*1_000_003 + uint64(token) + 1
	}
	rng, sum := rand.New(rand.NewPCG(seed, 1)), 0.0
	values := make([]float32, len(s.bytes))
	for i := range values {
		values[i] = float32(4 * rng.NormFloat64())
		sum += math.Exp(float64(values[i]))
	}
	for i := range values {
		values[i] -= float32(math.Log(sum))
	}
	return values
}

// top returns a row's log-probabilities and its n likeliest tokens.
func (s *Server) top(row []int, n int) ([]float32, []int) {
	values := s.LogProbs(row)
	tokens := make([]int, len(values))
	for i := range tokens {
		tokens[i] = i
	}
	slices.SortFunc(tokens, func(a, b int) int { return cmp.Compare(values[b], values[a]) })
	return values, tokens[:min(n, len(tokens))]
}

type object = map[string]any

// A request has the fields of every endpoint. The servers' defaults are set before it is read.
type request struct {
	Prompt       json.RawMessage
	Content      string
	Tokens       []int
	Messages     []struct{ Role, Content string }
	AddSpecial   bool     `json:"add_special"`
	ParseSpecial bool     `json:"parse_special"`
	WithPieces   bool     `json:"with_pieces"`
	Listed       int      `json:"n_probs"`
	Cache        bool     `json:"cache_prompt"`
	Slot         *int     `json:"id_slot"`
	Salt         string   `json:"cache_salt"`
	IgnoreEnd    bool     `json:"ignore_eos"`
	Bias         [][2]int `json:"logit_bias"`
	LogProbs     int
	AsIDs        bool `json:"return_tokens_as_token_ids"`

	rows  [][]int
	query url.Values
}

// serve routes by path. An endpoint's error is a refusal with status 400.
func serve(endpoints map[string]func(request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		endpoint, ok := endpoints[r.URL.Path]
		if !ok {
			http.NotFound(w, r)
			return
		}
		q := request{ParseSpecial: true, query: r.URL.Query()}
		_ = json.NewDecoder(r.Body).Decode(&q) // a GET has no body
		_ = json.Unmarshal(q.Prompt, &q.rows)  // vLLM's /tokenize has a string there
		reply, err := endpoint(q)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			reply = object{"error": object{"code": http.StatusBadRequest, "message": err.Error()}}
		}
		_ = json.NewEncoder(w).Encode(reply) // the client may have left
	})
}

// Llama returns the endpoints of llama.cpp's server. Its chat template writes each
// message's role, a colon, its text and the end token.
//
//nolint:unparam // every endpoint has the same type
func (s *Server) Llama() http.Handler {
	end := s.tokenizer.DecodeAll(s.frame.TargetAfter)
	endpoints := map[string]func(request) (any, error){
		"/v1/models": func(request) (any, error) {
			card := object{"id": "mock.gguf", "owned_by": "llamacpp", "meta": object{"n_vocab": len(s.bytes)}}
			return object{"data": []object{card}}, nil
		},
		"/props": func(request) (any, error) {
			settings := object{"n_ctx": Context}
			return object{"total_slots": Slots, "eos_token": end, "default_generation_settings": settings}, nil
		},
		"/detokenize": func(q request) (any, error) { return object{"content": s.tokenizer.DecodeAll(q.Tokens)}, nil },
		"/apply-template": func(q request) (any, error) {
			var text strings.Builder
			for _, m := range q.Messages {
				text.WriteString(m.Role + ":" + m.Content + end)
			}
			return object{"prompt": text.String() + "assistant:"}, nil
		},
		"/tokenize":   s.tokenize,
		"/completion": s.complete,
	}
	for slot := range Slots {
		endpoints[fmt.Sprint("/slots/", slot)] = func(q request) (any, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			switch q.query.Get("action") {
			case "save":
				s.saved = s.slots[slot]
			case "restore":
				s.slots[slot] = s.saved
			}
			return object{"id_slot": slot}, nil
		}
	}
	return serve(endpoints)
}

func (s *Server) tokenize(q request) (any, error) {
	ids := s.tokenizer.Pieces(q.Content, tokenizer.Options{Control: q.ParseSpecial})
	if q.AddSpecial {
		ids = slices.Concat(s.frame.Before, ids)
	}
	if !q.WithPieces {
		return object{"tokens": ids}, nil
	}
	var tokens []object
	for _, id := range ids {
		var piece any = s.tokenizer.DecodeAll([]int{id})
		if !utf8.Valid(s.bytes[id]) {
			piece = numbers(s.bytes[id])
		} else if len(s.bytes[id]) > 0 {
			piece = string(s.bytes[id])
		}
		tokens = append(tokens, object{"id": id, "piece": piece})
	}
	return object{"tokens": tokens}, nil
}

// listedPiece returns a token's bytes as llama.cpp lists them.
func (s *Server) listedPiece(token int) []byte {
	if s.Special && len(s.bytes[token]) == 0 {
		return []byte(s.tokenizer.DecodeAll([]int{token}))
	}
	return s.bytes[token]
}

func numbers(piece []byte) []int {
	list := make([]int, len(piece))
	for i, b := range piece {
		list[i] = int(b)
	}
	return list
}

func (s *Server) complete(q request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var replies []object
	var busy [Slots]bool
	for _, row := range q.rows {
		if len(row) >= Context {
			return nil, fmt.Errorf("request (%d tokens) exceeds the available context size (%d tokens)",
				len(row), Context)
		}
		values, top := s.top(row, max(1, q.Listed))
		var list, bans []object
		for _, token := range top {
			list = append(list, object{"id": token, "bytes": numbers(s.listedPiece(token)), "logprob": values[token]})
		}
		drawn := top[0]
		if len(q.Bias) > 0 {
			drawn = q.Bias[0][0]
		}
		if q.IgnoreEnd {
			bans = []object{{"token": s.frame.TargetAfter[0], "bias": nil}}
		}
		reply := object{
			"index":               len(replies),
			"id_slot":             s.occupy(&busy, row, q),
			"content":             string(s.listedPiece(drawn)),
			"truncated":           len(row)+1 == Context,
			"generation_settings": object{"logit_bias": bans},
		}
		if q.Listed > 0 && utf8.Valid(s.bytes[drawn]) {
			reply["completion_probabilities"] = []object{{"top_logprobs": list}}
		}
		replies = append(replies, reply)
	}
	if len(replies) == 1 {
		return replies[0], nil
	}
	return replies, nil
}

// occupy gives a row the slot that the request names, or else the free one that starts most
// like it, or else the emptiest.
func (s *Server) occupy(busy *[Slots]bool, row []int, q request) int {
	if !slices.Contains(busy[:], false) {
		*busy = [Slots]bool{} // the row waits for those before it
	}
	best, shared := 0, -1
	for slot, held := range s.slots {
		if busy[slot] || q.Slot != nil && slot != *q.Slot {
			continue
		}
		n := commonPrefix(row, held)
		if n > shared || shared == 0 && len(held) < len(s.slots[best]) {
			best, shared = slot, n
		}
	}
	if !q.Cache {
		shared = 0
	}
	s.evaluated += max(1, len(row)-shared)
	s.slots[best] = row
	busy[best] = true
	return best
}

func commonPrefix(a, b []int) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// cache counts the tokens of a row that vLLM has not cached under its salt, and caches them.
func (s *Server) cache(row []int, salt string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shared := 0
	for _, held := range s.salted[salt] {
		shared = max(shared, commonPrefix(row, held))
	}
	s.evaluated += max(1, len(row)-shared)
	s.salted[salt] = append(s.salted[salt], row)
}

// VLLM returns the endpoints of vLLM, for a model that it loaded from root, and a LoRA adapter of it.
//
//nolint:unparam // every endpoint has the same type
func (s *Server) VLLM(root string) http.Handler {
	return serve(map[string]func(request) (any, error){
		"/v1/models": func(request) (any, error) {
			return object{"data": []object{
				{"id": "mock", "root": root, "owned_by": "vllm", "max_model_len": Context},
				{"id": "tuned", "root": "/adapters/tuned", "owned_by": "vllm", "parent": "mock"},
			}}, nil
		},
		"/tokenize": func(q request) (any, error) {
			var text string
			err := json.Unmarshal(q.Prompt, &text)
			return object{"tokens": s.tokenizer.Pieces(text, tokenizer.Options{Control: true})}, err
		},
		"/v1/completions": s.completeVLLM,
	})
}

func (s *Server) completeVLLM(q request) (any, error) {
	if q.LogProbs > MaxLogProbs {
		return nil, fmt.Errorf("sample logprobs of %d, which is greater than max allowed: %d", q.LogProbs, MaxLogProbs)
	}
	var choices []object
	for i, row := range q.rows {
		if len(row) >= Context {
			return nil, fmt.Errorf("this model's maximum context length is %d tokens", Context)
		}
		s.cache(row, q.Salt)
		values, top := s.top(row, q.LogProbs)
		list := map[string]float32{}
		for _, token := range top {
			if q.AsIDs {
				list[fmt.Sprint("token_id:", token)] = values[token]
			} else {
				list[string(s.bytes[token])] = values[token]
			}
		}
		choices = append(choices, object{"index": i, "logprobs": object{"top_logprobs": []map[string]float32{list}}})
	}
	return object{"choices": choices}, nil
}
