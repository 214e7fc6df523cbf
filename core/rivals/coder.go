package rivals

import (
	"context"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// samplesPerBlock is how many samples share each matrix product.
const samplesPerBlock = 128

// sparseCoder minimises ‖z‖₁ + (ridge/2)‖z‖² + ‖x − Az‖²/(2·limit) for each sample
// x, where A is a pool of other samples. It alternates between solving on a few
// candidates, and one matrix product that finds better ones for a whole block.
type sparseCoder struct {
	method  string
	samples *mat.Dense
	ridge   float64
	// limit gives a sample's limit from its largest correlation with another. At
	// the optimum, no unused sample correlates more than that with its residual.
	limit func(largest float64) float64
	// poolSize is the most samples in a pool, if there are over three times as many.
	poolSize int
}

// code expresses one sample by others, its atoms.
type code struct {
	atoms                   []int // places in the pool
	weights                 []float64
	limit, objective, bound float64
	rounds                  int
	column                  core.SparseColumn
}

func (s *sparseCoder) encode(ctx context.Context) ([]code, error) {
	n, _ := s.samples.Dims()
	var (
		blocks [][]int
		poolOf func(block []int) *pool
	)
	if (n+2)/3 <= s.poolSize {
		all := s.newPool(linalg.Span(0, n))
		blocks, poolOf = slices.Collect(slices.Chunk(all.members, samplesPerBlock)), func([]int) *pool { return all }
	} else {
		near, similar, err := findNeighbours(ctx, s.samples)
		if err != nil {
			return nil, err
		}
		blocks, poolOf = similar, func(block []int) *pool { return s.newPool(slices.Sorted(slices.Values(near.pool(block, s.poolSize)))) }
	}
	codes := make([]code, n)
	var done atomic.Int64
	return codes, work.Each(ctx, len(blocks), func(b int) error {
		err := s.encodeBlock(ctx, blocks[b], poolOf(blocks[b]), codes)
		core.ReportProgress(ctx, s.method, float64(done.Add(1))/float64(len(blocks)))
		return err
	})
}

// pool is the samples that may be the atoms of a block, the block's own included.
type pool struct {
	members []int // ascending
	packed  kernel.Packed[float64]
}

func (s *sparseCoder) newPool(members []int) *pool {
	p := &pool{members: members}
	p.packed.Pack(linalg.View(linalg.SelectRows(s.samples, members)).T())
	return p
}

func (s *sparseCoder) encodeBlock(ctx context.Context, pending []int, p *pool, codes []code) error {
	const mostRounds = 200
	residuals := linalg.View(linalg.SelectRows(s.samples, pending))
	correlations := kernel.NewMatrix[float64](len(pending), len(p.members))
	for len(pending) > 0 {
		kernel.MultiplyPacked(correlations.Top(len(pending)), residuals.Top(len(pending)), &p.packed, false)
		var unsettled []int
		for row, i := range pending {
			if err := ctx.Err(); err != nil {
				return err
			}
			c, sample, correlation := &codes[i], s.samples.RawRowView(i), correlations.Row(row)
			self, _ := slices.BinarySearch(p.members, i)
			correlation[self] = 0
			if c.rounds++; c.rounds == 1 {
				c.limit = s.limit(largest(correlation))
			}
			// The ridge makes a lasso in which each atom has one more feature, of its own.
			for k, atom := range c.atoms {
				correlation[atom] -= s.ridge * c.limit * c.weights[k]
			}
			candidates := c.candidates(correlation)
			if len(candidates) == len(c.atoms) || c.rounds == mostRounds {
				s.finish(c, p, sample, residuals.Row(row), correlation)
				continue
			}
			s.improve(c, p, candidates, correlation)
			residual := residuals.Row(len(unsettled))
			copy(residual, sample)
			for k, atom := range c.atoms {
				kernel.AddScaled(residual, residual, -c.weights[k], s.samples.RawRowView(p.members[atom]))
			}
			unsettled = append(unsettled, i)
		}
		pending = unsettled
	}
	return nil
}

// largest returns the largest magnitude in values.
func largest(values []float64) (size float64) {
	for _, v := range values {
		if math.Abs(v) > size {
			size = math.Abs(v)
		}
	}
	return size
}

// candidates returns the atoms, followed by the samples most over the limit.
func (c *code) candidates(correlation []float64) []int {
	var worst []int
	most, floor := max(24, 2*len(c.atoms)), c.limit*(1+10*lassoSlack)
	for j, v := range correlation {
		if math.Abs(v) > floor && !slices.Contains(c.atoms, j) {
			at := sort.Search(len(worst), func(k int) bool { return math.Abs(correlation[worst[k]]) < math.Abs(v) })
			if worst = slices.Insert(worst, at, j); len(worst) >= most {
				worst, floor = worst[:most], math.Abs(correlation[worst[most-1]])
			}
		}
	}
	return slices.Concat(c.atoms, worst)
}

// improve makes c optimal among the candidates.
func (s *sparseCoder) improve(c *code, p *pool, candidates []int, correlation []float64) {
	gram := linalg.Gram(linalg.SelectRows(s.samples, linalg.Pick(p.members, candidates)))
	for k := range candidates {
		gram.RawRowView(k)[k] += s.ridge * c.limit
	}
	l := lasso{gram: gram, limit: c.limit, correlation: linalg.Pick(correlation, candidates)}
	l.solve(c.weights)
	c.atoms, c.weights = linalg.Pick(candidates, l.active), l.weights
}

// finish records c's column of Z, its objective, and a lower bound from its
// residual, shortened until it is feasible for the dual.
func (s *sparseCoder) finish(c *code, p *pool, sample, residual, correlation []float64) {
	squared := kernel.Dot(residual, residual) + s.ridge*c.limit*kernel.Dot(c.weights, c.weights)
	scale := c.limit / max(c.limit, largest(correlation))
	c.objective = floats.Norm(c.weights, 1) + squared/2/c.limit
	c.bound = scale * (kernel.Dot(sample, residual) - scale*squared/2) / c.limit

	rows := linalg.Pick(p.members, c.atoms)
	c.column = core.SparseColumn{Index: slices.Sorted(slices.Values(rows)), Values: make([]float64, len(rows))}
	for k, row := range rows {
		at, _ := slices.BinarySearch(c.column.Index, row)
		c.column.Values[at] = c.weights[k]
	}
}
