package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachVector runs body on each vector of the named arrays of "n" entries. Unrolled
// copies get different lanes, so that their sums need not wait for each other.
func (p precision) eachVector(unroll int, names []string, body func(lane int, array map[string]Mem)) {
	n, bases := integer("n"), make([]reg.Register, len(names))
	for i, name := range names {
		bases[i] = integer(name)
	}
	for _, copies := range []int{unroll, 1} {
		countDown(n, copies*32/p.size, func() {
			for lane := range copies {
				array := map[string]Mem{}
				for i, name := range names {
					array[name] = at(bases[i], 32*lane)
				}
				body(lane, array)
			}
			for _, base := range bases {
				ADDQ(U32(32*copies), base)
			}
		})
	}
}

func load(from Mem) reg.VecVirtual {
	loaded := vector()
	VMOVUPS(from, loaded)
	return loaded
}

// apply returns a fresh register holding a ∘ b.
func apply(operation func(...Op), a reg.Register, b Op) reg.VecVirtual {
	result := vector()
	operation(b, a, result)
	return result
}

func vectorRoutines() {
	routine("dot", "(size, n int, x, y *byte) (sum float64)", "is Dot on whole vectors.")
	bySize(func(p precision) {
		sums := []reg.VecVirtual{zero(), zero(), zero(), zero()}
		p.eachVector(4, []string{"x", "y"}, func(lane int, a map[string]Mem) { p.fma(a["y"], load(a["x"]), sums[lane]) })
		p.returnTotal(apply(p.add, apply(p.add, sums[0], sums[1]), apply(p.add, sums[2], sums[3])), "sum")
	})

	routine("scaleTo", "(size, n int, dst, x *byte, alpha float64)", "is Scale on whole vectors.")
	bySize(func(p precision) {
		alpha := p.scalar("alpha")
		p.eachVector(4, []string{"dst", "x"}, func(_ int, a map[string]Mem) { VMOVUPS(apply(p.mul, alpha, a["x"]), a["dst"]) })
	})

	routine("addScaled", "(size, n int, dst, y, x *byte, alpha float64)", "is AddScaled on whole vectors.")
	bySize(func(p precision) {
		alpha := p.scalar("alpha")
		p.eachVector(4, []string{"dst", "y", "x"}, func(_ int, a map[string]Mem) {
			sum := load(a["y"])
			p.fma(a["x"], alpha, sum)
			VMOVUPS(sum, a["dst"])
		})
	})

	routine("multiply", "(size, n int, dst, x, y *byte)", "is Multiply on whole vectors.")
	bySize(func(p precision) {
		p.eachVector(4, []string{"dst", "x", "y"}, func(_ int, a map[string]Mem) { VMOVUPS(apply(p.mul, load(a["x"]), a["y"]), a["dst"]) })
	})

	routine("rotate", "(size, n int, x, y *byte, cos, sin float64)", "is Rotate on whole vectors.")
	bySize(func(p precision) {
		cos, sin := p.scalar("cos"), p.scalar("sin")
		p.eachVector(2, []string{"x", "y"}, func(_ int, a map[string]Mem) {
			x, y := load(a["x"]), load(a["y"])
			newX, newY := apply(p.mul, cos, x), apply(p.mul, cos, y)
			p.fma(sin, y, newX)
			p.fnma(sin, x, newY)
			VMOVUPS(newX, a["x"])
			VMOVUPS(newY, a["y"])
		})
	})

	routine("divideShifted", "(size, n int, dst, x, poles *byte, origin, shift float64)", "is DivideShifted on whole vectors.")
	bySize(func(p precision) {
		distance := p.distanceFromPoles()
		p.eachVector(2, []string{"dst", "x", "poles"}, func(_ int, a map[string]Mem) {
			VMOVUPS(apply(p.div, load(a["x"]), distance(a["poles"])), a["dst"])
		})
	})

	routine("poleSums", "(size, n int, x, poles *byte, origin, shift float64) (first, second, third float64)", "is PoleSums on whole vectors.")
	bySize(func(p precision) {
		bits, scalar := GP64(), XMM()
		MOVQ(U64(math.Float64bits(1)), bits)
		VMOVQ(bits, scalar)
		one, distance, first, second, third := p.splat(scalar), p.distanceFromPoles(), zero(), zero(), zero()
		p.eachVector(2, []string{"x", "poles"}, func(_ int, a map[string]Mem) {
			x, inverse := load(a["x"]), apply(p.div, one, distance(a["poles"]))
			quotient := apply(p.mul, x, inverse)
			p.fma(quotient, x, first)
			p.fma(quotient, quotient, second)
			p.fma(apply(p.mul, quotient, inverse), quotient, third)
		})
		p.returnTotal(first, "first")
		p.returnTotal(second, "second")
		p.returnTotal(third, "third")
	})
}

func (p precision) distanceFromPoles() func(poles Mem) reg.VecVirtual {
	origin, shift := p.scalar("origin"), p.scalar("shift")
	return func(poles Mem) reg.VecVirtual { return apply(p.add, apply(p.sub, load(poles), origin), shift) }
}

func updateAndMultiply() {
	routine("updateAndMultiply", "(size, from, to int, a *byte, stride int, v, w, u, y *byte)",
		"is UpdateAndMultiply, two rows at a time. The stride is in bytes.")
	bySize(func(p precision) {
		i, stride, rows := integer("from"), integer("stride"), [2]reg.GPVirtual{GP64(), GP64()}
		MOVQ(i, rows[0])
		IMULQ(stride, rows[0])
		ADDQ(integer("a"), rows[0])
		v, w, u, y := integer("v"), integer("w"), integer("u"), integer("y")

		pair := newLabel("pair")
		Label(string(pair))
		LEAQ(at(rows[0], 0).Idx(stride, 1), rows[1])
		p.updateTwoRows(i, rows, v, w, u, y)
		LEAQ(at(rows[0], 0).Idx(stride, 2), rows[0])
		ADDQ(Imm(2), i)
		CMPQ(i, integer("to"))
		JL(pair)
	})
}

func (p precision) updateTwoRows(i reg.Register, rows [2]reg.GPVirtual, v, w, u, y reg.Register) {
	const block = 8 // kernel.SymmetricBlock
	entry := func(base reg.Register, k int) Mem { return at(base, p.size*k).Idx(i, uint8(p.size)) }
	var vi, wi, ui, sums [2]reg.VecVirtual
	for k := range rows {
		vi[k], wi[k], ui[k], sums[k] = YMM(), YMM(), YMM(), zero()
		p.broadcast(entry(v, k), vi[k])
		p.broadcast(entry(w, k), wi[k])
		p.broadcast(entry(u, k), ui[k])
	}
	offset, left := GP64(), GP64()
	XORQ(offset, offset)
	MOVQ(i, left)
	// The diagonal block is stored whole, so it has no mirror image to add to y.
	updateBlock := func(mirrored bool) {
		for bytes := 0; bytes < block*p.size; bytes += 32 {
			column := func(base reg.Register) Mem { return at(base, bytes).Idx(offset, 1) }
			vj, wj, uj := load(column(v)), load(column(w)), load(column(u))
			entries := [2]reg.VecVirtual{load(column(rows[0])), load(column(rows[1]))}
			for k, row := range rows {
				p.fnma(wj, vi[k], entries[k])
				p.fnma(vj, wi[k], entries[k])
				VMOVUPS(entries[k], column(row))
				p.fma(uj, entries[k], sums[k])
			}
			if mirrored {
				yj := load(column(y))
				p.fma(ui[0], entries[0], yj)
				p.fma(ui[1], entries[1], yj)
				VMOVUPS(yj, column(y))
			}
		}
		ADDQ(Imm(uint64(block*p.size)), offset)
	}
	countDown(left, block, func() { updateBlock(true) })
	updateBlock(false)

	for k, sum := range sums {
		if total := p.total(sum); p.size == 4 {
			VCVTSD2SS(total, total, total)
			VADDSS(entry(y, k), total, total)
			VMOVSS(total, entry(y, k))
		} else {
			VADDSD(entry(y, k), total, total)
			VMOVSD(total, entry(y, k))
		}
	}
}
