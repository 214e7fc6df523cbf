package bind

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/saliency"
	"github.com/lrrlab/lrrlab/param"
)

// A scene keeps its picture, for the size of its maps and for overlays.
type scene struct {
	*saliency.Scene
	picture *features.Image
}

func saliencySubject() subject {
	// These are also steps of the saliency recipe, under its name.
	stems, truth := stemsBinding(), truthBinding()
	stems.name, stems.help = "lab.saliency.stems", "Is lab.maps.stems."
	truth.name, truth.help = "lab.saliency.truth", "Is lab.maps.truth."
	return subject{
		title:    "Saliency",
		classes:  []class{{name: "Scene", help: "A picture cut into about 300 square patches.", holds: reflect.TypeFor[*scene]()}},
		bindings: slices.Concat(sceneBindings(), gridSaliencyBindings(), []binding{stems, truth}),
	}
}

func sceneBindings() []binding {
	matrix := func(name, help, shape string, get func(*saliency.Scene) *mat.Dense) binding {
		return binding{name: name, help: help, returns: []slot{{"M", "Matrix", shape}},
			run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, get(self[*scene](c).Scene)), nil }}
	}
	const samples, places = "a column for each patch, in reading order", "two rows and two columns to a patch"
	return []binding{{
		name: "lab.saliency.scene", help: "Cuts a picture into patches.",
		args: []slot{{"image", "Image|Matrix", ""}}, returns: []slot{{"scene", "Scene", ""}},
		run: func(c *call) (lua.LValue, error) { return c.scene(c.arg(1).image()), nil },
	}, {
		name: "lab.saliency.read", help: "Makes the scene of one entry of a set, decoding no more detail than it needs.",
		args:    []slot{{"set", "Set", ""}, {"row", "integer", "a place among the entries"}},
		returns: []slot{{"scene", "Scene?", "nil if the picture cannot be read"}, {"cause", "string?", ""}},
		run: func(c *call) (lua.LValue, error) {
			img, err := c.readEntry(saliency.Need())
			if img == nil {
				return lua.LNil, err
			}
			return c.scene(img), nil
		},
	},
		matrix("Scene:colors", "Describes the patches by how their colours differ from their surroundings, at four scales.", samples, (*saliency.Scene).Colors),
		matrix("Scene:edges", "Describes the patches by their oriented gradients.", samples, (*saliency.Scene).Edges),
		matrix("Scene:layout", "Describes the patches by small pictures of them and their surroundings.", samples, (*saliency.Scene).Layout),
		{
			name: "lab.saliency.errors",
			help: "Returns the length of LRR's error for each patch. If the error holds under a twentieth of X, " +
				"as in a simple drawing, lambda is lowered until it does.",
			args: []slot{{"X", "Matrix", samples}},
			options: param.Specs{
				{Name: "method", Type: param.String, Default: "lrr", Help: "any method that gives scores"},
				{Name: "lambda", Type: param.Number, Positive: true, Help: fmt.Sprint("weight of the error; for LRR ", saliency.DefaultLambda, " if unset")},
			},
			returns: []slot{{"scores", "number[]", ""}},
			run:     patchErrors,
		}, {
			name: "Scene:spread", help: "Adds up lists of scores, and spreads the sum over the objects that it outlines.",
			args: []slot{{"scores", "number[][]", "each with a score for each patch"}}, returns: []slot{{"M", "Matrix", places}},
			run: func(c *call) (lua.LValue, error) {
				salience, err := self[*scene](c).Spread(each(c.arg(1), value.numbers)...)
				return wrap(c.interpreter, salience), err
			},
		},
		matrix("Scene:center_prior", "Favours the middle of the picture.", places, (*saliency.Scene).CenterPrior),
		matrix("Scene:border_prior", "Favours what a change of colour cuts off from the border.", places, (*saliency.Scene).BorderPrior),
		{
			name: "Scene:render", help: "Enlarges a matrix to the picture's size, with 0 as black and its peak as white.",
			args: []slot{{"M", "Matrix", ""}}, returns: []slot{{"map", "Map", ""}},
			run: func(c *call) (lua.LValue, error) {
				rendered, err := heatmap.New(c.arg(1).matrix(), self[*scene](c).picture, 0)
				return wrap(c.interpreter, rendered), err
			},
		},
	}
}

func patchErrors(c *call) (lua.LValue, error) {
	ctx, x, method := c.L.Context(), c.arg(1).matrix(), c.options["method"]
	fit, err := saliency.FitErrors(ctx, x, cmp.Or(c.options.Float("lambda"), saliency.DefaultLambda), c.method(method, x, nil))
	if err == nil && !fit.Tuned && c.options.Has("lambda") {
		fit, err = c.method(method, x, param.Values{"lambda": c.options["lambda"]})(ctx)
	}
	c.check(err)
	if fit.Scores == nil {
		return nil, fit.Lacks("outlier scores")
	}
	return c.numberList(fit.Scores), nil
}

func (c *call) scene(img *features.Image) lua.LValue {
	return wrap(c.interpreter, &scene{saliency.NewScene(img), img})
}

func gridSaliencyBindings() []binding {
	patches := slot{"X", "Matrix", "a column of unit length for each patch, in reading order"}
	return []binding{{
		name: "lab.saliency.border_errors", help: "Returns how badly the patches along each side of the picture explain each patch, summed over the sides.",
		args: []slot{patches, {"across", "integer", "patches to a row"}}, returns: []slot{{"scores", "number[]", ""}},
		run: func(c *call) (lua.LValue, error) {
			scores, err := saliency.BorderErrors(c.arg(1).matrix(), c.arg(2).integer())
			return c.numberList(scores), err
		},
	}, {
		name: "lab.saliency.center_prior", help: "Favours the middle of a grid.",
		args: []slot{{"across", "integer", ""}, {"down", "integer", ""}}, returns: []slot{{"scores", "number[]", "in reading order"}},
		run: func(c *call) (lua.LValue, error) {
			const longest = 4096
			prior := saliency.CenterPrior(1+c.arg(1).place(longest), 1+c.arg(2).place(longest))
			return c.numberList(prior.RawMatrix().Data), nil
		},
	}, {
		name: "lab.saliency.diffuse", help: "Averages scores among similar patches, and scales the result to run from 0 to 1.",
		args: []slot{patches, {"scores", "number[]", ""}}, returns: []slot{{"M", "Matrix", "one column"}},
		run: func(c *call) (lua.LValue, error) {
			scores, err := saliency.Diffuse(c.arg(1).matrix(), c.arg(2).numbers())
			if err != nil {
				return nil, err
			}
			return wrap(c.interpreter, mat.NewDense(len(scores), 1, scores)), nil
		},
	}}
}
