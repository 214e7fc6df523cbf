package kernel

import "golang.org/x/sys/cpu"

// Whether a product's tiles, and the vector routines, run in assembly, and whether
// products use AVX-512. Those sum in the same order as with AVX2.
var (
	tileSIMD   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	vectorSIMD = tileSIMD
	wideSIMD   = tileSIMD && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VNNI
)
