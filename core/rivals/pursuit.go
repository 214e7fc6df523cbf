package rivals

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The default tolerances. With an ℓ₁ error, the objective is usually ten times
// nearer the optimum than the gap proves.
const looseTol, tightTol = 3e-3, 1e-4

// pursuitProblem is min ‖L‖* + λ‖S‖ subject to L + S = x/unit, for a tall x.
type pursuitProblem struct {
	x            kernel.Matrix[float64]
	unit, lambda float64
	// byRows makes ‖S‖ the sum of the rows' lengths, not that of the entries' magnitudes.
	byRows bool
	// loose tells that the tolerance is looseTol. It is then lowered towards tightTol
	// when large errors make up most of the objective, and so would hide an error in L.
	loose bool
	// gain·‖Y‖/min(‖L‖, ‖S‖) is about the penalty that needs the fewest steps.
	gain float64
}

// pursuitSolver is a [pursuit] in either precision.
type pursuitSolver interface {
	split.Solver
	// answer returns S in the units of x, and columns that span L's rows, or nil at
	// rank 0. If transposed, both are those of the transposed problem.
	answer(transposed bool) (s, rowSpan *mat.Dense)
}

// pursuit solves a pursuitProblem by relaxed Douglas–Rachford splitting.
type pursuit[F kernel.Float] struct {
	pursuitProblem
	// The point is L + Y/rho, where Y is the multiplier.
	data, point, l, scratch kernel.Matrix[F]
	lowRank                 split.Nuclear[F]
	// bestRho is an estimate of the penalty that needs the fewest steps.
	rho, bestRho float64
	steps        int
}

func newPursuit[F kernel.Float](problem pursuitProblem) pursuitSolver {
	rows, cols := problem.x.Rows, problem.x.Cols
	p := &pursuit[F]{pursuitProblem: problem, data: kernel.NewMatrix[F](rows, cols), l: kernel.NewMatrix[F](rows, cols), scratch: kernel.NewMatrix[F](rows, cols)}
	p.data.RowChunks(func(from, to int) {
		exact := kernel.Clone[float64](problem.x.Slice(from, to, 0, cols)).Data
		kernel.Scale(exact, 1/p.unit, exact)
		kernel.Convert(p.data.Data[from*cols:to*cols], exact)
	})
	p.point = kernel.Clone[F](p.data)
	// Y is no larger than λ in any term of the error, nor than 1 in any direction.
	terms := float64(rows * cols)
	if p.byRows {
		terms = float64(rows)
	}
	p.rho = 2.5 * min(p.lambda*math.Sqrt(terms), math.Sqrt(float64(cols))) / split.Norm(p.data)
	p.bestRho = math.Inf(1)
	return p
}

// norm returns a row's part of the error's norm.
func (p *pursuit[F]) norm(row []F) float64 {
	if p.byRows {
		return math.Sqrt(kernel.Dot(row, row))
	}
	return kernel.SumAbs(row)
}

// project moves whole rows to the nearest point whose dual norm is at most limit.
func (p *pursuit[F]) project(rows []F, limit float64) {
	if !p.byRows {
		kernel.Clamp(rows, rows, F(limit))
		return
	}
	for from := 0; from < len(rows); from += p.data.Cols {
		row := rows[from:][:p.data.Cols]
		if length := p.norm(row); length > limit {
			kernel.Scale(row, F(limit/length), row)
		}
	}
}

func (p *pursuit[F]) Step() error {
	if p.steps++; p.steps > 1 {
		p.advance()
	}
	_, err := p.lowRank.Apply(p.l, p.point, p.rho)
	return err
}

// advance takes the error step and moves the point. The first steps also move the
// penalty: a small one finds L's largest part quickly, and a large one its detail.
func (p *pursuit[F]) advance() {
	const plainSteps, adaptedSteps, growth = 3, 40, 1.3
	relaxation, last := F(1.7), p.rho
	if p.steps <= plainSteps {
		relaxation = 1
	}
	if p.steps <= adaptedSteps {
		p.rho = min(max(p.bestRho, last/growth), last*growth)
	}
	cols := p.data.Cols
	squaresY, squaresS := make([]float64, p.data.Rows), make([]float64, p.data.Rows)
	p.data.RowChunks(func(from, to int) {
		strip := 1 + 1024/cols // rows that stay in cache
		buffer := make([]F, strip*cols)
		for i := from; i < to; i += strip {
			start, end := i*cols, min(to, i+strip)*cols
			point, l, y := p.point.Data[start:end], p.l.Data[start:end], buffer[:end-start]
			kernel.AddScaled(point, point, -1, l) // Y/last
			kernel.AddScaled(y, p.data.Data[start:end], -1, l)
			squaresS[i] = kernel.Dot(y, y)
			kernel.AddScaled(y, y, F(last/p.rho), point)
			p.project(y, p.lambda/p.rho) // the error step's Y/rho
			squaresY[i] = kernel.Dot(y, y)
			kernel.AddScaled(point, l, (1-relaxation)*F(last/p.rho), point)
			kernel.AddScaled(point, point, relaxation, y)
		}
	})
	smaller := min(math.Sqrt(floats.Sum(squaresS)), linalg.Norm(p.lowRank.Values))
	p.bestRho = p.gain * p.rho * math.Sqrt(floats.Sum(squaresY)) / max(smaller, 1e-30)
}

func (p *pursuit[F]) Bounds() (split.Bounds, error) {
	// The low-rank step's Y is made to meet the error's constraint, and then scaled to meet its own again.
	gains := make([]float64, p.data.Rows)
	misfit := split.SumRows(p.scratch, func(i int, y []F) float64 {
		data, l := p.data.Row(i), p.l.Row(i)
		kernel.AddScaled(y, data, -1, l)
		misfit := p.norm(y)
		kernel.AddScaled(y, p.point.Row(i), -1, l)
		p.project(y, p.lambda/p.rho)
		gains[i] = kernel.Dot(y, data)
		return misfit
	})
	norm, err := p.lowRank.SpectralNorm(p.scratch)
	nuclear := floats.Sum(p.lowRank.Values)
	bounds := split.Bounds{Primal: nuclear + p.lambda*misfit, Dual: floats.Sum(gains) / max(1/p.rho, norm)}
	if p.loose {
		bounds.Tol = max(tightTol, looseTol*min(1, 2*nuclear/bounds.Primal))
	}
	return bounds, err
}

func (p *pursuit[F]) answer(transposed bool) (s, rowSpan *mat.Dense) {
	p.scratch.EachRow(func(i int, s []F) {
		kernel.AddScaled(s, p.data.Row(i), -1, p.l.Row(i))
		if p.byRows { // The error step gives exact zeros.
			y := make([]F, len(s))
			kernel.AddScaled(s, s, -1, p.l.Row(i))
			kernel.AddScaled(s, s, 1, p.point.Row(i))
			copy(y, s)
			p.project(y, p.lambda/p.rho)
			kernel.AddScaled(s, s, -1, y)
		}
	})
	sparse, span := p.scratch, p.lowRank.Vectors.T()
	if transposed {
		sparse, span = sparse.T(), kernel.Product(p.point, span)
	}
	s = linalg.Dense(kernel.Clone[float64](sparse))
	linalg.EachRow(s, func(_ int, row []float64) { kernel.Scale(row, p.unit, row) })
	return s, linalg.Dense(kernel.Clone[float64](span))
}
