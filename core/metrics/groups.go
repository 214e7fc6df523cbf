package metrics

import (
	"fmt"
	"slices"
)

// Table counts the samples of each class in each group.
type Table[Class comparable] struct {
	// Classes are in order of first appearance.
	Classes []Class
	// Groups ascend, so group 0 comes first if any sample was set aside.
	Groups []int
	// Counts has a row per class and a column per group.
	Counts  [][]int
	Samples int
}

// Confusion tabulates the samples' classes against their groups.
func Confusion[Class comparable](classes []Class, groups []int) (*Table[Class], error) {
	if err := checkPaired(len(classes), len(groups)); err != nil {
		return nil, err
	}
	t := &Table[Class]{Groups: slices.Compact(slices.Sorted(slices.Values(groups))), Samples: len(groups)}
	if t.Groups[0] < 0 {
		return nil, fmt.Errorf("a sample is in group %d: groups count from 1, and 0 sets a sample aside", t.Groups[0])
	}
	rowOf := map[Class]int{}
	for sample, class := range classes {
		row, seen := rowOf[class]
		if !seen {
			row = len(t.Classes)
			rowOf[class] = row
			t.Classes = append(t.Classes, class)
			t.Counts = append(t.Counts, make([]int, len(t.Groups)))
		}
		column, _ := slices.BinarySearch(t.Groups, groups[sample])
		t.Counts[row][column]++
	}
	return t, nil
}

// firstGroup is the first column that holds a real group.
func (t *Table[Class]) firstGroup() int {
	if t.Groups[0] == 0 {
		return 1
	}
	return 0
}

// Match returns the column of Counts that the best one-to-one match gives to
// each class, or -1 if the groups ran out. Group 0 matches no class.
func (t *Table[Class]) Match() []int {
	first := t.firstGroup()
	weights := make([][]int, len(t.Counts))
	for i, row := range t.Counts {
		weights[i] = row[first:]
	}
	columns := Assign(weights)
	for i, column := range columns {
		if column >= 0 {
			columns[i] += first
		}
	}
	return columns
}

// Accuracy is the fraction of samples that [Table.Match] puts in the right group.
func (t *Table[Class]) Accuracy() float64 {
	right := 0
	for i, column := range t.Match() {
		if column >= 0 {
			right += t.Counts[i][column]
		}
	}
	return float64(right) / float64(t.Samples)
}

// MajorityAccuracy is the fraction of samples in the largest class of their
// group. Several groups may take one class, so it is never below Accuracy.
func (t *Table[Class]) MajorityAccuracy() float64 {
	right := 0
	for j := t.firstGroup(); j < len(t.Groups); j++ {
		largest := 0
		for _, row := range t.Counts {
			largest = max(largest, row[j])
		}
		right += largest
	}
	return float64(right) / float64(t.Samples)
}

// Accuracy is the fraction of samples in the right group under the best
// one-to-one match of groups to classes. A sample set aside counts as wrong.
func Accuracy[Class comparable](classes []Class, groups []int) (float64, error) {
	return score(classes, groups, (*Table[Class]).Accuracy)
}

// MajorityAccuracy gives each group its most common class, as Liu, Xu and Yan
// (2012) do. A sample set aside counts as wrong.
func MajorityAccuracy[Class comparable](classes []Class, groups []int) (float64, error) {
	return score(classes, groups, (*Table[Class]).MajorityAccuracy)
}

// NMI is the normalised mutual information, from 0 to 1: see [Table.NMI].
func NMI[Class comparable](classes []Class, groups []int) (float64, error) {
	return score(classes, groups, (*Table[Class]).NMI)
}

func score[Class comparable](classes []Class, groups []int, measure func(*Table[Class]) float64) (float64, error) {
	t, err := Confusion(classes, groups)
	if err != nil {
		return 0, err
	}
	return measure(t), nil
}
