// Package plumb generates, translates and summarizes text: a string in, a string out.
//
//	model, err := plumb.Open(ctx, "google-t5/t5-small", plumb.To("de"))
//	result, err := model.Generate(ctx, "The house is small.")
//	fmt.Println(result.Text) // Das Haus ist klein.
//
// [Open] loads a checkpoint or connects to a server, and [New] takes a model of
// your own. The [Generator] that they return runs one text, many, or a whole
// document. [Summarize] picks the sentences that matter, and needs no download.
// What may make an answer wrong comes back as a warning, never in silence.
//
// A plumb line shows what is upright. The library takes two tilts out of text
// generation: label smoothing's pull toward short output (see [AutoDelta]), and
// a summarizer's pull toward the first sentences.
//
// This package composes smaller ones, which work on tokens and sentences. Import
// them alone to link less.
//
// # Generating
//
//   - [github.com/plumb/plumb/beam] searches over any model that scores
//     tokens, and [github.com/plumb/plumb/beam/beamtest] checks yours.
//   - [github.com/plumb/plumb/beam/grammar] holds a search to a regular expression or a JSON Schema.
//   - [github.com/plumb/plumb/debias] wraps a model to undo its label smoothing.
//   - [github.com/plumb/plumb/smoothing] has label smoothing's targets, loss
//     and length bound, and estimates how much a model had.
//   - [github.com/plumb/plumb/seq2seq] runs encoder-decoder checkpoints, and
//     [github.com/plumb/plumb/lm] decoder-only ones.
//     [github.com/plumb/plumb/seq2seq/hub] downloads both.
//   - [github.com/plumb/plumb/lm/remote] searches a model behind llama.cpp's server or vLLM.
//   - [github.com/plumb/plumb/tokenizer] is a checkpoint's tokenizer and chat template, without its weights.
//   - The modules adapter/llamacpp and adapter/onnx run a model in llama.cpp or ONNX Runtime.
//
// # Scoring
//
//   - [github.com/plumb/plumb/rouge] equals ROUGE-1.5.5 and rouge-score, and works in any script.
//   - [github.com/plumb/plumb/bleu] equals SacreBLEU's BLEU and chrF.
//
// # Reading and summarizing
//
//   - [github.com/plumb/plumb/summarize] is [Summarize], for programs that need nothing else.
//   - [github.com/plumb/plumb/document] finds the prose in text, Markdown, HTML, mail and subtitles,
//     and [github.com/plumb/plumb/document/page] the article in a web page.
//   - [github.com/plumb/plumb/extractive] splits documents, picks sentences,
//     trains policies and audits them for lead bias.
//   - [github.com/plumb/plumb/extractive/news] is a trained summarizer for English, and
//     [github.com/plumb/plumb/extractive/anytext] one for any language.
//   - [github.com/plumb/plumb/extractive/embed] runs sentence encoders.
//   - [github.com/plumb/plumb/extractive/banditsum] and
//     [github.com/plumb/plumb/extractive/rnes] are the lead-bias paper's models.
//   - [github.com/plumb/plumb/shuffle] perturbs the order of sentences.
//
// The command in cmd/plumb does all of this from a shell.
//
// Models and scorers of text are loaded once, and may be shared by goroutines. No
// package prints, exits or uses cgo.
package plumb
