package plugins

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/param"
)

// Method fits a d × n matrix: what --method chooses.
type Method struct {
	Name, Summary string
	Params        param.Specs
	// Distances tells that the method compares samples by distance, not by
	// direction, so that a recipe does not scale a table's rows to one length.
	Distances bool
	// Affinity is the one that the method was published with, which compare shows
	// beside the shared one. If empty it is abs, |Z| + |Zᵀ|, as in most papers.
	Affinity string
	// Fit gets Params resolved. It must leave x as it is, and may be called
	// from several goroutines at once. It chooses the parameters that are unset,
	// for the task that [core.TaskOf] gives.
	Fit func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error)
}

func (m Method) info() Info { return Info{Name: m.Name, Summary: m.Summary, Params: m.Params} }
