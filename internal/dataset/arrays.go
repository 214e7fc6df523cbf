package dataset

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// arraySource is an array with its samples along one axis.
type arraySource struct {
	data *array.Array
	axis int
	// whole holds what is known of all the samples; its Names may be nil.
	whole Set
}

func storedArray(ctx context.Context, path string, file *io.SectionReader, variable string) (*mat.Dense, error) {
	a, _, err := readData(path, file, variable)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) > 2 {
		return nil, fmt.Errorf("the array is %s, not a matrix: reshape it, or read it as a data set", array.Describe(a.Shape))
	}
	return a.Columns(ctx, 1, 0, a.Shape[1])
}

// readData returns the array that holds the data, with a vector as a column, and the file's other variables.
func readData(path string, file *io.SectionReader, variable string) (data *array.Array, others variables, err error) {
	if others, err = readVariables(path, file); err == nil {
		data, err = others.matrix(variable)
	}
	if err == nil && len(data.Shape) < 2 {
		data.Shape = []int{data.Len(), 1}
	}
	return data, others.where(func(a *array.Array) bool { return a != data }), err
}

func openArrays(path string, file *io.SectionReader, options Options) (source, error) {
	data, others, err := readData(path, file, options.Var)
	if err != nil {
		return nil, err
	}
	s := &arraySource{data: data}
	sides := s.sides(options.Samples)
	labels, err := s.findLabels(others, options.Labels, sides)
	if err != nil {
		return nil, err
	}
	if err := s.orient(options.Samples, labels, others); err != nil {
		return nil, err
	}
	n := data.Shape[s.axis]
	s.whole.Notes = []string{s.describe()}
	if s.whole.columns, err = selectFeatures(data.Len()/n, nil, options); err != nil {
		return nil, err
	}
	s.findNames(others, n)
	if labels != nil {
		err = labels.attach(&s.whole, n)
	}
	return s, err
}

// sides returns the lengths of the axes that could hold the samples.
func (s *arraySource) sides(samples string) []int {
	first, last := s.data.Shape[0], s.data.Shape[len(s.data.Shape)-1]
	return map[string][]int{"": {first, last}, Rows: {first}, Columns: {last}}[samples]
}

func (s *arraySource) findLabels(others variables, choice string, sides []int) (*labelList, error) {
	switch {
	case choice == NoLabels:
		return nil, nil
	case choice != "" && others.named(choice) != nil:
		return labelsOf(others.named(choice), sides)
	case choice != "" && IsLabelFile(choice):
		return readLabelFile(choice, sides)
	case choice != "":
		return nil, others.unknown("label variable or file", choice)
	}
	// Only the data's own struct can hold its labels, unless it holds none.
	parent := strings.TrimSuffix(s.data.Name, field(s.data))
	candidates := others.where(func(a *array.Array) bool { return isLabelVariable(field(a)) })
	if siblings := candidates.where(func(a *array.Array) bool { return a.Name == parent+field(a) }); len(siblings) > 0 {
		candidates = siblings
	}
	var lists []*labelList
	var unfit []string
	fitting := candidates.where(func(a *array.Array) bool {
		list, err := labelsOf(a, sides)
		if err == nil && !slices.Contains(sides, len(list.labels)) {
			err = fmt.Errorf("%s has %d labels, which is not the number of samples", a.Name, len(list.labels))
		}
		if err == nil && len(list.labels) > 3 && distinct(list.labels) == len(list.labels) {
			err = fmt.Errorf("no two values of %s are alike", a.Name)
		}
		if err != nil {
			unfit = append(unfit, "not used as labels: "+err.Error())
			return false
		}
		lists = append(lists, list)
		return true
	})
	switch len(lists) {
	case 0:
		s.whole.Warnings = unfit[:min(len(unfit), 3)]
		return nil, nil
	case 1:
		return lists[0], nil
	}
	return nil, param.Usagef("say which variable holds the labels with --labels, or give --labels none: %v", fitting)
}

func (s *arraySource) orient(samples string, labels *labelList, others variables) error {
	sides, shape := s.sides(""), array.Describe(s.data.Shape)
	ask := fmt.Sprintf("give --samples rows (%d samples) or --samples columns (%d samples)", sides[0], sides[1])
	named := others.where(func(a *array.Array) bool {
		return a.Text != nil && isIDName(field(a)) && slices.Contains(sides, a.Len())
	})
	switch {
	case samples != "":
	case labels == nil && len(named) == 1 && sides[0] != sides[1]:
		if named[0].Len() == sides[1] {
			samples = Columns
		}
	case labels == nil:
		vectors := others.where(func(a *array.Array) bool { return a.IsVector() && slices.Contains(sides, a.Len()) })
		if len(vectors) > 0 {
			ask += fmt.Sprintf(", or name the labels with --labels: %v", vectors)
		}
		if len(s.whole.Warnings) > 0 {
			ask += " (" + s.whole.Warnings[0] + ")"
		}
		return param.Usagef("the data is %s and no labels show which side holds the samples: %s", shape, ask)
	case !slices.Contains(sides, len(labels.labels)):
		return param.Usagef("the data is %s but %s has %d labels: give one for each sample, or --labels none", shape, labels.origin, len(labels.labels))
	case sides[0] == sides[1]:
		return param.Usagef("the data is %s, so the labels match either side: %s", shape, ask)
	case len(labels.labels) == sides[1]:
		samples = Columns
	}
	if samples == Columns {
		s.axis = len(s.data.Shape) - 1
	}
	return nil
}

func (s *arraySource) describe() string {
	note := "a sample is a row of "
	if s.axis > 0 {
		note = "a sample is a column of "
	}
	if len(s.data.Shape) > 2 {
		note = fmt.Sprintf("a sample is a slice along axis %d of ", s.axis+1)
	}
	if s.data.Name == "" {
		return note + "the " + array.Describe(s.data.Shape) + " array"
	}
	return note + variables{s.data}.String()
}

// findNames takes the samples' IDs from the one list of strings named for that.
func (s *arraySource) findNames(others variables, n int) {
	lists := others.where(func(a *array.Array) bool { return a.Text != nil && a.Len() == n && isIDName(field(a)) })
	if len(lists) != 1 {
		return
	}
	if names, err := lists[0].Text(); err == nil && distinct(names) == n {
		s.whole.Names = names
		s.whole.Notes = append(s.whole.Notes, "names from "+lists[0].Name)
	}
}

func (s *arraySource) all(ctx context.Context) (*Set, error) {
	n := s.data.Shape[s.axis]
	if err := checkSamples(n); err != nil {
		return nil, err
	}
	return s.slice(ctx, 0, n)
}

func (s *arraySource) each(ctx context.Context, do func(*Set) error) error {
	const batchValues = 1 << 21
	n := s.data.Shape[s.axis]
	size := min(max(1, batchValues/(s.data.Len()/n)), 1<<16)
	for from := 0; from < n; from += size {
		batch, err := s.slice(ctx, from, min(n, from+size))
		if err == nil {
			err = do(batch)
		}
		if err != nil {
			return err
		}
		core.ReportProgress(ctx, readingTask, float64(min(n, from+size))/float64(n))
	}
	return nil
}

func (s *arraySource) slice(ctx context.Context, from, to int) (*Set, error) {
	x, err := s.data.Columns(ctx, s.axis, from, to)
	if err != nil {
		return nil, err
	}
	set := s.whole
	set.X, set.Names = selectRows(x, s.whole.columns), numbered(from, to)
	if s.whole.Names != nil {
		set.Names = s.whole.Names[from:to]
	}
	if set.Labels != nil {
		set.Labels = set.Labels[from:to]
	}
	return &set, s.checkFinite(ctx, set.X, from)
}

func (s *arraySource) checkFinite(ctx context.Context, x *mat.Dense, from int) error {
	d, _ := x.Dims()
	return work.Each(ctx, d, func(i int) error {
		if isFinite(floats.Sum(x.RawRowView(i))) {
			return nil
		}
		j := slices.IndexFunc(x.RawRowView(i), func(v float64) bool { return !isFinite(v) })
		if j < 0 {
			return nil // only the sum overflowed
		}
		row, column := from+j+1, i+1
		if s.whole.columns != nil {
			column = s.whole.columns[i].index + 1
		}
		if s.axis > 0 {
			row, column = column, row
		}
		return fmt.Errorf("row %d, column %d is %v: fill it in or remove sample %d", row, column, x.At(i, j), from+j+1)
	})
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
