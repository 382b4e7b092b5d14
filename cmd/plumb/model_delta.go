package main

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/debias"
)

// A deltaValue is the rectifier's threshold as a user writes it: a number, a
// multiple of 1/V such as 0.1/V, or auto.
type deltaValue struct {
	number   float64
	perVocab bool
	auto     bool
}

func parseDelta(text string) (deltaValue, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == "auto" {
		return deltaValue{auto: true}, nil
	}
	digits, perVocab := strings.CutSuffix(text, "/v")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil || !(number >= 0) || math.IsInf(number, 0) || !perVocab && number >= 1 {
		return deltaValue{}, errors.New("want a number from 0 to below 1 such as 3e-5, a multiple of 1/V such as 0.1/V, or auto")
	}
	return deltaValue{number: number, perVocab: perVocab}, nil
}

// deltaOption returns the option for a value of -delta, which may also be a setting that was fitted earlier.
func deltaOption(text string) (option plumb.Option, auto bool, err error) {
	d, err := parseDelta(text)
	var fitted debias.Setting
	switch {
	case err != nil && strings.Contains(text, "="):
		err = fitted.UnmarshalText([]byte(text))
		return plumb.FittedDelta(fitted), false, err
	case d.auto:
		return plumb.AutoDelta(), true, nil
	case d.perVocab:
		return plumb.DeltaPerVocab(d.number), false, nil
	}
	return plumb.Delta(d.number), false, err
}
