// Package smoothing is the arithmetic of label smoothing: its training targets
// and loss, and what it does to a model's output.
//
// Equation numbers refer to Liang, Wang and Cao, "The Implicit Length Bias of
// Label Smoothing on Beam Search Decoding". Logarithms are natural.
package smoothing

import (
	"fmt"

	"github.com/plumb/plumb/internal/compute/vec"
)

// A Scheme says how much of a label's probability is spread, and over what.
// The zero value does no smoothing.
type Scheme struct {
	// Alpha is the share that is spread, in [0, 1). 0.1 is usual.
	Alpha float64
	// WrongOnly spreads it over the V-1 wrong tokens, as fairseq does. The
	// default spreads it over all V, as the paper, PyTorch and Marian do.
	WrongOnly bool
}

// Floor returns the least probability that a smoothed distribution over vocab
// tokens gives any token: Alpha/V, or Alpha/(V-1) with WrongOnly.
func (s Scheme) Floor(vocab int) float64 {
	if s.WrongOnly {
		vocab--
	}
	return s.Alpha / float64(vocab)
}

// kept returns the weight of the true distribution in the smoothed one.
func (s Scheme) kept(vocab int) float64 { return 1 - s.Floor(vocab)*float64(vocab) }

// check reports a scheme that does not smooth a vocabulary of this size, or
// smooths it so much that the label no longer stands out.
func (s Scheme) check(vocab int) error {
	switch {
	case !(s.Alpha >= 0 && s.Alpha < 1):
		return fmt.Errorf("smoothing: alpha is %v, want at least 0 and below 1", s.Alpha)
	case vocab < 2:
		return fmt.Errorf("smoothing: the vocabulary has %d tokens, want at least 2", vocab)
	case s.kept(vocab) <= 0:
		return fmt.Errorf("smoothing: alpha %v leaves the label no likelier than the %d wrong tokens", s.Alpha, vocab-1)
	}
	return nil
}

func (s Scheme) checkLabel(vocab, label int) error {
	if label < 0 || label >= vocab {
		return fmt.Errorf("smoothing: label %d is outside the vocabulary of %d tokens", label, vocab)
	}
	return s.check(vocab)
}

// Targets fills dst, one value a token, with the smoothed form of a hard label
// (Eq. 1).
func (s Scheme) Targets(dst []float32, label int) error {
	if err := s.checkLabel(len(dst), label); err != nil {
		return err
	}
	floor := s.Floor(len(dst))
	for i := range dst {
		dst[i] = float32(floor)
	}
	dst[label] = float32(floor + s.kept(len(dst)))
	return nil
}

// Loss returns the cross-entropy between the smoothed label and the softmax of
// logits, and writes its gradient with respect to the logits to grad. grad may
// be logits itself; otherwise it must be as long. Loss does not allocate.
func (s Scheme) Loss(grad, logits []float32, label int) (float64, error) {
	vocab := len(logits)
	if err := s.checkLabel(vocab, label); err != nil {
		return 0, err
	}
	if len(grad) != vocab {
		return 0, fmt.Errorf("smoothing: the gradient has %d values and the logits %d", len(grad), vocab)
	}
	floor, kept := s.Floor(vocab), s.kept(vocab)
	expected := kept*float64(logits[label]) + floor*float64(vec.Sum(logits))
	logSum := vec.Softmax(grad, logits)
	vec.Affine(grad, grad, 1, -float32(floor))
	grad[label] -= float32(kept)
	return float64(logSum) - expected, nil
}
