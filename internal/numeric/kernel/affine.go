package kernel

import "math"

// Affine is a linear map with a bias, packed for many products.
//
// Unless it is exact, each input row and each output's weights are scaled to one
// length and rounded to 16-bit integers. An output then errs by about 2.5e-5 times
// the product of their lengths. That is done only with AVX2, where it is 1.7 times
// as fast. The sums are Winograd's (1968), which trade half of the multiplications
// for additions: a₁b₁ + a₂b₂ = (a₁ + b₂)(a₂ + b₁) − a₁a₂ − b₁b₂.
type Affine struct {
	weights         Packed[float32]
	inputs, outputs int
	rounded         bool
}

const (
	// roundedLength lets an input's entry plus a weight fit in 16 bits, whatever
	// the outliers. By Cauchy–Schwarz, their dot product then fits in 32.
	roundedLength = 16383
	panelWidth    = tileBytes / 4
)

// NewAffine takes a row for each output: its weights, then its bias.
func NewAffine(m Matrix[float32], exact bool) *Affine {
	f := &Affine{inputs: m.Cols - 1, outputs: m.Rows, rounded: !exact && vectorSIMD}
	if f.rounded {
		pairs := pairsIn(f.inputs)
		rounded := NewMatrix[float32](ceilDiv(m.Rows, 2*panelWidth)*2*panelWidth, pairs+3)
		for i := range m.Rows {
			round(rounded.Row(i), m.Row(i)[:f.inputs])
			rounded.Row(i)[pairs+2] = m.Row(i)[f.inputs]
		}
		m = rounded
	}
	f.weights.Pack(m.T())
	return f
}

// Cols returns the number of outputs.
func (f *Affine) Cols() int { return f.outputs }

// pairsIn returns the pairs of integers that hold n numbers, in whole vectors.
func pairsIn(n int) int { return ceilDiv(n, 16) * 8 }

// round fills dst with the bits of x's integers, a pair in each entry. After them
// come the bits of x's own sum Σ a₁a₂, and the unit that the integers count.
func round(dst, x []float32) {
	var rest [16]float32
	unit, whole, pairs := float32(math.Sqrt(Dot(x, x))/roundedLength), len(x)&^15, pairsIn(len(x))
	own := roundTo16(whole, &dst[0], &x[0], 1/unit)
	if copy(rest[:], x[whole:]) > 0 {
		own += roundTo16(len(rest), &dst[whole/2], &rest[0], 1/unit)
	}
	dst[pairs], dst[pairs+1] = math.Float32frombits(uint32(own)), unit
}

// Apply is MultiplyPacked for inputs a whose last column holds ones.
func (f *Affine) Apply(c, a Matrix[float32], add bool) {
	if !f.rounded {
		MultiplyPacked(c, a, &f.weights, add)
		return
	}
	if a.Rows != c.Rows || f.Cols() != c.Cols || a.Cols != f.inputs+1 || a.Rows == 0 || c.transposed || a.transposed {
		panic("kernel: the shapes of a product do not match")
	}
	c.mustFit()
	pairs := pairsIn(f.inputs)
	stride := pairs + 8 // keeps the rows aligned
	sum, width := sumRounded, panelWidth
	if wideSIMD {
		sum, width = sumRoundedWide, 2*panelWidth
	}
	buffer, release := scratch[float32]((a.Rows + 7) * (width + stride))
	defer release()
	edge, rounded := buffer[:a.Rows*width], buffer[a.Rows*width:]
	for i := range a.Rows {
		round(rounded[i*stride:], a.Row(i)[:f.inputs])
	}
	for left := 0; left < c.Cols; left += width {
		panel := &f.weights.panels.at(0, left)[0]
		if left+width <= c.Cols {
			sum(c.Rows, pairs, &rounded[0], 4*stride, panel, &c.Data[left], 4*c.Stride, add)
			continue
		}
		// The last panel overhangs c, so it goes through a buffer.
		for i := 0; add && i < c.Rows; i++ {
			copy(edge[i*width:], c.Row(i)[left:])
		}
		sum(c.Rows, pairs, &rounded[0], 4*stride, panel, &edge[0], 4*width, add)
		for i := range c.Rows {
			copy(c.Row(i)[left:], edge[i*width:])
		}
	}
}
