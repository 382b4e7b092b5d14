// Package lm runs Hugging Face checkpoints of decoder-only language models in
// pure Go, as Scorers for package beam: GPT-2, Llama, SmolLM2, Mistral, Qwen2
// and Qwen3.
//
// Load a [Model] once and share it. For each request, encode the prompt, take a
// Scorer, search, and decode the tokens, which are the continuation alone:
//
//	prompt, err := model.Chat(lm.Message{Role: "user", Content: question})
//	opts, err := model.SearchOptions(prompt)
//	result, err := beam.Search(ctx, model.Scorer(), prompt, opts)
//	answer := model.Decode(result.Hypotheses[0].Tokens)
//
// This package reads only folders. Package
// [github.com/plumb/plumb/seq2seq/hub] downloads a checkpoint by name, and
// [github.com/plumb/plumb/lm/remote] searches a model behind a server.
//
// A Scorer uses up to GOMAXPROCS cores. Searches that run at the same time on one
// Model share its passes over the weights, and with [Sharing] a prompt that starts
// as a recent one did is read only from where they part. A row's logits depend on
// none of that, nor on the rest of its batch.
//
// Package [github.com/plumb/plumb/seq2seq] describes the files, limits and generation
// settings of a checkpoint, which are the same here. Rotary positions may be plain, or scaled as
// linear, dynamic, llama3 or yarn; longrope is refused. A sliding window limits what a token sees,
// but not what is kept in memory.
package lm
