//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"
#include "exp_arm64.h"

// The formulas are those of gen/activation.go. Each takes x in v1 and leaves its result in v0.

// OVER_ONE_PLUS_EXP gives numerator / (1 + e^-x).
#define OVER_ONE_PLUS_EXP(numerator, x) FNEG(x, v0); EXP(v0); FADD(ONE, v0, v0); FDIV(v0, numerator, v0)

#define EXP_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, FADD(v6, v1, v1); EXP(v1)); FADD(v0, v7, v7)

// func expSumNEON(dst, x []float32, shift float32) float32
TEXT ·expSumNEON(SB), NOSPLIT, $0-60
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), COUNT
	MOVD  x_base+24(FP), R1
	FMOVS shift+48(FP), F6
	SPREAD(v6)
	ZERO(v7)
	LOAD_EXP_CONSTANTS
	EACH_VECTOR(EXP_STEP)
	SUM_LANES(v7) // from here on only the first lane counts
	EACH_LEFT_OVER(EXP_STEP)
	FMOVS F7, ret+56(FP)
	RET

#define SIGMOID_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, OVER_ONE_PLUS_EXP(ONE, v1))

// func sigmoidNEON(dst, x []float32)
TEXT ·sigmoidNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	LOAD_EXP_CONSTANTS
	EACH(SIGMOID_STEP)
	RET

#define SILU_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, OVER_ONE_PLUS_EXP(v1, v1))

// func siluNEON(dst, x []float32)
TEXT ·siluNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	LOAD_EXP_CONSTANTS
	EACH(SILU_STEP)
	RET

// TANH goes through v4 = e^2x - 1, which keeps its precision near zero.
#define TANH \
	FADD(v1, v1, v0);  \
	SPLIT_EXP(v0);     \
	FSUB(ONE, v2, v4); \
	FMLA(v3, v2, v4);  \
	FADD(TWO, v4, v0); \
	FDIV(v0, v4, v0)

#define TANH_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, TANH)

// func tanhNEON(dst, x []float32)
TEXT ·tanhNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	LOAD_EXP_CONSTANTS
	MOV(TANH_CAP, HIGH)
	FNEG(TANH_CAP, LOW)
	EACH(TANH_STEP)
	RET

#define RELU_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, FMAX(NOUGHT, v1, v0))

// func reluNEON(dst, x []float32)
TEXT ·reluNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	ZERO(NOUGHT)
	EACH(RELU_STEP)
	RET

// GELU has geluConstants in v8 to v14. It keeps |x| in v5 and Φ(-|x|) in v6.
#define GELU \
	FABS(v1, v5);             \
	MULADD(v8, v5, ONE, v2);  \
	FDIV(v2, ONE, v2);        \
	MULADD(v2, v9, v10, v3);  \
	MULADD(v2, v3, v11, v4);  \
	MULADD(v2, v4, v12, v3);  \
	MULADD(v2, v3, v13, v4);  \
	FMUL(v2, v4, v6);         \
	FMUL(v1, v1, v0);         \
	FMUL(v14, v0, v0);        \
	EXP(v0);                  \
	FMUL(v0, v6, v6);         \
	FMAX(NOUGHT, v1, v0);     \
	FMLS(v6, v5, v0)

#define GELU_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, GELU)

// func geluNEON(dst, x []float32)
TEXT ·geluNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	LOAD_EXP_CONSTANTS
	MOVD $·geluConstants(SB), R8
	VLD4R.P 16(R8), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD3R (R8), [V12.S4, V13.S4, V14.S4]
	EACH(GELU_STEP)
	RET

// GELU_TANH has geluTanhConstants in v8 and v9.
#define GELU_TANH \
	FMUL(v1, v1, v0);       \
	MULADD(v0, v8, v9, v2); \
	FMUL(v1, v2, v0);       \
	OVER_ONE_PLUS_EXP(v1, v0)

#define GELU_TANH_STEP(MOVE, SIZE) UNARY(MOVE, SIZE, GELU_TANH)

// func geluTanhNEON(dst, x []float32)
TEXT ·geluTanhNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD x_base+24(FP), R1
	LOAD_EXP_CONSTANTS
	MOVD $·geluTanhConstants(SB), R8
	VLD2R (R8), [V8.S4, V9.S4]
	EACH(GELU_TANH_STEP)
	RET

// The gradients have dy in v1 and y in v2.

#define SIGMOID_GRAD_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, FMUL(v2, v1, v1); FSUB(v2, ONE, v2); FMUL(v2, v1, v0))

// func sigmoidGradNEON(dst, dy, y []float32)
TEXT ·sigmoidGradNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD dy_base+24(FP), R1
	MOVD y_base+48(FP), R2
	LOAD_EXP_CONSTANTS
	EACH(SIGMOID_GRAD_STEP)
	RET

#define TANH_GRAD_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, MOV(ONE, v0); FMLS(v2, v2, v0); FMUL(v1, v0, v0))

// func tanhGradNEON(dst, dy, y []float32)
TEXT ·tanhGradNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD dy_base+24(FP), R1
	MOVD y_base+48(FP), R2
	LOAD_EXP_CONSTANTS
	EACH(TANH_GRAD_STEP)
	RET

#define RELU_GRAD_STEP(MOVE, SIZE) BINARY(MOVE, SIZE, FCMGT(NOUGHT, v2, v2); MASK(v2, v1, v0))

// func reluGradNEON(dst, dy, y []float32)
TEXT ·reluGradNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), COUNT
	MOVD dy_base+24(FP), R1
	MOVD y_base+48(FP), R2
	ZERO(NOUGHT)
	EACH(RELU_GRAD_STEP)
	RET
