package bind

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/saliency"
	"github.com/lrrlab/lrrlab/internal/picture"
	"github.com/lrrlab/lrrlab/param"
)

// A scene keeps its picture, for the size of its maps and for overlays.
type scene struct {
	*saliency.Scene
	picture *features.Image
}

type saliencyMap struct {
	picture  *features.Image
	salience *mat.Dense
	rendered *image.Gray
}

func saliencySubject() subject {
	return subject{
		title: "Saliency",
		classes: []class{
			{name: "Scene", help: "A picture cut into about 300 square patches.", holds: reflect.TypeFor[*scene]()},
			{name: "SaliencyMap", help: "A map with 256 levels, at its picture's size.", holds: reflect.TypeFor[*saliencyMap]()},
			{name: "SaliencyTruth", help: "The masks or fixations of some pictures.", holds: reflect.TypeFor[*saliency.Truth]()},
		},
		bindings: slices.Concat(sceneBindings(), saliencyMapBindings(), truthBindings()),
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
			set := object[*features.Set](c.arg(1))
			i := c.arg(2).place(len(set.Entries))
			img, err := set.Image(i, saliency.Need())
			if errors.Is(err, picture.ErrNoRoom) { // Skipping it would tie the results to the machine.
				return nil, err
			}
			if err != nil {
				c.alsoReturn(lua.LString(strings.TrimPrefix(err.Error(), set.Entries[i].Name+": ")))
				return lua.LNil, nil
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
			args: []slot{{"M", "Matrix", ""}}, returns: []slot{{"map", "SaliencyMap", ""}},
			run: func(c *call) (lua.LValue, error) {
				img, salience := self[*scene](c).picture, c.arg(1).matrix()
				width, height := img.FullSize()
				rendered, err := saliency.Render(salience, width, height)
				return wrap(c.interpreter, &saliencyMap{img, salience, rendered}), err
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

func saliencyMapBindings() []binding {
	writer := func(name, help string, encode func(io.Writer, *saliencyMap) error) binding {
		return binding{name: name, help: help, args: []slot{{"name", "string", "a path under --out"}},
			run: func(c *call) (lua.LValue, error) {
				m := self[*saliencyMap](c)
				return nil, c.writeFile(c.arg(1).text(), func(w io.Writer) error { return encode(w, m) })
			}}
	}
	fast := png.Encoder{CompressionLevel: png.BestSpeed}
	return []binding{
		writer("SaliencyMap:write", "Writes the map as a grey PNG.",
			func(w io.Writer, m *saliencyMap) error { return fast.Encode(w, m.rendered) }),
		writer("SaliencyMap:write_mask", "Writes a PNG that is white where the map exceeds Otsu's threshold.",
			func(w io.Writer, m *saliencyMap) error { return fast.Encode(w, saliency.Mask(m.rendered)) }),
		writer("SaliencyMap:write_overlay", "Writes a small JPEG of the map over its picture.",
			func(w io.Writer, m *saliencyMap) error {
				overlay, err := saliency.Overlay(m.picture, m.salience)
				if err != nil {
					return err
				}
				return jpeg.Encode(w, overlay, nil)
			}),
		{
			name: "SaliencyMap:peak", help: "Returns the most salient pixel, counted from 0 at the top left; nil if the map is black.",
			returns: []slot{{"x", "integer?", ""}, {"y", "integer?", ""}},
			run: func(c *call) (lua.LValue, error) {
				at, found := saliency.Peak(self[*saliencyMap](c).rendered)
				if !found {
					return lua.LNil, nil
				}
				c.alsoReturn(lua.LNumber(at.Y))
				return lua.LNumber(at.X), nil
			},
		}, {
			name: "lab.saliency.stems",
			help: "Returns a distinct relative path for the files made from each picture: its name without the extension, " +
				"or with it where two would clash.",
			args: []slot{{"names", "string[]", ""}}, returns: []slot{{"stems", "string[]", ""}},
			run: func(c *call) (lua.LValue, error) { return c.textList(saliency.Stems(c.arg(1).texts())), nil },
		},
	}
}

func truthBindings() []binding {
	return []binding{{
		name: "lab.saliency.truth", help: "Finds masks, or reads a CSV of fixations with the columns file, x and y.",
		args:    []slot{{"path", "string", ""}, {"names", "string[]", "the pictures, which are joined by name"}},
		returns: []slot{{"truth", "SaliencyTruth", ""}},
		run: func(c *call) (lua.LValue, error) {
			masks := features.FindOptions{OnRead: c.host.Access.OnRead}
			truth, err := saliency.ReadTruth(c.L.Context(), c.arg(1).inputPath(), c.arg(2).texts(), masks)
			return wrap(c.interpreter, truth), err
		},
	}, {
		name: "SaliencyTruth:compare", help: "Judges a picture's map.",
		args: []slot{{"name", "string", ""}, {"map", "SaliencyMap", ""}},
		returns: []slot{
			{"accuracy", "{auc: number, f_measure: number, mae: number}?", "nil if the picture has no usable truth"},
			{"cause", "string?", ""},
		},
		run: func(c *call) (lua.LValue, error) {
			accuracy, err := self[*saliency.Truth](c).Compare(c.arg(1).text(), object[*saliencyMap](c.arg(2)).rendered)
			if err != nil {
				c.alsoReturn(lua.LString(err.Error()))
				return lua.LNil, nil
			}
			return c.record(fields{
				"auc": lua.LNumber(accuracy.AUC), "f_measure": lua.LNumber(accuracy.FMeasure), "mae": lua.LNumber(accuracy.MAE),
			}), nil
		},
	}}
}
