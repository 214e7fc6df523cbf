// Package disk holds the file helpers that several packages share.
package disk

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Exists tells whether a path leads to a file or folder.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Cause strips the operation and path from a file's error, for a message that
// names the file in its own way.
func Cause(err error) error {
	if failure, isPath := errors.AsType[*fs.PathError](err); isPath {
		return failure.Err
	}
	return err
}

// Same tells whether two paths lead to one file or folder.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Text decodes a file's contents by their byte-order mark, if they have one.
func Text(contents []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), contents) // bad bytes are replaced
	return text
}

// ReadText reads a file as Text.
func ReadText(path string) ([]byte, error) {
	contents, err := os.ReadFile(path)
	return Text(contents), err
}

// FromHome expands a leading ~/, which no shell has done in a file or in --out=~/x.
func FromHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// SomeOf joins the first few names for a message, and counts the rest.
func SomeOf(names []string) string {
	const listed = 8
	if len(names) > listed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:listed], ", "), len(names)-listed)
	}
	return strings.Join(names, ", ")
}

// Escape writes each byte that is not UTF-8, as in a Latin-1 name, as %E9.
func Escape(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&escaped, "%%%02X", text[0])
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

var escapedByte = regexp.MustCompile(`%[89A-F][0-9A-F]`)

// Unescape undoes [Escape]. Text that would give valid UTF-8 was not escaped, and stays.
func Unescape(text string) string {
	raw := escapedByte.ReplaceAllStringFunc(text, func(code string) string {
		b, _ := hex.DecodeString(code[1:])
		return string(b)
	})
	if utf8.ValidString(raw) {
		return text
	}
	return raw
}
