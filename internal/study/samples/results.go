package samples

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// The columns of results.csv.
const (
	Name       = "sample"
	Label      = "label"
	Cluster    = "cluster"
	Score      = "score"
	Outlier    = "outlier"
	Note       = "note"
	Confidence = "confidence"
	Predicted  = "predicted"
	Checked    = "checked"
	GroupName  = "group_name"
	PValue     = "p_value"
	// Map is the file of a picture's map, and PeakX and PeakY the pixel where that is highest.
	Map   = "map"
	PeakX = "x"
	PeakY = "y"
	// Boxes carries the rows of boxes.csv out of a shard.
	Boxes = "boxes"
)

// Columns lists the columns that every results.csv has, followed by more.
func Columns(more ...string) []string {
	columns := []string{Name, Label, Cluster, Score, Outlier, Note}
	for _, name := range more {
		if !slices.Contains(columns, name) {
			columns = append(columns, name)
		}
	}
	return columns
}

// With returns the table with more results; an empty or missing cell changes
// nothing. A readable row outside the subset takes the cell of the sample that
// it repeats, and otherwise that of others. A row keeps its first note.
func (t Table) With(columns map[string][]result.Cell, others map[string]result.Cell) *Table {
	results := map[string][]result.Cell{}
	maps.Copy(results, t.results)
	inSubset := make([]bool, len(t.rows))
	for _, i := range t.samples {
		inSubset[i] = true
	}
	for name, cells := range columns {
		column := make([]result.Cell, len(t.rows))
		copy(column, results[name])
		set := func(i int, cell result.Cell) {
			if cell.Kind() != result.EmptyKind && (name != Note || column[i].Kind() == result.EmptyKind) {
				column[i] = cell
			}
		}
		for k, cell := range cells {
			set(t.samples[k], cell)
		}
		for _, i := range t.readable {
			if original := t.rows[i].original; !inSubset[i] && inSubset[original] {
				set(i, column[original])
			} else if !inSubset[i] {
				set(i, others[name])
			}
		}
		results[name] = column
	}
	t.results = results
	return &t
}

// Column returns each sample's result of that name, or nil if no step gave it.
func (t *Table) Column(name string) []result.Cell {
	if t.results[name] == nil {
		return nil
	}
	return linalg.Pick(t.results[name], t.samples)
}

// Results lays out results.csv, with a row for each input.
func (t *Table) Results() *result.Table {
	table := result.NewTable(Columns(slices.Sorted(maps.Keys(t.results))...)...)
	for i, r := range t.rows {
		cells := make([]result.Cell, len(table.Columns))
		for j, name := range table.Columns {
			cells[j] = t.cell(name, i, r)
		}
		table.Rows = append(table.Rows, cells)
	}
	if t.addObjects(table); t.results[Checked] == nil {
		return table
	}
	// The columns of corrections go last.
	first := slices.DeleteFunc(slices.Clone(table.Columns), func(name string) bool { return name == Checked || name == GroupName })
	return result.Join([]*result.Table{result.NewTable(first...), table})
}

// WithLevels adds the groups of the chosen level, and their confidence. Rows outside
// the subset are in no group, unless they repeat a sample.
func (t Table) WithLevels(h *hierarchy.Hierarchy, unscaled bool) *Table {
	t.Grouping = Grouping{h.Trust, h.Stability, h.Reach, unscaled, h.SetAside}
	columns := map[string][]result.Cell{}
	for k, group := range h.Level().Groups {
		columns[Cluster] = append(columns[Cluster], result.Number(float64(group)))
		columns[Confidence] = append(columns[Confidence], result.Number(h.Confidence[k]))
	}
	return t.With(columns, map[string]result.Cell{Cluster: result.Number(0), Confidence: result.Number(0)})
}

// LevelTable lays out levels.csv for the samples' groups, with a row for each input.
func (t *Table) LevelTable(h *hierarchy.Hierarchy) *result.Table {
	table, places := result.NewTable(Name), make([]int, len(t.rows))
	for l := range h.Levels {
		table.Columns = append(table.Columns, fmt.Sprint("level_", l+1))
	}
	for k, i := range t.samples {
		places[i] = k + 1
	}
	for i, r := range t.rows {
		cells := make([]result.Cell, len(table.Columns))
		cells[0] = result.Text(r.name)
		for l, level := range h.Levels {
			if place := cmp.Or(places[i], places[r.original]); place > 0 {
				cells[l+1] = result.Number(float64(level.Groups[place-1]))
			} else if r.skipped == "" {
				cells[l+1] = result.Number(0)
			}
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

func (t *Table) cell(name string, i int, r row) result.Cell {
	switch column, groups := t.results[name], t.results[Cluster]; {
	case name == Name:
		return result.Text(r.name)
	case name == Label:
		return result.Text(r.label)
	case name == Note && r.skipped != "":
		return result.Text(r.skipped)
	case column == nil, name == Confidence && groups != nil && groups[i] == result.Number(0):
		return result.Cell{}
	case name == Confidence && column[i].Kind() == result.NumberKind:
		return result.Number(math.Round(1e4*column[i].Float()) / 1e4)
	default:
		return column[i]
	}
}

// OfResults undoes [Table.Results], without the features. A row with a note and
// no result is unreadable. The pictures, if any, have an entry for each row.
func OfResults(results *result.Table, pictures *features.Set) (*Table, error) {
	names, labels, notes := results.Column(Name), results.Column(Label), results.Column(Note)
	if names == nil || labels == nil || notes == nil {
		return nil, fmt.Errorf("a table of results has rows, and the columns %s", strings.Join(Columns(), ", "))
	}
	if pictures != nil && len(pictures.Entries) != len(names) {
		return nil, errors.New("the input has gained or lost pictures since it was judged: run again")
	}
	t := Table{rows: make([]row, len(names)), results: map[string][]result.Cell{Note: notes}}
	judged := make([]bool, len(names))
	for _, name := range results.Columns {
		locates := slices.Contains(ObjectColumns, name)
		if name == Name || name == Label || name == Note || locates && pictures != nil && pictures.HasObjects() {
			continue
		}
		column := results.Column(name)
		for i, cell := range column {
			if cell.Kind() != result.EmptyKind {
				judged[i], t.results[name] = judged[i] || !locates, column
			}
		}
	}
	for i := range t.rows {
		if t.rows[i] = (row{name: names[i].String(), label: labels[i].String(), position: i, original: i}); !judged[i] {
			t.rows[i].skipped = notes[i].String()
		}
	}
	whole := t.refreshed()
	if whole.pictures, whole.FromPictures = pictures, pictures != nil; pictures != nil {
		whole.Join, whole.Objects = pictures.Reading()
	}
	return whole, nil
}

// Verdicts returns the scores, flags and groups of the samples.
func (t *Table) Verdicts() (v bases.Verdicts) {
	if scores, flags := t.Column(Score), t.Column(Outlier); scores != nil && flags != nil {
		for k, score := range scores {
			v.Scores, v.Flagged = append(v.Scores, score.Float()), append(v.Flagged, flags[k] == result.Bool(true))
		}
	}
	for _, group := range t.Column(Cluster) {
		v.Groups = append(v.Groups, int(group.Float()))
	}
	return v
}

// WithVerdicts is [Table.With] for the parts that v has.
func (t *Table) WithVerdicts(v bases.Verdicts) *Table {
	columns := map[string][]result.Cell{}
	for k, score := range v.Scores {
		columns[Score], columns[Outlier] = append(columns[Score], result.Number(score)), append(columns[Outlier], result.Bool(v.Flagged[k]))
	}
	for _, group := range v.Groups {
		columns[Cluster] = append(columns[Cluster], result.Number(float64(group)))
	}
	for _, confidence := range v.Confidence {
		columns[Confidence] = append(columns[Confidence], result.Number(confidence))
	}
	return t.With(columns, nil)
}
