package picture

import (
	"image"
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// canvas takes a picture's rows from top to bottom and box-filters them as they
// come, so that a large picture never exists as floats at its full size.
type canvas struct {
	width, height int
	// span is the size that the planes cover: the picture's, or that of whole blocks.
	span image.Point
	// scale is the stored value that becomes 1.
	scale float32
	// rows holds the next row of each channel: fill them, then call push.
	rows     [][]float32
	sums     [][]float32
	channels []channel
	y        int
}

// newCanvas returns a canvas whose planes have a size no larger than the picture's.
func newCanvas(width, height, channels int, size image.Point, scale float32) *canvas {
	c := &canvas{width: width, height: height, span: image.Pt(width, height), scale: scale}
	for range channels {
		c.channels = append(c.channels, channel{newPlane(size.X, size.Y), math.MaxFloat32, -math.MaxFloat32})
		c.rows = append(c.rows, make([]float32, width))
		c.sums = append(c.sums, make([]float32, width))
	}
	return c
}

// canvas returns a canvas that averages the wanted blocks.
func (w Want) canvas(width, height, channels int, scale float32) *canvas {
	size, block := w.shrunkSize(width, height), w.block(width, height)
	c := newCanvas(width, height, channels, size, scale)
	c.span = size.Mul(block)
	for i := range c.channels {
		c.channels[i].Margin, c.sums[i] = blockMargin(width, height, block), make([]float32, c.span.X)
	}
	return c
}

// finishBlocks makes each block at the right or bottom edge the mean of the pixels that it has.
func (c *canvas) finishBlocks() {
	for _, row := range c.rows {
		clear(row)
	}
	for c.y < c.span.Y {
		c.draw()
	}
	for _, out := range c.channels {
		last := out.row(out.Height - 1)
		kernel.Scale(last, float32(1/(1-out.Margin.Bottom)), last)
		for y := range out.Height {
			out.row(y)[out.Width-1] /= float32(1 - out.Margin.Right)
		}
	}
}

func (c *canvas) picture(pixelType string) *Picture {
	if c.span != image.Pt(c.width, c.height) {
		c.finishBlocks()
	}
	for _, out := range c.channels {
		if len(out.Pix) < c.width*c.height { // Rounding must not take a mean out of the range.
			for i, v := range out.Pix {
				out.Pix[i] = min(max(v, out.low/c.scale), out.high/c.scale)
			}
		}
	}
	return &Picture{Width: c.width, Height: c.height, channels: c.channels, color: len(c.channels) == 3, pixelType: pixelType, scale: c.scale}
}

func (c *canvas) push() {
	for i, row := range c.rows {
		c.channels[i].low, c.channels[i].high = extend(c.channels[i].low, c.channels[i].high, row)
	}
	c.draw()
}

// extend widens a range to hold some values.
func extend(low, high float32, values []float32) (float32, float32) {
	for _, v := range values {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// draw adds the rows to the planes. An output pixel is the mean of the area that it covers.
func (c *canvas) draw() {
	for i, row := range c.rows {
		out, sum := c.channels[i].Plane, c.sums[i]
		if out.Width == c.width && out.Height == c.height {
			dst := out.row(c.y)
			for x, v := range row[:len(dst)] {
				dst[x] = v / c.scale
			}
			continue
		}
		// In these units an input row is out.Height high, and an output row c.span.Y.
		y := c.y * out.Height / c.span.Y
		left := (y+1)*c.span.Y - c.y*out.Height
		inside := float32(min(left, out.Height)) / float32(out.Height)
		kernel.AddScaled(sum[:c.width], sum[:c.width], inside, row)
		if left <= out.Height {
			boxFilter(out.row(y), sum, float64(c.scale)*float64(c.span.Y)/float64(out.Height))
			kernel.Scale(sum[:c.width], 1-inside, row)
		}
	}
	c.y++
}

// boxFilter shrinks a row, and divides it by divisor.
func boxFilter(dst, src []float32, divisor float64) {
	step := float64(len(src)) / float64(len(dst))
	gain := 1 / (step * divisor)
	from, used := 0, 0.0 // used is the part of src[from] that earlier pixels took.
	for x := range dst {
		end := float64(x+1) * step
		to := min(int(end), len(src)-1)
		total := -used
		for _, v := range src[from:to] {
			total += float64(v)
		}
		from, used = to, (end-float64(to))*float64(src[to])
		dst[x] = float32((total + used) * gain)
	}
}

// setBytes fills the rows from 8-bit pixels that lie step bytes apart.
func (c *canvas) setBytes(pix []byte, step int) {
	for i, row := range c.rows {
		if step == 1 {
			for x, v := range pix[:len(row)] {
				row[x] = byteValues[v]
			}
			continue
		}
		for x := range row {
			row[x] = byteValues[pix[x*step+i]]
		}
	}
}

// byteValues holds each byte as a float, and unitValues that divided by 255.
// Looking them up is faster than converting.
var byteValues, unitValues = func() (plain, unit [256]float32) {
	for i := range plain {
		plain[i], unit[i] = float32(i), float32(i)/0xff
	}
	return plain, unit
}()

// setWords fills the rows from big-endian 16-bit pixels that lie step bytes apart.
func (c *canvas) setWords(pix []byte, step int) {
	for i, row := range c.rows {
		for x := range row {
			at := x*step + 2*i
			row[x] = float32(uint16(pix[at])<<8 | uint16(pix[at+1]))
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
