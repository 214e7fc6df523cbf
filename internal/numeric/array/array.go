// Package array holds what NumPy and MATLAB files have in common: named arrays
// whose values stay in the file, in their own type, until they are asked for.
package array

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Limits on what a header may declare.
const (
	maxValues = 1 << 36
	maxAxes   = 32
)

// ErrDamaged says that a file does not hold what its headers declare.
var ErrDamaged = errors.New("the file is cut short or damaged: copy or save it again")

// Source yields numbers in the order in which they are stored. It is safe for
// concurrent use.
type Source interface {
	// ReadAt fills dst with the numbers from index at onwards.
	ReadAt(dst []float64, at int) error
}

// Array is one variable of a file. It has one of Numbers, Text and Unsupported.
type Array struct {
	// Name is the path to the variable, such as obj.X or folds{2}.
	Name  string
	Shape []int
	// ColumnMajor tells that the first index varies fastest.
	ColumnMajor bool
	Numbers     Source
	// Text returns the strings in the order in which they are stored.
	Text func() ([]string, error)
	// Unsupported completes "it holds ..." with the kind of value and how to convert it.
	Unsupported string
}

// Count returns the number of values in a declared shape, if it is within the limits.
func Count(shape []int) (int, error) {
	count, bound := 1, 1.0
	for _, n := range shape {
		if n < 0 {
			return 0, ErrDamaged
		}
		count *= n
		bound *= float64(max(n, 1))
	}
	if len(shape) > maxAxes {
		return 0, fmt.Errorf("an array declares %d axes and the limit is %d: reshape it", len(shape), maxAxes)
	}
	if bound > maxValues {
		return 0, fmt.Errorf("an array is declared as %s and the limit is %d values: split it", Describe(shape), maxValues)
	}
	return count, nil
}

// Describe writes a shape as 400 × 1813.
func Describe(shape []int) string {
	if len(shape) == 0 {
		return "1"
	}
	sides := make([]string, len(shape))
	for i, n := range shape {
		sides[i] = strconv.Itoa(n)
	}
	return strings.Join(sides, " × ")
}

// Len returns the number of values.
func (a *Array) Len() int {
	count, _ := Count(a.Shape) // checked when the header was read
	return count
}

// IsVector tells whether at most one axis is longer than 1.
func (a *Array) IsVector() bool {
	return len(a.Shape) == 0 || slices.Max(a.Shape) == a.Len()
}

// Floats returns all the numbers in the order in which they are stored.
func (a *Array) Floats() ([]float64, error) {
	values, err := a.allocate(a.Len())
	if err != nil {
		return nil, err
	}
	return values, a.Numbers.ReadAt(values, 0)
}

// CheckNumbers says why an array cannot be read as numbers, if it cannot.
func (a *Array) CheckNumbers() error {
	name := "the array"
	if a.Name != "" {
		name = a.Name
	}
	switch {
	case a.Unsupported != "":
		return fmt.Errorf("%s holds %s", name, a.Unsupported)
	case a.Numbers == nil:
		return fmt.Errorf("%s holds text where numbers are needed: choose or save a numeric array", name)
	case a.Len() == 0:
		return fmt.Errorf("%s is empty (%s): choose or save an array with values", name, Describe(a.Shape))
	}
	return nil
}

func (a *Array) allocate(count int) ([]float64, error) {
	if err := a.CheckNumbers(); err != nil {
		return nil, err
	}
	what := fmt.Sprintf("reading %s values", Describe(a.Shape))
	if err := memory.Check(8*float64(count), what, "save fewer samples or features, or use a machine with more memory"); err != nil {
		return nil, err
	}
	return make([]float64, count), nil
}

// Columns returns the slices from to to-1 along the first or the last axis, a
// slice a column, its other axes flattened with the last varying fastest.
func (a *Array) Columns(ctx context.Context, axis, from, to int) (*mat.Dense, error) {
	if err := a.CheckNumbers(); err != nil {
		return nil, err
	}
	total, n := a.Shape[axis], to-from
	d := a.Len() / total
	values, err := a.allocate(d * n)
	if err != nil {
		return nil, err
	}
	x, row := mat.NewDense(d, n, values), a.rowOf(axis)
	if sliceIsContiguous := (axis == 0) != a.ColumnMajor; !sliceIsContiguous {
		return x, work.Each(ctx, d, func(i int) error {
			return a.Numbers.ReadAt(x.RawRowView(row(i)), i*total+from)
		})
	}
	// Each job transposes a strip that is a few cache lines wide, reusing one buffer.
	const strip, strips = 32, 32
	return x, work.Each(ctx, (n+strip*strips-1)/(strip*strips), func(job int) error {
		buffer := make([]float64, min(strip, n)*d)
		for first := job * strip * strips; first < min(n, (job+1)*strip*strips); first += strip {
			width := min(strip, n-first)
			if err := a.Numbers.ReadAt(buffer[:width*d], (from+first)*d); err != nil {
				return err
			}
			for i := range d {
				cells := values[row(i)*n+first:][:width]
				for j := range cells {
					cells[j] = buffer[j*d+i]
				}
			}
		}
		return nil
	})
}

// rowOf maps a value's stored index within a slice to its row-major index, so
// that the order of storage never changes a result.
func (a *Array) rowOf(axis int) func(int) int {
	if !a.ColumnMajor || len(a.Shape) <= 2 {
		return func(i int) int { return i }
	}
	sides := slices.Delete(slices.Clone(a.Shape), axis, axis+1)
	return func(i int) (row int) {
		for _, side := range sides {
			row, i = row*side+i%side, i/side
		}
		return row
	}
}
