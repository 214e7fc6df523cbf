package bind

import (
	"errors"
	"reflect"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/separate"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/param"
)

func separateSubject() subject {
	field := func(name, luaType, help string, get func(*call) lua.LValue) binding {
		return binding{name: name, help: help, returns: []slot{{"value", luaType, ""}}, run: func(c *call) (lua.LValue, error) { return get(c), nil }}
	}
	part := func(name, help string, get func(*separate.Parts) *features.Image) binding {
		return field("Parts"+name, "Image", help, func(c *call) lua.LValue { return wrap(c.interpreter, get(self[*separate.Parts](c))) })
	}
	return subject{
		title: "Separating",
		classes: []class{
			{name: "Reduced", help: "An even sample of up to 100 pictures, each reduced to about 5,000 cells.", holds: reflect.TypeFor[*separate.Reduced]()},
			{name: "Subspace", help: "The low-rank parts of a set's pictures, at full size.", holds: reflect.TypeFor[*separate.Subspace]()},
			{name: "Parts", help: "What one picture splits into.", holds: reflect.TypeFor[*separate.Parts]()},
		},
		bindings: []binding{{
			name: "lab.separate.reduce", help: "Reads a sample of pictures that have one size, sorts them into looks and aligns them.",
			args: []slot{{"set", "Set", ""}}, returns: []slot{{"reduced", "Reduced", ""}},
			options:       param.Specs{{Name: "most-pixels", Type: param.Integer, Positive: true, Help: "shrink larger pictures by a whole factor, for speed"}},
			objectOptions: []slot{{"ignore?", "Image", "a mask of lab.maps.ignore"}},
			run: func(c *call) (lua.LValue, error) {
				options := separate.Options{MostPixels: c.options.Int("most-pixels")}
				if ignore := c.option("ignore"); ignore.given() {
					options.Ignore = ignore.image()
				}
				reduced, err := separate.Reduce(c.L.Context(), object[*features.Set](c.arg(1)), options)
				return wrap(c.interpreter, reduced), err
			},
		},
			field("Reduced.X", "Matrix", "The cells of each picture as a column.", func(c *call) lua.LValue {
				return wrap(c.interpreter, self[*separate.Reduced](c).X())
			}),
			{
				name: "Reduced:subspace", help: "Learns the low-rank part outside the errors, and extends it to the pictures' full size.",
				args:    []slot{{"E?", "Matrix", "the error that a method found in X; if nil, contiguous errors are sought"}},
				options: param.Specs{{Name: "rank", Type: param.Integer, Positive: true, Help: "chosen from the data if unset"}},
				returns: []slot{{"subspace", "Subspace", ""}},
				run: func(c *call) (lua.LValue, error) {
					var e *mat.Dense
					if c.arg(1).given() {
						e = c.arg(1).matrix()
					}
					subspace, err := self[*separate.Reduced](c).Subspace(c.L.Context(), e, c.options.Int("rank"))
					return wrap(c.interpreter, subspace), err
				},
			},
			field("Subspace.rank", "integer", "Counts the dimensions of the look that has most.", func(c *call) lua.LValue { return lua.LNumber(self[*separate.Subspace](c).Rank()) }),
			field("Subspace.deep", "boolean", "Whether the pictures have over 8 bits.", func(c *call) lua.LValue { return lua.LBool(self[*separate.Subspace](c).Deep()) }),
			{
				name: "Subspace:split", help: "Decodes one entry of a set, and splits it.",
				args: []slot{{"set", "Set", ""}, {"row", "integer", "a place among the entries"}},
				options: param.Specs{{Name: "threshold", Type: param.Number, Positive: true, Default: strconv.Itoa(separate.DefaultThreshold),
					Help: "deviations of the noise that make an error foreground"}},
				returns: []slot{{"parts", "Parts?", "nil if the picture cannot be read"}, {"cause", "string?", ""}},
				run:     splitPicture,
			},
			part(".clean", "The low-rank part.", (*separate.Parts).Clean),
			part(".error", "The absolute difference of the picture from that.", (*separate.Parts).Error),
			part(".mask", "1 in the foreground, and 0 elsewhere.", (*separate.Parts).Mask),
			field("Parts.foreground", "number", "The share of the pixels that are in the mask.", func(c *call) lua.LValue {
				return lua.LNumber(self[*separate.Parts](c).Foreground)
			}),
			field("Parts.boxes", luaBoxes, "Bound the regions of the mask. A score is the largest error, in deviations of the noise.", func(c *call) lua.LValue {
				return c.boxList(self[*separate.Parts](c).Boxes)
			}),
			field("Parts.look", "integer", "Numbers the picture's background from 1; 0 if it resembles none.", func(c *call) lua.LValue {
				return lua.LNumber(self[*separate.Parts](c).Look)
			}),
			{
				name: "Truth:count", help: "Scores a picture's mask of the foreground. CDnet's grey levels 85 and 170 are not scored.",
				args: []slot{{"name", "string", ""}, {"mask", "Image|Matrix", ""}},
				returns: []slot{
					{"counts", "{true_positives: integer, false_positives: integer, false_negatives: integer}?", "nil if the picture has no usable truth"},
					{"cause", "string?", "nil if it has none at all"},
				},
				run: countForeground,
			},
		},
	}
}

func splitPicture(c *call) (lua.LValue, error) {
	img, err := c.readEntry(self[*separate.Subspace](c).Need())
	if img == nil {
		return lua.LNil, err
	}
	name := object[*features.Set](c.arg(1)).Entries[c.arg(2).integer()-1].Name
	parts, err := self[*separate.Subspace](c).Split(name, img, c.options.Float("threshold"))
	return wrap(c.interpreter, parts), err
}

func countForeground(c *call) (lua.LValue, error) {
	counts, err := self[*heatmap.Truth](c).CountForeground(c.L.Context(), c.arg(1).text(), c.arg(2).image())
	switch {
	case err == nil:
		return c.record(fields{
			"true_positives":  lua.LNumber(counts.TruePositives),
			"false_positives": lua.LNumber(counts.FalsePositives),
			"false_negatives": lua.LNumber(counts.FalseNegatives),
		}), nil
	case picture.IsFatal(err):
		return nil, err
	case !errors.Is(err, heatmap.ErrNoTruth):
		c.alsoReturn(lua.LString(err.Error()))
	}
	return lua.LNil, nil
}
