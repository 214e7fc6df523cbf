package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/copies"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Originals is [Copies], unless merging would leave under 50 samples and under
// half of them. The repeats are then the groups, and each sample is its own original.
func Originals(ctx context.Context, x *mat.Dense) ([]int, error) {
	first, err := Copies(ctx, x)
	if distinct := len(slices.Compact(slices.Sorted(slices.Values(first)))); 1 < distinct && distinct < 50 && 2*distinct < len(first) {
		return linalg.Span(0, len(first)), err
	}
	return first, err
}

// Copies is [copies.Repeats].
func Copies(ctx context.Context, x *mat.Dense) ([]int, error) { return copies.Repeats(ctx, x) }
