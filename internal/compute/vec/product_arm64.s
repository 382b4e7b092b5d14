//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// A strip is computed in tiles of up to six rows. A tile's sums fill v8 to v31,
// four registers a row; v4 to v7 hold one step of b, and v0 one value of a.
// Finished sums go to the frame, from where a loop over rows stores them.

#define DST        R0
#define A          R1  // the tile's first row
#define PANEL      R2  // the start of b
#define STRIP      R3  // the address of s
#define ROWS       R4  // rows that are left
#define TILE       R5  // bit i is set if the tile has row i
#define A_STRIDE   R6  // strides and steps are in bytes
#define A_STEP     R7
#define B_STRIDE   R8
#define A_AT       R10 // the offset in each row of a
#define B_AT       R11
#define AHEAD      R12 // what to prefetch next
#define AHEAD_STEP R13
#define ROW_SCALE  R14
#define COL_SCALE  R15
#define SUMS       R16
#define TMP        R17
#define A1         R19 // the tile's other rows
#define A2         R20
#define A3         R21
#define A4         R22
#define A5         R23

#define CLEAR_ROW(s0, s1, s2, s3) ZERO(s0); ZERO(s1); ZERO(s2); ZERO(s3)

// SUM_TILE runs a tile down the whole depth. LOAD_B fills v4 to v7 from B_AT, and
// MULTIPLY adds their product with v0 to one row. The branches go the same way in
// every step, and need none of the vector units.
#define SUM_TILE(LOAD_B, MULTIPLY) \
	CLEAR_ROW(v8, v9, v10, v11);   CLEAR_ROW(v12, v13, v14, v15); \
	CLEAR_ROW(v16, v17, v18, v19); CLEAR_ROW(v20, v21, v22, v23); \
	CLEAR_ROW(v24, v25, v26, v27); CLEAR_ROW(v28, v29, v30, v31); \
	ADD  A_STRIDE, A, A1;                 \
	ADD  A_STRIDE, A1, A2;                \
	ADD  A_STRIDE, A2, A3;                \
	ADD  A_STRIDE, A3, A4;                \
	ADD  A_STRIDE, A4, A5;                \
	MOVD ZR, A_AT;                        \
	MOVD PANEL, B_AT;                     \
	MOVD stripFields_depth(STRIP), COUNT; \
step:                                         \
	PRFM (AHEAD), PLDL2KEEP;              \
	ADD  AHEAD_STEP, AHEAD;               \
	LOAD_B;                               \
	ADD  B_STRIDE, B_AT;                  \
	FMOVS (A)(A_AT), F0;  MULTIPLY(v8, v9, v10, v11);   TBZ $1, TILE, stepDone; \
	FMOVS (A1)(A_AT), F0; MULTIPLY(v12, v13, v14, v15); TBZ $2, TILE, stepDone; \
	FMOVS (A2)(A_AT), F0; MULTIPLY(v16, v17, v18, v19); TBZ $3, TILE, stepDone; \
	FMOVS (A3)(A_AT), F0; MULTIPLY(v20, v21, v22, v23); TBZ $4, TILE, stepDone; \
	FMOVS (A4)(A_AT), F0; MULTIPLY(v24, v25, v26, v27); TBZ $5, TILE, stepDone; \
	FMOVS (A5)(A_AT), F0; MULTIPLY(v28, v29, v30, v31);                         \
stepDone:                                     \
	ADD  A_STEP, A_AT;                    \
	SUB  $1, COUNT;                       \
	CBNZ COUNT, step;                     \
	MOVD $sums-384(SP), SUMS;             \
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(SUMS);   \
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(SUMS); \
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(SUMS); \
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], 64(SUMS); \
	VST1.P [V24.S4, V25.S4, V26.S4, V27.S4], 64(SUMS); \
	VST1   [V28.S4, V29.S4, V30.S4, V31.S4], (SUMS)

// STORE_ROW writes or adds v4 to v7 at DST: at once if the strip is whole, and
// otherwise column by column, by way of SUMS.
#define STORE_ROW \
	MOVBU stripFields_accumulate(STRIP), TMP; \
	MOVD  stripFields_cols(STRIP), COUNT;     \
	CMP   $const_stripCols, COUNT;            \
	BLT   ragged;                             \
	CBZ   TMP, whole;                         \
	VLD1  (DST), [V8.S4, V9.S4, V10.S4, V11.S4]; \
	FADD(v8, v4, v4); FADD(v9, v5, v5); FADD(v10, v6, v6); FADD(v11, v7, v7); \
whole:                                            \
	VST1  [V4.S4, V5.S4, V6.S4, V7.S4], (DST);  \
	B     stored;                             \
ragged:                                           \
	VST1  [V4.S4, V5.S4, V6.S4, V7.S4], (SUMS); \
column:                                           \
	SUB   $1, COUNT;                          \
	FMOVS (SUMS)(COUNT<<2), F4;               \
	CBZ   TMP, write;                         \
	FMOVS (DST)(COUNT<<2), F8;                \
	FADDS F8, F4;                             \
write:                                            \
	FMOVS F4, (DST)(COUNT<<2);                \
	CBNZ  COUNT, column;                      \
stored:

// PRODUCT is the body of a kernel, given DST, A, PANEL, STRIP and B_STRIDE. FINISH
// turns a row of sums in v4 to v7 into results.
#define PRODUCT(LOAD_B, MULTIPLY, FINISH) \
	MOVD stripFields_rows(STRIP), ROWS;               \
	MOVD stripFields_aStride(STRIP), A_STRIDE;        \
	LSL  $2, A_STRIDE;                                \
	MOVD stripFields_aStep(STRIP), A_STEP;            \
	LSL  $2, A_STEP;                                  \
	MOVD stripFields_depth(STRIP), TMP;               \
	MADD B_STRIDE, PANEL, TMP, AHEAD;                 \
	MOVD stripFields_prefetchStep(STRIP), AHEAD_STEP; \
	LSR  $1, AHEAD_STEP;                              \
tile:                                                     \
	MOVD $const_tileRows, TMP;                        \
	CMP  TMP, ROWS;                                   \
	CSEL LT, ROWS, TMP, TMP;                          \
	SUB  TMP, ROWS;                                   \
	MOVD $-1, TILE;                                   \
	LSL  TMP, TILE;                                   \
	MVN  TILE, TILE;                                  \
	SUM_TILE(LOAD_B, MULTIPLY);                       \
	MOVD $sums-384(SP), SUMS;                         \
row:                                                      \
	VLD1 (SUMS), [V4.S4, V5.S4, V6.S4, V7.S4];        \
	FINISH;                                           \
	STORE_ROW;                                        \
	MOVD stripFields_dstStride(STRIP), TMP;           \
	ADD  TMP<<2, DST;                                 \
	ADD  A_STRIDE, A;                                 \
	ADD  $64, SUMS;                                   \
	LSR  $1, TILE;                                    \
	CBNZ TILE, row;                                   \
	CBNZ ROWS, tile

#define MULTIPLY_FLOATS(s0, s1, s2, s3) FMLA0(v0, v4, s0); FMLA0(v0, v5, s1); FMLA0(v0, v6, s2); FMLA0(v0, v7, s3)
#define AS_THEY_ARE NOP

#define LOAD_FLOAT32 VLD1 (B_AT), [V4.S4, V5.S4, V6.S4, V7.S4]

// func stripPaddedNEON(dst, a, b []float32, s strip)
TEXT ·stripPaddedNEON(SB), NOSPLIT, $384-144
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD stripFields_bStride(STRIP), B_STRIDE
	LSL  $2, B_STRIDE
	PRODUCT(LOAD_FLOAT32, MULTIPLY_FLOATS, AS_THEY_ARE)
	RET

// A word holds outputs j and j+8; v1 masks the upper one.
#define LOAD_BFLOAT16 \
	VLD1 (B_AT), [V2.S4, V3.S4];      \
	SHL(16, v2, v4); SHL(16, v3, v5); \
	MASK(v1, v2, v6); MASK(v1, v3, v7)

// func stripBFloat16NEON(dst, a []float32, b []uint16, s strip)
TEXT ·stripBFloat16NEON(SB), NOSPLIT, $384-144
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD $(2*const_stripCols), B_STRIDE
	MOVW $0xffff0000, TMP
	VDUP TMP, V1.S4
	PRODUCT(LOAD_BFLOAT16, MULTIPLY_FLOATS, AS_THEY_ARE)
	RET

#define LOAD_FLOAT16 \
	VLD1 (B_AT), [V2.H8, V3.H8];   \
	FCVTL(v2, v4); FCVTL2(v2, v5); \
	FCVTL(v3, v6); FCVTL2(v3, v7)

// func stripFloat16NEON(dst, a []float32, b []uint16, s strip)
TEXT ·stripFloat16NEON(SB), NOSPLIT, $384-144
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD $(2*const_stripCols), B_STRIDE
	PRODUCT(LOAD_FLOAT16, MULTIPLY_FLOATS, AS_THEY_ARE)
	RET

// The weights of a pair's first input go to v4 and v5, and of its second to v6 and v7.
#define LOAD_INT8 \
	VLD2 (B_AT), [V2.B16, V3.B16]; \
	SXTL(v2, v4); SXTL2(v2, v5);   \
	SXTL(v3, v6); SXTL2(v3, v7)

#define MULTIPLY_PAIR(s0, s1, s2, s3) \
	SMLAL(v0, 0, v4, s0); SMLAL2(v0, 0, v4, s1); SMLAL(v0, 0, v5, s2); SMLAL2(v0, 0, v5, s3); \
	SMLAL(v0, 1, v6, s0); SMLAL2(v0, 1, v6, s1); SMLAL(v0, 1, v7, s2); SMLAL2(v0, 1, v7, s3)

#define RESCALE(colScale, sum) SCVTF(sum, sum); FMUL(colScale, sum, sum); FMUL(v0, sum, sum)

#define RESCALE_ROW \
	VLD1R.P 4(ROW_SCALE), [V0.S4];                      \
	VLD1    (COL_SCALE), [V8.S4, V9.S4, V10.S4, V11.S4]; \
	RESCALE(v8, v4); RESCALE(v9, v5); RESCALE(v10, v6); RESCALE(v11, v7)

// func stripInt8NEON(dst []float32, a []int16, b []int8, rowScale, colScale []float32, s strip)
TEXT ·stripInt8NEON(SB), NOSPLIT, $384-192
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD rowScale_base+72(FP), ROW_SCALE
	MOVD colScale_base+96(FP), COL_SCALE
	MOVD $s+120(FP), STRIP
	MOVD $(2*const_stripCols), B_STRIDE
	PRODUCT(LOAD_INT8, MULTIPLY_PAIR, RESCALE_ROW)
	RET

#define QUANTIZE(MOVE, SIZE) MOVE.P SIZE(R1), F0; FMUL(v16, v0, v0); FCVTNS(v0, v0); SQXTN(v0, v0)
#define QUANTIZE_FOUR(MOVE, SIZE) QUANTIZE(MOVE, SIZE); FMOVD.P F0, 8(R0)
#define QUANTIZE_ONE(MOVE, SIZE)  QUANTIZE(MOVE, SIZE); VST1.P V0.H[0], 2(R0)

// func quantizeNEON(dst []int16, x []float32, scale float32)
TEXT ·quantizeNEON(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), COUNT
	FMOVS scale+48(FP), F16
	SPREAD(v16)
	EACH_VECTOR(QUANTIZE_FOUR)
	EACH_LEFT_OVER(QUANTIZE_ONE)
	RET
