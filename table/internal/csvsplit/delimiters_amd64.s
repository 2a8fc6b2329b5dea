#include "textflag.h"

// MATCH compares 16 bytes at offset with the separator in X0 and the line feed in X1,
// and shifts the results into R8 and R9.
#define MATCH(offset) \
	MOVOU    offset(SI), X2; \
	MOVO     X2, X3;         \
	PCMPEQB  X0, X2;         \
	PCMPEQB  X1, X3;         \
	PMOVMSKB X2, AX;         \
	PMOVMSKB X3, BX;         \
	SHLQ     $16, R8;        \
	SHLQ     $16, R9;        \
	ORQ      AX, R8;         \
	ORQ      BX, R9

// func matchBytes(masks []chunkMasks, text []byte, separator byte)
TEXT ·matchBytes(SB), NOSPLIT, $0-49
	MOVQ       masks_base+0(FP), DI
	MOVQ       masks_len+8(FP), CX
	MOVQ       text_base+24(FP), SI
	MOVBQZX    separator+48(FP), AX
	MOVQ       $0x0101010101010101, BX
	IMULQ      BX, AX
	MOVQ       AX, X0
	PUNPCKLQDQ X0, X0
	MOVQ       $0x0a0a0a0a0a0a0a0a, AX
	MOVQ       AX, X1
	PUNPCKLQDQ X1, X1

chunk:
	DECQ CX
	JL   done
	XORL R8, R8
	XORL R9, R9
	MATCH(48)
	MATCH(32)
	MATCH(16)
	MATCH(0)
	MOVQ R8, (DI)
	MOVQ R9, 8(DI)
	ADDQ $64, SI
	ADDQ $16, DI
	JMP  chunk

done:
	RET
