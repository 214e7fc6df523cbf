//go:build !amd64 && !arm64

package kernel

var tileSIMD = false

func sumTile(_, _ int, _ *byte, _, _ int, _, _ *byte, _ int, _ float64, _ bool) { panic(noAssembly) }
