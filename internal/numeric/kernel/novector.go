//go:build !amd64

package kernel

// Only amd64 has vector routines in assembly, so none of these is called.
var vectorSIMD, wideSIMD = false, false

const noAssembly = "kernel: no assembly for this processor"

func copyPanels(_, _, _ int, _ *byte, _ int, _ *byte, _ int)               { panic(noAssembly) }
func transposePanel(_, _ int, _, _ *byte, _ int)                           { panic(noAssembly) }
func dot(_, _ int, _, _ *byte) float64                                     { panic(noAssembly) }
func scaleTo(_, _ int, _, _ *byte, _ float64)                              { panic(noAssembly) }
func addScaled(_, _ int, _, _, _ *byte, _ float64)                         { panic(noAssembly) }
func multiply(_, _ int, _, _, _ *byte)                                     { panic(noAssembly) }
func rotate(_, _ int, _, _ *byte, _, _ float64)                            { panic(noAssembly) }
func divideShifted(_, _ int, _, _, _ *byte, _, _ float64)                  { panic(noAssembly) }
func poleSums(_, _ int, _, _ *byte, _, _ float64) (_, _, _ float64)        { panic(noAssembly) }
func updateAndMultiply(_, _, _ int, _ *byte, _ int, _, _, _, _ *byte)      { panic(noAssembly) }
func maximum(_ int, _ *float32) float32                                    { panic(noAssembly) }
func exp2Shifted(_ int, _ *float32, _ float32, _ *[8]float32) float64      { panic(noAssembly) }
func gelu(_ int, _ *float32, _ *[8]float32)                                { panic(noAssembly) }
func clamp(_, _ int, _, _ *byte, _ float64)                                { panic(noAssembly) }
func sumAbs(_, _ int, _ *byte) float64                                     { panic(noAssembly) }
func squareRoots(_, _ int, _ *byte)                                        { panic(noAssembly) }
func roundTo16(_ int, _, _ *float32, _ float32) int32                      { panic(noAssembly) }
func sumRounded(_, _ int, _ *float32, _ int, _, _ *float32, _ int, _ bool) { panic(noAssembly) }

var sumRoundedWide = sumRounded

func sumTiles(_, _ int, _ *byte, _, _ int, _, _ *byte, _ int, _ float64, _ bool, _, _ int) {
	panic(noAssembly)
}
