package result

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/lrrlab/lrrlab/param"
)

// Goals say which values of a table are the best.
type Goals struct {
	// Highest and Lowest name the columns in which such a value is best.
	Highest, Lowest []string
	// Sort, if set, names the column to sort by: best first, or else ascending.
	Sort string
	// Only rows that agree in the columns Within are compared.
	Within []string
}

// Ranked returns the table sorted, and the row and column of each best cell.
// Values that [Cell.Brief] shows alike are tied, and a tie of all marks none.
func (t *Table) Ranked(g Goals) (sorted *Table, best map[[2]int]bool, err error) {
	for _, name := range slices.Concat(g.Highest, g.Lowest, g.Within, []string{g.Sort}) {
		if name != "" && !slices.Contains(t.Columns, name) {
			return nil, nil, param.Unknown("column", name, t.Columns)
		}
	}
	sorted, best = NewTable(t.Columns...), map[[2]int]bool{}
	for _, rows := range t.partition(g.Within) {
		if g.Sort != "" {
			slices.SortStableFunc(rows, g.order(t, g.Sort))
		}
		for _, name := range slices.Concat(g.Highest, g.Lowest) {
			j := slices.Index(t.Columns, name)
			top := slices.MinFunc(rows, g.order(t, name))[j]
			isTop := func(row []Cell) bool { return row[j].Brief() == top.Brief() }
			contested := slices.ContainsFunc(rows, func(row []Cell) bool { return row[j].kind == NumberKind && !isTop(row) })
			for i, row := range rows {
				if contested && isTop(row) {
					best[[2]int{len(sorted.Rows) + i, j}] = true
				}
			}
		}
		sorted.Rows = append(sorted.Rows, rows...)
	}
	return sorted, best, nil
}

// order puts the best of a column first, and empty cells last.
func (g Goals) order(t *Table, name string) func(a, b []Cell) int {
	j, sign := slices.Index(t.Columns, name), 1
	if slices.Contains(g.Highest, name) {
		sign = -1
	}
	return func(a, b []Cell) int {
		return cmp.Or(cmp.Compare(b[j].kind, a[j].kind), sign*cmp.Compare(a[j].number, b[j].number), cmp.Compare(a[j].text, b[j].text))
	}
}

// partition splits the rows by their cells in some columns, in the order first seen.
func (t *Table) partition(columns []string) (parts [][][]Cell) {
	places := map[string]int{}
	for _, row := range t.Rows {
		key := ""
		for _, name := range columns {
			key += strconv.Quote(row[slices.Index(t.Columns, name)].String())
		}
		if _, seen := places[key]; !seen {
			places[key], parts = len(parts), append(parts, nil)
		}
		parts[places[key]] = append(parts[places[key]], row)
	}
	return parts
}
