// Gen writes package vec's amd64 assembly, for AVX2 or with -wide for AVX-512.
// It is a module of its own so that users of the library never download avo.
package main

import (
	"flag"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/reg"
)

// The instruction set that is being written for.
var (
	wide        bool
	suffix      = "AVX2"
	vector      = YMM
	halfVector  = XMM
	lanes       = 8
	vectorBytes = 32
)

// lowHalf is the first half of v.
func lowHalf(v VecVirtual) Register {
	if wide {
		return v.AsY()
	}
	return v.AsX()
}

func main() {
	flag.BoolVar(&wide, "wide", false, "write AVX-512")
	flag.Parse()
	ConstraintExpr("!purego")
	if wide {
		suffix = "AVX512"
		vector, halfVector = ZMM, YMM
		lanes, vectorBytes = 16, 64
	} else {
		// These are bound by memory or rarely run, and serve processors with AVX-512 too.
		arithmetic()
		gradients()
		reductions()
		adam()
		prefetch()
		searches()
	}
	activations()
	quantize()
	products()
	gathers()
	rows()
	Generate()
}
