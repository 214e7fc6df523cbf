package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func broadcast(from Mem) reg.VecVirtual {
	vector := YMM()
	VBROADCASTSS(from, vector)
	return vector
}

func roundTo16() {
	routine("roundTo16", "(n int, dst, x *float32, gain float32) (own int32)",
		"writes gain·x as 16-bit integers, 16 at a time, and returns Σ p·q over each two pairs (p, q) of them.")
	argument, _ := Param("gain").Resolve()
	n, dst, x, gain, own := integer("n"), integer("dst"), integer("x"), broadcast(argument.Addr), zero()
	countDown(n, 16, func() {
		halves := []reg.VecVirtual{apply(VMULPS, gain, at(x, 0)), apply(VMULPS, gain, at(x, 32))}
		for _, half := range halves {
			VCVTPS2DQ(half, half)
		}
		words := apply(VPACKSSDW, halves[0], halves[1])
		VMOVDQU(words, at(dst, 0))
		VPADDD(apply(VPMADDWD, words, apply(VPSRLQ, words, Imm(32))), own, own)
		ADDQ(Imm(64), x)
		ADDQ(Imm(32), dst)
	})
	sum := XMM()
	VEXTRACTI128(Imm(1), own, sum)
	VPADDD(own.AsX(), sum, sum)
	VPHADDD(sum, sum, sum)
	VPHADDD(sum, sum, sum)
	result, _ := Return("own").Resolve()
	VMOVSS(sum, result.Addr)
	finish()
}

func sumRounded() {
	routine("sumRounded", "(rows, depth int, a *float32, rowStep int, b, c *float32, stride int, add bool)",
		"writes or adds a times the panel b, plus the bias, to 16 columns of c. It reads rows of a in fours. Steps are in bytes.")
	rows, top, rowStep, c, stride := integer("rows"), integer("a"), integer("rowStep"), integer("c"), integer("stride")
	// Weights come from main memory, so each step also fetches a little of the next panel.
	three, ahead := GP64(), integer("depth")
	LEAQ(at(rowStep, 0).Idx(rowStep, 2), three)
	SHLQ(Imm(6), ahead)
	ADDQ(integer("b"), ahead)
	tile, done := newLabel("tile"), newLabel("done")
	Label(string(tile))
	a, b, depth := GP64(), integer("b"), integer("depth")
	MOVQ(top, a)
	entry := func(i, k int) reg.VecVirtual {
		first := at(a, 4*k)
		return broadcast([]Mem{first, first.Idx(rowStep, 1), first.Idx(rowStep, 2), first.Idx(three, 1)}[i])
	}
	var sums [4][2]reg.VecVirtual
	row := GP64()
	MOVQ(c, row)
	for i := range sums {
		PREFETCHT0(at(row, 0))
		ADDQ(stride, row)
		sums[i] = [2]reg.VecVirtual{zero(), zero()}
	}
	const unroll = 4 // of two pairs each
	countDown(depth, 2*unroll, func() {
		PREFETCHT1(at(ahead, 0))
		ADDQ(Imm(8), ahead)
		for k := 0; k < 2*unroll; k += 2 {
			bs := []reg.VecVirtual{load(at(b, 64*k)), load(at(b, 64*k+32)), load(at(b, 64*k+64)), load(at(b, 64*k+96))}
			for i, sum := range sums {
				p, q := entry(i, k), entry(i, k+1)
				left := apply(VPMADDWD, apply(VPADDW, p, bs[2]), apply(VPADDW, q, bs[0]))
				right := apply(VPMADDWD, apply(VPADDW, p, bs[3]), apply(VPADDW, q, bs[1]))
				VPADDD(left, sum[0], sum[0])
				VPADDD(right, sum[1], sum[1])
			}
		}
		ADDQ(Imm(8*unroll), a)
		ADDQ(U32(128*unroll), b)
	})
	// After its pairs, each row and column holds its own sum and its unit, and each column its bias.
	for i, sum := range sums {
		own, unit, store := entry(i, 0), entry(i, 1), newLabel("store")
		for j, half := range sum {
			VPSUBD(at(b, 32*j), apply(VPSUBD, half, own), half)
			VCVTDQ2PS(half, half)
			VFMADD213PS(at(b, 128+32*j), apply(VMULPS, unit, at(b, 64+32*j)), half)
		}
		CMPB(Load(Param("add"), GP8()), Imm(0))
		JE(store)
		VADDPS(at(c, 0), sum[0], sum[0])
		VADDPS(at(c, 32), sum[1], sum[1])
		Label(string(store))
		VMOVUPS(sum[0], at(c, 0))
		VMOVUPS(sum[1], at(c, 32))
		ADDQ(stride, c)
		DECQ(rows)
		JE(done)
	}
	LEAQ(at(top, 0).Idx(rowStep, 4), top)
	JMP(tile)
	Label(string(done))
	finish()
}
