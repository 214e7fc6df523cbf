package core

import (
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// Fit is what every method returns. A method leaves nil the parts that it
// lacks.
type Fit struct {
	Method string
	// Data is the d × n matrix that was fitted.
	Data *mat.Dense
	// Coefficients express the samples by one another, or by a dictionary:
	// a *Factored, a *Sparse or a *mat.Dense, with a column per sample.
	Coefficients mat.Matrix
	// Residual is the d × n error E.
	Residual *mat.Dense
	// Scores rank the samples: the larger, the more of an outlier.
	Scores []float64
	// Lambda is the weight of the error term, or 0 if the method has none.
	Lambda float64
	// Tuned tells that the method chose its parameters for its [Task], and
	// Specific that another purpose needs another fit.
	Tuned, Specific bool
	// ReducedRank is 0, unless the samples were explained by only this many
	// leading singular vectors of the data. The rest then counts as error.
	ReducedRank int
	// Multiplier forms the d × n multiplier Q of the constraint, on request.
	Multiplier func() *mat.Dense
	Convergence
}

// Convergence tells how a solver ended. A closed form is Converged after no
// iterations.
type Convergence struct {
	Converged  bool
	Iterations int
	Objective  float64
	// Gap is the last value of the stopping measure: the relative duality
	// gap where the solver has one, otherwise its constraint residual.
	Gap float64
	// History holds Gap at every iteration.
	History []float64
}

// Z returns the coefficients as a dense matrix, which takes memory quadratic
// in the number of samples. Work on Coefficients where n is large.
func (f *Fit) Z() (*mat.Dense, error) {
	switch z := f.Coefficients.(type) {
	case nil:
		return nil, f.Lacks("coefficients")
	case *mat.Dense:
		return z, nil
	}
	rows, cols := f.Coefficients.Dims()
	if err := memory.Check(8*float64(rows)*float64(cols), fmt.Sprintf("Z, at %d × %d,", rows, cols), "work on its factors"); err != nil {
		return nil, err
	}
	if z, ok := f.Coefficients.(interface{ Dense() *mat.Dense }); ok {
		return z.Dense(), nil
	}
	return mat.DenseCopyOf(f.Coefficients), nil
}

// Factors returns the coefficients as a thin SVD, which is how LRR keeps them.
func (f *Fit) Factors() (*Factored, error) {
	if factored, ok := f.Coefficients.(*Factored); ok {
		return factored, nil
	}
	z, err := f.Z()
	if err != nil {
		return nil, err
	}
	svd, err := linalg.SVD(z)
	if err != nil {
		return nil, err
	}
	rows, cols := z.Dims()
	return &Factored{Rows: rows, Cols: cols, Left: svd.Left, Right: svd.Right, Values: svd.Values}, nil
}

// RowSpace returns orthonormal columns that span Z's: LRR's estimate of the row
// space of the clean data.
func (f *Fit) RowSpace() (*mat.Dense, error) {
	z, err := f.Factors()
	if err != nil {
		return nil, err
	}
	if z.Rank() == 0 {
		return nil, fmt.Errorf("method %s gave Z = 0, which spans nothing: raise lambda", f.Method)
	}
	return z.Left, nil
}

// Clean returns the data less the residual, which for LRR is XZ.
func (f *Fit) Clean() (*mat.Dense, error) {
	if f.Residual == nil || f.Data == nil {
		return nil, f.Lacks("clean part")
	}
	var clean mat.Dense
	clean.Sub(f.Data, f.Residual)
	return &clean, nil
}

// Lacks returns the error for a caller that needs a part which the fit leaves nil.
func (f *Fit) Lacks(part string) error {
	return fmt.Errorf("method %s gives no %s: choose one that does, such as lrr", f.Method, part)
}
