package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/internal/memory"
	"github.com/lrrlab/lrrlab/internal/sheet"
	"github.com/lrrlab/lrrlab/internal/work"
)

// tableSource is a text table with a sample in each row or, if transposed, in each column.
type tableSource struct {
	*layout
	file       *io.SectionReader
	reader     *sheet.Reader
	options    Options
	transposed bool
	labelFile  string
	// headings become Set.Features.
	headings []string
}

func (t *tableSource) rewound() *sheet.Reader {
	t.file = io.NewSectionReader(t.file.Outer())
	t.reader.Restart(t.file)
	return t.reader
}

func openTable(file *io.SectionReader, options Options) (source, error) {
	if err := refuseVariable(options.Var); err != nil {
		return nil, err
	}
	reader, err := sheet.NewReader(file)
	if err != nil {
		return nil, err
	}
	t := &tableSource{file: file, reader: reader, options: options, transposed: options.Samples == Columns}
	if t.layout, err = newLayout(reader, true); err != nil {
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
	t.detectNotation(reader)
	return t, err
}

func storedTable(ctx context.Context, file *io.SectionReader) (*mat.Dense, error) {
	reader, err := sheet.NewReader(file)
	if err != nil {
		return nil, err
	}
	t := &tableSource{file: file, reader: reader}
	if t.layout, err = newLayout(reader, false); err != nil {
		return nil, err
	}
	if t.features = filter(t.columns, func(c *column) bool { return !c.isEmpty() || c.name != "" }); len(t.features) == 0 {
		return nil, errNoRows
	}
	t.blank = filter(t.columns, func(c *column) bool { return c.isEmpty() && c.name == "" })
	t.detectNotation(reader)
	set, err := t.rows(ctx)
	if err != nil {
		return nil, err
	}
	return linalg.Transposed(set.X), nil
}

// chunk holds the parsed rows of a block, one sample after another.
type chunk struct {
	values        []float64
	names, labels []string
}

func (t *tableSource) parse(block *sheet.Block, into *chunk) error {
	*into = chunk{values: into.values[:0]}
	return block.Each(func(row sheet.Row) error {
		if t.skips(row) {
			return nil
		}
		if err := t.checkRow(row); err != nil {
			return err
		}
		for _, c := range t.features {
			v, err := t.number(row, c)
			if err != nil {
				return err
			}
			into.values = append(into.values, v)
		}
		if t.id != nil {
			into.names = append(into.names, strings.Clone(cell(row, t.id.index)))
		}
		if t.label != nil {
			into.labels = append(into.labels, normalizeLabel(cell(row, t.label.index)))
		}
		return nil
	})
}

func (t *tableSource) checkRow(row sheet.Row) error {
	if isTotal(row) && (t.label == nil || t.label.index != 0 || count(t.label.cells, func(l string) bool { return l == row.Cells[0] }) < 2) {
		return fmt.Errorf("row %d (%q) sums up other rows and is no sample: remove or rename it", row.Line, row.Cells[0])
	}
	for _, c := range t.blank {
		if text := cell(row, c.index); text != "" && sheet.LooksNumeric(text) {
			return fmt.Errorf("row %d, %v is %s but the first rows have no value there: fill them in or remove the column", row.Line, c, text)
		}
	}
	for _, c := range []*column{t.id, t.label} {
		if c == nil || t.transposed {
			continue
		}
		if err := checkText(row, c.index); err != nil {
			return err
		}
	}
	return checkWidth(row, len(t.columns))
}

// eachBatch parses the file some blocks at a time, in parallel. The chunks are
// reused between batches.
func (t *tableSource) eachBatch(ctx context.Context, do func(chunks []chunk, samples int) error) error {
	const size = 16
	reader, chunks, total := t.rewound(), make([]chunk, size), 0
	for more := true; more; {
		var blocks []*sheet.Block
		for more && len(blocks) < size {
			block, err := reader.Next()
			if more = err == nil; more {
				blocks = append(blocks, block)
			} else if !errors.Is(err, io.EOF) {
				return err
			}
		}
		if err := work.Each(ctx, len(blocks), func(i int) error { return t.parse(blocks[i], &chunks[i]) }); err != nil {
			return err
		}
		samples := 0
		for _, c := range chunks[:len(blocks)] {
			samples += len(c.values) / len(t.features)
		}
		if total += samples; samples > 0 {
			if err := do(chunks[:len(blocks)], samples); err != nil {
				return err
			}
		}
		read, _ := t.file.Seek(0, io.SeekCurrent) // it cannot fail
		core.ReportProgress(ctx, readingTask, float64(read)/float64(t.file.Size()))
	}
	if total == 0 {
		return errNoRows
	}
	return nil
}

// place adds chunks to a set, from a given column of its matrix on.
func place(set *Set, chunks []chunk, first int) {
	d, _ := set.X.Dims()
	starts := make([]int, len(chunks))
	for k, c := range chunks {
		starts[k], first = first, first+len(c.values)/d
		set.Names, set.Labels = append(set.Names, c.names...), append(set.Labels, c.labels...)
	}
	work.For(len(chunks), func(k int) {
		values := chunks[k].values
		for i := range d {
			row := set.X.RawRowView(i)[starts[k]:][:len(values)/d]
			for j := range row {
				row[j] = values[j*d+i]
			}
		}
	})
}

// maxRows bounds the samples by counting lines, so that the matrix is
// allocated once and filled in place.
func (t *tableSource) maxRows(ctx context.Context) (int, error) {
	file, buffer := io.NewSectionReader(t.file.Outer()), make([]byte, 1<<16)
	var feeds, returns int
	for {
		n, err := file.Read(buffer)
		feeds, returns = feeds+bytes.Count(buffer[:n], []byte("\n")), returns+bytes.Count(buffer[:n], []byte("\r"))
		if errors.Is(err, io.EOF) {
			break
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
	}
	lines := max(feeds, returns) + 1
	// A value takes a digit and a separator.
	return max(1, min(lines, int(t.file.Size()+1)/(2*len(t.features)))), nil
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
	return &Set{X: x, Features: t.headings, Notes: slices.Clone(t.notes), Warnings: slices.Clone(t.warnings)}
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
