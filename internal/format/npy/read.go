// Package npy reads and writes NumPy's .npy (versions 1 to 3) and .npz files.
package npy

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

const (
	magic     = "\x93NUMPY"
	maxHeader = 1 << 20
)

var errHeader = errors.New("the .npy header is damaged: save the array again with numpy.save")

// Read reads the header of an .npy file. The array reads its values from file.
func Read(file *io.SectionReader) (*array.Array, error) {
	header, data, err := split(file)
	if err != nil {
		return nil, err
	}
	fields := map[string]string{}
	for _, match := range headerField().FindAllStringSubmatch(header, -1) {
		fields[match[1]] = match[2]
	}
	if fields["descr"] == "[" {
		return &array.Array{Unsupported: "records with named fields: save a plain array (numpy.lib.recfunctions.structured_to_unstructured)"}, nil
	}
	if len(fields) != 3 || !strings.HasPrefix(fields["shape"], "(") {
		return nil, errHeader
	}
	a := &array.Array{ColumnMajor: fields["fortran_order"] == "True"}
	for side := range strings.FieldsFuncSeq(fields["shape"], func(r rune) bool { return strings.ContainsRune("(), L", r) }) {
		n, err := strconv.Atoi(side)
		if err != nil {
			return nil, errHeader
		}
		a.Shape = append(a.Shape, n)
	}
	if _, err := array.Count(a.Shape); err != nil {
		return nil, err
	}
	return a, attach(a, strings.Trim(fields["descr"], `'"`), data)
}

// headerField matches an entry of the Python dictionary that is the header.
var headerField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"](descr|fortran_order|shape)['"]\s*:\s*(['"][^'"]+['"]|True|False|\([^)]*\)|\[)`)
})

func split(file *io.SectionReader) (header string, data *io.SectionReader, err error) {
	var lead [12]byte
	if err := array.Fill(lead[:], file, 0); err != nil {
		return "", nil, err
	}
	if !bytes.HasPrefix(lead[:], []byte(magic)) {
		return "", nil, errors.New("this is not an .npy file: save the array with numpy.save")
	}
	start, length := int64(12), int64(binary.LittleEndian.Uint32(lead[8:]))
	switch version := lead[6]; version {
	case 1:
		start, length = 10, length&0xffff
	case 2, 3:
	default:
		return "", nil, fmt.Errorf(".npy version %d is not supported: save with numpy.lib.format.write_array(file, a, (2, 0))", version)
	}
	if length > maxHeader {
		return "", nil, errHeader
	}
	text := make([]byte, length)
	if err := array.Fill(text, file, start); err != nil {
		return "", nil, err
	}
	return string(text), io.NewSectionReader(file, start+length, file.Size()-start-length), nil
}

// attach gives the array its values, of the type that descr names.
func attach(a *array.Array, descr string, data *io.SectionReader) error {
	kind, big := strings.TrimLeft(descr, "<>|="), strings.HasPrefix(descr, ">")
	if kind == "" {
		return errHeader
	}
	size, _ := strconv.Atoi(kind[1:])
	switch {
	case array.Type(kind).Valid():
		a.Numbers = array.Packed{Bytes: data, Type: array.Type(kind), BigEndian: big}
	case (kind[0] == 'U' || kind[0] == 'S') && size > 0 && size < maxHeader:
		wide := kind[0] == 'U'
		if wide {
			size *= 4
		}
		a.Text = func() ([]string, error) { return readText(data, a.Len(), size, wide, big) }
	case kind[0] == 'c':
		a.Unsupported = "complex numbers: save abs(a) or a.real"
	case kind[0] == 'O':
		a.Unsupported = "pickled Python objects: save a.astype(float), or a.astype(str) for labels"
	default:
		a.Unsupported = fmt.Sprintf("values of type %q: save a.astype(float)", descr)
	}
	if a.Unsupported == "" && int64(a.Len())*int64(size) > data.Size() {
		return array.ErrDamaged
	}
	return nil
}

// readText reads count strings of size bytes, padded with zeros; wide ones are UTF-32.
func readText(data io.ReaderAt, count, size int, wide, big bool) ([]string, error) {
	if err := memory.Check(float64(count)*float64(2*size+16), "reading the text", "save the labels as numbers"); err != nil {
		return nil, err
	}
	raw := make([]byte, count*size)
	if err := array.Fill(raw, data, 0); err != nil {
		return nil, err
	}
	var order binary.ByteOrder = binary.LittleEndian
	if big {
		order = binary.BigEndian
	}
	texts := make([]string, count)
	for i := range texts {
		cell := raw[i*size:][:size]
		if wide {
			runes := make([]rune, size/4)
			for j := range runes {
				runes[j] = rune(order.Uint32(cell[4*j:]))
			}
			cell = []byte(string(runes))
		}
		texts[i] = string(bytes.TrimRight(cell, "\x00"))
	}
	return texts, nil
}

// ReadArchive reads the headers of the arrays in an .npz file.
func ReadArchive(file *io.SectionReader) ([]*array.Array, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, errors.New("this is not an .npz file, or it is cut short: save it again with numpy.savez")
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	var arrays []*array.Array
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			continue
		}
		a, err := readMember(file, member)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		a.Name = name
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func readMember(file *io.SectionReader, member *zip.File) (*array.Array, error) {
	offset, err := member.DataOffset()
	if err != nil || member.CompressedSize64 > uint64(file.Size()) {
		return nil, array.ErrDamaged
	}
	packed := int64(member.CompressedSize64)
	if member.Method == zip.Store {
		return Read(io.NewSectionReader(file, offset, packed))
	}
	content, err := array.Inflated(func() (io.Reader, error) { return member.Open() }, packed, int64(member.UncompressedSize64))
	if err != nil {
		return nil, err
	}
	return Read(content)
}
