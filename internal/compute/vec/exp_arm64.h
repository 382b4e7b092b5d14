// The exponential, by the method of gen/activation.go. Its macros use v0 and v2 to v4.

// The registers of expConstants, in its order.
#define LOW      v16
#define HIGH     v17
#define MAGIC    v18
#define LOG2E    v19
#define LN2_HIGH v20
#define LN2_LOW  v21
#define C7       v22
#define C6       v23
#define C5       v24
#define C4       v25
#define C3       v26
#define HALF     v27
#define ONE      v28
#define TWO      v29
#define NOUGHT   v30
#define TANH_CAP v31

#define LOAD_EXP_CONSTANTS \
	MOVD    $·expConstants(SB), R8;                    \
	VLD4R.P 16(R8), [V16.S4, V17.S4, V18.S4, V19.S4]; \
	VLD4R.P 16(R8), [V20.S4, V21.S4, V22.S4, V23.S4]; \
	VLD4R.P 16(R8), [V24.S4, V25.S4, V26.S4, V27.S4]; \
	VLD4R   (R8), [V28.S4, V29.S4, V30.S4, V31.S4]

// SPLIT_EXP writes e^x as v2 * (1 + v3), where v2 is a power of two.
#define SPLIT_EXP(x) \
	FMAX(LOW, x, v0);             \
	FMIN(HIGH, v0, v0);           \
	MULADD(LOG2E, v0, MAGIC, v2); \
	FSUB(MAGIC, v2, v3);          \
	SHL(23, v2, v2);              \
	FMLS(LN2_HIGH, v3, v0);       \
	FMLS(LN2_LOW, v3, v0);        \
	MULADD(v0, C7, C6, v4);       \
	MULADD(v0, v4, C5, v3);       \
	MULADD(v0, v3, C4, v4);       \
	MULADD(v0, v4, C3, v3);       \
	MULADD(v0, v3, HALF, v4);     \
	MULADD(v0, v4, ONE, v3);      \
	FMUL(v0, v3, v3)

// EXP sets v0 to e^x.
#define EXP(x) SPLIT_EXP(x); FADD(ONE, v3, v3); FMUL(v3, v2, v0)
