package defects

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// foldsOf deals the pictures into folds. A near copy joins its original's fold, since it
// would otherwise explain that picture when it is held out.
func foldsOf(pictures []matrix, position float64) []int {
	// Every seventh value is enough to compare two pictures by.
	const step = 7
	n := len(pictures)
	some := mat.NewDense(n, (len(pictures[0].Data)+step-1)/step, nil)
	linalg.EachRow(some, func(i int, row []float64) {
		for j := range row {
			row[j] = float64(pictures[i].Data[j*step])
		}
	})
	gram := linalg.Gram(some)
	squared := func(a, b int) float64 { return gram.At(a, a) + gram.At(b, b) - 2*gram.At(a, b) }
	var pairs []float64
	for a := range n {
		for b := range a {
			pairs = append(pairs, squared(a, b))
		}
	}
	// Out of line, most of that distance is of the pose, which two different parts may share.
	near := settings.nearCopy * settings.nearCopy * linalg.Median(pairs) * min(1, 0.1/(1-position))

	folds, sizes, originals := make([]int, n), make([]int, settings.folds), []int{}
	for i := range folds {
		folds[i] = -1
		for _, original := range originals {
			// No fold may take most pictures, or too few would be left to learn from.
			if squared(i, original) < near && 2*(sizes[folds[original]]+1) <= n {
				folds[i] = folds[original]
				break
			}
		}
		if folds[i] < 0 {
			folds[i], originals = len(originals)%settings.folds, append(originals, i)
		}
		sizes[folds[i]]++
	}
	return folds
}
