package beam

// Options are the settings of a search. The zero value works.
type Options struct {
	Width          int // 0 means 4
	NBest          int // 0 means 1; above Width is an error
	MinLen, MaxLen int // generated tokens, the end token included; MaxLen 0 means 256
	EOS            []int
	LengthPenalty  float64 // Score = LogProb / len(Tokens)^LengthPenalty
	WordReward     float64 // added to Score for each token
	GNMTPenalty    float64 // Score = LogProb / ((5+len(Tokens))/6)^GNMTPenalty
	NoRepeat       int     // no n-gram of this size twice, the prompt included
	Allow          func(r Row, dst []int) []int
	Raw            bool

	Prefix            []int   // tokens forced at the start
	ForceEOS          bool    // force the end token at MaxLen
	Banned            [][]int // tokens and sequences that never appear
	BannedFirst       []int   // tokens that may not be the first free token
	RepetitionPenalty float64 // 0 and 1 mean none
	Stop              StopRule
}

// A StopRule decides when a search ends before MaxLen.
type StopRule int

// The stopping rules.
const (
	StopSafe        StopRule = iota // no live hypothesis can still enter the NBest
	StopHeuristic                   // transformers' early_stopping=False
	StopEarly                       // transformers' early_stopping=True
	StopNever                       // transformers' early_stopping="never"
	StopCTranslate2                 // CTranslate2's rule
)
