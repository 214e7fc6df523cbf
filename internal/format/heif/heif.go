// Package heif reads the primary picture of a HEIC or AVIF file, with libheif and
// libavif as WebAssembly. A decoder is compiled when its first picture is read.
package heif

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"image/color"
	"image/draw"

	"github.com/tetratelabs/wazero"
)

var errCorrupt = errors.New("it is cut short or corrupt, or of a rare kind that the decoder lacks")

// UnsupportedError names a valid kind of file that is not read.
type UnsupportedError string

func (e UnsupportedError) Error() string { return string(e) }

// coded is a decoded picture before it is cropped and turned.
type coded struct {
	size       image.Point
	gray, deep bool
	// at gives a pixel's premultiplied colour.
	at func(image.Point) color.RGBA64
}

// Decode returns the upright picture, and overwrites data. It calls fits before it decodes any pixels.
func Decode(data []byte, fits func(width, height int) error) (image.Image, error) {
	all, own := properties(data)
	program, decode := avifProgram, decodeAVIF
	switch {
	case find(split(data), "moov") != nil:
		return nil, UnsupportedError("an animated HEIC or AVIF")
	case own == nil:
		return nil, errCorrupt
	case find(all, "av1C") != nil:
	case find(all, "hvcC") == nil:
		return nil, UnsupportedError("HEIF with a codec other than HEVC or AV1")
	case hasAlpha(all):
		return nil, UnsupportedError("HEIC with transparency")
	default:
		program, decode = heicProgram, decodeHEIC
		copy(data[8:], "heic") // The decoder refuses the general brand, mif1.
	}
	compiled, err := program()
	if err != nil {
		return nil, err
	}
	module, err := engine().InstantiateModule(context.Background(), compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize"))
	if err != nil {
		return nil, err
	}
	defer module.Close(context.Background())
	c, err := decode(&decoder{Module: module}, data, own, fits)
	if err != nil {
		return nil, err
	}
	return c.upright(own), nil
}

func (c coded) upright(own []box) image.Image {
	v := view{size: c.size, right: image.Pt(1, 0), down: image.Pt(0, 1)}
	for _, b := range own {
		v = v.transformed(b)
	}
	var img draw.RGBA64Image
	switch bounds := (image.Rectangle{Max: v.size}); {
	case c.gray && c.deep:
		img = image.NewGray16(bounds)
	case c.gray:
		img = image.NewGray(bounds)
	case c.deep:
		img = image.NewRGBA64(bounds)
	default:
		img = image.NewRGBA(bounds)
	}
	for y := range v.size.Y {
		for x := range v.size.X {
			img.SetRGBA64(x, y, c.at(v.at(x, y)))
		}
	}
	return img
}

// plane is one channel of a decoder's output. Its samples have one byte, or two with the low one first.
type plane struct {
	pix          []byte
	stride, step int
	deep         bool
	// halved has 1 for each direction in which the plane has half the pixels.
	halved image.Point
}

func (p *plane) at(q image.Point) uint16 {
	at := q.Y>>p.halved.Y*p.stride + q.X>>p.halved.X*p.step
	if p.deep {
		return binary.LittleEndian.Uint16(p.pix[at:])
	}
	return uint16(p.pix[at])
}

// interleaved reads pixels of red, green, blue and alpha.
func interleaved(pix []byte, size image.Point, deep bool) coded {
	sample, gain := 1, uint16(0x101)
	if deep {
		sample, gain = 2, 1
	}
	var rgba [4]plane
	for i := range rgba {
		rgba[i] = plane{pix: pix[i*sample:], stride: len(pix) / size.Y, step: 4 * sample, deep: deep}
	}
	return coded{size: size, deep: deep, at: func(q image.Point) color.RGBA64 {
		return color.RGBA64{gain * rgba[0].at(q), gain * rgba[1].at(q), gain * rgba[2].at(q), gain * rgba[3].at(q)}
	}}
}

func decodeAVIF(d *decoder, data []byte, _ []box, fits func(width, height int) error) (coded, error) {
	file, out := d.store(data), d.call("malloc", 24)
	if d.call("decode", file, uint64(len(data)), 1, 0, out, out+4, out+8, out+12, 0, 0); d.failed {
		return coded{}, errCorrupt
	}
	header := d.numbers(out)
	size, deep := image.Pt(header[0], header[1]), header[2] > 8
	if err := fits(size.X, size.Y); err != nil {
		return coded{}, err
	}
	d.reserve(size, 22)
	pix, err := d.pixels(4*size.X*size.Y*((header[2]+7)/8), file, uint64(len(data)), 0, 0, out, out+4, out+8, out+12, out+16)
	if err != nil {
		return coded{}, err
	}
	return interleaved(pix, size, deep), nil
}

// libheif's numbers for layouts of pixels.
const (
	monochrome = iota
	chroma420
	chroma422
	chroma444
	packedRGBA = 11
)

func decodeHEIC(d *decoder, data []byte, own []box, fits func(width, height int) error) (coded, error) {
	file, out := d.store(data), d.call("malloc", 20)
	if d.call("decode", file, uint64(len(data)), 1, out, out+4, out+8, out+12, out+16, 0); d.failed {
		return coded{}, errCorrupt
	}
	header := d.numbers(out)
	size, layout := image.Pt(header[0], header[1]), header[3]
	if err := fits(size.X, size.Y); err != nil {
		return coded{}, err
	}
	d.reserve(size, 13)
	// A picture of tiles comes in 8 bits, with JPEG's matrix and range. A plain
	// one keeps its own, and also its bits unless its chroma is subsampled.
	bits := 8
	if codec := find(own, "hvcC"); codec == nil {
		own = nil
	} else if layout == monochrome || layout == chroma444 {
		bits += number(codec, 17, 1) & 7
	}
	step, planes := (bits+7)/8, make([]plane, 3)
	switch layout {
	case packedRGBA:
		step, planes = 4, planes[:1]
	case monochrome:
		planes = planes[:1]
	case chroma420:
		planes[1].halved, planes[2].halved = image.Pt(1, 1), image.Pt(1, 1)
	case chroma422:
		planes[1].halved.X, planes[2].halved.X = 1, 1
	}
	starts := []int{0}
	for i := range planes {
		p := &planes[i]
		// A row has room for an even number of pixels, at least 64, and a multiple of 16 bytes.
		width, height := (size.X+p.halved.X)>>p.halved.X, (size.Y+p.halved.Y)>>p.halved.Y
		p.stride, p.step, p.deep = (max(64, width+width%2)*step+15)&^15, step, bits > 8
		starts = append(starts, starts[i]+p.stride*height)
	}
	pix, err := d.pixels(starts[len(planes)], file, uint64(len(data)), 0, out, out+4, out+8, out+12, out+16)
	if err != nil {
		return coded{}, err
	}
	if layout == packedRGBA {
		return interleaved(pix, size, false), nil
	}
	for i := range planes {
		planes[i].pix = pix[starts[i]:]
	}
	return coded{size, layout == monochrome, bits > 8, colours(planes, bits, own)}, nil
}

// lumaWeights are those of red and blue for the matrices of ITU-T H.273 that differ from BT.601's.
var lumaWeights = map[int][2]float32{1: {0.2126, 0.0722}, 4: {0.30, 0.11}, 7: {0.212, 0.087}, 9: {0.2627, 0.0593}, 10: {0.2627, 0.0593}}

// colours converts Y, and Cb and Cr if there are any, by the picture's matrix and range.
func colours(planes []plane, bits int, own []box) func(image.Point) color.RGBA64 {
	unit, white := float32(int(1)<<(bits-8)), float32(int(1)<<bits-1)
	red, blue, black, lumaRange, chromaRange := float32(0.299), float32(0.114), float32(0), white, white
	for _, b := range own {
		if b.kind != "colr" || !bytes.HasPrefix(b.body, []byte("nclx")) {
			continue
		}
		if weights, ok := lumaWeights[number(b.body, 8, 2)]; ok {
			red, blue = weights[0], weights[1]
		}
		if number(b.body, 10, 1) < 0x80 {
			black, lumaRange, chromaRange = 16*unit, 219*unit, 224*unit
		}
	}
	level := func(v float32) uint16 { return uint16(min(max(int(v*0xffff+0.5), 0), 0xffff)) }
	if bits == 8 {
		level = func(v float32) uint16 { return uint16(min(max(int(v*0xff+0.5), 0), 0xff)) * 0x101 }
	}
	return func(q image.Point) color.RGBA64 {
		y := (float32(planes[0].at(q)) - black) / lumaRange
		var r, b float32
		if len(planes) == 3 {
			b = 2 * (1 - blue) * (float32(planes[1].at(q)) - 128*unit) / chromaRange
			r = 2 * (1 - red) * (float32(planes[2].at(q)) - 128*unit) / chromaRange
		}
		return color.RGBA64{level(y + r), level(y - (red*r+blue*b)/(1-red-blue)), level(y + b), 0xffff}
	}
}
