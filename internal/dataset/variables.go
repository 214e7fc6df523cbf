package dataset

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// variables are the arrays of one file. That of an .npy file has no name.
type variables []*array.Array

func readVariables(path string, file *io.SectionReader) (variables, error) {
	switch extension(path) {
	case ".npy":
		a, err := npy.Read(file)
		return variables{a}, err
	case ".npz":
		arrays, err := npy.ReadArchive(file)
		if vs := variables(arrays); vs.named("format") != nil && vs.named("shape") != nil && vs.named("data") != nil {
			return nil, errors.New("this is a scipy.sparse archive: save the matrix with scipy.io.savemat, or numpy.save its toarray()")
		}
		return arrays, err
	}
	arrays, err := matfile.Read(file)
	if errors.Is(err, matfile.ErrHDF5) {
		name := strings.ReplaceAll(filepath.Base(path), "'", "''")
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		return nil, fmt.Errorf("%w; re-save it in MATLAB with: s = load('%s'); save('%s-v7.mat', '-struct', 's', '-v7')", err, name, stem)
	}
	return arrays, err
}

func (vs variables) where(keep func(*array.Array) bool) variables {
	return slices.DeleteFunc(slices.Clone(vs), func(a *array.Array) bool { return !keep(a) })
}

func (vs variables) named(name string) *array.Array {
	if i := slices.IndexFunc(vs, func(a *array.Array) bool { return a.Name == name }); i >= 0 {
		return vs[i]
	}
	return nil
}

func (vs variables) String() string {
	descriptions := make([]string, len(vs))
	for i, a := range vs {
		descriptions[i] = fmt.Sprintf("%s (%s)", a.Name, array.Describe(a.Shape))
	}
	return disk.SomeOf(descriptions)
}

// unknown reports a name that is not an array, such as that of a struct.
func (vs variables) unknown(what, name string) error {
	inside := vs.where(func(a *array.Array) bool {
		rest, found := strings.CutPrefix(a.Name, name)
		return found && strings.IndexAny(rest, ".({") == 0
	})
	if len(inside) > 0 {
		return param.Usagef("%s is a struct or cell: name one of its arrays, %v", name, inside)
	}
	names := make([]string, len(vs))
	for i, a := range vs {
		names[i] = a.Name
	}
	return param.Unknown(what, name, names)
}

// field returns the last part of a variable's path.
func field(a *array.Array) string { return a.Name[strings.LastIndex(a.Name, ".")+1:] }

// matrix returns the named array. With no name it returns the only matrix, or
// the only one with a conventional name, or else the only numbers.
func (vs variables) matrix(name string) (*array.Array, error) {
	if len(vs) == 1 && vs[0].Name == "" {
		if err := refuseVariable(name); err != nil {
			return nil, err
		}
	}
	if name != "" {
		if a := vs.named(name); a != nil {
			return a, a.CheckNumbers()
		}
		return nil, vs.unknown("variable", name)
	}
	// Unsupported arrays count too, so that another array is not taken for the data instead.
	numbers := vs.where(func(a *array.Array) bool { return a.Text == nil && a.Len() > 0 })
	matrices := numbers.where(func(a *array.Array) bool { return !a.IsVector() })
	conventional := matrices.where(func(a *array.Array) bool { return isDataName(field(a)) })
	unlabelled := matrices.where(func(a *array.Array) bool { return !isLabelVariable(field(a)) })
	for _, choice := range []variables{matrices, conventional, unlabelled, numbers, vs} {
		if len(choice) == 1 {
			return choice[0], choice[0].CheckNumbers()
		}
	}
	for _, choice := range []variables{matrices, numbers} {
		if len(choice) > 0 {
			return nil, param.Usagef("say which variable is the data with --var: %v", choice)
		}
	}
	return nil, errors.New("the file holds no numeric matrix: save the data as one")
}
