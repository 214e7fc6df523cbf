package bases

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Check tells why verdicts on n samples cannot be learned from, if they cannot.
func (v Verdicts) Check(n int) error {
	for _, length := range []int{len(v.Scores), len(v.Flagged), len(v.Groups)} {
		if length != 0 && length != n {
			return errors.New("scores, flags and groups must have an item for every sample")
		}
	}
	if len(v.Scores) != len(v.Flagged) || len(v.Scores)+len(v.Groups) == 0 {
		return errors.New("a model needs scores and flags, or groups, to learn from")
	}
	return nil
}

// training holds the fitted samples, a row each, and the ridges to try on them.
type training struct {
	samples          *mat.Dense
	energies, ridges []float64
}

func newTraining(x *mat.Dense) training {
	l := training{samples: linalg.Transposed(x)}
	l.energies = energiesOf(l.samples)
	energy := stat.Mean(l.energies, nil)
	l.ridges = floats.LogSpan(make([]float64, 15), 1e-1*energy, 1e-8*energy)
	return l
}

func (l training) basisOf(members []int) (Basis, error) {
	if len(members) == 0 {
		return Basis{}, nil
	}
	return learnBasis(linalg.SelectRows(l.samples, members))
}

// leftOutDistances returns the distances of all samples at each ridge.
func (l training) leftOutDistances(basis Basis, members []int) [][]float64 {
	projection := basis.project(l.samples, l.energies)
	byRidge := make([][]float64, len(l.ridges))
	for r, ridge := range l.ridges {
		byRidge[r] = projection.distances(ridge)
		for _, i := range members {
			byRidge[r][i] = leftOut(byRidge[r][i], l.energies[i], ridge, len(members))
		}
	}
	return byRidge
}

// LearnInliers returns the basis of the unflagged columns of x whose distances
// best repeat a fit's scores and flags, and those distances. Each is as if its
// sample had been left out, and so is comparable with a new sample's.
func LearnInliers(x *mat.Dense, fit Verdicts) (Basis, []float64, error) {
	l, inliers := newTraining(x), indicesOf(fit.Flagged, false)
	if len(inliers) == 0 {
		return Basis{}, nil, errors.New("every sample is flagged, which leaves none to model: raise the threshold")
	}
	basis, err := l.basisOf(inliers)
	if err != nil {
		return basis, nil, err
	}
	// With few flagged or none, the fit's highest scores stand in for them.
	suspect := fit.Flagged
	if n := len(fit.Scores); 20*(n-len(inliers)) < n {
		suspect = threshold.Above(fit.Scores, slices.Sorted(slices.Values(fit.Scores))[n-1-(n+19)/20])
	}
	byRidge := l.leftOutDistances(basis, inliers)
	best := middleOfBest(len(l.ridges), func(r int) float64 {
		auc, _ := metrics.AUC(suspect, byRidge[r]) // with equal scores every ridge ties at 0
		return auc
	})
	basis.Ridge = l.ridges[best]
	return basis, byRidge[best], nil
}

// LearnGroups returns the bases with which [Classify] best repeats the groups of
// the columns of x, each judged as if it had been left out, and what they find of those in a group.
func LearnGroups(ctx context.Context, x *mat.Dense, groups []int) ([]Basis, Nearest, error) {
	l := newTraining(x)
	if slices.Min(groups) < 0 || slices.Max(groups) < 1 || slices.Max(groups) > len(groups) {
		return nil, Nearest{}, errors.New("groups must count from 1, with 0 for a sample in none")
	}
	bases, found := make([]Basis, slices.Max(groups)), make([]Nearest, len(l.ridges))
	for r := range found {
		found[r] = newNearest(len(groups))
	}
	for g := range bases {
		members := indicesOf(groups, g+1)
		var err error
		if bases[g], err = l.basisOf(members); cmp.Or(ctx.Err(), err) != nil {
			return nil, Nearest{}, cmp.Or(ctx.Err(), err)
		}
		for r, distances := range l.leftOutDistances(bases[g], members) {
			found[r].add(g+1, distances)
		}
	}
	best := middleOfBest(len(l.ridges), func(r int) (agreeing float64) {
		for i, group := range groups {
			if found[r].Groups[i] == group {
				agreeing++
			}
		}
		return agreeing
	})
	for g := range bases {
		bases[g].Ridge = l.ridges[best]
		bases[g] = bases[g].pruned()
	}
	grouped := slices.DeleteFunc(linalg.Span(0, len(groups)), func(i int) bool { return groups[i] == 0 })
	all := found[best]
	return bases, Nearest{linalg.Pick(all.Groups, grouped), linalg.Pick(all.Best, grouped), linalg.Pick(all.Second, grouped)}, nil
}

// middleOfBest returns the i below n of highest quality. Of several it takes the
// middle one, which is the farthest from a worse one.
func middleOfBest(n int, quality func(i int) float64) int {
	qualities := make([]float64, n)
	for i := range qualities {
		qualities[i] = quality(i)
	}
	best := indicesOf(qualities, slices.Max(qualities))
	return best[len(best)/2]
}

func indicesOf[T comparable](items []T, wanted T) (indices []int) {
	for i, item := range items {
		if item == wanted {
			indices = append(indices, i)
		}
	}
	return indices
}
