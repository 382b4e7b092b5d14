package beam

// Options are the settings of a search. The zero value works. A search only
// reads them, so goroutines may share one value, and it calls the functions in
// them on its caller's goroutine. [Options.Validate] gives their limits.
type Options struct {
	Width int // live hypotheses; 0 means 4
	NBest int // hypotheses returned; 0 means 1, and above Width is an error

	// MinLen and MaxLen bound the generated tokens, the end token included.
	// MaxLen 0 means 256.
	MinLen, MaxLen int
	// EOS lists the tokens that end a hypothesis.
	EOS []int
	// Done, if set, ends a hypothesis as finished, whatever MinLen is. It is asked
	// about each candidate that would be kept, past Prefix and without an end token.
	// The last of r.Tokens is the candidate's, and r.Parent is -1.
	Done func(r Row) bool
	// Raw uses rows as they are, without normalising them: for [Fusion] and
	// [Adjust]. A positive value is then an error.
	Raw bool

	// A hypothesis of n tokens has the Score
	//
	//	LogProb / n^LengthPenalty + WordReward*n
	//
	// GNMTPenalty divides by ((5+n)/6)^GNMTPenalty instead, and excludes
	// LengthPenalty. With all three at 0, Score is LogProb.
	LengthPenalty, GNMTPenalty, WordReward float64

	// Prefix is forced at the start of the output, and with ForceEOS the first
	// token of EOS is forced at MaxLen. Forced tokens cost nothing, count in the
	// length, and override the rectifier and every ban.
	Prefix   []int
	ForceEOS bool

	// Allow, if set, appends to dst the only tokens that may follow r, in any
	// order, as a [Trie] does. It is called once for each row. Normalising still
	// reads the whole row; with Raw, only the allowed values are read or checked.
	Allow func(r Row, dst []int) []int
	// Constraint, if set, is the state of a constraint at the start of the output.
	// It binds forced tokens too: one that it does not permit is a dead end.
	Constraint Constraint
	// Banned lists tokens and sequences that never appear. A sequence may start in the prompt.
	Banned [][]int
	// BannedFirst lists tokens that may not come first after Prefix.
	BannedFirst []int
	// Required lists phrases that every output contains, in any order. They may overlap.
	// No output ends without them, so a length penalty rewards text invented around one.
	Required [][]int
	// RequiredAny lists more such phrases, each as forms of which any one will do.
	RequiredAny [][][]int
	// NoRepeat, if positive, lets no n-gram of this size appear twice, the prompt included.
	NoRepeat int
	// NoCopy, if positive, lets no n-gram of this size from Source appear.
	NoCopy int
	Source []int

	// Bias is added to the log-probabilities of some tokens, and SequenceBias to
	// those of tokens that complete a sequence. Both count in LogProb.
	Bias         map[int]float64
	SequenceBias []SequenceBias
	// RepetitionPenalty then multiplies the log-probability of each token in the prompt
	// or the output so far, or divides it if it is positive. 0 means 1. It counts in LogProb.
	RepetitionPenalty float64
	// PenalizeLogits applies RepetitionPenalty to the Scorer's own values, before all
	// else, under Sampling or at Width 1, as transformers does. Partial rows hide
	// the logits, so there it has no effect.
	PenalizeLogits bool
	// Renormalize normalises each row again after the bans, Allow, Constraint, Bias
	// and RepetitionPenalty, as transformers' renormalize_logits does. Of a partial
	// row it asks for no more tokens, and adds the unlisted share to Result.ErrorBound.
	Renormalize bool

	// Groups, if above 1, splits Width into groups that choose in turn. A group
	// ranks a token lower by Diversity for each time that an earlier one chose it
	// in the same step. That steers the search, and does not count in LogProb.
	// A hypothesis that two groups find comes once. Groups, Sampling and required
	// phrases exclude each other.
	Groups    int
	Diversity float64
	// Sampling, if set, draws NBest outputs at random. Width and Stop then play no part.
	// A draw that meets a dead end is left out.
	Sampling *Sampling

	// Stop is the rule that ends a search before MaxLen. The zero value is [StopAuto].
	Stop StopRule
	// Patience makes [StopEarly] and [StopCTranslate2] wait for Width*Patience
	// hypotheses to end, and not for Width. 0 means 1.
	Patience float64
	// MaxCalls ends a search after this many calls of the Scorer, with the best
	// so far. 0 means 100,000 for [Exact], and no limit otherwise.
	MaxCalls int
	// MaxRows, if positive, has a batch start its prompts in order as others finish, while
	// their widths (NBest, for samples) add up to no more, or one runs alone. It changes
	// no result, and PerInput cannot change it.
	MaxRows int

	// Stream, if set, receives the best hypothesis piece by piece, as soon as all
	// that can still become the best agree. Tokens is valid during the call. The pieces
	// add up to Hypotheses[0].Tokens, after a cancellation too. A short hypothesis
	// that has ended holds them back until a longer one ends and beats it.
	Stream func(input int, tokens []int)
	// PerInput, if set, is called for each prompt with a shallow copy of these
	// Options, and may replace any of them for that prompt alone.
	PerInput func(input int, opts *Options)
}

// A SequenceBias adds Bias to the log-probability of the last of Tokens where it
// follows the others, which may start in the prompt. It is transformers' sequence_bias.
type SequenceBias struct {
	Tokens []int
	Bias   float64
}

// A StopRule decides when a search ends before MaxLen. The rules of transformers
// and CTranslate2 keep a pool of Width finished hypotheses, and are greedy at Width 1.
type StopRule int

// The stopping rules.
const (
	// StopAuto is StopSafe where nothing rewards length, and StopHeuristic where
	// LengthPenalty, GNMTPenalty, WordReward or a bias is positive.
	StopAuto StopRule = iota
	// StopHeuristic ends a search once Width hypotheses have ended, and the best live one
	// would not beat them if it ended at its present length. It is transformers'
	// default, early_stopping=False.
	StopHeuristic
	// StopEarly ends a search once Width hypotheses have ended, or Width*Patience.
	// It is transformers' early_stopping=True.
	StopEarly
	// StopNever ends a search when no live hypothesis can still enter the best Width.
	// It is transformers' early_stopping="never".
	StopNever
	// StopCTranslate2 is CTranslate2's rule. With a length penalty or a word reward it is
	// StopEarly. Without, it ends a search once a step's best candidate has ended, and NBest in all.
	StopCTranslate2
	// StopSafe ends a search only when no live hypothesis can still enter the NBest,
	// so it gives what running on to MaxLen would. Where length is rewarded, the best
	// Score is often that of an output which repeats itself until MaxLen, and the
	// tighter MaxLen is, the sooner the search can stop.
	StopSafe
)

// Sampling holds the settings for drawing outputs at random. A token is drawn
// from its row after the rectifier, the constraints, Temperature, TopK, TopP and
// MinP, in that order. Hypotheses come in the order drawn, and their LogProb is
// that of a search: the last four leave it alone.
type Sampling struct {
	// Seed fixes the draws. Each prompt of a batch starts from it, so that none
	// depends on the others. At 0 each prompt of each call takes a [NewSeed].
	// Result.Seed is the one that was used.
	Seed uint64
	// Temperature divides the log-probabilities. 0 means 1.
	Temperature float64
	// TopK, if positive, keeps only that many of the likeliest tokens.
	TopK int
	// TopP, if positive, keeps the fewest likeliest tokens that have this share of the probability.
	TopP float64
	// MinP, if positive, keeps the tokens that are at least this share as likely as the likeliest.
	MinP float64
	// Distinct draws without replacement, by stochastic beam search.
	Distinct bool
}
