package plumb

import (
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

// A Result is the output for one text. Where that was translated sentence by sentence, its
// tokens, words and warnings are those of all the sentences, and its scores their sums.
type Result struct {
	Text string // for a model that continues its input, the continuation alone

	// Confidence is the model's probability of this very output, from 0 to 1. For
	// a calibrated model, that is how often a person would write the same words, so
	// it falls with length. A smoothed model's is too low unless it is rectified.
	Confidence float64
	// Coverage is the probability that all of [Choices], or all the labels of [Generator.Rank],
	// have together. Near 0, the model would rather write something else, and Share says
	// little. With neither, it is that of the distinct outputs that were returned.
	Coverage float64
	// Share is this output's part of Coverage, from 0 to 1.
	Share float64
	Words []Word

	End      Ending
	Warnings []Warning
	// Alternatives are the other outputs that were asked for, the best first. They have none of their own.
	Alternatives []Result

	beam.Hypothesis                // the output in tokens, with their log-probabilities
	Reason          beam.Reason    // why the search stopped; 0 if there was none
	Delta           debias.Setting // what AutoDelta found, or FittedDelta gave
	Seed            uint64         // with which [Sample] repeats this call's draws; 0 if there were none
}

// A Word is a stretch of an output between spaces, or a token or two of a script that has none.
type Word struct {
	Text       string  `json:"text"`
	Confidence float64 `json:"confidence"` // the model's probability of it, after the words before it
}

// An Ending says why an output ends where it does.
type Ending string

// The endings.
const (
	EndToken  Ending = "end"      // the model ended it
	EndStop   Ending = "stop"     // it reached a text given to StopAt
	EndLength Ending = "length"   // it was cut off by MaxLen, or by the model's context
	EndEarly  Ending = "canceled" // the context ended, or the limit on calls was spent
)

// A Warning tells of something that may make an output wrong, and did not stop the work.
type Warning struct {
	Kind WarningKind `json:"kind"`
	Text string      `json:"text"`
}

func (w Warning) String() string { return w.Text }

// A WarningKind sorts warnings for a program. Later releases may add kinds.
type WarningKind string

// The kinds of warning.
const (
	WarnLost      WarningKind = "lost"      // the model has no token for some of the input or the output
	WarnSpecial   WarningKind = "special"   // under ReadSpecial, the input spelled a special token
	WarnTruncated WarningKind = "truncated" // under Truncate, the input was cut
	WarnEmpty     WarningKind = "empty"     // the output is empty, and the input was not
	WarnCutOff    WarningKind = "cut-off"   // the output reached the limit on its length
	WarnSearch    WarningKind = "search"    // the search could not do all that was asked of it
	WarnOmitted   WarningKind = "omitted"   // a text that was translated whole, by Prefix or Regexp, lost sentences
	WarnDoubtful  WarningKind = "doubtful"  // a translation is empty, loops, or is far too short or long
	WarnLayout    WarningKind = "layout"    // a link, an emphasis or a placeholder may stand in the wrong place
	WarnModel     WarningKind = "model"     // a setting of the checkpoint is not honoured, or a server's does not suit
)
