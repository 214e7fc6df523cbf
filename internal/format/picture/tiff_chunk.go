package picture

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/disintegration/imaging"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/ccitt"

	numbers "github.com/lrrlab/lrrlab/internal/numeric/array"
)

// Compression schemes.
const (
	uncompressed   = 1
	faxGroup3      = 3
	faxGroup4      = 4
	lzwCompressed  = 5
	jpegCompressed = 7
	deflated       = 8
	packBits       = 32773
	oldDeflated    = 32946
	zstandard      = 50000
)

// chunk returns the first rows of a strip or tile, decompressed.
func (l *layout) chunk(index, rows int) ([]byte, error) {
	size := rows * l.rowBytes()
	if l.offsets[index] == 0 { // An empty tile may be left out. It is black, or has no data.
		if l.has(tagNoData) {
			return nil, l.errNoData()
		}
		return make([]byte, size), nil
	}
	length := int64(size)
	if l.compression != uncompressed {
		length = l.lengths[index]
	}
	data, err := l.file.bytesAt(l.offsets[index]+l.shift, length)
	if err != nil {
		return nil, err
	}
	if l.integer(tagFillOrder, 1) == 2 {
		for i, b := range data {
			data[i] = bits.Reverse8(b)
		}
	}
	if data, err = l.decompress(data, rows); err == nil && len(data) < size {
		err = errTruncated
	}
	return data, err
}

func (l *layout) decompress(data []byte, rows int) ([]byte, error) {
	size := rows * l.rowBytes()
	var stream io.Reader = bytes.NewReader(data)
	switch l.compression {
	case uncompressed:
		return data, nil
	case packBits:
		return unpackBits(data, size), nil
	case jpegCompressed:
		return l.decompressJPEG(data, rows)
	case lzwCompressed:
		return unLZW(data, size)
	case deflated, oldDeflated:
		inflater, err := zlib.NewReader(stream)
		if err != nil {
			return nil, err
		}
		stream = inflater
	case zstandard:
		decoder, err := zstd.NewReader(stream, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		defer decoder.Close()
		stream = decoder
	case faxGroup3, faxGroup4:
		format := ccitt.Group4
		if l.compression == faxGroup3 {
			format = ccitt.Group3
		}
		if l.integer(tagFaxOptions, 0) != 0 && format == ccitt.Group3 {
			return nil, unsupported("TIFF with options of Group 3 fax compression")
		}
		stream = io.LimitReader(ccitt.NewReader(stream, ccitt.MSB, format, l.chunkWidth, rows, &ccitt.Options{Invert: true}), int64(size))
	default:
		return nil, unsupported(fmt.Sprintf("TIFF with compression %d", l.compression))
	}
	// The buffer grows with the data, not with what the header claims. Asking
	// for one byte too many makes the stream reach its checksum.
	out := bytes.NewBuffer(make([]byte, 0, min(size, 8*len(data))+bytes.MinRead))
	_, err := out.ReadFrom(io.LimitReader(stream, int64(size)+1))
	return out.Bytes(), err
}

func unpackBits(data []byte, size int) []byte {
	var out []byte
	for len(data) > 1 && len(out) < size {
		switch count := int(int8(data[0])); {
		case count >= 0:
			end := min(count+2, len(data))
			out, data = append(out, data[1:end]...), data[end:]
		case count == math.MinInt8:
			data = data[1:]
		default:
			for range 1 - count {
				out = append(out, data[1])
			}
			data = data[2:]
		}
	}
	return out
}

func (l *layout) decompressJPEG(data []byte, rows int) ([]byte, error) {
	tables, _ := l.raw(tagJPEGTables)
	// The directory says what the samples are, so the stream's own markers are
	// replaced by one of Adobe's that says the same.
	adobe := segment{marker: markAdobe, body: []byte("Adobe\x00\x64\x00\x00\x00\x00\x00")}
	if l.integer(tagPhotometric, 0) == yccSamples {
		adobe.body[11] = 1
	}
	file := slices.DeleteFunc(splitJPEG(slices.Concat(bytes.TrimSuffix(tables, []byte{0xff, markEnd}), data)),
		func(s segment) bool { return s.marker == markJFIF || s.marker == markAdobe })
	img, err := append(jpegFile{adobe}, file...).image(Want{})
	if err != nil {
		return nil, err
	}
	var pix []byte
	var stride, step, samples int
	switch img := img.(type) {
	case *image.Gray:
		pix, stride, step, samples = img.Pix, img.Stride, 1, 1
	case *image.CMYK:
		pix, stride, step, samples = img.Pix, img.Stride, 4, 4
		for i := range pix { // image/jpeg inverts four channels, as Adobe's files need.
			pix[i] = ^pix[i]
		}
	default:
		if ycc, ok := img.(*image.YCbCr); ok {
			img = shrinkYCbCr(ycc, ycc.Rect.Size())
		}
		rgba := imaging.Clone(img)
		pix, stride, step, samples = rgba.Pix, rgba.Stride, 4, 3
	}
	if l.bits != 8 || samples != l.interleaved() || img.Bounds().Dx() < l.chunkWidth || img.Bounds().Dy() < rows {
		return nil, errTIFFDirectory
	}
	out := make([]byte, 0, rows*l.rowBytes())
	for y := range rows {
		for x := range l.chunkWidth {
			out = append(out, pix[y*stride+x*step:][:samples]...)
		}
	}
	return out, nil
}

// unpack turns a stored row, which it may overwrite, into the bits of its samples.
func (l *layout) unpack(dst []uint64, row []byte) {
	step, size := l.interleaved(), l.bits/8
	bigEndian := l.file.order == binary.BigEndian
	switch {
	case l.predictor == 3: // Differences of bytes, with the samples' top bytes first.
		for i := step; i < len(row); i++ {
			row[i] += row[i-step]
		}
		clear(dst)
		for part := range slices.Chunk(row, len(dst)) {
			for i, b := range part {
				dst[i] = dst[i]<<8 | uint64(b)
			}
		}
	case l.bits == 8:
		for i, b := range row {
			dst[i] = uint64(b)
		}
	case l.bits == 16 && bigEndian:
		for i := range dst {
			dst[i] = uint64(binary.BigEndian.Uint16(row[2*i : 2*i+2]))
		}
	case l.bits == 16:
		for i := range dst {
			dst[i] = uint64(binary.LittleEndian.Uint16(row[2*i : 2*i+2]))
		}
	case l.bits >= 32:
		for i := range dst {
			dst[i] = uint64(l.file.integer(row[i*size : (i+1)*size]))
		}
	default:
		var held uint64
		count := 0
		for i := range dst {
			for ; count < l.bits; count += 8 {
				held, row = held<<8|uint64(row[0]), row[1:]
			}
			count -= l.bits
			dst[i] = held >> count & (1<<l.bits - 1)
		}
	}
	if l.predictor == 2 {
		mask := uint64(1)<<l.bits - 1
		for i := step; i < len(dst); i++ {
			dst[i] = (dst[i] + dst[i-step]) & mask
		}
	}
}

// convert gives the values of the samples that lie a pixel apart in raw.
func (l *layout) convert(dst []float32, raw []uint64) {
	step := l.interleaved()
	switch {
	case l.format == unsignedSamples && l.bits < 64:
		for x := range dst {
			dst[x] = float32(int64(raw[x*step]))
		}
	case l.format == unsignedSamples:
		for x := range dst {
			dst[x] = float32(raw[x*step])
		}
	case l.format == signedSamples:
		for x := range dst {
			dst[x] = float32(int64(raw[x*step]) << (64 - l.bits) >> (64 - l.bits))
		}
	case l.bits == 16:
		for x := range dst {
			dst[x] = float32(numbers.Half(int(raw[x*step])))
		}
	case l.bits == 32:
		for x := range dst {
			dst[x] = math.Float32frombits(uint32(raw[x*step]))
		}
	default:
		for x := range dst {
			dst[x] = float32(math.Float64frombits(raw[x*step]))
		}
	}
}
