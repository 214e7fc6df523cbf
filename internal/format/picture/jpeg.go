package picture

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"math"
	"math/bits"
	"slices"
	"sync"
)

// JPEG markers (ITU-T T.81, table B.1).
const (
	markBaseline    = 0xc0
	markProgressive = 0xc2
	markHuffman     = 0xc4
	markLastFrame   = 0xcf
	markRestart     = 0xd0
	markStart       = 0xd8
	markEnd         = 0xd9
	markScan        = 0xda
	markQuantizer   = 0xdb
	markInterval    = 0xdd
	markJFIF        = 0xe0
	markEXIF        = 0xe1
	markAdobe       = 0xee
)

// maxScans is far above what encoders write. A scan of a few bytes can cost a
// pass over the whole picture, so their number must be limited.
const maxScans = 100

// segment is a marker with its parameters and, for a scan, its coded data.
type segment struct {
	marker      byte
	body, coded []byte
}

type jpegFile []segment

func splitJPEG(data []byte) (file jpegFile) {
	for at := nextMarker(data, 0); at < len(data); {
		s, end := segment{marker: data[at+1]}, at+4
		if s.marker == markEnd {
			return append(file, s)
		}
		if end <= len(data) {
			end = max(end, at+2+int(binary.BigEndian.Uint16(data[at+2:])))
		}
		if end > len(data) {
			break
		}
		s.body, at = data[at+4:end], nextMarker(data, end)
		if s.marker == markScan {
			s.coded = data[end:at]
		}
		file = append(file, s)
	}
	return file
}

// nextMarker returns the position of the next segment, or the length of data.
func nextMarker(data []byte, at int) int {
	for {
		skip := bytes.IndexByte(data[at:], 0xff)
		if at += skip + 1; skip < 0 || at == len(data) {
			return len(data)
		}
		if marker := data[at]; marker != 0 && marker != 0xff && (marker < markRestart || marker > markStart) {
			return at - 1
		}
	}
}

func (f jpegFile) with(marker byte) jpegFile {
	return slices.DeleteFunc(slices.Clone(f), func(s segment) bool { return s.marker != marker })
}

func (f jpegFile) decode(want Want) (image.Image, error) {
	pieces := [][]byte{{0xff, markStart}}
	for _, s := range f {
		pieces = append(pieces, binary.BigEndian.AppendUint16([]byte{0xff, s.marker}, uint16(2+len(s.body))), s.body, s.coded)
	}
	const coefficientBytes = 12 // A progressive file is held as 32-bit coefficients.
	return decodeImage(bytes.Join(pieces, nil), want, coefficientBytes*len(f.with(markProgressive)))
}

func decodeJPEG(data []byte, want Want) (*Picture, error) {
	file, orientation := splitJPEG(data), 0
	for _, s := range file.with(markEXIF) {
		orientation = cmp.Or(orientation, exifOrientation(s.body))
	}
	img, err := file.image(want)
	if err != nil {
		return nil, err
	}
	want.jpeg = true
	return fromImage(img, orientation, want), nil
}

// standardHuffmanTables returns the tables of T.81 annex K, which Go's encoder writes.
var standardHuffmanTables = sync.OnceValue(func() jpegFile {
	var example bytes.Buffer
	_ = jpeg.Encode(&example, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil)
	return splitJPEG(example.Bytes()).with(markHuffman)
})

// image decodes the file, including three kinds that image/jpeg refuses.
func (f jpegFile) image(want Want) (img image.Image, err error) {
	at := slices.IndexFunc(f, func(s segment) bool {
		return markBaseline <= s.marker && s.marker <= markLastFrame && s.marker != markHuffman
	})
	if at < 0 || len(f[at].body) < 9 || len(f.with(markQuantizer)) == 0 && f[at].marker <= markProgressive {
		return nil, errTruncated
	}
	frame, last := f[at], f[len(f)-1]
	switch {
	case frame.marker > markProgressive:
		return nil, unsupported("lossless, hierarchical or arithmetic-coded JPEG")
	case frame.body[0] != 8:
		return nil, unsupported(fmt.Sprintf("%d-bit JPEG", frame.body[0]))
	case len(f.with(markScan)) > maxScans:
		return nil, fmt.Errorf("it has over %d scans", maxScans)
	}
	// Webcams leave out the Huffman tables.
	if len(f.with(markHuffman)) == 0 {
		f = slices.Concat(standardHuffmanTables(), f)
	}
	// A file of one scan may lack its end marker. Zeros there are an unfinished copy.
	oneScan := frame.marker != markProgressive && last.marker == markScan && bytes.HasPrefix(last.body, frame.body[5:6])
	if oneScan && !bytes.HasSuffix(last.coded, make([]byte, 8)) {
		f = append(slices.Clip(f), segment{marker: markEnd})
	}
	img, err = f.decode(want)
	if _, invalid := errors.AsType[jpeg.FormatError](err); invalid && last.marker != markEnd {
		return nil, errTruncated
	} else if invalid && frame.body[5] == 3 && len(f.with(markInterval)) > 0 {
		return f.decodeLumaSeparately(frame, want)
	}
	if feature, ok := errors.AsType[jpeg.UnsupportedError](err); ok {
		return nil, unsupported(fmt.Sprintf("this kind of JPEG (%s)", string(feature)))
	}
	return img, err
}

// decodeLumaSeparately reads a file of several scans with subsampled chroma and
// restart markers. image/jpeg miscounts the restart interval in a scan of the
// luma alone, except in a grey file, so those scans are decoded as one.
func (f jpegFile) decodeLumaSeparately(frame segment, want Want) (image.Image, error) {
	isLuma := func(s segment) bool { return s.marker == markScan && bytes.HasPrefix(s.body, []byte{1, frame.body[6]}) }
	img, err := slices.DeleteFunc(slices.Clone(f), isLuma).decode(want)
	if err != nil {
		return nil, err
	}
	ycc, ok := img.(*image.YCbCr)
	if !ok {
		return nil, errors.New("its compressed data is corrupt")
	}
	gray := jpegFile{{marker: frame.marker, body: slices.Concat(frame.body[:5], []byte{1}, frame.body[6:9])}}
	if frame.marker == markProgressive {
		gray = append(gray, dcScan(ycc, frame.body[6], f.dcStep(frame.body[8]))...)
	}
	rest := slices.DeleteFunc(slices.Clone(f), func(s segment) bool { return s.marker == frame.marker || s.marker == markScan && !isLuma(s) })
	img, err = append(gray, rest...).decode(want)
	if err != nil {
		return nil, err
	}
	ycc.Y, ycc.YStride = img.(*image.Gray).Pix, img.(*image.Gray).Stride
	return ycc, nil
}

// dcStep returns the first entry of a quantization table.
func (f jpegFile) dcStep(table byte) (step int) {
	for _, s := range f.with(markQuantizer) {
		for at := 0; at+64 < len(s.body); at += 65 + 64*int(s.body[at]>>4) {
			switch s.body[at] {
			case table:
				step = int(s.body[at+1])
			case 0x10 | table: // 16-bit entries
				step = int(binary.BigEndian.Uint16(s.body[at+1:]))
			}
		}
	}
	return max(step, 1)
}

// dcScan encodes a luma plane of flat 8 × 8 blocks as a scan of DC coefficients.
// Its Huffman table gives a difference of n bits a code of 16 − n bits.
func dcScan(img *image.YCbCr, component byte, step int) jpegFile {
	var coded []byte
	previous := 0
	for y := 0; y < img.Rect.Dy(); y += 8 {
		for x := 0; x < img.Rect.Dx(); x += 8 {
			difference := int(math.Round(8*(float64(img.Y[y*img.YStride+x])-128)/float64(step))) - previous
			previous += difference
			n := bits.Len(uint(max(difference, -difference)))
			if difference < 0 {
				difference += 1<<n - 1
			}
			coded = binary.BigEndian.AppendUint16(coded, uint16(1<<12-2<<n+difference))
		}
	}
	table := slices.Concat(make([]byte, 5), bytes.Repeat([]byte{1}, 12), []byte{11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0})
	return jpegFile{
		{marker: markHuffman, body: table},
		{markScan, []byte{1, component, 0, 0, 0, 0}, bytes.ReplaceAll(coded, []byte{0xff}, []byte{0xff, 0})},
	}
}
