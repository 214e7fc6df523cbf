package bind

import (
	"fmt"
	"reflect"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
)

var fitClass = class{"Fit", "What every method returns: coefficients Z, an error E, scores, and how the solver ended.", reflect.TypeFor[*core.Fit]()}

func fitBindings() []binding {
	number := func(name, luaType, help string, get func(*core.Fit) float64) binding {
		return fitField(name, luaType, help, func(_ *call, f *core.Fit) lua.LValue { return lua.LNumber(get(f)) })
	}
	return []binding{
		fitField("method", "string", "The name of the method.", func(_ *call, f *core.Fit) lua.LValue { return lua.LString(f.Method) }),
		fitField("lambda", "number?", "The weight of the error term, given or chosen; nil if the method has none.",
			func(_ *call, f *core.Fit) lua.LValue { return unlessZero(f.Lambda) }),
		number("objective", "number", "The value that the method minimised.", func(f *core.Fit) float64 { return f.Objective }),
		number("gap", "number", "The last stopping measure. For LRR it proves that the objective is within this fraction of the optimum.",
			func(f *core.Fit) float64 { return f.Gap }),
		number("iterations", "integer", "The iterations taken; 0 for a closed form.", func(f *core.Fit) float64 { return float64(f.Iterations) }),
		fitField("converged", "boolean", "Whether the gap fell below the tolerance.", func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Converged) }),
		fitField("tuned", "boolean", "Whether the method chose parameters for its task.",
			func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Tuned) }),
		fitField("specific", "boolean", "Whether another purpose needs another fit.",
			func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Specific) }),
		fitField("history", "number[]", "The gap at each iteration.",
			func(c *call, f *core.Fit) lua.LValue { return c.numberList(append([]float64{}, f.History...)) }),
		fitField("rank", "integer?", "The rank of Z; nil if the method does not keep Z as factors.", func(_ *call, f *core.Fit) lua.LValue {
			if z, factored := f.Coefficients.(*core.Factored); factored {
				return lua.LNumber(z.Rank())
			}
			return lua.LNil
		}),
		fitField("reduced_rank", "integer?", "The rank to which the data were reduced before solving; nil if they were not.",
			func(_ *call, f *core.Fit) lua.LValue { return unlessZero(float64(f.ReducedRank)) }),
		fitField("has_scores", "boolean", "Whether the method scores outliers.", func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Scores != nil) }),
		fitField("has_error", "boolean", "Whether the method gives an E.", func(_ *call, f *core.Fit) lua.LValue { return lua.LBool(f.Residual != nil) }),
		fitField("scores", "number[]", "Each sample's outlier score, for LRR the length of its column of E. Each read makes a new list.",
			func(c *call, f *core.Fit) lua.LValue {
				if f.Scores == nil {
					c.check(f.Lacks("outlier scores"))
				}
				return c.numberList(f.Scores)
			}),
		fitPart("Z", "Returns the coefficients in full, which takes memory quadratic in the number of samples.", (*core.Fit).Z),
		fitPart("E", "Returns the d × n error. The column of a sample that is explained exactly is exactly zero.", func(f *core.Fit) (*mat.Dense, error) {
			if f.Residual == nil {
				return nil, f.Lacks("residual")
			}
			return f.Residual, nil
		}),
		fitPart("clean", "Returns the data less the error: XZ for LRR.", (*core.Fit).Clean),
		fitPart("row_space", "Returns orthonormal columns that span Z's: the recovered row space of the clean data.", (*core.Fit).RowSpace),
		fitPart("dual", "Returns the d × n multiplier Q that certifies the optimum.", func(f *core.Fit) (*mat.Dense, error) {
			if f.Multiplier == nil {
				return nil, f.Lacks("dual certificate")
			}
			return f.Multiplier(), nil
		}),
		{
			name:    "Fit:factors",
			help:    "Returns Z as U · diag(values) · Vᵀ, in memory linear in the number of samples. U and V are nil at rank 0.",
			returns: []slot{{"U", "Matrix?", ""}, {"values", "number[]", "descending"}, {"V", "Matrix?", ""}},
			run: func(c *call) (lua.LValue, error) {
				z, err := self[*core.Fit](c).Factors()
				if err != nil {
					return nil, err
				}
				c.alsoReturn(c.numberList(append([]float64{}, z.Values...)), wrap(c.interpreter, z.Right))
				return wrap(c.interpreter, z.Left), nil
			},
		}, {
			name:    "Fit:__tostring",
			help:    "Describes the fit in a line.",
			returns: []slot{{"text", "string", ""}},
			run: func(c *call) (lua.LValue, error) {
				f := self[*core.Fit](c)
				return lua.LString(fmt.Sprintf("Fit by %s: objective %.7g, gap %.2g after %d iterations", f.Method, f.Objective, f.Gap, f.Iterations)), nil
			},
		},
	}
}

func fitField(name, luaType, help string, get func(*call, *core.Fit) lua.LValue) binding {
	return binding{name: "Fit." + name, help: help, returns: []slot{{name, luaType, ""}},
		run: func(c *call) (lua.LValue, error) { return get(c, self[*core.Fit](c)), nil }}
}

func fitPart(name, help string, get func(*core.Fit) (*mat.Dense, error)) binding {
	return binding{name: "Fit:" + name, help: help, returns: []slot{{name, "Matrix", ""}},
		run: func(c *call) (lua.LValue, error) {
			part, err := get(self[*core.Fit](c))
			return wrap(c.interpreter, part), err
		}}
}

func unlessZero(v float64) lua.LValue {
	if v == 0 {
		return lua.LNil
	}
	return lua.LNumber(v)
}
