//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

#define ADD_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, FADD(v2, v1, v0))

// func addNEON(dst, a, b []float32)
TEXT ·addNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	EACH(ADD_STEP)
	RET

#define SUB_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, FSUB(v2, v1, v0))

// func subNEON(dst, a, b []float32)
TEXT ·subNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	EACH(SUB_STEP)
	RET

#define MUL_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, FMUL(v2, v1, v0))

// func mulNEON(dst, a, b []float32)
TEXT ·mulNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	EACH(MUL_STEP)
	RET

#define MUL_ADD_STEP(MOVE, SIZE) \
	MOVE (R0), F0; \
	BINARY(MOVE, SIZE, FMLA(v2, v1, v0))

// func mulAddNEON(dst, a, b []float32)
TEXT ·mulAddNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD a_base+24(FP), R1
	MOVD b_base+48(FP), R2
	EACH(MUL_ADD_STEP)
	RET

#define AXPY_STEP(MOVE, SIZE) \
	MOVE (R0), F0; \
	UNARY(MOVE, SIZE, FMLA0(v16, v1, v0))

// func axpyNEON(dst []float32, alpha float32, x []float32)
TEXT ·axpyNEON(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), COUNT
	FMOVS alpha+24(FP), F16
	MOVD  x_base+32(FP), R1
	EACH(AXPY_STEP)
	RET

#define AFFINE_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, MULADD(v16, v1, v17, v0))

// func affineNEON(dst, x []float32, scale, shift float32)
TEXT ·affineNEON(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), COUNT
	MOVD  x_base+24(FP), R1
	FMOVS scale+48(FP), F16
	FMOVS shift+52(FP), F17
	SPREAD(v16)
	SPREAD(v17)
	EACH(AFFINE_STEP)
	RET

// The reductions keep four independent totals, in v16 to v19. TAKE(x, total)
// takes a vector into one of them.

#define REDUCE_BLOCK(TAKE) \
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	TAKE(v0, v16); TAKE(v1, v17); TAKE(v2, v18); TAKE(v3, v19)

#define CLEAR_TOTALS     ZERO(v16); ZERO(v17); ZERO(v18); ZERO(v19)
#define MERGE_TOTALS(OP) OP(v17, v16, v16); OP(v19, v18, v18); OP(v18, v16, v16)

#define DOT_BLOCK \
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]; \
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	FMLA(v4, v0, v16); FMLA(v5, v1, v17); FMLA(v6, v2, v18); FMLA(v7, v3, v19)

#define DOT_STEP(MOVE, SIZE) MOVE.P SIZE(R0), F0; MOVE.P SIZE(R1), F1; FMLA(v1, v0, v16)

// func dotNEON(a, b []float32) float32
TEXT ·dotNEON(SB), NOSPLIT, $0-52
	MOVD  a_base+0(FP), R0
	MOVD  a_len+8(FP), COUNT
	MOVD  b_base+24(FP), R1
	CLEAR_TOTALS
	EACH_BLOCK(DOT_BLOCK)
	EACH(DOT_STEP)
	MERGE_TOTALS(FADD)
	SUM_LANES(v16)
	FMOVS F16, ret+48(FP)
	RET

#define TAKE_SUM(x, total)   FADD(x, total, total)
#define SUM_STEP(MOVE, SIZE) MOVE.P SIZE(R0), F0; TAKE_SUM(v0, v16)

// func sumNEON(x []float32) float32
TEXT ·sumNEON(SB), NOSPLIT, $0-28
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), COUNT
	CLEAR_TOTALS
	EACH_BLOCK(REDUCE_BLOCK(TAKE_SUM))
	EACH(SUM_STEP)
	MERGE_TOTALS(FADD)
	SUM_LANES(v16)
	FMOVS F16, ret+24(FP)
	RET

#define TAKE_MAX(x, total)   FMAXNM(x, total, total)
#define MAX_STEP(MOVE, SIZE) MOVE.P SIZE(R0), F0; TAKE_MAX(v0, v16)

// func maxNEON(x []float32) float32
TEXT ·maxNEON(SB), NOSPLIT, $0-28
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), COUNT
	MOVW  $NEGATIVE_INFINITY, R1
	VDUP  R1, V16.S4
	MOV(v16, v17); MOV(v16, v18); MOV(v16, v19)
	EACH_BLOCK(REDUCE_BLOCK(TAKE_MAX))
	EACH_VECTOR(MAX_STEP)
	MERGE_TOTALS(FMAXNM)
	FMAXNMV(v16, v16) // before the zeros beside single elements spoil the other lanes
	EACH_LEFT_OVER(MAX_STEP)
	FMOVS F16, ret+24(FP)
	RET

#define TAKE_ABS_MAX(x, total)   FABS(x, x); FMAX(x, total, total)
#define ABS_MAX_STEP(MOVE, SIZE) MOVE.P SIZE(R0), F0; TAKE_ABS_MAX(v0, v16)

// func absMaxNEON(x []float32) float32
TEXT ·absMaxNEON(SB), NOSPLIT, $0-28
	MOVD  x_base+0(FP), R0
	MOVD  x_len+8(FP), COUNT
	CLEAR_TOTALS
	EACH_BLOCK(REDUCE_BLOCK(TAKE_ABS_MAX))
	EACH(ABS_MAX_STEP)
	MERGE_TOTALS(FMAX)
	FMAXV(v16, v16)
	FMOVS F16, ret+24(FP)
	RET

#define GRAD_SCALE v16
#define BETA1      v17
#define BETA2      v18
#define RATE       v19
#define EPSILON    v20
#define FRESH      v21 // 1 - beta2
#define TINY       v22

#define FLUSH_TINY(x) FACGT(x, TINY, v7); UNMASK(v7, x, x)

// In a step v0 is the weight, v1 its gradient, v4 the new mean and v3 the new square.
#define ADAM_STEP(MOVE, SIZE) \
	MOVE   (R0), F0;             \
	MOVE.P SIZE(R1), F1;         \
	MOVE   (R2), F2;             \
	MOVE   (R3), F3;             \
	FMUL(GRAD_SCALE, v1, v1);    \
	FSUB(v1, v2, v2);            \
	MULADD(BETA1, v2, v1, v4);   \
	FLUSH_TINY(v4);              \
	MOVE.P F4, SIZE(R2);         \
	FMUL(BETA2, v3, v3);         \
	FMUL(FRESH, v1, v2);         \
	FMLA(v1, v2, v3);            \
	FLUSH_TINY(v3);              \
	MOVE.P F3, SIZE(R3);         \
	FSQRT(v3, v3);               \
	FADD(EPSILON, v3, v3);       \
	FDIV(v3, v4, v4);            \
	FMLS(RATE, v4, v0);          \
	MOVE.P F0, SIZE(R0)

// func adamNEON(w, grad, m, v []float32, gradScale, beta1, beta2, rate, epsilon float32)
TEXT ·adamNEON(SB), NOSPLIT, $0-116
	MOVD  w_base+0(FP), R0
	MOVD  w_len+8(FP), COUNT
	MOVD  grad_base+24(FP), R1
	MOVD  m_base+48(FP), R2
	MOVD  v_base+72(FP), R3
	FMOVS gradScale+96(FP), F16
	FMOVS beta1+100(FP), F17
	FMOVS beta2+104(FP), F18
	FMOVS rate+108(FP), F19
	FMOVS epsilon+112(FP), F20
	FMOVS $1.0, F21
	FSUBS F18, F21
	FMOVS ·tinyMomentNEON(SB), F22
	SPREAD(GRAD_SCALE); SPREAD(BETA1); SPREAD(BETA2); SPREAD(RATE)
	SPREAD(EPSILON); SPREAD(FRESH); SPREAD(TINY)
	EACH(ADAM_STEP)
	RET
