package metrics

import (
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Table counts the samples of each class in each group.
type Table[Class comparable] struct {
	// Classes are in order of first appearance.
	Classes []Class
	// Groups ascend, so group 0 comes first if any sample was set aside.
	Groups []int
	// Counts has a row per class, which holds the columns of its groups.
	Counts  []map[int]int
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
			t.Counts = append(t.Counts, map[int]int{})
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
	first, columns := t.firstGroup(), slices.Repeat([]int{-1}, len(t.Counts))
	inClass, inGroup := t.sizes()
	// A count above all the others of its row and column together is in every best match.
	// That leaves little to search, even among many thousands of groups.
	var rows []int
	taken := make([]bool, len(t.Groups))
	for i, row := range t.Counts {
		for j, count := range row {
			if j >= first && 3*count > inClass[i]+inGroup[j] {
				columns[i], taken[j] = j, true
			}
		}
		if columns[i] < 0 {
			rows = append(rows, i)
		}
	}
	free := slices.DeleteFunc(linalg.Span(first, len(t.Groups)), func(j int) bool { return taken[j] })
	for r, c := range assign(len(rows), len(free), func(r, c int) int { return t.Counts[rows[r]][free[c]] }) {
		if c >= 0 {
			columns[rows[r]] = free[c]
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
	largest, right := make([]int, len(t.Groups)), 0
	for _, row := range t.Counts {
		for j, count := range row {
			largest[j] = max(largest[j], count)
		}
	}
	for _, count := range largest[t.firstGroup():] {
		right += count
	}
	return float64(right) / float64(t.Samples)
}

// Accuracy is [Table.Accuracy] of the samples' classes and groups.
func Accuracy[Class comparable](classes []Class, groups []int) (float64, error) {
	t, err := Confusion(classes, groups)
	if err != nil {
		return 0, err
	}
	return t.Accuracy(), nil
}
