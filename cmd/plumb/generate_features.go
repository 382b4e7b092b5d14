package main

import "context"

// featureFlags are generate's flags for what goes beyond plain beam search.
type featureFlags struct {
	nBest int
}

func (e *env) featureFlags() *featureFlags {
	f := new(featureFlags)
	e.flags.IntVar(&f.nBest, "n-best", 1, "print the best `n` outputs of each input, a line each")
	return f
}

// apply changes g, which already has the model and the other flags' settings.
func (f *featureFlags) apply(_ context.Context, _ *env, g *generator) error {
	if f.nBest < 1 || f.nBest > g.options.Width {
		return usagef("-n-best is %d, want 1 to the width, %d", f.nBest, g.options.Width)
	}
	g.options.NBest = f.nBest
	return nil
}
