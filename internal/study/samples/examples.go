package samples

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// listKey is the same for a sample's name, and for that name in a list.
func listKey(name string) string {
	// A spreadsheet saves 007 as 7. It keeps 15 digits.
	if number, err := strconv.ParseFloat(name, 64); err == nil && len(name) <= 15 {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strings.ReplaceAll(disk.Escape(name), `\`, "/")
}

// Listed returns a table of the inputs that a list names, with the list's labels.
// It finds pictures by their files, and other samples by their names.
func (t *Table) Listed(list string, entries []dataset.Entry) (*Table, error) {
	const repeated = -1
	rows := map[string]int{}
	for i, r := range t.rows {
		name := r.name
		if t.pictures != nil {
			name = t.pictures.Entries[i].FullPath()
		}
		if _, seen := rows[listKey(name)]; seen {
			i = repeated
		}
		rows[listKey(name)] = i
	}
	labels := map[int]string{}
	for _, entry := range entries {
		name := entry.Path
		if t.pictures != nil {
			name = listedPath(list, name)
		}
		switch i, found := rows[listKey(name)]; {
		case !found:
			return nil, param.Usagef("%s lists %s, which is not among the samples: remove that row, or read the samples as the corrected run did", list, entry.Path)
		case i == repeated:
			return nil, param.Usagef("%s lists %s, but several samples have that name: give each its own", list, entry.Path)
		default:
			labels[i] = entry.Label
		}
	}
	chosen := slices.Sorted(maps.Keys(labels))
	listed := t.Take(chosen)
	listed.DrawnFrom = 0
	for k, i := range chosen {
		listed.rows[k].label, listed.rows[k].position = labels[i], k
	}
	return listed, nil
}

// Join makes one table of several whose features are not yet extracted. Each name then starts with its source.
func Join(sources []string, tables []*Table) (*Table, error) {
	if len(tables) == 1 {
		return tables[0], nil
	}
	joined := Table{Learned: tables[0].Learned, notes: tables[0].notes}
	var entries []features.Entry
	for k, t := range tables {
		if (t.pictures == nil) != (tables[0].pictures == nil) || t.Length != joined.Length || !slices.Equal(t.Columns, joined.Columns) {
			return nil, param.Usagef("%s and %s cannot be joined: give only pictures, or only matrices with the same features in the same order", sources[0], sources[k])
		}
		for i, r := range t.rows {
			r.name, r.position, r.original = filepath.ToSlash(sources[k])+": "+r.name, len(joined.rows), len(joined.rows)
			if joined.rows = append(joined.rows, r); t.pictures != nil {
				entries = append(entries, t.pictures.Entries[i])
				entries[r.position].Name = r.name
			}
		}
		if joined.matrix == nil {
			joined.matrix = t.matrix
		} else if t.matrix != nil {
			wider := &mat.Dense{}
			wider.Augment(joined.matrix, t.matrix)
			joined.matrix = wider
		}
	}
	if joined.x = joined.matrix; entries != nil {
		joined.pictures = tables[0].pictures.Subset(nil)
		joined.pictures.Entries = entries
	}
	return joined.refreshed(), nil
}
