package kernel

// NEON is part of every arm64 processor.
var tileSIMD = true

// sumTile writes or adds alpha·a·b to 6 rows of 64 bytes of c. Steps are in bytes.
//
//go:noescape
func sumTile(size, depth int, a *byte, rowStep, termStep int, b, c *byte, stride int, alpha float64, add bool)
