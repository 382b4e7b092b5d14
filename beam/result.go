package beam

import (
	"errors"
	"strconv"
)

// ErrNoHypothesis reports that every path was a dead end. The error that wraps it says why.
var ErrNoHypothesis = errors.New("beam: no hypothesis")

// A Hypothesis is one output. Logarithms are natural.
type Hypothesis struct {
	Tokens         []int     // generated only, the end token included
	TokenLogProbs  []float64 // one for each token; they sum to LogProb
	LogProb, Score float64
	Finished       bool // false if it was cut off; it competes by Score all the same
}

// A Result holds the outputs for one prompt. The caller owns its slices.
type Result struct {
	Hypotheses  []Hypothesis // best first
	Reason      Reason       // why the search stopped
	Steps       int          // calls of the Scorer that held rows of this prompt
	Rows        int          // rows scored, guessed ones too
	Unrectified int          // rows that a rectifier would have left with no permitted token
	Seed        uint64       // under Sampling, the Sampling.Seed that repeats this Result

	// Unscored counts the partial rows that lacked a permitted token which the
	// search might have taken. Whole rows could then give other hypotheses, or more.
	Unscored int
	// ErrorBound is how far the LogProb of any of the Hypotheses may be from what whole
	// rows would give, through rectifying or renormalising partial ones.
	ErrorBound float64
}

// A Reason says why a search stopped.
type Reason int

// The reasons for stopping.
const (
	Settled       Reason = iota + 1 // the stopping rule was met
	Exhausted                       // no hypothesis could go on
	ReachedMaxLen                   // the live hypotheses reached MaxLen
	Proven                          // Exact ruled out every other output
	OutOfCalls                      // MaxCalls was spent
	Canceled                        // the context was done
)

var reasonNames = [...]string{
	Settled: "settled", Exhausted: "exhausted", ReachedMaxLen: "reached max length",
	Proven: "proven", OutOfCalls: "out of calls", Canceled: "canceled",
}

// String returns the reason in a few lower-case words.
func (r Reason) String() string {
	if r < Settled || r > Canceled {
		return "Reason(" + strconv.Itoa(int(r)) + ")"
	}
	return reasonNames[r]
}
