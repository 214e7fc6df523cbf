package hierarchy

import (
	"context"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The rules by which a level of communities is chosen and judged.
const (
	// A level is clear if it has this stability, and holds over this ratio of resolutions.
	stable, lasting = 0.9, 3.9
	// Below this stability it is a guess, and stability no longer ranks levels.
	unstable = 0.7
	// Groups with this share of the weight inside are separate. Once a clear level is,
	// another needs a fair stability to be chosen.
	separate, fair = 0.995, 0.8
	// Samples whose median cosine with their nearest is higher may be one group.
	alike = 0.75
	// A sample is alone if that cosine is under this share of the median.
	alone = 1.0 / 3
)

// step is the ratio of one resolution to the next. Partitions count as the same
// if their entropies differ by less than sameEntropy.
const step, sameEntropy = math.Sqrt2, 0.05

// candidate is the partition at one resolution.
type candidate struct {
	groups []int32
	k      int
	// stability is the mean agreement with the partitions of halves of the samples.
	stability float64
	// inside is the share of the weight that lies within groups, and share a
	// group's mean share of all.
	inside, share, entropy float64
	// Partitions of about this entropy are found between these resolutions.
	lowest, highest float64
	halves          [][]int32
}

// evidence grows with the number of groups and with the range of resolutions over
// which they last. It falls with the weight between them, and with their instability.
// A resolution times a group's share is the cost of a cut that would split it.
func (c candidate) evidence() float64 {
	stability := max(c.stability, unstable)
	return c.entropy * math.Cbrt(c.share*(c.highest-c.lowest)) * math.Pow(c.inside, 4) * stability * stability
}

func (c candidate) isClear() bool {
	return c.k > 1 && c.stability >= stable && c.highest > lasting*c.lowest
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
	best := choose(all, whole)
	areAlike := linalg.Median(affinity.Describe(w).Closeness) > alike
	// Any cloud can be cut, but only at a cost, and not in the same places again.
	var firmest float64
	for _, c := range all {
		if 1 < c.k && c.k <= best.k {
			// Few samples are cut alike by chance.
			firmest = max(firmest, c.stability-2/float64(w.Size()))
		}
	}
	chosen := s.withoutBetween(best)
	switch {
	case settings.Groups != nil:
		chosen = s.rate(fromOne(settings.Groups), all)
	case settings.K > 0:
		chosen = s.rate(s.mergedTo(settings.K, all), all)
	case areAlike && (firmest < unstable || firmest < stable && best.inside < stable):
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
		return c.entropy > chosen.entropy+unlike && c.stability >= unstable && c.inside >= stable
	})
	switch {
	case chosen.k == 1 && !areAlike, chosen.k > 1 && chosen.stability < unstable:
		h.Trust = Guess
	case chosen.isClear() && w.Size() >= fewestClear && (settings.K > 0 || !splits && h.Rival == h.Chosen):
		h.Trust = Clear
	}
	s.discount(h.Confidence, chosen.groups)
	return h, nil
}

// choose returns the candidate with the most evidence, or whole if none has any.
func choose(all []candidate, whole candidate) candidate {
	// highest returns the one of the highest score, if that is above least.
	highest := func(best candidate, least float64, score func(candidate) (float64, bool)) candidate {
		for _, c := range all {
			if value, isEligible := score(c); isEligible && value > least {
				best, least = c, value
			}
		}
		return best
	}
	var least float64
	if slices.ContainsFunc(all, func(c candidate) bool { return c.isClear() && c.inside > separate }) {
		least = fair
	}
	best := highest(whole, 0, func(c candidate) (float64, bool) { return c.evidence(), c.stability >= least && c.inside > 0.5 })
	// In a close call the finer level is taken, since groups are easier to merge than to split.
	best = highest(best, stable*best.evidence(), func(c candidate) (float64, bool) {
		return c.evidence(), c.entropy > best.entropy+unlike && c.stability >= max(least, unstable)
	})
	// Partitions that differ in a few samples share their range, and the cleanest stands for them.
	return highest(best, 0, func(c candidate) (float64, bool) {
		return c.stability * math.Pow(c.inside, 4), c.k > 1 && math.Abs(c.entropy-best.entropy) < 2*sameEntropy
	})
}
