package segment

import (
	"image"
	"image/color"
	"math"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/report/chart"
)

// Regions numbers the pixels of a picture from 1 to Count, at the size of its
// file and in order of first appearance.
type Regions struct {
	*image.Gray
	Count int

	superpixels *Superpixels
	// reduced holds the numbers for the superpixels' copy of the picture.
	reduced []uint8
}

func (s *Superpixels) regions(region []int) *Regions {
	r, numbers := &Regions{superpixels: s, reduced: make([]uint8, len(s.owner))}, make([]uint8, s.Len())
	for i, k := range s.owner {
		if numbers[region[k]] == 0 {
			r.Count++
			numbers[region[k]] = uint8(r.Count)
		}
		r.reduced[i] = numbers[region[k]]
	}
	r.Gray = r.render(s.picture.FullSize())
	return r
}

// between is a place between two pixels of a line: a share of the way from the first to the second.
type between struct {
	first, second int
	share         float32
}

// resampled places count pixels on a line of fewer or more.
func resampled(count, on int) []between {
	places := make([]between, count)
	for i := range places {
		whole, share := math.Modf(max(0, (float64(i)+0.5)*float64(on)/float64(count)-0.5))
		places[i] = between{int(whole), min(int(whole)+1, on-1), float32(share)}
	}
	return places
}

// render gives each pixel the region with the most bilinear weight, which
// enlarges borders without stairs.
func (r *Regions) render(width, height int) *image.Gray {
	s, out := r.superpixels, image.NewGray(image.Rect(0, 0, width, height))
	columns := resampled(width, s.width)
	for y, v := range resampled(height, s.height) {
		above, below, line := r.reduced[v.first*s.width:], r.reduced[v.second*s.width:], out.Pix[y*width:]
		for x, u := range columns {
			corners := [4]uint8{above[u.first], above[u.second], below[u.first], below[u.second]}
			if line[x] = corners[0]; corners == ([4]uint8{line[x], line[x], line[x], line[x]}) {
				continue
			}
			weights, most := [4]float32{(1 - u.share) * (1 - v.share), u.share * (1 - v.share), (1 - u.share) * v.share, u.share * v.share}, float32(0)
			for _, candidate := range corners {
				var sum float32
				for c, corner := range corners {
					if corner == candidate {
						sum += weights[c]
					}
				}
				if sum > most {
					line[x], most = candidate, sum
				}
			}
		}
	}
	return out
}

// Overlay shows the picture, at most 480 pixels long, with a tint for each region and white borders.
func (r *Regions) Overlay() *image.RGBA {
	const side, tinted = 480, 0.35
	img := r.superpixels.picture
	scale := min(1, side/float64(max(img.Width, img.Height)))
	width, height := max(1, int(float64(img.Width)*scale+0.5)), max(1, int(float64(img.Height)*scale+0.5))
	rgb, numbers := stretched(img.ResizeWith(width, height, imaging.Linear).RGB().Planes), r.render(width, height).Pix
	tints := make([]color.NRGBA, r.Count+1)
	for number := range tints {
		tints[number] = chart.Palette(number)
	}
	overlay := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, number := range numbers {
		pixel, tint := overlay.Pix[4*i:][:4], tints[number]
		copy(pixel, []uint8{255, 255, 255, 255})
		if i%width > 0 && numbers[i-1] != number || i >= width && numbers[i-width] != number {
			continue
		}
		for c, level := range [3]uint8{tint.R, tint.G, tint.B} {
			pixel[c] = uint8((1-tinted)*255*rgb[c][i] + tinted*float32(level))
		}
	}
	return overlay
}
