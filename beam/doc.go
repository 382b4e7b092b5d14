// Package beam searches for the best outputs of any model that scores tokens one
// at a time. It knows no model: the caller supplies a [Scorer].
//
// [Search] is beam search, and through its [Options] also constrained, diverse
// and streamed search and sampling. [Exact] proves its result, [Score] scores a
// given output, and [MinRisk] picks among hypotheses. [Stateful], [Partial] and [Sparse]
// make Scorers of models, and [Ensemble], [Fusion] and [Adjust] of other Scorers. Package
// beamtest checks a Scorer, and package debias undoes label smoothing's pull toward short output.
//
// # Rules
//
//   - A row is normalised, then rectified, then constrained. A Scorer's own -Inf
//     therefore renormalises its row, and the search's bans do not.
//   - A row of nothing but -Inf is a dead end. NaN, +Inf or a reply of the wrong
//     length is an error that names the step and the row, both counted from 0.
//   - A hypothesis of probability zero is never kept, returned or shown to the
//     Scorer. With fewer possible paths than Width, the beam is narrower.
//   - An end token counts only among a step's best Width candidates. The beam is
//     then refilled with the next best that go on.
//   - By default a search stops when no live hypothesis can still enter the NBest,
//     or as transformers does if something rewards length: see [StopAuto].
//   - Ties go to the lower parent row, then the lower token. Given the same rows,
//     a result does not depend on threads or on the rest of the batch.
//
// # Cost
//
// A step takes time in proportion to its rows times the vocabulary, whatever the
// length so far, and spreads large replies over the free cores. Storage grows
// with Width times the length. Once the beam is full, a step does not allocate
// unless that storage has to grow.
//
// Three things save rows or calls, and change no hypothesis. A beam leaves out what can
// no longer enter the NBest. A wide one in which nothing rewards length learns that early,
// from a narrow search, and then starts again from the prompt; Stream and MaxCalls turn
// this off. Greedy search and sampling take several tokens from one call of a [Lookahead].
package beam
