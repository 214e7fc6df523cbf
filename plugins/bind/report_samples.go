package bind

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/gallery"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

func samplesBinding() binding {
	return binding{
		name: "lab.report.samples",
		help: "Makes a section in which the reader can search, sort, filter, enlarge and correct every sample. " +
			"The column cluster or predicted groups them, and confidence puts the least sure first.",
		args: []slot{titleSlot, {"rows", "Samples|Table", "samples with their results, or the rows of a results.csv"}},
		options: param.Specs{
			textOption,
			{Name: "by-label", Type: param.Boolean, Default: "false", Help: "groups the samples by their labels"},
			{Name: "threshold", Type: param.Number, Help: "the score above which the run flagged a sample; with it, there is a slider"},
			{Name: "outlier-label", Type: param.String, Help: "the label of the known outliers, to score each threshold by"},
			{Name: "timeline", Type: param.Boolean, Default: "false", Help: "plots the scores in order, where a peak opens its sample; the highest scores and the peaks get pictures first"},
			{Name: "most-maps", Type: param.Integer, Default: strconv.Itoa(features.MostPreviews), Positive: true, Help: "the most pictures that are shown with maps"},
		},
		objectOptions: []slot{
			{"pictures?", "Set", "an entry for each row; by default those of the Samples"},
			{"levels?", "Table", "nested groups to move between, as in levels.csv: the column sample, and at most 12 of group numbers, coarse to fine"},
			{"maps?", "{ name: string, folder: string, kind: string?, white: number? }[]", "folders under --out with a PNG for each picture, named by lab.maps.stems. " +
				`kind is "heat" (the default), "mask", "regions" or "picture". With white, a mask is cut at the threshold shown from a grey map that has that value as white`},
			{"errors?", "{ data: Samples, fit: Fit }|Errors", "to show each one's reconstruction and error: a fit with its samples, or what Model:errors gives"},
			{"known?", "Samples", "with errors: the named samples that the model was learned from, to show each row's nearest"},
			shapeOption,
			{"commands?", "table<string, { recipe: string?, with: string[]?, without: string[]? }>", "for the flags threshold, level or k, corrections, good and known: the recipe, if not this one, " +
				"that the page suggests with that flag, the words to add, and the parameters of this run to leave out. With any of the last three, the page takes corrections"},
		},
		returns: sectionSlots,
		run:     samplesSection,
	}
}

func samplesSection(c *call) (lua.LValue, error) {
	view := c.resultsView()
	if c.options.Bool("by-label") {
		view.Groups = samples.Label
	}
	if c.options.Has("threshold") {
		var known []int
		for row, label := range view.Table.Column(samples.Label) {
			if c.options.Has("outlier-label") && label.String() == c.options["outlier-label"] {
				known = append(known, row)
			}
		}
		view.SetThreshold(c.options.Float("threshold"), known)
	}
	if c.options.Bool("timeline") {
		view.SetTimeline()
	}
	if levels := c.option("levels"); levels.given() {
		view.Levels = levels.levels(len(view.Table.Rows))
	}
	if folders := c.option("maps"); folders.given() {
		view.Maps, view.MostMaps = each(folders, value.maps), c.options.Int("most-maps")
	}
	if errors := c.option("errors"); errors.given() {
		view.Errors = errors.errors()
	}
	if known := c.option("known"); known.given() {
		if view.Known = object[*samples.Table](known); view.Known.X() == nil || view.Known.Labels() == nil {
			known.reject("samples with features and labels")
		}
	}
	if input := c.running.given[Input]; view.Album.Names == nil && dataset.IsMatrixFile(input) {
		matrix, err := filepath.Abs(input)
		c.check(err)
		view.Matrix = filepath.ToSlash(matrix)
	}
	wanted, host, running := c.option("commands").suggestions(), c.host, c.running
	return c.section(func(ctx context.Context, s *result.Section) (err error) {
		if s.Samples, err = view.Build(ctx); err != nil {
			return err
		}
		s.Samples.Commands = map[string][]string{}
		for flag, suggestion := range wanted {
			if words := host.command(ctx, running, flag, suggestion); words != nil {
				s.Samples.Commands[flag] = words
			}
		}
		return ctx.Err()
	}), nil
}

// resultsView reads the rows, and their pictures and features.
func (c *call) resultsView() (view gallery.View) {
	var set *features.Set
	t, isSamples := holding[*samples.Table](c.arg(2))
	if isSamples {
		t = t.All()
		if view, set = gallery.OfResults(t.Results()), t.Pictures(); t.X() != nil {
			view.Features = gallery.Columns{X: t.X(), Rows: t.Entries()}
		}
	} else {
		view = gallery.OfResults(object[*result.Table](c.arg(2)))
	}
	if view.Table.Column(samples.Name) == nil {
		c.arg(2).reject("rows with a column " + samples.Name)
	}
	if pictures := c.option("pictures"); pictures.given() {
		set = object[*features.Set](pictures)
		pictures.checkLength(len(set.Entries), len(view.Table.Rows))
	}
	if shape := c.option("shape"); set != nil {
		view.Album = gallery.OfSet(set, linalg.Span(0, len(set.Entries)))
	} else if shape.given() && view.Features.X != nil {
		view.Album = gallery.OfColumns(t.X(), shape.shape(t.X().RawMatrix().Rows))
	}
	return view
}

// levels reads the columns of a levels.csv of n rows.
func (v value) levels(n int) (levels [][]int) {
	const most = 12
	table := object[*result.Table](v)
	v.checkLength(len(table.Rows), n)
	for j, name := range table.Columns {
		if name == samples.Name {
			continue
		}
		if !table.Numeric(j) || len(levels) == most {
			v.reject("a table of at most 12 columns of group numbers")
		}
		groups := make([]int, n)
		for i, row := range table.Rows {
			if row[j].Kind() == result.NumberKind {
				groups[i] = int(row[j].Float())
			}
		}
		levels = append(levels, groups)
	}
	return levels
}

func (v value) maps() gallery.Maps {
	v.keys("name", "folder", "kind", "white")
	folder, kind := v.field("folder"), result.LayerKind(cmp.Or(v.field("kind").cell().String(), string(result.HeatLayer)))
	if !filepath.IsLocal(folder.text()) {
		folder.reject("a folder under --out")
	}
	if !slices.Contains([]result.LayerKind{result.HeatLayer, result.MaskLayer, result.RegionLayer, result.PictureLayer}, kind) {
		v.field("kind").reject("heat, mask, regions or picture")
	}
	read := gallery.Maps{Name: v.field("name").text(), Kind: kind, Folder: filepath.Join(v.call.host.Access.Out, folder.text())}
	if white := v.field("white"); white.given() {
		read.White = white.number()
	}
	return read
}

// An explainer is the class Errors.
type explainer struct{ explain gallery.Explainer }

func modelErrorsBinding() binding {
	return binding{
		name: "Model:errors",
		help: "Prepares for lab.report.samples the errors of the samples that Model:apply has judged. Those that a report shows are read again.",
		args: []slot{{"input", "string|Set", "as for Model:apply"}}, options: applyOptions, objectOptions: []slot{shapeOption},
		returns: []slot{{"errors", "Errors?", "nil for a model that makes maps"}},
		run: func(c *call) (lua.LValue, error) {
			m := self[*model.Model](c)
			if m.Steps.Patches > 0 {
				return lua.LNil, nil
			}
			var shape gallery.Shape
			if given := c.option("shape"); given.given() {
				shape = given.shape(m.Steps.Length)
			}
			return wrap(c.interpreter, &explainer{gallery.ErrorsBy(m, c.host.Registry.Features(), shape, c.rowReader(m))}), nil
		},
	}
}

func (v value) errors() gallery.Explainer {
	if held, isErrors := holding[*explainer](v); isErrors {
		return held.explain
	}
	t, fit := object[*samples.Table](v.field("data")), object[*core.Fit](v.field("fit"))
	if t.X() == nil {
		v.field("data").reject("samples with features")
	}
	var shape gallery.Shape
	if given := v.call.option("shape"); given.given() {
		shape = given.shape(t.X().RawMatrix().Rows)
	}
	errors := gallery.ErrorsOf(t, fit.Residual, shape)
	if errors.E != nil {
		v.call.check(errors.Check())
	}
	return func(context.Context, []int) (gallery.Errors, error) { return errors, nil }
}

// A suggestion is how a command differs from the one that is running.
type suggestion struct {
	recipe        string
	with, without []string
}

func (v value) suggestions() map[string]suggestion {
	suggestions := map[string]suggestion{}
	if !v.given() {
		return nil
	}
	for _, flag := range v.keys("threshold", "level", "k", "corrections", "good", "known") {
		entry := v.field(flag)
		entry.keys("recipe", "with", "without")
		suggestions[flag] = suggestion{
			recipe: entry.field("recipe").cell().String(),
			with:   optional(entry.field("with"), value.texts), without: optional(entry.field("without"), value.texts),
		}
	}
	return suggestions
}

// command returns a command line, ready for a flag, with the given parameters that
// its recipe also has. It is nil if there is no such recipe, or if that lacks the flag.
func (h *Host) command(ctx context.Context, running invocation, flag string, s suggestion) []string {
	specs := running.specs
	if s.recipe != "" {
		recipe, err := h.Registry.Recipe(s.recipe)
		if err != nil {
			return nil
		}
		described, _ := h.Describe(ctx, recipe) // a broken recipe has no parameters
		specs = described.Params
	}
	if _, err := specs.Find(flag); err != nil {
		return nil
	}
	words := []string{"lrrlab", "run", cmp.Or(s.recipe, running.name)}
	if input := running.given[Input]; input != "" {
		if input[0] == '-' {
			input = "./" + input
		}
		words = append(words, input)
	}
	for _, name := range slices.Sorted(maps.Keys(running.given)) {
		spec, err := specs.Find(name)
		switch text := running.given[name]; {
		case err != nil || spec.Name == Input || spec.Name == flag || slices.Contains(s.without, spec.Name):
		case spec.Type == param.Boolean && text == "true":
			words = append(words, "--"+spec.Name)
		case spec.Type == param.Boolean || text == "" || text[0] == '-':
			words = append(words, "--"+spec.Name+"="+text)
		default:
			words = append(words, "--"+spec.Name, text)
		}
	}
	return append(words, s.with...)
}
