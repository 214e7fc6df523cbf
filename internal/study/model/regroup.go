package model

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/core/spectral"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Graph is the affinity that a run cut into groups, between the samples at Places.
type Graph struct {
	affinity.Operator
	Places []int
}

// unnamed matches the label of a group that the reader has not named.
var unnamed = regexp.MustCompile(`^Group \d+$`)

// usualLabels returns the label that most unchecked members of each group have in the corrections, where there is one.
func usualLabels[Group comparable](groups []Group, rows []dataset.Correction) map[Group]string {
	type pair struct {
		group Group
		label string
	}
	sizes, counts, usual := map[Group]int{}, map[pair]int{}, map[Group]string{}
	for k, group := range groups {
		if row := rows[k]; !row.Bad && !row.Checked {
			sizes[group]++
			counts[pair{group, row.Label}]++
		}
	}
	for p, count := range counts {
		if p.label != "" && 2*count > sizes[p.group] {
			usual[p.group] = p.label
		}
	}
	return usual
}

// number gives each label of the corrections the run's group that it is usual in, or else a new one.
func (c *Corrections) number(groups []int, rows []dataset.Correction) {
	usual, count := usualLabels(groups, rows), slices.Max(groups)
	c.numbers = map[string]int{"": 0}
	for group := count; group > 0; group-- {
		if label, found := usual[group]; found {
			c.numbers[label] = group
		}
	}
	for group := 1; group <= count; group++ {
		if label := fmt.Sprint("Group ", group); usual[group] == label || usual[group] == "" && c.numbers[label] == 0 {
			c.numbers[label] = group
		}
	}
	for _, row := range rows {
		if _, known := c.numbers[row.Label]; !known && holdsGroup(row) {
			count++
			c.numbers[row.Label] = count
		}
	}
}

// holdsGroup tells whether a row decides its sample's group: it is checked, or in a group that the reader has named.
func holdsGroup(row dataset.Correction) bool {
	return !row.Bad && row.Label != "" && (row.Checked || !unnamed.MatchString(row.Label))
}

// follow is [spectral.Follow] for all the samples. One that repeats another moves with it.
// Islands have no graph, and none follows there.
func (g *Graph) follow(groups, wanted, originals []int) []int {
	ofOriginals := slices.Clone(wanted)
	for k, original := range originals {
		ofOriginals[original] = cmp.Or(ofOriginals[original], wanted[k])
	}
	moved := slices.Clone(groups)
	if g != nil {
		for node, group := range spectral.Follow(g.Operator, linalg.Pick(groups, g.Places), linalg.Pick(ofOriginals, g.Places)) {
			moved[g.Places[node]] = group
		}
	}
	followed := slices.Clone(groups)
	for k, original := range originals {
		if groups[k] > 0 && groups[k] == groups[original] {
			followed[k] = moved[original]
		}
		followed[k] = cmp.Or(wanted[k], followed[k])
	}
	return followed
}

// regroup moves the checked samples and those that follow them, and gives the model
// the new groups. The samples have their new flags, and were flagged as before says.
func (c *Corrections) regroup(ctx context.Context, catalog features.Catalog, m *Model, t *samples.Table, before []bool, graph *Graph) (_ *samples.Table, err error) {
	found, flagged, rows := t.Verdicts().Groups, flags(t), c.rows(t)
	c.number(found, rows)
	groups, wanted := slices.Clone(found), make([]int, len(found))
	for k, row := range rows {
		switch {
		case flagged[k]:
			groups[k] = 0
		case holdsGroup(row) && row.Checked:
			wanted[k] = c.numbers[row.Label]
		case holdsGroup(row):
			groups[k] = c.numbers[row.Label]
		}
	}
	groups = graph.follow(groups, wanted, t.OriginalPlaces())
	moved := slices.Clone(groups)

	// A group that has lost all its members leaves no gap in the numbers.
	kept := slices.Compact(slices.Sorted(slices.Values(append([]int{0}, groups...))))
	c.GroupNames = make([]string, len(kept))
	for k, group := range groups {
		groups[k], _ = slices.BinarySearch(kept, group)
	}
	for label, group := range c.numbers {
		if number, isKept := slices.BinarySearch(kept, group); !isKept {
			delete(c.numbers, label)
		} else if c.numbers[label] = number; !unnamed.MatchString(label) {
			c.GroupNames[number] = label
		}
	}
	if m.Groups, err = learnGroups(ctx, t.WithVerdicts(bases.Verdicts{Groups: groups}), m.Steps); err != nil {
		return nil, err
	}

	// The new model places a sample that is no longer flagged, and gives a confidence where the run's no longer holds.
	placed, err := m.Groups.apply(ctx, catalog, t)
	if err != nil {
		return nil, err
	}
	confidence, own := placed.Column(samples.Confidence), c.Checked
	for k, group := range placed.Verdicts().Groups {
		switch {
		case groups[k] == 0 && before[k]:
			groups[k] = group
		case moved[k] == found[k]:
			confidence[k] = result.Cell{}
		case group != groups[k]:
			confidence[k] = result.Number(0)
		}
		if rows[k].Checked {
			own[0].Group, own = groups[k], own[1:]
		}
	}
	return t.WithVerdicts(bases.Verdicts{Groups: groups}).With(map[string][]result.Cell{samples.Confidence: confidence}, nil), err
}

// name gives the checked samples their groups or names, and the groups theirs.
func (c *Corrections) name(t *samples.Table, near []*checked) *samples.Table {
	columns, groups, flagged := map[string][]result.Cell{}, t.Verdicts().Groups, flags(t)
	set := func(column string, k int, cell result.Cell) {
		if columns[column] == nil {
			columns[column] = make([]result.Cell, t.Len())
		}
		columns[column][k] = cell
	}
	hasNames := t.Column(samples.Predicted) != nil
	for k, row := range c.rows(t) {
		isPlaced := row.Checked && holdsGroup(row)
		if isPlaced && (hasNames || groups != nil) {
			if set(samples.Confidence, k, result.Number(1)); hasNames {
				set(samples.Predicted, k, result.Text(row.Label))
			}
		}
		if groups == nil {
			continue
		}
		if near[k] != nil {
			groups[k] = cmp.Or(near[k].Group, groups[k])
		}
		if isPlaced {
			groups[k] = cmp.Or(c.numbers[row.Label], groups[k])
		}
		if flagged[k] {
			groups[k] = 0
		}
		set(samples.GroupName, k, result.Text(c.GroupNames[groups[k]]))
	}
	return t.WithVerdicts(bases.Verdicts{Groups: groups}).With(columns, nil)
}

// corrected returns the names as the corrections change them, with the checked samples among the known ones.
func (n *Names) corrected(ctx context.Context, t *samples.Table, rows []dataset.Correction) (*Names, error) {
	verdicts, predicted := n.Classify(t.X()), make([]int, t.Len())
	for k, v := range verdicts {
		predicted[k] = v.Name
	}
	names, inUse := slices.Clone(n.Names), map[string]bool{}
	for _, row := range rows {
		inUse[row.Label] = true
	}
	for name, label := range usualLabels(predicted, rows) {
		if !inUse[names[name]] {
			names[name] = label
		}
	}
	labels, known := linalg.Pick(names, n.NameOf), mat.DenseCopyOf(linalg.Dense(n.Known.Matrix))
	linalg.EachRow(known, func(_ int, row []float64) { floats.AddScaledTo(row, n.Mean, n.Spread, row) })
	values := known.RawMatrix().Data
	for k, row := range rows {
		switch {
		case !row.Checked || !holdsGroup(row):
		case verdicts[k].Score == 0:
			labels[verdicts[k].Nearest] = row.Label
		default:
			labels, values = append(labels, row.Label), append(values, mat.Col(nil, k, t.X())...)
		}
	}
	classifier, _, err := naming.Learn(ctx, linalg.Transposed(mat.NewDense(len(labels), len(n.Mean), values)), labels, n.Kernel)
	if err != nil {
		return nil, err
	}
	return &Names{*classifier}, nil
}
