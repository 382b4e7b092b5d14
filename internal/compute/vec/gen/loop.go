package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// function starts a copy of the plain loop called name+"Plain".
func function(name, signature string) {
	TEXT(name+suffix, NOSPLIT, signature)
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
	v := vector()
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

// maskAddress points at 16 lanes of which the first n are set, for n in [0, 16].
func maskAddress(n Op) Mem {
	const setBytes = 64
	if ones.Symbol.Name == "" {
		ones = GLOBL("masks", RODATA|NOPTR)
		for at := 0; at < setBytes; at += 8 {
			DATA(at, U64(math.MaxUint64))
		}
		DATA(2*setBytes-8, U64(0))
	}
	table, back := GP64(), GP64()
	LEAQ(ones.Offset(setBytes), table)
	MOVQ(n, back)
	NEGQ(back)
	LEAQ(Mem{Base: table, Index: back, Scale: 4}, table)
	return Mem{Base: table}
}

// firstLanes returns the mask of a vector's first n lanes.
func firstLanes(n Register) Register {
	v := copyOf(maskAddress(n))
	if !wide {
		return v
	}
	k := K()
	VPMOVD2M(v, k)
	return k
}

// op3 returns "a op b" in a new register. Only b may be in memory.
func op3(instruction func(...Op), a, b Op) VecVirtual {
	v := vector()
	instruction(b, a, v)
	return v
}

// copyOf returns x in a new register.
func copyOf(x Op) VecVirtual {
	v := vector()
	VMOVUPS(x, v)
	return v
}

func zero() VecVirtual {
	v := vector()
	VXORPS(v, v, v)
	return v
}

// cursor is the vector of elements that a loop's body is working on.
type cursor struct {
	copy  int // which of the unrolled copies of the body this is
	index Register
	mask  Register // set only for the last, partial vector
}

func (c cursor) at(slice Register) Mem {
	return Mem{Base: slice, Index: c.index, Scale: 4, Disp: c.copy * vectorBytes}
}

// load reads the vector, with zeros past the slice's end.
func (c cursor) load(slice Register) VecVirtual {
	if c.mask == nil {
		return copyOf(c.at(slice))
	}
	v := vector()
	if wide {
		VMOVUPS_Z(c.at(slice), c.mask, v)
	} else {
		VMASKMOVPS(c.at(slice), c.mask, v)
	}
	return v
}

func (c cursor) store(slice Register, v VecVirtual) {
	switch {
	case c.mask == nil:
		VMOVUPS(v, c.at(slice))
	case wide:
		VMOVUPS(v, c.mask, c.at(slice))
	default:
		VMASKMOVPS(v, c.mask, c.at(slice))
	}
}

// pad replaces the lanes of v that lie past the end by filler.
func (c cursor) pad(v VecVirtual, filler float64) VecVirtual {
	switch {
	case c.mask == nil:
	case wide:
		VBLENDMPS(v, copyOf(constant(filler)), c.mask, v)
	default:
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
	body(cursor{index: index, mask: firstLanes(n)})
	Label("done")
}

// halved combines the halves of v with an instruction such as VADDPS.
func halved(combine func(...Op), v VecVirtual) VecVirtual {
	half := halfVector()
	if wide {
		VEXTRACTF64X4(U8(1), v, half)
	} else {
		VEXTRACTF128(U8(1), v, half)
	}
	combine(half, lowHalf(v), half)
	return half
}

// narrowed combines the parts of v until they fit in 128 bits.
func narrowed(combine func(...Op), v VecVirtual) Register {
	v = halved(combine, v)
	if wide {
		upper := XMM()
		VEXTRACTF128(U8(1), v, upper)
		combine(upper, v.AsX(), v.AsX())
	}
	return v.AsX()
}

// fold combines all lanes of the vectors.
func fold(combine func(...Op), vectors ...VecVirtual) Register {
	for _, v := range vectors[1:] {
		combine(v, vectors[0], vectors[0])
	}
	low, other := narrowed(combine, vectors[0]), XMM()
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
