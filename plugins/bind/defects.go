package bind

import (
	"cmp"
	"context"
	"fmt"
	"image/jpeg"
	"io"
	"math"
	"path/filepath"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/defects"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

func defectsSubject() subject {
	return subject{
		title: "Defects",
		bindings: []binding{{
			name: "lab.defects.learn", help: "Models the patches of good pictures by a union of subspaces.",
			args: []slot{{"set", "Set", ""}},
			options: param.Specs{
				{Name: "features", Type: param.String, Default: "derivatives:relative=true", Help: "the chain that describes a patch"},
				{Name: "patches", Type: param.Integer, Default: "784", Positive: true, Max: new(16384.0), Help: "about how many patches a picture has"},
				{Name: "scorer", Type: param.String, Help: "a scorer for the patches, in place of the subspaces"},
				{Name: "good", Type: param.Boolean, Default: "false", Help: "whether all the pictures are good, or only most"},
				{Name: "ignore", Type: param.String, Help: "a mask that is white where the pictures are to be left out"},
				{Name: "channel", Type: param.Integer, Positive: true, Help: "the channel that the set reads of each picture"},
			},
			returns: []slot{
				{"model", "Model", "with the automatic threshold"},
				{"scores", "number[]", "of pictures that were held out of what scored them"}, {"names", "string[]", "of those pictures"},
			},
			run: learnDefects,
		}, {
			name: "Model.defects", help: "The grid, the share of the variance that position explains, and what was learned; nil unless it is a model of defects.",
			returns: []slot{{"facts", "{across: integer, down: integer, position: number, subspaces: integer, pictures: integer, copies: integer, turns: boolean, chain: string}?", ""}},
			run: func(c *call) (lua.LValue, error) {
				m := self[*model.Model](c)
				d, hasPatches := m.Scorer.(*model.Patches)
				if !hasPatches {
					return lua.LNil, nil
				}
				return c.record(fields{
					"across": lua.LNumber(d.Across), "down": lua.LNumber(d.Down), "position": lua.LNumber(d.Position),
					"subspaces": lua.LNumber(d.Subspaces()), "pictures": lua.LNumber(d.Pictures), "chain": lua.LString(m.Steps.Features.Text),
					"copies": lua.LNumber(d.Copies), "turns": lua.LBool(d.Turns),
				}), nil
			},
		}, {
			name: "Model:map", help: "Judges one entry of a set by a model of defects, and writes nothing. A picture that was just learned from is held out for that.",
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
	ctx, catalog := c.L.Context(), c.host.Registry.Features()
	chain, err := catalog.ResolveGrid(ctx, features.Chain{Text: c.options["features"]})
	c.check(err)
	options := defects.Options{Chain: chain, Patches: c.options.Int("patches"), Good: c.options.Bool("good"), Seed: c.host.Seed}
	if c.options.Has("scorer") {
		options.Scorer = c.scorer(c.options["scorer"])
	}
	if c.options.Has("ignore") {
		options.Ignore, err = heatmap.ReadIgnore(ctx, c.option("ignore").inputPath())
		c.check(err)
	}
	m, held, err := model.LearnPatches(ctx, catalog, samples.OfPictures(object[*features.Set](c.arg(1)), c.options.Int("channel")), options)
	c.check(err)
	c.noteChain(m.Steps.Features)
	c.alsoReturn(c.numberList(held.Verdicts().Scores), c.textList(held.Names()))
	return c.newModel(m), nil
}

func mapDefects(c *call) (lua.LValue, error) {
	m, set := self[*model.Model](c), object[*features.Set](c.arg(1))
	if m.Steps.Patches == 0 {
		return nil, param.Usagef("only a model of defects gives maps")
	}
	one := samples.OfPictures(set.Subset([]int{c.arg(2).place(len(set.Entries))}), m.Steps.Channel)
	judged, maps, err := m.Judge(c.L.Context(), c.host.Registry.Features(), one, nil)
	c.check(err)
	if judged.Len() == 0 {
		c.alsoReturn(lua.LString(judged.Skipped()[0].Cause))
		return lua.LNil, nil
	}
	found := fields{"M": wrap(c.interpreter, maps[0]), "image": wrap(c.interpreter, judged.Images()[0])}
	for _, name := range []string{samples.Score, samples.PValue} {
		if cells := judged.Column(name); cells != nil {
			found[name] = cellValue(cells[0])
		}
	}
	return c.record(found), nil
}

// shardStems returns the stems of a set's entries, which are empty outside a range.
func shardStems(set *features.Set, from, to int) []string {
	names := make([]string, len(set.Entries))
	for i := range names {
		names[i] = set.Entries[i].Name
	}
	stems := heatmap.Stems(names)
	clear(stems[:from])
	clear(stems[to:])
	return stems
}

// writeMaps writes the map, mask and overlay of each judged picture that has a
// stem, and adds their columns.
func (c *call) writeMaps(ctx context.Context, t *samples.Table, maps []*mat.Dense, cut float64, stems []string) (*samples.Table, error) {
	n, images, flagged, positions := t.Len(), t.Images(), t.Verdicts().Flagged, t.InputIndex()
	files, boxes, xs, ys := make([]result.Cell, n), make([]result.Cell, n), make([]result.Cell, n), make([]result.Cell, n)
	err := work.Each(ctx, n, func(k int) error {
		stem, above := stems[positions[k]], math.Inf(1)
		if stem == "" {
			return nil
		}
		m, err := heatmap.New(maps[k], images[k], 2*max(cut, 1))
		if err != nil {
			return err
		}
		if at, found := m.Peak(); found {
			xs[k], ys[k] = result.Number(float64(at.X)), result.Number(float64(at.Y))
		}
		if c.host.following {
			return nil
		}
		if files[k] = result.Text("maps/" + stem + ".png"); flagged[k] {
			above = max(cut, 0)
			boxes[k] = result.Text(packBoxes(m.Boxes(above)))
		}
		return cmp.Or(
			c.writeFile(files[k].String(), func(w io.Writer) error { return fastPNG.Encode(w, m.Gray) }),
			c.writeFile("masks/"+stem+".png", func(w io.Writer) error { return fastPNG.Encode(w, m.MaskAbove(above)) }),
			c.writeFile("overlays/"+stem+".jpg", func(w io.Writer) error { return jpeg.Encode(w, m.Overlay(), nil) }))
	})
	columns := map[string][]result.Cell{samples.Map: files, samples.PeakX: xs, samples.PeakY: ys}
	if !c.host.following {
		columns[samples.Boxes] = boxes
	}
	return t.With(columns, nil), err
}

// packBoxes gives the text that lib.pictures writes as boxes.csv.
func packBoxes(boxes []plane.Box) string {
	texts := make([]string, len(boxes))
	for i, b := range boxes {
		texts[i] = fmt.Sprintf("%d %d %d %d %d %.4g", b.Min.X, b.Min.Y, b.Dx(), b.Dy(), b.Area, b.Score)
	}
	return strings.Join(texts, ";")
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
