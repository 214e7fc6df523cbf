// Package split holds what the Douglas–Rachford solvers share: the proximal step
// of the nuclear norm, and a loop that stops on a duality gap.
package split

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/core"
)

// Solver is an iteration on a convex problem whose optimum is positive.
type Solver interface {
	// Step takes one iteration.
	Step() error
	// Bounds may cost as much as a step.
	Bounds() (Bounds, error)
}

// Bounds enclose the optimum.
type Bounds struct {
	// Primal is the objective at the current answer, and Dual a value that the optimum is at least.
	Primal, Dual float64
	// Tol, unless 0, is a tighter tolerance that this answer must meet.
	Tol float64
}

// Stop says when a solve ends.
type Stop struct {
	// Method names the solve in progress reports.
	Method string
	// Tol is the relative duality gap to reach.
	Tol           float64
	MaxIterations int
}

// Record adds an iteration that ended at gap to c, and reports progress.
func (s Stop) Record(ctx context.Context, c *core.Convergence, gap float64) {
	c.Iterations++
	c.Gap, c.History = gap, append(c.History, gap)
	closest := math.Log(min(1, slices.Min(c.History))) / math.Log(s.Tol)
	core.ReportProgress(ctx, s.Method, min(0.99, closest))
}

// Run iterates a solver until stop, and returns it. If the tolerance allows, it
// first tries one in float32, which is twice as fast, and starts again in float64
// if that stalls. Between two measurements, the history repeats the last gap.
func Run[S Solver](ctx context.Context, stop Stop, inFloat32, inFloat64 func() S) (solver S, c core.Convergence, err error) {
	const leastTolInFloat32 = 1e-3
	if stop.Tol >= leastTolInFloat32 {
		solver = inFloat32()
		if err := stop.iterate(ctx, solver, &c, true); err != nil || c.Converged || c.Iterations == stop.MaxIterations {
			return solver, c, err
		}
	}
	solver = inFloat64()
	err = stop.iterate(ctx, solver, &c, false)
	return solver, c, err
}

func (s Stop) iterate(ctx context.Context, solver Solver, c *core.Convergence, mayStall bool) error {
	const (
		firstMeasured = 6
		longestWait   = 25
		patience      = 60 // iterations in which the gap must fall by a fifth
	)
	gap, due := 1.0, firstMeasured
	least, leastAt := math.Inf(1), 0
	for steps := 1; c.Iterations < s.MaxIterations && !c.Converged; steps++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := solver.Step(); err != nil {
			return err
		}
		if steps == due || c.Iterations+1 == s.MaxIterations {
			bounds, err := solver.Bounds()
			if err != nil {
				return err
			}
			gap = min(1, max(0, 1-bounds.Dual/bounds.Primal))
			tol := cmp.Or(bounds.Tol, s.Tol)
			c.Objective, c.Converged = bounds.Primal, gap <= tol
			// The gap seldom falls faster than the cube of the steps.
			needed := float64(steps) * min(2, math.Cbrt(gap/tol))
			due = min(steps+longestWait, 1+int(needed))
		}
		s.Record(ctx, c, gap)
		if gap < 0.8*least {
			least, leastAt = gap, steps
		}
		if mayStall && steps > 2*leastAt+patience {
			break
		}
	}
	return nil
}
