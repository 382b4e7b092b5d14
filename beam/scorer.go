package beam

import "context"

// A Scorer returns, for each row, one logit or log-probability for every token
// of the vocabulary: len(rows)*V values, row after row. The caller only reads
// them, and only until its next call. A Scorer serves one search at a time,
// which calls it synchronously.
//
// -Inf marks a token as impossible. NaN and +Inf are errors.
type Scorer interface {
	Score(ctx context.Context, rows []Row) ([]float32, error)
}

// ScorerFunc turns a function into a [Scorer].
type ScorerFunc func(ctx context.Context, rows []Row) ([]float32, error)

// Score calls f.
func (f ScorerFunc) Score(ctx context.Context, rows []Row) ([]float32, error) {
	return f(ctx, rows)
}

// A Row asks for the scores of the tokens that may follow one hypothesis.
//
// Tokens is the truth and Parent a hint for caches. Parents repeat, change
// order and vanish. -1 can come in any call and means "work from Tokens": a
// cache should then reuse the longest prefix it holds. The rows of one call may
// differ in length. [Stateful] deals with all of this.
type Row struct {
	Input  int   // which prompt of a batch; rows come grouped by it, and inputs may join late and drop out
	Parent int   // the row of the previous call that this one extends by its last token, or -1
	Tokens []int // the prompt, then what was generated; read-only, valid during the call

	branch    *branch // nil in a Row built by the caller, or for Options.Done
	generated int     // how many of Tokens; -1 for none, as 0 means all
}

// Allows reports whether the search's constraints permit token next. It is true
// for a Row built by the caller. Like Tokens it is valid during the call, and
// goroutines may share it.
func (r Row) Allows(token int) bool { return r.branch == nil || r.branch.allows(token) }

// Output returns the part of Tokens that was generated. For a Row built by the caller that is all of it.
func (r Row) Output() []int {
	if r.generated == 0 {
		return r.Tokens
	}
	return r.Tokens[max(0, len(r.Tokens)-max(0, r.generated)):]
}

// A Constraint is one state of an automaton over tokens, such as a grammar's.
// It never changes, so each hypothesis carries its own and a step's cost does
// not grow with the length.
//
// It may also have the method Hint() int, which returns the token that most likely
// comes next, or -1. A search over a [Lookahead] takes that as a guess.
type Constraint interface {
	// Mask returns the tokens that may come next as a bit set: token t is bit t%64
	// of word t/64, and tokens past its end are forbidden. It may append to dst, which
	// is empty, or return storage of its own, which is only read. Room is how many
	// tokens the output may still have, this one and the end token included.
	Mask(dst []uint64, room int) []uint64
	// Next returns the state after a token, or nil for a dead end. It is called only
	// for hypotheses that are kept or guessed, and never for an end token. Mask
	// permitted the token, unless it is one of Options.Prefix.
	Next(token int) Constraint
}
