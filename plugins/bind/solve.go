package bind

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

func fitsSubject() subject {
	data, fit := slot{"X", "Matrix", "d × n, a sample a column; it is never rescaled"}, []slot{{"fit", "Fit", ""}}
	shortcut := func(name, help string) binding {
		return binding{name: "lab." + luaName(name), help: help, args: []slot{data}, options: plugins.LRRParams(), returns: fit,
			run: func(c *call) (lua.LValue, error) {
				return c.fitted(c.method(name, c.arg(1).matrix(), c.options)(c.L.Context()))
			}}
	}
	return subject{title: "Fitting", classes: []class{fitClass}, bindings: append([]binding{
		shortcut("lrr", "Solves LRR: min ‖Z‖* + λ‖E‖₂,₁ subject to X = XZ + E."),
		shortcut("lrr-psd", "Solves LRR with Z symmetric and positive semi-definite."),
		shortcut("lrr-l1", "Solves LRR with an error on few entries: min ‖Z‖* + λ‖E‖₁ subject to X = XZ + E."),
		{
			name: "lab.lrr_multitask",
			help: "Solves the LRRs of several views at once, tied by one sparsity pattern: min Σₖ(‖Zₖ‖* + λ‖Eₖ‖₂,₁) + αΣᵢⱼSᵢⱼ, " +
				"where Sᵢⱼ = √(ΣₖZₖ[i, j]²). The fit's Z is S, and its data and E are those of the views, one above the other.",
			args: []slot{{"views", "Matrix[]", "descriptions of the same n samples, each with a sample a column"}},
			options: param.Specs{
				{Name: "lambda", Type: param.Number, Positive: true, Help: "weight of the error terms; chosen for each view if unset"},
				{Name: "alpha", Type: param.Number, Positive: true, Help: "weight of the term that ties the views: larger is sparser; 2/n if unset"},
				{Name: "tol", Type: param.Number, Min: new(lrr.MinTol), Max: new(0.1), Help: "relative duality gap to stop at: 1e-2 if unset"},
				{Name: "max-iterations", Type: param.Integer, Positive: true, Default: strconv.Itoa(lrr.DefaultMaxIterations), Help: "iterations after which to give up"},
			},
			returns: fit,
			run:     multiTaskLRR,
		}, {
			name:    "lab.lrr_dictionary",
			help:    "Solves LRR subject to X = AZ + E. Z is m × n.",
			args:    []slot{data, {"A", "Matrix", "the d × m dictionary"}},
			options: plugins.LRRParams(),
			returns: fit,
			run: func(c *call) (lua.LValue, error) {
				dictionary := c.arg(2).matrix()
				return c.fitted(lrr.SolveDictionary(c.L.Context(), c.arg(1).matrix(), dictionary, c.lrrSettings(dictionary, "A")))
			},
		}, {
			name:    "lab.lrr_transposed",
			help:    "Solves LRR on Xᵀ, for data in which whole features are corrupt.",
			args:    []slot{data},
			options: plugins.LRRParams(),
			returns: []slot{{"basis", "Matrix", "orthonormal columns that span the clean samples"}, {"fit", "Fit", "of Xᵀ, with a score per feature"}},
			run:     transposedLRR,
		}, {
			name:    "lab.lrr_exact",
			help:    "Solves LRR without noise, in closed form: Z = VVᵀ, or Z = A⁺X for a dictionary that spans the samples.",
			args:    []slot{data, {"A?", "Matrix", "the d × m dictionary; X itself if left out"}},
			returns: fit,
			run: func(c *call) (lua.LValue, error) {
				if c.arg(2).given() {
					return c.fitted(lrr.Exact(c.L.Context(), c.arg(1).matrix(), c.arg(2).matrix()))
				}
				return c.fitted(lrr.ShapeInteraction(c.L.Context(), c.arg(1).matrix(), 0))
			},
		}, {
			name: "lab.fit",
			help: "Fits X by any method, built in or a plugin.",
			args: []slot{{"method", "string", `a name, with its options if any: "ssc:lambda=20"`}, data,
				{"options?", "table<string, number|string|boolean>", "more options of the method"},
				{"task?", luaTask, "what the fit is for: the method chooses its unset options to suit it. " +
					"lambda is a weight of the ℓ₂,₁ error that suits X, tol the accuracy that is enough, and rank the most dimensions of the clean data"}},
			returns: fit,
			run: func(c *call) (lua.LValue, error) {
				solve := c.method(c.arg(1).text(), c.arg(2).matrix(), c.arg(3).values())
				if !c.arg(4).given() {
					return c.fitted(solve(c.L.Context()))
				}
				return c.fitted(core.FitFor(c.L.Context(), c.arg(4).task(), solve))
			},
		}, {
			name:    "lab.task",
			help:    "Returns, inside a method, the task that lab.fit was given. A method that calls this is fitted again for each purpose.",
			returns: []slot{{"task", luaTask, ""}},
			run: func(c *call) (lua.LValue, error) {
				task := core.TaskOf(c.L.Context())
				return c.record(fields{
					"purpose": cellValue(result.Text(string(task.Purpose))),
					"lambda":  unlessZero(task.Lambda), "tol": unlessZero(task.Tol), "rank": unlessZero(float64(task.Rank)),
				}), nil
			},
		},
	}, fitBindings()...)}
}

const luaTask = `{ purpose: "groups"|"outliers"|nil, lambda: number?, tol: number?, rank: integer? }`

var taskSpecs = param.Specs{
	{Name: "purpose", Type: param.String, Choices: []string{string(core.Groups), string(core.Outliers)}},
	{Name: "lambda", Type: param.Number, Positive: true},
	{Name: "tol", Type: param.Number, Positive: true},
	{Name: "rank", Type: param.Integer, Positive: true},
}

func (v value) task() core.Task {
	given, err := taskSpecs.Resolve(v.values())
	v.call.check(err)
	return core.Task{Purpose: core.Purpose(given["purpose"]), Lambda: given.Float("lambda"), Tol: given.Float("tol"), Rank: given.Int("rank")}
}

// method returns the function that fits x by a method of the registry.
func (c *call) method(text string, x *mat.Dense, beside param.Values) func(context.Context) (*core.Fit, error) {
	method, options := choose(c, &c.host.Registry.Methods, text, beside)
	return func(ctx context.Context) (*core.Fit, error) { return method.Fit(ctx, x, options) }
}

// lrrSettings reads the options. An unset lambda is chosen for the dictionary.
func (c *call) lrrSettings(dictionary *mat.Dense, name string) lrr.Settings {
	settings, err := plugins.LRRSettings(c.L.Context(), dictionary, c.options)
	if err != nil {
		c.check(fmt.Errorf("%s: set lambda, since none can be chosen from %s (%w)", c.binding.name, name, err))
	}
	return settings
}

func transposedLRR(c *call) (lua.LValue, error) {
	x := c.arg(1).matrix()
	turned := linalg.Transposed(x)
	settings := c.lrrSettings(turned, "Xᵀ")
	if !c.options.Has("lambda") { // corrupt features are the outliers of Xᵀ, and the λ for groups would absorb them
		chosen, err := auto.Lambda(c.L.Context(), turned)
		c.check(err)
		settings.Lambda = chosen.Outliers
	}
	basis, fit, err := lrr.SolveTransposed(c.L.Context(), x, settings)
	held, err := c.fitted(fit, err)
	c.alsoReturn(held)
	return wrap(c.interpreter, basis), err
}

func multiTaskLRR(c *call) (lua.LValue, error) {
	var views []lrr.View
	for k, x := range each(c.arg(1), value.matrix) {
		views = append(views, lrr.View{X: x, Lambda: c.lrrSettings(x, fmt.Sprint("view ", k+1)).Lambda})
	}
	return c.fitted(lrr.SolveMultiTask(c.L.Context(), views, lrr.MultiTaskSettings{
		Alpha: c.options.Float("alpha"), Tol: c.options.Float("tol"), MaxIterations: c.options.Int("max-iterations"),
	}))
}

// fitted returns a fit to Lua, with a warning if it is unconverged or reduced.
func (c *call) fitted(fit *core.Fit, err error) (lua.LValue, error) {
	if err != nil {
		return nil, err
	}
	method, _ := c.host.Registry.Methods.Find(fit.Method) // an unknown method has no options
	advice := func(format string, options ...string) string {
		options = slices.DeleteFunc(options, func(name string) bool { return !slices.Contains(method.Params.Names(), name) })
		if len(options) == 0 {
			return ""
		}
		return fmt.Sprintf(format, strings.Join(options, " or "))
	}
	if !fit.Converged {
		c.host.Warn(fmt.Sprintf("%s did not converge: its gap is %.2g after %d iterations%s",
			fit.Method, fit.Gap, fit.Iterations, advice("; raise %s", "max-iterations", "tol")))
	}
	if fit.ReducedRank > 0 {
		c.host.Warn(fmt.Sprintf("%s reduced the data to rank %d, and counts the rest as error%s", fit.Method, fit.ReducedRank, advice("; set %s to change that", "rank")))
	}
	return wrap(c.interpreter, fit), nil
}
