package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sixRows addresses six rows, step bytes apart, from two bases.
type sixRows struct{ first, fourth, step reg.Register }

func newSixRows(base, step string) sixRows {
	rows := sixRows{integer(base), GP64(), integer(step)}
	LEAQ(rows.row(2, 0), rows.fourth)
	ADDQ(rows.step, rows.fourth)
	return rows
}

func (r sixRows) row(i, offset int) Mem {
	address := at([]reg.Register{r.first, r.fourth}[i/3], offset)
	if i%3 > 0 {
		address = address.Idx(r.step, uint8(i%3))
	}
	return address
}

const tileParameters = "size, depth int, a *byte, rowStep, termStep int, b, c *byte, stride int, alpha float64, add bool"

func sumTile() {
	routine("sumTile", "("+tileParameters+")", "writes or adds alpha·a·b to 6 rows of 64 bytes of c. Steps are in bytes.")
	bySize(func(p precision) {
		b := integer("b")
		p.sumColumns([]reg.Register{b}, []Mem{at(b, 0), at(b, 32)}, 32, 4, 1)
	})
}

func sumTiles() {
	routine("sumTiles", "("+tileParameters+", count, panelStep int)", "is sumTile for 1 to 4 tiles side by side, with AVX-512.")
	bySize(func(p precision) {
		for count := 4; count > 0; count-- {
			fewer := newLabel("fewer")
			CMPQ(integer("count"), Imm(uint64(count)))
			JL(fewer)
			first, third, step := integer("b"), GP64(), integer("panelStep")
			LEAQ(at(first, 0).Idx(step, 2), third)
			panels := []Mem{at(first, 0), at(first, 0).Idx(step, 1), at(third, 0), at(third, 0).Idx(step, 1)}
			widely(func() { p.sumColumns([]reg.Register{first, third}[:(count+1)/2], panels[:count], 64, 1) })
			finish()
			Label(string(fewer))
		}
	})
}

// sumColumns sums six rows of vectors, each so many bytes wide, whose first terms of b are at
// the given places. The bases of those move on with each term.
func (p precision) sumColumns(bases []reg.Register, places []Mem, bytes int, unrolls ...int) {
	a, c := newSixRows("a", "rowStep"), newSixRows("c", "stride")
	depth, termStep := integer("depth"), integer("termStep")
	var sums [6][]reg.VecVirtual
	for i := range sums {
		for j := range places {
			PREFETCHT0(c.row(i, bytes*j+j*(bytes-1)/max(1, len(places)-1)))
			sums[i] = append(sums[i], zero())
		}
	}
	for _, unroll := range unrolls {
		countDown(depth, unroll, func() {
			for k := range unroll {
				var terms []reg.VecVirtual
				for _, place := range places {
					terms = append(terms, load(place.Offset(64*k)))
				}
				for i, row := range sums {
					entry := vector()
					p.broadcast(a.row(i, 0), entry)
					for j, sum := range row {
						p.fma(terms[j], entry, sum)
					}
				}
				ADDQ(termStep, a.first)
				ADDQ(termStep, a.fourth)
			}
			for _, base := range bases {
				ADDQ(U32(64*unroll), base)
			}
		})
	}
	each := func(do func(sum reg.VecVirtual, place Mem)) {
		for i, row := range sums {
			for j, sum := range row {
				do(sum, c.row(i, bytes*j))
			}
		}
	}
	alpha, store := p.scalar("alpha"), newLabel("store")
	each(func(sum reg.VecVirtual, _ Mem) { p.mul(alpha, sum, sum) })
	CMPB(Load(Param("add"), GP8()), Imm(0))
	JE(store)
	each(func(sum reg.VecVirtual, place Mem) { p.add(place, sum, sum) })
	Label(string(store))
	each(func(sum reg.VecVirtual, place Mem) { VMOVUPS(sum, place) })
}

func copyPanels() {
	routine("copyPanels", "(width, count, rows int, dst *byte, panelStep int, src *byte, stride int)",
		"copies rows of src into count panels of width 24, 48 or 64 bytes.")
	dst, src, count, stride := integer("dst"), integer("src"), integer("count"), integer("stride")
	for _, width := range []int{24, 48, 64} {
		next := newLabel("wider")
		if width < 64 {
			CMPQ(integer("width"), Imm(uint64(width)))
			JNE(next)
		}
		countDown(count, 1, func() {
			to, from, rows := GP64(), GP64(), integer("rows")
			MOVQ(dst, to)
			MOVQ(src, from)
			countDown(rows, 1, func() {
				// Two moves, overlapping if need be, cover the width.
				part, bytes := YMM(), 32
				if width < 32 {
					part, bytes = XMM(), 16
				}
				for _, offset := range []int{0, width - bytes} {
					VMOVUPS(at(from, offset), part)
					VMOVUPS(part, at(to, offset))
				}
				ADDQ(stride, from)
				ADDQ(Imm(uint64(width)), to)
			})
			ADDQ(integer("panelStep"), dst)
			ADDQ(Imm(uint64(width)), src)
		})
		finish()
		if width < 64 {
			Label(string(next))
		}
	}
}

func transposePanel() {
	routine("transposePanel", "(size, n int, dst, src *byte, stride int)",
		"writes n columns of src, a multiple of 4, as rows of 64 bytes.")
	bySize(func(p precision) {
		dst, src, n, stride := integer("dst"), integer("src"), integer("n"), integer("stride")
		perHalf := 16 / p.size
		countDown(n, perHalf, func() {
			line := GP64()
			MOVQ(src, line)
			for side := range 2 {
				// Each half of these vectors holds a square block to transpose.
				block := make([]reg.VecVirtual, perHalf)
				for i := range 2 * perHalf {
					if i < perHalf {
						block[i] = YMM()
						VMOVUPS(at(line, 0), block[i].AsX())
					} else {
						VINSERTF128(Imm(1), at(line, 0), block[i-perHalf], block[i-perHalf])
					}
					ADDQ(stride, line)
				}
				for i, column := range transposeHalves(block) {
					VMOVUPS(column, at(dst, 64*i+32*side))
				}
			}
			ADDQ(Imm(16), src)
			ADDQ(U32(64*perHalf), dst)
		})
	})
}

func transposeHalves(rows []reg.VecVirtual) []reg.VecVirtual {
	zip := func(low, high func(...Op), a, b reg.VecVirtual) []reg.VecVirtual {
		zipped := []reg.VecVirtual{YMM(), YMM()}
		low(b, a, zipped[0])
		high(b, a, zipped[1])
		return zipped
	}
	if len(rows) == 2 {
		return zip(VUNPCKLPD, VUNPCKHPD, rows[0], rows[1])
	}
	upper, lower := zip(VUNPCKLPS, VUNPCKHPS, rows[0], rows[1]), zip(VUNPCKLPS, VUNPCKHPS, rows[2], rows[3])
	return append(zip(VUNPCKLPD, VUNPCKHPD, upper[0], lower[0]), zip(VUNPCKLPD, VUNPCKHPD, upper[1], lower[1])...)
}
