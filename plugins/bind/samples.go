package bind

import (
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

func samplesSubject() subject {
	returns := []slot{{"samples", "Samples", ""}}
	field := func(name, luaType, help string, get func(*call, *samples.Table) lua.LValue) binding {
		return binding{name: "Samples" + name, help: help, returns: []slot{{"value", luaType, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[*samples.Table](c)), nil }}
	}
	step := func(name, help string, args []slot, do func(*call, *samples.Table) *samples.Table) binding {
		return binding{name: "Samples:" + name, help: help, args: args, returns: returns,
			run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, do(c, self[*samples.Table](c))), nil }}
	}
	return subject{
		title: "Samples",
		classes: []class{{
			name: "Samples",
			help: "A table with a row for each input, which holds its features and results. Its lists have an item for each sample: " +
				"each readable input, or each one of a subset. Methods return a new table.",
			holds: reflect.TypeFor[*samples.Table](),
		}},
		bindings: append([]binding{{
			name:          "lab.samples.read",
			help:          "Lists pictures as lab.images.load does, or reads a matrix as lab.dataset.read does.",
			args:          []slot{{"input", "string", "or several of one kind, a line each"}},
			options:       slices.Concat(datasetOptions, pictureOptions[1:], embeddingOptions, screeningOptions, exampleOptions),
			objectOptions: []slot{{"also?", "Samples", "more of the same kind, without features, to add at the end"}},
			returns:       returns,
			run: func(c *call) (_ lua.LValue, err error) {
				t := c.joined(c.arg(1), c.readSamples)
				if also := c.option("also"); also.given() {
					t, err = samples.Join([]string{c.arg(1).text(), "input"}, []*samples.Table{t, object[*samples.Table](also)})
				}
				return wrap(c.interpreter, t), err
			},
		}, {
			name:    "lab.samples.of_results",
			help:    "Makes samples, without features, of the rows of a results.csv.",
			args:    []slot{{"rows", "Table", ""}, {"set?", "Set", "the pictures, an entry for each row"}},
			returns: returns,
			run: func(c *call) (lua.LValue, error) {
				var set *features.Set
				if c.arg(2).given() {
					set = object[*features.Set](c.arg(2))
				}
				t, err := samples.OfResults(object[*result.Table](c.arg(1)), set)
				return wrap(c.interpreter, t), err
			},
		}, {
			name:    "lab.samples.columns",
			help:    "Returns the columns that every results.csv has, followed by more.",
			args:    []slot{{"more", "string[]", ""}},
			returns: []slot{{"columns", "string[]", ""}},
			run:     func(c *call) (lua.LValue, error) { return c.textList(samples.Columns(c.arg(1).texts()...)), nil },
		},
			step("take", "Keeps only some inputs, before their features are extracted.", []slot{{"rows", "integer[]", "ascending, from 1 to total"}},
				func(c *call, t *samples.Table) *samples.Table { return t.Take(c.arg(1).ascending(t.Total())) }),
			step("extract", "Gives every readable input a column of features: by default its pixels, or a matrix's own values.",
				[]slot{{"chain?", "string|Chain", "as for lab.features.extract"}, {"options?", "table", "the options of a chain of one step"}}, extractSamples),
			step("prepare", "Notes the blank samples, normalises the features and, unless transforms is empty, notes the repeated samples.",
				[]slot{{"transforms?", "string", `by default "unit", or "center | unit" for samples with brightness`}}, prepareSamples),
			{
				name:    "Samples:choose_features",
				help:    "After prepare, replaces the pixels of pictures by the features that show groups most clearly, as --features auto does. Other features than pixels stay, and may be stacked with those.",
				options: param.Specs{{Name: "k", Type: param.Integer, Positive: true, Help: "rate features by how clearly they show so many groups"}},
				args:    []slot{{"must_split?", "boolean", "take the best features even if their groups are a guess"}},
				returns: append(returns, slot{"ratings", "{ chain: string, evidence: number, chosen: boolean }[]", "the features that were tried, best first"}),
				run:     chooseFeatures,
			},
			step("subset", "Keeps some samples. The other rows stay in the table.", []slot{{"which", "integer[]|boolean[]", "ascending places, or a mask"}},
				func(c *call, t *samples.Table) *samples.Table { return t.Subset(c.arg(1).ascending(t.Len())) }),
			step("all", "Undoes subset.", nil, func(_ *call, t *samples.Table) *samples.Table { return t.All() }),
			step("with", "Adds results. Outside a subset, a repeated sample takes its original's. A sample keeps its first note.", []slot{
				{"columns", "table<string, table>", "lists by column name, such as { score = fit.scores }"},
				{"others?", "table<string, " + luaCell + ">", "what the remaining samples outside a subset get"},
			}, withResults),
			{
				name: "Samples:column", help: "Returns one result, with nil for an empty cell; nil if no step gave it.",
				args: []slot{{"name", "string", ""}}, returns: []slot{{"cells?", "(" + luaCell + ")[]", ""}},
				run: func(c *call) (lua.LValue, error) {
					return listOf(c.interpreter, self[*samples.Table](c).Column(c.arg(1).text()), cellValue), nil
				},
			},
			field(":results", "Table", "Lays out results.csv: a row for each input, unreadable ones included.",
				func(c *call, t *samples.Table) lua.LValue { return wrap(c.interpreter, t.Results()) }),
			field(":__len", "integer", "Counts the samples.", func(_ *call, t *samples.Table) lua.LValue { return lua.LNumber(t.Len()) }),
			field(".total", "integer", "Counts the inputs, readable or not.", func(_ *call, t *samples.Table) lua.LValue { return lua.LNumber(t.Total()) }),
			field(".drawn_from", "integer?", "The total before take.", func(_ *call, t *samples.Table) lua.LValue { return unlessZero(float64(t.DrawnFrom)) }),
			field(".X", "Matrix?", "The features, a column for each sample.", func(c *call, t *samples.Table) lua.LValue { return wrap(c.interpreter, t.X()) }),
			field(".unprepared", "Matrix?", "After prepare: the features as they were before.", func(c *call, t *samples.Table) lua.LValue {
				c.check(t.CheckPrepared())
				return wrap(c.interpreter, t.Unprepared())
			}),
			field(".names", "string[]", "Each sample's path below the input, ID or number.", func(c *call, t *samples.Table) lua.LValue { return c.textList(t.Names()) }),
			field(".labels", "string[]?", "Each sample's label, empty if it has none; nil if no sample has one.",
				func(c *call, t *samples.Table) lua.LValue { return c.textList(t.Labels()) }),
			field(".blanks", "string[]", `After prepare: "blank", "nearly blank", "saturated", or "" for an ordinary sample.`,
				func(c *call, t *samples.Table) lua.LValue { return c.blankList(t.Blanks()) }),
			field(".repeated", "boolean[]", "After prepare: whether each sample repeats an earlier one.",
				func(c *call, t *samples.Table) lua.LValue { return c.booleanList(t.Repeated()) }),
			field(".places", "integer[]", "Each sample's place in all().", func(c *call, t *samples.Table) lua.LValue { return c.placeList(t.ReadableIndex()) }),
			field(".rows", "integer[]", "Each sample's place in the input, as it was before take.",
				func(c *call, t *samples.Table) lua.LValue { return c.placeList(t.InputIndex()) }),
			field(".skipped", "{name: string, cause: string}[]", "The unreadable inputs.", func(c *call, t *samples.Table) lua.LValue {
				return listOf(c.interpreter, t.Skipped(), func(s samples.Skipped) lua.LValue {
					return c.record(fields{"name": lua.LString(s.Name), "cause": lua.LString(s.Cause)})
				})
			}),
			field(".objects", "string?", "What found its objects, if the samples are objects.", func(_ *call, t *samples.Table) lua.LValue {
				if t.Objects == "" {
					return lua.LNil
				}
				return lua.LString(t.Objects)
			}),
			field(".origins", "integer[]?", "For faces: a number for each one's picture.", func(c *call, t *samples.Table) lua.LValue { return c.integerList(t.Origins()) }),
			field(".weak", "boolean[]?", "For faces: whether each is too small or blurred to be described well.",
				func(c *call, t *samples.Table) lua.LValue { return c.booleanList(t.Weak()) }),
			field(".empty", "integer", "Counts the pictures without objects.", func(_ *call, t *samples.Table) lua.LValue { return lua.LNumber(t.Empty()) }),
			field(".set", "Set?", "The pictures of all the inputs; nil for a matrix.", func(c *call, t *samples.Table) lua.LValue { return wrap(c.interpreter, t.Pictures()) }),
			field(".chain", "Chain", "What made the features.", func(c *call, t *samples.Table) lua.LValue { return wrap(c.interpreter, new(t.Features)) }),
			field(".transforms", "string", "What prepare normalised them by.", func(_ *call, t *samples.Table) lua.LValue { return lua.LString(t.Normalize.Text) }),
			field(".shape", "integer[]?", "The { height, width } of a column, if it is a picture.", func(c *call, t *samples.Table) lua.LValue {
				if t.Shape.X == 0 {
					return lua.LNil
				}
				return c.integerList([]int{t.Shape.Y, t.Shape.X})
			}),
			field(".summary", "string[]", "Lines that say what was read.", func(c *call, t *samples.Table) lua.LValue { return c.textList([]string{t.Summary()}) }),
		}, screeningBindings()...),
	}
}

var embeddingOptions = param.Specs{
	{Name: "embeddings", Type: param.String, Help: "a matrix file with a sample for each picture, to use in its place"},
	{Name: "row-order", Type: param.String, Choices: samples.RowOrders, Help: "the order of embeddings that have no names"},
}

// embedded applies the option embeddings, which is read by the given columns, if any.
func (c *call) embedded(t *samples.Table, columns []string) *samples.Table {
	if !c.options.Has("embeddings") {
		return t
	}
	options := c.datasetOptions()
	options.Columns = columns
	t, err := readInput(c.option("embeddings"), func(path string) (*samples.Table, error) {
		return t.WithEmbeddings(c.L.Context(), path, options, c.options["row-order"])
	})
	c.check(err)
	return t
}

// ascending is selection for a choice that must keep the order, and not be empty.
func (v value) ascending(n int) []int {
	chosen := v.selection(n)
	if len(chosen) == 0 || !slices.IsSorted(chosen) || len(slices.Compact(slices.Clone(chosen))) < len(chosen) {
		v.reject("one or more places in ascending order")
	}
	return chosen
}

// pictures takes a Set or Samples, and returns the entry of each readable picture or sample.
func (v value) pictures() (set *features.Set, entries []int) {
	if t, isSamples := holding[*samples.Table](v); isSamples && t.Pictures() != nil {
		return t.Pictures(), t.Entries()
	}
	set = object[*features.Set](v)
	return set, v.call.readable(set)
}

func extractSamples(c *call, t *samples.Table) *samples.Table {
	fallback := ""
	if t.FromPictures {
		fallback = "pixels"
	}
	extraction, err := c.extract(memory.WithCopies(c.L.Context(), samples.StudyCopies), t, c.chain(1, fallback))
	c.check(err)
	c.noteChain(extraction.Chain)
	if t = t.WithFeatures(extraction); c.arg(1).given() {
		t = t.Noting(extraction.Chain.Text)
	}
	return t
}

func prepareSamples(c *call, t *samples.Table) *samples.Table {
	var transforms *features.Chain
	if c.arg(1).given() {
		transforms = &features.Chain{Text: c.arg(1).text()}
	}
	prepared, err := t.Prepare(c.L.Context(), c.host.Registry.Features(), transforms)
	c.check(err)
	c.noteChain(prepared.Normalize)
	return prepared
}

func chooseFeatures(c *call) (lua.LValue, error) {
	t, ratings, err := self[*samples.Table](c).ChooseFeatures(c.L.Context(), c.host.Registry.Features(), c.options.Int("k"), c.arg(1).given() && c.arg(1).boolean())
	c.check(err)
	c.noteChain(t.Features)
	c.alsoReturn(listOf(c.interpreter, ratings, func(r samples.Rating) lua.LValue {
		return c.record(fields{"chain": lua.LString(r.Chain), "evidence": lua.LNumber(r.Evidence), "chosen": lua.LBool(r.Chosen)})
	}))
	return wrap(c.interpreter, t), nil
}

func withResults(c *call, t *samples.Table) *samples.Table {
	columns, others := map[string][]result.Cell{}, map[string]result.Cell{}
	for _, name := range c.arg(1).keys() {
		column := c.arg(1).field(name)
		columns[name] = column.cells()
		column.checkLength(max(t.Len(), len(columns[name])), t.Len())
		if c.arg(2).given() {
			others[name] = c.arg(2).field(name).cell()
		}
	}
	return t.With(columns, others)
}
