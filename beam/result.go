package beam

import "errors"

// ErrNoHypothesis reports that every path was a dead end.
var ErrNoHypothesis = errors.New("beam: no hypothesis")

// A Hypothesis is one output.
type Hypothesis struct {
	Tokens         []int     // generated only, the end token included
	TokenLogProbs  []float64 // one for each token; they sum to LogProb
	LogProb, Score float64
	Finished       bool // false if MaxLen cut it off; it competes by Score all the same
}

// A Result holds the outputs for one prompt.
type Result struct {
	Hypotheses []Hypothesis // best first
	Steps      int          // calls of the Scorer that held rows of this prompt
	Rows       int          // rows scored
}
