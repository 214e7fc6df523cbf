package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func normRoutines() {
	routine("clamp", "(size, n int, dst, x *byte, limit float64)", "is Clamp on whole vectors.")
	bySize(func(p precision) {
		high := p.scalar("limit")
		low := apply(p.sub, zero(), high)
		p.eachVector(4, []string{"dst", "x"}, func(_ int, a map[string]Mem) {
			VMOVUPS(apply(p.max, low, apply(p.min, high, a["x"])), a["dst"])
		})
	})

	routine("sumAbs", "(size, n int, x *byte) (sum float64)", "is SumAbs on whole vectors.")
	bySize(func(p precision) {
		none, sums := zero(), []reg.VecVirtual{zero(), zero()}
		p.eachVector(2, []string{"x"}, func(lane int, a map[string]Mem) {
			x := load(a["x"])
			p.add(apply(p.max, x, apply(p.sub, none, x)), sums[lane], sums[lane])
		})
		p.returnTotal(apply(p.add, sums[0], sums[1]), "sum")
	})

	routine("squareRoots", "(size, n int, x *byte)", "is Sqrt on whole vectors.")
	bySize(func(p precision) {
		p.eachVector(2, []string{"x"}, func(_ int, a map[string]Mem) {
			root := YMM()
			p.sqrt(a["x"], root)
			VMOVUPS(root, a["x"])
		})
	})
}
