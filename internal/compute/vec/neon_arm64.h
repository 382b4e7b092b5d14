// The NEON instructions that the kernels compute with. Go's assembler lacks most
// of them, so they are encoded here, and take a register as its number: v3 is the
// register that the assembler's own instructions call V3 or F3.
//
// Operands are in Go's order, the destination last, and are four float32 lanes
// unless a comment says otherwise.

#define v0 0
#define v1 1
#define v2 2
#define v3 3
#define v4 4
#define v5 5
#define v6 6
#define v7 7
#define v8 8
#define v9 9
#define v10 10
#define v11 11
#define v12 12
#define v13 13
#define v14 14
#define v15 15
#define v16 16
#define v17 17
#define v18 18
#define v19 19
#define v20 20
#define v21 21
#define v22 22
#define v23 23
#define v24 24
#define v25 25
#define v26 26
#define v27 27
#define v28 28
#define v29 29
#define v30 30
#define v31 31

#define ENCODE(opcode, m, n, d) WORD $((opcode) | (m)<<16 | (n)<<5 | (d))

#define MOV(n, d)        ENCODE(0x4ea01c00, n, n, d) // d = n
#define ZERO(d)          ENCODE(0x6e201c00, d, d, d) // d = 0
#define MASK(m, n, d)    ENCODE(0x4e201c00, m, n, d) // d = n & m
#define UNMASK(m, n, d)  ENCODE(0x4e601c00, m, n, d) // d = n &^ m
#define EITHER(m, n, d)  ENCODE(0x4ea01c00, m, n, d) // d = n | m
#define UNLESS(m, n, d)  ENCODE(0x6ee01c00, m, n, d) // d = n where m is zero
#define SPREAD(d)        ENCODE(0x4e040400, 0, d, d) // every lane of d = d[0]
#define SHL(by, n, d)    ENCODE(0x4f205400, by, n, d) // d = n << by
#define SHR(by, n, d)    ENCODE(0x4f200400, 32-(by), n, d) // d = n >> by, on int32
#define ISUB(m, n, d)    ENCODE(0x6ea08400, m, n, d) // d = n - m, on int32

#define FADD(m, n, d)    ENCODE(0x4e20d400, m, n, d) // d = n + m
#define FSUB(m, n, d)    ENCODE(0x4ea0d400, m, n, d) // d = n - m
#define FMUL(m, n, d)    ENCODE(0x6e20dc00, m, n, d) // d = n * m
#define FDIV(m, n, d)    ENCODE(0x6e20fc00, m, n, d) // d = n / m
#define FMLA(m, n, d)    ENCODE(0x4e20cc00, m, n, d) // d += n * m
#define FMLS(m, n, d)    ENCODE(0x4ea0cc00, m, n, d) // d -= n * m
#define FMLA0(m, n, d)   ENCODE(0x4f801000, m, n, d) // d += n * m[0]
#define FABS(n, d)       ENCODE(0x4ea0f800, 0, n, d) // d = |n|
#define FNEG(n, d)       ENCODE(0x6ea0f800, 0, n, d) // d = -n
#define FSQRT(n, d)      ENCODE(0x6ea1f800, 0, n, d) // d = √n

#define FMIN(m, n, d)    ENCODE(0x4ea0f400, m, n, d) // d = min(n, m), NaN if either is
#define FMAX(m, n, d)    ENCODE(0x4e20f400, m, n, d) // d = max(n, m), NaN if either is
#define FMAXNM(m, n, d)  ENCODE(0x4e20c400, m, n, d) // d = max(n, m), passing over NaN
#define FCMEQ(m, n, d)   ENCODE(0x4e20e400, m, n, d) // d = all ones where n == m
#define FCMGT(m, n, d)   ENCODE(0x6ea0e400, m, n, d) // d = all ones where n > m
#define FACGT(m, n, d)   ENCODE(0x6ea0ec00, m, n, d) // d = all ones where |n| > |m|

#define FADDP(m, n, d)   ENCODE(0x6e20d400, m, n, d) // d = the sums of n's pairs, then of m's
#define FMAXV(n, d)      ENCODE(0x6e30f800, 0, n, d) // d[0] = FMAX over n's lanes
#define FMAXNMV(n, d)    ENCODE(0x6e30c800, 0, n, d) // d[0] = FMAXNM over n's lanes
#define UMAXV(n, d)      ENCODE(0x6eb0a800, 0, n, d) // d[0] = the largest of n's uint32

#define WIDEN(n, d)      ENCODE(0x0e617800, 0, n, d) // the low two float32 to float64
#define WIDEN2(n, d)     ENCODE(0x4e617800, 0, n, d) // the high two
#define FADD64(m, n, d)  ENCODE(0x4e60d400, m, n, d) // FADD on two float64
#define FADDP64(m, n, d) ENCODE(0x6e60d400, m, n, d) // FADDP on two float64

#define FCVTNS(n, d)     ENCODE(0x4e21a800, 0, n, d) // to int32, ties to even
#define SCVTF(n, d)      ENCODE(0x4e21d800, 0, n, d) // from int32
#define SQXTN(n, d)      ENCODE(0x0e614800, 0, n, d) // int32 to int16, saturating
#define FCVTL(n, d)      ENCODE(0x0e217800, 0, n, d) // from the low four float16
#define FCVTL2(n, d)     ENCODE(0x4e217800, 0, n, d) // from the high four

#define SQXTN2(n, d)     ENCODE(0x4e614800, 0, n, d) // SQXTN, into the high half
#define SQXTN8(n, d)     ENCODE(0x0e214800, 0, n, d) // int16 to int8, saturating
#define SQXTN8_2(n, d)   ENCODE(0x4e214800, 0, n, d) // the same, into the high half
#define FLIP(m, n, d)    ENCODE(0x6e201c00, m, n, d) // d = n ^ m
#define IADDP(m, n, d)   ENCODE(0x4ea0bc00, m, n, d) // FADDP on int32
#define SADDLP(n, d)     ENCODE(0x4e602800, 0, n, d) // d's int32 = the sums of n's pairs of int16

// d's eight int16 += the products of the low (SMLAL) or high (SMLAL2) eight int8 of n and m.
#define SMLAL(m, n, d)  ENCODE(0x0e208000, m, n, d)
#define SMLAL2(m, n, d) ENCODE(0x4e208000, m, n, d)

// Each of d's four int32 += the inner product of its four int8 in n with those of m[i].
#define SDOT(m, i, n, d) ENCODE(0x4f80e000 | ((i)&1)<<21 | ((i)>>1)<<11, m, n, d)

#define NEGATIVE_INFINITY 0xff800000

// MULADD sets d = n*m + a. The register d is neither n nor m.
#define MULADD(m, n, a, d) MOV(a, d); FMLA(m, n, d)

// SUM_LANES leaves the sum of n's lanes in its first.
#define SUM_LANES(n) FADDP(n, n, n); FADDP(n, n, n)

// The loops below run STEP(MOVE, SIZE) over the number of elements in COUNT. A
// step loads and stores with MOVE and advances its pointers by SIZE bytes, so the
// same text serves for a whole vector and for a single element. A single element
// is loaded into the first lane, with zeros in the others.
#define COUNT R9

#define EACH_VECTOR(STEP) \
	B   vectorTest;  \
vector:                  \
	STEP(FMOVQ, 16); \
	SUB $4, COUNT;   \
vectorTest:              \
	CMP $4, COUNT;   \
	BGE vector

#define EACH_LEFT_OVER(STEP) \
	B   singleTest; \
single:                 \
	STEP(FMOVS, 4); \
	SUB $1, COUNT;  \
singleTest:             \
	CBNZ COUNT, single

#define EACH(STEP) EACH_VECTOR(STEP); EACH_LEFT_OVER(STEP)

// EACH_BLOCK runs BLOCK, which takes sixteen elements, while that many are left.
#define EACH_BLOCK(BLOCK) \
	B   blockTest;  \
block:                  \
	BLOCK;          \
	SUB $16, COUNT; \
blockTest:              \
	CMP $16, COUNT; \
	BGE block

// UNARY is a step that stores at R0 what OP leaves in v0, given R1's elements in v1.
#define UNARY(MOVE, SIZE, OP) MOVE.P SIZE(R1), F1; OP; MOVE.P F0, SIZE(R0)

// BINARY is UNARY with R2's elements in v2.
#define BINARY(MOVE, SIZE, OP) MOVE.P SIZE(R2), F2; UNARY(MOVE, SIZE, OP)
