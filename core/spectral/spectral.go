// Package spectral groups samples by normalised spectral clustering (Ng, Jordan
// and Weiss 2002), and estimates how many groups there are. It only multiplies
// by the affinity, so it needs no n × n matrix.
package spectral

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Settings tune [Cluster].
type Settings struct {
	Seed uint64
	// Exclude, unless nil, flags the samples to leave out of every group.
	Exclude []bool
}

// Grouping is the outcome of [Cluster].
type Grouping struct {
	// K is the number of groups asked for or estimated.
	K int
	// Groups numbers each sample's group from 1, in order of first appearance.
	// It is 0 for a sample that was excluded or is linked to no other.
	Groups []int
	// Confidence is 1 for a sample linked only to its own group, and 0 for one
	// linked as strongly to another. In a graph it also falls for a sample whose
	// neighbours are far, and for all if the groups are unclear.
	Confidence []float64
	// Spectrum holds the smallest eigenvalues of the normalised Laplacian,
	// ascending. Each well-separated group adds one near 0.
	Spectrum []float64
	// Candidates are the numbers of groups that Spectrum supports, best first.
	Candidates []Candidate
	// Chance is the evidence that samples without groups may show. It is 0
	// unless the affinity is a neighbour graph.
	Chance float64
	// Doubtful tells that the best candidate has little evidence, or a close runner-up.
	// For an estimate of one group, it tells that the samples are unlike, or too few to show small groups.
	Doubtful bool
	// Unclear tells that the samples neither show groups, whatever their number,
	// nor were left as one group of like samples.
	Unclear bool
}

// Cluster splits the samples of w into k groups. A k of 0 is estimated, from 1
// to half the samples.
func Cluster(ctx context.Context, w affinity.Operator, k int, settings Settings) (*Grouping, error) {
	included, err := inclusion(w.Size(), k, settings.Exclude)
	if err != nil {
		return nil, err
	}
	anchors, low, err := anchorSpectrum(ctx, w, k, included)
	if err != nil {
		return nil, err
	}
	g := judge(low, k)
	groups, err := low.split(ctx, g.K, settings.Seed)
	if err != nil {
		return nil, err
	}
	g.Groups = make([]int, w.Size())
	for i, sample := range anchors {
		g.Groups[sample] = groups[i]
	}
	if len(anchors) < len(included) {
		votes := walk(w, g.Groups, g.K, 1)
		for _, sample := range included {
			g.Groups[sample] = cmp.Or(g.Groups[sample], votes[sample].other)
		}
	}
	renumber(g.Groups)
	g.setConfidence(w)
	return g, nil
}

// Estimate returns what [Cluster] does without k, less the Groups and their Confidence.
func Estimate(ctx context.Context, w affinity.Operator) (*Grouping, error) {
	_, low, err := anchorSpectrum(ctx, w, 0, linalg.Span(0, w.Size()))
	if err != nil {
		return nil, err
	}
	return judge(low, 0), nil
}

// anchorSpectrum returns the included samples that are anchors and linked to
// others, and their spectrum. Any other sample follows its neighbours.
func anchorSpectrum(ctx context.Context, w affinity.Operator, k int, included []int) ([]int, *spectrum, error) {
	anchors := connected(w, within(affinity.Describe(w).Anchors, included))
	switch {
	case len(anchors) == 0:
		return nil, nil, errors.New("no sample is linked to another, so there are no groups: raise lambda, or exclude fewer samples")
	case k > len(anchors):
		return nil, nil, core.Invalidf("cannot make %d groups of the %d samples that are linked to others: lower k", k, len(anchors))
	}
	low, err := lowSpectrum(ctx, affinity.Subset(w, anchors), k)
	return anchors, low, err
}

// judge decides on the number of groups, unless k is given, and on whether they are clear.
func judge(s *spectrum, k int) *Grouping {
	ranked := s.candidates()
	best := ranked[0]
	g := &Grouping{K: cmp.Or(k, best.K), Spectrum: s.values, Candidates: ranked}
	if count := affinity.Describe(s.w).Neighbours; count > 0 {
		g.Chance = max(rules.faint, rules.noise/math.Sqrt(float64(s.w.Size())*math.Sqrt(float64(count))))
	}
	g.Doubtful = best.Evidence < rules.clear*g.Chance || len(ranked) > 1 && ranked[1].Evidence > rules.closeCall*best.Evidence
	if best.Evidence >= g.Chance {
		return g
	}
	// Groups that overlap leave no gap, but they do leave cheap cuts.
	overlapping := best.K > 1 && s.values[1] < rules.cheapCut
	alike := linalg.Median(affinity.Describe(s.w).Closeness) > rules.alike
	if k == 0 && !overlapping && (alike || best.Evidence < rules.guess*g.Chance) {
		g.K, g.Doubtful = 1, !alike || g.Chance > rules.coarse
	}
	g.Unclear = g.K > 1 || !alike
	return g
}

// within returns those of samples that the ascending list holds, or all of
// them if it is nil.
func within(list, samples []int) []int {
	if list == nil {
		return samples
	}
	return slices.DeleteFunc(slices.Clone(samples), func(i int) bool {
		_, found := slices.BinarySearch(list, i)
		return !found
	})
}

// connected lists those of samples that have some weight towards the others.
func connected(w affinity.Operator, samples []int) []int {
	if len(samples) == 0 {
		return nil
	}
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

// renumber numbers the groups in order of first appearance, and leaves 0 as it is.
func renumber(groups []int) {
	numbers := map[int]int{0: 0}
	for i, group := range groups {
		if _, seen := numbers[group]; !seen {
			numbers[group] = len(numbers)
		}
		groups[i] = numbers[group]
	}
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
