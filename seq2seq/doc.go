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
//
// # Checkpoints
//
// Weights may be float32, float16 or bfloat16. Other architectures, quantized weights and weights
// that hold NaN are refused with the reason. A pytorch_model.bin is read as data, and refused if it
// names any function but those that rebuild tensors. Every shape and offset is checked against the
// file before memory is set aside for it.
//
// A model may have 2,097,152 tokens, 256 layers on each side, a width of 131,072, a table of 65,536
// positions and 1,000 shards. Package [github.com/plumb/plumb/tokenizer] says which
// tokenizers are read.
//
// # Settings
//
// SearchOptions takes these from generation_config.json, or from config.json in an older checkpoint:
// the width and its groups, lengths, length and repetition penalties, n-gram blocking, forced, banned
// and biased tokens, renormalising, end tokens, stop strings, the stopping rule and sampling.
//
// [Model.Warnings] names every other field that could change the output, and every unused tensor:
//
//   - do_sample with several beams, typical_p, epsilon_cutoff, eta_cutoff, top_h, penalty_alpha
//     and guidance_scale, for which package beam has no option;
//   - exponential_decay_length_penalty and encoder_repetition_penalty, which need [beam.Adjust];
//   - encoder_no_repeat_ngram_size, since SearchOptions does not see the source: set NoCopy and Source;
//   - a forced_eos_token_id that is no end token;
//   - num_return_sequences and max_time, which are the caller's to ask for.
package seq2seq
