#include "textflag.h"

// The tile is V8 to V31, four vectors a row. V0 to V3 hold a row of b or c,
// and V4 to V7 entries of a. T is the arrangement: D2 or S4.

#define CLEAR(a, b, c, d) \
	VEOR a.B16, a.B16, a.B16; \
	VEOR b.B16, b.B16, b.B16; \
	VEOR c.B16, c.B16, c.B16; \
	VEOR d.B16, d.B16, d.B16

// TERM adds one entry of a, times the row of b, to a row of the tile.
#define TERM(T, row, entry, a, b, c, d) \
	VLD1R (row), [entry.T];     \
	ADD   R3, row;              \
	VFMLA entry.T, V0.T, a.T;   \
	VFMLA entry.T, V1.T, b.T;   \
	VFMLA entry.T, V2.T, c.T;   \
	VFMLA entry.T, V3.T, d.T

#define TERMS(T) \
	VLD1.P 64(R4), [V0.T, V1.T, V2.T, V3.T]; \
	TERM(T, R8, V4, V8, V9, V10, V11);       \
	TERM(T, R9, V5, V12, V13, V14, V15);     \
	TERM(T, R10, V6, V16, V17, V18, V19);    \
	TERM(T, R11, V7, V20, V21, V22, V23);    \
	TERM(T, R12, V5, V24, V25, V26, V27);    \
	TERM(T, R13, V6, V28, V29, V30, V31)

// WRITE stores alpha (V4) times a row of the tile, plus c's row if R7 is set.
#define WRITE(T, a, b, c, d) \
	CLEAR(V0, V1, V2, V3);                \
	CBZ   R7, 2(PC);                      \
	VLD1  (R5), [V0.T, V1.T, V2.T, V3.T]; \
	VFMLA V4.T, a.T, V0.T;                \
	VFMLA V4.T, b.T, V1.T;                \
	VFMLA V4.T, c.T, V2.T;                \
	VFMLA V4.T, d.T, V3.T;                \
	VST1  [V0.T, V1.T, V2.T, V3.T], (R5); \
	ADD   R6, R5

#define WRITE_TILE(T) \
	WRITE(T, V8, V9, V10, V11);   \
	WRITE(T, V12, V13, V14, V15); \
	WRITE(T, V16, V17, V18, V19); \
	WRITE(T, V20, V21, V22, V23); \
	WRITE(T, V24, V25, V26, V27); \
	WRITE(T, V28, V29, V30, V31)

// func sumTile(size, depth int, a *byte, rowStep, termStep int, b, c *byte, stride int, alpha float64, add bool)
TEXT ·sumTile(SB), NOSPLIT, $0-73
	MOVD  size+0(FP), R0
	MOVD  depth+8(FP), R1
	MOVD  a+16(FP), R8
	MOVD  rowStep+24(FP), R2
	MOVD  termStep+32(FP), R3
	MOVD  b+40(FP), R4
	MOVD  c+48(FP), R5
	MOVD  stride+56(FP), R6
	MOVBU add+72(FP), R7
	ADD   R2, R8, R9
	ADD   R2, R9, R10
	ADD   R2, R10, R11
	ADD   R2, R11, R12
	ADD   R2, R12, R13
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)
	CLEAR(V24, V25, V26, V27)
	CLEAR(V28, V29, V30, V31)
	CMP   $4, R0
	BEQ   single

double:
	TERMS(D2)
	SUBS  $1, R1
	BNE   double
	FMOVD alpha+64(FP), F4
	VDUP  V4.D[0], V4.D2
	WRITE_TILE(D2)
	RET

single:
	TERMS(S4)
	SUBS   $1, R1
	BNE    single
	FMOVD  alpha+64(FP), F4
	FCVTDS F4, F4
	VDUP   V4.S[0], V4.S4
	WRITE_TILE(S4)
	RET
