// Package stored reads and writes the JSON files that later releases must read. Each
// starts with its kind and the version of its format.
package stored

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Header is the start of every file.
type Header struct {
	Program string `json:"program"`
	Format  int    `json:"format"`
}

// Kind is one sort of file. A change that its old files do not fit raises
// Format, and comes with a migration and a test that opens an old file.
type Kind struct {
	Program string
	Format  int
	// Noun completes "the file is not ...".
	Noun string
}

// Header returns the header of a new file.
func (k Kind) Header() Header { return Header{Program: k.Program, Format: k.Format} }

// Write writes a struct that embeds a Header.
func Write[T any](w io.Writer, contents T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(contents)
}

// Read reads a file of a kind, and refuses one of a later format.
func Read[T any](path string, kind Kind) (*T, error) {
	text, err := disk.ReadText(path)
	if err != nil {
		return nil, err
	}
	var header Header
	switch err := json.Unmarshal(text, &header); {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged or is not %s: %w", path, kind.Noun, err)
	case header.Program != kind.Program || header.Format < 1:
		return nil, fmt.Errorf("%s is not %s", path, kind.Noun)
	case header.Format > kind.Format:
		return nil, fmt.Errorf("%s has format %d, and this lrrlab reads up to %d: upgrade lrrlab", path, header.Format, kind.Format)
	}
	contents := new(T)
	if err := json.Unmarshal(text, contents); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return contents, nil
}
