package gallery

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// OfResults shows the rows of a results.csv, in groups if they have any.
func OfResults(results *result.Table) View {
	v := View{Samples: result.Samples{Table: results}}
	for _, name := range []string{samples.Cluster, samples.Predicted} {
		if slices.ContainsFunc(results.Column(name), func(c result.Cell) bool { return c.Kind() != result.EmptyKind }) {
			v.Groups = name
		}
	}
	return v
}

// Items describes the items of an album. Each list has one for each item.
type Items struct {
	Album
	Names, Notes []string
	Marked       []bool
}

func (items Items) row(i int, more ...result.Cell) []result.Cell {
	return append([]result.Cell{result.Text(cmp.Or(items.Names[i], strconv.Itoa(i+1))), result.Text(items.Notes[i])}, more...)
}

// InGroups shows the items in the order of their groups, without those set aside.
func (items Items) InGroups(groups []Group) View {
	v := View{Samples: result.Samples{Table: result.NewTable(samples.Name, samples.Note, samples.Cluster)}}
	var shown []int
	for _, group := range slices.DeleteFunc(slices.Clone(groups), Group.isAside) {
		if shown = append(shown, group.Members...); group.Name.Kind() != result.EmptyKind {
			v.Groups = samples.Cluster
		}
		for _, i := range group.Members {
			v.Table.Add(items.row(i, group.Name)...)
		}
	}
	v.Album, v.Marked = items.pick(shown), places(linalg.Pick(items.Marked, shown))
	return v
}

// Ranked shows the items with their scores. The marked ones are the known outliers.
// Both the threshold and flagged may be nil.
func (items Items) Ranked(labels []string, scores []float64, threshold *float64, flagged []bool) (View, error) {
	v := View{Samples: result.Samples{Table: result.NewTable(samples.Name, samples.Note, samples.Label, samples.Score, samples.Outlier)}, Album: items.Album}
	for i, score := range scores {
		if math.IsNaN(score) || math.IsInf(score, 0) {
			return v, fmt.Errorf("score %d is %v, and a ranking needs finite scores", i+1, score)
		}
		if v.Table.Add(items.row(i, result.Text(labels[i]), result.Number(score))...); flagged != nil {
			v.Table.Rows[i][4] = result.Bool(flagged[i])
		}
	}
	if threshold == nil {
		if threshold = new(math.Inf(1)); flagged != nil {
			threshold = new(math.Inf(-1))
		}
	}
	v.SetThreshold(*threshold, places(items.Marked))
	return v, nil
}

// SetThreshold gives the view a threshold that flags just what its column outlier
// does. So a row that the run kept raises it, and one flagged below it stays flagged.
// After corrections, one that was kept above it stays kept.
func (v *View) SetThreshold(at float64, known []int) {
	scores, flags, notes := v.numbers(samples.Score), v.Table.Column(samples.Outlier), v.Table.Column(samples.Note)
	low, high := finiteRange(scores)
	if low > high {
		return
	}
	// Only a finite threshold has a place on a slider.
	if math.IsInf(at, -1) {
		at = low - max(1, math.Abs(low))/100
	} else if !(at < math.Inf(1)) {
		at = high
	}
	checked := v.Table.Column(samples.Checked)
	for i, flag := range flags {
		if flag == result.Bool(false) && scores[i] > at && checked == nil {
			at = scores[i]
		}
	}
	v.Threshold = &result.Threshold{At: at, Known: known}
	for i, flag := range flags {
		isBlank := notes != nil && slices.Contains([]auto.Blank{auto.Flat, auto.NearlyBlank, auto.Saturated}, auto.Blank(notes[i].String()))
		if flag == result.Bool(true) && isBlank || flag == result.Bool(!(scores[i] > at)) {
			v.Threshold.Always = append(v.Threshold.Always, i)
		}
	}
}

// places returns the indices of the true flags.
func places(flags []bool) []int {
	return slices.DeleteFunc(linalg.Span(0, len(flags)), func(i int) bool { return !flags[i] })
}
