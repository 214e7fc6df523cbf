package picture

import (
	"fmt"
	"slices"
)

// Photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgbSamples  = 2
	paletted    = 3
	maskSamples = 4
	inkSamples  = 5
	yccSamples  = 6
	// These hold the values of a camera's sensor.
	mosaicSamples = 32803
	linearRaw     = 34892
)

// Sample formats.
const (
	unsignedSamples = 1
	signedSamples   = 2
	floatSamples    = 3
)

// Kinds of extra sample.
const (
	premultipliedAlpha = 1
	straightAlpha      = 2
)

// layout is how a page stores its pixels: in chunks, which are strips or tiles,
// and with a pixel's samples either together or each in a plane of chunks.
type layout struct {
	*directory
	width, height           int
	chunkWidth, chunkHeight int
	tiled                   bool
	offsets, lengths        []int64
	samples, planes         int
	bits, format            int
	compression, predictor  int
	photometric             int
	// alpha is the kind of opacity that the last sample holds, or 0.
	alpha   int
	palette []int64
	// shift is added to the offsets, for a page that has no directory of its own.
	shift int64
}

func newLayout(d *directory, origin origin) (*layout, error) {
	l := &layout{
		directory: d,
		width:     d.integer(tagWidth, 0), height: d.integer(tagHeight, 0),
		offsets: d.integers(tagStripOffsets), lengths: d.integers(tagStripLengths),
		samples: d.integer(tagSamples, 1), planes: 1,
		bits: d.integer(tagBits, 1), format: d.integer(tagSampleFormat, unsignedSamples),
		compression: d.integer(tagCompression, uncompressed), predictor: d.integer(tagPredictor, 1),
		photometric: d.integer(tagPhotometric, blackIsZero),
	}
	l.chunkWidth, l.chunkHeight = l.width, min(l.height, d.integer(tagRowsPerStrip, l.height))
	if tiles := d.integers(tagTileOffsets); len(tiles) > 0 {
		l.offsets, l.lengths = tiles, d.integers(tagTileLengths)
	}
	if width := d.integer(tagTileWidth, 0); width > 0 {
		l.tiled, l.chunkWidth, l.chunkHeight = true, width, d.integer(tagTileHeight, 0)
	}
	if d.integer(tagPlanar, 1) == 2 {
		l.planes = l.samples
	}
	depths := d.integers(tagBits)
	if origin == zeissLSM {
		depths = l.correctLSM(depths)
	}
	for _, check := range []func() error{
		func() error { return l.checkSamples(depths) }, func() error { return l.checkColors(origin) }, l.checkChunks,
	} {
		if err := check(); d.err != nil {
			return nil, d.err
		} else if err != nil {
			return nil, err
		}
	}
	return l, nil
}

// correctLSM undoes the departures of Zeiss's writer that tifffile documents, and
// returns the bits of each sample.
func (l *layout) correctLSM(depths []int64) []int64 {
	if l.compression == uncompressed {
		l.predictor = 1
	}
	// The lengths are those before compression, which LZW can exceed.
	for i := range min(len(l.offsets), len(l.lengths)) {
		l.lengths[i] = min(2*l.lengths[i]+16, l.file.Size()-l.offsets[i])
	}
	// Two depths would fit in the entry, but it may hold their offset.
	if _, _, value := l.entry(tagBits); len(depths) == 2 && depths[0] != depths[1] {
		if data, err := l.file.bytesAt(l.file.integer(value), 4); err == nil {
			depths = []int64{l.file.integer(data[:2]), l.file.integer(data[2:])}
			l.bits = int(depths[0])
		}
	}
	return depths
}

func (l *layout) checkSamples(depths []int64) error {
	differs := func(values []int64) bool { return len(slices.Compact(values[:min(len(values), l.samples)])) > 1 }
	whole := slices.Contains([]int{8, 16, 32, 64}, l.bits)
	switch {
	case l.integer(tagVolumeDepth, 1) > 1:
		return unsupported("volumetric TIFF")
	case differs(depths) || differs(l.integers(tagSampleFormat)):
		return unsupported("TIFF whose channels differ in type")
	case l.format == unsignedSamples && (whole || l.bits > 0 && l.bits < 24),
		l.format == signedSamples && whole,
		l.format == floatSamples && whole && l.bits > 8:
	default:
		return unsupported(fmt.Sprintf("TIFF with %d-bit samples of format %d", l.bits, l.format))
	}
	if l.predictor != 1 && (!whole || l.predictor != 2 && l.predictor != 3) {
		return unsupported(fmt.Sprintf("TIFF with predictor %d", l.predictor))
	}
	return nil
}

// checkColors decides what the samples are. They are colours only in a graphics
// file that has exactly those of its colour space, and perhaps a declared alpha.
// Otherwise each is a channel, as stored, and only plain RGB stays a colour picture.
func (l *layout) checkColors(origin origin) error {
	colors := 1
	switch {
	case l.photometric == maskSamples:
		l.photometric = blackIsZero
	case l.photometric == whiteIsZero, l.photometric == blackIsZero, l.photometric == paletted:
	case l.photometric == rgbSamples, l.photometric == yccSamples && l.compression == jpegCompressed && l.planes == 1:
		colors = 3
	case l.photometric == inkSamples:
		colors = 4
	default:
		return unsupported(fmt.Sprintf("TIFF in Lab, plain YCbCr or another rare colour space (%d)", l.photometric))
	}
	// Libraries declare any fourth channel as straight alpha, and artwork with
	// that has 8 bits.
	kind := l.integer(tagExtraSamples, 0)
	if origin == graphics && l.samples == colors+1 && (kind == premultipliedAlpha || kind == straightAlpha && l.bits <= 8) {
		l.alpha = kind
	}
	switch {
	case l.samples < 1:
		return errTIFFDirectory
	case l.alpha == 0 && l.samples != colors, origin == zeissLSM, origin == scientific && colors != 3:
		l.photometric = blackIsZero
	case l.photometric == paletted:
		l.palette = widened(l.integers(tagPalette))
		if l.format != unsignedSamples || l.bits > 16 || len(l.palette) != 3<<l.bits {
			return errTIFFDirectory
		}
	}
	return nil
}

// widened scales an 8-bit palette to 16 bits. Pillow writes it in the upper byte
// alone, and old programs in the lower.
func widened(palette []int64) []int64 {
	var used int64
	for _, v := range palette {
		used |= v
	}
	if used&0xff == 0 || used>>8 == 0 {
		for i, v := range palette {
			palette[i] = (v | v>>8) & 0xff * 0x101
		}
	}
	return palette
}

func (l *layout) checkChunks() error {
	if err := checkChannels(l.width, l.height, l.samples); err != nil {
		return err
	}
	if l.chunkHeight < 1 || checkChannels(l.across()*l.chunkWidth, l.chunkHeight, l.samples) != nil {
		return errTIFFDirectory
	}
	count := l.across() * l.down() * l.planes
	if len(l.offsets) < count || slices.Max(l.offsets) == 0 || l.compression != uncompressed && len(l.lengths) < count {
		return errTIFFDirectory
	}
	return nil
}

func (l *layout) across() int { return ceilDiv(l.width, l.chunkWidth) }

func (l *layout) down() int { return ceilDiv(l.height, l.chunkHeight) }

// interleaved counts the samples of a pixel that lie together in a chunk.
func (l *layout) interleaved() int { return l.samples / l.planes }

func (l *layout) rowBytes() int { return ceilDiv(l.chunkWidth*l.interleaved()*l.bits, 8) }

// bytes is the size of a page of uncompressed strips.
func (l *layout) bytes() int64 { return int64(l.rowBytes() * l.height * l.planes) }

// white is the sample value that stands for 1.
func (l *layout) white() float32 {
	switch l.format {
	case floatSamples:
		return 1
	case signedSamples:
		return float32(uint64(1)<<(l.bits-1) - 1)
	}
	return float32(uint64(1)<<l.bits - 1)
}

func (l *layout) pixelType() string {
	return fmt.Sprintf("%d-bit%s", max(8, l.bits), [...]string{signedSamples: " signed", floatSamples: " float"}[l.format])
}

// channels counts the planes of the decoded page.
func (l *layout) channels() int {
	switch {
	case l.photometric > blackIsZero:
		return 3
	case l.alpha != 0:
		return 1
	}
	return l.samples
}
