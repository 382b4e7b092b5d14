package logits

import "math"

// A Tail is what a partial row leaves out, on the scale of the probabilities that
// it lists. The zero value is that of a whole row.
type Tail struct {
	Mass  float64 // of all the unlisted tokens
	Top   float64 // the most that one of them can have
	Count int
}

// TailOf returns the Tail of the log-probabilities of a vocabulary's likeliest tokens.
func TailOf(logProbs []float32, vocab int) Tail {
	tail := Tail{Mass: 1, Top: 1, Count: vocab}
	for _, logProb := range logProbs {
		if logProb != Impossible {
			p := math.Exp(float64(logProb))
			tail = Tail{tail.Mass - p, min(tail.Top, p), tail.Count - 1}
		}
	}
	if tail.Count == 0 || !(tail.Mass > 0) {
		return Tail{Count: tail.Count}
	}
	tail.Top = min(tail.Top, tail.Mass)
	return tail
}

// excess returns the least and the most that the unlisted tokens can have above
// delta: with their mass spread evenly, and heaped on as few as can hold it. An
// unlisted end token may lose extra on top.
func (t Tail) excess(delta, extra float64) (low, high float64) {
	if t.Top <= delta {
		return 0, 0
	}
	high = t.Mass * (1 - delta/t.Top)
	return min(high, max(0, t.Mass-delta*float64(t.Count)-extra)), high
}

// Include makes a row that has just been normalised share its probability with a Tail.
func (r *Row) Include(tail Tail) {
	r.tail = tail
	if tail.Mass > 0 && !r.Dead() {
		listed, unlisted := r.peak+r.logSum, math.Log(tail.Mass)
		whole := LogAdd(listed, unlisted)
		r.logSum = whole - r.peak
		r.tail.Mass, r.tail.Top = tail.Mass/math.Exp(whole), tail.Top/math.Exp(whole)
	}
}

// Tail returns what the row leaves out, beside the log-probabilities that it now gives.
func (r *Row) Tail() Tail {
	if !r.rectified {
		return r.tail
	}
	mass := math.Exp(r.logMass)
	return Tail{r.unlisted / mass, max(0, r.tail.Top-r.delta) / mass, r.tail.Count}
}

// Spread shares the Tail evenly among the unlisted tokens of the row's
// probabilities, for code that takes only whole rows. Gather must follow.
func (r *Row) Spread(probs []float32) {
	if r.tail.Mass == 0 {
		return
	}
	unlisted := 0
	for _, x := range r.values {
		if x == Impossible {
			unlisted++
		}
	}
	for i, x := range r.values {
		if x == Impossible {
			probs[i] = float32(r.tail.Mass / float64(unlisted))
		}
	}
}

// Gather takes the unlisted tokens out of probs again, and makes them the Tail.
func (r *Row) Gather(probs []float32) {
	if r.tail.Mass == 0 {
		return
	}
	r.tail.Mass, r.tail.Top = 0, 1
	for i, x := range r.values {
		if x == Impossible {
			r.tail.Mass += float64(probs[i])
			probs[i] = 0
		} else {
			r.tail.Top = min(r.tail.Top, float64(probs[i]))
		}
	}
}

// LogAdd returns the logarithm of a sum, given those of its terms.
func LogAdd(a, b float64) float64 {
	if math.IsInf(min(a, b), -1) {
		return max(a, b)
	}
	return max(a, b) + math.Log1p(math.Exp(-math.Abs(a-b)))
}
