package chart

import (
	"image/color"
	"math"
)

var (
	ink   = rgb(0x1c2430)
	muted = rgb(0x5b6675)
	rule  = rgb(0x9aa4b1)
	faint = rgb(0xe6e9ee)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

func fade(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(255 * opacity)
	return c
}

// Palette returns the n-th of many distinct colours. Below 1 it is the grey of samples in no group.
func Palette(n int) color.NRGBA {
	distinct := [...]uint32{0x2563c9, 0xe0662b, 0x14977a, 0xb8449b, 0xd9a400, 0x45b0e0, 0x7a52c7, 0x8a5a35, 0xd03b4e, 0x6f9a1f}
	switch {
	case n < 1:
		return rgb(0x8b95a3)
	case n <= len(distinct):
		return rgb(distinct[n-1])
	}
	// Steps of the golden angle keep any number of hues apart.
	sin, cos := math.Sincos(float64(n) * math.Pi * (3 - math.Sqrt(5)))
	r, g, b := color.YCbCrToRGB(uint8(105+25*(n%3)), uint8(128+62*cos), uint8(128+62*sin))
	return color.NRGBA{R: r, G: g, B: b, A: 0xff}
}

// ramp is a colour map through evenly spaced stops.
type ramp []uint32

var (
	sequential = ramp{0xffffff, 0xb9d7f2, 0x5b9fdd, 0x2563c9, 0x1a3583, 0x0b1437}
	diverging  = ramp{0x1a3583, 0x5b9fdd, 0xffffff, 0xee9062, 0x8f1d21}
)

// at returns the colour at a position from 0 to 1.
func (r ramp) at(position float64) color.NRGBA {
	position *= float64(len(r) - 1)
	i := min(int(position), len(r)-2)
	from, to, part := rgb(r[i]), rgb(r[i+1]), position-float64(i)
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + part*(float64(b)-float64(a)))) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 0xff}
}
