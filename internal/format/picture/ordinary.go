package picture

import (
	"bytes"
	"image"
	"image/color"
	"slices"

	"github.com/disintegration/imaging"
)

// decodeImage decodes a file with imaging, once its header shows that it fits.
// The decoder needs extraBytes for each pixel beside the pixel itself.
func decodeImage(data []byte, want Want, extraBytes int) (image.Image, error) {
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	pixelBytes := 4
	if isDeep(header.ColorModel) {
		pixelBytes = 8
	}
	if err := want.checkMemory(header.Width, header.Height, 3, pixelBytes+extraBytes); err != nil {
		return nil, err
	}
	return imaging.Decode(bytes.NewReader(data))
}

func isDeep(model color.Model) bool {
	return model == color.Gray16Model || model == color.RGBA64Model || model == color.NRGBA64Model
}

// isGray also accepts a grey palette, which is how BMP and GIF store grey.
func isGray(model color.Model) bool {
	if palette, ok := model.(color.Palette); ok {
		return !slices.ContainsFunc(palette, func(c color.Color) bool {
			red, green, blue, _ := c.RGBA()
			return red != green || green != blue
		})
	}
	return model == color.GrayModel || model == color.Gray16Model
}

// FromStd converts an image of Go's standard library.
func FromStd(img image.Image) *Picture {
	if ycc, ok := img.(*image.YCbCr); ok { // Its conversion to RGB has over 8 bits.
		return fromDeep(ycc, 3, Want{}, 1)
	}
	return fromImage(img, 1, Want{})
}

// fromImage shrinks an image, undoes its EXIF orientation and converts it.
func fromImage(img image.Image, orientation int, want Want) (p *Picture) {
	full := img.Bounds().Size()
	block, channels := want.block(full.X, full.Y), 3
	if isGray(img.ColorModel()) {
		channels = 1
	}
	background := backgroundOf(img)
	if deep, ok := img.(image.RGBA64Image); ok && isDeep(img.ColorModel()) { // imaging keeps only 8 bits.
		return fromDeep(deep, channels, want, background).orient(orientation)
	}
	if ycc, ok := img.(*image.YCbCr); ok && want.Gray && want.Channel == 0 {
		p = fromImage(components(ycc)[0], orientation, want)
		p.chroma = func(size image.Point) (planes []Plane) {
			for _, c := range components(ycc)[1:] {
				// One row for each of the thumbnail's is enough for its colour.
				step := max(1, c.Rect.Dy()/size.Y)
				c.Stride, c.Rect.Max.Y = c.Stride*step, ceilDiv(c.Rect.Dy(), step)
				planes = append(planes, shrinkGray(c, size).upright(orientation))
			}
			return planes
		}
		return p
	}
	if gray, ok := img.(*image.Gray); ok && want.frequencies(full.X, full.Y) < 8 {
		return shrinkDCT(gray, want.frequencies(full.X, full.Y)).orient(orientation)
	}
	// Grey features keep the precision of the block means, which imaging would round.
	if pix, stride, step := opaqueBytes(img); pix != nil && block > 1 && (want.Gray || channels == 1) {
		c := want.canvas(full.X, full.Y, channels, 0xff)
		for y := range full.Y {
			c.setBytes(pix[y*stride:], step)
			c.push()
		}
		return c.picture(eightBit).orient(orientation)
	}
	margin := Margin{}
	if ycc, ok := img.(*image.YCbCr); ok {
		img = shrinkYCbCr(ycc, want.shrunkSize(full.X, full.Y))
	} else if block > 1 {
		img, margin = shrink(img, block), blockMargin(full.X, full.Y, block)
	}
	p = fromBytes(img, channels, background)
	for i := range p.channels {
		p.channels[i].Margin = margin
	}
	p.Width, p.Height = full.X, full.Y
	return p.orient(orientation)
}

// opaqueBytes returns the pixels of a plain opaque image, which lie step bytes apart, or nil.
func opaqueBytes(img image.Image) (pix []byte, stride, step int) {
	switch img := img.(type) {
	case *image.Gray:
		return img.Pix, img.Stride, 1
	case *image.RGBA:
		if img.Opaque() {
			return img.Pix, img.Stride, 4
		}
	case *image.NRGBA:
		if img.Opaque() {
			return img.Pix, img.Stride, 4
		}
	}
	return nil, 0, 0
}

// shrink averages blocks of an 8-bit image. The smaller blocks at its right and
// bottom edges are resized on their own.
func shrink(img image.Image, block int) image.Image {
	size := img.Bounds().Size()
	whole, out := size.Div(block).Mul(block), image.NewNRGBA(image.Rect(0, 0, ceilDiv(size.X, block), ceilDiv(size.Y, block)))
	for _, part := range []image.Rectangle{
		{Max: whole}, image.Rect(whole.X, 0, size.X, whole.Y), image.Rect(0, whole.Y, whole.X, size.Y), {Min: whole, Max: size},
	} {
		if !part.Empty() {
			small := imaging.Resize(imaging.Crop(img, part.Add(img.Bounds().Min)), ceilDiv(part.Dx(), block), ceilDiv(part.Dy(), block), imaging.Box)
			out = imaging.Paste(out, small, part.Min.Div(block))
		}
	}
	return out
}

// shrinkYCbCr also interpolates subsampled chroma, which imaging would repeat.
func shrinkYCbCr(img *image.YCbCr, size image.Point) *image.YCbCr {
	out := image.NewYCbCr(image.Rectangle{Max: size}, image.YCbCrSubsampleRatio444)
	for i, c := range components(img) {
		pix := components(out)[i].Pix
		if c.Rect.Size() == size {
			for y := range size.Y {
				copy(pix[y*size.X:], c.Pix[y*c.Stride:][:size.X])
			}
			continue
		}
		// The last chroma samples may reach past the edge of the picture.
		p := shrinkGray(c, size)
		p = p.resample(p.Width*ceilDiv(size.X, p.Width), p.Height*ceilDiv(size.Y, p.Height), imaging.Linear)
		for y := range size.Y {
			quantize(pix[y*size.X:], 1, p.row(y)[:size.X], 0, 1)
		}
	}
	return out
}

// shrinkGray returns a plane of at most the given size.
func shrinkGray(img *image.Gray, size image.Point) Plane {
	width, height := img.Rect.Dx(), img.Rect.Dy()
	c := newCanvas(width, height, 1, image.Pt(min(size.X, width), min(size.Y, height)), 0xff)
	for y := range c.height {
		c.setBytes(img.Pix[y*img.Stride:], 1)
		c.draw()
	}
	return c.channels[0].Plane
}

// components returns Y, Cb and Cr as grey images that share img's memory.
func components(img *image.YCbCr) []*image.Gray {
	last := img.COffset(img.Rect.Max.X-1, img.Rect.Max.Y-1)
	chroma := image.Rect(0, 0, last%img.CStride+1, last/img.CStride+1)
	return []*image.Gray{
		{Pix: img.Y, Stride: img.YStride, Rect: img.Rect},
		{Pix: img.Cb, Stride: img.CStride, Rect: chroma},
		{Pix: img.Cr, Stride: img.CStride, Rect: chroma},
	}
}

// fromBytes converts an 8-bit image at its own size, over a background of 0 or 1.
func fromBytes(img image.Image, channels int, background float32) *Picture {
	size := img.Bounds().Size()
	c := newCanvas(size.X, size.Y, channels, size, 0xff)
	if gray, ok := img.(*image.Gray); ok {
		var seen [256]byte
		for y := range size.Y {
			convertGray(c.channels[0].row(y), gray.Pix[y*gray.Stride:], &seen)
		}
		c.channels[0].setRange(&seen)
		return c.picture(eightBit)
	}
	if ycc, ok := img.(*image.YCbCr); ok && ycc.SubsampleRatio == image.YCbCrSubsampleRatio444 {
		convertYCbCr(c.channels, ycc)
		return c.picture(eightBit)
	}
	rgba, ok := img.(*image.NRGBA)
	if !ok {
		rgba = imaging.Clone(img)
	}
	opaque := rgba.Opaque()
	for y := range size.Y {
		pix := rgba.Pix[y*rgba.Stride:]
		c.setBytes(pix, 4)
		for i := 0; i < channels && !opaque; i++ {
			for x, v := range c.rows[i] {
				c.rows[i][x] = 0xff*background + (v-0xff*background)*byteValues[pix[4*x+3]]/0xff
			}
		}
		c.push()
	}
	return c.picture(eightBit)
}

// convertGray also marks the values that occur, which is faster than comparing them.
func convertGray(dst []float32, src []byte, seen *[256]byte) {
	for x, v := range src[:len(dst)] {
		dst[x], seen[v] = unitValues[v], 1
	}
}

// convertYCbCr takes an image without subsampling straight to red, green and blue.
func convertYCbCr(rgb []channel, img *image.YCbCr) {
	var seen [3][256]byte
	for y := range img.Rect.Dy() {
		red := rgb[0].row(y)
		green, blue := rgb[1].row(y)[:len(red)], rgb[2].row(y)[:len(red)]
		cb, cr := img.Cb[y*img.CStride:][:len(red)], img.Cr[y*img.CStride:][:len(red)]
		for x, luma := range img.Y[y*img.YStride:][:len(red)] {
			r, g, b := color.YCbCrToRGB(luma, cb[x], cr[x])
			red[x], green[x], blue[x] = unitValues[r], unitValues[g], unitValues[b]
			seen[0][r], seen[1][g], seen[2][b] = 1, 1, 1
		}
	}
	for i := range seen {
		rgb[i].setRange(&seen[i])
	}
}

func (c *channel) setRange(seen *[256]byte) {
	c.low, c.high = float32(bytes.IndexByte(seen[:], 1)), float32(bytes.LastIndexByte(seen[:], 1))
}

// fromDeep shrinks and converts a 16-bit image, over a background of 0 or 1.
func fromDeep(img image.RGBA64Image, channels int, want Want, background float32) *Picture {
	bounds := img.Bounds()
	c := want.canvas(bounds.Dx(), bounds.Dy(), channels, 0xffff)
	for y := range c.height {
		if gray, ok := img.(*image.Gray16); ok {
			c.setWords(gray.Pix[y*gray.Stride:], 2)
		} else {
			for x := range c.width {
				pixel := img.RGBA64At(bounds.Min.X+x, bounds.Min.Y+y)
				behind := uint16(background) * (0xffff - pixel.A)
				c.rows[0][x], c.rows[1][x], c.rows[2][x] = float32(pixel.R+behind), float32(pixel.G+behind), float32(pixel.B+behind)
			}
		}
		c.push()
	}
	return c.picture("16-bit")
}
