package beam

import (
	"math"
	"slices"
)

// rules are checked Options with the tables made from them. The prompts of a batch may share them.
type rules struct {
	Options

	banned  map[int][][]int        // for a token, what may not come just before it
	biases  map[int][]SequenceBias // Bias and SequenceBias, by their last token
	source  gramIndex
	phrases []phrase // every form of every required phrase
	terms   []term
	boosted []int   // the tokens with a positive bias, in order
	gain    float64 // the most that a token can add to LogProb
}

func newRules(opts Options) (*rules, error) {
	r := &rules{Options: opts.withDefaults()}
	if err := r.check(); err != nil {
		return nil, err
	}
	if len(r.Banned) > 0 {
		r.banned = make(map[int][][]int)
	}
	for _, sequence := range r.Banned {
		last := len(sequence) - 1
		r.banned[sequence[last]] = append(r.banned[sequence[last]], sequence[:last])
	}
	r.source = newGramIndex(r.NoCopy, r.Source, len(r.Source))
	for _, forms := range r.Options.terms() {
		r.require(forms)
	}
	r.indexBiases()
	r.Stop = r.stopRule()
	return r, nil
}

// indexBiases sets biases, boosted and gain.
func (r *rules) indexBiases() {
	if len(r.Bias)+len(r.SequenceBias) == 0 {
		return
	}
	r.biases = make(map[int][]SequenceBias)
	for token, bias := range r.Bias {
		r.biases[token] = []SequenceBias{{Tokens: []int{token}, Bias: bias}}
	}
	for _, s := range r.SequenceBias {
		last := s.Tokens[len(s.Tokens)-1]
		r.biases[last] = append(r.biases[last], s)
	}
	for token, biases := range r.biases {
		most := 0.0
		for _, s := range biases {
			most += max(0, s.Bias)
		}
		if most > 0 {
			r.boosted = append(r.boosted, token)
			r.gain = max(r.gain, most, most/r.RepetitionPenalty)
		}
	}
	slices.Sort(r.boosted)
}

// rewardsLength reports whether a continuation can have a higher Score than its prefix.
func (r *rules) rewardsLength() bool {
	return r.LengthPenalty > 0 || r.GNMTPenalty > 0 || r.WordReward > 0 || r.gain > 0
}

// stopRule returns the rule that Stop stands for.
func (r *rules) stopRule() StopRule {
	plain := r.Groups == 1 && r.phrases == nil
	switch {
	case r.Stop == StopAuto && r.rewardsLength():
		return StopHeuristic
	case r.Stop == StopAuto:
		return StopSafe
	case (r.Stop == StopHeuristic || r.Stop == StopNever) && plain && !r.rewardsLength():
		return StopSafe // which then gives the same hypotheses from fewer rows
	}
	return r.Stop
}

// forced returns the token that must follow length generated ones, if there is one.
func (r *rules) forced(length int) (token int, ok bool) {
	if length < len(r.Prefix) {
		return r.Prefix[length], true
	}
	if r.ForceEOS && length == r.MaxLen-1 {
		return r.EOS[0], true
	}
	return 0, false
}

// divisor returns the length penalty.
func (r *rules) divisor(length int) float64 {
	switch {
	case r.LengthPenalty != 0:
		return math.Pow(float64(length), r.LengthPenalty)
	case r.GNMTPenalty != 0:
		return math.Pow(float64(5+length)/6, r.GNMTPenalty)
	}
	return 1
}

func (r *rules) score(logProb float64, length int) float64 {
	return logProb/r.divisor(length) + r.WordReward*float64(length)
}

// bound returns a Score that neither a hypothesis nor any continuation of it
// can exceed. Both terms of Score are monotonic in the length, so each is
// largest now or at MaxLen.
func (r *rules) bound(logProb float64, length int) float64 {
	logProb += r.gain * float64(r.MaxLen-length)
	return max(logProb/r.divisor(length), logProb/r.divisor(r.MaxLen)) +
		max(r.WordReward*float64(length), r.WordReward*float64(r.MaxLen))
}
