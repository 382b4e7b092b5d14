package main

import (
	"context"
	"strings"
	"testing"

	"github.com/plumb/plumb/rouge"
)

func TestAFlagGivenTwiceIsNotDroppedInSilence(t *testing.T) {
	set := commandSet{{name: "toy", run: func(_ context.Context, e *env, args []string) error {
		e.jsonFlag()
		e.flags.Int("width", 0, "a number")
		e.flags.Func("rule", "a rule", func(string) error { return nil })
		e.flags.Func("ban", "a word; repeatable", func(string) error { return nil })
		_, err := e.parse(args)
		return err
	}}}
	for args, want := range map[string]string{
		"-width 4 -json --width=8":         `-width takes one value, so "4" is ignored in favour of "8"`,
		"-rule a -rule b":                  `-rule takes one value, so "a" is ignored`,
		"-json -json=false":                `"true" is ignored in favour of "false"`,
		"-width 4 -width 4 -json -json":    "",
		"-ban a -ban b":                    "",
		"-ban -width -width 2 -- -width 3": "",
	} {
		run := runSet(t, set, "", strings.Fields("toy "+args)...)
		if run.succeeds(t); !strings.Contains(run.stderr, want) || (want == "") != (run.stderr == "") {
			t.Errorf("%s: got %q on standard error, want %q", args, run.stderr, want)
		}
	}
}

// FuzzFlagValues covers the flags that have a syntax of their own.
func FuzzFlagValues(f *testing.F) {
	for _, seed := range []string{"auto", " 0.1/V", "3e-5", "search=0.1,end=0.01", "rouge1,rougeLsum", "rougeSU4, rougeW"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if d, err := parseDelta(value); err == nil && !(d.number >= 0 && (d.number < 1 || d.perVocab)) {
			t.Errorf("-delta %q is %+v", value, d)
		}
		var o rouge.Options
		if _, err := parseRougeMetrics(&o, value); err == nil {
			if scorer, err := rouge.New(o); err == nil {
				scorer.Score("a b c", "a c")
			}
		}
	})
}
