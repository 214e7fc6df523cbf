// Command generate writes the AVX2 and AVX-512 routines of package kernel. It is a module
// of its own, so that avo is no dependency of the product.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	sumTile()
	sumTiles()
	copyPanels()
	transposePanel()
	vectorRoutines()
	updateAndMultiply()
	activations()
	normRoutines()
	roundTo16()
	sumRounded()
	sumRoundedWide()
	Generate()
}

// vector makes the registers of the routine that is being written.
var vector = YMM

// widely writes a routine with the registers of AVX-512.
func widely(write func()) {
	vector = ZMM
	write()
	vector = YMM
}

func routine(name, signature, doc string) {
	TEXT(name, NOSPLIT, "func"+signature)
	Pragma("noescape")
	Doc(name + " " + doc)
}

func finish() {
	VZEROUPPER()
	RET()
}

func integer(param string) reg.Register { return Load(Param(param), GP64()) }

func at(base reg.Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

// countDown runs body while counter is at least step, taking step off each time.
func countDown(counter reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(counter, Imm(uint64(step)))
	JL(done)
	Label(string(loop))
	body()
	SUBQ(Imm(uint64(step)), counter)
	CMPQ(counter, Imm(uint64(step)))
	JGE(loop)
	Label(string(done))
}

// precision holds the instructions that differ between float32 and float64.
type precision struct {
	size                          int
	add, sub, mul, div, fma, fnma func(...Op)
	broadcast, min, max, sqrt     func(...Op)
}

var (
	single = precision{4, VADDPS, VSUBPS, VMULPS, VDIVPS, VFMADD231PS, VFNMADD231PS, VBROADCASTSS, VMINPS, VMAXPS, VSQRTPS}
	double = precision{8, VADDPD, VSUBPD, VMULPD, VDIVPD, VFMADD231PD, VFNMADD231PD, VBROADCASTSD, VMINPD, VMAXPD, VSQRTPD}
)

// bySize emits body once per precision, chosen by the parameter "size".
func bySize(body func(precision)) {
	narrow := newLabel("single")
	CMPQ(integer("size"), Imm(4))
	JE(narrow)
	body(double)
	finish()
	Label(string(narrow))
	body(single)
	finish()
}

// splat fills a vector with the float64 in x.
func (p precision) splat(x reg.Register) reg.VecVirtual {
	if p.size == 4 {
		VCVTSD2SS(x, x, x)
	}
	filled := vector()
	p.broadcast(x, filled)
	return filled
}

func (p precision) scalar(param string) reg.VecVirtual {
	x := XMM()
	address, _ := Param(param).Resolve()
	VMOVSD(address.Addr, x)
	return p.splat(x)
}

func zero() reg.VecVirtual {
	zeros := vector()
	VXORPS(zeros, zeros, zeros)
	return zeros
}

// total returns the sum of a vector's entries as a float64.
func (p precision) total(vector reg.VecVirtual) reg.VecVirtual {
	sum, high := XMM(), XMM()
	VEXTRACTF128(Imm(1), vector, high)
	p.add(vector.AsX(), high, sum)
	if p.size == 4 {
		VMOVHLPS(sum, sum, high)
		VADDPS(high, sum, sum)
		VCVTPS2PD(sum, sum)
	}
	VUNPCKHPD(sum, sum, high)
	VADDSD(high, sum, sum)
	return sum
}

func (p precision) returnTotal(vector reg.VecVirtual, result string) {
	address, _ := Return(result).Resolve()
	VMOVSD(p.total(vector), address.Addr)
}
