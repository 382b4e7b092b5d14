package beam_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/debias"
)

func expectError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want %q in it", err, phrase)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for want, opts := range map[string]beam.Options{
		"Width is -1":                  {Width: -1},
		"Width is 2000000":             {Width: 2e6},
		"above the Width of 4":         {NBest: 5},
		"above the MaxLen of 256":      {MinLen: 300},
		"LengthPenalty is NaN":         {LengthPenalty: math.NaN()},
		"WordReward is +Inf":           {WordReward: math.Inf(1)},
		"want one of them 0":           {LengthPenalty: 1, GNMTPenalty: 1},
		"RepetitionPenalty is -1":      {RepetitionPenalty: -1},
		"a value in Bias is -Inf":      {Bias: map[int]float64{1: math.Inf(-1)}},
		"SequenceBias is empty":        {SequenceBias: []beam.SequenceBias{{}}},
		"token 7 in SequenceBias":      {SequenceBias: []beam.SequenceBias{{Tokens: []int{7, 1}}}},
		"EOS is empty":                 {ForceEOS: true},
		"leaves room for 1":            {Prefix: []int{1, 1}, MaxLen: 2, EOS: []int{0}, ForceEOS: true},
		"goes on after the end token":  {Prefix: []int{0, 1}, EOS: []int{0}},
		"Banned is empty":              {Banned: [][]int{{}}},
		"Required is empty":            {Required: [][]int{{}}},
		"holds an end token":           {Required: [][]int{{0}}, EOS: []int{0}},
		"tokens in Required is 2000":   {Required: [][]int{make([]int, 2000)}},
		"Source is nil":                {NoCopy: 2},
		"3 equal Groups":               {Groups: 3, Diversity: 1},
		"set both":                     {Groups: 2},
		"Sampling and Groups":          {Groups: 2, Diversity: 1, Sampling: &beam.Sampling{}},
		"need the whole beam":          {Required: [][]int{{1}}, Sampling: &beam.Sampling{}},
		"TopP is 1.5":                  {Sampling: &beam.Sampling{TopP: 1.5}},
		"needs StopEarly":              {Patience: 2},
		"Stop is 9":                    {Stop: 9},
		"token -2 in EOS is negative":  {EOS: []int{-2}},
		"token 3 in EOS is outside":    {EOS: []int{3}},
		"token 3 in Prefix is outside": {Prefix: []int{3}},
		"token 7 in Bias is outside":   {Bias: map[int]float64{7: 1}},
		"token 5 in the answer":        {Allow: func(beam.Row, []int) []int { return []int{5} }},
		"input 0: NBest":               {PerInput: func(_ int, o *beam.Options) { o.NBest = 9 }},
		"token 1 has the value 1, but": {Raw: true},
	} {
		_, err := beam.Search(t.Context(), table(0, 1, 2), nil, opts)
		expectError(t, err, want)
	}
}

func TestOptionErrorsNameTheirOptions(t *testing.T) {
	for want, opts := range map[string]beam.Options{
		"NBest: <NBest> is 5, above the <Width> of 4":                                 {NBest: 5},
		"Sampling.MinP: <Sampling.MinP> is 2, want 0 to 1":                            {Sampling: &beam.Sampling{MinP: 2}},
		"Patience: a <Patience> of 2 needs <StopEarly> or <StopCTranslate2>":          {Patience: 2},
		"RequiredAny: phrase 1 of <RequiredAny> has no form":                          {Required: [][]int{{1}}, RequiredAny: [][][]int{{{1}}, {}}},
		"RequiredAny: token 9 in <RequiredAny> is outside the vocabulary of 3 tokens": {RequiredAny: [][][]int{{{1}, {9}}}},
	} {
		_, err := beam.Search(t.Context(), table(0, 1, 2), nil, opts)
		bad, ok := errors.AsType[*beam.OptionError](err)
		if !ok || bad.Option+": "+bad.Message(func(option string) string { return "<" + option + ">" }) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadReplies(t *testing.T) {
	const vocab = 100
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for want, spoil := range map[string]func(reply []float32) []float32{
		"row 1: token 99 has the value NaN": func(reply []float32) []float32 { reply[2*vocab-1] = nan; return reply },
		"row 2: token 0 has the value +Inf": func(reply []float32) []float32 { reply[2*vocab] = inf; return reply },
		"row 0: token 0 has the value NaN":  func(reply []float32) []float32 { return slices.Repeat([]float32{nan}, len(reply)) },
		"399 values for 4 rows":             func(reply []float32) []float32 { return reply[1:] },
		"returned 0 values":                 func([]float32) []float32 { return nil },
		"row 0: token 70 has the value NaN,": func(reply []float32) []float32 {
			copy(reply, slices.Repeat([]float32{never}, vocab))
			reply[70] = nan
			return reply
		},
	} {
		scorer := beam.ScorerFunc(func(_ context.Context, rows []beam.Row) ([]float32, error) {
			reply := make([]float32, len(rows)*vocab)
			if len(rows[0].Tokens) == 2 {
				reply = spoil(reply)
			}
			return reply, nil
		})
		fused := debias.New(1e-3).Wrap(scorer)
		for _, s := range []beam.Scorer{scorer, fused, beam.ScorerFunc(fused.Score)} {
			for _, raw := range []bool{false, true} {
				_, err := beam.Search(t.Context(), s, nil, beam.Options{Raw: raw})
				expectError(t, err, "step 2", want)
			}
		}
	}
}

func TestDeadEndsGiveTheReason(t *testing.T) {
	for want, opts := range map[string]beam.Options{
		"after 0 tokens, Allow permits no token":  {Allow: beam.NewTrie().Allow},
		"zero to all that Allow permits":          {Allow: beam.NewTrie([]int{2}).Allow},
		"after 1 tokens, NoRepeat rules out":      {NoRepeat: 1, MinLen: 5, EOS: []int{0}},
		"Constraint permits no token":             {Constraint: automaton{vocab: 3}},
		"leads to a dead end":                     {Constraint: automaton{vocab: 3, share: 1, dead: 1}},
		"Constraint rules out the forced":         {Constraint: automaton{vocab: 3}, MaxLen: 1, ForceEOS: true, EOS: []int{0}},
		"Banned rules out":                        {Banned: [][]int{{0}, {1}}},
		"the required phrase [2] is missing":      {Required: [][]int{{2}}, MaxLen: 9},
		"the required phrase [1 1 1] is missing":  {Required: [][]int{{1, 1, 1}}, MaxLen: 2},
		"the forced tokens leave no room":         {Required: [][]int{{1}}, Prefix: []int{2}, MaxLen: 1},
		"none met the constraints within 1 calls": {Required: [][]int{{1, 1}}, MaxCalls: 1},
	} {
		_, err := beam.Search(t.Context(), table(0, 1, never), nil, opts)
		if expectError(t, err, want); !errors.Is(err, beam.ErrNoHypothesis) {
			t.Errorf("%v is not ErrNoHypothesis", err)
		}
	}

	results, err := beam.SearchBatch(t.Context(), table(0, never), [][]int{{1}, {0}}, beam.Options{NoRepeat: 1, MaxLen: 1})
	if expectError(t, err, "input 1"); !errors.Is(err, beam.ErrNoHypothesis) || len(results[0].Hypotheses) != 1 {
		t.Errorf("a batch with one dead end gave %v and %v", results, err)
	}
}

func TestBadScorersAndCalls(t *testing.T) {
	ctx, failure := t.Context(), errors.New("the model is down")
	listing := func(vocab int, choices ...beam.Choice) beam.Scorer {
		return beam.Sparse(vocab, func(context.Context, []beam.Row) ([][]beam.Choice, error) { return [][]beam.Choice{choices}, nil })
	}
	member := func(weight float64, row ...float32) beam.Member {
		return beam.Member{Scorer: table(row...), Weight: weight}
	}
	for want, s := range map[string]beam.Scorer{
		"the Scorer is nil":                nil,
		"row 0: the model is down":         beam.Adjust(table(0), func(beam.Row, []float32) error { return failure }),
		"of 2 tokens and member 1 of 3":    beam.Ensemble(member(1, 0, 0), member(1, 0, 0, 0)),
		"the weight of member 0 is -1":     beam.Ensemble(member(-1, 0)),
		"no member has a weight":           beam.Fusion(),
		"token 4 is listed twice":          listing(9, beam.Choice{Token: 4}, beam.Choice{Token: 4}),
		"token 9 in the reply is outside":  listing(9, beam.Choice{Token: 9}),
		"token 8 has the value NaN":        listing(9, beam.Choice{Token: 8, LogProb: float32(math.NaN())}),
		"1 lists for 2 rows":               listing(9, beam.Choice{Token: 1, LogProb: -1}, beam.Choice{Token: 2, LogProb: -1}),
		"the vocabulary of Sparse is 0":    listing(0),
		"gives every token probability ze": listing(9),
	} {
		_, err := beam.Search(ctx, s, nil, beam.Options{})
		expectError(t, err, want)
	}
	_, err := beam.Exact(ctx, debias.New(0.1).Wrap(listing(9)), nil, beam.Options{})
	expectError(t, err, "prove nothing")
	_, err = beam.Exact(ctx, table(0), nil, beam.Options{Sampling: &beam.Sampling{}})
	expectError(t, err, "prove nothing")
	_, err = beam.Score(ctx, table(0), nil, []int{0, 1}, beam.Options{})
	expectError(t, err, "token 1 in the output")
	_, err = beam.ScoreBatch(ctx, table(0), nil, [][]int{{0}}, beam.Options{})
	expectError(t, err, "0 prompts and 1 outputs")
	_, _, err = beam.MinRisk(ctx, nil, 1, nil)
	expectError(t, err, "no hypotheses")
	_, _, err = beam.MinRisk(ctx, make([]beam.Hypothesis, 2), 1, func(int, int) float64 { return math.NaN() })
	expectError(t, err, "is NaN")

	done, cancel := context.WithCancel(ctx)
	_, expected, err := beam.MinRisk(done, make([]beam.Hypothesis, 3), 0, func(int, int) float64 { cancel(); return 1 })
	if !errors.Is(err, context.Canceled) || len(expected) != 1 {
		t.Errorf("a cancelled MinRisk gave %v and %v", expected, err)
	}
	if _, err := beam.Score(done, table(0), nil, []int{0}, beam.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Score gave %v", err)
	}
}
