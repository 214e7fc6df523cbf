package matfile

import (
	"io"
	"slices"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
)

// entry is a value of a sparse matrix at a column-major index.
type entry struct {
	index int
	value float64
}

type entries []entry

func byIndex(a, b entry) int { return a.index - b.index }

// sparse is a Source that loads its entries when it is first read. As in
// MATLAB and SciPy, they may come in any order, and those of one index add up.
type sparse func() (entries, error)

func newSparse(load func() (entries, error)) sparse {
	return sync.OnceValues(func() (entries, error) {
		e, err := load()
		slices.SortFunc(e, byIndex)
		return e, err
	})
}

func (s sparse) ReadAt(dst []float64, at int) error {
	e, err := s()
	clear(dst)
	first, _ := slices.BinarySearchFunc(e, entry{index: at}, byIndex)
	for k := first; k < len(e) && e[k].index < at+len(dst); k++ {
		dst[e[k].index-at] += e[k].value
	}
	return err
}

// add appends an entry, given by indices from 0, if it is in range.
func (e *entries) add(shape []int, row, col, value float64) error {
	if inside := row >= 0 && row < float64(shape[0]) && col >= 0 && col < float64(shape[1]); !inside {
		return array.ErrDamaged
	}
	*e = append(*e, entry{int(col)*shape[0] + int(row), value})
	return nil
}

func (r *reader) sparse(a *array.Array, rest *io.SectionReader, logical bool) error {
	if len(a.Shape) != 2 {
		return array.ErrDamaged
	}
	a.Numbers = newSparse(func() (entries, error) {
		var parts [3][]float64 // row indices, column starts, values
		for i := range parts {
			e, err := r.next(&rest)
			if err != nil {
				return nil, err
			}
			if i == 2 && logical && e.data.Size() < 8*int64(len(parts[0])) && e.kind == miDouble {
				e.kind = miUint8 // MATLAB tags logical values as doubles but writes bytes
			}
			vector, err := r.vector(e)
			if err == nil && vector.Len() > 0 {
				parts[i], err = vector.Floats()
			}
			if err != nil {
				return nil, err
			}
		}
		return fromColumns(a.Shape, parts[0], parts[1], parts[2])
	})
	return nil
}

func fromColumns(shape []int, rows, starts, values []float64) (e entries, err error) {
	if len(starts) != shape[1]+1 || starts[0] != 0 {
		return e, array.ErrDamaged
	}
	for col, end := range starts[1:] {
		if inOrder := end >= starts[col] && end <= float64(min(len(rows), len(values))); !inOrder {
			return e, array.ErrDamaged
		}
		for k := int(starts[col]); k < int(end); k++ {
			if err := e.add(shape, rows[k], float64(col), values[k]); err != nil {
				return e, err
			}
		}
	}
	return e, nil
}
