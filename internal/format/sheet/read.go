// Package sheet reads delimited text as spreadsheets save it and people type
// it, and writes CSV that is safe to open in a spreadsheet.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	blockSize = 1 << 20
	// maxRow is the limit on the bytes in one row.
	maxRow     = 1 << 26
	maxColumns = 2_000_000
)

// Row is a row that is not blank, its cells trimmed of spaces.
type Row struct {
	// Line counts from 1, as an editor or a spreadsheet shows it.
	Line  int
	Cells []string
}

// HasExtension tells whether a file has the extension of a text table.
func HasExtension(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab", ".txt", ".dat", ".data"}, strings.ToLower(filepath.Ext(path)))
}

// Read returns all the rows, without the titles above them.
func Read(r io.Reader) ([]Row, error) {
	reader, err := NewReader(r)
	if err != nil {
		return nil, err
	}
	return reader.All()
}

// All returns the rows of the remaining blocks.
func (r *Reader) All() ([]Row, error) {
	var rows []Row
	for {
		block, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err == nil {
			rows, err = block.appendRows(rows, -1)
		}
		if err != nil {
			return nil, err
		}
	}
}

// Reader cuts a table into blocks of whole rows, which can be parsed in parallel.
type Reader struct {
	// Head holds the first rows, from which to learn the table's layout.
	Head []Row
	// Titles counts the rows that were skipped above them.
	Titles int
	// Delimiter separates the cells; a space stands for any run of blanks.
	Delimiter rune

	text    *bufio.Scanner
	pending *Block
	// line is the next line to read, and from is the first line below any titles.
	line, from int
}

// NewReader learns the delimiter from the start of r, which is UTF-8 or, behind
// a byte-order mark, UTF-16.
func NewReader(r io.Reader) (*Reader, error) {
	reader := &Reader{}
	reader.Restart(r)
	first, err := reader.Next()
	if errors.Is(err, io.EOF) {
		return reader, nil
	}
	if err != nil {
		return nil, err
	}
	if strings.Contains(first.text, "\x00") {
		return nil, errors.New("this is not a text table: save it as CSV UTF-8")
	}
	for line := range strings.Lines(first.text) {
		if len(line) >= maxColumns && slices.ContainsFunc([]string{",", ";", "\t", "|", " "}, func(d string) bool { return strings.Count(line, d) >= maxColumns }) {
			return nil, fmt.Errorf("the table is past the limit of %d columns: save it as .npy", maxColumns)
		}
	}
	reader.pending = first
	return reader, reader.detect(first)
}

// Restart reads the same table again from the start of text, with what was learned.
func (r *Reader) Restart(text io.Reader) {
	decoded := transform.NewReader(bufio.NewReaderSize(text, 1<<16), unicode.BOMOverride(transform.Nop))
	r.text, r.pending, r.line = bufio.NewScanner(fullReader{decoded}), nil, 1
	r.text.Buffer(nil, maxRow)
	r.text.Split(splitBlocks)
}

// fullReader fills the whole buffer. Otherwise a long row would be scanned
// again for each small piece that the decoder returns.
type fullReader struct{ io.Reader }

func (f fullReader) Read(buffer []byte) (int, error) {
	n, err := io.ReadFull(f.Reader, buffer)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

// Next returns the next block, or io.EOF.
func (r *Reader) Next() (*Block, error) {
	if block := r.pending; block != nil {
		r.pending = nil
		return block, nil
	}
	if !r.text.Scan() {
		switch err := r.text.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return nil, fmt.Errorf("the row at line %d is longer than the limit of %d MiB: look for an unclosed quote", r.line, maxRow>>20)
		case err != nil:
			return nil, err
		}
		return nil, io.EOF
	}
	text := r.text.Text()
	if !strings.Contains(text, "\n") { // Excel for Mac ended lines with a bare CR
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	block := &Block{text: text, line: r.line, delimiter: r.Delimiter, from: r.from}
	r.line += strings.Count(text, "\n")
	return block, nil
}

// splitBlocks cuts at the first line end that is past blockSize, past a few
// rows, and outside quotes, so the blocks depend on the text alone.
func splitBlocks(data []byte, atEOF bool) (advance int, token []byte, err error) {
	const leastRows = 8
	if len(data) == 0 || len(data) < blockSize && !atEOF {
		return 0, nil, nil
	}
	newline := byte('\n')
	if bytes.IndexByte(data, newline) < 0 {
		newline = '\r'
	}
	for end, rows, quoted := 0, 1, false; ; rows++ {
		length := bytes.IndexByte(data[end:], newline) + 1
		if length == 0 {
			break
		}
		quoted = endsQuoted(data[end:end+length], quoted)
		end += length
		if !quoted && end >= blockSize && (rows >= leastRows || end >= maxRow/leastRows) {
			return end, data[:end], nil
		}
	}
	if atEOF {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// endsQuoted tells whether a line ends inside a quoted cell. A quote that
// follows a letter or digit, as in 5" disk, opens none.
func endsQuoted(line []byte, quoted bool) bool {
	for at := 0; ; at++ {
		next := bytes.IndexByte(line[at:], '"')
		if next < 0 {
			return quoted
		}
		at += next
		if quoted || at == 0 || strings.IndexByte(`,;|" `+"\t", line[at-1]) >= 0 {
			quoted = !quoted
		}
	}
}
