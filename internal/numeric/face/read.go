// Package face runs three models that Davis King has put in the public domain:
// a detector (King 2015, "Max-Margin Object Detection"), a predictor of five
// landmarks (Kazemi and Sullivan 2014) and a residual network that describes a
// face. A picture is a red, a green and a blue plane, from 0 to 1.
//
// The readers know only the published files, and panic on others: check a
// file's hash first. Several goroutines may use a model at once.
package face

import (
	"bytes"
	"encoding/binary"
	"math"
)

// reader consumes the serialization format of dlib.
type reader struct{ rest []byte }

// integer reads a byte that holds the sign and the length, then the magnitude, low byte first.
func (r *reader) integer() (n int) {
	head := r.rest[0]
	length := int(head & 0x0f)
	for i, b := range r.rest[1 : 1+length] {
		n |= int(b) << (8 * i)
	}
	r.rest = r.rest[1+length:]
	if head&0x80 != 0 {
		return -n
	}
	return n
}

// float reads a mantissa and an exponent. An exponent of 32000 or more stands for infinity.
func (r *reader) float() float32 {
	mantissa, exponent := r.integer(), r.integer()
	if exponent >= 32000 {
		return float32(math.Inf(32000 - exponent))
	}
	return float32(math.Ldexp(float64(mantissa), exponent))
}

// list reads a count and so many items.
func list[T any](r *reader, item func() T) []T {
	items := make([]T, r.integer())
	for i := range items {
		items[i] = item()
	}
	return items
}

// tensor reads a version, four sides and the raw entries.
func (r *reader) tensor() []float32 {
	r.integer()
	values := make([]float32, r.integer()*r.integer()*r.integer()*r.integer())
	for i := range values {
		values[i] = math.Float32frombits(binary.LittleEndian.Uint32(r.rest[4*i:]))
	}
	r.rest = r.rest[4*len(values):]
	return values
}

// seek moves past the next layer's name, which follows its length.
func (r *reader) seek(name string) {
	_, r.rest, _ = bytes.Cut(r.rest, append([]byte{1, byte(len(name))}, name...))
}

func (r *reader) skipIntegers(count int) {
	for range count {
		r.integer()
	}
}

// aliasIntegers is the length of a view of a tensor: a version and four sides.
const aliasIntegers = 5

// colorMeans reads an input layer.
func (r *reader) colorMeans(name string) [3]float32 {
	r.seek(name)
	return [3]float32{r.float(), r.float(), r.float()}
}

// filters reads a convolution as it is stored: by filter, channel, row and column, and then the biases.
func (r *reader) filters() (f filters) {
	r.seek("con_4")
	values := r.tensor()
	f.count, f.side = r.integer(), r.integer()
	r.skipIntegers(2)
	f.stride, f.padding = r.integer(), r.integer()
	f.weights, f.biases = values[:len(values)-f.count], values[len(values)-f.count:]
	return f
}

// affine reads a scale and a shift for each channel.
func (r *reader) affine() (scales, shifts []float32) {
	r.seek("affine_")
	values := r.tensor()
	return values[:len(values)/2], values[len(values)/2:]
}

// batchNorm reads a batch normalization as a scale and a shift for each channel.
func (r *reader) batchNorm() (scales, shifts []float32) {
	r.seek("bn_con2")
	values := r.tensor()
	scales, shifts = values[:len(values)/2], values[len(values)/2:]
	r.skipIntegers(2 * aliasIntegers)
	r.tensor() // The last batch's means,
	r.tensor() // and its inverse deviations.
	means, variances := r.tensor(), r.tensor()
	r.skipIntegers(2 + 2*4) // Two counts and four rates of training.
	epsilon := r.float()
	for i := range scales {
		scales[i] /= float32(math.Sqrt(float64(variances[i] + epsilon)))
		shifts[i] -= scales[i] * means[i]
	}
	return scales, shifts
}
