package matfile

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf16"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// The classes of arrays, and the flags beside them.
const (
	mxCell   = 1
	mxStruct = 2
	mxChar   = 4
	mxSparse = 5
	mxDouble = 6
	mxUint64 = 15
	mxOpaque = 17

	flagLogical = 0x200
	flagComplex = 0x800
)

// Limits on the structs and cells of one file.
const (
	maxDepth  = 32
	maxArrays = 2_000_000
	maxName   = 256
)

const (
	holdsComplex = "complex numbers: save abs(X) or real(X)"
	holdsObject  = "a MATLAB object (a table, string, categorical or function): save table2array(X), double(X) or cellstr(X)"
)

// variable returns the arrays in a matrix element. At the top level the
// element names itself; below it, the caller gives the path.
func (r *reader) variable(e element, path string, depth int) ([]*array.Array, error) {
	if r.visited++; r.visited > maxArrays || depth > maxDepth {
		return nil, fmt.Errorf("structs and cells are limited to %d arrays and %d levels: save the matrix and its labels alone", maxArrays, maxDepth)
	}
	if e.kind != miMatrix {
		return nil, array.ErrDamaged
	}
	if e.data.Size() == 0 {
		return []*array.Array{{Name: path, Shape: []int{0, 0}, Numbers: scalars{}}}, nil
	}
	rest := e.data
	a, flags, err := r.header(&rest)
	if err != nil {
		return nil, err
	}
	if depth > 0 {
		a.Name = path
	} else if a.Name == "" { // MATLAB's private data for objects
		return nil, nil
	}
	switch class := flags & 0xff; {
	case flags&flagComplex != 0:
		a.Unsupported = holdsComplex
	case class == mxCell:
		return r.cell(a, rest, depth)
	case class == mxStruct:
		return r.structure(a, rest, depth)
	case class == mxChar:
		err = r.text(a, rest)
	case class == mxSparse:
		err = r.sparse(a, rest, flags&flagLogical != 0)
	case class >= mxDouble && class <= mxUint64:
		err = r.dense(a, rest)
	default:
		a.Unsupported = holdsObject
	}
	return []*array.Array{a}, err
}

func (r *reader) header(rest **io.SectionReader) (a *array.Array, flags int, err error) {
	words, err := r.integers(rest, 2, 2)
	if err != nil {
		return nil, 0, err
	}
	a, flags = &array.Array{ColumnMajor: true}, words[0]
	if flags&0xff != mxOpaque { // the one class that has no shape
		if a.Shape, err = r.integers(rest, 2, 1<<10); err != nil {
			return nil, 0, err
		}
	}
	if _, err = array.Count(a.Shape); err != nil {
		return nil, 0, err
	}
	if a.Name, err = r.names(rest); err == nil && len(a.Name) > maxName {
		err = array.ErrDamaged
	}
	return a, flags, err
}

func (r *reader) dense(a *array.Array, rest *io.SectionReader) error {
	values, err := r.numbers(&rest)
	if err != nil {
		return err
	}
	if values.Len() != a.Len() {
		return array.ErrDamaged
	}
	a.Numbers = values.Numbers
	return nil
}

// children returns the arrays in the next count elements.
func (r *reader) children(rest *io.SectionReader, count, depth int, path func(i int) string) ([]*array.Array, error) {
	var arrays []*array.Array
	for i := range count {
		e, err := r.next(&rest)
		if err != nil {
			return nil, err
		}
		found, err := r.variable(e, path(i), depth+1)
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, found...)
	}
	return arrays, nil
}

func (r *reader) structure(a *array.Array, rest *io.SectionReader, depth int) ([]*array.Array, error) {
	width, err := r.integers(&rest, 1, 1)
	if err != nil {
		return nil, err
	}
	packed, err := r.names(&rest)
	if err != nil || packed == "" {
		return nil, err
	}
	if width[0] <= 0 || width[0] > maxName {
		return nil, array.ErrDamaged
	}
	fields := len(packed) / width[0]
	return r.children(rest, a.Len()*fields, depth, func(i int) string {
		field, _, _ := strings.Cut(packed[i%fields*width[0]:][:width[0]], "\x00")
		if a.Len() == 1 {
			return a.Name + "." + field
		}
		return fmt.Sprintf("%s(%d).%s", a.Name, i/fields+1, field)
	})
}

func (r *reader) cell(a *array.Array, rest *io.SectionReader, depth int) ([]*array.Array, error) {
	path := func(i int) string { return fmt.Sprintf("%s{%d}", a.Name, i+1) }
	items, err := r.children(rest, a.Len(), depth, path)
	if err != nil || len(items) != a.Len() || len(items) == 0 {
		return items, err
	}
	texts, numbers := true, true
	for i, item := range items {
		single := item.Name == path(i) && item.Len() <= 1
		texts = texts && single && (item.Text != nil || item.Len() == 0)
		numbers = numbers && single && item.Numbers != nil && item.Len() == 1
	}
	switch {
	case texts:
		a.Text = func() ([]string, error) { return joinTexts(items) }
	case numbers:
		a.Numbers = scalars(items)
	default:
		return items, nil
	}
	return []*array.Array{a}, nil
}

func joinTexts(items []*array.Array) ([]string, error) {
	texts := make([]string, len(items))
	for i, item := range items {
		if item.Len() == 0 {
			continue
		}
		text, err := item.Text()
		if err != nil {
			return nil, err
		}
		texts[i] = text[0]
	}
	return texts, nil
}

func (r *reader) text(a *array.Array, rest *io.SectionReader) error {
	e, err := r.next(&rest)
	if err != nil {
		return err
	}
	codes, err := r.vector(e)
	if err != nil {
		return err
	}
	asText(a, codes, e.kind == miUTF8)
	return nil
}

// asText makes a character array a vector of strings, one for each row.
func asText(a, codes *array.Array, utf8 bool) {
	rows, length := a.Shape[0], a.Len()
	if length == 0 {
		rows = min(rows, 1)
	}
	a.Shape = []int{rows, 1}
	a.Text = func() ([]string, error) {
		if codes.Len() == 0 {
			return make([]string, min(rows, 1)), nil
		}
		if err := memory.Check(32*float64(codes.Len()), "reading "+a.Name, "save the labels as numbers"); err != nil {
			return nil, err
		}
		values, err := codes.Floats()
		if err != nil {
			return nil, err
		}
		characters := decode(values, utf8)
		if rows == 0 || len(characters) < rows {
			return nil, array.ErrDamaged
		}
		texts := make([]string, rows)
		for i := range texts {
			var units []uint16
			for j := i; j < len(characters); j += rows {
				if c := characters[j]; c > 0xffff {
					units = utf16.AppendRune(units, c)
				} else {
					units = append(units, uint16(c))
				}
			}
			texts[i] = strings.TrimRight(string(utf16.Decode(units)), " \x00")
		}
		return texts, nil
	}
}

func decode(codes []float64, utf8 bool) []rune {
	runes, octets := make([]rune, len(codes)), make([]byte, len(codes))
	for i, code := range codes {
		runes[i], octets[i] = rune(code), byte(code)
	}
	if utf8 {
		return []rune(string(octets))
	}
	return runes
}

// scalars is a Source over the items of a cell.
type scalars []*array.Array

func (s scalars) ReadAt(dst []float64, at int) error {
	for i, item := range s[at:][:len(dst)] {
		if err := item.Numbers.ReadAt(dst[i:i+1], 0); err != nil {
			return err
		}
	}
	return nil
}
