package beam

import (
	"math"
	"slices"

	"github.com/plumb/plumb/internal/compute/logits"
)

// allows is Row.Allows.
func (b *branch) allows(token int) bool {
	if forced, ok := b.task.forced(b.length()); ok {
		return token == forced && (!b.masked || b.inMask(token))
	}
	return b.objection(token) == ""
}

// objection names the option that rules out token next, or is empty. A search
// asks only about the tokens that it would otherwise keep.
func (b *branch) objection(token int) string {
	ban := b.ban(token)
	if ban == "" && b.task.phrases != nil && !b.leavesRoomForPhrases(token) {
		return "Required"
	}
	return ban
}

// ban is objection without the required phrases, which Options.Renormalize leaves out.
func (b *branch) ban(token int) string {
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
	case b.masked && !b.inMask(token):
		return "Constraint"
	case b.listed && !inSorted(b.allowed, token):
		return "Allow"
	}
	return ""
}

func endsIn(tokens, ending []int) bool {
	start := len(tokens) - len(ending)
	return start >= 0 && slices.Equal(tokens[start:], ending)
}

func endsInAny(tokens []int, endings [][]int) bool {
	return slices.ContainsFunc(endings, func(ending []int) bool { return endsIn(tokens, ending) })
}

func inSorted(list []int, token int) bool {
	_, found := slices.BinarySearch(list, token)
	return found
}

// list asks Options.Allow which tokens may follow.
func (b *branch) list(row Row) {
	b.listed = false
	if b.forced() || b.task.Allow == nil {
		return
	}
	// Allow may return a slice of its own, which must not be sorted or reused.
	reply := b.task.Allow(row, b.allowed[:0])
	b.allowed = append(b.allowed[:0], reply...)
	slices.Sort(b.allowed)
	b.allowed = slices.Compact(b.allowed)
	b.listed = true
}

// askMask asks Options.Constraint which tokens may follow.
func (b *branch) askMask() {
	state := b.constraint()
	b.masked = state != nil && b.length() >= len(b.task.Prefix)
	if !b.masked {
		return
	}
	// The answer may be the Constraint's own storage, which must not be offered again.
	b.mask = state.Mask(b.maskSpace, max(1, b.task.MaxLen-b.length()))
	b.maskSpace = slices.Grow(b.maskSpace, len(b.mask))
}

func (b *branch) inMask(token int) bool { return logits.InMask(b.mask, token) }

// fewTokens is the most that a constraint may permit for a rectifier to spare them
// all. So few are a choice among options, and not free text with a floor under it.
const fewTokens = 64

// appendSpared appends to an empty dst, in order, the tokens that advance a
// required phrase, and those that a constraint permits if they are few.
func (b *branch) appendSpared(dst []int) []int {
	dst = b.task.appendAdvancing(dst, b.node())
	switch {
	case b.listed && len(b.allowed) <= fewTokens:
		dst = append(dst, b.allowed...)
	case b.masked && logits.CountMask(b.mask) <= fewTokens:
		dst = logits.AppendMask(dst, b.mask)
	}
	slices.Sort(dst)
	return slices.Compact(dst)
}

// adjust applies Bias, RepetitionPenalty and Renormalize to a token's log-probability.
func (b *branch) adjust(token int, logProb float64) float64 {
	logProb = b.penalize(token, logProb)
	if b.task.Renormalize {
		return min(0, logProb-b.scores.shift)
	}
	return logProb
}

func (b *branch) penalize(token int, logProb float64) float64 {
	r := b.task.rules
	for _, s := range r.biases[token] {
		if endsIn(b.tokens, s.Tokens[:len(s.Tokens)-1]) {
			logProb += s.Bias
		}
	}
	if r.RepetitionPenalty == 1 || b.scores.penalized || !b.seen.completes(b.tokens, nil, token) {
		return logProb
	}
	return r.repeated(logProb)
}

func (r *rules) repeated(value float64) float64 {
	if value > 0 {
		return value / r.RepetitionPenalty
	}
	return value * r.RepetitionPenalty
}

// penalizeLogits carries out Options.PenalizeLogits on a copy of the reply.
func (b *branch) penalizeLogits() {
	r, s := b.task.rules, &b.scores
	s.penalized = r.PenalizeLogits && r.RepetitionPenalty != 1 && (r.Sampling != nil || r.Width == 1) && !s.partial
	if !s.penalized {
		return
	}
	s.copied = append(s.copied[:0], s.reply...)
	for _, token := range b.tokens {
		if i, ok := s.index(token); ok {
			s.copied[i] = float32(r.repeated(float64(s.reply[i])))
		}
	}
	s.reply = s.copied
}

// logProb returns what token would add to the hypothesis: -Inf if it may not follow.
func (b *branch) logProb(token int) float64 {
	if !b.allows(token) {
		return math.Inf(-1)
	}
	if b.forced() {
		return 0
	}
	return b.adjust(token, b.scores.logProb(token))
}

// logProbs sets dst to the row of scores after the bans and penalties.
func (b *branch) logProbs(dst []float32) {
	r, s := b.task.rules, &b.scores
	s.LogProbs(dst)
	correct := func(tokens ...int) {
		for _, token := range tokens {
			if i, ok := s.index(token); ok && b.ban(token) == "" {
				dst[i] = float32(b.penalize(token, s.logProb(token)))
			} else if ok {
				dst[i] = logits.Impossible
			}
		}
	}
	history := r.NoRepeat > 0 || r.RepetitionPenalty != 1
	if b.masked && s.sparse || history && len(b.tokens) >= len(dst) {
		for i := range dst {
			correct(s.token(i))
		}
		return
	}
	if b.masked {
		logits.ApplyMask(dst, b.mask)
	}
	correct(r.EOS...)
	correct(s.apart...)
	correct(r.BannedFirst...)
	for token := range r.banned {
		correct(token)
	}
	for token := range r.biases {
		correct(token)
	}
	if r.NoCopy > 0 {
		correct(r.Source...)
	}
	if history {
		correct(b.tokens...)
	}
}
