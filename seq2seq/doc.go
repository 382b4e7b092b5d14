// Package seq2seq runs Hugging Face checkpoints of T5, BART and Marian models
// in pure Go, as Scorers for package beam.
//
// Load a [Model] once and share it. For each request, encode the text, take a
// Scorer, search, and decode the tokens:
//
//	scorer, err := model.Scorer(model.Encode(text))
//	result, err := beam.Search(ctx, scorer, model.Prompt(), model.SearchOptions())
//	output := model.Decode(result.Hypotheses[0].Tokens)
//
// This package reads only folders. Package
// [github.com/plumb/plumb/seq2seq/hub] downloads a checkpoint by name.
//
// A Scorer uses up to GOMAXPROCS cores, and fewer when other searches are
// running. Its logits do not depend on that number or on the rest of the batch.
package seq2seq
