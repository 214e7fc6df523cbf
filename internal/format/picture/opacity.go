package picture

import "image"

// opacity gathers what decides the background of a transparent picture.
type opacity struct{ visible, transparent, dark bool }

// add takes one channel of a pixel, premultiplied by alpha, both from 0 to 1.
// A smoothed edge may be as dark as it is transparent, and still count as white.
func (o *opacity) add(value, alpha float32) {
	const nearlyWhite = 0.9
	o.visible = o.visible || alpha > 0
	o.transparent = o.transparent || alpha < 1
	o.dark = o.dark || value < nearlyWhite*alpha*alpha
}

// background returns 1 for white, or 0 for black if all that is drawn is white.
func (o *opacity) background() float32 {
	if o.visible && o.transparent && !o.dark {
		return 0
	}
	return 1
}

func backgroundOf(img image.Image) float32 {
	var seen opacity
	if opaque, ok := img.(interface{ Opaque() bool }); ok && opaque.Opaque() {
		return 1
	}
	bounds := img.Bounds()
	for y := bounds.Min.Y; y < bounds.Max.Y && !seen.dark; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			red, green, blue, alpha := img.At(x, y).RGBA()
			seen.add(float32(min(red, green, blue))/0xffff, float32(alpha)/0xffff)
		}
	}
	return seen.background()
}
