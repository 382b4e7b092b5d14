// Gen writes package vec's AVX2 assembly. It is a module of its own so that
// users of the library never download avo.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!purego")
	arithmetic()
	reductions()
	adam()
	activations()
	products()
	quantize()
	gathers()
	rows()
	Generate()
}
