package samples

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
)

// RowOrders are those that embeddings without names may have: that of the input, or
// that of Python's sorted() on strings or on Paths, which compare a folder at a time.
var RowOrders = []string{"natural", "sorted", "pathlib"}

// WithEmbeddings returns a table of pictures whose input is instead a file of
// columns computed elsewhere. They join by name if the file has names, and
// otherwise by position, in one of the RowOrders. It decodes the pictures.
func (t Table) WithEmbeddings(ctx context.Context, path string, options dataset.Options, order string) (*Table, error) {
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
	columns, err := embedded.matchColumns(path, set, order)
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
func (t *Table) matchColumns(path string, set *dataset.Set, order string) ([]int, error) {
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
	rows := t.Entries() // the inputs that the file has, in its order
	if n == t.Total() {
		rows = linalg.Span(0, n)
	}
	sorted := func(separator string) []int {
		keys := make([]string, t.Total())
		for i := range keys {
			keys[i] = strings.ReplaceAll(filepath.ToSlash(t.pictures.Entries[i].Path), "/", separator)
		}
		return slices.SortedStableFunc(slices.Values(rows), func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
	}
	orders := map[string][]int{"": rows, "natural": rows, "sorted": sorted("/"), "pathlib": sorted("\x00")}
	for _, other := range RowOrders {
		for k := 0; k < n && order == "" && !t.pictures.IsListed(); k++ {
			if i := orders[other][k]; i != rows[k] {
				return nil, param.Usagef("%s has no names, and its row %d could be %s or %s: give --row-order natural for the first, "+
					"--row-order sorted or pathlib if Python's sorted() ordered strings or Paths, or save the names in the file", path, k+1, t.rows[rows[k]].name, t.rows[i].name)
			}
		}
	}
	columns := make([]int, t.Total())
	for k, i := range orders[order] {
		columns[i] = k
	}
	return linalg.Pick(columns, t.Entries()), nil
}

// LearnChain fixes all that a chain takes from the data, by an even sample of the pictures.
func (t *Table) LearnChain(ctx context.Context, catalog features.Catalog, chain features.Chain) (learned features.Chain, _ error) {
	// A few show whether it learns more than a range of values.
	for _, most := range []int{50, 1000} {
		drawn := make([]int, min(most, t.Len()))
		for k := range drawn {
			drawn[k] = t.samples[k*t.Len()/len(drawn)]
		}
		extraction, err := t.Take(drawn).Extract(ctx, catalog, chain)
		if err != nil {
			return learned, err
		}
		if learned = extraction.Chain; learned.Learned == nil && learned.Filters == nil || t.Len() <= most {
			break
		}
	}
	return learned, nil
}

// Embed passes the features of the inputs from one up to another to write, a batch at
// a time and a sample after another. It returns their results, with the number of features as a column.
func (t *Table) Embed(ctx context.Context, catalog features.Catalog, chain features.Chain, from, to int, write func([]float32) error) (*result.Table, error) {
	stream := Stream{To: to - from, Step: func(ctx context.Context, batch *Table) (*Table, error) {
		extraction, err := batch.Extract(ctx, catalog, chain)
		if err != nil {
			return nil, err
		}
		batch = batch.WithFeatures(extraction)
		lengths := slices.Repeat([]result.Cell{result.Number(float64(batch.Length))}, batch.Len())
		return batch.With(map[string][]result.Cell{"features": lengths}, nil), write(kernel.Clone[float32](linalg.View(extraction.X).T()).Data)
	}}
	err := stream.AddPictures(ctx, t.Take(linalg.Span(from, to)))
	return stream.Results("features"), err
}
