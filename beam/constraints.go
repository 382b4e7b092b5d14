package beam

import (
	"math"
	"slices"
)

// allows is Row.Allows.
func (b *branch) allows(token int) bool {
	if forced, ok := b.task.forced(b.length()); ok {
		return token == forced
	}
	return b.objection(token) == ""
}

// objection names the option that rules out token next, or is empty. A search
// asks only about the tokens that it would otherwise keep.
func (b *branch) objection(token int) string {
	r, length := b.task.rules, b.length()
	switch {
	case length+1 < r.MinLen && r.isEOS(token):
		return "MinLen"
	case length == len(r.Prefix) && slices.Contains(r.BannedFirst, token):
		return "BannedFirst"
	case r.banned != nil && endsInAny(b.tokens, r.banned[token]):
		return "Banned"
	case r.NoRepeat > 0 && b.repeats.completes(b.tokens, b.tokens, token):
		return "NoRepeat"
	case r.NoCopy > 0 && r.source.completes(r.Source, b.tokens, token):
		return "NoCopy"
	case r.phrases != nil && !b.leavesRoomForPhrases(token):
		return "Required"
	case b.listed && !inSorted(b.allowed, token):
		return "Allow"
	}
	return ""
}

func endsInAny(tokens []int, endings [][]int) bool {
	for _, ending := range endings {
		if start := len(tokens) - len(ending); start >= 0 && slices.Equal(tokens[start:], ending) {
			return true
		}
	}
	return false
}

func inSorted(list []int, token int) bool {
	_, found := slices.BinarySearch(list, token)
	return found
}

// list asks Options.Allow which tokens may follow.
func (b *branch) list(row Row) {
	b.listed = false
	if _, forced := b.task.forced(b.length()); forced || b.task.Allow == nil {
		return
	}
	// Allow may return a slice of its own, which must not be sorted or reused.
	reply := b.task.Allow(row, b.allowed[:0])
	b.allowed = append(b.allowed[:0], reply...)
	slices.Sort(b.allowed)
	b.allowed, b.listed = slices.Compact(b.allowed), true
}

// adjust applies Bias and RepetitionPenalty to a token's log-probability.
func (b *branch) adjust(token int, logProb float64) float64 {
	r := b.task.rules
	if r.Bias != nil {
		logProb += r.Bias[token]
	}
	if r.RepetitionPenalty == 1 || !b.seen.completes(b.tokens, nil, token) {
		return logProb
	}
	if logProb > 0 {
		return logProb / r.RepetitionPenalty
	}
	return logProb * r.RepetitionPenalty
}

// logProb returns what token would add to the hypothesis: -Inf if it may not follow.
func (b *branch) logProb(token int) float64 {
	if !b.allows(token) {
		return math.Inf(-1)
	}
	if _, forced := b.task.forced(b.length()); forced {
		return 0
	}
	return b.adjust(token, b.scores.LogProb(b.scores.logit(token)))
}
