package picture

import (
	"image"
	"math"
	"math/bits"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// frequencies returns how many of a JPEG block's 8 frequencies each way its
// brightness keeps. Saved models depend on this choice.
func (w Want) frequencies(width, height int) int {
	const oversampling = 2.5
	side := max(w.Width, w.Height)
	switch {
	case !w.jpeg || side <= 0:
		return 8
	case w.block(width, height) >= 8:
		return 1
	}
	factor := max(1, int(float64(min(width, height))/oversampling)/side)
	return max(2, 8>>(bits.Len(uint(factor))-1))
}

// shrinkDCT turns each 8 × 8 block of a decoded JPEG plane into the side × side
// pixels that its lowest frequencies give. The decoder has filled the blocks at the edges.
func shrinkDCT(img *image.Gray, side int) *Picture {
	weights := kernel.NewMatrix[float32](side, 8)
	for i := range weights.Data {
		sum := 1.0
		for u := 1.0; u < float64(side); u++ {
			sum += 2 * math.Cos(float64(2*(i%8)+1)*u*math.Pi/16) * math.Cos(float64(2*(i/8)+1)*u*math.Pi/float64(2*side))
		}
		weights.Data[i] = float32(sum / 8)
	}
	size := img.Rect.Size()
	out := channel{Plane: newPlane(ceilDiv(size.X*side, 8), ceilDiv(size.Y*side, 8))}
	out.Margin = blockMargin(size.X, size.Y, 8/side)
	rows := kernel.NewMatrix[float32](side, 8*ceilDiv(size.X, 8))
	line := make([]float32, rows.Cols)
	for top := 0; top < size.Y; top += 8 {
		clear(rows.Data)
		for y := range 8 {
			for x, v := range img.Pix[(top+y)*img.Stride:][:len(line)] {
				line[x] = unitValues[v]
			}
			for k := range side {
				kernel.AddScaled(rows.Row(k), rows.Row(k), weights.Row(k)[y], line)
			}
		}
		for k := range min(side, out.Height-top*side/8) {
			src, dst := rows.Row(k), out.row(top*side/8+k)
			for x := range dst {
				v, w := (*[8]float32)(src[x/side*8:]), (*[8]float32)(weights.Data[x%side*8:])
				dst[x] = clamp(v[0]*w[0] + v[1]*w[1] + v[2]*w[2] + v[3]*w[3] + v[4]*w[4] + v[5]*w[5] + v[6]*w[6] + v[7]*w[7])
			}
		}
	}
	out.low, out.high = extend(1, 0, out.Pix)
	out.low, out.high = 0xff*out.low, 0xff*out.high
	return &Picture{Width: size.X, Height: size.Y, channels: []channel{out}, pixelType: eightBit, scale: 0xff}
}
