// Package remote searches a language model that runs behind a server: llama.cpp's
// llama-server, or vLLM. The server computes each step's likeliest tokens and
// package beam does the rest, so beam search, debiasing and constraints work as
// they do on a model in memory.
//
//	model, err := remote.Connect(ctx, "http://localhost:8080", remote.Options{})
//	prompt, err := model.Chat(ctx, remote.Message{Role: "user", Content: question})
//	result, err := beam.Search(ctx, model.Scorer(), prompt, beam.Options{EOS: model.EndTokens()})
//	answer, err := model.Decode(ctx, result.Hypotheses[0].Tokens)
//
// No request changes anything on the server but its caches, so one that fails for a
// passing reason is sent again: a status of 408, 429, 502, 503 or 504, a connection that
// is cut, or no reply in time. A server may ask for a pause of up to a minute. A reply may
// take a few megabytes and a bounded amount for each token asked for. No error holds the key.
//
// A step is one request. llama-server's slots share no cache, so when a hypothesis has two
// children, the parent's slot is copied for the second, if the server was started with
// --slot-save-path and no other search of the Model is under way. On a GPU it may be
// cheaper to evaluate those tokens again, so try both.
//
// llama-server tokenizes, and applies its own chat template.
// vLLM shares prefixes by its own cache. Its API cannot keep a user's text from becoming a control
// token, so text is tokenized here, from [Options.Files]. Where the server offers /tokenize,
// one sentence checks that those are the right files.
package remote
