package rivals

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// lassoSlack is how far, relatively, a correlation may pass the limit.
const lassoSlack = 1e-8

// lasso minimises limit·‖z‖₁ + ½‖x − Az‖² over a few atoms A. The optimal
// residual is the projection of x on the polytope ‖Aᵀr‖∞ ≤ limit, which the
// method of Goldfarb and Idnani (1983) finds in finitely many steps, even when
// atoms repeat or depend on one another.
type lasso struct {
	gram  *mat.Dense
	limit float64
	// correlation is Aᵀ(x − Az), and has magnitude limit at the active atoms.
	correlation []float64
	active      []int
	weights     []float64
	// factor holds the rows of the Cholesky factor of the active atoms' gram.
	factor [][]float64
}

// solve starts from weights on the first atoms that are optimal among those.
func (l *lasso) solve(start []float64) {
	for atom, weight := range start {
		l.activate(atom, weight, l.factorRow(atom))
	}
	// Only rounding can make the steps cycle.
	for range 10 * len(l.correlation) {
		worst, size := -1, l.limit*(1+lassoSlack)
		for atom, v := range l.correlation {
			if math.Abs(v) > size && !slices.Contains(l.active, atom) {
				worst, size = atom, math.Abs(v)
			}
		}
		if worst < 0 {
			return
		}
		l.bringIn(worst)
	}
}

// bringIn raises an atom's weight until its correlation falls to the limit. The
// active atoms hold theirs at the limit, and leave if their weight reaches zero.
func (l *lasso) bringIn(atom int) {
	sign, weight := math.Copysign(1, l.correlation[atom]), 0.0
	for {
		row := l.factorRow(atom)
		pivot := row[len(l.active)]
		step, leaving := max(0, sign*l.correlation[atom]-l.limit)/(pivot*pivot), -1
		yield := l.backSubstitute(row)
		for k, w := range l.weights {
			if rate := sign * yield[k]; rate*l.correlation[l.active[k]] > 0 && w/rate < step {
				step, leaving = max(0, w/rate), k
			}
		}
		step *= sign
		weight += step
		kernel.AddScaled(l.weights, l.weights, -step, yield)
		kernel.AddScaled(l.correlation, l.correlation, -step, l.gram.RawRowView(atom))
		for k, other := range l.active {
			kernel.AddScaled(l.correlation, l.correlation, step*yield[k], l.gram.RawRowView(other))
		}
		if leaving < 0 {
			l.activate(atom, weight, row)
			return
		}
		l.deactivate(leaving)
	}
}

// factorRow returns the row that an atom would add to the factor. An atom that
// depends on the active ones gets a tiny pivot, and so displaces one of them.
func (l *lasso) factorRow(atom int) []float64 {
	const dependent = 1e-14
	products, size := l.gram.RawRowView(atom), len(l.active)
	row := make([]float64, size+1)
	for k, above := range l.factor {
		row[k] = (products[l.active[k]] - kernel.Dot(above[:k], row[:k])) / above[k]
	}
	row[size] = math.Sqrt(max(products[atom]-kernel.Dot(row, row), dependent*products[atom]))
	return row
}

// backSubstitute turns an atom's factor row into its least-squares weights on
// the active atoms.
func (l *lasso) backSubstitute(row []float64) []float64 {
	weights := slices.Clone(row[:len(l.active)])
	for k, above := range slices.Backward(l.factor) {
		weights[k] /= above[k]
		kernel.AddScaled(weights[:k], weights[:k], -weights[k], above[:k])
	}
	return weights
}

func (l *lasso) activate(atom int, weight float64, row []float64) {
	l.active, l.weights, l.factor = append(l.active, atom), append(l.weights, weight), append(l.factor, row)
}

// deactivate drops the k-th active atom, and rotates the factor triangular again.
func (l *lasso) deactivate(k int) {
	l.active, l.weights, l.factor = slices.Delete(l.active, k, k+1), slices.Delete(l.weights, k, k+1), slices.Delete(l.factor, k, k+1)
	for ; k < len(l.factor); k++ {
		a, b := l.factor[k][k], l.factor[k][k+1]
		length := math.Sqrt(a*a + b*b)
		cos, sin := a/length, b/length
		for _, row := range l.factor[k:] {
			row[k], row[k+1] = cos*row[k]+sin*row[k+1], cos*row[k+1]-sin*row[k]
		}
	}
}
