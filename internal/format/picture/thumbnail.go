package picture

import (
	"image"

	"github.com/disintegration/imaging"
)

// Thumbnail returns an 8-bit copy that is no longer than side. A picture of
// more bits is stretched to its own range, or 12-bit data would look black.
func (p *Picture) Thumbnail(side int) image.Image {
	longer := max(p.Width, p.Height, side)
	width, height := max(1, p.Width*side/longer), max(1, p.Height*side/longer)
	planes := p.Planes()
	if len(planes) > 1 {
		planes = Fold(planes)
	}
	for i, plane := range planes {
		planes[i] = plane.resample(width, height, imaging.Linear)
	}
	if p.chroma != nil {
		img := image.NewYCbCr(image.Rect(0, 0, width, height), image.YCbCrSubsampleRatio420)
		planes = append(planes, p.chroma(image.Pt(ceilDiv(width, 2), ceilDiv(height, 2)))...)
		for i, c := range components(img) {
			quantize(c.Pix, 1, planes[i].resample(c.Rect.Dx(), c.Rect.Dy(), imaging.Linear).Pix, 0, 1)
		}
		return img
	}
	low, high := planes[0].Pix[0], planes[0].Pix[0]
	for i := 0; i < len(planes) && p.pixelType != eightBit; i++ {
		low, high = extend(low, high, planes[i].Pix)
	}
	if high-low <= 1e-5*max(high, -low) { // A flat picture has only rounding errors to stretch.
		low, high = 0, 1
	}
	return toStd(planes, low, high)
}

// ToStd rounds planes to 8 bits, clipping them to 0 to 1.
func ToStd(planes []Plane) image.Image { return toStd(planes, 0, 1) }

func toStd(planes []Plane, low, high float32) image.Image {
	bounds := image.Rect(0, 0, planes[0].Width, planes[0].Height)
	if len(planes) == 1 {
		gray := image.NewGray(bounds)
		quantize(gray.Pix, 1, planes[0].Pix, low, high)
		return gray
	}
	rgb := image.NewRGBA(bounds)
	for i := 3; i < len(rgb.Pix); i += 4 {
		rgb.Pix[i] = 0xff
	}
	for c, plane := range Fold(planes) {
		quantize(rgb.Pix[c:], 4, plane.Pix, low, high)
	}
	return rgb
}

// quantize writes pixels as bytes that lie step apart, with low as black and high
// as white.
func quantize(dst []byte, step int, pix []float32, low, high float32) {
	gain := 1 / (high - low)
	for i, v := range pix {
		dst[i*step] = uint8(255*clamp((v-low)*gain) + 0.5)
	}
}
