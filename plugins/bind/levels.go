package bind

import (
	"errors"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/core/spectral"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

var levelOptions = param.Specs{
	{Name: "k", Type: param.Integer, Positive: true, Help: "the number of groups of the chosen level; unset, it is estimated"},
	{Name: "level", Type: param.Integer, Positive: true, Help: "the level to take in place of the chosen one, if there are so many"},
}

func levelSubject() subject {
	type levels = *hierarchy.Hierarchy
	field := func(name, kind, help string, get func(*call, levels) lua.LValue) binding {
		return binding{name: "Levels." + name, help: help, returns: []slot{{name, kind, ""}},
			run: func(c *call) (lua.LValue, error) { return get(c, self[levels](c)), nil }}
	}
	number := func(name, kind, help string, get func(levels) float64) binding {
		return field(name, kind, help, func(_ *call, h levels) lua.LValue { return lua.LNumber(get(h)) })
	}
	return subject{
		title:   "Nested groups",
		classes: []class{{"Levels", "Groups at up to 12 nested levels, from coarse to fine, of which one is chosen.", reflect.TypeFor[levels]()}},
		bindings: []binding{{
			name:          "lab.groups.communities",
			help:          "Finds the groups of a neighbour graph, which may be curved or touch. Another affinity gives one level, as lab.spectral does.",
			args:          []slot{{"affinity", "Affinity|Matrix", ""}},
			options:       levelOptions,
			objectOptions: []slot{{"exclude?", "boolean[]", "true for the samples to leave out"}},
			returns:       []slot{{"levels?", "Levels", "nil if no sample is linked to another"}},
			run: func(c *call) (lua.LValue, error) {
				settings := spectral.Settings{Seed: c.host.Seed, Exclude: optional(c.option("exclude"), value.booleans), Level: c.options.Int("level")}
				h, err := spectral.Levels(c.L.Context(), c.arg(1).affinity(), c.options.Int("k"), settings)
				if errors.Is(err, spectral.ErrUnlinked) {
					return lua.LNil, nil
				}
				return wrap(c.interpreter, h), err
			},
		}, {
			name: "lab.groups.islands",
			help: "Finds compact groups of any sizes that lie apart, by average linkage.",
			args: []slot{{"X", "Matrix", "a sample a column"}},
			options: append(param.Specs{
				{Name: "reach", Type: param.Number, Positive: true, Help: "the mean squared distance below which groups merge; unset, it is chosen"},
			}, levelOptions...),
			objectOptions: []slot{
				{"origins?", "integer[]", "where each sample is from, such as its photograph: those of one origin seldom share a group"},
				{"weak?", "boolean[]", "true for the samples that may join a group, but neither found one nor join two; they may stay in none"},
			},
			returns: []slot{{"levels?", "Levels", "nil if the samples form no such groups, and no reach is given"}},
			run: func(c *call) (lua.LValue, error) {
				h, err := hierarchy.Islands(c.L.Context(), c.arg(1).matrix(), hierarchy.IslandSettings{
					K: c.options.Int("k"), Level: c.options.Int("level"), Reach: c.options.Float("reach"),
					Origins: optional(c.option("origins"), value.integers), Weak: optional(c.option("weak"), value.booleans),
				})
				if h == nil {
					return lua.LNil, err
				}
				return wrap(c.interpreter, h), err
			},
		},
			field("groups", "integer[]", "Each sample's group at the chosen level, from 1 in order of first appearance; 0 for none.",
				func(c *call, h levels) lua.LValue { return c.integerList(h.Level().Groups) }),
			field("confidence", "number[]", "How sure each sample's group is, from 0 to 1.",
				func(c *call, h levels) lua.LValue { return c.numberList(h.Confidence) }),
			field("all", "{ k: integer, evidence: number }[]", "Each level's number of groups, and the evidence that ranks it.", func(c *call, h levels) lua.LValue {
				return listOf(c.interpreter, h.Levels, func(l hierarchy.Level) lua.LValue {
					return c.record(fields{"k": lua.LNumber(l.K), "evidence": lua.LNumber(l.Evidence)})
				})
			}),
			number("k", "integer", "The number of groups at the chosen level.", func(h levels) float64 { return float64(h.Level().K) }),
			number("level", "integer", "The chosen level.", func(h levels) float64 { return float64(h.Chosen + 1) }),
			number("rival", "integer", "A quite different level that is nearly as good, or else the chosen one.", func(h levels) float64 { return float64(h.Rival + 1) }),
			number("stability", "number", "How well the groups hold, from 0 to 1.", func(h levels) float64 { return h.Stability }),
			number("evidence", "number", "The stable part of the groups' entropy, which compares the Levels of the same samples.", func(h levels) float64 { return h.Evidence }),
			field("trust", "string", `"clear", "doubtful" or "guess".`, func(_ *call, h levels) lua.LValue { return lua.LString(h.Trust) }),
			{
				name: "Levels:without_lone", help: "Puts each sample that is alone at a level into no group there.", returns: []slot{{"levels", "Levels", ""}},
				run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, self[levels](c).WithoutLone()), nil },
			}, {
				name: "Levels:by_size", help: "Numbers the groups of each level from the largest.", returns: []slot{{"levels", "Levels", ""}},
				run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, self[levels](c).BySize()), nil },
			}, {
				name: "Levels:of", help: "Adds the columns cluster and confidence to samples, with all that a model needs to repeat the groups.",
				args: []slot{{"samples", "Samples", "those that were grouped"}}, returns: []slot{{"samples", "Samples", ""}},
				options: param.Specs{{Name: "unprepared", Type: param.Boolean, Default: "false", Help: "the groups are of Samples.unprepared"}},
				run: func(c *call) (lua.LValue, error) {
					return wrap(c.interpreter, c.grouped().WithLevels(self[levels](c), c.options.Bool("unprepared"))), nil
				},
			}, {
				name: "Levels:table", help: "Lays out levels.csv: a row for each input.",
				args: []slot{{"samples", "Samples", "those that were grouped"}}, returns: []slot{{"value", "Table", ""}},
				run: func(c *call) (lua.LValue, error) {
					return wrap(c.interpreter, c.grouped().LevelTable(self[levels](c))), nil
				},
			}},
	}
}

// grouped returns the samples that a method of Levels is given.
func (c *call) grouped() *samples.Table {
	t := object[*samples.Table](c.arg(1))
	c.arg(1).checkLength(t.Len(), len(self[*hierarchy.Hierarchy](c).Confidence))
	return t
}

// optional reads a list, or gives nil if there is none.
func optional[T any](v value, read func(value) []T) []T {
	if !v.given() {
		return nil
	}
	return read(v)
}
