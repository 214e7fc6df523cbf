package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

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
			if err != nil && t.canDrop {
				err = fmt.Errorf("%w, or give --drop %s", err, c.argument())
			}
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
	t.file = io.NewSectionReader(t.file.Outer())
	t.reader.Restart(t.file)
	chunks, total := make([]chunk, size), 0
	for more := true; more; {
		var blocks []*sheet.Block
		for more && len(blocks) < size {
			block, err := t.reader.Next()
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
