package bind

import (
	"cmp"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core/copies"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

func auditSubject() subject {
	field := func(name, luaType, help string, get func(*call, *samples.Table) lua.LValue) binding {
		return binding{name: "Samples." + name, help: help, returns: []slot{{"value", luaType, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[*samples.Table](c)), nil }}
	}
	return subject{title: "Audits and embeddings", bindings: []binding{{
		name: "Samples:inspect",
		help: "After prepare: finds the copies, even altered ones, and the pictures that are blank, blurred or badly exposed. Each copy then repeats the best one.",
		returns: []slot{{"samples", "Samples", "with their faults, and without results"},
			{"pairs", "{ a: integer, b: integer, similarity: number, kind: string }[]", ""}},
		run: func(c *call) (lua.LValue, error) {
			t, pairs, err := self[*samples.Table](c).Inspect(c.L.Context())
			c.check(err)
			c.alsoReturn(listOf(c.interpreter, append([]copies.Pair{}, pairs...), func(p copies.Pair) lua.LValue {
				return c.record(fields{"a": lua.LNumber(p.A + 1), "b": lua.LNumber(p.B + 1), "similarity": lua.LNumber(p.Similarity), "kind": lua.LString(p.Kind)})
			}))
			return wrap(c.interpreter, t), nil
		},
	}, {
		name: "Samples:review",
		help: "After inspect: compares each sample with the others, and judges its label while it is left out.",
		args: []slot{{"choose_extractors?", "boolean", "as for lab.model.learn_names"}},
		returns: []slot{{"review", "{ nearest: integer[], distances: number[], margins: number[], rivals: string[], examples: integer[], suspect: number, ratings: table[] }",
			"the nearest sample, and the mean square distance to ten over its median; for a label that was judged, the lead of the likeliest other, " +
				"that one and its nearest sample; the lead that makes a label suspect; the features that were tried"}},
		run: review,
	}, {
		name: "Samples:relabel", help: "Gives the samples the labels that a list has for them.",
		args: []slot{{"corrections", "string", "a corrections.csv"}}, returns: []slot{{"samples", "Samples", ""}},
		run: func(c *call) (lua.LValue, error) {
			return wrap(c.interpreter, self[*samples.Table](c).Relabelled(c.arg(1).corrections())), nil
		},
	}, {
		name: "lab.dataset.beside", help: "Finds the columns or variables of a file that are named as a split or a batch is.",
		args:    []slot{{"path", "string", ""}},
		returns: []slot{{"names", "{ split: string?, batches: string[], all: string[] }", ""}},
		run: func(c *call) (lua.LValue, error) {
			found := dataset.FindBeside(c.picturePath(c.arg(1).text()))
			names := fields{"batches": c.textList(append([]string{}, found.Batches...)), "all": c.textList(append([]string{}, found.All...))}
			if found.Split != "" {
				names["split"] = lua.LString(found.Split)
			}
			return c.record(names), nil
		},
	}, {
		name: "Samples:beside", help: `Reads one more text for each sample, or "".`,
		args: []slot{{"path", "string", "the matrix that the samples are of, or a list that names them"},
			{"column?", "string", "as for the option labels"}, {"by_place?", "boolean", "whether it is that matrix"}},
		options: datasetOptions, returns: []slot{{"cells", "string[]?", ""}}, run: readBeside,
	},
		field("from_pictures", "boolean", "Whether the features are extracted from pictures, not read.",
			func(_ *call, t *samples.Table) lua.LValue { return lua.LBool(t.FromPictures) }),
		{
			name: "Samples:are_snapshots", help: "Tells whether the samples are pictures that share no scene, and seldom have a close neighbour.",
			returns: []slot{{"value", "boolean", ""}},
			run: func(c *call) (lua.LValue, error) {
				are, err := self[*samples.Table](c).AreSnapshots(c.L.Context())
				return lua.LBool(are), err
			},
		},
		field("splits", "string[]", `Each sample's first folder if that is called train, test or the like, or "".`,
			func(c *call, t *samples.Table) lua.LValue { return c.textList(dataset.Splits(t.Names())) }),
		field("originals", "integer[]", "After prepare: the place in all() of the sample that each repeats, or its own.",
			func(c *call, t *samples.Table) lua.LValue { return c.placeList(t.OriginalPlaces()) }),
		field("paths", "string[]?", "Each picture's full path, as a list in any folder would give it.", func(c *call, t *samples.Table) lua.LValue {
			if t.Pictures() == nil {
				return lua.LNil
			}
			return listOf(c.interpreter, t.Entries(), func(i int) lua.LValue { return lua.LString(t.Pictures().Entries[i].FullPath()) })
		}), {
			name: "Samples:embed", help: "Extracts the features of pictures a batch at a time, for lab.samples.write_embeddings. Under --shard it does its part.",
			args: []slot{{"chain?", "string", ""}, {"options?", "table", "as for extract"}}, returns: []slot{{"rows", "Table", ""}}, run: embed,
		}, {
			name: "lab.samples.write_embeddings", help: "Joins what Samples:embed has extracted into an .npz file under --out: X, with a row a sample, names and any labels.",
			args: []slot{{"name", "string", ""}, {"rows", "Table", "of all shards"}}, returns: []slot{{"samples", "integer", ""}, {"features", "integer", ""}}, run: writeEmbeddings,
		}}}
}

func review(c *call) (lua.LValue, error) {
	reviews, ratings, err := self[*samples.Table](c).Review(c.L.Context(), c.host.Registry.Features(), c.arg(1).given() && c.arg(1).boolean())
	c.check(err)
	list := func(ofLabel bool, get func(samples.Review) lua.LValue) lua.LValue {
		return listOf(c.interpreter, reviews, func(r samples.Review) lua.LValue {
			if ofLabel && r.Doubt == nil {
				return lua.LNil
			}
			return get(r)
		})
	}
	return c.record(fields{
		"nearest":   list(false, func(r samples.Review) lua.LValue { return lua.LNumber(r.Nearest + 1) }),
		"distances": list(false, func(r samples.Review) lua.LValue { return lua.LNumber(r.Distance) }),
		"margins":   list(true, func(r samples.Review) lua.LValue { return lua.LNumber(r.Margin) }),
		"rivals":    list(true, func(r samples.Review) lua.LValue { return lua.LString(r.Rival) }),
		"examples":  list(true, func(r samples.Review) lua.LValue { return lua.LNumber(r.Example + 1) }),
		"suspect":   lua.LNumber(naming.Suspect), "ratings": c.namingRatings(ratings),
	}), nil
}

func readBeside(c *call) (lua.LValue, error) {
	t, options := self[*samples.Table](c), c.datasetOptions()
	options.Labels = c.arg(2).textOr("")
	cells, err := readInput(c.arg(1), func(path string) ([]string, error) {
		if !c.arg(3).given() || !c.arg(3).boolean() {
			return dataset.JoinBeside(path, options.Labels, t.Names())
		}
		options.Columns = t.Columns
		cells, err := dataset.ReadBeside(c.L.Context(), path, options)
		if err != nil || len(cells) != cmp.Or(t.DrawnFrom, t.Total()) {
			return nil, err
		}
		return linalg.Pick(cells, t.InputIndex()), nil
	})
	return c.textList(cells), err
}
