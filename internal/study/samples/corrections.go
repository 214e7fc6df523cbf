package samples

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/param"
)

// Corrections are the rows of a corrections.csv, by the samples that they name.
type Corrections struct {
	file  string
	count int
	rows  map[string]dataset.Correction
}

// ReadCorrections reads a file. A picture may be named by its path, or as in results.csv.
func ReadCorrections(file string) (*Corrections, error) {
	rows, err := dataset.ReadCorrections(file)
	c := &Corrections{file, len(rows), map[string]dataset.Correction{}}
	for _, r := range rows {
		c.rows[listKey(r.Path)], c.rows[listKey(listedPath(file, r.Path))] = r, r
	}
	return c, err
}

// listedPath returns the full path of a picture in a list.
func listedPath(list, path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(filepath.Dir(list), path)) // fails only with no working folder
	}
	return path
}

func (c *Corrections) of(t *Table, i int) dataset.Correction {
	if t.pictures != nil {
		if r, found := c.rows[listKey(t.pictures.Entries[i].FullPath())]; found {
			return r
		}
	}
	return c.rows[listKey(t.rows[i].name)]
}

// Of returns the row of each sample, which is zero if it has none.
func (c *Corrections) Of(t *Table) []dataset.Correction {
	return each(t, func(i int) dataset.Correction { return c.of(t, i) })
}

// OfInputs is [Corrections.Of] for every input, readable or not. It refuses
// corrections of another input, and warns of rows that name none of this one.
func (c *Corrections) OfInputs(t *Table, warn func(string)) ([]dataset.Correction, error) {
	rows, used := make([]dataset.Correction, t.Total()), map[string]bool{}
	for i := range rows {
		if rows[i] = c.of(t, i); used[rows[i].Path] {
			return nil, param.Usagef("%s lists %s, but several samples have that name: give each its own", c.file, rows[i].Path)
		} else if rows[i].Path != "" {
			used[rows[i].Path] = true
		}
	}
	if len(used) == 0 {
		return nil, param.Usagef("%s names none of the samples, such as %s: give the input that it was made of, from the same place", c.file, t.rows[0].name)
	}
	if len(used) < c.count {
		warn(fmt.Sprintf("%d of the %d rows of %s name no sample of the input, and are left out", c.count-len(used), c.count, c.file))
	}
	return rows, nil
}

// OriginalPlaces returns the index in [Table.All] of the sample that each repeats, or its own.
func (t *Table) OriginalPlaces() []int {
	return each(t, func(i int) int {
		place, _ := slices.BinarySearch(t.readable, t.rows[i].original)
		return place
	})
}
