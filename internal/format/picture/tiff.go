package picture

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

func (f *tiffFile) decode(want Want) (*Picture, error) {
	part := want.Part
	if part.planes == nil && part.err == nil {
		parts, err := f.parts()
		if err != nil {
			return nil, err
		}
		part = parts[0]
	}
	if part.err != nil {
		return nil, part.err
	}
	p, err := f.decodePart(part, want)
	if err == nil && part.notColor {
		p.color = false
	}
	return p, err
}

func (f *tiffFile) decodePart(part Part, want Want) (*Picture, error) {
	if part.array != nil {
		return part.array.decode(f, part.index, want)
	}
	p, err := f.decodePage(part, 0, want)
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(part.planes); i++ {
		more, err := f.decodePage(part, i, want)
		if err != nil {
			return nil, err
		}
		if more.Width != p.Width || more.Height != p.Height || more.pixelType != p.pixelType {
			return nil, errors.New("the channels of a picture differ in size or type")
		}
		p.channels, p.color = append(p.channels, more.channels...), false
	}
	return p, nil
}

func (f *tiffFile) layoutOf(plane pageRef, origin origin) (*layout, error) {
	d, err := f.directoryAt(plane.directory)
	if err != nil {
		return nil, err
	}
	l, err := newLayout(d, origin)
	if err == nil {
		l.shift = int64(plane.skip) * l.bytes()
	}
	return l, err
}

// decodePage decodes the channels in page i of a part.
func (f *tiffFile) decodePage(part Part, i int, want Want) (*Picture, error) {
	plane := part.planes[i]
	if plane.file != "" && plane.file != f.path {
		return withTIFF(plane.file, func(other *tiffFile) (*Picture, error) { return other.decodePage(part, i, want) })
	}
	l, err := f.layoutOf(plane, part.origin)
	if err == nil && plane.mask != 0 {
		err = f.checkMask(plane.mask)
	}
	if err != nil {
		return nil, err
	}
	decoderBytes := 2 * l.rowBytes() * l.planes * l.chunkHeight / (l.chunkWidth * l.height)
	if err := want.checkMemory(l.width, l.height, len(part.planes)*l.channels(), decoderBytes); err != nil {
		return nil, err
	}
	var seen opacity
	p, err := l.draw(want, &seen)
	if err == nil && seen.background() == 0 {
		p, err = l.draw(want, &seen)
	}
	if err != nil {
		return nil, err
	}
	return p.orient(l.integer(tagOrientation, 1)), nil
}

// checkMask refuses a picture whose mask hides any pixel.
func (f *tiffFile) checkMask(directory int64) error {
	mask, err := f.decodePage(Part{planes: []pageRef{{directory: directory}}, origin: scientific}, 0, Want{Width: 1})
	if err == nil && mask.Pixels().Low == 0 {
		return refusal("its mask marks no-data pixels: fill them, or crop them away")
	}
	return err
}

// draw decodes the page over the background that seen chooses so far.
func (l *layout) draw(want Want, seen *opacity) (*Picture, error) {
	c := want.canvas(l.width, l.height, l.channels(), l.white())
	background := seen.background()
	err := l.eachRow(func(samples [][]float32) {
		l.toColors(c.rows, samples)
		if l.alpha != 0 {
			l.composite(c.rows, samples[len(samples)-1], background, seen)
		}
		c.push()
	})
	p := c.picture(l.pixelType())
	p.color = p.color && l.photometric > blackIsZero
	return p, err
}

// eachRow calls use with each row's stored values, a slice for each sample. It
// decompresses one row of chunks at a time.
func (l *layout) eachRow(use func(samples [][]float32)) error {
	across, down, rowBytes, step := l.across(), l.down(), l.rowBytes(), l.interleaved()
	chunks := make([][]byte, l.planes*across)
	raw := make([]uint64, l.chunkWidth*step)
	samples := make([][]float32, l.samples)
	for s := range samples {
		samples[s] = make([]float32, l.width)
	}
	check := l.missingDataCheck()
	for band := range down {
		rows := min(l.chunkHeight, l.height-band*l.chunkHeight)
		for i := range chunks {
			var err error
			if chunks[i], err = l.chunk((i/across*down+band)*across+i%across, rows); err != nil {
				return err
			}
		}
		for y := range rows {
			for i, chunk := range chunks {
				plane, left := i/across, i%across*l.chunkWidth
				l.unpack(raw, chunk[y*rowBytes:(y+1)*rowBytes])
				for s := range step {
					l.convert(samples[plane+s][left:min(left+l.chunkWidth, l.width)], raw[s:])
				}
			}
			if err := check(samples); err != nil {
				return err
			}
			use(samples)
		}
	}
	return nil
}

func (l *layout) errNoData() error {
	return refusal("it has no-data pixels (" + strings.TrimSpace(string(l.text(tagNoData))) + "): fill them, or crop them away")
}

// missingDataCheck returns the function that refuses a row with NaN, with the
// value in GDAL's no-data tag, or with a value so large that sums would overflow.
func (l *layout) missingDataCheck() func(samples [][]float32) error {
	declared, err := strconv.ParseFloat(strings.TrimSpace(string(l.text(tagNoData))), 64)
	hasNoData, noData := err == nil, float32(declared)
	// In 8-bit colour, 0 or 255 in one channel is an ordinary value.
	wholePixels := l.integer(tagPhotometric, 0) >= rgbSamples && l.samples >= 3 && l.bits == 8
	return func(samples [][]float32) error {
		for _, row := range samples {
			if l.format == floatSamples && slices.ContainsFunc(row, func(v float32) bool { return !(v < 1e30 && v > -1e30) }) {
				return refusal("it has pixels that are NaN, infinite or beyond ±1e30: replace them with numbers")
			}
			for x := 0; hasNoData && x < len(row); x++ {
				if row[x] == noData && (!wholePixels || samples[0][x] == noData && samples[1][x] == noData && samples[2][x] == noData) {
					return l.errNoData()
				}
			}
		}
		return nil
	}
}

// toColors applies the photometric interpretation to a row.
func (l *layout) toColors(dst, samples [][]float32) {
	white := l.white()
	for c, row := range dst {
		switch l.photometric {
		case whiteIsZero:
			for x, v := range samples[c] {
				row[x] = white - v
			}
		case paletted:
			for x, index := range samples[0] {
				row[x] = float32(l.palette[c<<l.bits+int(index)]) * white / 0xffff
			}
		case inkSamples:
			for x, black := range samples[3] {
				row[x] = (white - samples[c][x]) * (white - black) / white
			}
		default:
			copy(row, samples[c])
		}
	}
}

// composite lays a row over a background of 0 or 1, and adds it to seen.
func (l *layout) composite(rows [][]float32, alpha []float32, background float32, seen *opacity) {
	white := l.white()
	for _, row := range rows {
		for x, a := range alpha {
			if l.alpha == straightAlpha {
				row[x] = row[x] * a / white
			} else if l.photometric == whiteIsZero || l.photometric == inkSamples {
				row[x] -= white - a // Premultiplied ink leaves the paper white.
			}
			seen.add(row[x]/white, a/white)
			row[x] += background * (white - a)
		}
	}
}
