package gallery

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/model"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Columns are the features of some rows of a table.
type Columns struct {
	X *mat.Dense
	// Rows has the row of each column of X.
	Rows []int
}

// of returns the column of each of the given rows that has one, and those rows.
// A row in originals takes that of the row which it repeats.
func (c Columns) of(rows []int, originals map[int]int) (columns, found []int) {
	places := make(map[int]int, len(c.Rows))
	for j, row := range c.Rows {
		places[row] = j
	}
	for _, row := range rows {
		j, has := places[row]
		if original, repeats := originals[row]; repeats && !has {
			j, has = places[original]
		}
		if has {
			columns, found = append(columns, j), append(found, row)
		}
	}
	return columns, found
}

// Errors are what a fit or a model leaves unexplained of some samples.
type Errors struct {
	Columns
	// E has the size of X, or is nil if the errors would tell a reader nothing.
	E *mat.Dense
	// Shape is set if a column is a picture. Names are those of the features, if any.
	Shape     Shape
	Names     []string
	originals map[int]int
	// decoded, if set, has thumbnails of the rows at these entries.
	decoded *features.Set
	entries []int
}

// An Explainer returns the errors of some rows, the first of which matter most.
type Explainer func(ctx context.Context, rows []int) (Errors, error)

// ErrorsOf pairs samples with their errors e, which may be nil. The shape is the
// table's own if it is zero. Without one, the errors of pictures are dropped.
func ErrorsOf(t *samples.Table, e *mat.Dense, shape Shape) Errors {
	if shape = cmp.Or(shape, Shape{Height: t.Shape.Y, Width: t.Shape.X}); t.Pictures() != nil && shape == (Shape{}) {
		e = nil
	}
	errors := Errors{Columns: Columns{t.X(), t.Entries()}, E: e, Shape: shape, originals: t.Originals()}
	if t.Features.Text == "" {
		errors.Names = t.Columns
	}
	return errors
}

// ErrorsBy explains rows by a model, which has kept no features: read gives the
// inputs at some ascending rows again.
func ErrorsBy(m *model.Model, catalog features.Catalog, shape Shape, read func(ctx context.Context, rows []int) (*samples.Table, error)) Explainer {
	const mostValues = 1 << 23
	return func(ctx context.Context, rows []int) (Errors, error) {
		rows = slices.Sorted(slices.Values(rows[:min(len(rows), max(1, mostValues/m.Steps.Length))]))
		input, err := read(ctx, rows)
		if err != nil {
			return Errors{}, err
		}
		t, e, err := m.Errors(ctx, catalog, input)
		if err != nil {
			return Errors{}, err
		}
		errors := ErrorsOf(t, e, shape)
		errors.Rows, errors.decoded, errors.entries = linalg.Pick(rows, errors.Rows), t.Pictures(), rows
		return errors, nil
	}
}

// ReadRows reads some ascending rows of a matrix file, a batch at a time.
func ReadRows(ctx context.Context, path string, options dataset.Options, rows []int) (*samples.Table, error) {
	var kept dataset.Set
	seen, next := 0, 0
	err := dataset.Each(ctx, path, options, func(batch *dataset.Set) error {
		d, n := batch.X.Dims()
		if kept.X == nil {
			kept.X, kept.Features = mat.NewDense(d, len(rows), nil), batch.Features
		}
		for ; next < len(rows) && rows[next] < seen+n; next++ {
			kept.X.SetCol(next, mat.Col(nil, rows[next]-seen, batch.X))
		}
		seen += n
		return nil
	})
	if err != nil {
		return nil, err
	}
	return samples.OfMatrix(&kept), nil
}

// Check refuses errors that do not match their samples.
func (e Errors) Check() error {
	d, n := e.X.Dims()
	if rows, cols := e.E.Dims(); n != len(e.Rows) || rows != d || cols != n {
		return fmt.Errorf("the samples X are %d × %d and their errors E are %d × %d: they must match, with a column for each of %d samples", d, n, rows, cols, len(e.Rows))
	}
	return nil
}

// addTo adds pictures of the reconstruction and the error of some rows or, where
// a column is no picture, the features with the largest error.
func (e Errors) addTo(built *result.Samples, rows []int) {
	if e.E == nil {
		return
	}
	columns, rows := e.of(rows, e.originals)
	if e.Shape == (Shape{}) {
		for k, j := range columns {
			built.Details[rows[k]] = e.worstFeatures(mat.Col(nil, j, e.E))
		}
		return
	}
	pictures := make([][3]image.Image, len(rows))
	work.For(len(rows), func(k int) {
		sample, residual := mat.Col(nil, columns[k], e.X), mat.Col(nil, columns[k], e.E)
		low, high := finiteRange(sample)
		show := func(column []float64, low, high float64) image.Image {
			return shrunk(e.Shape.image(column, low, high), features.ThumbnailSize)
		}
		if pictures[k][0] = built.Layers[0].Pictures[rows[k]]; pictures[k][0] == nil {
			pictures[k][0] = show(sample, low, high)
		}
		floats.Sub(sample, residual)
		for i, v := range residual {
			residual[i] = math.Abs(v)
		}
		pictures[k][1], pictures[k][2] = show(sample, low, high), show(residual, 0, (high-low)/2)
	})
	layers := []result.Layer{built.Layers[0], newLayer("reconstruction", result.PictureLayer), newLayer("error", result.HeatLayer)}
	for k, row := range rows {
		for j, layer := range layers {
			layer.Pictures[row] = pictures[k][j]
		}
	}
	built.Layers = append(built.Layers, layers[1:]...)
}

func (e Errors) worstFeatures(residual []float64) string {
	var worst []string
	for range 3 {
		largest := blas64.Iamax(blas64.Vector{N: len(residual), Inc: 1, Data: residual})
		if residual[largest] == 0 {
			break
		}
		name := strconv.Itoa(largest + 1)
		if len(e.Names) == len(residual) {
			name = e.Names[largest]
		}
		worst, residual[largest] = append(worst, name), 0
	}
	if worst == nil {
		return ""
	}
	return "largest errors in features " + strings.Join(worst, ", ")
}
