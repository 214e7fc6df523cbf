package bind

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

func correctionsSubject() subject {
	file := slot{"corrections", "string", "a corrections.csv"}
	return subject{
		title: "Corrections",
		bindings: []binding{{
			name: "Samples:checked", help: "Reads the verdicts that were checked. It refuses the corrections of another input.",
			args: []slot{file}, returns: []slot{{"verdicts", "string[]", `for each input, readable or not: "good", "bad", or "" if it is not checked`}},
			run: func(c *call) (lua.LValue, error) {
				rows, err := c.arg(1).corrections().OfInputs(self[*samples.Table](c), c.host.Warn)
				return listOf(c.interpreter, rows, func(row dataset.Correction) lua.LValue {
					return lua.LString(map[[2]bool]string{{true, false}: "good", {true, true}: "bad"}[[2]bool{row.Checked, row.Bad}])
				}), err
			},
		}, {
			name:          "Model:correct",
			help:          "Learns from corrections: checked samples are final, groups keep their names, and other samples follow.",
			args:          []slot{{"input", "Samples|string", "the samples that the model was learned from, with their results; or an input as for Model:apply"}, file},
			options:       applyOptions,
			objectOptions: []slot{{"affinity?", "Affinity", "that which gave the groups, if the model has any"}, {"places?", "integer[]", "of its samples"}},
			returns:       []slot{{"model", "Model", ""}, {"samples", "Samples", "with their new results"}},
			run:           correctModel,
		}},
	}
}

func (v value) corrections() *samples.Corrections {
	list, err := readInput(v, samples.ReadCorrections)
	v.call.check(err)
	return list
}

// toCorrect reads the first argument, and draws as many samples as a model can judge at once: the checked ones first.
func (c *call) toCorrect(m *model.Model, list *samples.Corrections) *samples.Table {
	t, most := c.picturesFor(m, false), 4000
	if m.Steps.Patches > 0 {
		most = 250
	}
	if t == nil {
		options := c.datasetOptions()
		options.Columns = m.Steps.Columns
		set, err := dataset.Read(c.L.Context(), c.arg(1).inputPath(), options)
		c.check(err)
		t = samples.OfMatrix(set)
	}
	rows, err := list.OfInputs(t, c.host.Warn)
	c.check(err)
	drawn := map[bool][]int{}
	for _, i := range work.Rand(c.host.Seed, "corrections", 0).Perm(len(rows)) {
		drawn[rows[i].Checked] = append(drawn[rows[i].Checked], i)
	}
	return t.Take(slices.Sorted(slices.Values(append(drawn[true], drawn[false]...)[:min(most, len(rows))])))
}

func correctModel(c *call) (lua.LValue, error) {
	m, list := self[*model.Model](c), c.arg(2).corrections()
	t, isSamples := holding[*samples.Table](c.arg(1))
	if !isSamples {
		t = c.toCorrect(m, list)
	}
	t = t.All()
	var graph *model.Graph
	if m.Groups != nil && t.Column(samples.Cluster) == nil {
		c.arg(1).reject("samples with groups")
	}
	if m.Groups != nil && m.Groups.Centres == nil {
		graph = &model.Graph{Operator: c.option("affinity").affinity(), Places: c.option("places").selection(t.Len())}
		c.option("places").checkLength(len(graph.Places), graph.Size())
	}
	m, t, err := m.Correct(c.L.Context(), c.host.Registry.Features(), t, list, graph)
	c.check(err)
	c.alsoReturn(wrap(c.interpreter, t))
	return wrap(c.interpreter, m), nil
}
