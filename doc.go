// Package plumb is the map of a library that takes two tilts out of text
// generation: label smoothing's pull toward short output, and a summarizer's
// pull toward the first sentences. It holds no code itself.
//
// # Generating
//
//   - [github.com/plumb/plumb/beam] searches over any model that scores
//     tokens, and [github.com/plumb/plumb/beam/beamtest] checks yours.
//   - [github.com/plumb/plumb/debias] wraps a model to undo its label smoothing.
//   - [github.com/plumb/plumb/smoothing] has label smoothing's targets, loss
//     and length bound, and estimates how much a model had.
//   - [github.com/plumb/plumb/seq2seq] runs T5, BART and Marian checkpoints,
//     and [github.com/plumb/plumb/seq2seq/hub] downloads them.
//
// # Scoring
//
//   - [github.com/plumb/plumb/rouge] equals ROUGE-1.5.5 and rouge-score, and works in any script.
//   - [github.com/plumb/plumb/bleu] equals SacreBLEU's BLEU and chrF.
//
// # Summarizing
//
//   - [github.com/plumb/plumb/extractive] splits documents, picks sentences,
//     trains policies and audits them for lead bias.
//   - [github.com/plumb/plumb/extractive/news] is a trained summarizer for English news.
//   - [github.com/plumb/plumb/extractive/banditsum] and
//     [github.com/plumb/plumb/extractive/rnes] are the lead-bias paper's models.
//   - [github.com/plumb/plumb/shuffle] perturbs the order of sentences.
//
// The command in cmd/plumb does all of this from a shell.
//
// Models and scorers of text are loaded once, never change, and may be shared by
// goroutines. No package prints, exits or uses cgo. Only news links weights, and
// only hub links net/http.
package plumb
