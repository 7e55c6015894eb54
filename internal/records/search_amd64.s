//go:build !purego

#include "textflag.h"

// SPREAD fills a vector with the low byte of AX.
#define SPREAD(x, y) \
	VMOVD        AX, x \
	VPBROADCASTB x, y

// MARKS sets a bit of mask for each mark in 32 bytes of text.
#define MARKS(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y3 \
	VPCMPEQB  Y3, Y0, Y4           \
	VPCMPEQB  Y3, Y1, Y5           \
	VPMINUB   Y3, Y2, Y6           \
	VPCMPEQB  Y3, Y6, Y6           \
	VPOR      Y4, Y5, Y4           \
	VPOR      Y4, Y6, Y4           \
	VPMOVMSKB Y4, mask

// STORE writes the position after the lowest mark in AX, and clears that mark.
#define STORE(offset) \
	TZCNTQ AX, DX           \
	LEAL   1(BX)(DX*1), DX  \
	MOVL   DX, offset(R9)   \
	BLSRQ  AX, AX

// func findMarksAVX2(after []uint32, text []byte, delimiter, quote byte) int
TEXT ·findMarksAVX2(SB), NOSPLIT, $0-64
	MOVQ    after_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    text_len+32(FP), R8
	ANDQ    $-64, R8
	MOVBLZX delimiter+48(FP), AX
	SPREAD(X0, Y0)
	MOVBLZX quote+49(FP), AX
	SPREAD(X1, Y1)
	MOVL    $0x0D, AX // a carriage return
	SPREAD(X2, Y2)
	XORL    BX, BX    // bytes done
	XORL    CX, CX    // marks found

block:
	CMPQ    BX, R8
	JGE     done
	PREFETCHT0 1024(SI)(BX*1)
	MARKS(0, AX)
	MARKS(32, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	LEAQ    (DI)(CX*4), R9
	POPCNTQ AX, DX
	ADDQ    DX, CX

	// Storing eight, marks or not, spares a branch that would be mispredicted.
	// That is at most 64 for 64 bytes, so it stays within after.
eight:
	STORE(0)
	STORE(4)
	STORE(8)
	STORE(12)
	STORE(16)
	STORE(20)
	STORE(24)
	STORE(28)
	LEAQ 32(R9), R9
	JNZ  eight
	ADDQ $64, BX
	JMP  block

done:
	VZEROUPPER
	MOVQ CX, ret+56(FP)
	RET

// func asciiPrefixAVX2(text []byte) int
TEXT ·asciiPrefixAVX2(SB), NOSPLIT, $0-32
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), R8
	ANDQ $-64, R8
	XORL BX, BX

block:
	CMPQ      BX, R8
	JGE       done
	VMOVDQU   (SI)(BX*1), Y0
	VMOVDQU   32(SI)(BX*1), Y1
	VPMOVMSKB Y0, AX
	VPMOVMSKB Y1, DX
	SHLQ      $32, DX
	ORQ       DX, AX
	JNZ       found
	ADDQ      $64, BX
	JMP       block

found:
	TZCNTQ AX, AX
	ADDQ   AX, BX

done:
	VZEROUPPER
	MOVQ BX, ret+24(FP)
	RET
