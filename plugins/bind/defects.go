package bind

import (
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/defects"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/param"
)

func defectsSubject() subject {
	return subject{
		title: "Defects",
		bindings: []binding{{
			name: "lab.defects.learn", help: "Models the patches of good pictures by a union of subspaces.",
			args: []slot{{"set", "Set", ""}},
			options: param.Specs{
				{Name: "features", Type: param.String, Default: "derivatives", Help: "the chain that describes a patch"},
				{Name: "patches", Type: param.Integer, Default: "784", Positive: true, Max: new(16384.0), Help: "about how many patches a picture has"},
				{Name: "good", Type: param.Boolean, Default: "false", Help: "whether all the pictures are good, or only most"},
				{Name: "channel", Type: param.Integer, Positive: true, Help: "the channel that the set reads of each picture"},
			},
			returns: []slot{
				{"model", "Model", "with the automatic threshold"},
				{"scores", "number[]", "of pictures that were held out of what scored them"}, {"names", "string[]", "of those pictures"},
			},
			run: learnDefects,
		}, {
			name: "Model.defects", help: "The grid, the share of the variance that position explains, and what was learned; nil unless it is a model of defects.",
			returns: []slot{{"facts", "{across: integer, down: integer, position: number, subspaces: integer, pictures: integer, chain: string}?", ""}},
			run: func(c *call) (lua.LValue, error) {
				m := self[*model.Model](c)
				d := m.Defects
				if d == nil {
					return lua.LNil, nil
				}
				c.checkPlugins(m)
				return c.record(fields{
					"across": lua.LNumber(d.Across), "down": lua.LNumber(d.Down), "position": lua.LNumber(d.Position),
					"subspaces": lua.LNumber(d.Subspaces()), "pictures": lua.LNumber(d.Pictures), "chain": lua.LString(m.Features.Text),
				}), nil
			},
		}, {
			name: "Model:map", help: "Decodes one entry of a set, and maps its defects. A picture that was just learned from is held out for that.",
			args: []slot{{"set", "Set", ""}, {"row", "integer", "a place among the entries"}},
			returns: []slot{
				{"found", "{M: Matrix, image: Image, score: number, p_value: number?}?", "M has a value for each patch; nil if the picture cannot be read"},
				{"cause", "string?", ""},
			},
			run: mapDefects,
		}, {
			name: "Truth:pool", help: "Scores maps that share one scale. A picture without a mask has no defect.",
			args: []slot{{"names", "string[]", ""}, {"maps", "string[]", "each one's file under --out"}},
			returns: []slot{
				{"auc", "number", "over all pixels"}, {"marked", "boolean[]", "whether each picture has a defect"},
				{"unused", "integer", "masks that belong to no picture"},
			},
			run: poolTruth,
		}},
	}
}

func learnDefects(c *call) (lua.LValue, error) {
	catalog, good := c.host.Registry.Features(), c.options.Bool("good")
	chain, err := catalog.ResolveGrid(c.L.Context(), features.Chain{Text: c.options["features"]})
	c.check(err)
	learned, err := defects.Learn(c.L.Context(), catalog, object[*features.Set](c.arg(1)), defects.Options{
		Chain: chain, Patches: c.options.Int("patches"), Good: good, Seed: c.host.Seed,
	})
	c.check(err)
	c.noteChain(learned.Chain)
	m := model.OfDefects(learned, c.options.Int("channel"), good)
	steps, err := catalog.Steps(m.Features)
	c.check(err)
	m.Plugins, err = c.host.Registry.PluginDigests(steps)
	c.alsoReturn(listOf(c.interpreter, learned.Scores, func(v float64) lua.LValue { return lua.LNumber(v) }), c.textList(learned.Names))
	return wrap(c.interpreter, m), err
}

func mapDefects(c *call) (lua.LValue, error) {
	m := self[*model.Model](c)
	if m.Defects == nil {
		return nil, param.Usagef("only a model of defects gives maps")
	}
	img, err := c.readEntry(m.Defects.Need())
	if img == nil {
		return lua.LNil, err
	}
	entry := &object[*features.Set](c.arg(1)).Entries[c.arg(2).integer()-1]
	values, score, err := m.Defects.Map(c.L.Context(), c.host.Registry.Features(), m.Features, entry, img)
	c.check(err)
	found := fields{"M": wrap(c.interpreter, values), "image": wrap(c.interpreter, img), "score": lua.LNumber(score)}
	if len(m.Good) > 0 {
		found["p_value"] = lua.LNumber(m.Good.PValue(score))
	}
	return c.record(found), nil
}

func poolTruth(c *call) (lua.LValue, error) {
	names := c.arg(1).texts()
	files := each(c.arg(2), func(file value) string {
		if !filepath.IsLocal(file.text()) {
			file.reject("a file under --out")
		}
		return filepath.Join(c.host.Access.Out, file.text())
	})
	c.arg(2).checkLength(len(files), len(names))
	pooled, err := self[*heatmap.Truth](c).Pool(c.L.Context(), names, files)
	c.check(err)
	c.alsoReturn(c.booleanList(pooled.Marked), lua.LNumber(pooled.Unused))
	return lua.LNumber(pooled.AUC), nil
}
