package heatmap

import (
	"image"
	"slices"

	"github.com/disintegration/imaging"
)

// Overlay shows the map on its picture, at most 320 pixels long: dark blue
// where the map is low, and yellow where it is high.
func (m *Map) Overlay() *image.RGBA {
	const side = 320
	img := m.picture
	scale := min(1, side/float64(max(img.Width, img.Height)))
	width, height := max(1, int(float64(img.Width)*scale+0.5)), max(1, int(float64(img.Height)*scale+0.5))
	rendered := render(m.values, width, height, m.white)
	light := img.Gray().ResizeWith(width, height, imaging.Linear).Planes[0]
	black := min(0, slices.Min(light))
	gain := 1 / max(slices.Max(light)-black, 1e-30)
	var heat [256][3]float32
	stops := [...][3]float32{{0, 0, 40}, {90, 10, 110}, {220, 50, 50}, {255, 160, 0}, {255, 250, 120}}
	for level := range heat {
		from, to, share := stops[level/64], stops[level/64+1], float32(level%64)/64
		for c := range from {
			heat[level][c] = 0.55 * (from[c] + share*(to[c]-from[c]))
		}
	}
	overlay := image.NewRGBA(rendered.Rect)
	for i, level := range rendered.Pix {
		gray, tint, pixel := 0.45*255*(light[i]-black)*gain, &heat[level], overlay.Pix[4*i:][:4]
		pixel[0], pixel[1], pixel[2], pixel[3] = uint8(gray+tint[0]), uint8(gray+tint[1]), uint8(gray+tint[2]), 255
	}
	return overlay
}
