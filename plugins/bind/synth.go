package bind

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

func synthSubject() subject {
	count := func(name, initial string, least float64, help string) param.Spec {
		return param.Spec{Name: name, Type: param.Integer, Default: initial, Min: &least, Help: help}
	}
	field := func(name, luaType, help string, get func(*call, *synth.Data) lua.LValue) binding {
		return binding{name: name, help: help, returns: []slot{{"value", luaType, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[*synth.Data](c)), nil }}
	}
	return subject{
		title:   "Synthetic data",
		classes: []class{{name: "Synthetic", help: "A drawn data set with its truth.", holds: reflect.TypeFor[*synth.Data]()}},
		bindings: []binding{{
			name: "lab.synth.subspaces",
			help: "Draws samples from a union of subspaces, with coefficients uniform on [-1, 1]. " +
				"Magnitude and noise are in units of the clean samples' mean absolute entry.",
			options: param.Specs{
				count("features", "100", 1, "the dimension of the ambient space"),
				count("subspaces", "5", 1, "how many subspaces"),
				count("dimension", "5", 1, "of each subspace"),
				count("per-subspace", "40", 1, "samples in each subspace"),
				count("outliers", "0", 0, "further samples with Gaussian entries"),
				count("corrupt-rows", "0", 0, "features to which Gaussian errors are added"),
				{Name: "magnitude", Type: param.Number, Default: "1", Positive: true, Help: "the deviation of outliers and corrupt rows"},
				{Name: "noise", Type: param.Number, Default: "0", Min: new(0.0), Help: "the deviation of noise on every entry"},
				{Name: "rotated", Type: param.Boolean, Default: "false", Help: "make each basis one fixed rotation of the last, as the papers do"},
				{Name: "shuffle", Type: param.Boolean, Default: "false", Help: "mix the samples instead of putting the outliers last"},
				count("trial", "1", 0, "which draw under the run's seed"),
			},
			returns: []slot{{"data", "Synthetic", ""}},
			run:     drawSubspaces,
		},
			field("Synthetic.X", "Matrix", "The data, a sample a column.",
				func(c *call, d *synth.Data) lua.LValue { return wrap(c.interpreter, d.X) }),
			field("Synthetic.labels", "integer[]", "Each sample's subspace, and 0 for an outlier.",
				func(c *call, d *synth.Data) lua.LValue { return c.integerList(d.Labels) }),
			field("Synthetic.outliers", "boolean[]", "True for each outlier.",
				func(c *call, d *synth.Data) lua.LValue { return c.booleanList(d.Outliers()) }),
			field("Synthetic.bases", "Matrix[]", "Each subspace's orthonormal basis.",
				func(c *call, d *synth.Data) lua.LValue {
					return listOf(c.interpreter, d.Bases, func(basis *mat.Dense) lua.LValue { return wrap(c.interpreter, basis) })
				}),
			field("Synthetic.corrupt_rows", "integer[]", "The corrupt features, ascending.",
				func(c *call, d *synth.Data) lua.LValue {
					return listOf(c.interpreter, d.CorruptRows, func(row int) lua.LValue { return lua.LNumber(row + 1) })
				}),
			field("Synthetic:clean", "Matrix", "Returns X₀: the samples without noise or corruption, and zeros in place of the outliers.",
				func(c *call, d *synth.Data) lua.LValue { return wrap(c.interpreter, d.Clean()) }),
		},
	}
}

func drawSubspaces(c *call) (lua.LValue, error) {
	o := c.options
	data, err := synth.Subspaces(synth.Settings{
		Features: o.Int("features"), Subspaces: o.Int("subspaces"), Dimension: o.Int("dimension"), PerSubspace: o.Int("per-subspace"),
		Outliers: o.Int("outliers"), CorruptRows: o.Int("corrupt-rows"), Magnitude: o.Float("magnitude"), Noise: o.Float("noise"),
		Rotated: o.Bool("rotated"), Shuffle: o.Bool("shuffle"),
		Seed: work.Rand(c.host.Seed, "synth trial", o.Int("trial")).Uint64(),
	})
	if err != nil {
		return nil, err
	}
	return wrap(c.interpreter, data), nil
}
