package bind

import (
	"cmp"
	"context"
	"reflect"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

// An entry is what lab.extractor and the like make. Its functions belong to
// the state that declared them; the rest is plain data.
type entry struct {
	kind, name, summary string
	params              param.Specs
	// functions are keyed as declared; main is the key of the required one.
	functions map[string]*lua.LFunction
	main      string
	register  registration
}

// A registration adds an entry that is carried out at an entry point.
type registration func(*plugins.Registry, entryPoint) error

func pluginSubject() subject {
	return subject{
		title:   "Plugins",
		classes: []class{{"Declaration", "What a plugin's file returns, alone or in a list.", reflect.TypeFor[*entry]()}},
		bindings: []binding{
			declare("lab.filter", "filter", "Declares a step for --features that turns a picture into another, before the extractor.", declareFilter,
				slot{"apply", "fun(image: Image, p: table, learned: table): Image|Matrix", "returns the new picture"},
				slot{"learn?", "fun(images: Image[], p: table): table", "gets the set's pictures, or up to 1000 of them, and returns " + learnedHelp},
				slot{"size?", "integer|string", "as for lab.extractor"}),
			declare("lab.extractor", "extractor", "Declares a step for --features that turns a picture into a column.", declareExtractor,
				slot{"extract", "fun(image: Image, p: table): Matrix|number[]", "returns the same number of features for every picture; a matrix is read row by row"},
				slot{"size?", "integer|string", "the side that extract resizes to, or the parameter that holds it; large pictures then decode faster, and may arrive smaller"}),
			declare("lab.transform", "transform", "Declares a step for --features that turns columns into others, after the extractor.", declareTransform,
				slot{"apply", "fun(X: Matrix, p: table, learned: table): Matrix", "returns a column for each of X, computed from that column alone"},
				slot{"learn?", "fun(X: Matrix, p: table): table", "gets all the samples, and returns " + learnedHelp}),
			declare("lab.method", "method", "Declares a method for --method.", declareMethod,
				slot{"fit", "fun(X: Matrix, p: table): table|Fit", "returns a Fit, or a table with any of Z (or its factors left and right), " +
					"E, scores, lambda, objective, iterations, gap and converged"},
				slot{"distances?", "boolean", "it compares samples by distance, not direction, so recipes do not scale a table's rows to one length"},
				slot{"affinity?", "string", "the one that it was published with, which compare shows beside the shared one; abs by default"}),
			declare("lab.affinity", "affinity", "Declares an affinity for --affinity.", declareAffinity,
				slot{"build", "fun(fit: Fit, p: table): Matrix|Affinity", "returns n × n weights of at least 0, which are averaged with their transpose"}),
			declare("lab.scorer", "scorer", "Declares a scorer for --scorer. A column is a sample, or in defects a patch.", declareScorer,
				slot{"score", "fun(X: Matrix, p: table, learned: table): Matrix|number[]", "returns a number from 0 for each column, from that column alone; high is odd"},
				slot{"learn?", "fun(X: Matrix, p: table): table", "gets the usual columns, and returns " + learnedHelp}),
			declare("lab.finder", "finder", "Declares a finder for --objects.", declareFinder,
				slot{"find", "fun(image: Image, p: table): {left: number, top: number, width: number, height: number}[]", "returns the box of each object, in pixels from 0"}),
			declare("lab.threshold_rule", "threshold", "Declares a rule for --threshold.", declareThreshold,
				slot{"cut", "fun(scores: number[], p: table): number", "returns the score above which a sample is an outlier"}),
		},
	}
}

// declare makes the binding of one kind, whose first option is its function.
func declare(name, kind, help string, prepare func(*call, *entry) registration, own ...slot) binding {
	return binding{
		name: name, help: help,
		objectOptions: append([]slot{
			{"name", "string", "what users choose it by"},
			{"summary?", "string", "one line for `lrrlab list`"},
			{"params?", "table", "its options, declared as a recipe's are; the function gets their values as p"},
		}, own...),
		returns: []slot{{"declaration", "Declaration", ""}},
		run: func(c *call) (lua.LValue, error) {
			e := &entry{kind: kind, name: c.option("name").text(), params: c.option("params").specs(), main: own[0].name}
			e.functions = map[string]*lua.LFunction{e.main: c.option(e.main).function()}
			if learn := c.option("learn"); learn.given() {
				e.functions["learn"] = learn.function()
			}
			if summary := c.option("summary"); summary.given() {
				e.summary = summary.text()
			}
			e.register = prepare(c, e)
			return wrap(c.interpreter, e), nil
		},
	}
}

func declareMethod(c *call, e *entry) registration {
	distances := c.option("distances").given() && c.option("distances").boolean()
	published := c.option("affinity").cell().String()
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Methods.AddFrom(at.file.plugin.Path, plugins.Method{
			Name: e.name, Summary: e.summary, Params: e.params, Distances: distances, Affinity: published,
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (fit *core.Fit, err error) {
				if err := core.CheckData(x); err != nil {
					return nil, err
				}
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, x) }, p, func(returned value) {
					fit = readFit(returned, x)
					fit.Method, fit.Lambda = e.name, cmp.Or(fit.Lambda, p.Float("lambda"))
				})
				return fit, err
			},
		})
	}
}

func declareAffinity(_ *call, e *entry) registration {
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Affinities.AddFrom(at.file.plugin.Path, plugins.Affinity{
			Name: e.name, Summary: e.summary, Params: e.params,
			Build: func(ctx context.Context, fit *core.Fit, p param.Values) (w affinity.Operator, err error) {
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, fit) }, p, func(returned value) {
					w = readAffinity(returned, fit)
				})
				return w, err
			},
		})
	}
}

func readAffinity(returned value, fit *core.Fit) affinity.Operator {
	w := returned.affinity()
	if _, n := fit.Data.Dims(); w.Size() != n {
		returned.call.failf("the result ties %d samples together, but there are %d", w.Size(), n)
	}
	return w
}

func declareScorer(_ *call, e *entry) registration {
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Scorers.AddFrom(at.file.plugin.Path, features.Scorer{
			Name: e.name, Summary: e.summary, Params: e.params,
			Learn: learner(e, at, wrap[*mat.Dense]),
			Score: func(ctx context.Context, x *mat.Dense, p param.Values, learned features.Arrays) (scores []float64, err error) {
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, x) }, p,
					func(returned value) { scores = returned.numbers() }, learnedArgument(learned))
				return scores, err
			},
		})
	}
}

func declareThreshold(_ *call, e *entry) registration {
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Thresholds.AddFrom(at.file.plugin.Path, plugins.Threshold{
			Name: e.name, Summary: e.summary, Params: e.params,
			Cut: func(ctx context.Context, scores []float64, p param.Values) (cut float64, err error) {
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return s.numberList(scores) }, p, func(returned value) {
					cut = returned.finiteNumber()
				})
				return cut, err
			},
		})
	}
}
