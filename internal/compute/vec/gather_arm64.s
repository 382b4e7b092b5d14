//go:build !purego

#include "textflag.h"
#include "neon_arm64.h"

// There is at least one row, and the rows' length is a positive multiple of eight.

#define DST    R0
#define X      R1
#define TABLE  R2
#define STRIDE R3 // in elements
#define ROWS   R4
#define N      R5 // len(rows)
#define COLS   R6
#define T      R7 // the index into rows
#define ROW    R8
#define X_AT   R10

// FIND_ROW points ROW at the table's row rows[t].
#define FIND_ROW \
	MOVW (ROWS)(T<<2), ROW; \
	MUL  STRIDE, ROW;       \
	ADD  ROW<<2, TABLE, ROW

// func dotRowsNEON(dst, x, table []float32, stride int, rows []int32)
TEXT ·dotRowsNEON(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), DST
	MOVD x_base+24(FP), X
	MOVD x_len+32(FP), COLS
	MOVD table_base+48(FP), TABLE
	MOVD stride+72(FP), STRIDE
	MOVD rows_base+80(FP), ROWS
	MOVD rows_len+88(FP), N
	MOVD ZR, T

row:
	FIND_ROW
	MOVD X, X_AT
	MOVD COLS, COUNT
	ZERO(v16); ZERO(v17)

eight:
	VLD1.P 32(X_AT), [V0.S4, V1.S4]
	VLD1.P 32(ROW), [V2.S4, V3.S4]
	FMLA(v2, v0, v16); FMLA(v3, v1, v17)
	SUB    $8, COUNT
	CBNZ   COUNT, eight

	FADD(v17, v16, v16)
	SUM_LANES(v16)
	FMOVS F16, (DST)(T<<2)
	ADD   $1, T
	CMP   N, T
	BLT   row
	RET

// EACH_ROW runs BODY on each row, with its weight in v0.
#define EACH_ROW(label, BODY) \
	MOVD  ZR, T;         \
label:                       \
	FIND_ROW;            \
	FMOVS (X)(T<<2), F0; \
	BODY;                \
	ADD   $1, T;         \
	CMP   N, T;          \
	BLT   label

#define ADD_32 \
	VLD1.P 64(ROW), [V4.S4, V5.S4, V6.S4, V7.S4];  \
	VLD1   (ROW), [V8.S4, V9.S4, V10.S4, V11.S4];  \
	FMLA0(v0, v4, v16); FMLA0(v0, v5, v17); FMLA0(v0, v6, v18); FMLA0(v0, v7, v19); \
	FMLA0(v0, v8, v20); FMLA0(v0, v9, v21); FMLA0(v0, v10, v22); FMLA0(v0, v11, v23)

#define ADD_8 VLD1 (ROW), [V4.S4, V5.S4]; FMLA0(v0, v4, v16); FMLA0(v0, v5, v17)

// func sumRowsNEON(dst, x, table []float32, stride int, rows []int32)
TEXT ·sumRowsNEON(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), DST
	MOVD dst_len+8(FP), COLS
	MOVD x_base+24(FP), X
	MOVD table_base+48(FP), TABLE
	MOVD stride+72(FP), STRIDE
	MOVD rows_base+80(FP), ROWS
	MOVD rows_len+88(FP), N

wide:
	CMP    $32, COLS
	BLT    narrow
	ADD    $64, DST, ROW
	VLD1   (DST), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1   (ROW), [V20.S4, V21.S4, V22.S4, V23.S4]
	EACH_ROW(wideRow, ADD_32)
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], 64(DST)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], 64(DST)
	ADD    $128, TABLE
	SUB    $32, COLS
	B      wide

narrow:
	CBZ    COLS, done
	VLD1   (DST), [V16.S4, V17.S4]
	EACH_ROW(narrowRow, ADD_8)
	VST1.P [V16.S4, V17.S4], 32(DST)
	ADD    $32, TABLE
	SUB    $8, COLS
	B      narrow

done:
	RET
