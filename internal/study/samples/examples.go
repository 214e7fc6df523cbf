package samples

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// Listed returns a table of the inputs that a list names, with the list's labels.
// It finds pictures by their files, and other samples by their names.
func (t *Table) Listed(list string, entries []dataset.Entry) (*Table, error) {
	const repeated = -1
	key := func(name string) string {
		// A spreadsheet saves 007 as 7. It keeps 15 digits.
		if number, err := strconv.ParseFloat(name, 64); err == nil && len(name) <= 15 {
			return strconv.FormatFloat(number, 'g', -1, 64)
		}
		return strings.ReplaceAll(disk.Escape(name), `\`, "/")
	}
	rows := map[string]int{}
	for i, r := range t.rows {
		name := r.name
		if t.pictures != nil {
			name = t.pictures.Entries[i].FullPath()
		}
		if _, seen := rows[key(name)]; seen {
			i = repeated
		}
		rows[key(name)] = i
	}
	labels := map[int]string{}
	for _, entry := range entries {
		name := entry.Path
		if t.pictures != nil && !filepath.IsAbs(name) {
			name, _ = filepath.Abs(filepath.Join(filepath.Dir(list), name)) // fails only with no working folder
		}
		switch i, found := rows[key(name)]; {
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
