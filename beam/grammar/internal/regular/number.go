package regular

import (
	"cmp"
	"math/big"
	"strings"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// The spellings of numbers. Exponents are short, so that every number is a finite float64.
var (
	Number  = builtin(`-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d\d?)?`)
	Decimal = builtin(`-?(?:0|[1-9]\d*)(?:\.\d+)?`)
	Integer = builtin(`0|-?[1-9]\d*`)
)

// DecimalText writes x, which must have a finite decimal expansion, in full.
func DecimalText(x *big.Rat) string {
	digits, _ := x.FloatPrec()
	return x.FloatString(digits)
}

// spell builds an automaton over the characters of numbers. It need only be
// right about what Number accepts. step reports whether c may come next.
func spell[K comparable](b *refusal.Budget, step func(key K, c byte) (K, bool), accept func(key K) bool) *DFA {
	var start K
	return explore(b, start, func(key K, edge func(lo, hi rune, to K)) bool {
		for _, c := range "+-.0123456789Ee" {
			if to, ok := step(key, byte(c)); ok {
				edge(c, c, to)
			}
		}
		return accept(key)
	})
}

// A comparison is how far a number has been compared with a bound, by magnitude.
type comparison struct {
	negative, nonzero  bool
	fraction, exponent bool // the part that is being read
	digits             int  // read of that part, counted while they matter
	order              int  // of the digits so far
}

// Compare returns an automaton that accepts a number x if keep(x.Cmp(bound)).
// Unless bound is 0, it accepts no exponent.
func Compare(b *refusal.Budget, bound *big.Rat, keep func(order int) bool) *DFA {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(DecimalText(bound), "-"), ".")
	endWhole := func(s comparison) comparison {
		if !s.fraction {
			s.order, s.digits, s.fraction = cmp.Or(cmp.Compare(s.digits, len(whole)), s.order), 0, true
		}
		return s
	}
	step := func(s comparison, c byte) (comparison, bool) {
		switch {
		case s.exponent:
		case c == 'e' || c == 'E':
			s.exponent = true
			return s, bound.Sign() == 0
		case c == '-' || c == '+':
			return comparison{negative: true}, c == '-' && s == comparison{}
		case c == '.':
			return endWhole(s), !s.fraction
		case !s.fraction && s.digits >= len(whole):
			s.digits, s.order, s.nonzero = len(whole)+1, 0, true
		case !s.fraction:
			s.order = cmp.Or(s.order, cmp.Compare(c, whole[s.digits]))
			s.digits++
			s.nonzero = s.nonzero || c != '0'
		case s.order == 0 && s.digits < len(fraction):
			s.order, s.digits, s.nonzero = cmp.Compare(c, fraction[s.digits]), s.digits+1, s.nonzero || c != '0'
		default:
			s.order, s.nonzero = cmp.Or(s.order, cmp.Compare(c, '0')), s.nonzero || c != '0'
		}
		if s.fraction && s.order != 0 {
			s.digits = 0
		}
		return s, true
	}
	return spell(b, step, func(s comparison) bool {
		s = endWhole(s)
		if s.order == 0 && s.digits < len(fraction) {
			s.order = -1
		}
		sign := 0
		if s.nonzero {
			sign = 1
		}
		if s.negative {
			sign = -sign
		}
		return keep(cmp.Or(cmp.Compare(sign, bound.Sign()), sign*s.order))
	})
}

// Multiples returns an automaton that accepts the multiples of unit, which is
// positive, where they have no exponent.
func Multiples(b *refusal.Budget, unit *big.Rat) *DFA {
	// The unit is modulus / 10^places.
	whole, fraction, _ := strings.Cut(DecimalText(unit), ".")
	scaled, _ := new(big.Int).SetString(whole+fraction, 10)
	if scaled.Cmp(big.NewInt(MaxStates)) > 0 {
		b.Fail(refusal.Because(refusal.ErrTooLarge, "an automaton has more than %d states", MaxStates))
		return &DFA{}
	}
	modulus, places := int(scaled.Int64()), len(fraction)
	type division struct {
		remainder, places int
		fraction          bool
	}
	step := func(s division, c byte) (division, bool) {
		switch {
		case c == '-':
			return s, s == division{}
		case c == '.':
			return division{s.remainder, 0, true}, !s.fraction
		case c < '0' || c > '9':
			return s, false
		case s.fraction && s.places == places:
			return s, c == '0'
		case s.fraction:
			s.places++
		}
		s.remainder = (s.remainder*10 + int(c-'0')) % modulus
		return s, true
	}
	return spell(b, step, func(s division) bool {
		for ; s.places < places; s.places++ {
			s.remainder = s.remainder * 10 % modulus
		}
		return s.remainder == 0
	})
}
