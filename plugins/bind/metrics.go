package bind

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

type confusionTable = metrics.Table[string]

func metricsSubject() subject {
	var (
		truth   = slot{"truth", "boolean[]", "true for each known outlier"}
		ranking = []slot{truth, {"scores", "number[]", "the larger, the more of an outlier"}}
	)
	return subject{title: "Scoring against labels", bindings: []binding{
		groupScore("accuracy", (*confusionTable).Accuracy,
			"Returns the fraction of samples in the right group, under the best one-to-one match of groups to labels. Group 0 counts as wrong."),
		groupScore("majority_accuracy", (*confusionTable).MajorityAccuracy,
			"Returns the fraction of samples that have their group's most common label, as the LRR papers count. Group 0 counts as wrong."),
		groupScore("nmi", (*confusionTable).NMI,
			"Returns the mutual information of labels and groups over the mean of their entropies, from 0 to 1."),
		groupScore("ari", (*confusionTable).ARI,
			"Returns the adjusted Rand index: 1 if groups and labels agree on every pair of samples, and near 0 for random groups."),
		groupMetric("confusion", "Counts the samples of each label in each group.",
			slot{"confusion", "{ classes: string[], groups: integer[], counts: integer[][], match: integer[] }",
				"counts[i][j] is for classes[i] and groups[j]; match[i] is the j that accuracy gives to classes[i], or 0"},
			confusionRecord),
		{
			name:          "lab.metrics.evaluate",
			help:          "Scores a run against the labels, as the recipes do. Samples without a label are left out, and for the groups so are the known outliers.",
			args:          []slot{{"labels", "string[]", `"" for a sample that has none`}},
			options:       param.Specs{{Name: "outlier-label", Type: param.String, Help: "the label of the known outliers"}},
			objectOptions: []slot{{"scores?", "number[]", ""}, {"flagged?", "boolean[]", ""}, {"groups?", "integer[]", ""}},
			returns: []slot{{"evaluation", "{ classes: integer, known: boolean[]?, roc: table?, f1: number?, precision: number?, recall: number?, " +
				"grouped: integer?, accuracy: number?, majority_accuracy: number?, nmi: number?, ari: number?, pair_f1: number? }",
				"known marks the known outliers, if there are any; roc is as from lab.metrics.roc; grouped counts the samples whose groups were scored"}},
			run: evaluate,
		}, {
			name:    "lab.metrics.auc",
			help:    "Returns the area under the ROC curve: the chance that an outlier scores above another sample, a tie counting half.",
			args:    ranking,
			returns: []slot{{"auc", "number", ""}},
			run: func(c *call) (lua.LValue, error) {
				auc, err := metrics.AUC(c.arg(1).booleans(), c.arg(2).numbers())
				return lua.LNumber(auc), err
			},
		}, {
			name: "lab.metrics.roc",
			help: "Returns the ROC curve, from (0, 0) to (1, 1).",
			args: ranking,
			returns: []slot{{"curve", "{ fpr: number[], tpr: number[], thresholds: number[], auc: number }",
				"point i + 1 flags the scores of at least thresholds[i]"}},
			run: func(c *call) (lua.LValue, error) {
				curve, err := metrics.ROC(c.arg(1).booleans(), c.arg(2).numbers())
				c.check(err)
				return rocRecord(c, curve), nil
			},
		}, {
			name:    "lab.metrics.f1",
			help:    "Scores flags against the truth. With nothing flagged, precision is 0; with nothing to find either, F1 and recall are 1.",
			args:    []slot{truth, {"flagged", "boolean[]", ""}},
			returns: []slot{{"f1", "number", ""}, {"precision", "number", ""}, {"recall", "number", ""}},
			run: func(c *call) (lua.LValue, error) {
				found, err := metrics.Detect(c.arg(1).booleans(), c.arg(2).booleans())
				c.alsoReturn(lua.LNumber(found.Precision()), lua.LNumber(found.Recall()))
				return lua.LNumber(found.F1()), err
			},
		},
	}}
}

func groupScore(name string, measure func(*confusionTable) float64, help string) binding {
	return groupMetric(name, help, slot{name, "number", ""}, func(_ *call, t *confusionTable) lua.LValue {
		return lua.LNumber(measure(t))
	})
}

func groupMetric(name, help string, returns slot, measure func(*call, *confusionTable) lua.LValue) binding {
	return binding{
		name:          "lab.metrics." + name,
		help:          help,
		args:          []slot{{"labels", "(string|number)[]", "each sample's class"}, {"groups", "integer[]", "from 1, and 0 for a sample set aside"}},
		objectOptions: []slot{{"exclude?", "boolean[]", "true for the samples to leave out, such as known outliers"}},
		returns:       []slot{returns},
		run: func(c *call) (lua.LValue, error) {
			labels, groups := c.arg(1).texts(), c.arg(2).integers()
			if exclude := c.option("exclude"); exclude.given() && len(labels) == len(groups) {
				left := exclude.booleans()
				if len(left) != len(labels) {
					return nil, fmt.Errorf("exclude has %d items for %d samples: give one per sample", len(left), len(labels))
				}
				labels, groups = unmarked(labels, left), unmarked(groups, left)
			}
			t, err := metrics.Confusion(labels, groups)
			if err != nil {
				return nil, err
			}
			return measure(c, t), nil
		},
	}
}

func unmarked[T any](items []T, marks []bool) (kept []T) {
	for i, item := range items {
		if !marks[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

func confusionRecord(c *call, t *confusionTable) lua.LValue {
	return c.record(fields{
		"classes": c.textList(t.Classes),
		"groups":  c.integerList(t.Groups),
		"counts": listOf(c.interpreter, t.Counts, func(row map[int]int) lua.LValue {
			return listOf(c.interpreter, linalg.Span(0, len(t.Groups)), func(j int) lua.LValue { return lua.LNumber(row[j]) })
		}),
		"match": listOf(c.interpreter, t.Match(), func(column int) lua.LValue { return lua.LNumber(column + 1) }),
	})
}

func rocRecord(c *call, curve *metrics.Curve) lua.LValue {
	return c.record(fields{
		"fpr":        c.numberList(curve.FalsePositiveRate),
		"tpr":        c.numberList(curve.TruePositiveRate),
		"thresholds": c.numberList(curve.Thresholds),
		"auc":        lua.LNumber(curve.Area()),
	})
}

// verdicts reads the options scores, flagged and groups.
func (c *call) verdicts() bases.Verdicts {
	return bases.Verdicts{
		Scores: optional(c.option("scores"), value.numbers), Flagged: optional(c.option("flagged"), value.booleans), Groups: optional(c.option("groups"), value.integers),
	}
}

func evaluate(c *call) (lua.LValue, error) {
	v := c.verdicts()
	e, err := metrics.Evaluate(c.arg(1).texts(), c.options["outlier-label"], v.Scores, v.Flagged, v.Groups)
	members := fields{"classes": lua.LNumber(e.Classes), "known": c.booleanList(e.Known)}
	if e.Ranking != nil {
		members["roc"] = rocRecord(c, e.Ranking)
	}
	if d := e.Detection; d != nil {
		members["f1"], members["precision"], members["recall"] = lua.LNumber(d.F1()), lua.LNumber(d.Precision()), lua.LNumber(d.Recall())
	}
	if g := e.Grouping; g != nil {
		members["grouped"], members["nmi"], members["ari"] = lua.LNumber(g.Samples), lua.LNumber(g.NMI()), lua.LNumber(g.ARI())
		members["pair_f1"] = lua.LNumber(g.PairF1())
		members["accuracy"], members["majority_accuracy"] = lua.LNumber(g.Accuracy()), lua.LNumber(g.MajorityAccuracy())
	}
	return c.record(members), err
}
