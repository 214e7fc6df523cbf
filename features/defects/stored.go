package defects

import (
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// array is a matrix without gaps between its rows, that JSON can hold.
type array = linalg.Stored[float32]

// Fits tells whether a detector that was read from a file is whole, and for patches of that length.
func (d *Detector) Fits(length int) bool {
	m, dimensions := d.Mixture, d.Components.dimensions()
	if d.Across < 1 || d.Down < 1 || d.Unit <= 0 || d.Ignored != nil && len(d.Ignored) != d.Across*d.Down {
		return false
	}
	return d.Scorer != nil || d.Layout.fits(dimensions, d.Across*d.Down) && d.Components.Mean.Is(1, length) && d.Components.Axes.Is(length, length) &&
		m != nil && m.Centres.Is(len(m.Subspaces), min(dimensions, settings.keyDimensions)+2) &&
		!slices.ContainsFunc(m.Subspaces, func(s subspace) bool { return !s.fits(dimensions) })
}

func (s subspace) fits(dimensions int) bool {
	return s.Mean.Is(1, dimensions) && s.Whitener.Is(dimensions, dimensions)
}
