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
#define COL_SCALE  R15
#define SUMS       R16
#define TMP        R17
#define A1         R19 // the tile's other rows
#define A2         R20
#define A3         R21
#define A4         R22
#define A5         R23

#define CLEAR_ROW(s0, s1, s2, s3) ZERO(s0); ZERO(s1); ZERO(s2); ZERO(s3)
#define MULTIPLY(s0, s1, s2, s3) FMLA0(v0, v4, s0); FMLA0(v0, v5, s1); FMLA0(v0, v6, s2); FMLA0(v0, v7, s3)

// SUM_TILE runs a tile down the whole depth. LOAD_B fills v4 to v7 from B_AT, and
// MULTIPLY adds their product with v0 to one row. The branches go the same way in
// every step, and need none of the vector units.
#define SUM_TILE(LOAD_B) \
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

// PRODUCT is the body of a kernel, given DST, A, PANEL, STRIP and B_STRIDE.
#define PRODUCT(LOAD_B) \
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
	SUM_TILE(LOAD_B);                                 \
	MOVD $sums-384(SP), SUMS;                         \
row:                                                      \
	VLD1 (SUMS), [V4.S4, V5.S4, V6.S4, V7.S4];        \
	STORE_ROW;                                        \
	MOVD stripFields_dstStride(STRIP), TMP;           \
	ADD  TMP<<2, DST;                                 \
	ADD  A_STRIDE, A;                                 \
	ADD  $64, SUMS;                                   \
	LSR  $1, TILE;                                    \
	CBNZ TILE, row;                                   \
	CBNZ ROWS, tile

#define LOAD_FLOAT32 VLD1 (B_AT), [V4.S4, V5.S4, V6.S4, V7.S4]

// func stripPaddedNEON(dst, a, b []float32, s strip)
TEXT ·stripPaddedNEON(SB), NOSPLIT, $384-152
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD stripFields_bStride(STRIP), B_STRIDE
	LSL  $2, B_STRIDE
	PRODUCT(LOAD_FLOAT32)
	RET

// A word holds outputs j and j+8; v1 masks the upper one.
#define LOAD_BFLOAT16 \
	VLD1 (B_AT), [V2.S4, V3.S4];      \
	SHL(16, v2, v4); SHL(16, v3, v5); \
	MASK(v1, v2, v6); MASK(v1, v3, v7)

// func stripBFloat16NEON(dst, a []float32, b []uint16, s strip)
TEXT ·stripBFloat16NEON(SB), NOSPLIT, $384-152
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD $(2*const_stripCols), B_STRIDE
	MOVW $0xffff0000, TMP
	VDUP TMP, V1.S4
	PRODUCT(LOAD_BFLOAT16)
	RET

#define LOAD_FLOAT16 \
	VLD1 (B_AT), [V2.H8, V3.H8];   \
	FCVTL(v2, v4); FCVTL2(v2, v5); \
	FCVTL(v3, v6); FCVTL2(v3, v7)

// func stripFloat16NEON(dst, a []float32, b []uint16, s strip)
TEXT ·stripFloat16NEON(SB), NOSPLIT, $384-152
	MOVD dst_base+0(FP), DST
	MOVD a_base+24(FP), A
	MOVD b_base+48(FP), PANEL
	MOVD $s+72(FP), STRIP
	MOVD $(2*const_stripCols), B_STRIDE
	PRODUCT(LOAD_FLOAT16)
	RET

// An int8 tile is two rows, or the last row twice. The floats of its sums are in
// v8 to v15, the integers of the block in hand from v16 up, and the block's
// inputs in v0 and v1, and v2 and v3. The starts of a block are for AVX2 alone.

#define AT0 A2
#define AT1 A3

// LOAD_GROUP fills v4 to v7 with the signed weights of four inputs.
#define LOAD_GROUP(ZERO_POINT) \
	PRFM   (AHEAD), PLDL2KEEP;                     \
	ADD    AHEAD_STEP, AHEAD;                      \
	VLD1.P 64(B_AT), [V4.B16, V5.B16, V6.B16, V7.B16]; \
	FLIP(ZERO_POINT, v4, v4); FLIP(ZERO_POINT, v5, v5); FLIP(ZERO_POINT, v6, v6); FLIP(ZERO_POINT, v7, v7)

#define ADD_SCALED(scale, total, sum) SCVTF(total, total); FMLA0(scale, total, sum)

// INT8_PRODUCT is the body of a kernel. BLOCK leaves the integers of a block in v16 to v23.
#define INT8_PRODUCT(BLOCK) \
	MOVD stripFields_rows(STRIP), ROWS;               \
	MOVD stripFields_aStride(STRIP), A_STRIDE;        \
	LSL  $2, A_STRIDE;                                \
	MOVD stripFields_depth(STRIP), TMP;               \
	ADD  TMP<<9, PANEL, AHEAD;                        \
	MOVD stripFields_prefetchStep(STRIP), AHEAD_STEP; \
tile:                                                     \
	CLEAR_ROW(v8, v9, v10, v11); CLEAR_ROW(v12, v13, v14, v15); \
	ADD  A_STRIDE, A, A1;                             \
	CMP  $1, ROWS;                                    \
	CSEL EQ, A, A1, A1;                               \
	MOVD PANEL, B_AT;                                 \
	MOVD stripFields_depth(STRIP), COUNT;             \
block:                                                    \
	CLEAR_ROW(v16, v17, v18, v19); CLEAR_ROW(v20, v21, v22, v23); \
	BLOCK;                                            \
	FMOVS 36(A), F0;                                  \
	FMOVS 36(A1), F1;                                 \
	ADD_SCALED(v0, v16, v8);  ADD_SCALED(v0, v17, v9);  ADD_SCALED(v0, v18, v10); ADD_SCALED(v0, v19, v11); \
	ADD_SCALED(v1, v20, v12); ADD_SCALED(v1, v21, v13); ADD_SCALED(v1, v22, v14); ADD_SCALED(v1, v23, v15); \
	ADD  $44, A;                                      \
	ADD  $44, A1;                                     \
	SUB  $1, COUNT;                                   \
	CBNZ COUNT, block;                                \
	MOVD A1, A;                                       \
	MOVD $sums-64(SP), SUMS;                          \
	MOVD $2, TILE;                                    \
row:                                                      \
	VLD1 (COL_SCALE), [V4.S4, V5.S4, V6.S4, V7.S4];   \
	FMUL(v8, v4, v4); FMUL(v9, v5, v5); FMUL(v10, v6, v6); FMUL(v11, v7, v7); \
	STORE_ROW;                                        \
	MOV(v12, v8); MOV(v13, v9); MOV(v14, v10); MOV(v15, v11); \
	MOVD stripFields_dstStride(STRIP), TMP;           \
	ADD  TMP<<2, DST;                                 \
	SUB  $1, ROWS;                                    \
	CBZ  ROWS, done;                                  \
	SUB  $1, TILE;                                    \
	CBNZ TILE, row;                                   \
	B    tile;                                        \
done:

#define DOT_GROUP(first, second, i) \
	LOAD_GROUP(v24); \
	SDOT(first, i, v4, v16);  SDOT(first, i, v5, v17);  SDOT(first, i, v6, v18);  SDOT(first, i, v7, v19); \
	SDOT(second, i, v4, v20); SDOT(second, i, v5, v21); SDOT(second, i, v6, v22); SDOT(second, i, v7, v23)

#define DOT_BLOCK \
	VLD1 (A), [V0.B16, V1.B16];  \
	VLD1 (A1), [V2.B16, V3.B16]; \
	DOT_GROUP(v0, v2, 0); DOT_GROUP(v0, v2, 1); DOT_GROUP(v0, v2, 2); DOT_GROUP(v0, v2, 3); \
	DOT_GROUP(v1, v3, 0); DOT_GROUP(v1, v3, 1); DOT_GROUP(v1, v3, 2); DOT_GROUP(v1, v3, 3)

// func stripInt8DotNEON(dst []float32, a []block, b []uint8, colScale []float32, s strip)
TEXT ·stripInt8DotNEON(SB), NOSPLIT, $64-176
	MOVD  dst_base+0(FP), DST
	MOVD  a_base+24(FP), A
	MOVD  b_base+48(FP), PANEL
	MOVD  colScale_base+72(FP), COL_SCALE
	MOVD  $s+96(FP), STRIP
	VMOVI $const_weightZero, V24.B16
	INT8_PRODUCT(DOT_BLOCK)
	RET

// Without dot products, each of a group's four inputs has sums of its own in 16
// bits: the first row's in v16 to v19 and v24 to v27, and the second's in the others.
#define WIDE_ROW(x, l0, l1, l2, l3, h0, h1, h2, h3) \
	SMLAL(x, v4, l0);  SMLAL(x, v5, l1);  SMLAL(x, v6, l2);  SMLAL(x, v7, l3); \
	SMLAL2(x, v4, h0); SMLAL2(x, v5, h1); SMLAL2(x, v6, h2); SMLAL2(x, v7, h3)

#define WIDE_GROUP \
	VLD1R.P 4(AT0), [V0.S4]; \
	VLD1R.P 4(AT1), [V1.S4]; \
	LOAD_GROUP(v2);          \
	WIDE_ROW(v0, v16, v17, v18, v19, v24, v25, v26, v27); \
	WIDE_ROW(v1, v20, v21, v22, v23, v28, v29, v30, v31)

#define GATHER(low, high) SADDLP(low, low); SADDLP(high, high); IADDP(high, low, low)

#define WIDE_BLOCK \
	CLEAR_ROW(v24, v25, v26, v27); CLEAR_ROW(v28, v29, v30, v31); \
	MOVD A, AT0;  \
	MOVD A1, AT1; \
	WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; WIDE_GROUP; \
	GATHER(v16, v24); GATHER(v17, v25); GATHER(v18, v26); GATHER(v19, v27); \
	GATHER(v20, v28); GATHER(v21, v29); GATHER(v22, v30); GATHER(v23, v31)

// func stripInt8NEON(dst []float32, a []block, b []uint8, colScale []float32, s strip)
TEXT ·stripInt8NEON(SB), NOSPLIT, $64-176
	MOVD  dst_base+0(FP), DST
	MOVD  a_base+24(FP), A
	MOVD  b_base+48(FP), PANEL
	MOVD  colScale_base+72(FP), COL_SCALE
	MOVD  $s+96(FP), STRIP
	VMOVI $const_weightZero, V2.B16
	INT8_PRODUCT(WIDE_BLOCK)
	RET

// MEASURE multiplies two vectors of a block by their gains. It adds their squares to
// v20, and raises v21 to the sizes of their pairs.
#define MEASURE(x, y) \
	VLD1.P 32(R2), [V16.S4, V17.S4];  \
	FMUL(v16, x, x); FMUL(v17, y, y); \
	FMLA(x, x, v20); FMLA(y, y, v20); \
	FABS(x, v16); FABS(y, v17); FADDP(v17, v16, v16); FMAX(v16, v21, v21)

// ROUND leaves two vectors as int16 in the first.
#define ROUND(x, y) FMUL(v22, x, x); FMUL(v22, y, y); FCVTNS(x, x); FCVTNS(y, y); SQXTN(x, x); SQXTN2(y, x)

// func quantizeNEON(dst []block, x, gains []float32)
TEXT ·quantizeNEON(SB), NOSPLIT, $0-72
	MOVD  dst_base+0(FP), R0
	MOVD  dst_len+8(FP), COUNT
	MOVD  x_base+24(FP), R1
	MOVD  gains_base+48(FP), R2
	MOVD  $·quantizeConstants(SB), TMP
	VLD4R (TMP), [V24.S4, V25.S4, V26.S4, V27.S4]
	B     test

block:
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V4.S4, V5.S4, V6.S4, V7.S4]
	ZERO(v20); MOV(v25, v21)
	MEASURE(v0, v1); MEASURE(v2, v3); MEASURE(v4, v5); MEASURE(v6, v7)
	FADDP(v20, v20, v20); FSQRT(v20, v20); FMUL(v24, v20, v20)
	FMAX(v20, v21, v21); FMAXV(v21, v21); SPREAD(v21)
	FDIV(v21, v26, v22); FMUL(v27, v21, v21)
	ROUND(v0, v1); ROUND(v2, v3); ROUND(v4, v5); ROUND(v6, v7)
	SQXTN8(v0, v0); SQXTN8_2(v2, v0); SQXTN8(v4, v1); SQXTN8_2(v6, v1)
	VST1  [V0.B16, V1.B16], (R0)
	FMOVS F21, 36(R0)
	ADD   $44, R0
	SUB   $1, COUNT

test:
	CBNZ COUNT, block
	RET
