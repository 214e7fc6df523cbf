package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func broadcast(from Mem) reg.VecVirtual {
	filled := vector()
	VBROADCASTSS(from, filled)
	return filled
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

const roundedParameters = "(rows, depth int, a *float32, rowStep int, b, c *float32, stride int, add bool)"

func sumRounded() {
	routine("sumRounded", roundedParameters,
		"writes or adds a times the panel b, plus the bias, to 16 columns of c. It reads rows of a in fours. Steps are in bytes.")
	sumRoundedRows(4, 32, func(b reg.Register) Mem { return at(b, 32) }, func(x, y, sum reg.VecVirtual) {
		VPADDD(apply(VPMADDWD, x, y), sum, sum)
	})
}

func sumRoundedWide() {
	routine("sumRoundedWide", roundedParameters, "is sumRounded for two panels and rows in eights, with AVX-512.")
	panel := panelBytes()
	widely(func() {
		sumRoundedRows(8, 64, func(b reg.Register) Mem { return at(b, 0).Idx(panel, 1) }, func(x, y, sum reg.VecVirtual) { VPDPWSSD(x, y, sum) })
	})
}

// panelBytes counts a panel's pairs, and its three further rows.
func panelBytes() reg.Register {
	bytes := integer("depth")
	ADDQ(Imm(3), bytes)
	SHLQ(Imm(6), bytes)
	return bytes
}

// sumRoundedRows sums tiles that are two vectors of so many bytes wide. second gives the place in b of the right one.
func sumRoundedRows(height, bytes int, second func(b reg.Register) Mem, addProducts func(x, y, sum reg.VecVirtual)) {
	rows, top, rowStep, c, stride := integer("rows"), integer("a"), integer("rowStep"), integer("c"), integer("stride")
	// Weights come from main memory, so each step also fetches a little of the next panels.
	three, ahead := GP64(), panelBytes()
	LEAQ(at(rowStep, 0).Idx(rowStep, 2), three)
	IMUL3Q(Imm(uint64(bytes/32)), ahead, ahead)
	ADDQ(integer("b"), ahead)
	tile, done := newLabel("tile"), newLabel("done")
	Label(string(tile))
	b, depth := integer("b"), integer("depth")
	var fours []reg.Register
	for range height / 4 {
		fours = append(fours, GP64())
		MOVQ(top, fours[len(fours)-1])
		LEAQ(at(top, 0).Idx(rowStep, 4), top)
	}
	entry := func(i, k int) reg.VecVirtual {
		first := at(fours[i/4], 4*k)
		return broadcast([]Mem{first, first.Idx(rowStep, 1), first.Idx(rowStep, 2), first.Idx(three, 1)}[i%4])
	}
	sums, sides, row := make([][2]reg.VecVirtual, height), [2]Mem{at(b, 0), second(b)}, GP64()
	MOVQ(c, row)
	for i := range sums {
		for j := 0; j < 2*bytes; j += 64 {
			PREFETCHT0(at(row, j))
		}
		ADDQ(stride, row)
		sums[i] = [2]reg.VecVirtual{zero(), zero()}
	}
	const unroll = 4 // of two pairs each
	countDown(depth, 2*unroll, func() {
		PREFETCHT1(at(ahead, 0))
		ADDQ(Imm(uint64(height*bytes/16)), ahead)
		for k := 0; k < 2*unroll; k += 2 {
			var bs [2][2]reg.VecVirtual
			for j, side := range sides {
				bs[j] = [2]reg.VecVirtual{load(side.Offset(64 * k)), load(side.Offset(64*k + 64))}
			}
			for i, sum := range sums {
				p, q := entry(i, k), entry(i, k+1)
				for j := range sum {
					addProducts(apply(VPADDW, p, bs[j][1]), apply(VPADDW, q, bs[j][0]), sum[j])
				}
			}
		}
		for _, four := range fours {
			ADDQ(Imm(8*unroll), four)
		}
		ADDQ(U32(128*unroll), b)
	})
	// After its pairs, each row and column holds its own sum and its unit, and each column its bias.
	for i, sum := range sums {
		own, unit, store := entry(i, 0), entry(i, 1), newLabel("store")
		for j, half := range sum {
			VPSUBD(sides[j], apply(VPSUBD, half, own), half)
			VCVTDQ2PS(half, half)
			VFMADD213PS(sides[j].Offset(128), apply(VMULPS, unit, sides[j].Offset(64)), half)
		}
		CMPB(Load(Param("add"), GP8()), Imm(0))
		JE(store)
		VADDPS(at(c, 0), sum[0], sum[0])
		VADDPS(at(c, bytes), sum[1], sum[1])
		Label(string(store))
		VMOVUPS(sum[0], at(c, 0))
		VMOVUPS(sum[1], at(c, bytes))
		ADDQ(stride, c)
		DECQ(rows)
		JE(done)
	}
	JMP(tile)
	Label(string(done))
	finish()
}
