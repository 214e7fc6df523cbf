package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"image"
	"io"
	"slices"
)

// TIFF (revision 6.0, and BigTIFF) has a reader of its own here because
// golang.org/x/image/tiff lacks floats, signed samples, planes and all pages
// but the first.

// The tags that are read.
const (
	tagSubfileType     = 254
	tagWidth           = 256
	tagHeight          = 257
	tagBits            = 258
	tagCompression     = 259
	tagPhotometric     = 262
	tagFillOrder       = 266
	tagDescription     = 270
	tagStripOffsets    = 273
	tagOrientation     = 274
	tagSamples         = 277
	tagRowsPerStrip    = 278
	tagStripLengths    = 279
	tagPlanar          = 284
	tagFaxOptions      = 292
	tagSoftware        = 305
	tagPredictor       = 317
	tagPalette         = 320
	tagTileWidth       = 322
	tagTileHeight      = 323
	tagTileOffsets     = 324
	tagTileLengths     = 325
	tagSubDirectories  = 330
	tagExtraSamples    = 338
	tagSampleFormat    = 339
	tagJPEGTables      = 347
	tagVolumeDepth     = 32997
	tagMetaMorphPlanes = 33629
	tagZeissInfo       = 34412
	tagGeoKeys         = 34735
	tagGDALMetadata    = 42112
	tagNoData          = 42113
	tagCameraRawKind   = 50706
	tagHamamatsu       = 65420
)

var errTIFFDirectory = errors.New("its directory is malformed")

// tiffFile reads only what is asked for, since a stack can be larger than memory.
type tiffFile struct {
	*io.SectionReader
	path  string
	order binary.ByteOrder
	// word is the size of an offset: 4 bytes, or 8 in BigTIFF.
	word  int
	first int64
}

func openTIFF(r *io.SectionReader, path string) (*tiffFile, error) {
	f := &tiffFile{SectionReader: r, path: path, order: binary.LittleEndian, word: 4}
	header, err := f.bytesAt(0, 16)
	if err != nil {
		return nil, err
	}
	if header[0] == 'M' {
		f.order = binary.BigEndian
	}
	if f.order.Uint16(header[2:]) == 43 {
		f.word = 8
	}
	f.first = f.integer(header[f.word : 2*f.word])
	return f, nil
}

// withTIFF calls use with a TIFF file that another one names.
func withTIFF[T any](path string, use func(*tiffFile) (T, error)) (T, error) {
	return withFile(path, func(r *io.SectionReader, f format) (result T, err error) {
		file, err := openTIFF(r, path)
		if err != nil || f.name != "TIFF" {
			return result, cmp.Or(err, errTIFFDirectory)
		}
		return use(file)
	})
}

func (f *tiffFile) holds(offset, length int64) bool {
	return offset >= 0 && length >= 0 && offset <= f.Size() && length <= f.Size()-offset
}

func (f *tiffFile) bytesAt(offset, length int64) ([]byte, error) {
	if !f.holds(offset, length) {
		return nil, errTruncated
	}
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(f, offset, length), data)
	return data, err
}

// integer decodes an unsigned number of 1, 2, 4 or 8 bytes.
func (f *tiffFile) integer(b []byte) int64 {
	switch len(b) {
	case 1:
		return int64(b[0])
	case 2:
		return int64(f.order.Uint16(b))
	case 4:
		return int64(f.order.Uint32(b))
	}
	return int64(f.order.Uint64(b))
}

// directory describes one page. The first failure to read a tag stays in err.
type directory struct {
	file    *tiffFile
	offset  int64
	entries []byte
	next    int64
	err     error
}

func (f *tiffFile) directoryAt(offset int64) (*directory, error) {
	countSize := int64(2)
	if f.word == 8 {
		countSize = 8
	}
	header, err := f.bytesAt(offset, countSize)
	if err != nil {
		return nil, err
	}
	count := f.integer(header)
	if offset == 0 || count < 1 || count > 4096 {
		return nil, errTIFFDirectory
	}
	length := count * int64(4+2*f.word)
	body, err := f.bytesAt(offset+countSize, length+int64(f.word))
	if err != nil {
		return nil, err
	}
	return &directory{file: f, offset: offset, entries: body[:length], next: f.integer(body[length:])}, nil
}

// integerSizes gives the bytes of each field type that holds text or integers.
var integerSizes = [...]int64{1: 1, 2: 1, 3: 2, 4: 4, 6: 1, 7: 1, 8: 2, 9: 4, 13: 4, 16: 8, 17: 8, 18: 8}

// entry returns a tag's field type, its number of values, and those or their offset.
func (d *directory) entry(tag uint16) (kind int, count int64, value []byte) {
	f := d.file
	for entry := range slices.Chunk(d.entries, 4+2*f.word) {
		if f.order.Uint16(entry) == tag {
			return int(f.order.Uint16(entry[2:])), f.integer(entry[4 : 4+f.word]), entry[4+f.word:]
		}
	}
	return 0, 0, nil
}

// count returns how many values a tag has.
func (d *directory) count(tag uint16) int {
	_, count, _ := d.entry(tag)
	return int(count)
}

func (d *directory) has(tag uint16) bool { return d.count(tag) > 0 }

// text returns a tag's string, or nil if it has none.
func (d *directory) text(tag uint16) []byte {
	if kind, _, _ := d.entry(tag); kind >= len(integerSizes) || integerSizes[kind] != 1 {
		return nil
	}
	data, _ := d.raw(tag)
	data, _, _ = bytes.Cut(data, []byte{0})
	return data
}

// raw returns a tag's values as stored, and the size of one.
func (d *directory) raw(tag uint16) (data []byte, size int) {
	kind, count, value := d.entry(tag)
	if value == nil || d.err != nil {
		return nil, 1
	}
	if kind >= len(integerSizes) || integerSizes[kind] == 0 || count < 0 || count > d.file.Size() {
		d.err = errTIFFDirectory
		return nil, 1
	}
	length := count * integerSizes[kind]
	if length <= int64(len(value)) {
		return value[:length], int(integerSizes[kind])
	}
	data, d.err = d.file.bytesAt(d.file.integer(value), length)
	return data, int(integerSizes[kind])
}

func (d *directory) integers(tag uint16) []int64 {
	data, size := d.raw(tag)
	values := make([]int64, len(data)/size)
	for i := range values {
		values[i] = d.file.integer(data[i*size : (i+1)*size])
	}
	return values
}

// integer returns a tag's first value, capped so that products cannot overflow.
func (d *directory) integer(tag uint16, absent int) int {
	data, size := d.raw(tag)
	if len(data) == 0 {
		return absent
	}
	return int(min(uint64(d.file.integer(data[:size])), 1<<30))
}

func (d *directory) size() image.Point {
	return image.Pt(d.integer(tagWidth, 0), d.integer(tagHeight, 0))
}

// exifOrientation returns the orientation in an EXIF block, which is laid out
// as a TIFF file, or 0 if it has none.
func exifOrientation(exif []byte) int {
	exif = bytes.TrimPrefix(exif, []byte("Exif\x00\x00"))
	if !isTIFF(exif) {
		return 0
	}
	// Some writers end the block without the link to a next directory.
	padded := append(bytes.Clone(exif), 0, 0, 0, 0)
	file, err := openTIFF(io.NewSectionReader(bytes.NewReader(padded), 0, int64(len(padded))), "")
	if err != nil {
		return 0
	}
	first, err := file.directoryAt(file.first)
	if err != nil {
		return 0
	}
	return first.integer(tagOrientation, 0)
}

func isTIFF(head []byte) bool {
	return hasPrefix(head, "II*\x00", "MM\x00*", "II+\x00", "MM\x00+")
}
