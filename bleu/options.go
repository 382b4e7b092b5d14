package bleu

import (
	"cmp"
	"fmt"
)

// A Tokenizer is one of SacreBLEU's ways of splitting text into words.
type Tokenizer int

// The tokenizers. Scores under different ones cannot be compared.
const (
	Tokenize13a  Tokenizer = iota // splits off ASCII punctuation, as WMT's mteval-v13a does
	TokenizeIntl                  // splits off Unicode punctuation and symbols
	TokenizeZh                    // takes Chinese a character at a time
	TokenizeChar                  // takes everything a character at a time
	TokenizeNone                  // splits at white space alone
)

var tokenizerNames = [...]string{"13a", "intl", "zh", "char", "none"}

// String returns SacreBLEU's name for t.
func (t Tokenizer) String() string {
	if t < Tokenize13a || t > TokenizeNone {
		return fmt.Sprintf("Tokenizer(%d)", int(t))
	}
	return tokenizerNames[t]
}

// Smoothing says what becomes of an n-gram order without a match, which would
// make BLEU 0 (Chen and Cherry, 2014).
type Smoothing int

// The smoothing methods.
const (
	SmoothExp   Smoothing = iota // the kth such order counts as 1/2^k of a match
	SmoothFloor                  // it counts as SmoothValue matches, by default 0.1
	SmoothAddK                   // every order above 1 gains SmoothValue matches, by default 1
	SmoothNone                   // BLEU is 0
)

var smoothingNames = [...]string{"exp", "floor", "add-k", "none"}

// String returns SacreBLEU's name for s.
func (s Smoothing) String() string {
	if s < SmoothExp || s > SmoothNone {
		return fmt.Sprintf("Smoothing(%d)", int(s))
	}
	return smoothingNames[s]
}

// Options are the settings of a Scorer. The zero value gives SacreBLEU's defaults.
type Options struct {
	Tokenizer   Tokenizer
	Lowercase   bool
	Order       int // of the longest n-gram, from 1 to 4; 0 means 4
	Smoothing   Smoothing
	SmoothValue float64 // up to 1 for SmoothFloor, and 1000 for SmoothAddK; 0 means the default
}

const maxOrder = 4

// resolve returns o with its defaults filled in, or says what is wrong with it.
func (o Options) resolve() (Options, error) {
	o.Order = cmp.Or(o.Order, maxOrder)
	maxValue := 0.0
	switch o.Smoothing {
	case SmoothFloor:
		o.SmoothValue = cmp.Or(o.SmoothValue, 0.1)
		maxValue = 1
	case SmoothAddK:
		o.SmoothValue = cmp.Or(o.SmoothValue, 1)
		maxValue = 1000
	}
	switch {
	case o.Tokenizer < Tokenize13a || o.Tokenizer > TokenizeNone:
		return o, fmt.Errorf("unknown %v: want one of %v", o.Tokenizer, tokenizerNames)
	case o.Smoothing < SmoothExp || o.Smoothing > SmoothNone:
		return o, fmt.Errorf("unknown %v: want one of %v", o.Smoothing, smoothingNames)
	case o.Order < 1 || o.Order > maxOrder:
		return o, fmt.Errorf("n-gram order %d: want 1 to %d", o.Order, maxOrder)
	case o.SmoothValue != 0 && maxValue == 0:
		return o, fmt.Errorf("smoothing %v takes no value: want floor or add-k", o.Smoothing)
	case !(o.SmoothValue >= 0 && o.SmoothValue <= maxValue):
		return o, fmt.Errorf("smoothing value %v: want a positive number up to %v", o.SmoothValue, maxValue)
	}
	return o, nil
}
