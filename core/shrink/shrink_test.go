package shrink_test

import (
	"fmt"
	"log"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/shrink"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func ExampleEntries() {
	fmt.Println(shrink.Entries(mat.NewDense(1, 3, []float64{3, -0.5, -2}), 1).RawRowView(0))
	// Output: [2 0 -1]
}

func ExampleColumns() {
	shrunk := shrink.Columns(mat.NewDense(2, 2, []float64{6, 1, 8, 2}), 5)
	fmt.Println(mat.Col(nil, 0, shrunk), mat.Col(nil, 1, shrunk))
	// Output: [3 4] [0 0]
}

func ExampleSingularValues() {
	shrunk, err := shrink.SingularValues(mat.NewDense(2, 3, []float64{0, -3, 0, 0.5, 0, 0}), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("rank %d, entry %.2f\n", shrunk.Rank(), shrunk.At(0, 1))
	// Output: rank 1, entry -2.00
}

func ExampleEigenvalues() {
	// The symmetric part has eigenvalues 4 and −2.
	shrunk, err := shrink.Eigenvalues(mat.NewDense(2, 2, []float64{1, 6, 0, 1}), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", shrunk.Dense().RawMatrix().Data)
	// Output: [1.50 1.50 1.50 1.50]
}

func TestSingularValuesMatchGonum(t *testing.T) {
	for _, shape := range [][2]int{{7, 19}, {40, 11}} {
		a := linalg.Gaussian(shape[0], shape[1], 1)
		var (
			svd  mat.SVD
			u, v mat.Dense
		)
		svd.Factorize(a, mat.SVDThin)
		svd.UTo(&u)
		svd.VTo(&v)
		for _, tau := range []float64{0, 4, 100} {
			values := svd.Values(nil)
			floats.AddConst(-tau, values)
			clear(values[linalg.CountAbove(values, 0):])
			got, err := shrink.SingularValues(a, tau)
			if err != nil || !mat.EqualApprox(got.Dense(), linalg.Product(linalg.ScaledColumns(&u, values), v.T()), 1e-12) {
				t.Errorf("%v at %g differs: %v", shape, tau, err)
			}
		}
	}
}
