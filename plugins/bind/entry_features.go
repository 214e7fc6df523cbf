package bind

import (
	"context"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

const learnedHelp = "matrices and numbers by name, which the other function gets as learned and a model keeps"

// declaredNeed reads the option size, and returns nil without it.
func declaredNeed(c *call, e *entry) func(param.Values) features.Need {
	size, side, parameter := c.option("size"), 0, param.Spec{}
	if !size.given() {
		return nil
	}
	if size.Type() == lua.LTString {
		var err error
		parameter, err = e.params.Find(size.text())
		c.check(err)
	} else {
		side = size.atLeastOne(0)
	}
	return func(p param.Values) features.Need {
		side := max(side, p.Int(parameter.Name))
		return features.Need{Width: side, Height: side, Color: true}
	}
}

// resizeFirst lets --size serve an extractor that says nothing of sizes.
var resizeFirst = param.Spec{Name: "size", Type: param.Integer, Min: new(1.0), Max: new(4096.0), Help: "side to which the picture is resized first; unset, it keeps its size"}

func declareExtractor(c *call, e *entry) registration {
	extractor := features.Extractor{Name: e.name, Summary: e.summary, Params: e.params, Need: declaredNeed(c, e)}
	resizes := extractor.Need == nil && !slices.Contains(e.params.Names(), resizeFirst.Name)
	if resizes {
		extractor.Params = append(slices.Clip(e.params), resizeFirst)
		extractor.Need = func(p param.Values) features.Need {
			return features.Need{Width: p.Int(resizeFirst.Name), Height: p.Int(resizeFirst.Name), Color: true}
		}
	}
	return func(r *plugins.Registry, at entryPoint) error {
		extractor.Extract = func(ctx context.Context, img *features.Image, p param.Values) (column []float64, err error) {
			if side := p.Int(resizeFirst.Name); resizes && side > 0 {
				img = img.Resize(side, side)
			}
			err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, img) }, p, func(returned value) {
				if m, isMatrix := holding[*mat.Dense](returned); isMatrix {
					column = slices.Clone(matrix.Entries(m))
					return
				}
				as[*lua.LTable](returned, "a Matrix or a list of numbers")
				column = returned.numbers()
			})
			return column, err
		}
		return r.Extractors.AddFrom(at.file.plugin.Path, extractor)
	}
}

func declareFilter(c *call, e *entry) registration {
	filter := features.Filter{Name: e.name, Summary: e.summary, Params: e.params, Need: declaredNeed(c, e)}
	return func(r *plugins.Registry, at entryPoint) error {
		filter.Learn = learner(e, at, func(s *interpreter, images []*features.Image) lua.LValue {
			return listOf(s, images, func(img *features.Image) lua.LValue { return wrap(s, img) })
		})
		filter.Apply = func(ctx context.Context, img *features.Image, p param.Values, learned features.Arrays) (out *features.Image, err error) {
			err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, img) }, p,
				func(returned value) { out = returned.image() }, learnedArgument(learned))
			return out, err
		}
		return r.Filters.AddFrom(at.file.plugin.Path, filter)
	}
}

func declareTransform(_ *call, e *entry) registration {
	return func(r *plugins.Registry, at entryPoint) error {
		return r.Transforms.AddFrom(at.file.plugin.Path, features.Transform{
			Name: e.name, Summary: e.summary, Params: e.params,
			Learn: learner(e, at, wrap[*mat.Dense]),
			Apply: func(ctx context.Context, x *mat.Dense, p param.Values, learned features.Arrays) (out *mat.Dense, err error) {
				// The next step may overwrite the result, which Lua may still hold.
				err = at.invoke(ctx, func(s *interpreter) lua.LValue { return wrap(s, x) }, p,
					func(returned value) { out = mat.DenseCopyOf(returned.matrix()) }, learnedArgument(learned))
				return out, err
			},
		})
	}
}

// learner returns the entry's learn function, or nil. It stores a number as one
// value, and a matrix as its two sides followed by its entries.
func learner[T any](e *entry, at entryPoint, convert func(*interpreter, T) lua.LValue) func(context.Context, T, param.Values) (features.Arrays, error) {
	if at.function = "learn"; e.functions[at.function] == nil {
		return nil
	}
	return func(ctx context.Context, data T, p param.Values) (features.Arrays, error) {
		learned := features.Arrays{}
		return learned, at.invoke(ctx, func(s *interpreter) lua.LValue { return convert(s, data) }, p, func(returned value) {
			if as[*lua.LTable](returned, "a table of matrices and numbers by name").Len() > 0 {
				returned.reject("a table of name = value pairs")
			}
			for _, name := range returned.keys() {
				if item := returned.field(name); item.Type() == lua.LTNumber {
					learned[name] = []float64{item.finiteNumber()}
				} else {
					rows, cols := item.matrix().Dims()
					learned[name] = append([]float64{float64(rows), float64(cols)}, matrix.Entries(item.finiteMatrix(rows, cols))...)
				}
			}
		})
	}
}

func learnedArgument(learned features.Arrays) argument {
	return func(s *interpreter) lua.LValue {
		members := fields{}
		for name, values := range learned {
			if len(values) == 1 {
				members[name] = lua.LNumber(values[0])
			} else if len(values) > 2 && values[0] > 0 && int(values[0])*int(values[1]) == len(values)-2 {
				members[name] = wrap(s, mat.NewDense(int(values[0]), int(values[1]), values[2:]))
			}
		}
		return s.record(members)
	}
}
