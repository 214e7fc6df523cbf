package param

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// UsageError says that the call was wrong, as opposed to the run failing.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error {
	return UsageError(fmt.Sprintf(format, args...))
}

// ErrUnknown matches, by errors.Is, the errors of Unknown.
var ErrUnknown = errors.New("unknown name")

type unknownError struct{ error }

func (e unknownError) Unwrap() []error { return []error{e.error, ErrUnknown} }

// Unknown reports, as a UsageError, a name that is not among known, and
// suggests the nearest.
func Unknown(what, name string, known []string) error {
	return unknownError{suggest(what, name, known)}
}

func suggest(what, name string, known []string) error {
	const listed = 16
	nearest := Nearest(name, known)
	switch {
	case nearest != "":
		return Usagef("unknown %s %q: did you mean %q?", what, name, nearest)
	case len(known) == 0:
		return Usagef("unknown %s %q: there are none", what, name)
	case len(known) > listed:
		known = append(known[:listed:listed], "...")
	}
	return Usagef("unknown %s %q: choose from %s", what, name, strings.Join(known, ", "))
}

// Nearest returns the known name of which name looks a misspelling, if any.
func Nearest(name string, known []string) string {
	nearest, distance := "", max(2, len(name)/3)+1
	for _, candidate := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if d < distance && d < len(candidate) {
			nearest, distance = candidate, d
		}
	}
	return nearest
}

// OneLine makes a message safe to print, whatever file names it quotes: it has
// no line breaks, and no terminal control codes.
func OneLine(message string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case !unicode.IsControl(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return unicode.ReplacementChar
	}, message)
}
