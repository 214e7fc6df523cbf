package defects

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// array is a matrix without gaps between its rows, that JSON can hold.
type array = linalg.Stored[float32]

// triangle is an upper triangular array. JSON holds it as one row, without the zeros.
type triangle array

func (t triangle) MarshalJSON() ([]byte, error) {
	var packed array
	for i := range t.Rows {
		packed.Data = append(packed.Data, t.Row(i)[i:]...)
	}
	packed.Resize(1, len(packed.Data))
	return packed.MarshalJSON()
}

// UnmarshalJSON also reads the squares of format 2.
func (t *triangle) UnmarshalJSON(text []byte) error {
	if err := (*array)(t).UnmarshalJSON(text); err != nil || t.Rows != 1 {
		return err
	}
	packed, side := t.Data, int(math.Sqrt(float64(2*t.Cols)))
	if side*(side+1) == 2*len(packed) {
		t.Matrix = kernel.NewMatrix[float32](side, side)
		for i := range side {
			packed = packed[copy(t.Row(i)[i:], packed):]
		}
	}
	return nil
}

// Fits tells whether a detector that was read from a file is whole, and for patches of that length.
func (d *Detector) Fits(length int) bool {
	m, dimensions := d.Mixture, d.Components.dimensions()
	patches := d.Across * d.Down
	if d.Across < 1 || d.Down < 1 || d.Unit <= 0 || d.Ignored != nil && len(d.Ignored) != patches ||
		d.Allowances != nil && (len(d.Allowances) != patches || slices.Min(d.Allowances) < 1) {
		return false
	}
	return d.Scorer != nil || d.Layout.fits(dimensions, patches) && d.Components.Mean.Is(1, length) && d.Components.Axes.Is(length, length) &&
		m != nil && m.Centres.Is(len(m.Subspaces), min(dimensions, settings.keyDimensions)+2) &&
		!slices.ContainsFunc(m.Subspaces, func(s subspace) bool { return !s.fits(dimensions) })
}

func (s subspace) fits(dimensions int) bool {
	return s.Mean.Is(1, dimensions) && array(s.Whitener).Is(dimensions, dimensions)
}
