// Package rouge scores a summary by its overlap with reference summaries (Lin,
// "ROUGE: A Package for Automatic Evaluation of Summaries", 2004).
//
// Published figures come from tools that disagree in small ways, so a [Scorer]
// follows a [Profile]: [Perl] equals ROUGE-1.5.5, [Google] equals the rouge-score
// package, and [Unicode], the default, extends Google to every script.
//
// Text has a sentence a line. Only [RougeLsum], Perl's [RougeW] and the length
// limits look at line breaks; n-grams run across them. Text without words scores 0, and
// so does a metric with nothing to count, such as [Rouge2] on one word.
//
//   - One pair: [Scorer.Score], or [Scorer.ScoreContext] for texts of any length.
//   - A corpus: add each pair's [Scores] to a [Total], and quote [Scorer.Signature].
//   - Uncertainty: [Scorer.Interval], and [Scorer.Compare] for two systems.
//   - Many extracts of one document, as in training: [Scorer.Prepare].
//   - Every text of a set against every other: [Scorer.Pairwise].
package rouge
