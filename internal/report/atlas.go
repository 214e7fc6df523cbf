package report

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"image/draw"
	"image/jpeg"
	"maps"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// An atlas packs a page's pictures into a few JPEG sheets. Thousands of files
// would each repeat a header, and be slow for a browser to open.
type atlas struct {
	places map[image.Image]sprite
	// sizes has the width and height of each sheet, and style a CSS class for each.
	sizes [][2]int
	style string
}

// A sprite is a picture's sheet, and its x, y, width and height there.
type sprite [5]int

const (
	// Sheets are small enough to encode in parallel, and to decode when first seen.
	sheetWidth, sheetHeight = 1024, 512
	quality                 = 78
)

// A raster is a picture's bytes, row by row: one a pixel if grey, or else four.
type raster struct {
	pixels      []byte
	fingerprint fingerprint
}

// A fingerprint is the same for pictures with equal pixels.
type fingerprint struct {
	size  image.Point
	depth int
	hash  uint64
}

func rasterOf(picture image.Image, seed maphash.Seed) raster {
	bounds := picture.Bounds()
	r := raster{fingerprint: fingerprint{size: bounds.Size(), depth: 1}}
	if grey, isGrey := picture.(*image.Gray); isGrey && grey.Stride == bounds.Dx() {
		r.pixels = grey.Pix[:bounds.Dx()*bounds.Dy()]
	} else {
		colour := image.NewRGBA(bounds)
		draw.Draw(colour, bounds, picture, bounds.Min, draw.Src)
		r.pixels, r.fingerprint.depth = colour.Pix, 4
	}
	r.fingerprint.hash = maphash.Bytes(seed, r.pixels)
	return r
}

// A spriteSheet is one sheet of rasters of one depth, filled row by row.
type spriteSheet struct {
	number, depth int
	rasters       []raster
	cells         []image.Rectangle
	bounds        image.Rectangle
}

// place adds a raster, unless the sheet is full. Cells follow JPEG's blocks, so
// that no picture's colours spread into the next.
func (m *spriteSheet) place(r raster) (placed sprite, fits bool) {
	block, size := 16, r.fingerprint.size
	if m.depth == 1 {
		block = 8
	}
	cell := image.Rectangle{Max: size.Add(image.Pt(block-1, block-1)).Div(block).Mul(block)}
	var at image.Point
	if n := len(m.cells); n > 0 {
		if at = image.Pt(m.cells[n-1].Max.X, m.cells[n-1].Min.Y); at.X+cell.Dx() > sheetWidth {
			at = image.Pt(0, m.bounds.Max.Y)
		}
	}
	if at.Y >= sheetHeight {
		return placed, false
	}
	m.rasters, m.cells, m.bounds = append(m.rasters, r), append(m.cells, cell.Add(at)), m.bounds.Union(cell.Add(at))
	return sprite{m.number, at.X, at.Y, size.X, size.Y}, true
}

func pack(sections []result.Section) (*atlas, error) {
	pictures, seed := allPictures(sections), maphash.MakeSeed()
	rasters := make([]raster, len(pictures))
	work.For(len(pictures), func(i int) { rasters[i] = rasterOf(pictures[i], seed) })

	a := &atlas{places: map[image.Image]sprite{}}
	var sheets []*spriteSheet
	byFingerprint, filling := map[fingerprint]sprite{}, map[int]*spriteSheet{}
	for i, r := range rasters {
		depth := r.fingerprint.depth
		placed, found := byFingerprint[r.fingerprint]
		if !found && filling[depth] != nil {
			placed, found = filling[depth].place(r)
		}
		if !found {
			filling[depth] = &spriteSheet{number: len(sheets), depth: depth}
			sheets = append(sheets, filling[depth])
			placed, _ = filling[depth].place(r)
		}
		byFingerprint[r.fingerprint], a.places[pictures[i]] = placed, placed
	}
	rules, failures := make([]string, len(sheets)), make([]error, len(sheets))
	work.For(len(sheets), func(i int) { rules[i], failures[i] = sheets[i].cssRule() })
	a.style = strings.Join(rules, "\n")
	for _, sheet := range sheets {
		a.sizes = append(a.sizes, [2]int{sheet.bounds.Dx(), sheet.bounds.Dy()})
	}
	return a, errors.Join(failures...)
}

func allPictures(sections []result.Section) []image.Image {
	var pictures []image.Image
	seen := map[image.Image]bool{}
	for _, section := range sections {
		if section.Samples == nil {
			continue
		}
		for _, layer := range append(slices.Clip(section.Samples.Layers), section.Samples.Scenes) {
			for _, row := range slices.Sorted(maps.Keys(layer.Pictures)) {
				if picture := layer.Pictures[row]; !seen[picture] && !picture.Bounds().Empty() {
					pictures, seen[picture] = append(pictures, picture), true
				}
			}
		}
	}
	// Sorting by height wastes little of each row.
	slices.SortStableFunc(pictures, func(a, b image.Image) int { return b.Bounds().Dy() - a.Bounds().Dy() })
	return pictures
}

// cssRule returns the CSS class that holds the sheet.
func (m *spriteSheet) cssRule() (string, error) {
	var encoded bytes.Buffer
	err := jpeg.Encode(&encoded, m.paint(), &jpeg.Options{Quality: quality})
	return fmt.Sprintf(".s%d{background-image:url(%s)}", m.number, dataURL("image/jpeg", encoded.Bytes())), err
}

// paint repeats each picture's edges over the rest of its cell, since a sharp
// edge would cause JPEG artefacts.
func (m *spriteSheet) paint() image.Image {
	stride := m.bounds.Dx() * m.depth
	pixels := make([]byte, stride*m.bounds.Dy())
	for i, r := range m.rasters {
		cell, width := m.cells[i], r.fingerprint.size.X*m.depth
		for y := range cell.Dy() {
			row := pixels[(cell.Min.Y+y)*stride+cell.Min.X*m.depth:][:cell.Dx()*m.depth]
			for x := copy(row, r.pixels[min(y, r.fingerprint.size.Y-1)*width:][:width]); x < len(row); x++ {
				row[x] = row[x-m.depth]
			}
		}
	}
	if m.depth == 1 {
		return &image.Gray{Pix: pixels, Stride: stride, Rect: m.bounds}
	}
	return &image.RGBA{Pix: pixels, Stride: stride, Rect: m.bounds}
}
