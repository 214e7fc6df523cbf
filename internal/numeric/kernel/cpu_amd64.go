package kernel

import "golang.org/x/sys/cpu"

// Whether a product's tiles, and the vector routines, run in assembly.
var (
	tileSIMD   = cpu.X86.HasAVX2 && cpu.X86.HasFMA
	vectorSIMD = tileSIMD
)
