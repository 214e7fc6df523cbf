package bind

import (
	"image/jpeg"
	"image/png"
	"io"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

func mapsSubject() subject {
	return subject{
		title: "Maps",
		classes: []class{
			{name: "Map", help: "Values over a picture, in 256 levels at the size of its file.", holds: reflect.TypeFor[*heatmap.Map]()},
			{name: "Truth", help: "The masks or fixations of some pictures.", holds: reflect.TypeFor[*heatmap.Truth]()},
		},
		bindings: slices.Concat(mapMakers(), mapMethods(), []binding{stemsBinding(), truthBinding(), compareBinding(), ignoreBinding()}),
	}
}

func mapMakers() []binding {
	args := []slot{{"M", "Matrix", "values that cover the picture evenly, such as one for each patch"}, {"image", "Image", ""}}
	return []binding{{
		name: "lab.maps.read", help: "Decodes one entry of a set, with no more detail than a grid of patches needs.",
		args:    []slot{{"set", "Set", ""}, {"row", "integer", "a place among the entries"}},
		options: param.Specs{patchesSpec("about how many patches the grid will have")},
		returns: []slot{{"image", "Image?", "nil if the picture cannot be read"}, {"cause", "string?", ""}},
		run: func(c *call) (lua.LValue, error) {
			img, err := c.readEntry(features.GridNeed(c.options.Int("patches")))
			if img == nil {
				return lua.LNil, err
			}
			return wrap(c.interpreter, img), nil
		},
	}, {
		name: "lab.maps.refine", help: "Enlarges a matrix 8 times along each side, so that its steps fall on the picture's edges.",
		args: args, returns: []slot{{"M", "Matrix", ""}},
		run: func(c *call) (lua.LValue, error) {
			refined, err := heatmap.Refine(c.arg(1).matrix(), c.arg(2).image())
			return wrap(c.interpreter, refined), err
		},
	}, {
		name: "lab.maps.render", help: "Enlarges a matrix to the size of the picture's file, with 0 and less as black.",
		args:    args,
		options: param.Specs{{Name: "white", Type: param.Number, Positive: true, Help: "the value drawn as white; the largest if unset"}},
		returns: []slot{{"map", "Map", ""}},
		run: func(c *call) (lua.LValue, error) {
			rendered, err := heatmap.New(c.arg(1).matrix(), c.arg(2).image(), c.options.Float("white"))
			return wrap(c.interpreter, rendered), err
		},
	}}
}

// readEntry decodes the entry that the first two arguments name. If it is
// unreadable, there is no image and no error, and the call also returns the cause.
func (c *call) readEntry(need features.Need) (*features.Image, error) {
	set := object[*features.Set](c.arg(1))
	i := c.arg(2).place(len(set.Entries))
	img, err := set.ImageToMap(c.L.Context(), i, need)
	if err == nil || picture.IsFatal(err) {
		return img, err
	}
	c.alsoReturn(lua.LString(strings.TrimPrefix(err.Error(), set.Entries[i].Name+": ")))
	return nil, nil
}

var fastPNG = png.Encoder{CompressionLevel: png.BestSpeed}

func mapMethods() []binding {
	writer := func(name, help string, options param.Specs, encode func(io.Writer, *heatmap.Map, param.Values) error) binding {
		return binding{name: name, help: help, args: []slot{{"name", "string", "a path under --out"}}, options: options,
			run: func(c *call) (lua.LValue, error) {
				m := self[*heatmap.Map](c)
				return nil, c.writeFile(c.arg(1).text(), func(w io.Writer) error { return encode(w, m, c.options) })
			}}
	}
	return []binding{
		writer("Map:write", "Writes the map as a grey PNG.", nil,
			func(w io.Writer, m *heatmap.Map, _ param.Values) error { return fastPNG.Encode(w, m.Gray) }),
		writer("Map:write_mask", "Writes a PNG that is white where the map exceeds a threshold.",
			param.Specs{{Name: "above", Type: param.Number, Min: new(0.0), Help: "the threshold, as a value of the matrix; Otsu's if unset"}},
			func(w io.Writer, m *heatmap.Map, p param.Values) error {
				if p.Has("above") {
					return fastPNG.Encode(w, m.MaskAbove(p.Float("above")))
				}
				return fastPNG.Encode(w, m.Mask())
			}),
		writer("Map:write_overlay", "Writes a small JPEG of the map over its picture.", nil,
			func(w io.Writer, m *heatmap.Map, _ param.Values) error { return jpeg.Encode(w, m.Overlay(), nil) }),
		{
			name: "Map:boxes", help: "Bounds the connected parts where the map exceeds a value, in pixels from 0. A score is a part's highest value.",
			args: []slot{{"above", "number", "a value of the matrix"}}, returns: []slot{{"boxes", luaBoxes, ""}},
			run: func(c *call) (lua.LValue, error) {
				return c.boxList(self[*heatmap.Map](c).Boxes(c.arg(1).number())), nil
			},
		},
		{
			name: "Map:peak", help: "Returns the pixel where the map is highest, counted from 0 at the top left; nil if no value is positive.",
			returns: []slot{{"x", "integer?", ""}, {"y", "integer?", ""}},
			run: func(c *call) (lua.LValue, error) {
				at, found := self[*heatmap.Map](c).Peak()
				if !found {
					return lua.LNil, nil
				}
				c.alsoReturn(lua.LNumber(at.Y))
				return lua.LNumber(at.X), nil
			},
		},
	}
}

const luaBoxes = "{left: integer, top: integer, width: integer, height: integer, area: integer, score: number}[]"

func (c *call) boxList(boxes []plane.Box) lua.LValue {
	return listOf(c.interpreter, boxes, func(box plane.Box) lua.LValue {
		return c.record(fields{
			"left": lua.LNumber(box.Min.X), "top": lua.LNumber(box.Min.Y), "width": lua.LNumber(box.Dx()), "height": lua.LNumber(box.Dy()),
			"area": lua.LNumber(box.Area), "score": lua.LNumber(box.Score),
		})
	})
}

func ignoreBinding() binding {
	return binding{
		name: "lab.maps.ignore", help: "Reads a mask that is white where pictures are to be left out.",
		args: []slot{{"path", "string", ""}}, returns: []slot{{"mask", "Image", "1 there, and 0 elsewhere"}},
		run: func(c *call) (lua.LValue, error) {
			mask, err := heatmap.ReadIgnore(c.L.Context(), c.picturePath(c.arg(1).text()))
			return wrap(c.interpreter, mask), err
		},
	}
}

func stemsBinding() binding {
	return binding{
		name: "lab.maps.stems",
		help: "Returns a distinct relative path for the files made from each picture: its name without the extension, " +
			"or with it where two would clash.",
		args: []slot{{"names", "string[]", ""}}, returns: []slot{{"stems", "string[]", ""}},
		run: func(c *call) (lua.LValue, error) { return c.textList(heatmap.Stems(c.arg(1).texts())), nil },
	}
}

func truthBinding() binding {
	return binding{
		name: "lab.maps.truth", help: "Finds masks, or reads a CSV of fixations with the columns file, x and y.",
		args:    []slot{{"path", "string", ""}, {"names", "string[]", "the pictures, which are joined by name"}},
		returns: []slot{{"truth", "Truth", ""}},
		run: func(c *call) (lua.LValue, error) {
			masks := features.FindOptions{OnRead: c.host.Access.OnRead}
			truth, err := heatmap.ReadTruth(c.L.Context(), c.arg(1).inputPath(), c.arg(2).texts(), masks)
			return wrap(c.interpreter, truth), err
		},
	}
}

func compareBinding() binding {
	return binding{
		name: "Truth:compare", help: "Scores a picture's map.",
		args: []slot{{"name", "string", ""}, {"map", "Map", ""}},
		returns: []slot{
			{"accuracy", "{auc: number, f_measure: number, mae: number}?", "nil if the picture has no usable truth"},
			{"cause", "string?", ""},
		},
		run: func(c *call) (lua.LValue, error) {
			accuracy, err := self[*heatmap.Truth](c).Compare(c.L.Context(), c.arg(1).text(), object[*heatmap.Map](c.arg(2)).Gray)
			if err != nil {
				c.alsoReturn(lua.LString(err.Error()))
				return lua.LNil, nil
			}
			return c.record(fields{
				"auc": lua.LNumber(accuracy.AUC), "f_measure": lua.LNumber(accuracy.FMeasure), "mae": lua.LNumber(accuracy.MAE),
			}), nil
		},
	}
}
