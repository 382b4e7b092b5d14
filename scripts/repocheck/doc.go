// Package repocheck tests the repository as a whole: which package may import
// which, that the manual's Go snippets compile and its links lead somewhere,
// and that the module can be installed from outside the checkout.
//
// # Snippets
//
// A go block in README.md or docs/ is a whole file, some declarations, or some
// statements. Statements are placed in a function that has ctx and returns an
// error. Imports may be left out, and a page's earlier declarations stay in
// scope. Any other name is declared on the line above the block:
//
//	<!-- given: scorer beam.Scorer, prompt []int -->
//
// The install test also runs each block of the README that is given nothing.
package repocheck
