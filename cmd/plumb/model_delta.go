package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A deltaValue is the rectifier's threshold as a user writes it: a number, a
// multiple of 1/V such as 0.1/V, or auto. Its pointer is a [flag.Value].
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

// of returns the threshold for a vocabulary of that size, or 0 for auto.
func (d *deltaValue) of(vocab int) float64 {
	if d.perVocab {
		return d.number / float64(vocab)
	}
	return d.number
}

func (d *deltaValue) Set(text string) (err error) {
	*d, err = parseDelta(text)
	return err
}

func (d *deltaValue) String() string {
	text := strconv.FormatFloat(d.number, 'g', -1, 64)
	switch {
	case d.auto:
		return "auto"
	case d.perVocab:
		return text + "/V"
	}
	return text
}
