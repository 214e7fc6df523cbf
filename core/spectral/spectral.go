// Package spectral groups samples by normalised spectral clustering (Ng, Jordan
// and Weiss 2002), and estimates how many groups there are. It only multiplies
// by the affinity, so it needs no n × n matrix.
package spectral

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/linalg"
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
	// neighbours are far. It ranks samples; it is not a probability.
	Confidence []float64
	// Spectrum holds the smallest eigenvalues of the normalised Laplacian,
	// ascending. Each well-separated group adds one near 0.
	Spectrum []float64
	// Candidates are the numbers of groups that Spectrum supports, best first.
	Candidates []Candidate
	// Doubtful tells that the best candidate has little evidence, or a close runner-up.
	Doubtful bool
	// Unclear tells that the samples show no groups, whatever their number.
	// Only an affinity whose [affinity.Info] has Closeness is judged.
	Unclear bool
}

// Cluster splits the samples of w into k groups. A k of 0 is estimated, up to 255.
func Cluster(ctx context.Context, w affinity.Operator, k int, settings Settings) (*Grouping, error) {
	included, err := inclusion(w.Size(), k, settings.Exclude)
	if err != nil {
		return nil, err
	}
	info := affinity.Describe(w)
	// The anchors' eigenvectors decide those of the other samples.
	anchors := connected(w, within(info.Anchors, included))
	switch {
	case len(anchors) == 0:
		return nil, errors.New("no sample is linked to another, so there are no groups: raise lambda, or exclude fewer samples")
	case k > len(anchors):
		return nil, core.Invalidf("cannot make %d groups of the %d samples that are linked to others: lower k", k, len(anchors))
	}
	anchored := affinity.Subset(w, anchors)
	top, err := spectrum(ctx, anchored, k)
	if err != nil {
		return nil, err
	}
	grouping := &Grouping{K: k, Spectrum: top.Values, Candidates: candidates(anchored, top)}
	grouping.Doubtful = isDoubtful(grouping.Candidates)
	if k == 0 {
		grouping.K = grouping.Candidates[0].K
	}

	split := func(k int) (*partition, error) {
		return kMeans(ctx, embedding(w, top.Vectors, k, anchors, included), k, settings.Seed)
	}
	var found *partition
	if info.Closeness != nil && k > 0 {
		found, err = withoutMisfits(k, grouping.Candidates, info.Closeness, split)
	}
	if found == nil && err == nil {
		found, err = split(grouping.K)
	}
	if err != nil {
		return nil, err
	}
	grouping.Groups = make([]int, w.Size())
	numbers, used := make([]int, grouping.K), 0
	for i, centre := range found.member {
		if numbers[centre] == 0 {
			used++
			numbers[centre] = used
		}
		grouping.Groups[found.samples[i]] = numbers[centre]
	}
	grouping.Confidence = confidence(w, grouping.Groups, grouping.K)
	if info.Closeness != nil {
		grouping.judgeBy(info.Closeness, found.samples)
	}
	return grouping, nil
}

// judgeBy takes into account how close the grouped samples are to their neighbours, which the
// weights of a graph hide: they are relative to each sample's best.
func (g *Grouping) judgeBy(closeness []float64, samples []int) {
	usual := linalg.Median(pick(closeness, samples))
	g.Unclear = isUnclear(g, usual)
	for _, sample := range samples {
		if relative := closeness[sample] / usual; relative < 1 {
			g.Confidence[sample] *= relative * relative
		}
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

// confidence compares where short random walks from each sample end: in its
// own group, or in the likeliest other.
func confidence(w affinity.Operator, groups []int, k int) []float64 {
	const steps = 2
	n := len(groups)
	ends, next := mat.NewDense(n, k, nil), mat.NewDense(n, k, nil)
	for i, group := range groups {
		if group > 0 {
			ends.Set(i, group-1, 1)
		}
	}
	for range steps {
		w.Mul(next, ends)
		ends, next = next, ends
		for i, group := range groups {
			if row := ends.RawRowView(i); group == 0 {
				clear(row)
			} else {
				normalize(row, 1)
			}
		}
	}
	margins := make([]float64, n)
	for i, group := range groups {
		var own, other float64
		for g, chance := range ends.RawRowView(i) {
			if g == group-1 {
				own = chance
			} else {
				other = max(other, chance)
			}
		}
		if own > other {
			margins[i] = 1 - other/own
		}
	}
	return margins
}
