package bind

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

func namingSubject() subject {
	return subject{
		title: "Names",
		bindings: []binding{{
			name: "Samples:known",
			help: "After extract, keeps the samples that names can be learned from: those with a label that are neither blank nor a repeat. " +
				"Of more than 4000 it draws evenly by name.",
			returns: []slot{{"samples", "Samples", ""}},
			run: func(c *call) (lua.LValue, error) {
				known, err := self[*samples.Table](c).Known(c.L.Context(), c.host.Registry.Features())
				return wrap(c.interpreter, known), err
			},
		}, {
			name: "lab.model.learn_names",
			help: "Makes a model that names new samples and flags strangers. It chooses its transforms, kernel and threshold by leaving known samples out in turn.",
			args: []slot{{"known", "Samples", "as from Samples:known"}, {"choose_extractors?", "boolean", "choose the extractors of pictures instead of transforms"}},
			returns: []slot{{"model", "Model", ""}, {"known",
				"{ data: Samples, ratings: { chain: string, error: number, chosen: boolean }[], members: number[], misnamed: string[], strangers: number[] }",
				"the prepared samples; the chains that were tried, best first; the scores of samples left out alone, and those that got another name; the scores with a whole name left out"}},
			run: learnNames,
		}, {
			name: "Model.names", help: "The names that it gives, if it was learned from known samples.",
			returns: []slot{{"names", "string[]?", ""}},
			run: func(c *call) (lua.LValue, error) {
				if scorer, hasNames := self[*model.Model](c).Scorer.(*model.Names); hasNames {
					return c.textList(scorer.Names), nil
				}
				return lua.LNil, nil
			},
		}},
	}
}

func learnNames(c *call) (lua.LValue, error) {
	ctx, catalog, t := c.L.Context(), c.host.Registry.Features(), object[*samples.Table](c.arg(1))
	if t.X() == nil || t.Labels() == nil {
		c.arg(1).reject("samples with features and labels")
	}
	known, kernel, ratings, err := t.PrepareKnown(ctx, catalog, c.arg(2).given() && c.arg(2).boolean())
	c.check(err)
	c.noteChain(known.Features)
	c.noteChain(known.Normalize)
	m, held, err := model.LearnNames(ctx, known, kernel, t.IsBurst())
	c.check(err)
	c.alsoReturn(c.record(fields{
		"ratings":   c.namingRatings(ratings),
		"data":      wrap(c.interpreter, known),
		"members":   c.numberList(append([]float64{}, held.Members...)),
		"misnamed":  c.textList(append([]string{}, linalg.Pick(known.Names(), held.Misnamed)...)),
		"strangers": c.numberList(append([]float64{}, held.Strangers...)),
	}))
	return c.newModel(m), nil
}

func (c *call) namingRatings(ratings []samples.NamingRating) lua.LValue {
	return listOf(c.interpreter, append([]samples.NamingRating{}, ratings...), func(r samples.NamingRating) lua.LValue {
		return c.record(fields{"chain": lua.LString(r.Chain), "error": lua.LNumber(r.Error), "chosen": lua.LBool(r.Chosen)})
	})
}
