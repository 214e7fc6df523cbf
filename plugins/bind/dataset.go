package bind

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

const luaDataset = "{ X: Matrix, names: string[], labels: string[]?, notes: string[] }"

var datasetOptions = param.Specs{
	{Name: "var", Type: param.String, Help: "the matrix in a .mat or .npz file, as obj.X"},
	{Name: "labels", Type: param.String, Help: "a variable, a column, a file, or none"},
	{Name: "samples", Type: param.String, Choices: []string{dataset.Rows, dataset.Columns}, Help: "the side that holds the samples"},
	{Name: "header", Type: param.String, Choices: []string{dataset.HasHeader, dataset.NoHeader}, Help: "whether the first row of a text table holds headings"},
	{Name: "drop", Type: param.String, Help: "columns to leave out: names or numbers, separated by commas"},
	{Name: "keep", Type: param.String, Help: "columns to use as features whatever they look like, or all"},
	{Name: "standardized", Type: param.Boolean, Help: "the features will be standardized, so none is refused for its size alone"},
}

func datasetSubject() subject {
	path := slot{"path", "string", "a .csv, .tsv, .npy, .npz or .mat file"}
	return subject{title: "Data files", bindings: []binding{{
		name:    "lab.dataset.read",
		help:    "Reads samples with their names and labels. In a CSV a sample is a row; elsewhere samples lie on the side that matches the labels.",
		args:    []slot{path},
		options: datasetOptions,
		returns: []slot{{"set", luaDataset, "X has a column per sample; notes say what was read"}},
		run:     func(c *call) (lua.LValue, error) { return readSet(c, dataset.Read) },
	}, {
		name:    "lab.dataset.is_matrix",
		help:    "Tells whether a path is for lab.dataset.read rather than lab.images.load.",
		args:    []slot{{"path", "string", ""}},
		returns: []slot{{"is_matrix", "boolean", ""}},
		run: func(c *call) (lua.LValue, error) {
			return lua.LBool(dataset.IsMatrixFile(c.arg(1).sources()[0].text())), nil
		},
	}, {
		name:    "lab.dataset.is_label_file",
		help:    "Tells whether a choice of labels names a file rather than a variable or column.",
		args:    []slot{{"labels", "string", ""}},
		returns: []slot{{"is_file", "boolean", ""}},
		run:     func(c *call) (lua.LValue, error) { return lua.LBool(dataset.IsLabelFile(c.arg(1).text())), nil },
	}, {
		name:    "lab.dataset.table",
		help:    "Reads a CSV or TSV of any cells. Columns without a heading are column1, column2 and so on.",
		args:    []slot{{"path", "string", ""}},
		returns: []slot{{"table", "Table", "its rows() are keyed by heading"}},
		run: func(c *call) (lua.LValue, error) {
			table, err := readInput(c.arg(1), dataset.ReadTable)
			return wrap(c.interpreter, table), err
		},
	}, {
		name:    "lab.matrix.read",
		help:    "Reads a matrix shaped as it is stored. A vector becomes a column, and a CSV's header is skipped.",
		args:    []slot{path},
		options: datasetOptions[:1],
		returns: []slot{{"M", "Matrix", ""}},
		run: func(c *call) (lua.LValue, error) {
			variable := c.options["var"]
			m, err := readInput(c.arg(1), func(path string) (*mat.Dense, error) {
				return cached(c, fmt.Sprintf("%q %s", variable, path), func() (*mat.Dense, error) {
					return dataset.ReadMatrix(c.L.Context(), path, variable)
				})
			})
			return wrap(c.interpreter, m), err
		},
	}, {
		name: "lab.matrix.write",
		help: "Writes a matrix under --out, at full precision.",
		args: []slot{
			{"name", "string", "ends in .npy, .mat or .csv"},
			{"M", "Matrix|table<string, Matrix|number[]|string[]>", "a .mat file takes a table of variables too; a lone matrix is named X"},
		},
		run: writeMatrixFile,
	}}}
}

// inputPath passes the name of a file to read through the host.
func (v value) inputPath() string {
	path, err := v.call.host.Access.ReadPath(v.text())
	v.call.check(err)
	return path
}

// readInput reports a file to the host only after reading it. The host hashes
// the whole file, which would delay an error about its header.
func readInput[T any](name value, read func(path string) (T, error)) (T, error) {
	unreported := name.call.host.Access
	unreported.OnRead = nil
	path, err := unreported.ReadPath(name.text())
	name.call.check(err)
	content, err := read(path)
	if err == nil {
		name.inputPath()
	}
	return content, err
}

func (c *call) datasetOptions() dataset.Options {
	return dataset.Options{
		Var: c.options["var"], Labels: c.options["labels"], Samples: c.options["samples"],
		Header: c.options["header"], Drop: c.options["drop"], Keep: c.options["keep"], Standardized: c.options.Bool("standardized"),
		Purpose: dataset.Purpose(c.options["only"]),
	}
}

// loadSet reads the samples in a file.
func (c *call) loadSet(name value, read func(context.Context, string, dataset.Options) (*dataset.Set, error)) *dataset.Set {
	options := c.datasetOptions()
	set, err := readInput(name, func(path string) (*dataset.Set, error) {
		return cached(c, fmt.Sprintf("%#v %s", options, path), func() (*dataset.Set, error) {
			return read(c.L.Context(), path, options)
		})
	})
	c.check(err)
	c.acknowledge(set)
	return set
}

// readSet binds a reader of samples.
func readSet(c *call, read func(context.Context, string, dataset.Options) (*dataset.Set, error)) (lua.LValue, error) {
	set := c.loadSet(c.arg(1), read)
	return c.record(fields{
		"X":      wrap(c.interpreter, set.X),
		"names":  c.textList(set.Names),
		"labels": c.textList(set.Labels),
		"notes":  c.textList(append([]string{}, set.Notes...)),
	}), nil
}

// acknowledge reports a set's warnings and its label file to the host.
func (c *call) acknowledge(set *dataset.Set) {
	for _, warning := range set.Warnings {
		c.host.Warn(warning)
	}
	if set.LabelFile != "" {
		_, err := c.host.Access.ReadPath(set.LabelFile)
		c.check(err)
	}
}

func writeMatrixFile(c *call) (lua.LValue, error) {
	name := c.arg(1).text()
	switch strings.ToLower(filepath.Ext(name)) {
	case ".npy":
		m := c.arg(2).matrix()
		return nil, c.writeFile(name, func(w io.Writer) error { return npy.Write(w, m) })
	case ".csv":
		m := c.arg(2).matrix()
		return nil, c.writeFile(name, func(w io.Writer) error { return writeNumbers(w, m) })
	case ".mat":
		variables := c.arg(2).variables()
		return nil, c.writeFile(name, func(w io.Writer) error { return matfile.Write(w, variables...) })
	}
	c.arg(1).reject("a file name that ends in .npy, .mat or .csv")
	return nil, nil
}

func (v value) variables() (variables []matfile.Variable) {
	if v.Type() != lua.LTTable {
		return []matfile.Variable{{Name: "X", Matrix: v.matrix()}}
	}
	for _, name := range v.keys() {
		variable, content := matfile.Variable{Name: name}, v.field(name)
		switch {
		case content.Type() != lua.LTTable:
			variable.Matrix = content.matrix()
		case content.table().RawGetInt(1).Type() == lua.LTNumber:
			numbers := content.numbers()
			variable.Matrix = mat.NewDense(len(numbers), 1, numbers)
		default:
			variable.Text = content.texts()
		}
		variables = append(variables, variable)
	}
	if len(variables) == 0 || v.table().Len() > 0 {
		v.reject("a Matrix, or a table of name = value pairs")
	}
	return variables
}

func writeNumbers(w io.Writer, m *mat.Dense) error {
	rows, cols := m.Dims()
	out, cells := sheet.NewWriter(w), make([]string, cols)
	for i := range rows {
		for j, v := range m.RawRowView(i) {
			cells[j] = strings.TrimPrefix(strconv.FormatFloat(v, 'g', -1, 64), "+")
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	return out.Flush()
}
