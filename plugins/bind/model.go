package bind

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/gallery"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

var applyOptions = slices.Concat(datasetOptions, objectOptions, param.Specs{
	{Name: "strict", Type: param.Boolean, Default: "false", Help: "fail on an unreadable picture"},
}, embeddingOptions)

func modelSubject() subject {
	return subject{
		title: "Models",
		classes: []class{{
			name:  "Model",
			help:  "A fit as data that can judge new samples. A recipe that returns one as `model` has it saved as " + model.File + ".",
			holds: reflect.TypeFor[*model.Model](),
		}},
		bindings: []binding{{
			name: "lab.model.learn",
			help: "Makes a model that repeats a fit's verdicts: its scores and flags, its groups, or both. Scores of your own need Samples:score_by.",
			args: []slot{
				{"X", "Samples|Matrix", "prepared samples with their results; or their features, with the rest given as below"},
				{"chain?", "Chain", "what made X"},
			},
			options: param.Specs{
				{Name: "pictures", Type: param.Boolean, Default: "true", Help: "whether the chain starts from pictures or from a matrix"},
				{Name: "channel", Type: param.Integer, Positive: true, Help: "the channel that was read of each picture"},
				{Name: "normalize", Type: param.String, Help: "the transforms between X and the fit"},
				{Name: "threshold", Type: param.Number, Help: "the score above which Samples were flagged, if not their automatic one"},
			},
			objectOptions: []slot{{"scores?", "number[]", ""}, {"flagged?", "boolean[]", ""}, {"groups?", "integer[]", "0 for a sample in none"}},
			returns:       []slot{{"model", "Model", ""}},
			run:           learnModel,
		}, {
			name:    "lab.model.read",
			help:    "Reads a saved model.",
			args:    []slot{{"path", "string", "the file, or the folder of the run that saved it"}},
			returns: []slot{{"model", "Model", ""}},
			run: func(c *call) (lua.LValue, error) {
				path := c.arg(1)
				if info, err := os.Stat(path.text()); err == nil && info.IsDir() {
					path.LValue = lua.LString(filepath.Join(path.text(), model.File))
				}
				if _, err := c.host.Access.ReadPath(path.text()); errors.Is(err, fs.ErrNotExist) {
					return nil, param.Usagef("there is no %s: a run writes a model with --save-model", path.text())
				}
				m, err := model.Read(path.inputPath())
				c.check(err)
				c.checkPlugins(m)
				return wrap(c.interpreter, m), nil
			},
		},
			modelField("features", "The length of a sample's column.", func(m *model.Model) float64 { return float64(m.Steps.Length) }),
			modelField("k", "The number of groups, or 0.", func(m *model.Model) float64 { return float64(m.Groups.Count()) }),
			modelField("threshold", "The score above which a sample is flagged.", func(m *model.Model) float64 { return m.Threshold() }),
			modelField("channel", "The channel that is read of each picture, or 0 for all.", func(m *model.Model) float64 { return float64(m.Steps.Channel) }),
			modelField("good", "The number of known good samples that it was calibrated on, or 0.", func(m *model.Model) float64 { return float64(len(m.Decision.Good)) }),
			{
				name: "Model.columns", help: "The columns of its results.", returns: []slot{{"columns", "string[]", ""}},
				run: func(c *call) (lua.LValue, error) {
					return c.textList(samples.Columns(self[*model.Model](c).Columns()...)), nil
				},
			}, {
				name: "Model:pictures", help: "Lists the pictures, or their objects, that Model:apply judges; nil for a matrix.",
				args: []slot{{"input", "string", ""}}, options: applyOptions, returns: []slot{{"set", "Set?", ""}},
				run: func(c *call) (lua.LValue, error) {
					if dataset.IsMatrixFile(c.arg(1).text()) {
						return lua.LNil, nil
					}
					return wrap(c.interpreter, c.findPictures(c.arg(1), self[*model.Model](c).Steps, false)), nil
				},
			}, {
				name: "Model:with_threshold",
				help: "Returns a copy that flags the scores above another threshold.",
				args: []slot{{"score", "number", ""}}, returns: []slot{{"model", "Model", ""}},
				run: func(c *call) (lua.LValue, error) {
					m := *self[*model.Model](c)
					if m.Decision.Threshold, m.Decision.OnlyBlanks = c.arg(1).finiteNumber(), false; m.Scorer == nil {
						return nil, param.Usagef("the model flags nothing, so it takes no threshold: make it with faces or outliers")
					}
					return wrap(c.interpreter, &m), nil
				},
			}, {
				name:    "Model:threshold_for",
				help:    "Returns the threshold that holds a rate of false alarms, by the conformal p-values of the known good samples.",
				args:    []slot{{"rate", "number", ""}},
				options: param.Specs{{Name: "robust", Type: param.Boolean, Default: "false", Help: "stay below up to five good samples that stand apart, at the price of a higher rate"}},
				returns: []slot{{"score", "number", ""}, {"held", "number", "that rate, or the least that so few samples can hold"}},
				run: func(c *call) (lua.LValue, error) {
					good := self[*model.Model](c).Decision.Good
					if _, hasNames := self[*model.Model](c).Scorer.(*model.Names); hasNames && len(good) == 0 {
						return nil, param.Usagef("a rate of false alarms needs two known samples of a name that differ: give more, or --threshold")
					}
					if len(good) == 0 {
						return nil, param.Usagef("only a model of known good samples can hold a rate of false alarms: make it with outliers --good or defects --good")
					}
					cut, held := good.Cut(c.arg(1).finiteNumber())
					if c.options.Bool("robust") {
						cut = good.RobustCut(c.arg(1).number(), self[*model.Model](c).Decision.Limit)
						held = max(held, good.Above(cut))
					}
					c.alsoReturn(lua.LNumber(held))
					return lua.LNumber(cut), nil
				},
			}, {
				name: "Model.false_alarms", help: "The share of new good samples that its threshold flags at most, if it has known good samples.",
				returns: []slot{{"rate", "number?", ""}},
				run: func(c *call) (lua.LValue, error) {
					if rate, known := self[*model.Model](c).Decision.FalseAlarms(); known {
						return lua.LNumber(rate), nil
					}
					return lua.LNil, nil
				},
			}, {
				name:          "Model:apply",
				help:          "Judges samples a batch at a time, and writes the maps of a model of defects. Under --shard it does its part.",
				args:          []slot{{"input", "string|Set|Matrix", "as for lab.images.load or lab.dataset.read; or a column a sample, which for a model of pictures holds its features"}},
				options:       applyOptions,
				objectOptions: []slot{{"fitted?", "integer[]", "the rows, ascending, of the samples that the model has just been learned from"}},
				returns:       []slot{{"rows", "Table", "as in results.csv; of defects, with the column that lib.pictures writes as boxes.csv"}},
				run:           applyModel,
			}, {
				name: "Model:grow",
				help: "Lets the samples that match no group form new ones, numbered after the model's own.",
				args: []slot{{"input", "string|Set", "as for Model:apply"}, {"rows", "Table", "what that gave"}}, options: applyOptions,
				returns: []slot{{"rows", "Table", "with the new groups"}, {"model", "Model", "one that has them too"}},
				run: func(c *call) (lua.LValue, error) {
					m := self[*model.Model](c)
					rows, grown, err := m.Grow(c.L.Context(), c.host.Registry.Features(), object[*result.Table](c.arg(2)), c.rowReader(m))
					c.check(err)
					c.alsoReturn(wrap(c.interpreter, grown))
					return wrap(c.interpreter, rows), nil
				},
			}, {
				name: "Model.trust", help: "That of the run which found its groups, if it has any.", returns: []slot{{"trust", "string?", ""}},
				run: func(c *call) (lua.LValue, error) {
					if g := self[*model.Model](c).Groups; g != nil && g.Trust != "" {
						return lua.LString(g.Trust), nil
					}
					return lua.LNil, nil
				},
			}, {
				name:    "lab.model.choose",
				help:    "Draws the samples to fit, at random under the run's seed.",
				args:    []slot{{"n", "integer", ""}, {"count", "integer", "how many of 1 to n, at most"}},
				returns: []slot{{"rows", "integer[]", "ascending"}},
				run: func(c *call) (lua.LValue, error) {
					rows := work.Rand(c.host.Seed, "sample", 0).Perm(max(0, c.arg(1).integer()))
					rows = rows[:max(0, min(len(rows), c.arg(2).integer()))]
					slices.Sort(rows)
					return c.placeList(rows), nil
				},
			}},
	}
}

func modelField(name, help string, get func(*model.Model) float64) binding {
	return binding{name: "Model." + name, help: help, returns: []slot{{name, "number", ""}},
		run: func(c *call) (lua.LValue, error) { return lua.LNumber(get(self[*model.Model](c))), nil }}
}

func learnModel(c *call) (lua.LValue, error) {
	ctx, catalog := c.L.Context(), c.host.Registry.Features()
	t, isSamples := holding[*samples.Table](c.arg(1))
	if !isSamples {
		x, verdicts := c.arg(1).matrix(), c.verdicts()
		c.check(verdicts.Check(x.RawMatrix().Cols))
		prepared, err := samples.OfMatrix(&dataset.Set{X: x}).Prepare(ctx, catalog, &features.Chain{Text: c.options["normalize"]})
		c.check(err)
		t = prepared.WithVerdicts(verdicts)
		t.FromPictures, t.Channel, t.Features = c.options.Bool("pictures"), c.options.Int("channel"), *object[*features.Chain](c.arg(2))
	}
	cut := c.options.Float("threshold")
	if !c.options.Has("threshold") && t.ScoredBy != nil {
		cut = t.ScoredBy.Threshold()
	}
	m, err := model.Learn(ctx, t, cut)
	c.check(err)
	return c.newModel(m), nil
}

// newModel notes the plugins that a model needs, and hands it to the script.
func (c *call) newModel(m *model.Model) lua.LValue {
	steps, err := m.PluginSteps(c.host.Registry.Features())
	c.check(err)
	m.Plugins, err = c.host.Registry.PluginDigests(steps)
	c.check(err)
	return wrap(c.interpreter, m)
}

// checkPlugins compares the plugins that a model was fitted with to those at hand.
func (c *call) checkPlugins(m *model.Model) {
	now, err := c.host.Registry.PluginDigests(slices.Collect(maps.Keys(m.Plugins)))
	c.check(err)
	for _, step := range slices.Sorted(maps.Keys(m.Plugins)) {
		if now[step] == "" {
			c.check(param.Usagef("the model needs the plugin that has the step %s: put its folder in %s, or give --plugins", step, plugins.LocalFolder))
		}
		if now[step] != m.Plugins[step] {
			c.host.Warn(fmt.Sprintf("the plugin of %s has changed since the model was fitted: if its features have too, fit again", step))
		}
	}
}

func applyModel(c *call) (lua.LValue, error) {
	m := self[*model.Model](c)
	var fitted []int
	if rows := c.option("fitted"); rows.given() {
		fitted = each(rows, func(row value) int { return row.integer() - 1 })
	}
	x, isMatrix := holding[*mat.Dense](c.arg(1))
	if isMatrix {
		m = m.OfFeatures()
	}
	var stems []string
	stream := &samples.Stream{To: math.MaxInt, Steps: m.Steps}
	stream.Step = func(ctx context.Context, batch *samples.Table) (*samples.Table, error) {
		judged, maps, err := m.Judge(ctx, c.host.Registry.Features(), batch, fitted)
		if err != nil || maps == nil {
			return judged, err
		}
		return c.writeMaps(ctx, judged, maps, m.Threshold(), stems)
	}
	if isMatrix {
		c.check(core.CheckData(x))
		stream.From, stream.To = c.host.shardOf(x.RawMatrix().Cols)
		c.check(stream.Add(c.L.Context(), samples.OfMatrix(&dataset.Set{X: x})))
	} else if pictures := c.picturesFor(m, true); pictures != nil {
		// Objects were sought only in the shard's own pictures.
		if stream.To = pictures.Total(); pictures.Objects == "" || c.arg(1).Type() != lua.LTString {
			stream.From, stream.To = c.host.shardOf(pictures.Total())
		}
		if m.Steps.Patches > 0 {
			stems = shardStems(pictures.Pictures(), stream.From, stream.To)
		}
		c.check(stream.AddPictures(c.L.Context(), pictures))
	} else {
		options := c.datasetOptions()
		options.Columns = m.Steps.Columns
		c.streamMatrix(stream, c.arg(1).inputPath(), options)
	}
	return wrap(c.interpreter, stream.Results(m.Columns()...)), nil
}

// rowReader returns a function that reads some ascending rows of the first argument again.
func (c *call) rowReader(m *model.Model) func(context.Context, []int) (*samples.Table, error) {
	if pictures := c.picturesFor(m, false); pictures != nil {
		return func(_ context.Context, rows []int) (*samples.Table, error) { return pictures.Take(rows), nil }
	}
	path, options := c.arg(1).inputPath(), c.datasetOptions()
	options.Columns = m.Steps.Columns
	return func(ctx context.Context, rows []int) (*samples.Table, error) {
		return gallery.ReadRows(ctx, path, options, rows)
	}
}

// picturesFor reads the first argument as a model does, unless it is a matrix file.
func (c *call) picturesFor(m *model.Model, inShard bool) *samples.Table {
	set, isSet := holding[*features.Set](c.arg(1))
	if !isSet && dataset.IsMatrixFile(c.arg(1).text()) {
		return nil
	}
	if !isSet {
		set = c.findPictures(c.arg(1), m.Steps, inShard)
	}
	return c.embedded(samples.OfPictures(set, m.Steps.Channel), m.Steps.Columns)
}

func (c *call) streamMatrix(stream *samples.Stream, path string, options dataset.Options) {
	ctx := c.L.Context()
	// Only a shard has to know the number of samples beforehand.
	if !c.host.Shard.Whole() {
		n := 0
		c.check(dataset.Each(ctx, path, options, func(batch *dataset.Set) error {
			n += len(batch.Names)
			return nil
		}))
		stream.From, stream.To = c.host.shardOf(n)
	}
	c.check(dataset.Each(ctx, path, options, func(batch *dataset.Set) error {
		c.acknowledge(batch)
		return stream.Add(ctx, samples.OfMatrix(batch))
	}))
}
