package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math/bits"
)

// netpbm walks the text of a PBM, PGM or PPM file, plain (P1 to P3) or raw (P4 to P6).
type netpbm struct {
	rest []byte
	err  error
}

func decodeNetpbm(data []byte, want Want) (*Picture, error) {
	kind := data[1]
	file := netpbm{rest: data[2:]}
	width, height, white, channels := file.number(9), file.number(9), 1, 1
	if kind != '1' && kind != '4' {
		white = file.number(9)
	}
	if kind == '3' || kind == '6' {
		channels = 3
	}
	if file.err != nil {
		return nil, file.err
	}
	if white < 1 || white > 0xffff {
		return nil, fmt.Errorf("its maximum value %d is not within 1 to 65535", white)
	}
	if err := want.checkMemory(width, height, channels, 0); err != nil {
		return nil, err
	}
	rowBytes := width * channels // The least that a plain row can take.
	switch {
	case kind == '4':
		rowBytes = ceilDiv(width, 8)
	case kind > '4' && white > 0xff:
		rowBytes *= 2
	}
	if kind >= '4' {
		file.skipToRaster(rowBytes * height)
	}
	if len(file.rest) < rowBytes*height {
		return nil, errTruncated
	}
	if kind >= '4' && isNetpbm(file.rest[rowBytes*height:]) {
		return nil, unsupported("a Netpbm file of several pictures")
	}

	if kind == '5' && white == 0xff {
		return fromImage(&image.Gray{Pix: file.rest, Stride: width, Rect: image.Rect(0, 0, width, height)}, 1, want), nil
	}

	c := want.canvas(width, height, channels, float32(white))
	for y := 0; y < height && file.err == nil; y++ {
		switch {
		case kind < '4':
			file.plainRow(c, kind == '1')
		case kind == '4':
			for x := range width {
				c.rows[0][x] = float32(^file.rest[y*rowBytes+x/8] >> (7 - x%8) & 1)
			}
		case white > 0xff:
			c.setWords(file.rest[y*rowBytes:], 2*channels)
		default:
			c.setBytes(file.rest[y*rowBytes:], channels)
		}
		c.push()
	}
	p := c.picture(fmt.Sprintf("%d-bit", max(8, bits.Len(uint(white)))))
	if pixels := p.Pixels(); file.err == nil && pixels.High > pixels.Scale {
		return nil, fmt.Errorf("it has pixels above its maximum value %d", white)
	}
	return p, file.err
}

func (f *netpbm) plainRow(c *canvas, bitmap bool) {
	for x := range c.width {
		for _, row := range c.rows {
			if bitmap { // Its digits need no space between them, and 1 is black.
				row[x] = float32(1 - f.number(1))
			} else {
				row[x] = float32(f.number(9))
			}
		}
	}
}

// number reads at most the given number of digits, after any white space and comments.
func (f *netpbm) number(digits int) int {
	for len(f.rest) > 0 && (f.rest[0] <= ' ' || f.rest[0] == '#') {
		f.skipSeparator()
	}
	value, n := 0, 0
	for ; n < min(digits, len(f.rest)) && '0' <= f.rest[n] && f.rest[n] <= '9'; n++ {
		value = 10*value + int(f.rest[n]-'0')
	}
	switch {
	case n > 0 || f.err != nil:
	case len(f.rest) == 0:
		f.err = errTruncated
	default:
		f.err = errors.New("it has text where a number belongs")
	}
	f.rest = f.rest[n:]
	return value
}

// skipSeparator skips one byte, or one comment with the end of its line.
func (f *netpbm) skipSeparator() {
	if f.rest[0] == '#' {
		end := bytes.IndexAny(f.rest, "\r\n")
		if end < 0 {
			end = len(f.rest) - 1
		}
		f.rest = f.rest[end:]
	}
	f.rest = f.rest[1:]
}

// skipToRaster skips the one separator after the header; the next byte is a
// pixel even if it looks like white space. Programs on Windows end the header
// with two bytes, which shows in the length of the file.
func (f *netpbm) skipToRaster(size int) {
	if len(f.rest) == size+2 && bytes.HasPrefix(f.rest, []byte("\r\n")) {
		f.rest = f.rest[1:]
	}
	if len(f.rest) > 0 {
		f.skipSeparator()
	}
}
