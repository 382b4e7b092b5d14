package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	lanes       = 8
	vectorBytes = 4 * lanes
)

// function starts the AVX2 copy of the plain loop called name+"Plain".
func function(name, signature string) {
	TEXT(name+"AVX2", NOSPLIT, signature)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func base(slice string) Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) Register { return Load(Param(slice).Len(), GP64()) }

// broadcast copies a float32 parameter to every lane.
func broadcast(param string) VecVirtual {
	v := YMM()
	VBROADCASTSS(address(param), v)
	return v
}

// address is where a scalar parameter lies.
func address(param string) Mem {
	resolved, err := Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

var constants = map[uint32]Mem{}

// bits is a read-only vector with the pattern in every lane.
func bits(pattern uint32) Mem {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = GLOBL(fmt.Sprintf("splat%08x", pattern), RODATA|NOPTR)
		for at := 0; at < vectorBytes; at += 8 {
			DATA(at, U64(uint64(pattern)<<32|uint64(pattern)))
		}
	}
	return constants[pattern]
}

// constant is a read-only vector with x in every lane.
func constant(x float64) Mem { return bits(math.Float32bits(float32(x))) }

// ones is 16 lanes of set bits and 16 of clear ones, from which masks are cut.
var ones Mem

// maskAddress points at two vectors whose first n lanes are set, for n in [0, 16].
func maskAddress(n Op) Mem {
	if ones.Symbol.Name == "" {
		ones = GLOBL("masks", RODATA|NOPTR)
		for at := 0; at < 2*vectorBytes; at += 8 {
			DATA(at, U64(math.MaxUint64))
		}
		DATA(4*vectorBytes-8, U64(0))
	}
	table, back := GP64(), GP64()
	LEAQ(ones.Offset(2*vectorBytes), table)
	MOVQ(n, back)
	NEGQ(back)
	LEAQ(Mem{Base: table, Index: back, Scale: 4}, table)
	return Mem{Base: table}
}

// op3 returns "a op b" in a new register. Only b may be in memory.
func op3(instruction func(...Op), a, b Op) VecVirtual {
	v := YMM()
	instruction(b, a, v)
	return v
}

// copyOf returns x in a new register.
func copyOf(x Op) VecVirtual {
	v := YMM()
	VMOVUPS(x, v)
	return v
}

func zero() VecVirtual {
	v := YMM()
	VXORPS(v, v, v)
	return v
}

// cursor is the vector of elements that a loop's body is working on.
type cursor struct {
	copy  int // which of the unrolled copies of the body this is
	index Register
	mask  VecVirtual // set only for the last, partial vector
}

func (c cursor) at(slice Register) Mem {
	return Mem{Base: slice, Index: c.index, Scale: 4, Disp: c.copy * vectorBytes}
}

// load reads the vector, with zeros past the slice's end.
func (c cursor) load(slice Register) VecVirtual {
	if c.mask == nil {
		return copyOf(c.at(slice))
	}
	v := YMM()
	VMASKMOVPS(c.at(slice), c.mask, v)
	return v
}

func (c cursor) store(slice Register, v VecVirtual) {
	if c.mask == nil {
		VMOVUPS(v, c.at(slice))
	} else {
		VMASKMOVPS(v, c.mask, c.at(slice))
	}
}

// pad replaces the lanes of v that lie past the end by filler.
func (c cursor) pad(v VecVirtual, filler float64) VecVirtual {
	if c.mask != nil {
		VBLENDVPS(c.mask, v, copyOf(constant(filler)), v)
	}
	return v
}

// each runs body over n elements: unroll vectors at a time, then one, then a partial one.
func each(n Register, unroll int, body func(cursor)) {
	index := GP64()
	XORQ(index, index)
	whole := func(name string, copies int) {
		Label(name)
		CMPQ(n, U32(copies*lanes))
		JL(LabelRef(name + "_done"))
		for i := range copies {
			body(cursor{copy: i, index: index})
		}
		ADDQ(U32(copies*lanes), index)
		SUBQ(U32(copies*lanes), n)
		JMP(LabelRef(name))
		Label(name + "_done")
	}
	if unroll > 1 {
		whole("unrolled", unroll)
	}
	whole("single", 1)
	TESTQ(n, n)
	JZ(LabelRef("done"))
	body(cursor{index: index, mask: copyOf(maskAddress(n))})
	Label("done")
}

// fold combines all lanes of the vectors with an instruction such as VADDPS.
func fold(combine func(...Op), vectors ...VecVirtual) Register {
	total, other := vectors[0], XMM()
	for _, v := range vectors[1:] {
		combine(v, total, total)
	}
	low := total.AsX()
	VEXTRACTF128(U8(1), total, other)
	combine(other, low, low)
	VMOVHLPS(low, low, other)
	combine(other, low, low)
	VMOVSHDUP(low, other)
	combine(other, low, low)
	return low
}

func returnFloat(x Register) {
	VZEROUPPER()
	Store(x, ReturnIndex(0))
	RET()
}
