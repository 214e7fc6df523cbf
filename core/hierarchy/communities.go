package hierarchy

import (
	"context"
	"slices"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The rules by which a level of communities is chosen and judged.
const (
	// A level needs this stability to be clear. Below unstable it is a guess, and stability no longer ranks levels.
	stable, unstable = 0.9, 0.7
	// Samples whose median cosine with their nearest is higher may be one group. They are,
	// unless their best level keeps this much entropy, is stable, or has nearly all its weight inside.
	alike, manyGroups = 0.75, 1.2
	// A sample is alone if that cosine is under this share of the median.
	alone = 1.0 / 3
	// A finer level casts doubt on the chosen one unless it cuts this many times the weight.
	costly = 15
)

// candidate is the partition at one resolution.
type candidate struct {
	groups []int32
	k      int
	// stability is the mean agreement with the partitions of halves of the samples.
	stability float64
	// inside is the share of the weight that lies within groups.
	inside, entropy float64
	halves          [][]int32
}

// evidence grows with the number of groups, and falls with the weight between them and with their instability.
func (c candidate) evidence() float64 {
	return c.entropy * cube(c.inside*max(c.stability, unstable))
}

// Communities groups the samples of a neighbour graph by modularity, at every
// resolution. A sample's confidence is how well its group is found again in random
// halves of the samples. w must have an [affinity.GraphOf].
func Communities(ctx context.Context, w affinity.Operator, settings Settings) (*Hierarchy, error) {
	closeness := affinity.Describe(w).Closeness
	least, leaders := alone*linalg.Median(closeness), slices.Repeat([]int{ownGroup}, w.Size())
	kept := slices.DeleteFunc(linalg.Span(0, w.Size()), func(i int) bool { return closeness != nil && closeness[i] < least })
	if len(kept) == w.Size() || settings.K > 0 {
		return communities(ctx, w, settings)
	}
	h, err := communities(ctx, affinity.Subset(w, kept), settings)
	if err != nil {
		return nil, err
	}
	confidence := slices.Repeat([]float64{0.5}, w.Size())
	for k, i := range kept {
		leaders[i], confidence[i] = k, h.Confidence[k]
	}
	h.extend(leaders, confidence)
	return h, nil
}

func communities(ctx context.Context, w affinity.Operator, settings Settings) (*Hierarchy, error) {
	s := newSweep(affinity.GraphOf(w), settings.Seed)
	all, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	whole := s.rate(make([]int32, w.Size()), all)
	best := whole
	for _, c := range all {
		if c.k < w.Size() && c.inside > 0.5 && c.evidence() > best.evidence() {
			best = c
		}
	}
	areAlike, chosen := linalg.Median(affinity.Describe(w).Closeness) > alike, s.withoutBetween(best)
	switch {
	case settings.Groups != nil:
		chosen = s.rate(fromOne(settings.Groups), all)
	case settings.K > 0:
		chosen = s.rate(s.mergedTo(settings.K, all), all)
	case areAlike && best.entropy*cube(best.inside) < manyGroups && best.inside < surely && best.stability < stable:
		chosen = whole
	}
	h := nest(chosen, all)
	h.Evidence = chosen.entropy * cube(chosen.inside*chosen.stability)
	if l := settings.Level - 1; 0 <= l && l < len(h.Levels) && l != h.Chosen {
		chosen, h.Chosen, h.Rival = s.rate(fromOne(h.Levels[l].Groups), all), l, l
	}
	h.Confidence, h.Stability, h.Trust = s.agreement(chosen.groups, chosen.halves), chosen.stability, Doubtful
	// Groups that can be split fairly well may each be several.
	splits := slices.ContainsFunc(all, func(c candidate) bool {
		return c.entropy > chosen.entropy+unlike && c.stability >= unstable && c.inside >= stable && 1-c.inside < costly*(1-chosen.inside)
	})
	// Few samples fall into stable groups by chance, but hardly into perfect ones of four.
	isEnough := w.Size() >= fewestClear || w.Size() >= 4*chosen.k && chosen.stability*chosen.inside > 0.99
	switch {
	case chosen.k == 1 && !areAlike, chosen.k > 1 && chosen.stability < unstable:
		h.Trust = Guess
	case chosen.k > 1 && chosen.stability >= stable && isEnough && (settings.K > 0 || !splits && h.Rival == h.Chosen):
		h.Trust = Clear
	}
	s.discount(h.Confidence, chosen.groups)
	return h, nil
}
