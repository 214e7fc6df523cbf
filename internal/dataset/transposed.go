package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

// assignTransposed takes the columns of numbers for the samples, and finds the
// column that names the features and the row of labels.
func (t *tableSource) assignTransposed() error {
	if t.label != nil {
		return param.Usagef("with --samples columns, a column cannot hold the labels: give them as a file")
	}
	// A heading in Drop leaves out that column. The rest of Drop names features.
	t.options.Drop = strings.Join(slices.DeleteFunc(splitList(t.options.Drop), func(choice string) bool {
		i := slices.IndexFunc(t.columns, func(c *column) bool { return strings.EqualFold(c.name, choice) })
		if i >= 0 {
			t.columns[i].dropped = true
		}
		return i >= 0
	}), ",")
	isSample := func(c *column) bool { return c.isNumeric() && !t.isID(c) }
	if t.features = filter(t.columns, func(c *column) bool { return isSample(c) && !c.dropped }); len(t.features) == 0 {
		return t.errNoNumbers()
	}
	if names := filter(t.columns, func(c *column) bool { return !isSample(c) && !c.isEmpty() }); len(names) > 0 {
		t.id = names[0]
	}
	if i := slices.IndexFunc(t.reader.Head, func(row sheet.Row) bool { return !t.skips(row) && isStrictLabelName(row.Cells[0]) }); i >= 0 {
		t.labelRow = t.reader.Head[i]
	}
	return nil
}

// transposedSet makes a sample of each column of a table that was read by rows.
func (t *tableSource) transposedSet(rows *Set) (*Set, error) {
	set := t.newSet(nil)
	set.Notes = append(set.Notes, "a sample is a column")
	labelled := t.options.Labels == "" && t.labelRow.Cells != nil
	if labelled {
		set.Notes = append(set.Notes, fmt.Sprintf("labels from row %d", t.labelRow.Line))
	}
	for _, c := range t.features {
		if t.header.Cells != nil {
			set.Names = append(set.Names, c.name)
		}
		if labelled {
			set.Labels = append(set.Labels, normalizeLabel(cell(t.labelRow, c.index)))
		}
	}
	_, d := rows.X.Dims()
	features, err := selectFeatures(d, rows.Names, t.options)
	if err != nil {
		return nil, err
	}
	set.X, set.columns = selectRows(linalg.Transposed(rows.X), features), features
	if rows.Names != nil {
		set.Features = keysOf(features)
	}
	return set, nil
}
