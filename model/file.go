package model

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/internal/stored"
	"github.com/lrrlab/lrrlab/samples"
)

// File is the name of a model among a run's results.
const File = "model.json"

// Format 1 has only some of the keys of format 2, and is read as it is.
var kind = stored.Kind{Program: "lrrlab model", Format: 2, Noun: "a model (make one with --save-model)"}

type file struct {
	stored.Header
	samples.Learned
	Plugins   map[string]string `json:"plugins,omitempty"`
	Length    int               `json:"length"`
	Threshold float64           `json:"threshold"`
	Inliers   *fileBasis        `json:"inliers,omitempty"`
	Groups    []fileBasis       `json:"groups,omitempty"`
}

type fileBasis struct {
	Ridge     float64   `json:"ridge"`
	Variances []float64 `json:"variances"`
	// Vectors are little-endian float64, row by row, and base64 in JSON.
	Vectors []byte `json:"vectors"`
}

// Write writes the model as JSON.
func (m *Model) Write(w io.Writer) error {
	c := m.Classifier
	f := file{Header: kind.Header(), Learned: m.Learned, Plugins: m.Plugins, Length: c.Features, Threshold: c.Threshold}
	if c.Inliers != nil {
		f.Inliers = new(encodeBasis(*c.Inliers))
	}
	for _, basis := range c.Groups {
		f.Groups = append(f.Groups, encodeBasis(basis))
	}
	return stored.Write(w, f)
}

func encodeBasis(b bases.Basis) fileBasis {
	encoded := fileBasis{Ridge: b.Ridge, Variances: b.Variances}
	if len(b.Variances) > 0 {
		// Append fails only on a type without a fixed size.
		encoded.Vectors, _ = binary.Append(nil, binary.LittleEndian, mat.DenseCopyOf(b.Vectors).RawMatrix().Data)
	}
	return encoded
}

// Read reads a model's file.
func Read(path string) (*Model, error) {
	f, err := stored.Read[file](path, kind)
	if err != nil {
		return nil, err
	}
	c := &bases.Classifier{Features: f.Length, Threshold: f.Threshold}
	whole := f.Length > 0 && (f.Inliers != nil || len(f.Groups) > 0)
	decode := func(b fileBasis) bases.Basis {
		basis, ok := b.decode(f.Length)
		whole = whole && ok
		return basis
	}
	if f.Inliers != nil {
		c.Inliers = new(decode(*f.Inliers))
	}
	for _, basis := range f.Groups {
		c.Groups = append(c.Groups, decode(basis))
	}
	if !whole {
		return nil, fmt.Errorf("%s is damaged, as its bases do not fit together: copy or fit it again", path)
	}
	return &Model{Learned: f.Learned, Plugins: f.Plugins, Classifier: c}, nil
}

func (b fileBasis) decode(length int) (basis bases.Basis, ok bool) {
	basis = bases.Basis{Ridge: b.Ridge, Variances: b.Variances}
	rank, values := len(b.Variances), make([]float64, len(b.Vectors)/8)
	if rank == 0 {
		return basis, len(values) == 0
	}
	if length < 1 || len(values)%rank != 0 || len(values)/rank != length || b.Ridge <= 0 || slices.Min(b.Variances) < 0 {
		return basis, false
	}
	_, err := binary.Decode(b.Vectors, binary.LittleEndian, values)
	basis.Vectors = mat.NewDense(length, rank, values)
	return basis, err == nil && linalg.IsFinite(basis.Vectors)
}
