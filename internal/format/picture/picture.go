// Package picture reads picture files into float planes, at full precision and
// no larger than the caller needs. Package imaging decodes, shrinks and orients
// ordinary 8-bit pictures; TIFF and Netpbm have their own readers.
package picture

import (
	"fmt"
	"image"
	"math"
)

// Want says which part of a file to decode, and how finely.
type Want struct {
	// Width and Height are the size that the caller will resize to. With
	// both zero the picture keeps its size.
	Width, Height int
	// MostPixels, if set, takes their place: the picture is shrunk by the least
	// whole factor that leaves no more.
	MostPixels int
	// Gray says that only Gray and Thumbnail will be called.
	Gray bool
	// Channel picks one channel, counted from 1. Zero keeps them all.
	Channel int
	Part    Part

	jpeg bool
}

// Oversampling is how many times the wanted size a shrunk picture keeps at
// least, so that shrinking has little effect on the final resize.
const Oversampling = 3

// block returns the side of the blocks that are averaged as a picture is read. A
// side below 4 would save no time. Saved models depend on these exact blocks.
func (w Want) block(width, height int) int {
	if w.MostPixels > 0 {
		return int(math.Ceil(math.Sqrt(float64(width) * float64(height) / float64(w.MostPixels))))
	}
	if side := max(w.Width, w.Height); side > 0 && min(width, height)/Oversampling/side >= 4 {
		return min(width, height) / Oversampling / side
	}
	return 1
}

func (w Want) shrunkSize(width, height int) image.Point {
	block := w.block(width, height)
	return image.Pt(ceilDiv(width, block), ceilDiv(height, block))
}

// Pixels describes a picture's values as its file stores them.
type Pixels struct {
	// Type is "8-bit", "12-bit", "16-bit", "16-bit signed", "32-bit float" and
	// so on. Fewer than 8 bits count as 8-bit, with values from 0 to 255.
	Type string
	// Scale is the stored value that is read as 1: 255, 65535, or 1 for floats.
	Scale float64
	// Low and High are the least and the greatest stored value. In an 8-bit
	// picture they may be those of its shrunk or grey copy.
	Low, High float64
}

const eightBit = "8-bit"

// Picture is a decoded picture, upright and without transparency.
type Picture struct {
	// Width and Height are the size in the file. The planes may be smaller.
	Width, Height int
	channels      []channel
	// color marks three channels that are red, green and blue.
	color     bool
	pixelType string
	scale     float32
	// chroma, if set, returns the Cb and Cr planes of a picture of which only
	// the luma was read.
	chroma func(size image.Point) []Plane
}

// channel is a plane with the range of its stored values.
type channel struct {
	Plane
	low, high float32
}

// IsColor tells whether Planes gives red, green and blue.
func (p *Picture) IsColor() bool { return p.color }

// Planes returns the picture's channels, all of one size.
func (p *Picture) Planes() []Plane {
	planes := make([]Plane, len(p.channels))
	for i, c := range p.channels {
		planes[i] = c.Plane
	}
	return planes
}

// Gray returns the luma of a colour picture, and the mean of other channels.
func (p *Picture) Gray() Plane {
	if p.color {
		return Luma(p.Planes())
	}
	return Mean(p.Planes())
}

// Pixels returns the picture's stored type and range.
func (p *Picture) Pixels() Pixels {
	low, high := p.channels[0].low, p.channels[0].high
	for _, c := range p.channels {
		low, high = min(low, c.low), max(high, c.high)
	}
	if p.pixelType == eightBit {
		return Pixels{eightBit, 0xff, float64(low * 0xff / p.scale), float64(high * 0xff / p.scale)}
	}
	return Pixels{p.pixelType, float64(p.scale), float64(low), float64(high)}
}

func (p *Picture) keepChannel(channel int) error {
	if channel > len(p.channels) {
		return refusal(fmt.Sprintf("it has no channel %d, only %d", channel, len(p.channels)))
	}
	if channel > 0 {
		p.channels, p.color = p.channels[channel-1:channel], false
	}
	return nil
}

// orient undoes an EXIF orientation.
func (p *Picture) orient(orientation int) *Picture {
	for i, c := range p.channels {
		p.channels[i].Plane = c.upright(orientation)
	}
	if isSideways(orientation) {
		p.Width, p.Height = p.Height, p.Width
	}
	return p
}
