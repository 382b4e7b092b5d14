//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// Every kernel here reads x through R1.
#define LOAD_BLOCK VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]

#define TAKE_PEAKS FMAXNM(v0, v4, v4); FMAXNM(v1, v5, v5); FMAXNM(v2, v6, v6); FMAXNM(v3, v7, v7)
#define FOLD_PEAKS FMAXNM(v5, v4, v4); FMAXNM(v7, v6, v6); FMAXNM(v6, v4, v4); FMAXNMV(v4, v4)

// func wholeBlockMaxNEON(dst, x []float32)
TEXT ·wholeBlockMaxNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	CBZ  COUNT, done

block:
	VLD1.P  64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	LOAD_BLOCK; TAKE_PEAKS
	LOAD_BLOCK; TAKE_PEAKS
	LOAD_BLOCK; TAKE_PEAKS
	FOLD_PEAKS
	FMOVS.P F4, 4(R0)
	SUB     $1, COUNT
	CBNZ    COUNT, block

done:
	RET

// A total adds four terms at a time in float32, and those sums in float64, in v30 and v31.

#define ADD_BLOCK \
	FADD(v1, v0, v0); FADD(v3, v2, v2); FADD(v2, v0, v0); \
	WIDEN2(v0, v1); WIDEN(v0, v0);                        \
	FADD64(v0, v30, v30); FADD64(v1, v31, v31)

#define ADD_SINGLE FCVTSD F0, F0; FADDD F0, F30

// TOTAL leaves in F30 the sum of the terms that BLOCK puts in v0 to v3, and STEP in F0.
#define TOTAL(BLOCK, STEP) \
	ZERO(v30); ZERO(v31);   \
	EACH_BLOCK(BLOCK);      \
	FADD64(v31, v30, v30);  \
	FADDP64(v30, v30, v30); \
	EACH_LEFT_OVER(STEP)

// The registers of expTotalConstants, in its order.
#define LOWEST v16
#define LOG2E  v17
#define MAGIC  v18
#define C5     v19
#define C4     v20
#define C3     v21
#define C2     v22
#define C1     v23
#define ONE    v24
#define SHIFT  v25

// SHORT_EXP replaces x by e^(x+shift) = 2^n * 2^r, with n in v4's low bits and r in v5.
#define SHORT_EXP(x) \
	FADD(SHIFT, x, x);           \
	FMAX(LOWEST, x, x);          \
	MULADD(LOG2E, x, MAGIC, v4); \
	FSUB(v4, MAGIC, v5);         \
	FMLA(LOG2E, x, v5);          \
	MULADD(v5, C5, C4, v6);      \
	MULADD(v5, v6, C3, x);       \
	MULADD(v5, x, C2, v6);       \
	MULADD(v5, v6, C1, x);       \
	MULADD(v5, x, ONE, v6);      \
	SHL(23, v4, v4);             \
	FMUL(v4, v6, x)

#define EXP_BLOCK \
	LOAD_BLOCK;                                                 \
	SHORT_EXP(v0); SHORT_EXP(v1); SHORT_EXP(v2); SHORT_EXP(v3); \
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0);                \
	ADD_BLOCK

#define EXP_STEP(MOVE, SIZE) MOVE.P SIZE(R1), F0; SHORT_EXP(v0); MOVE.P F0, SIZE(R0); ADD_SINGLE

// func expTotalNEON(dst, x []float32, shift float32) float64
TEXT ·expTotalNEON(SB), NOSPLIT, $0-64
	MOVD    dst_base+0(FP), R0
	MOVD    dst_len+8(FP), COUNT
	MOVD    x_base+24(FP), R1
	FMOVS   shift+48(FP), F25
	SPREAD(SHIFT)
	MOVD    $·expTotalConstants(SB), R8
	VLD4R.P 16(R8), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD4R.P 16(R8), [V20.S4, V21.S4, V22.S4, V23.S4]
	VLD1R   (R8), [V24.S4]
	TOTAL(EXP_BLOCK, EXP_STEP)
	FMOVD   F30, ret+56(FP)
	RET

#define LEVEL  v16
#define NOUGHT v17

#define EXCESS(x)               FSUB(LEVEL, x, x); FMAXNM(NOUGHT, x, x)
#define EXCESS_BLOCK            LOAD_BLOCK; EXCESS(v0); EXCESS(v1); EXCESS(v2); EXCESS(v3); ADD_BLOCK
#define EXCESS_STEP(MOVE, SIZE) MOVE.P SIZE(R1), F0; EXCESS(v0); ADD_SINGLE

// func excessNEON(x []float32, level float32) float64
TEXT ·excessNEON(SB), NOSPLIT, $0-40
	MOVD  x_base+0(FP), R1
	MOVD  x_len+8(FP), COUNT
	FMOVS level+24(FP), F16
	SPREAD(LEVEL)
	ZERO(NOUGHT)
	TOTAL(EXCESS_BLOCK, EXCESS_STEP)
	FMOVD F30, ret+32(FP)
	RET

#define LIMIT v16
#define NONE  v17 // -Inf

#define BELOW(x)               FCMGT(x, LIMIT, v8); UNLESS(v8, NONE, x)
#define BELOW_BLOCK            LOAD_BLOCK; BELOW(v0); BELOW(v1); BELOW(v2); BELOW(v3); TAKE_PEAKS
#define BELOW_STEP(MOVE, SIZE) MOVE.P SIZE(R1), F0; BELOW(v0); FMAXNM(v0, v4, v4)

// func maxBelowNEON(x []float32, limit float32) float32
TEXT ·maxBelowNEON(SB), NOSPLIT, $0-36
	MOVD  x_base+0(FP), R1
	MOVD  x_len+8(FP), COUNT
	FMOVS limit+24(FP), F16
	SPREAD(LIMIT)
	MOVW  $NEGATIVE_INFINITY, R2
	VDUP  R2, V17.S4
	MOV(NONE, v4); MOV(NONE, v5); MOV(NONE, v6); MOV(NONE, v7)
	EACH_BLOCK(BELOW_BLOCK)
	FOLD_PEAKS // from here on only the first lane counts
	EACH_LEFT_OVER(BELOW_STEP)
	FMOVS F4, ret+32(FP)
	RET

// FIND_BLOCK passes over a block without the value, and leaves one that has it to the single steps.
#define FIND_BLOCK \
	VLD1  (R1), [V0.S4, V1.S4, V2.S4, V3.S4];                                       \
	FCMEQ(v16, v0, v0); FCMEQ(v16, v1, v1); FCMEQ(v16, v2, v2); FCMEQ(v16, v3, v3); \
	EITHER(v1, v0, v0); EITHER(v3, v2, v2); EITHER(v2, v0, v0);                     \
	UMAXV(v0, v0);                                                                  \
	FMOVS F0, R2;                                                                   \
	CBNZ  R2, singles;                                                              \
	ADD   $64, R1

#define FIND_STEP(MOVE, SIZE) MOVE.P SIZE(R1), F0; FCMPS F16, F0; BEQ found

// func findNEON(x []float32, value float32) int
TEXT ·findNEON(SB), NOSPLIT, $0-40
	MOVD  x_base+0(FP), R1
	MOVD  x_len+8(FP), R0
	MOVD  R0, COUNT
	FMOVS value+24(FP), F16
	SPREAD(v16)
	EACH_BLOCK(FIND_BLOCK)

singles:
	EACH_LEFT_OVER(FIND_STEP)
	MOVD $-1, R0

found:
	SUB  COUNT, R0
	MOVD R0, ret+32(FP)
	RET

// LOG has logConstants in v16 to v23, the floor in v24 and -Inf in v25. It writes
// p as 2^v2 * m, and sums a series in v3 = (m-1) / (m+1).
#define LOG \
	FMIN(v18, v1, v1);        \
	ISUB(v16, v1, v2);        \
	SHR(23, v2, v2);          \
	SHL(23, v2, v3);          \
	ISUB(v3, v1, v3);         \
	FADD(v18, v3, v4);        \
	FSUB(v18, v3, v3);        \
	FDIV(v4, v3, v3);         \
	FMUL(v3, v3, v4);         \
	MULADD(v4, v19, v20, v5); \
	MULADD(v4, v5, v21, v0);  \
	MULADD(v4, v0, v22, v5);  \
	MULADD(v4, v5, v23, v0);  \
	FMUL(v3, v0, v0);         \
	SCVTF(v2, v2);            \
	FMLA(v17, v2, v0);        \
	FCMGT(v24, v1, v1);       \
	UNLESS(v1, v25, v0)

#define LOG_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, LOG)

// func logProbsNEON(dst, p []float32, floor float32)
TEXT ·logProbsNEON(SB), NOSPLIT, $0-52
	MOVD    dst_base+0(FP), R0
	MOVD    dst_len+8(FP), COUNT
	MOVD    p_base+24(FP), R1
	FMOVS   floor+48(FP), F24
	SPREAD(v24)
	MOVW    $NEGATIVE_INFINITY, R2
	VDUP    R2, V25.S4
	MOVD    $·logConstants(SB), R8
	VLD4R.P 16(R8), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD4R   (R8), [V20.S4, V21.S4, V22.S4, V23.S4]
	EACH(LOG_STEP)
	RET
