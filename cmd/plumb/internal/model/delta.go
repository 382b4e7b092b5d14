package model

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/debias"
)

// A Delta is the rectifier's threshold as a user writes it: a number, a multiple
// of 1/V such as 0.1/V, auto, or a setting that was fitted earlier.
type Delta struct {
	Number   float64
	PerVocab bool // Number is a multiple of 1/V
	Auto     bool
	Fitted   *debias.Setting
}

// ParseDelta reads any of those forms.
func ParseDelta(text string) (Delta, error) {
	if strings.Contains(text, "=") {
		fitted := new(debias.Setting)
		return Delta{Fitted: fitted}, fitted.UnmarshalText([]byte(text))
	}
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "auto" {
		return Delta{Auto: true}, nil
	}
	digits, perVocab := strings.CutSuffix(text, "/v")
	limit := 1.0
	if perVocab {
		limit = math.Inf(1) // the library checks it once V is known
	}
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(number >= 0 && number < limit) {
		return Delta{}, errors.New(
			"want a number from 0 to below 1 such as 3e-5, a multiple of 1/V such as 0.1/V, or auto")
	}
	return Delta{Number: number, PerVocab: perVocab}, nil
}

func (d Delta) option() plumb.Option {
	switch {
	case d.Fitted != nil:
		return plumb.FittedDelta(*d.Fitted)
	case d.Auto:
		return plumb.AutoDelta()
	case d.PerVocab:
		return plumb.DeltaPerVocab(d.Number)
	}
	return plumb.Delta(d.Number)
}
