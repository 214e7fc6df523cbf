package bind

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/threshold"
)

func autoSubject() subject {
	data := []slot{{"X", "Matrix", "a sample a column"}}
	return subject{title: "Choices made from the data", bindings: []binding{{
		name: "lab.auto.lambda",
		help: "Chooses LRR's λ from the singular values of X. Scaling X scales it inversely, so the fit stays the same.",
		args: data,
		returns: []slot{
			{"groups", "number", "for grouping, and what lab.lrr uses by default"},
			{"outliers", "number", "for finding outliers: the same or lower"},
		},
		run: func(c *call) (lua.LValue, error) {
			x := c.arg(1).matrix()
			c.check(core.CheckData(x))
			lambdas, err := auto.Lambda(c.L.Context(), x)
			c.alsoReturn(lua.LNumber(lambdas.Outliers))
			return lua.LNumber(lambdas.Groups), err
		},
	}, {
		name: "lab.auto.inspect",
		help: "Finds the samples that hold too little to compare, and whether samples should be centred.",
		args: data,
		returns: []slot{
			{"blanks", "string[]", `"blank", "nearly blank", "saturated", or "" for an ordinary sample`},
			{"brightness", "boolean", "the samples share a large constant part, as pictures do"},
		},
		run: func(c *call) (lua.LValue, error) {
			x := c.arg(1).matrix()
			c.check(core.CheckData(x))
			levels := auto.MeasureLevels(x)
			c.alsoReturn(lua.LBool(levels.HasBrightness))
			return c.blankList(levels.Blanks(x)), nil
		},
	}, {
		name:    "lab.auto.originals",
		help:    "Finds exact and near duplicates among the samples.",
		args:    data,
		returns: []slot{{"originals", "integer[]", "for each sample, the first that it repeats: usually itself"}},
		run: func(c *call) (lua.LValue, error) {
			originals, err := auto.Originals(c.L.Context(), c.arg(1).matrix())
			return c.placeList(originals), err
		},
	}, {
		name: "lab.auto.borderline",
		help: "Tells whether a threshold lies in a break between the scores.",
		args: []slot{{"scores", "number[]", ""}, {"cut", "number", ""}},
		returns: []slot{
			{"count", "integer", "of the scores within a tenth of the cut"},
			{"is_break", "boolean", "five times as many lie above the cut, and at least one"},
		},
		run: func(c *call) (lua.LValue, error) {
			count, isBreak := threshold.Borderline(c.arg(1).finiteScores(), c.arg(2).finiteNumber())
			c.alsoReturn(lua.LBool(isBreak))
			return lua.LNumber(count), nil
		},
	}}}
}

func (s *interpreter) blankList(blanks []auto.Blank) lua.LValue {
	return listOf(s, blanks, func(b auto.Blank) lua.LValue { return lua.LString(b) })
}
