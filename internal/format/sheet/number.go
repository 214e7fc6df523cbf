package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// parsePlain reads a finite decimal number as programs write it.
func parsePlain(cell string) (float64, bool) {
	v, err := strconv.ParseFloat(cell, 64)
	return v, err == nil && math.Abs(v) <= math.MaxFloat64 && !isGoLiteral(cell)
}

// isGoLiteral finds what ParseFloat accepts beyond decimal numbers: 1_000 and 0x1p4.
func isGoLiteral(cell string) bool {
	return strings.IndexByte(cell, '_') >= 0 || len(cell) > 4 && (cell[1]|0x20 == 'x' || cell[2]|0x20 == 'x')
}

var numeric = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−(<>]?\p{Sc}?\pZ?[-+−]?[.,]?\d[\d.,'’\pZ]*([eEdD][-+]?\d+)?\pZ?[%\p{Sc})-]?$`)
})

var dottedDate = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d+\.\d\d?\.\d+$`) })

// LooksNumeric tells whether a cell was meant as a number, in any notation.
func LooksNumeric(cell string) bool {
	_, plain := parsePlain(cell)
	return plain || numeric().MatchString(cell) && !dottedDate().MatchString(cell)
}

// IsMissing tells whether a cell is one of the usual marks for no value.
func IsMissing(cell string) bool {
	return len(cell) <= 4 && slices.Contains([]string{"", "na", "n/a", "nan", "null", "none", "?", "-", ".", "#n/a", "<na>"}, strings.ToLower(cell))
}

// Notation is a table's decimal mark, or 0 where its cells leave that open.
type Notation byte

// grouped is the notation of a table whose only marks seem to be thousands separators.
const grouped Notation = '?'

// Notation finds the decimal mark from the given columns of the first rows. It
// is doubtful if, between semicolons, every point could be a thousands separator.
func (r *Reader) Notation(columns []int) (n Notation, doubtful bool) {
	const enough = 200
	votes := map[Notation]int{}
	var point, comma, mixed bool
	for _, column := range columns {
		var marked, bare bool
		for _, row := range r.Head {
			if column >= len(row.Cells) || votes['.']+votes[','] >= enough {
				continue
			}
			switch cell := row.Cells[column]; {
			case !strings.ContainsAny(cell, ".,"):
				bare = bare || row.Line > r.Head[0].Line && cell != "0" && LooksNumeric(cell)
			case LooksNumeric(cell):
				votes[markIn(cell)]++
				marked, point, comma = true, point || strings.Contains(cell, "."), comma || strings.Contains(cell, ",")
			}
		}
		mixed = mixed || marked && bare // no format with three decimals writes both 345 and 1.234
	}
	switch {
	case votes[','] > votes['.']:
		return ',', false
	case votes['.'] > 0:
		return '.', false
	case r.Delimiter != ';':
		return 0, false
	case mixed:
		return grouped, false
	case comma && !point: // spreadsheets use semicolons where the comma is the decimal mark
		return ',', false
	}
	return 0, point
}

// markIn returns the decimal mark if only one makes a number of the cell.
func markIn(cell string) Notation {
	_, withPoint := parseWith(cell, '.', ',')
	switch _, withComma := parseWith(cell, ',', '.'); {
	case withPoint == withComma:
		return 0
	case withPoint:
		return '.'
	}
	return ','
}

// Parse reads a number. Its error completes a sentence that names the cell.
func (n Notation) Parse(cell string) (float64, error) {
	if v, ok := n.parseUngrouped(cell); ok {
		return v, nil
	}
	point, isPoint := parseWith(cell, '.', ',')
	comma, isComma := parseWith(cell, ',', '.')
	switch {
	case isComma && (n == ',' || !isPoint):
		return comma, nil
	case isPoint && (n == '.' || !isComma || point == comma):
		return point, nil
	case isPoint:
		return 0, fmt.Errorf("is %q, which could be %v or %v: save the numbers with a decimal point and no thousands separator", cell, point, comma)
	case IsMissing(cell):
		return 0, fmt.Errorf("has no value (%q): fill it in or remove the row", cell)
	}
	return 0, fmt.Errorf("is %.40q, not a finite number: correct it or remove the row", cell)
}

// parseUngrouped is the fast path, for numbers without thousands separators.
func (n Notation) parseUngrouped(cell string) (float64, bool) {
	switch {
	case n == 0 && strings.IndexByte(cell, '.') < 0:
		if whole, err := strconv.Atoi(cell); err == nil {
			return float64(whole), true
		}
	case n == ',' || n == grouped:
		if i := strings.IndexByte(cell, ','); i >= 0 && n == ',' {
			return parsePlain(cell[:i] + "." + cell[i+1:])
		} else if strings.Contains(cell, ".") {
			return 0, false
		}
	}
	return parsePlain(cell)
}

// parseWith reads a number with a decimal mark, and with the other mark, spaces
// or apostrophes as thousands separators.
func parseWith(cell string, mark, other rune) (float64, bool) {
	cell = strings.ReplaceAll(cell, "−", "-")
	whole, fraction, hasMark := strings.Cut(cell, string(mark))
	isSeparator := func(r rune) bool { return r == other || r == '\'' || r == '’' || unicode.IsSpace(r) }
	if strings.ContainsFunc(whole, isSeparator) {
		groups := strings.Split(strings.Map(func(r rune) rune {
			if isSeparator(r) {
				return ' '
			}
			return r
		}, whole), " ")
		if slices.ContainsFunc(groups[1:], func(g string) bool { return len(g) != 3 || strings.Trim(g, "0123456789") != "" }) {
			return 0, false
		}
		if lead := strings.TrimLeft(groups[0], "+-"); lead == "" || len(lead) > 3 || lead[0] == '0' {
			return 0, false
		}
		whole = strings.Join(groups, "")
	}
	if hasMark {
		whole += "." + fraction
	}
	return parsePlain(whole)
}
