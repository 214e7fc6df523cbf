package face

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// tensor holds the channels of each pixel together, row by row.
type tensor struct {
	width, height, channels int
	values                  []float32
}

// resize gives t a new shape and arbitrary content, reusing its memory if it can.
func (t *tensor) resize(width, height, channels int) {
	size := width * height * channels
	*t = tensor{width, height, channels, slices.Grow(t.values[:0], size)[:size]}
}

func (t *tensor) pixel(x, y int) []float32 { return t.values[(y*t.width+x)*t.channels:][:t.channels] }

// setPicture fills t with a part of a picture, scaled as both networks expect. It is zero outside the picture.
func (t *tensor) setPicture(planes [][]float32, width int, part image.Rectangle, means [3]float32) {
	t.resize(part.Dx(), part.Dy(), 3)
	clear(t.values)
	inside := part.Intersect(image.Rect(0, 0, width, len(planes[0])/width))
	for y := inside.Min.Y; y < inside.Max.Y; y++ {
		row := t.values[3*((y-part.Min.Y)*t.width+inside.Min.X-part.Min.X):]
		for c, plane := range planes {
			mean := means[c] / 256
			for x, v := range plane[y*width+inside.Min.X:][:inside.Dx()] {
				row[3*x+c] = v*(255.0/256) - mean
			}
		}
	}
}

// filters are the weights of a convolution, by filter, channel, row and column.
type filters struct {
	count, side, stride, padding int
	weights, biases              []float32
}

// then folds a scale and a shift of each output into the filters.
func (f filters) then(scales, shifts []float32) filters {
	size := len(f.weights) / f.count
	for i, scale := range scales {
		kernel.Scale(f.weights[i*size:][:size], scale, f.weights[i*size:])
		f.biases[i] = f.biases[i]*scale + shifts[i]
	}
	return f
}

// convolution is filters in the layout that products read: a row for each
// value of a window, and a last one for the bias.
type convolution struct {
	side, stride, padding int
	weights               kernel.Packed[float32]
}

func (f filters) packed() *convolution {
	taps, size := f.side*f.side, len(f.weights)/f.count
	weights := kernel.NewMatrix[float32](f.count, size+1)
	for i, bias := range f.biases {
		row := weights.Row(i)
		for j, weight := range f.weights[i*size:][:size] {
			row[j%taps*(size/taps)+j/taps] = weight
		}
		row[size] = bias
	}
	c := &convolution{side: f.side, stride: f.stride, padding: f.padding}
	c.weights.Pack(weights.T())
	return c
}

// So many copied windows stay in the second-level cache, and a thread takes windowsInTask.
const (
	windowsAtOnce = 8 * kernel.TileRows
	windowsInTask = 16 * windowsAtOnce
)

var scratch = sync.Pool{New: func() any { return new(kernel.Matrix[float32]) }}

// apply sets out to the convolution of in, perhaps rectified. It copies a few
// windows at a time to the rows of a matrix, and multiplies that by the weights.
func (c *convolution) apply(out, in *tensor, rectified bool) {
	reach := 2*c.padding - c.side
	out.resize((in.width+reach)/c.stride+1, (in.height+reach)/c.stride+1, c.weights.Cols())
	work.Chunks(out.width*out.height, windowsInTask, func(from, to int) {
		windows := scratch.Get().(*kernel.Matrix[float32])
		defer scratch.Put(windows)
		for x, y := from%out.width, from/out.width; from < to; from += windowsAtOnce {
			windows.Resize(min(windowsAtOnce, to-from), c.side*c.side*in.channels+1)
			for i := range windows.Rows {
				c.copyWindow(windows.Row(i), in, x*c.stride-c.padding, y*c.stride-c.padding)
				if x++; x == out.width {
					x, y = 0, y+1
				}
			}
			results := out.values[from*out.channels:][:windows.Rows*out.channels]
			kernel.MultiplyPacked(kernel.Matrix[float32]{Rows: windows.Rows, Cols: out.channels, Stride: out.channels, Data: results}, *windows, &c.weights, false)
			if rectified {
				rectify(results)
			}
		}
	})
}

// copyWindow takes what lies outside the tensor as zeros.
func (c *convolution) copyWindow(window []float32, in *tensor, left, top int) {
	from, to := max(0, left)*in.channels, min(in.width, left+c.side)*in.channels
	line, stride := c.side*in.channels, in.width*in.channels
	if to-from < line || top < 0 || top+c.side > in.height {
		clear(window)
	}
	for y := max(0, top); y < min(in.height, top+c.side); y++ {
		copy(window[(y-top)*line+from-left*in.channels:], in.values[y*stride+from:y*stride+to])
	}
	window[len(window)-1] = 1
}

// rectify sets the negative values to zero, without a branch.
func rectify(values []float32) {
	for i, v := range values {
		bits := math.Float32bits(v)
		values[i] = math.Float32frombits(bits &^ uint32(int32(bits)>>31))
	}
}

// pool sets t to the windows of in, at a stride of 2, each combined into one pixel from zeros.
func (t *tensor) pool(in *tensor, side int, combine func(into, pixel []float32)) {
	t.resize((in.width-side)/2+1, (in.height-side)/2+1, in.channels)
	clear(t.values)
	for i := range t.width * t.height {
		x, y := i%t.width, i/t.width
		for j := range side * side {
			combine(t.pixel(x, y), in.pixel(2*x+j%side, 2*y+j/side))
		}
	}
}

// add adds a tensor that is no larger in any direction, at t's first corner.
func (t *tensor) add(other *tensor) {
	for y := range other.height {
		for x := range other.width {
			sum := t.pixel(x, y)[:other.channels]
			kernel.AddScaled(sum, sum, 1, other.pixel(x, y))
		}
	}
}
