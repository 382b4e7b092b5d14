// Package repocheck tests the repository as a whole: that imports run downward, that the manual is short and true to
// the code, that what a release's manual showed still works, and that the module installs from outside the checkout.
//
// The manual is README.md, CONTRIBUTING.md, CHANGELOG.md and the pages of docs/. Its links must lead somewhere. But
// for the changelog, which may name what is gone, its snippets must compile and its names and flags must exist.
//
// # Snippets
//
// A go block is a whole file, some declarations, or some statements. Statements are placed in a function that has ctx
// and returns an error. Imports may be left out, and a page's earlier declarations stay in scope. Any other name is
// declared on the line above the block:
//
//	<!-- given: scorer beam.Scorer, prompt []int -->
//
// # Names and flags
//
// In back quotes, beam.Options.Width, Options.Width and Width must each be found in a public package, and -width in
// the help of some command. After "plumb generate", in back quotes or in a shell block, a flag must be that
// command's. CONTRIBUTING.md may name internal packages too. A page lists the words that only look like ours:
//
//	<!-- foreign: LlamaForCausalLM -race -->
//
// # Flags of these tests
//
// With -adapters, the modules of adapter/ are compiled too, which needs their dependencies and a C compiler. Without
// it, what the manual says of them is not checked. With -install, the last commit is installed as a user would, and
// each block of the README that is given nothing is run. With -cross, the module is type-checked for other systems.
package repocheck
