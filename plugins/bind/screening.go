package bind

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

var screeningOptions = param.Specs{
	{Name: "sketch", Type: param.Boolean, Default: "false", Help: "prepare for Samples:check while extracting, which saves decoding the pictures twice"},
}

func screeningBindings() []binding {
	step := func(b binding, do func(*call, *samples.Table) (*samples.Table, error)) binding {
		b.returns = []slot{{"samples", "Samples", ""}}
		b.run = func(c *call) (lua.LValue, error) {
			t, err := do(c, self[*samples.Table](c))
			return wrap(c.interpreter, t), err
		}
		return b
	}
	return []binding{
		step(binding{
			name: "Samples:merge_repeats",
			help: "After prepare: notes all repeated samples, even if they are so many that prepare took them for groups.",
		}, func(c *call, t *samples.Table) (*samples.Table, error) { return t.MergeRepeats(c.L.Context()) }),
		step(binding{
			name: "Samples:check",
			help: "After prepare: notes the pictures that are blurred, too dark and so on, or the samples of a matrix whose size or sign is odd.",
		}, func(c *call, t *samples.Table) (*samples.Table, error) { return t.Check(c.L.Context()) }),
		step(binding{
			name: "Samples:score",
			help: "Adds the column score, which is raised for faults and blanks, and the column outlier at an automatic threshold.",
			args: []slot{{"errors", "number[]", "the scores of a fit of these samples"}},
			options: param.Specs{{Name: "refine", Type: param.Boolean, Default: "false",
				Help: "score each sample by its distance from the others, weighted by their errors"}},
		}, func(c *call, t *samples.Table) (*samples.Table, error) {
			fitErrors := c.arg(1).finiteScores()
			c.arg(1).checkLength(len(fitErrors), t.Len())
			return model.ScoreErrors(t, fitErrors, c.options.Bool("refine"))
		}),
		step(binding{
			name: "Samples:score_by",
			help: "Is score for a scorer, which a model can keep. Each sample is scored by what that learns from four of five folds.",
			args: []slot{{"scorer", "string", "its name, with any options"}},
		}, func(c *call, t *samples.Table) (*samples.Table, error) {
			return model.ScoreBy(c.L.Context(), c.host.Registry.Features(), t, c.scorer(c.arg(1).text()))
		}),
		step(binding{
			name: "Samples:calibrate",
			help: "After score_by, or score with refine: takes the samples as known to be good, so that their model can hold a rate of false alarms.",
		}, func(c *call, t *samples.Table) (*samples.Table, error) { return model.Calibrate(c.L.Context(), *t) }),
		{
			name: "Samples.threshold", help: "After score: the automatic threshold.", returns: []slot{{"value", "number?", ""}},
			run: func(c *call) (lua.LValue, error) {
				if m := self[*samples.Table](c).ScoredBy; m != nil {
					return lua.LNumber(m.Threshold()), nil
				}
				return lua.LNil, nil
			},
		}, {
			name: "Samples.faults", help: `After check: each sample's fault, such as "blurred", or "".`, returns: []slot{{"value", "string[]", ""}},
			run: func(c *call) (lua.LValue, error) {
				return listOf(c.interpreter, self[*samples.Table](c).Findings(), func(f checks.Finding) lua.LValue { return lua.LString(f.Fault) }), nil
			},
		},
	}
}

func (c *call) scorer(text string) param.Choice {
	scorer, options := choose(c, &c.host.Registry.Scorers, text, nil)
	return param.Choice{Name: scorer.Name, Options: options}
}

func (v value) finiteScores() []float64 {
	scores := v.numbers()
	if len(scores) == 0 || slices.ContainsFunc(scores, func(score float64) bool { return score*0 != 0 }) {
		v.call.failf("scores must hold at least one number, and no NaN or Inf")
	}
	return scores
}
