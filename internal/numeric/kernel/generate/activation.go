package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The places of the vectors in kernel.vectorConstants.
const (
	rounder = iota
	leastExponent
	tailEnd
	signBit
	exp2Terms
	tailTerms = exp2Terms + 6
	tableEnd  = tailTerms + 7
)

// table addresses kernel.vectorConstants.
type table struct{ base reg.Register }

func (t table) at(place int) Mem { return at(t.base, 32*place) }

// polynomial evaluates the terms [from, to) at each x by Horner's rule. Like
// exp2, it interleaves several vectors, so that none waits for its last step.
func (t table) polynomial(from, to int, xs []reg.VecVirtual) (sums []reg.VecVirtual) {
	for range xs {
		sums = append(sums, load(t.at(from)))
	}
	for term := from + 1; term < to; term++ {
		for i, x := range xs {
			VFMADD213PS(t.at(term), x, sums[i])
		}
	}
	return sums
}

// exp2 is kernel.exp2. It overwrites xs.
func (t table) exp2(xs []reg.VecVirtual) []reg.VecVirtual {
	var exponents []reg.VecVirtual
	for _, x := range xs {
		rounded := apply(VADDPS, x, t.at(rounder))
		VSUBPS(apply(VSUBPS, rounded, t.at(rounder)), x, x)
		VPSLLD(Imm(23), rounded, rounded)
		exponents = append(exponents, rounded)
	}
	powers := t.polynomial(exp2Terms, tailTerms, xs)
	for i, power := range powers {
		VPADDD(exponents[i], power, power)
	}
	return powers
}

// inGroups runs body on the vectors of the "n" entries of "x", several at a time.
func inGroups(size int, body func(places []Mem)) {
	n, x := integer("n"), integer("x")
	for _, count := range []int{size, 1} {
		countDown(n, 8*count, func() {
			var places []Mem
			for i := range count {
				places = append(places, at(x, 32*i))
			}
			body(places)
			ADDQ(U32(32*count), x)
		})
	}
}

func activations() {
	routine("maximum", "(n int, x *float32) (top float32)", "returns the largest entry of whole vectors.")
	top := load(at(integer("x"), 0))
	inGroups(4, func(places []Mem) {
		group := load(places[0])
		for _, place := range places[1:] {
			VMAXPS(place, group, group)
		}
		VMAXPS(group, top, top)
	})
	VMAXPS(apply(func(o ...Op) { VPERM2F128(Imm(1), o[0], o[1], o[2]) }, top, top), top, top)
	for _, order := range []uint64{0b01001110, 0b10110001} {
		VMAXPS(apply(VPERMILPS, top, Imm(order)), top, top)
	}
	result, _ := Return("top").Resolve()
	VMOVSS(top.AsX(), result.Addr)
	finish()

	routine("exp2Shifted", "(n int, x *float32, shift float32, constants *[8]float32) (sum float64)", "is SoftmaxTerms on whole vectors.")
	t, shift, sum := table{integer("constants")}, YMM(), zero()
	argument, _ := Param("shift").Resolve()
	VBROADCASTSS(argument.Addr, shift)
	inGroups(4, func(places []Mem) {
		var xs []reg.VecVirtual
		for _, place := range places {
			xs = append(xs, apply(VMAXPS, apply(VSUBPS, load(place), shift), t.at(leastExponent)))
		}
		for i, power := range t.exp2(xs) {
			VMOVUPS(power, places[i])
			VADDPS(power, sum, sum)
		}
	})
	single.returnTotal(sum, "sum")
	finish()

	routine("gelu", "(n int, x *float32, constants *[8]float32)", "is GELU on whole vectors.")
	t, floor := table{integer("constants")}, zero()
	inGroups(3, func(places []Mem) {
		var sizes []reg.VecVirtual
		for _, place := range places {
			sizes = append(sizes, apply(VMINPS, apply(VANDNPS, load(t.at(signBit)), place), t.at(tailEnd)))
		}
		for i, tail := range t.exp2(t.polynomial(tailTerms, tableEnd, sizes)) {
			result := apply(VMAXPS, floor, places[i])
			VFNMADD231PS(sizes[i], tail, result)
			VMOVUPS(result, places[i])
		}
	})
	finish()
}
