package metrics

import "math"

// sum adds up a function of the table's counts, of its classes' sizes, and of its groups' sizes.
func (t *Table[Class]) sum(term func(count int) float64) (cells, classes, groups float64) {
	groupSizes := make([]int, len(t.Groups))
	for _, row := range t.Counts {
		classSize := 0
		for j, count := range row {
			cells += term(count)
			classSize += count
			groupSizes[j] += count
		}
		classes += term(classSize)
	}
	for _, size := range groupSizes {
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
