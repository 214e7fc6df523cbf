package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// tableSource is a text table with a sample in each row or, if transposed, in each column.
type tableSource struct {
	*layout
	file       *io.SectionReader
	options    Options
	transposed bool
	// canDrop says that the user may leave out a faulty column.
	canDrop   bool
	labelFile string
	// headings become Set.Features.
	headings []string
}

func openTable(file *io.SectionReader, options Options) (_ source, err error) {
	if err := refuseVariable(options.Var); err != nil {
		return nil, err
	}
	t := &tableSource{file: file, options: options, transposed: options.Samples == Columns}
	t.canDrop = !t.transposed && options.Columns == nil
	if t.layout, err = newLayout(file, &options); err != nil {
		return nil, err
	}
	if t.labelFile, err = t.chooseLabels(options.Labels); err != nil {
		return nil, err
	}
	if t.transposed {
		err = t.assignTransposed()
	} else if err = t.assign(options); t.header.Cells != nil {
		t.headings = keysOf(t.features)
	}
	t.detectNotation()
	return t, err
}

func storedTable(ctx context.Context, file *io.SectionReader) (_ *mat.Dense, err error) {
	t := &tableSource{file: file}
	if t.layout, err = newLayout(file, nil); err != nil {
		return nil, err
	}
	if t.features = filter(t.columns, func(c *column) bool { return !c.isEmpty() || c.name != "" }); len(t.features) == 0 {
		return nil, errNoRows
	}
	t.blank = filter(t.columns, func(c *column) bool { return c.isEmpty() && c.name == "" })
	t.detectNotation()
	set, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	return linalg.Transposed(set.X), nil
}

// rows reads the whole table; the set's Names are nil if it has no IDs.
func (t *tableSource) rows(ctx context.Context) (*Set, error) {
	capacity, err := t.maxRows(ctx)
	if err != nil {
		return nil, err
	}
	d, n := len(t.features), 0
	what := fmt.Sprintf("reading %d rows of %d numbers", capacity, d)
	if err := checkSamples(capacity); err != nil {
		return nil, err
	}
	if err := memory.Check(float64(capacity)*float64(8*d+64), what, "fit a part of them, then use lrrlab apply"); err != nil {
		return nil, err
	}
	values := make([]float64, d*capacity)
	set := t.newSet(mat.NewDense(d, capacity, values))
	err = t.eachBatch(ctx, func(chunks []chunk, samples int) error {
		if n+samples > capacity {
			return errors.New("the file grew while it was read: run again when it is complete")
		}
		place(set, chunks, n)
		n += samples
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i := 1; i < d && n < capacity; i++ {
		copy(values[i*n:], values[i*capacity:][:n])
	}
	set.X = mat.NewDense(d, n, values[:d*n])
	return set, nil
}

func (t *tableSource) newSet(x *mat.Dense) *Set {
	return &Set{X: x, Features: t.headings, columns: t.features, Notes: slices.Clone(t.notes), Warnings: slices.Clone(t.warnings)}
}

func (t *tableSource) all(ctx context.Context) (*Set, error) {
	set, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	if t.transposed {
		set, err = t.transposedSet(set)
	} else if endsInTotal(set.X) {
		err = errors.New("the last row is the sum of the others and is no sample: remove it")
	}
	if err != nil {
		return nil, err
	}
	_, n := set.X.Dims()
	if err := attachLabelFile(set, t.labelFile, n); err != nil {
		return nil, err
	}
	fillNames(set, 0)
	return set, nil
}

// endsInTotal tells whether the last sample is the sum of the others.
func endsInTotal(x *mat.Dense) bool {
	const rounding = 1e-3
	d, n := x.Dims()
	var size, miss float64
	for i := range d {
		row := x.RawRowView(i)
		size, miss = size+math.Abs(row[n-1]), miss+math.Abs(row[n-1]-floats.Sum(row[:n-1]))
	}
	return d > 2 && n >= minEvidence && miss < rounding*size
}

// fillNames numbers the samples that have no ID, from before+1.
func fillNames(set *Set, before int) {
	_, n := set.X.Dims()
	if set.Names == nil {
		set.Names = numbered(before, before+n)
	}
	for i, name := range set.Names {
		if name == "" {
			set.Names[i] = fmt.Sprint(before + i + 1)
		}
	}
}

func (t *tableSource) each(ctx context.Context, do func(*Set) error) error {
	if t.transposed { // every row has a part of every sample
		set, err := t.all(ctx)
		if err != nil {
			return err
		}
		return do(set)
	}
	whole, err := t.fileLabels(ctx)
	if err != nil {
		return err
	}
	before := 0
	return t.eachBatch(ctx, func(chunks []chunk, n int) error {
		batch := *whole
		batch.X, batch.Names, batch.Labels = mat.NewDense(len(t.features), n, nil), nil, nil
		place(&batch, chunks, 0)
		if whole.Labels != nil {
			batch.Labels = whole.Labels[before:][:n]
		}
		if whole.Names != nil {
			batch.Names = whole.Names[before:][:n]
		}
		fillNames(&batch, before)
		before += n
		return do(&batch)
	})
}

// fileLabels returns a set without a matrix. A label file needs an extra pass
// over the table, to count and name the samples.
func (t *tableSource) fileLabels(ctx context.Context) (*Set, error) {
	set, n := t.newSet(nil), 0
	if t.labelFile == "" {
		return set, nil
	}
	err := t.eachBatch(ctx, func(chunks []chunk, samples int) error {
		for _, c := range chunks {
			set.Names = append(set.Names, c.names...)
		}
		n += samples
		return nil
	})
	if err != nil {
		return nil, err
	}
	return set, attachLabelFile(set, t.labelFile, n)
}
