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
// No request changes anything on the server but its caches, so one that fails for
// a passing reason is sent again. No error holds the key.
package remote
