package sheet

import (
	"fmt"
	"slices"
	"strings"
)

// Block is a run of whole rows.
type Block struct {
	text      string
	line      int
	delimiter rune
	// from is the first line below any titles.
	from int
}

// Each calls do with every row. The slice of cells is reused between calls.
func (b *Block) Each(do func(Row) error) error {
	var cells []string
	text, next := b.text, b.line
	for text != "" {
		row := Row{Line: next}
		line, rest, _ := strings.Cut(text, "\n")
		switch {
		case b.delimiter == ' ':
			cells = words(cells[:0], line)
		case strings.Contains(line, `"`) && row.Line >= b.from:
			var closed bool
			if cells, rest, closed = quoted(cells[:0], text, byte(b.delimiter)); !closed {
				return fmt.Errorf("line %d has a quote that is not closed at the end of its cell: close or remove it", row.Line)
			}
			next += max(0, strings.Count(text[:len(text)-len(rest)], "\n")-1)
		default:
			cells = split(cells[:0], line, byte(b.delimiter))
		}
		text, next = rest, next+1
		if row.Cells = trim(cells); row.Cells != nil && row.Line >= b.from {
			if err := do(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// split appends the cells of a line without quotes. On cells as short as numbers
// it is faster than strings.Split.
func split(cells []string, line string, delimiter byte) []string {
	start := 0
	for i := range len(line) {
		if line[i] == delimiter {
			cells, start = append(cells, line[start:i]), i+1
		}
	}
	return append(cells, line[start:])
}

// words appends the cells between blanks. Quotes keep a cell together, as in
// R's write.table.
func words(cells []string, line string) []string {
	for i, part := range strings.Split(line, `"`) {
		if i%2 == 1 {
			cells = append(cells, part)
		} else {
			cells = slices.AppendSeq(cells, strings.FieldsSeq(part))
		}
	}
	return cells
}

// quoted appends the cells of the first row of text, by the rules of RFC 4180.
// Unlike encoding/csv it allows spaces around quotes and a quote within a bare
// cell, yet refuses an unclosed one, and it copies only cells that hold quotes.
func quoted(cells []string, text string, delimiter byte) (_ []string, rest string, closed bool) {
	for {
		end := 0
		if opened, isQuoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`); isQuoted {
			for {
				next := strings.IndexByte(opened[end:], '"')
				if next < 0 {
					return nil, "", false
				}
				if end += next + 1; !strings.HasPrefix(opened[end:], `"`) {
					break
				}
				end++
			}
			cells = append(cells, strings.ReplaceAll(opened[:end-1], `""`, `"`))
			text, end = strings.TrimLeft(opened[end:], " \r"), 0
		} else {
			for end < len(text) && text[end] != delimiter && text[end] != '\n' {
				end++
			}
			cells = append(cells, text[:end])
		}
		if end == len(text) || text[end] != delimiter {
			rest, ended := strings.CutPrefix(text[end:], "\n")
			return cells, rest, ended || rest == ""
		}
		text = text[end+1:]
	}
}

// trim trims the cells, and returns nil for a blank row.
func trim(cells []string) []string {
	blank := true
	for i, cell := range cells {
		if cell != "" && (cell[0] <= '\'' || cell[0] > '~' || cell[len(cell)-1] <= ' ' || cell[len(cell)-1] > '~') {
			cell = unescape(strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")))
			cells[i] = cell
		}
		blank = blank && cell == ""
	}
	if blank {
		return nil
	}
	return cells
}
