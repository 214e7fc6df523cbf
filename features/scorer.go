package features

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/param"
)

// Scorer learns what is usual among columns, and scores others: what --scorer
// chooses. A column describes a sample or, in a search for defects, a patch.
type Scorer struct {
	Name, Summary string
	Params        param.Specs
	// Learn finds what Score needs to know of the usual columns; nil learns nothing.
	Learn func(ctx context.Context, x *mat.Dense, p param.Values) (Arrays, error)
	// Score gives each column, on its own, a number from 0 that is high if it is odd.
	Score func(ctx context.Context, x *mat.Dense, p param.Values, learned Arrays) ([]float64, error)
}

// LearnedScorer is a scorer's name and options, with what it has learned.
type LearnedScorer struct {
	Name    string       `json:"name"`
	Options param.Values `json:"options,omitempty"`
	Arrays  Arrays       `json:"arrays,omitempty"`
}

func (c Catalog) scorer(name string) (Scorer, error) {
	var names []string
	for _, scorer := range c.Scorers {
		if names = append(names, scorer.Name); scorer.Name == name {
			return scorer, nil
		}
	}
	return Scorer{}, param.Unknown("scorer", name, names)
}

// LearnScorer has the chosen scorer, whose options are resolved, learn from the columns of x.
func (c Catalog) LearnScorer(ctx context.Context, choice param.Choice, x *mat.Dense) (*LearnedScorer, error) {
	learned := &LearnedScorer{Name: choice.Name, Options: choice.Options}
	scorer, err := c.scorer(choice.Name)
	if err == nil && scorer.Learn != nil {
		learned.Arrays, err = scorer.Learn(ctx, x, choice.Options)
	}
	return learned, err
}

// Score scores the columns of x.
func (c Catalog) Score(ctx context.Context, learned *LearnedScorer, x *mat.Dense) ([]float64, error) {
	scorer, err := c.scorer(learned.Name)
	if err != nil {
		return nil, err
	}
	scores, err := scorer.Score(ctx, x, learned.Options, learned.Arrays)
	isInvalid := func(score float64) bool { return !(0 <= score && score <= math.MaxFloat64) }
	if n := x.RawMatrix().Cols; err == nil && (len(scores) != n || slices.ContainsFunc(scores, isInvalid)) {
		err = fmt.Errorf("scorer %s must give each of the %d columns a finite score of at least 0", scorer.Name, n)
	}
	return scores, err
}
