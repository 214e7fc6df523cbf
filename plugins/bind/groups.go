package bind

import (
	"fmt"
	"math"
	"reflect"
	"strconv"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/spectral"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

// weights is the Lua class Affinity, which needs one Go type for all operators.
type weights struct{ operator affinity.Operator }

func groupSubject() subject {
	return subject{
		title:   "Groups and outliers",
		classes: []class{{"Affinity", "Symmetric weights between samples, held without an n × n matrix.", reflect.TypeFor[*weights]()}},
		bindings: []binding{{
			name:    "Fit:affinity",
			help:    "Turns the coefficients into weights between the samples.",
			args:    []slot{{"name?", "string", `"neighbours" (the default), "angular", "abs" or a plugin's, with any options: "neighbours:count=5"`}},
			returns: []slot{{"affinity", "Affinity", ""}},
			run:     buildAffinity,
		}, {
			name:    "Affinity.size",
			help:    "The number of samples.",
			returns: []slot{{"size", "integer", ""}},
			run: func(c *call) (lua.LValue, error) {
				return lua.LNumber(self[*weights](c).operator.Size()), nil
			},
		}, {
			name:    "Affinity.neighbours",
			help:    "How many neighbours each sample chose, or nil if this is not a neighbour graph.",
			returns: []slot{{"count?", "integer", ""}},
			run: func(c *call) (lua.LValue, error) {
				return countOrNil(affinity.Describe(self[*weights](c).operator).Neighbours), nil
			},
		}, {
			name:    "Affinity.landmarks",
			help:    "Through how many landmarks the samples are linked, or nil if every pair was weighed.",
			returns: []slot{{"count?", "integer", ""}},
			run: func(c *call) (lua.LValue, error) {
				return countOrNil(affinity.Describe(self[*weights](c).operator).Landmarks), nil
			},
		}, {
			name:    "Affinity:matrix",
			help:    "Writes all n × n weights out.",
			returns: []slot{{"W", "Matrix", ""}},
			run:     affinityMatrix,
		}, {
			name: "lab.spectral",
			help: "Groups the samples by normalised spectral clustering. A neighbour graph gets the groups of lab.groups.communities.",
			args: []slot{
				{"affinity", "Affinity|Matrix", "a matrix must be square and not negative"},
				{"k?", "integer", "the number of groups; nil estimates it"},
			},
			options:       param.Specs{{Name: "seed", Type: param.Integer, Min: new(0.0), Help: "seeds k-means; unset, the run's seed"}},
			objectOptions: []slot{{"exclude?", "boolean[]", "true for the samples to leave out"}},
			returns: []slot{
				{"groups", "integer[]", "from 1 in order of first appearance; 0 where excluded or linked to no other sample"},
				{"details", "{ k: integer, confidence: number[], spectrum: number[], candidates: { k: integer, gap: number, evidence: number }[], chance: number, doubtful: boolean, unclear: boolean }",
					"spectrum is the Laplacian's lowest eigenvalues, and candidates the best numbers of groups; chance is the evidence that samples without groups may show; doubtful tells that the groups are unstable or have a close runner-up, and unclear that there are no groups"},
			},
			run: clusterSpectrally,
		}, {
			name: "lab.threshold",
			help: "Flags the scores that are too high.",
			args: []slot{
				{"scores", "number[]", ""},
				{"rule?", "number|string", `a fixed cut, "auto" (the default), "otsu", "top:fraction=0.1", "support" or a plugin's`},
			},
			objectOptions: []slot{{"data?", "Matrix", `the matrix that was fitted, which "support" needs`}},
			returns: []slot{
				{"flagged", "boolean[]", "true where the score exceeds the cut"},
				{"cut", "number", `for "support", as a share of each sample's length`},
			},
			run: applyThreshold,
		}},
	}
}

func countOrNil(count int) lua.LValue {
	if count == 0 {
		return lua.LNil
	}
	return lua.LNumber(count)
}

// affinity takes an Affinity, or a matrix of weights.
func (v value) affinity() affinity.Operator {
	m, isMatrix := holding[*mat.Dense](v)
	if !isMatrix {
		return object[*weights](v).operator
	}
	w, err := affinity.FromMatrix(m)
	v.call.check(err)
	return w
}

func (v value) textOr(fallback string) string {
	if v.given() {
		return v.text()
	}
	return fallback
}

func buildAffinity(c *call) (lua.LValue, error) {
	fit := self[*core.Fit](c)
	kind, options := choose(c, &c.host.Registry.Affinities, c.arg(1).textOr("neighbours"), nil)
	if fit.Coefficients == nil {
		_, err := fit.Z()
		return nil, err
	}
	w, err := kind.Build(c.L.Context(), fit, options)
	return wrap(c.interpreter, &weights{w}), err
}

func affinityMatrix(c *call) (lua.LValue, error) {
	w := self[*weights](c).operator
	n := w.Size()
	c.check(memory.Check(8*float64(n)*float64(n), "the affinity as a matrix", "pass the Affinity itself to lab.spectral"))
	all := linalg.Span(0, n)
	return wrap(c.interpreter, w.Block(all, all)), nil
}

func clusterSpectrally(c *call) (lua.LValue, error) {
	k, settings := 0, spectral.Settings{Seed: c.host.Seed, Exclude: optional(c.option("exclude"), value.booleans)}
	if c.arg(2).given() {
		if k = c.arg(2).integer(); k < 1 {
			c.arg(2).reject("at least 1, or nil to estimate it")
		}
	}
	if c.options.Has("seed") {
		settings.Seed = uint64(c.options.Int("seed"))
	}
	found, err := spectral.Cluster(c.L.Context(), c.arg(1).affinity(), k, settings)
	c.check(err)
	c.alsoReturn(c.record(fields{
		"k":          lua.LNumber(found.K),
		"confidence": c.numberList(found.Confidence),
		"spectrum":   c.numberList(found.Spectrum),
		"chance":     lua.LNumber(found.Chance),
		"doubtful":   lua.LBool(found.Doubtful),
		"unclear":    lua.LBool(found.Unclear),
		"candidates": listOf(c.interpreter, found.Candidates, func(candidate spectral.Candidate) lua.LValue {
			return c.record(fields{"k": lua.LNumber(candidate.K), "gap": lua.LNumber(candidate.Gap), "evidence": lua.LNumber(candidate.Evidence)})
		}),
	}))
	return c.integerList(found.Groups), nil
}

func applyThreshold(c *call) (lua.LValue, error) {
	scores, text := c.arg(1).finiteScores(), c.arg(2).textOr("auto")
	cut, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(cut) || math.IsInf(cut, 0) {
		rule, options := choose(c, &c.host.Registry.Thresholds, text, nil)
		if rule.Relative {
			data := c.option("data").matrix()
			if _, n := data.Dims(); n != len(scores) {
				return nil, fmt.Errorf("lab.threshold: data has %d samples for %d scores: give the matrix that was fitted", n, len(scores))
			}
			scores = threshold.Relative(scores, data)
		}
		cut, err = rule.Cut(c.L.Context(), scores, options)
	}
	c.alsoReturn(lua.LNumber(cut))
	return c.booleanList(threshold.Above(scores, cut)), err
}
