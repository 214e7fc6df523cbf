package model

import (
	"cmp"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/stored"
)

// format2 is a model's file of format 2, or of format 1, which has only some of these keys.
type format2 struct {
	samples.Learned
	Decision
	Plugins   map[string]string `json:"plugins"`
	Inliers   *basis2           `json:"inliers"`
	Short     lengthCorrection  `json:"short"`
	Groups    []basis2          `json:"groups"`
	ForGroups *samples.Learned  `json:"for_groups"`
	Defects   *Patches          `json:"defects"`
	Names     *struct {
		naming.Classifier
		// These are in gonum's binary form.
		Known   []byte `json:"known"`
		Weights []byte `json:"weights"`
	} `json:"names"`
}

type basis2 struct {
	Ridge     float64   `json:"ridge"`
	Discount  float64   `json:"discount"`
	Variances []float64 `json:"variances"`
	Vectors   []byte    `json:"vectors"`
}

func decodeFormat2(opened stored.File) (*Model, error) {
	f, err := stored.Decode[format2](opened)
	if err != nil {
		return nil, err
	}
	basis := func(old basis2) bases.Basis {
		b := bases.Basis{Ridge: old.Ridge, Discount: old.Discount, Variances: old.Variances}
		err = cmp.Or(err, b.Vectors.Decode(linalg.StoredForm{Columns: len(old.Variances), Values: old.Vectors}))
		return b
	}
	matrix := func(binary []byte) linalg.Stored[float64] {
		var a mat.Dense
		err = cmp.Or(err, a.UnmarshalBinary(binary))
		return linalg.Store(&a)
	}
	m := &Model{Steps: f.Learned, Plugins: f.Plugins, Decision: f.Decision}
	switch {
	case f.Names != nil:
		names := &Names{f.Names.Classifier}
		names.Known, names.Weights = matrix(f.Names.Known), matrix(f.Names.Weights)
		m.Scorer, m.Decision.OnlyBlanks = names, f.Threshold <= 0
	case f.Defects != nil:
		m.Scorer, m.Steps.Patches = f.Defects, f.Defects.Across*f.Defects.Down
	case f.Inliers != nil:
		m.Scorer = &subspaces{basis(*f.Inliers), f.Short}
	}
	if f.Groups != nil {
		m.Groups = &Groups{Steps: f.ForGroups}
		for _, old := range f.Groups {
			m.Groups.Bases = append(m.Groups.Bases, basis(old))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", opened.Path, err)
	}
	return m, nil
}
