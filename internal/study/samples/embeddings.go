package samples

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/maruel/natural"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

// WithEmbeddings returns a table of pictures whose input is instead a file of
// columns computed elsewhere. They join by name if the file has names, and
// otherwise by position. It decodes the pictures, and warns of a doubtful order.
func (t Table) WithEmbeddings(ctx context.Context, path string, options dataset.Options, warn func(string)) (*Table, error) {
	if err := t.pictures.Check(ctx); err != nil {
		return nil, err
	}
	embedded := t.refreshed()
	side := options.Samples
	options.Labels, options.Samples = dataset.NoLabels, cmp.Or(side, dataset.Rows)
	set, err := dataset.Read(ctx, path, options)
	if err == nil && side == "" && !hasNames(set) && !embedded.counts(len(set.Names)) && embedded.counts(set.X.RawMatrix().Rows) {
		options.Samples = dataset.Columns
		set, err = dataset.Read(ctx, path, options)
	}
	if err != nil {
		return nil, err
	}
	columns, err := embedded.matchColumns(path, set, warn)
	if err != nil {
		return nil, err
	}
	embedded.FromPictures, embedded.Channel, embedded.Columns = false, 0, set.Features
	embedded.matrix = linalg.SelectColumns(set.X, columns)
	embedded.x = embedded.matrix
	return embedded.Noting("from " + filepath.Base(path)), nil
}

// counts tells whether n is the number of inputs, or of those that can be read.
func (t *Table) counts(n int) bool { return n == t.Total() || n == t.Len() }

// hasNames tells IDs from row numbers, which start at 0 or 1.
func hasNames(set *dataset.Set) bool {
	first, _ := strconv.Atoi(set.Names[0])
	for i, name := range set.Names {
		if name != strconv.Itoa(min(first, 1)+i) {
			return true
		}
	}
	return false
}

// matchColumns finds each sample's column in a file.
func (t *Table) matchColumns(path string, set *dataset.Set, warn func(string)) ([]int, error) {
	names, n := t.Names(), len(set.Names)
	if hasNames(set) {
		columns, err := dataset.MatchNames(path, set.Names, names)
		if i := slices.Index(columns, -1); i >= 0 && err == nil {
			err = param.Usagef("%s has no row for %s: give one for every picture, or list only those that have one", path, names[i])
		}
		return columns, err
	}
	if !t.counts(n) {
		return nil, param.Usagef("%s has %d samples, but there are %d pictures: give a row for each, in order, or with its name", path, n, t.Total())
	}
	if !slices.IsSorted(names) && slices.IsSortedFunc(names, natural.Compare) {
		warn(path + " has no names, so its rows are taken in natural order (2.png before 10.png), which is not the order of Python's sorted()")
	}
	if n == t.Total() {
		return t.Entries(), nil
	}
	return linalg.Span(0, n), nil
}
