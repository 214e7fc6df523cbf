package metrics

import (
	"maps"
	"math"
	"slices"
)

func (t *Table[Class]) sizes() (classes, groups []int) {
	classes, groups = make([]int, len(t.Counts)), make([]int, len(t.Groups))
	for i, row := range t.Counts {
		for j, count := range row {
			classes[i], groups[j] = classes[i]+count, groups[j]+count
		}
	}
	return classes, groups
}

// sum adds up a function of the table's counts, of its classes' sizes, and of its groups' sizes.
func (t *Table[Class]) sum(term func(count int) float64) (cells, classes, groups float64) {
	inClass, inGroup := t.sizes()
	for i, row := range t.Counts {
		for _, count := range slices.Sorted(maps.Values(row)) {
			cells += term(count)
		}
		classes += term(inClass[i])
	}
	for _, size := range inGroup {
		groups += term(size)
	}
	return cells, classes, groups
}

func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }

// bits is the term of an entropy for count of the samples.
func (t *Table[Class]) bits(count int) float64 {
	if count == 0 {
		return 0
	}
	p := float64(count) / float64(t.Samples)
	return -p * math.Log2(p)
}

// NMI is the mutual information of classes and groups over the mean of their
// entropies. Here and below, the samples set aside count as one more group.
func (t *Table[Class]) NMI() float64 {
	if len(t.Classes) == 1 && len(t.Groups) == 1 {
		return 1
	}
	joint, classes, groups := t.sum(t.bits)
	return min(1, max(0, 2*(classes+groups-joint)/(classes+groups)))
}

// Variation is the variation of information (Meilă 2007), in bits: 0 for a perfect match.
func (t *Table[Class]) Variation() float64 {
	joint, classes, groups := t.sum(t.bits)
	return max(0, 2*joint-classes-groups)
}

// RandIndex is the share of the pairs of samples that classes and groups both
// keep together or both keep apart (Rand 1971).
func (t *Table[Class]) RandIndex() float64 {
	inBoth, inClass, inGroup := t.sum(pairs)
	return 1 - (inClass+inGroup-2*inBoth)/max(1, pairs(t.Samples))
}

// PairF1 is the F-measure over the pairs of samples that share a class or a group. In
// it, each sample that was set aside is alone. It suits groups of very different sizes.
func (t *Table[Class]) PairF1() float64 {
	inBoth, inClass, inGroup := t.sum(pairs)
	if _, sizes := t.sizes(); t.firstGroup() > 0 {
		inGroup -= pairs(sizes[0])
		for _, row := range t.Counts {
			inBoth -= pairs(row[0])
		}
	}
	if inClass+inGroup == 0 {
		return 1
	}
	return 2 * inBoth / (inClass + inGroup)
}

// ARI is the Rand index adjusted for chance (Hubert and Arabie 1985): 1 for a
// perfect match, and near 0 for random groups.
func (t *Table[Class]) ARI() float64 {
	inBoth, inClass, inGroup := t.sum(pairs)
	if inBoth == max(inClass, inGroup) {
		return 1
	}
	expected := inClass * inGroup / pairs(t.Samples)
	return (inBoth - expected) / ((inClass+inGroup)/2 - expected)
}
