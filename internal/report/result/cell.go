package result

import (
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Kind is the type of a cell's value.
type Kind uint8

// The kinds of cells.
const (
	EmptyKind Kind = iota
	TextKind
	NumberKind
	BoolKind
)

// Cell is one value in a table. The zero Cell is empty.
type Cell struct {
	text   string
	number float64
	kind   Kind
}

// Text returns a cell of text, which is empty if the text is.
func Text(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{kind: TextKind, text: s}
}

// Number returns a numeric cell. NaN stands for "not computed" and gives an
// empty one.
func Number(v float64) Cell {
	if math.IsNaN(v) {
		return Cell{}
	}
	return Cell{kind: NumberKind, number: v}
}

// Bool returns a cell that is true or false.
func Bool(b bool) Cell {
	if b {
		return Cell{kind: BoolKind, number: 1}
	}
	return Cell{kind: BoolKind}
}

// Kind returns the type of the cell's value.
func (c Cell) Kind() Kind { return c.kind }

// Float returns a number's value, 1 or 0 for a boolean, and otherwise NaN.
func (c Cell) Float() float64 {
	if c.kind == NumberKind || c.kind == BoolKind {
		return c.number
	}
	return math.NaN()
}

// String returns the value in full: a number reads back exactly.
func (c Cell) String() string { return c.format(-1) }

// Brief returns the value for people: a fraction has four digits, and text
// holds nothing that would break a line or steer a terminal.
func (c Cell) Brief() string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Noncharacter_Code_Point) {
			return unicode.ReplacementChar
		}
		return r
	}, c.format(4))
}

func (c Cell) format(digits int) string {
	size := math.Abs(c.number)
	switch {
	case c.kind == BoolKind:
		return strconv.FormatBool(c.number != 0)
	case c.kind != NumberKind:
		return c.text
	case size == 0:
		return "0"
	case size < 1e15 && (size == math.Trunc(size) || digits > 0 && size >= 1000):
		return strconv.FormatFloat(c.number, 'f', 0, 64)
	}
	return strconv.FormatFloat(c.number, 'g', digits, 64)
}
