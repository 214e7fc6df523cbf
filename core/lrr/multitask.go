package lrr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// View is one description of the samples: a d × n matrix, and the weight of its error.
type View struct {
	X      *mat.Dense
	Lambda float64
}

// MultiTaskSettings control [SolveMultiTask]. The zero value is a good start.
type MultiTaskSettings struct {
	// Alpha weighs the term that ties the views: the larger, the sparser the
	// coefficients. It is 2/n by default.
	Alpha float64
	// Tol is the relative duality gap to stop at, 1e-2 by default.
	Tol           float64
	MaxIterations int
}

const multiTaskMethod = "lrr-multitask"

// SolveMultiTask is multi-task low-rank affinity pursuit (Cheng, Liu, Wang, Huang
// and Yan 2011). Over several views of the same samples, it minimises
//
//	Σₖ (‖Zₖ‖* + λₖ‖Eₖ‖₂,₁) + α Σᵢⱼ Sᵢⱼ subject to Xₖ = XₖZₖ + Eₖ,
//
// where Sᵢⱼ = √(Σₖ Zₖ[i, j]²). The fit's coefficients are the n × n matrix S, and
// its data and residual are those of the views, one above the other. Memory is
// quadratic in the number of samples, and time cubic.
func SolveMultiTask(ctx context.Context, views []View, settings MultiTaskSettings) (*core.Fit, error) {
	tasks, err := viewTasks(views, settings)
	if err != nil {
		return nil, err
	}
	_, n := views[0].X.Dims()
	if err := memory.Check(8*14*float64(len(views))*float64(n)*float64(n), fmt.Sprintf("%s on %d samples", multiTaskMethod, n), "fit fewer samples"); err != nil {
		return nil, err
	}
	alpha := cmp.Or(settings.Alpha, 2/float64(n))
	if !(alpha >= 1e-12 && alpha <= 1e6) {
		return nil, core.Invalidf("alpha must be from 1e-12 to 1e6, not %v", alpha)
	}
	return work.Interruptible(ctx, func() (*core.Fit, error) { return solveViews(ctx, tasks, alpha) })
}

// viewTasks checks the views and the settings, and returns the LRR of each view.
func viewTasks(views []View, settings MultiTaskSettings) ([]task, error) {
	if len(views) == 0 {
		return nil, errors.New("there are no views: give at least 1 matrix")
	}
	tasks := make([]task, len(views))
	for k, view := range views {
		if err := core.CheckData(view.X); err != nil {
			return nil, fmt.Errorf("view %d: %w", k+1, err)
		}
		if samples, first := view.X.RawMatrix().Cols, views[0].X.RawMatrix().Cols; samples != first {
			return nil, core.Invalidf("view %d has %d samples and view 1 has %d: describe the same samples in each", k+1, samples, first)
		}
		tasks[k] = task{x: view.X, dictionary: view.X, Settings: Settings{Lambda: view.Lambda, Tol: cmp.Or(settings.Tol, 1e-2), MaxIterations: settings.MaxIterations}}
		tasks[k].Rank = view.X.RawMatrix().Cols // never reduced
		if err := tasks[k].resolve(); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

func solveViews(ctx context.Context, tasks []task, alpha float64) (*core.Fit, error) {
	problems := make([]*problem, len(tasks))
	err := work.Each(ctx, len(tasks), func(k int) error {
		b, err := tasks[k].newBasis()
		if err != nil {
			return err
		}
		if b.Values == nil {
			return core.Invalidf("lambda = %g is too small for the data of view %d: raise it", tasks[k].Lambda, k+1)
		}
		problems[k], err = tasks[k].newProblem(b)
		return err
	})
	if err != nil {
		return nil, err
	}
	inFloat64 := func() multiSolver { return newMultiSplitting[float64](problems, alpha) }
	inFloat32 := func() multiSolver { return newMultiSplitting[float32](problems, alpha) }
	// λ magnifies the rounding error of X − XZ.
	if slices.ContainsFunc(problems, func(p *problem) bool { return p.weights[0] > 1e3 || p.weights[0] < 1e-3 }) {
		inFloat32 = inFloat64
	}
	stop := tasks[0].stop()
	stop.Method = multiTaskMethod
	solver, convergence, err := split.Run(ctx, stop, inFloat32, inFloat64)
	if err != nil {
		return nil, err
	}
	defer core.ReportProgress(ctx, multiTaskMethod, 1)

	fit := &core.Fit{Method: multiTaskMethod, Convergence: convergence, Lambda: tasks[0].Lambda}
	joint, fitted := solver.answer()
	for k, t := range tasks {
		fit.Data, fit.Residual = stacked(fit.Data, t.x), stacked(fit.Residual, sum(term{1, t.x}, term{-1, fitted[k]}))
		if t.Lambda != fit.Lambda {
			fit.Lambda = 0
		}
	}
	fit.Coefficients, fit.Scores = joint, linalg.ColumnNorms(fit.Residual)
	return fit, nil
}

// stacked returns upper, which may be nil, above lower.
func stacked(upper, lower *mat.Dense) *mat.Dense {
	if upper == nil {
		return lower
	}
	var both mat.Dense
	both.Stack(upper, lower)
	return &both
}
