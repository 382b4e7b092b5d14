// Package bleu scores translations by BLEU (Papineni et al., 2002) and by chrF
// and chrF++ (Popović, 2015 and 2017), with the figures of SacreBLEU 2.6.
// Scores run from 0 to 100.
//
// A corpus's score is not a mean of its segments' scores. Take each segment's
// counts with [Scorer.Stats], sum them with [Stats.Add], in any order and on any
// number of goroutines or machines, and pass the sum to [Scorer.Corpus].
// [Scorer.Interval], [Scorer.Compare] and [Scorer.PairedBS] resample the same counts.
// [ChrF] has the same methods.
//
// Give the text as people read it, not tokenized, and quote the Signature beside
// each total.
//
// [TokenizeIntl] and lower-casing know the characters of Go's unicode.Version, so
// Python may treat a newer character otherwise.
package bleu
