// Package stored reads and writes the JSON files that later releases must read. Each
// starts with its kind and the version of its format.
package stored

import (
	"encoding/json"
	"fmt"
	"io"

	fastjson "github.com/segmentio/encoding/json"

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

// File is one whose header has been checked.
type File struct {
	Header
	Path string
	text []byte
}

// Open reads a file of a kind, and refuses one of a later format.
func Open(path string, kind Kind) (File, error) {
	text, err := disk.ReadText(path)
	if err != nil {
		return File{}, err
	}
	f := File{Path: path, text: text}
	switch err = fastjson.Unmarshal(text, &f.Header); {
	case err != nil:
		err = fmt.Errorf("%s is damaged or is not %s", path, kind.Noun)
	case f.Program != kind.Program || f.Format < 1:
		err = fmt.Errorf("%s is not %s", path, kind.Noun)
	case f.Format > kind.Format:
		err = fmt.Errorf("%s has format %d, and this lrrlab reads up to %d: upgrade lrrlab", path, f.Format, kind.Format)
	}
	return f, err
}

// Decode returns a file's contents.
func Decode[T any](f File) (*T, error) {
	contents := new(T)
	if err := fastjson.Unmarshal(f.text, contents); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", f.Path, err)
	}
	return contents, nil
}

// Read is [Open] and [Decode], for a kind whose formats all fit one type.
func Read[T any](path string, kind Kind) (*T, error) {
	f, err := Open(path, kind)
	if err != nil {
		return nil, err
	}
	return Decode[T](f)
}
