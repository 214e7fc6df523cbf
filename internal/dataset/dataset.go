// Package dataset reads matrices, labels and feature tracks from the files
// that labs keep them in: CSV and TSV, NumPy's .npy and .npz, and MATLAB's .mat.
//
// In a text table a sample is a row. In the other formats rows and columns
// are both common, so the samples lie along the one axis whose length matches
// the labels, or along the axis that the caller names. The axis is never guessed.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// maxSamples is the most samples that Read takes. Each has no such limit on a text table.
const maxSamples = 50_000_000

// Values of the Options.
const (
	Rows      = "rows"
	Columns   = "columns"
	NoLabels  = "none"
	HasHeader = "yes"
	NoHeader  = "no"
	KeepAll   = "all"
)

// Options say which parts of a file to read. What is empty is found from the
// file where that is unambiguous.
type Options struct {
	// Var is the matrix in a .mat or .npz file, by a path such as obj.X.
	Var string
	// Labels is a variable, a column's name or number, a file, or NoLabels.
	Labels string
	// Samples is Rows or Columns: the first or the last axis.
	Samples string
	// Header is HasHeader or NoHeader, for the first row of a text table.
	Header string
	// Drop lists columns to leave out, and Keep columns to use as features
	// whatever they look like: names or numbers from 1, separated by commas.
	// With KeepAll, no feature is refused for its size.
	Drop, Keep string
	// Standardized says that each feature will be scaled, so its size does no harm.
	Standardized bool
	// Columns are the Set.Features of an earlier read. Exactly these are read, by
	// name and in this order. A file without headings is read by position.
	Columns []string
	// Purpose is Known if the labels are names to learn.
	Purpose Purpose
}

// Set holds samples and what is known of them.
type Set struct {
	// X is d × n, a sample a column.
	X *mat.Dense
	// Features name the rows of X, each differently. They are nil if the file has no headings.
	Features []string
	// Names are the samples' IDs, or their numbers from 1.
	Names []string
	// Labels are nil if there are none, and "" for a sample that lacks one.
	Labels []string
	// LabelFile is the file that gave the labels, if it is not the input.
	LabelFile string
	// Notes say what was read, and Warnings what the user should check.
	Notes, Warnings []string

	// columns are the features, or nil for all those of an array.
	columns []*column
}

const readingTask = "reading samples"

// source is an open input whose layout is known.
type source interface {
	all(ctx context.Context) (*Set, error)
	each(ctx context.Context, do func(*Set) error) error
}

// Read reads all the samples of a file. Unless options.Columns fixes the
// features, it refuses those that would outweigh the rest.
func Read(ctx context.Context, path string, options Options) (set *Set, err error) {
	err = withSource(path, options, func(s source) error {
		if set, err = s.all(ctx); err != nil {
			return err
		}
		return checkDominant(set, options)
	})
	if err != nil {
		return nil, err
	}
	options.Purpose.clearNA(set.Labels)
	if i := slices.Index(set.Labels, ""); i >= 0 && set.LabelFile == "" {
		unlabelled := count(set.Labels, func(label string) bool { return label == "" })
		set.Warnings = append(set.Warnings, fmt.Sprintf("samples without a label are not scored: %d, the first being %q", unlabelled, set.Names[i]))
	}
	set.Warnings = append(set.Warnings, labelWarnings(set.Labels)...)
	return set, nil
}

// Each reads the samples in order, in batches of some megabytes. For .npy and
// CSV files its memory does not grow with the file, apart from the labels.
// Every batch carries the file's notes.
func Each(ctx context.Context, path string, options Options, do func(batch *Set) error) error {
	var stopped error
	err := withSource(path, options, func(s source) error {
		return s.each(ctx, func(batch *Set) error {
			options.Purpose.clearNA(batch.Labels)
			stopped = do(batch)
			return stopped
		})
	})
	if stopped != nil {
		return stopped
	}
	return err
}

// ReadMatrix reads a matrix shaped as it is stored; a vector becomes a column.
// The variable may be empty if the file has only one candidate.
func ReadMatrix(ctx context.Context, path, variable string) (m *mat.Dense, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		if isArrayFile(path) {
			m, err = storedArray(ctx, path, file, variable)
		} else if err = refuseVariable(variable); err == nil {
			m, err = storedTable(ctx, file)
		}
		return err
	})
	return m, err
}

// IsMatrixFile tells whether a path is for Read: a file of arrays, or a text
// table that is not a list of pictures.
func IsMatrixFile(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return false
	}
	_, unsupported := unsupportedFormats[extension(path)]
	return unsupported || isArrayFile(path) || sheet.HasExtension(path) && !isPictureList(path)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func isArrayFile(path string) bool {
	return slices.Contains([]string{".npy", ".npz", ".mat"}, extension(path))
}

var unsupportedFormats = map[string]string{
	".xlsx": "a workbook", ".xls": "a workbook", ".ods": "a workbook",
	".h5": "an HDF5 file", ".hdf5": "an HDF5 file", ".parquet": "a Parquet file", ".pkl": "a pickle", ".gz": "a gzip archive",
}

func refuseVariable(variable string) error {
	if variable != "" {
		return param.Usagef("only .mat and .npz files have variables: leave out --var %s", variable)
	}
	return nil
}

func withSource(path string, options Options, do func(source) error) error {
	return withFile(path, func(file *io.SectionReader) (err error) {
		var s source
		if isArrayFile(path) {
			s, err = openArrays(path, file, options)
		} else {
			s, err = openTable(file, options)
		}
		if err != nil {
			return err
		}
		return do(s)
	})
}

// withFile keeps a file open for do, and names it in any error.
func withFile(path string, do func(*io.SectionReader) error) error {
	info, err := os.Stat(path)
	switch kind, unsupported := unsupportedFormats[extension(path)]; {
	case errors.Is(err, fs.ErrNotExist):
		return param.Usagef("%s does not exist: check the path", path)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return param.Usagef("%s is not a plain file: name a .csv, .npy, .npz or .mat file", path)
	case unsupported:
		return fmt.Errorf("%s is %s, which lrrlab does not read: save the data as .csv, .npy or .mat", path, kind)
	case info.Size() == 0:
		return fmt.Errorf("%s is empty: copy or save it again", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // only read
	if err := do(io.NewSectionReader(file, 0, info.Size())); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func checkSamples(n int) error {
	if n > maxSamples {
		return fmt.Errorf("there are %d samples and the limit is %d: fit a part of them, then use lrrlab apply", n, maxSamples)
	}
	return nil
}

// numbered returns the names of the samples from to to-1.
func numbered(from, to int) []string {
	names := make([]string, to-from)
	for i := range names {
		names[i] = strconv.Itoa(from + i + 1)
	}
	return names
}
