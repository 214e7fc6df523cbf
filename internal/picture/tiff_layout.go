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
	inkSamples  = 5
	yccSamples  = 6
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
	// colors counts the samples that the photometric interpretation explains.
	colors int
	// alpha is the kind of the sample after those, or 0.
	alpha int
	// peakAlpha is the greatest value of that sample in the rows drawn.
	peakAlpha float32
	palette   []int64
}

func newLayout(d *directory) (*layout, error) {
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
	for _, check := range []func() error{l.checkSamples, l.checkColors, l.checkChunks} {
		if err := check(); d.err != nil {
			return nil, d.err
		} else if err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *layout) checkSamples() error {
	differs := func(tag uint16) bool { return len(slices.Compact(l.integers(tag))) > 1 }
	whole := slices.Contains([]int{8, 16, 32, 64}, l.bits)
	switch {
	case l.integer(tagCameraRawKind, 0) != 0:
		return unsupported("camera raw")
	case l.integer(tagVolumeDepth, 1) > 1:
		return unsupported("volumetric TIFF")
	case differs(tagBits) || differs(tagSampleFormat):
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

func (l *layout) checkColors() error {
	switch {
	case l.photometric == whiteIsZero, l.photometric == blackIsZero:
		l.colors = 1
	case l.photometric == paletted:
		l.colors, l.palette = 1, widened(l.integers(tagPalette))
		if l.format != unsignedSamples || l.bits > 16 || len(l.palette) != 3<<l.bits {
			return errTIFFDirectory
		}
	case l.photometric == rgbSamples, l.photometric == yccSamples && l.compression == jpegCompressed && l.planes == 1:
		l.colors = 3
	case l.photometric == inkSamples:
		l.colors = 4
	default:
		return unsupported(fmt.Sprintf("TIFF in Lab, plain YCbCr or another rare colour space (%d)", l.photometric))
	}
	if l.samples < l.colors {
		return errTIFFDirectory
	}
	absent := 0
	if l.photometric == rgbSamples && l.samples == 4 {
		absent = straightAlpha
	}
	if kind := l.integer(tagExtraSamples, absent); l.samples > l.colors && kind <= straightAlpha {
		l.alpha = kind
	}
	return nil
}

// widened brings to 16 bits a palette of 8, which writers such as Pillow and
// ImageJ put in the upper byte alone, and old ones in the lower.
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

// channels counts the planes of the decoded page. Extra samples of a grey page
// that are not alpha are channels in their own right.
func (l *layout) channels() int {
	switch {
	case l.photometric > blackIsZero:
		return 3
	case l.alpha != 0:
		return 1
	}
	return l.samples
}
