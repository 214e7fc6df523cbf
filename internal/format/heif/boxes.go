package heif

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
)

// box is a part of a file (ISO/IEC 14496-12). Its body shares the file's memory.
type box struct {
	kind string
	body []byte
}

func split(data []byte) (boxes []box) {
	for len(data) >= 16 || len(data) >= 8 && number(data, 0, 4) != 1 {
		header, size := 8, number(data, 0, 4)
		if size == 1 {
			header, size = 16, number(data, 8, 8)
		}
		if size < header || size > len(data) {
			size = len(data)
		}
		boxes, data = append(boxes, box{string(data[4:8]), data[header:size]}), data[size:]
	}
	return boxes
}

// find returns the body of the first box of a kind, or nil.
func find(boxes []box, kind string) []byte {
	for _, b := range boxes {
		if b.kind == kind {
			return b.body
		}
	}
	return nil
}

// number reads a big-endian integer. Bytes past the end count as 0.
func number(data []byte, at, size int) int {
	var padded [8]byte
	copy(padded[8-size:], data[min(at, len(data)):])
	return int(binary.BigEndian.Uint64(padded[:]))
}

// properties returns all the properties in a file, and those of its primary picture in their order.
// It detaches the transformations from that picture, so that no decoder applies them.
func properties(file []byte) (all, primary []box) {
	meta := find(split(file), "meta")
	inner := split(meta[min(4, len(meta)):])
	idSize := func(body []byte) int { return 2 + 2*min(1, number(body, 0, 1)) }
	pitm, iprp := find(inner, "pitm"), split(find(inner, "iprp"))
	all = split(find(iprp, "ipco"))
	for _, b := range iprp {
		size := 1 + number(b.body, 3, 1)&1
		for at := 8; b.kind == "ipma" && at < len(b.body); {
			isPrimary := number(b.body, at, idSize(b.body)) == number(pitm, 4, idSize(pitm))
			at += idSize(b.body) + 1
			for end := min(at+size*number(b.body, at-1, 1), len(b.body)); at < end; at += size {
				// The top bit marks a property as essential. Index 0 means none.
				index := number(b.body, at, size) & (1<<(8*size-1) - 1)
				if !isPrimary || index < 1 || index > len(all) {
					continue
				}
				primary = append(primary, all[index-1])
				if kind := all[index-1].kind; kind == "clap" || kind == "irot" || kind == "imir" {
					clear(b.body[at:min(at+size, end)])
				}
			}
		}
	}
	return all, primary
}

func hasAlpha(all []box) bool {
	for _, b := range all {
		if b.kind == "auxC" && (bytes.Contains(b.body, []byte("hevc:2015:auxid:1\x00")) || bytes.Contains(b.body, []byte("auxiliary:alpha"))) {
			return true
		}
	}
	return false
}

// view says where the upright picture lies in the coded one: its first pixel,
// and the steps to the pixels on the right and below.
type view struct{ size, origin, right, down image.Point }

func (v view) at(x, y int) image.Point { return v.origin.Add(v.right.Mul(x)).Add(v.down.Mul(y)) }

// transformed crops, turns or mirrors the view (ISO/IEC 23008-12, 6.5). A crop outside the picture is ignored.
func (v view) transformed(b box) view {
	switch b.kind {
	case "clap":
		fraction := func(i int) float64 {
			return float64(int32(number(b.body, 8*i, 4))) / float64(max(1, number(b.body, 8*i+4, 4)))
		}
		size := image.Pt(int(math.Round(fraction(0))), int(math.Round(fraction(1))))
		corner := image.Pt(int(fraction(2)+float64(v.size.X-size.X)/2), int(fraction(3)+float64(v.size.Y-size.Y)/2))
		if crop := (image.Rectangle{corner, corner.Add(size)}); !crop.Empty() && crop.In(image.Rectangle{Max: v.size}) {
			v.size, v.origin = size, v.at(corner.X, corner.Y)
		}
	case "irot":
		for range number(b.body, 0, 1) & 3 { // quarter turns anticlockwise
			v = view{image.Pt(v.size.Y, v.size.X), v.at(v.size.X-1, 0), v.down, v.right.Mul(-1)}
		}
	case "imir":
		if number(b.body, 0, 1)&1 == 0 {
			v.origin, v.down = v.at(0, v.size.Y-1), v.down.Mul(-1)
		} else {
			v.origin, v.right = v.at(v.size.X-1, 0), v.right.Mul(-1)
		}
	}
	return v
}
