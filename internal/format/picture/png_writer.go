package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/zlib"
)

// WritePNG writes one grey plane, or others as red, green and blue, in 8 or 16
// bits with low as black and high as white. Every row has the filter Up:
// image/png tries five on each, and takes several times as long.
func WritePNG(w io.Writer, planes []Plane, bits int, low, high float32) error {
	const gray, trueColor, filterUp = 0, 2, 2
	kind := byte(gray)
	if len(planes) > 1 {
		planes, kind = Fold(planes), trueColor
	}
	width, height, step := planes[0].Width, planes[0].Height, len(planes)*bits/8
	row, above, filtered := make([]byte, width*step), make([]byte, width*step), make([]byte, height*(1+width*step))
	for y := range height {
		for c, plane := range planes {
			if bits == 8 {
				quantize(row[c:], step, plane.row(y), low, high)
				continue
			}
			for x, v := range plane.row(y) {
				binary.BigEndian.PutUint16(row[x*step+2*c:], uint16(0xffff*float64(clamp((v-low)/(high-low)))+0.5))
			}
		}
		line := filtered[y*(1+len(row)):]
		line[0] = filterUp
		differences, before := line[1:][:len(row)], above[:len(row)]
		for i, v := range row {
			differences[i] = v - before[i]
		}
		row, above = above, row
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(width)), uint32(height))
	file := appendChunk([]byte("\x89PNG\r\n\x1a\n"), "IHDR", append(header, byte(bits), kind, 0, 0, 0))
	for data := range slices.Chunk(deflate(filtered), 1<<20) {
		file = appendChunk(file, "IDAT", data)
	}
	_, err := w.Write(appendChunk(file, "IEND", nil))
	return err
}

// compressors spare each picture a megabyte of tables.
var compressors = map[int]*sync.Pool{zlib.HuffmanOnly: {}, zlib.BestSpeed: {}}

// deflate looks for repeats only in a picture that is mostly flat: noise has none.
func deflate(filtered []byte) []byte {
	level := zlib.HuffmanOnly
	if bytes.Count(filtered, []byte{0}) > len(filtered)/2 {
		level = zlib.BestSpeed
	}
	compressor, found := compressors[level].Get().(*zlib.Writer)
	if !found {
		compressor, _ = zlib.NewWriterLevel(nil, level) // fails only on an unknown level
	}
	defer compressors[level].Put(compressor)
	var compressed bytes.Buffer
	compressor.Reset(&compressed)
	_, _ = compressor.Write(filtered) // A buffer does not fail.
	_ = compressor.Close()
	return compressed.Bytes()
}

func appendChunk(file []byte, name string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(slices.Grow(file, len(data)+24), uint32(len(data)))
	start := len(file)
	file = append(append(file, name...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
