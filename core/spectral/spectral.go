// Package spectral groups samples by normalised spectral clustering (Ng, Jordan
// and Weiss 2002), and estimates how many groups there are. It only multiplies
// by the affinity, so it needs no n × n matrix. In a neighbour graph, package
// hierarchy estimates the groups and judges them, and makes those that are too many.
package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Settings tune [Cluster].
type Settings struct {
	Seed uint64
	// Exclude, unless nil, flags the samples to leave out of every group.
	Exclude []bool
	// Level, unless 0, is the level to take in place of the chosen one, counting from 1.
	Level int
}

// Grouping is the outcome of [Cluster].
type Grouping struct {
	// K is the number of groups asked for or estimated.
	K int
	// Groups numbers each sample's group from 1, in order of first appearance.
	// It is 0 for a sample that was excluded or is linked to no other.
	Groups []int
	// Confidence is 1 for a sample linked only to its own group, and 0 for one
	// linked as strongly to another. In a graph it also falls if the group is unstable.
	Confidence []float64
	// Spectrum holds the smallest eigenvalues of the normalised Laplacian,
	// ascending. Each well-separated group adds one near 0.
	Spectrum []float64
	// Candidates are the numbers of groups that Spectrum supports, best first.
	Candidates []Candidate
	// Chance is the evidence that samples without groups may show. It is 0
	// unless the affinity is a neighbour graph.
	Chance float64
	// Doubtful tells that the groups are unstable or, without a neighbour graph,
	// that the best candidate has a close runner-up.
	Doubtful bool
	// Unclear tells that the groups are a guess.
	Unclear bool
}

// Cluster splits the samples of w into k groups. A k of 0 is estimated.
func Cluster(ctx context.Context, w affinity.Operator, k int, settings Settings) (*Grouping, error) {
	h, low, err := cluster(ctx, w, k, settings)
	if err == nil && low.Values == nil {
		low, err = lowSpectrum(ctx, low.w, min(h.Level().K, mostPairs))
	}
	if err != nil {
		return nil, err
	}
	return &Grouping{
		K: h.Level().K, Groups: h.Level().Groups, Confidence: h.Confidence, Spectrum: low.Values, Candidates: low.candidates(),
		Chance: chance(low.w), Doubtful: h.Trust != hierarchy.Clear, Unclear: h.Trust == hierarchy.Guess,
	}, nil
}

// Levels returns the groups of [Cluster] with the levels around them, of which there
// are none unless w is a neighbour graph. It takes no spectrum that it does not need.
func Levels(ctx context.Context, w affinity.Operator, k int, settings Settings) (*hierarchy.Hierarchy, error) {
	h, _, err := cluster(ctx, w, k, settings)
	return h, err
}

// ErrUnlinked is the error for an affinity without any weight between samples.
var ErrUnlinked = errors.New("no sample is linked to another, so there are no groups: raise lambda, or exclude fewer samples")

// cluster also returns the affinity of the samples that got a group, with its spectrum if that was taken.
func cluster(ctx context.Context, w affinity.Operator, k int, settings Settings) (h *hierarchy.Hierarchy, low spectrum, err error) {
	included, err := inclusion(w.Size(), k, settings.Exclude)
	if err != nil {
		return nil, low, err
	}
	kept := connected(w, included)
	switch {
	case len(kept) == 0:
		return nil, low, ErrUnlinked
	case k > len(kept):
		return nil, low, core.Invalidf("cannot make %d groups of the %d samples that are linked to others: lower k", k, len(kept))
	}
	low.w = affinity.Subset(w, kept)
	isGraph, given := affinity.GraphOf(low.w) != nil, hierarchy.Settings{K: k, Level: settings.Level, Seed: settings.Seed}
	if !isGraph || 0 < k && k <= mostPairs && len(kept) <= mostSamples {
		if low, err = lowSpectrum(ctx, low.w, k); err == nil {
			given.Groups, err = low.split(ctx, cmp.Or(k, low.candidates()[0].K), settings.Seed)
		}
		if err != nil {
			return nil, low, err
		}
	}
	if !isGraph {
		h = low.oneLevel(given.Groups)
	} else if h, err = hierarchy.Communities(ctx, low.w, given); err != nil {
		return nil, low, err
	}
	for l := range h.Levels {
		h.Levels[l].Groups = scattered(h.Levels[l].Groups, kept, w.Size())
	}
	h.Confidence = scattered(h.Confidence, kept, w.Size())
	return h, low, nil
}

func (s spectrum) oneLevel(groups []int) *hierarchy.Hierarchy {
	const closeCall = 0.8
	ranked := s.candidates()
	level := hierarchy.Level{Groups: groups, K: hierarchy.Renumber(groups), Evidence: ranked[0].Evidence}
	h := &hierarchy.Hierarchy{Levels: []hierarchy.Level{level}, Confidence: confidence(s.w, groups, level.K), Trust: hierarchy.Clear}
	if ranked[0].K != level.K || len(ranked) > 1 && ranked[1].Evidence > closeCall*ranked[0].Evidence {
		h.Trust = hierarchy.Doubtful
	}
	return h
}

// scattered returns n items, which are zero but at the given places.
func scattered[T any](items []T, places []int, n int) []T {
	all := make([]T, n)
	for k, i := range places {
		all[i] = items[k]
	}
	return all
}

// connected lists those of samples that have some weight towards the others.
func connected(w affinity.Operator, samples []int) []int {
	degrees := affinity.Degrees(affinity.Subset(w, samples))
	negligible := linalg.Epsilon * floats.Max(degrees)
	var linked []int
	for i, degree := range degrees {
		if degree > negligible {
			linked = append(linked, samples[i])
		}
	}
	return linked
}

// inclusion lists the samples that are not excluded, and checks k against them.
func inclusion(n, k int, exclude []bool) ([]int, error) {
	if exclude != nil && len(exclude) != n {
		return nil, fmt.Errorf("exclude has %d entries for %d samples: give one per sample", len(exclude), n)
	}
	var included []int
	for i := range n {
		if exclude == nil || !exclude[i] {
			included = append(included, i)
		}
	}
	switch {
	case len(included) == 0:
		return nil, errors.New("every sample is excluded, so there is nothing to group: raise the threshold")
	case k < 0 || k > len(included):
		return nil, core.Invalidf("cannot make %d groups of %d samples: choose k from 1 to %[2]d", k, len(included))
	}
	return included, nil
}
