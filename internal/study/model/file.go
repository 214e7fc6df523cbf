package model

import (
	"fmt"
	"io"
	"slices"

	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/stored"
)

// File is the name of a model among a run's results.
const File = "model.json"

var kind = stored.Kind{Program: "lrrlab model", Format: 3, Noun: "a model (make one with --save-model)"}

// file holds at most one of the scorers.
type file struct {
	stored.Header
	Steps    samples.Learned   `json:"steps"`
	Plugins  map[string]string `json:"plugins,omitempty"`
	Decision Decision          `json:"decision,omitzero"`
	Scorer   struct {
		Subspaces *subspaces `json:"subspaces,omitempty"`
		Names     *Names     `json:"names,omitempty"`
		Patches   *Patches   `json:"patches,omitempty"`
		Plugin    *chosen    `json:"plugin,omitempty"`
	} `json:"scorer,omitzero"`
	Groups      *Groups      `json:"groups,omitempty"`
	Corrections *Corrections `json:"corrections,omitempty"`
}

// Write writes the model as JSON.
func (m *Model) Write(w io.Writer) error {
	f := file{Header: kind.Header(), Steps: m.Steps, Plugins: m.Plugins, Decision: m.Decision, Groups: m.Groups, Corrections: m.Corrections}
	f.Scorer.Subspaces, _ = m.Scorer.(*subspaces)
	f.Scorer.Names, _ = m.Scorer.(*Names)
	f.Scorer.Patches, _ = m.Scorer.(*Patches)
	f.Scorer.Plugin, _ = m.Scorer.(*chosen)
	return stored.Write(w, f)
}

// Read reads a model's file, of any format.
func Read(path string) (*Model, error) {
	opened, err := stored.Open(path, kind)
	if err != nil {
		return nil, err
	}
	decode := decodeCurrent
	if opened.Format < kind.Format {
		decode = decodeFormat2
	}
	m, err := decode(opened)
	if err == nil && !m.isWhole() {
		err = fmt.Errorf("%s is damaged, as its parts do not fit together: copy or fit it again", path)
	}
	return m, err
}

func decodeCurrent(opened stored.File) (*Model, error) {
	f, err := stored.Decode[file](opened)
	if err != nil {
		return nil, err
	}
	m := &Model{Steps: f.Steps, Plugins: f.Plugins, Decision: f.Decision, Groups: f.Groups, Corrections: f.Corrections}
	switch s := f.Scorer; {
	case s.Subspaces != nil:
		m.Scorer = s.Subspaces
	case s.Names != nil:
		m.Scorer = s.Names
	case s.Patches != nil:
		m.Scorer = s.Patches
	case s.Plugin != nil:
		m.Scorer = s.Plugin
	}
	return m, nil
}

func (m *Model) isWhole() bool {
	length := m.Steps.Length
	_, hasPatches := m.Scorer.(*Patches)
	return length > 0 && slices.IsSorted(m.Decision.Good) && hasPatches == (m.Steps.Patches > 0) &&
		(m.Scorer != nil || m.Groups != nil) && (m.Scorer == nil || m.Scorer.fits(length)) && (m.Groups == nil || m.Groups.fits(length)) &&
		(m.Corrections == nil || m.Corrections.fits(m.Groups.Count()))
}
