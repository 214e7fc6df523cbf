package picture

import (
	"io"
	"slices"
)

func decodeTIFF(r *io.SectionReader, want Want) (*Picture, error) {
	file, err := openTIFF(r)
	if err != nil {
		return nil, err
	}
	part := want.Part
	if part.channels == nil && part.err == nil {
		parts, err := file.parts()
		if err != nil {
			return nil, err
		}
		part = parts[0]
	}
	if part.err != nil {
		return nil, part.err
	}
	p, err := file.decodePage(part.channels[0], len(part.channels), want)
	if err != nil {
		return nil, err
	}
	for _, page := range part.channels[1:] {
		channel, err := file.decodePage(page, len(part.channels), want)
		if err != nil {
			return nil, err
		}
		if channel.Width != p.Width || channel.Height != p.Height {
			return nil, errTIFFDirectory
		}
		p.channels, p.color = append(p.channels, channel.channels...), false
	}
	return p, nil
}

// decodePage decodes a page that is one of so many channels of a picture.
func (f *tiffFile) decodePage(page pageRef, channels int, want Want) (*Picture, error) {
	d, err := f.directoryAt(page.directory)
	if err != nil {
		return nil, err
	}
	l, err := newLayout(d)
	if err != nil {
		return nil, err
	}
	if l.photometric == paletted && channels > 1 {
		l.photometric = blackIsZero // The palette only tints the channel on screen.
	}
	c, err := l.paint(page, channels, want)
	if err == nil && l.alphaIsData() {
		l.photometric, l.alpha = blackIsZero, 0
		c, err = l.paint(page, channels, want)
	}
	if err != nil {
		return nil, err
	}
	for _, plane := range c.channels {
		if l.format == floatSamples && slices.ContainsFunc(plane.Pix, func(v float32) bool { return v*0 != 0 }) {
			return nil, refusal("it has pixels that are NaN or infinite: replace them with numbers")
		}
	}
	p := c.picture(l.pixelType())
	p.color = l.photometric > blackIsZero
	return p.orient(d.integer(tagOrientation, 1)), nil
}

func (l *layout) paint(page pageRef, channels int, want Want) (*canvas, error) {
	held := 2 * l.rowBytes() * l.planes * l.chunkHeight / (l.chunkWidth * l.height)
	if err := want.checkMemory(l.width, l.height, channels*l.channels(), held); err != nil {
		return nil, err
	}
	c := newCanvas(l.width, l.height, l.channels(), want.shrunkSize(l.width, l.height), l.white())
	return c, l.draw(c, int64(page.skip)*l.bytes())
}

// alphaIsData tells whether the alpha that was drawn cannot be opacity. Python
// saves any four channels as RGBA, and a microscope's would come out white.
func (l *layout) alphaIsData() bool {
	return l.alpha == straightAlpha && l.bits > 8 && (l.photometric == rgbSamples || l.photometric == blackIsZero) &&
		(l.peakAlpha < l.white()/2 || l.peakAlpha > 2*l.white())
}

// draw decodes one row of chunks at a time.
func (l *layout) draw(c *canvas, shift int64) error {
	across, down, rowBytes, step := l.across(), l.down(), l.rowBytes(), l.interleaved()
	chunks := make([][]byte, l.planes*across)
	raw := make([]uint64, l.chunkWidth*step)
	samples := make([][]float32, l.samples)
	for s := copy(samples, c.rows); s < len(samples); s++ {
		samples[s] = make([]float32, l.width)
	}
	for band := range down {
		rows := min(l.chunkHeight, l.height-band*l.chunkHeight)
		for i := range chunks {
			var err error
			if chunks[i], err = l.chunk((i/across*down+band)*across+i%across, rows, shift); err != nil {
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
			l.interpret(c.rows, samples)
			c.push()
		}
	}
	return nil
}

// interpret turns a row of samples into light over a white background. The
// first rows of samples are those of dst.
func (l *layout) interpret(dst, samples [][]float32) {
	white := l.white()
	var alpha []float32
	if l.alpha != 0 {
		alpha = slices.Clone(samples[l.colors])
		l.peakAlpha = max(l.peakAlpha, slices.Max(alpha))
	}
	for c, row := range slices.Backward(dst) {
		switch l.photometric {
		case whiteIsZero:
			for x, v := range row {
				row[x] = white - v
			}
		case paletted:
			for x, index := range samples[0] {
				row[x] = float32(l.palette[c<<l.bits+int(index)]) * white / 0xffff
			}
		case inkSamples:
			for x, black := range samples[3] {
				row[x] = (white - row[x]) * (white - black) / white
			}
		}
		for x, a := range alpha {
			if l.alpha == straightAlpha {
				row[x] = row[x]*a/white + white - a
			} else if l.photometric == blackIsZero || l.photometric == rgbSamples {
				row[x] += white - a
			}
		}
	}
}
