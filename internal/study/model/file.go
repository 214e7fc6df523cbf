package model

import (
	"fmt"
	"io"
	"slices"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/internal/system/stored"
)

// File is the name of a model among a run's results.
const File = "model.json"

// Format 1 has only some of the keys of format 2, and is read as it is.
var kind = stored.Kind{Program: "lrrlab model", Format: 2, Noun: "a model (make one with --save-model)"}

type file struct {
	stored.Header
	Model
}

// Write writes the model as JSON.
func (m *Model) Write(w io.Writer) error { return stored.Write(w, file{kind.Header(), *m}) }

// Read reads a model's file.
func Read(path string) (*Model, error) {
	f, err := stored.Read[file](path, kind)
	if err != nil {
		return nil, err
	}
	if !f.isWhole() {
		return nil, fmt.Errorf("%s is damaged, as its parts do not fit together: copy or fit it again", path)
	}
	return &f.Model, nil
}

func (m *Model) isWhole() bool {
	if m.Names != nil {
		return m.Names.Fits(m.Length) && slices.IsSorted(m.Good)
	}
	if m.Defects != nil {
		return m.Length > 0 && m.Defects.Fits(m.Length) && slices.IsSorted(m.Good)
	}
	groupLength := m.Length
	if m.ForGroups != nil {
		groupLength = m.ForGroups.Length
	}
	return m.Length > 0 && (m.Inliers != nil && m.Inliers.Fits(m.Length) || m.Inliers == nil && len(m.Groups) > 0) &&
		slices.IsSorted(m.Good) && !slices.ContainsFunc(m.Groups, func(b bases.Basis) bool { return !b.Fits(groupLength) })
}
