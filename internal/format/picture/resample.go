package picture

import (
	"iter"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// Resize is imaging.Resize on floats, which keep every bit of the samples.
// Overshoot past 0 or 1 is clipped, unless the plane itself has values there.
func (p Plane) Resize(width, height int, filter imaging.ResampleFilter) Plane {
	out := p.resample(width, height, filter)
	if inUnitRange(out.Pix) {
		return out
	}
	var negative, bright bool
	for _, v := range p.Pix {
		negative, bright = negative || v < 0, bright || v > 1
	}
	for i, v := range out.Pix {
		if v < 0 && !negative || v > 1 && !bright {
			out.Pix[i] = clamp(v)
		}
	}
	return out
}

// resample multiplies by a banded matrix on each side, one dense block at a
// time. It returns the plane itself if the size stays.
func (p Plane) resample(width, height int, filter imaging.ResampleFilter) Plane {
	// Blocks of these sizes fill the tiles of kernel.Gemm.
	const rowsAtOnce, columnsAtOnce = 12, 16
	if p.Width*height > max(len(p.Pix), width*height) {
		// Changing the height first would make a plane larger than either.
		m := p.Margin
		p.Margin.Top, p.Margin.Bottom = 0, 0
		p = p.resample(width, p.Height, filter)
		p.Margin.Top, p.Margin.Bottom = m.Top, m.Bottom
	}
	if m := p.Margin; p.Height != height || m.Top+m.Bottom > 0 {
		out := newPlane(p.Width, height)
		out.Margin = Margin{Left: m.Left, Right: m.Right}
		for b := range bands(p.Height, height, m.Top, m.Bottom, rowsAtOnce, filter) {
			kernel.Gemm(out.matrix().Slice(b.to, b.to+b.Cols, 0, p.Width), 1, b.T(), p.matrix().Slice(b.from, b.from+b.Rows, 0, p.Width), 0)
		}
		p = out
	}
	if m := p.Margin; p.Width != width || m.Left+m.Right > 0 {
		out := newPlane(width, height)
		for b := range bands(p.Width, width, m.Left, m.Right, columnsAtOnce, filter) {
			kernel.Gemm(out.matrix().Slice(0, height, b.to, b.to+b.Cols), 1, p.matrix().Slice(0, height, b.from, b.from+b.Rows), b.Matrix, 0)
		}
		p = out
	}
	return p
}

func (p Plane) matrix() kernel.Matrix[float32] {
	return kernel.Matrix[float32]{Rows: p.Height, Cols: p.Width, Stride: p.Width, Data: p.Pix}
}

// band holds the weights that a run of output pixels (its columns, starting at
// to) gives to a run of input pixels (its rows, starting at from).
type band struct {
	kernel.Matrix[float32]
	from, to int
}

// bands yields the weights of all output pixels, so many at a time. The input
// has margins before and after it.
func bands(from, to int, before, after float64, size int, filter imaging.ResampleFilter) iter.Seq[band] {
	step := (float64(from) - before - after) / float64(to)
	widening := max(step, 1)
	reach := filter.Support * widening
	centre := func(i int) float64 { return before + (float64(i)+0.5)*step }
	first := func(i int) int { return max(0, min(int(centre(i)-max(reach-0.5, 0)), from-1)) }
	end := func(i int) int { return max(first(i)+1, min(int(centre(i)+reach+0.5), from)) }
	return func(yield func(band) bool) {
		var b band
		for ; b.to < to; b.to += size {
			count := min(size, to-b.to)
			b.from = first(b.to)
			b.Resize(end(b.to+count-1)-b.from, count)
			clear(b.Data)
			for i := range count {
				middle, low, high := centre(b.to+i), first(b.to+i), end(b.to+i)
				weights := b.Data[(low-b.from)*count+i:]
				var total float32
				for j := low; j < high; j++ {
					weight := float32(1)
					if high-low > 1 {
						weight = float32(filter.Kernel((float64(j) + 0.5 - middle) / widening))
					}
					if step > 1 && (j == 0 || j == from-1) { // An outermost pixel counts without its margin.
						weight *= float32(min(float64(j+1), float64(from)-after) - max(float64(j), before))
					}
					weights[(j-low)*count] = weight
					total += weight
				}
				for j := range high - low {
					weights[j*count] /= total
				}
			}
			if !yield(b) {
				return
			}
		}
	}
}
