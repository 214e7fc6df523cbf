// Package samples holds the table that every step of a run works on: a row for
// each input, with its features and its results. A step returns a new table,
// which also holds what the step learned.
package samples

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// Table has a row for each input. Its samples are the rows that can be read, or
// a [Table.Subset] of those, and every list that it takes or gives has an item
// for each of its samples. Methods never change a table.
type Table struct {
	Learned
	// Shape is the width and height of a column that is a picture, or zero.
	Shape image.Point
	// DrawnFrom is the number of inputs before [Table.Take], or 0.
	DrawnFrom int
	// ScoredBy is the model that gave the scores, or nil.
	ScoredBy interface{ Threshold() float64 }
	// Grouping tells a model how the groups were found.
	Grouping Grouping

	rows    []row
	results map[string][]result.Cell // a cell for each row
	// samples and readable are ascending indices of rows.
	samples, readable []int
	// The input is pictures, with an entry for each row; a matrix, with a column
	// for each readable row; or both.
	pictures *features.Set
	matrix   *mat.Dense
	// x has a column for each readable row, and subsetX one for each sample.
	x       *mat.Dense
	subsetX func() *mat.Dense
	// unprepared is x as it was before [Table.Prepare].
	unprepared *mat.Dense
	prepared   bool
	// images has an item for each row, once steps with Patches have decoded them.
	images []*features.Image
	notes  []string
}

// Grouping is what a model keeps of a [hierarchy.Hierarchy]. It is zero for a script's own groups.
type Grouping struct {
	Trust     hierarchy.Trust `json:"trust,omitempty"`
	Stability float64         `json:"stability,omitempty"`
	Reach     float64         `json:"reach,omitempty"`
	// Unscaled tells that the groups are of the features before they were normalised.
	Unscaled bool `json:"unscaled,omitempty"`
	// SetAside tells that a sample like no other is in no group.
	SetAside bool `json:"set_aside,omitempty"`
}

type row struct {
	name, label string
	// position is the row's index in the whole input.
	position int
	// skipped is why the row cannot be read.
	skipped string
	blank   auto.Blank
	finding checks.Finding
	// original is the row that this one repeats, or its own index.
	original int
}

// OfPictures makes a table of a set, which it does not decode. The channel is
// the one that the set reads, or 0.
func OfPictures(set *features.Set, channel int) *Table {
	t := &Table{Learned: Learned{FromPictures: true, Channel: channel, Sketched: set.KeepSketches}, pictures: set, rows: make([]row, len(set.Entries))}
	t.Join, t.Objects = set.Reading()
	for i := range set.Entries {
		entry := &set.Entries[i]
		t.rows[i] = row{name: entry.Name, label: entry.Label, position: i, original: i}
	}
	return t.refreshed()
}

// OfMatrix makes a table of a matrix's columns. Its Names may be nil.
func OfMatrix(set *dataset.Set) *Table {
	t := &Table{Learned: Learned{Columns: set.Features, Length: set.X.RawMatrix().Rows}, matrix: set.X, x: set.X, notes: set.Notes, rows: make([]row, set.X.RawMatrix().Cols)}
	for i := range t.rows {
		t.rows[i] = row{name: strconv.Itoa(i + 1), position: i, original: i}
	}
	for i, name := range set.Names {
		t.rows[i].name = name
	}
	for i, label := range set.Labels {
		t.rows[i].label = label
	}
	return t.refreshed()
}

// refreshed makes every row that has not failed to decode a sample.
func (t Table) refreshed() *Table {
	t.rows, t.readable, t.subsetX = slices.Clone(t.rows), nil, nil
	var decodable []int
	if t.pictures != nil {
		decodable = t.pictures.Readable()
	}
	for i := range t.rows {
		if _, found := slices.BinarySearch(decodable, i); t.pictures != nil && !found {
			t.rows[i].skipped = t.pictures.Entries[i].Skipped
		}
		if t.rows[i].skipped == "" {
			t.readable = append(t.readable, i)
		}
	}
	t.samples = t.readable
	return &t
}

// Take returns a table of only some inputs, before their features are extracted.
func (t *Table) Take(inputs []int) *Table {
	taken := Table{Learned: t.Learned, DrawnFrom: len(t.rows), notes: t.notes, rows: linalg.Pick(t.rows, inputs)}
	for i := range taken.rows {
		taken.rows[i].original = i
	}
	if t.pictures != nil {
		taken.pictures = t.pictures.Subset(inputs)
	}
	if t.matrix != nil {
		var columns []int
		for _, i := range inputs {
			if column, found := slices.BinarySearch(t.readable, i); found {
				columns = append(columns, column)
			}
		}
		if columns != nil {
			taken.matrix = linalg.SelectColumns(t.matrix, columns)
		}
		taken.x = taken.matrix
	}
	return taken.refreshed()
}

// Subset returns the table with only some of its samples, given in ascending
// order. The other rows stay, for [Table.All] and [Table.Results].
func (t Table) Subset(samples []int) *Table {
	t.samples, t.subsetX = linalg.Pick(t.samples, samples), nil
	if t.x != nil && len(t.samples) < len(t.readable) {
		t.subsetX = sync.OnceValue(func() *mat.Dense { return linalg.SelectColumns(t.x, t.ReadableIndex()) })
	}
	return &t
}

// All undoes [Table.Subset].
func (t Table) All() *Table {
	t.samples, t.subsetX = t.readable, nil
	return &t
}

// Len counts the samples.
func (t *Table) Len() int { return len(t.samples) }

// Total counts the inputs, readable or not.
func (t *Table) Total() int { return len(t.rows) }

// X returns the features, a column for each sample, or nil if there are none.
func (t *Table) X() *mat.Dense {
	switch {
	case t.Len() == 0:
		return nil
	case t.subsetX != nil:
		return t.subsetX()
	}
	return t.x
}

// Pictures returns the set of all the inputs, or nil for a matrix.
func (t *Table) Pictures() *features.Set { return t.pictures }

// Entries returns each sample's index in [Table.Pictures].
func (t *Table) Entries() []int { return slices.Clone(t.samples) }

// ReadableIndex returns each sample's index in [Table.All].
func (t *Table) ReadableIndex() []int {
	return each(t, func(i int) int {
		place, _ := slices.BinarySearch(t.readable, i)
		return place
	})
}

// InputIndex returns each sample's index in the input, as it was before [Table.Take].
func (t *Table) InputIndex() []int { return each(t, func(i int) int { return t.rows[i].position }) }

// Names returns each sample's name.
func (t *Table) Names() []string { return each(t, func(i int) string { return t.rows[i].name }) }

// Labels returns each sample's label, or nil if none has one.
func (t *Table) Labels() []string {
	if !slices.ContainsFunc(t.samples, func(i int) bool { return t.rows[i].label != "" }) {
		return nil
	}
	return each(t, func(i int) string { return t.rows[i].label })
}

// Blanks tells why each sample is blank, or gives "".
func (t *Table) Blanks() []auto.Blank {
	return each(t, func(i int) auto.Blank { return t.rows[i].blank })
}

// Repeated tells which samples repeat an earlier one.
func (t *Table) Repeated() []bool {
	return each(t, func(i int) bool { return t.rows[i].original != i })
}

// Originals maps each row that repeats an earlier one, in or out of the subset, to that row.
func (t *Table) Originals() map[int]int {
	originals := map[int]int{}
	for i, r := range t.rows {
		if r.original != i {
			originals[i] = r.original
		}
	}
	return originals
}

// Skipped is an input that cannot be read.
type Skipped struct{ Name, Cause string }

// Skipped lists the inputs that cannot be read.
func (t *Table) Skipped() []Skipped {
	skipped := []Skipped{}
	for _, r := range t.rows {
		if r.skipped != "" && r.skipped != features.NoObjects {
			skipped = append(skipped, Skipped{r.name, r.skipped})
		}
	}
	return skipped
}

// Summary says in a line what was read.
func (t *Table) Summary() string {
	line, notes := fmt.Sprintf("%d samples", t.Len()), slices.Clone(t.notes)
	if t.Len() == 1 {
		line = "1 sample"
	}
	if t.x != nil {
		line += fmt.Sprintf(" × %d features", t.x.RawMatrix().Rows)
	}
	if t.DrawnFrom > 0 {
		notes = append(notes, fmt.Sprint("drawn at random from ", t.DrawnFrom))
	}
	if t.pictures != nil && t.pictures.HasObjects() {
		notes = append(notes, t.objectsSummary())
	}
	if skipped := len(t.Skipped()); skipped > 0 {
		notes = append(notes, fmt.Sprint(skipped, " unreadable skipped"))
	}
	if len(notes) > 0 {
		line += " (" + strings.Join(notes, "; ") + ")"
	}
	return line
}

// each collects a value from the row of every sample.
func each[T any](t *Table, get func(row int) T) []T {
	items := make([]T, len(t.samples))
	for k, i := range t.samples {
		items[k] = get(i)
	}
	return items
}
