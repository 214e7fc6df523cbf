package wavelet

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// A batch of planes is a matrix indexed by [x, plane][y], and a batch of
// spectra by [plane, v][u]. Either axis of a batch then takes one product.

// Scatter returns the coefficients of orders 0, 1 and 2 of a plane, given row
// by row. Each channel has a value for each cell of 2^Scales pixels a side.
func (b *Bank) Scatter(plane []float32) []float64 {
	a := b.arenas.Get().(*arena)
	defer b.arenas.Put(a)
	a.used = 0

	full := b.levels[0]
	padded := a.matrix(full.x.size, full.y.size)
	for y := range padded.Cols {
		row := plane[reflect(y-(full.y.size-b.Height)/2, b.Height)*b.Width:]
		for x := range padded.Rows {
			padded.Data[x*padded.Cols+y] = row[reflect(x-(full.x.size-b.Width)/2, b.Width)]
		}
	}
	first, second := a.appendAverages(nil, full, padded), []float64(nil)
	spectrum := a.transform(full, complexMatrix{re: padded})
	for j, l := range b.levels {
		moduli := a.filter(full, spectrum, 0, j, j)
		first = a.appendAverages(first, l, moduli)
		if j == b.Scales-1 {
			break
		}
		spectra := a.transform(l, complexMatrix{re: moduli})
		for k := range b.Orientations {
			for coarser := j + 1; coarser < b.Scales; coarser++ {
				mark := a.used
				second = a.appendAverages(second, b.levels[coarser], a.filter(l, spectra, k, coarser, coarser-j))
				a.used = mark
			}
		}
	}
	return append(first, second...)
}

// reflect mirrors an index at the first and last pixel: c b | a b c.
func reflect(i, size int) int {
	if 0 <= i && i < size {
		return i
	}
	period := 2 * (size - 1)
	i = max(i, -i) % period
	return min(i, period-i)
}

// arena is the memory of one call of Scatter.
type arena struct {
	data []float32
	used int
}

// matrix returns a matrix that is not cleared.
func (a *arena) matrix(rows, cols int) matrix {
	if a.used += rows * cols; a.used > len(a.data) {
		a.data = make([]float32, 2*a.used)
	}
	return matrix{Rows: rows, Cols: cols, Stride: cols, Data: a.data[a.used-rows*cols : a.used]}
}

func reshaped(m matrix, rows int) matrix {
	cols := m.Rows * m.Cols / rows
	return matrix{Rows: rows, Cols: cols, Stride: cols, Data: m.Data}
}

func (c complexMatrix) reshaped(rows int) complexMatrix {
	return complexMatrix{reshaped(c.re, rows), reshaped(c.im, rows)}
}

func (c complexMatrix) t() complexMatrix { return complexMatrix{c.re.T(), c.im.T()} }

// product multiplies x, which may be real, by y.
func (a *arena) product(x, y complexMatrix) complexMatrix {
	p := complexMatrix{a.matrix(x.re.Rows, y.re.Cols), a.matrix(x.re.Rows, y.re.Cols)}
	kernel.Gemm(p.re, 1, x.re, y.re, 0)
	kernel.Gemm(p.im, 1, x.re, y.im, 0)
	if x.im.Data != nil {
		kernel.Gemm(p.re, -1, x.im, y.im, 1)
		kernel.Gemm(p.im, 1, x.im, y.re, 1)
	}
	return p
}

// transform returns the spectra of a batch of planes.
func (a *arena) transform(l level, planes complexMatrix) complexMatrix {
	return a.product(a.product(planes, l.y.forward).reshaped(l.x.size).t(), l.x.forward)
}

// filter applies the wavelets of a scale to one of a batch of spectra, and
// returns the moduli, subsampled by 2^octaves.
func (a *arena) filter(l level, spectra complexMatrix, index, scale, octaves int) matrix {
	wavelets, width, height := l.wavelets[scale], l.x.size>>octaves, l.y.size>>octaves
	whole := a.matrix(1, wavelets.Cols).Data
	// Subsampling adds up the frequencies that it makes equal. The rows are
	// added here, and the columns by the inverse transform.
	folded := func(spectra matrix) matrix {
		sums := a.matrix(wavelets.Rows, height*l.x.size)
		for k := range sums.Rows {
			kernel.Multiply(whole, wavelets.Row(k), spectra.Data[index*len(whole):][:len(whole)])
			sum := sums.Row(k)
			for from := copy(sum, whole); from < len(whole); from += len(sum) {
				kernel.AddScaled(sum, sum, 1, whole[from:][:len(sum)])
			}
		}
		return reshaped(sums, wavelets.Rows*height)
	}
	across := a.product(l.x.inverse[octaves].t(), complexMatrix{folded(spectra.re), folded(spectra.im)}.t())
	down := l.y.inverse[octaves]
	planes := a.product(across.reshaped(width*wavelets.Rows), complexMatrix{down.re.Top(height), down.im.Top(height)})
	for i, im := range planes.im.Data {
		re := planes.re.Data[i]
		planes.re.Data[i] = float32(math.Sqrt(float64(re*re + im*im)))
	}
	return planes.re
}

// appendAverages appends the local means of each of a batch of planes, row by row.
func (a *arena) appendAverages(column []float64, l level, planes matrix) []float64 {
	count, width, height := planes.Rows/l.x.size, l.x.average.Cols, l.y.average.Cols
	across := a.matrix(width, count*l.y.size)
	kernel.Gemm(across, 1, l.x.average.T(), reshaped(planes, l.x.size), 0)
	means := a.matrix(width*count, height)
	kernel.Gemm(means, 1, reshaped(across, width*count), l.y.average, 0)
	for row := range count * height {
		for x := range width {
			column = append(column, float64(means.Data[x*count*height+row]))
		}
	}
	return column
}
