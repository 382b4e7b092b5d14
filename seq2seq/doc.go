// Package seq2seq runs Hugging Face checkpoints of encoder-decoder models in pure
// Go, as Scorers for package beam: T5, mT5, BART, mBART, Marian, Pegasus, M2M-100
// and NLLB.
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
// A Scorer uses up to GOMAXPROCS cores. Searches that run at the same time on one
// Model share its passes over the weights, with nothing to set up. A row's logits
// depend on none of that, nor on the rest of its batch.
package seq2seq
