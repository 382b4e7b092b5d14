package main

import (
	"time"

	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/beam/grammar"
)

// A schemaCase is a schema, and instances as tokens that end with the end token.
type schemaCase struct {
	Schema    string
	Instances [][]int
}

// An outcome is what an engine made of a schemaCase.
type outcome struct {
	Error    string    `json:"error"`
	Compile  float64   `json:"compile"` // seconds
	Accepted []bool    `json:"accepted"`
	Masks    []float64 `json:"masks"` // seconds for each, with the step that follows it
}

// timeMasks compiles each schema anew, and follows its instances for as long as the masks allow.
// MaxLen exceeds the length of each by spare.
func timeMasks(v *grammar.Vocabulary, cases []schemaCase, spare int) (outcomes []outcome) {
	for _, c := range cases {
		began := time.Now()
		g, err := grammar.Schema(v, []byte(c.Schema))
		o := outcome{Compile: time.Since(began).Seconds(), Accepted: []bool{}, Masks: []float64{}}
		if err != nil {
			o.Error, c.Instances = err.Error(), nil
		}
		for _, tokens := range c.Instances {
			o.Accepted = append(o.Accepted, o.follow(g.Constraint(), tokens, len(tokens)+spare))
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

var mask []uint64

func (o *outcome) follow(state beam.Constraint, tokens []int, room int) bool {
	for i, token := range tokens {
		began := time.Now()
		mask = state.Mask(mask[:0], room-i)
		allowed := mask[token/64]>>(token%64)&1 != 0
		if allowed && i < len(tokens)-1 {
			state = state.Next(token)
		}
		o.Masks = append(o.Masks, time.Since(began).Seconds())
		if !allowed {
			return false
		}
	}
	return true
}
