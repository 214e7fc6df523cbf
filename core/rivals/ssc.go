package rivals

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/kernel"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/internal/work"
)

// SSCSettings control [SSC]. The zero value is a good start.
type SSCSettings struct {
	// Lambda weighs the error term: the larger, the more coefficients.
	Lambda float64
	// Alpha gives an unset Lambda as a multiple, 20 by default, of the least
	// at which 95% of the samples get a coefficient. Elhamifar and Vidal (2013)
	// ask that of every sample, which lets one nearly blank sample decide.
	Alpha float64
}

// SSC is sparse subspace clustering (Elhamifar and Vidal 2009): it minimises
// ‖Z‖₁ + (λ/2)‖X − XZ‖²_F subject to diag Z = 0. Each column is solved exactly
// by an active-set method, and Gap is the duality gap that rounding leaves.
// Memory is linear in the number of samples, and time is quadratic.
func SSC(ctx context.Context, x *mat.Dense, s SSCSettings) (*core.Fit, error) {
	if err := cmp.Or(checkOptional("lambda", s.Lambda), checkOptional("alpha", s.Alpha)); err != nil {
		return nil, err
	}
	return run(ctx, "ssc", x, 5, func() (*core.Fit, error) { return ssc(ctx, x, s) })
}

func ssc(ctx context.Context, x *mat.Dense, s SSCSettings) (*core.Fit, error) {
	scaled, unit := rescaled(x)
	samples, err := shortestRows(scaled)
	if err != nil {
		return nil, err
	}
	coder := &sparseCoder{samples: samples, limit: 1 / s.Lambda / unit / unit}
	if s.Lambda == 0 {
		coder.limit = weakestCorrelation(samples) / cmp.Or(s.Alpha, 20)
	}
	if coder.limit < 1e-100 || coder.limit > 1e100 {
		return nil, core.Invalidf("lambda is far too large or small for the data: leave it out to have it chosen")
	}
	codes, err := coder.encode(ctx)
	if err != nil {
		return nil, err
	}

	fit := &core.Fit{Lambda: cmp.Or(s.Lambda, min(math.MaxFloat64, 1/coder.limit/unit/unit))}
	z := &core.Sparse{Rows: len(codes), Columns: make([]core.SparseColumn, len(codes))}
	var bound float64
	for j, c := range codes {
		z.Columns[j] = c.column()
		fit.Objective += c.objective
		bound += c.bound
		fit.Iterations = max(fit.Iterations, c.rounds)
	}
	fit.Gap = max(0, 1-bound/fit.Objective)
	fit.Converged = fit.Gap < 1e-4
	fit.Coefficients, fit.Residual = z, unexplained(x, z)
	fit.Scores = linalg.ColumnNorms(fit.Residual)
	return fit, nil
}

// shortestRows returns a row per sample, with the samples' inner products and
// no more entries than there are samples.
func shortestRows(x *mat.Dense) (*mat.Dense, error) {
	if d, n := x.Dims(); d <= n {
		return linalg.Transposed(x), nil
	}
	svd, err := linalg.SVD(x)
	if err != nil {
		return nil, err
	}
	return linalg.ScaledColumns(svd.Right, svd.Values), nil
}

// weakestCorrelation estimates the fifth percentile of maxⱼ|xᵢᵀxⱼ| over the samples i.
func weakestCorrelation(samples *mat.Dense) float64 {
	probes := spread(samples.RawMatrix().Rows, 4*samplesPerBlock)
	strongest := make([]float64, len(probes))
	work.Chunks(len(probes), samplesPerBlock, func(from, to int) {
		products := linalg.Product(linalg.SelectRows(samples, probes[from:to]), samples.T())
		for k, i := range probes[from:to] {
			products.Set(k, i, 0)
			strongest[from+k] = floats.Norm(products.RawRowView(k), math.Inf(1))
		}
	})
	// Orthogonal and blank samples have correlations that are only rounding error.
	floor := 1e-12 * slices.Max(squares(linalg.RowNorms(samples), 1))
	return positiveQuantile(slices.DeleteFunc(strongest, func(v float64) bool { return v < floor }), 0.05)
}

func unexplained(x *mat.Dense, z *core.Sparse) *mat.Dense {
	residual := mat.DenseCopyOf(x)
	linalg.EachRow(residual, func(i int, row []float64) {
		feature := x.RawRowView(i)
		for j, column := range z.Columns {
			for k, atom := range column.Index {
				row[j] -= column.Values[k] * feature[atom]
			}
		}
	})
	return residual
}

const samplesPerBlock = 128

// sparseCoder solves a lasso per sample. It alternates between solving on a few
// candidates, and one matrix product that finds better ones for a whole block.
type sparseCoder struct {
	samples *mat.Dense
	// limit is 1/λ: at the optimum, no sample correlates more with a residual.
	limit float64
}

// code expresses one sample by others, its atoms.
type code struct {
	atoms            []int
	weights          []float64
	objective, bound float64
	rounds           int
}

func (c code) column() core.SparseColumn {
	column := core.SparseColumn{Index: slices.Sorted(slices.Values(c.atoms)), Values: make([]float64, len(c.atoms))}
	for k, atom := range c.atoms {
		at, _ := slices.BinarySearch(column.Index, atom)
		column.Values[at] = c.weights[k]
	}
	return column
}

func (s *sparseCoder) encode(ctx context.Context) ([]code, error) {
	codes := make([]code, s.samples.RawMatrix().Rows)
	blocks := (len(codes) + samplesPerBlock - 1) / samplesPerBlock
	var done atomic.Int64
	return codes, work.Each(ctx, blocks, func(block int) error {
		var pending []int
		for i := block * samplesPerBlock; i < min(len(codes), (block+1)*samplesPerBlock); i++ {
			pending = append(pending, i)
		}
		err := s.encodeBlock(ctx, pending, codes)
		core.ReportProgress(ctx, "ssc", float64(done.Add(1))/float64(blocks))
		return err
	})
}

func (s *sparseCoder) encodeBlock(ctx context.Context, pending []int, codes []code) error {
	const mostRounds = 200
	n, d := s.samples.Dims()
	residuals := linalg.SelectRows(s.samples, pending)
	correlations := mat.NewDense(len(pending), n, nil)
	for len(pending) > 0 {
		linalg.SetProduct(correlations.Slice(0, len(pending), 0, n).(*mat.Dense), residuals.Slice(0, len(pending), 0, d), s.samples.T())
		var unsettled []int
		for row, i := range pending {
			if err := ctx.Err(); err != nil {
				return err
			}
			c, correlation := &codes[i], correlations.RawRowView(row)
			correlation[i] = 0
			c.rounds++
			candidates := s.candidates(c.atoms, correlation)
			if len(candidates) == len(c.atoms) || c.rounds == mostRounds {
				s.certify(c, s.samples.RawRowView(i), residuals.RawRowView(row), correlation)
				continue
			}
			s.improve(c, candidates, correlation)
			residual := residuals.RawRowView(len(unsettled))
			copy(residual, s.samples.RawRowView(i))
			for k, atom := range c.atoms {
				kernel.AddScaled(residual, residual, -c.weights[k], s.samples.RawRowView(atom))
			}
			unsettled = append(unsettled, i)
		}
		pending = unsettled
	}
	return nil
}

// candidates returns the atoms, followed by the samples most over the limit.
func (s *sparseCoder) candidates(atoms []int, correlation []float64) []int {
	var worst []int
	most, floor := max(24, 2*len(atoms)), s.limit*(1+10*lassoSlack)
	for j, v := range correlation {
		if math.Abs(v) <= floor || slices.Contains(atoms, j) {
			continue
		}
		at, _ := slices.BinarySearchFunc(worst, math.Abs(v), func(k int, size float64) int {
			return cmp.Compare(size, math.Abs(correlation[k]))
		})
		if worst = slices.Insert(worst, at, j); len(worst) >= most {
			worst = worst[:most]
			floor = math.Abs(correlation[worst[most-1]])
		}
	}
	return slices.Concat(atoms, worst)
}

// improve makes c optimal among the candidates.
func (s *sparseCoder) improve(c *code, candidates []int, correlation []float64) {
	l := lasso{gram: linalg.Gram(linalg.SelectRows(s.samples, candidates)), limit: s.limit}
	for _, j := range candidates {
		l.correlation = append(l.correlation, correlation[j])
	}
	l.solve(c.weights)
	c.atoms, c.weights = c.atoms[:0], l.weights
	for _, k := range l.active {
		c.atoms = append(c.atoms, candidates[k])
	}
}

// certify records the objective of c, and a lower bound from its residual,
// shortened until it is feasible for the dual.
func (s *sparseCoder) certify(c *code, sample, residual, correlation []float64) {
	squared := kernel.Dot(residual, residual)
	scale := s.limit / max(s.limit, floats.Norm(correlation, math.Inf(1)))
	c.objective = floats.Norm(c.weights, 1) + squared/2/s.limit
	c.bound = scale * (kernel.Dot(sample, residual) - scale*squared/2) / s.limit
}
