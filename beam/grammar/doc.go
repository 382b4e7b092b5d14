// Package grammar makes a search write only text that matches a regular
// expression, or JSON that is valid under a schema. It works with any
// [beam.Scorer] whose tokens' bytes are known.
//
// Build a [Vocabulary] once for each model, compile a [Grammar] against it with
// [Regexp] or [Schema], and put [Grammar.Constraint] in the search's options.
// A token is allowed only if the text can still be completed after it within
// MaxLen, and an end token only where the text is complete. So every hypothesis
// that a search returns is valid, and none reaches a dead end.
//
// Patterns, strings and numbers become automata over bytes, and nesting is a stack
// that hypotheses share. The tokens that stay within an automaton are found by one
// walk of a trie for each of its states, and kept. Lengths are counted beside the
// automaton. The cost of a step does not grow with the length of the output.
//
// A keyword that cannot be enforced is refused by name. So is a pattern above
// 32 KiB, a schema above 1 MiB or 200 levels, an automaton above 50,000 states, and
// whatever would take more than a fixed number of steps to compile.
package grammar
