// Package segment cuts a picture into regions, after Cheng, Liu, Wang, Huang and
// Yan (2011). It makes superpixels, describes them for a multi-task LRR, and cuts
// the graph that the LRR's coefficients weigh.
package segment

import (
	"container/heap"
	"image"
	"math"
	"slices"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Superpixels are small connected parts of a reduced copy of a picture.
type Superpixels struct {
	picture       *features.Image
	width, height int
	// lab has CIELAB's three planes, the last two times rules.chroma.
	lab [][]float32
	// owner is each pixel's superpixel, and areas each superpixel's share of the picture.
	owner []int
	areas []float64
	// palette has a plane for each of the picture's main colours: its share of each pixel.
	palette [][]float32
}

// New cuts a picture into about 250 superpixels, or fewer if it is tiny. The
// scale of its pixel values does not matter.
func New(img *features.Image) *Superpixels {
	size := image.Pt(img.Width, img.Height)
	if size.X*size.Y > rules.pixels {
		size = img.Cells(rules.pixels)
	}
	small := img.ResizeWith(size.X, size.Y, imaging.Linear)
	s := &Superpixels{picture: img, width: size.X, height: size.Y, lab: cielab(stretched(small.RGB().Planes))}
	seeds := small.Cells(rules.superpixels)
	s.grow(min(seeds.X, size.X), min(seeds.Y, size.Y))
	s.palette = words(s.lab, rules.colorBlur)
	return s
}

// Len returns the number of superpixels.
func (s *Superpixels) Len() int { return len(s.areas) }

// stretched returns planes that run from 0 to 1, clipping the few most extreme
// values, such as hot pixels. A nearly flat picture stays so, around 0.5.
func stretched(planes [][]float32) [][]float32 {
	all := make([]float64, len(planes)*len(planes[0]))
	kernel.Convert(all, slices.Concat(planes...))
	low, high := linalg.Quantile(all, rules.clipped), linalg.Quantile(all, 1-rules.clipped)
	span := max(high-low, rules.leastRange*max(high, -low), math.SmallestNonzeroFloat32)
	levels := make([]float32, len(all))
	for i, v := range all {
		levels[i] = float32(min(max(0.5+(v-(low+high)/2)/span, 0), 1))
	}
	return slices.Collect(slices.Chunk(levels, len(planes[0])))
}

// cielab converts planes of sRGB.
func cielab(rgb [][]float32) [][]float32 {
	var linear [4096]float64
	for level := range linear {
		v := float64(level) / float64(len(linear)-1)
		if linear[level] = v / 12.92; v > 0.04045 {
			linear[level] = math.Pow((v+0.055)/1.055, 2.4)
		}
	}
	compress := func(v float64) float64 {
		if v > 216.0/24389 {
			return math.Cbrt(v)
		}
		return v*841/108 + 4.0/29
	}
	lab := features.NewImage(len(rgb[0]), 1, 3).Planes
	for i := range rgb[0] {
		light := func(c int) float64 { return linear[int(rgb[c][i]*float32(len(linear)-1)+0.5)] }
		r, g, b := light(0), light(1), light(2)
		x, y, z := compress(0.4339*r+0.3762*g+0.1899*b), compress(0.2126*r+0.7152*g+0.0722*b), compress(0.0177*r+0.1095*g+0.8728*b)
		lab[0][i], lab[1][i], lab[2][i] = float32(116*y-16), float32(rules.chroma*500*(x-y)), float32(rules.chroma*200*(y-z))
	}
	return lab
}

// claim is a superpixel's distance to a pixel beside it.
type claim struct {
	distance     float32
	pixel, owner int32
}

// claims is a heap with the nearest first. Push and Pop carry no item, which would
// be allocated: append one before Push, and read the first before Pop.
type claims []claim

func (c *claims) Len() int           { return len(*c) }
func (c *claims) Less(i, j int) bool { return (*c)[i].distance < (*c)[j].distance }
func (c *claims) Swap(i, j int)      { (*c)[i], (*c)[j] = (*c)[j], (*c)[i] }
func (c *claims) Push(any)           {}
func (c *claims) Pop() any           { *c = (*c)[:len(*c)-1]; return nil }

// grow is simple non-iterative clustering (Achanta and Süsstrunk 2017): from a
// grid of seeds, the pixel nearest in colour and place to a superpixel beside it
// joins that one.
func (s *Superpixels) grow(across, down int) {
	pixels, n := s.width*s.height, across*down
	s.owner, s.areas = slices.Repeat([]int{-1}, pixels), make([]float64, n)
	spacing := max(float64(s.width)/float64(across), float64(s.height)/float64(down))
	perPixel := float32(rules.compactness / spacing)
	point := func(x, y int) [5]float32 {
		i := y*s.width + x
		return [5]float32{s.lab[0][i], s.lab[1][i], s.lab[2][i], perPixel * float32(x), perPixel * float32(y)}
	}
	centres, queue := make([][5]float32, n), make(claims, n)
	nearest := slices.Repeat([]float32{math.MaxFloat32}, pixels)
	for k := range queue {
		x, y := (2*(k%across)+1)*s.width/(2*across), (2*(k/across)+1)*s.height/(2*down)
		queue[k] = claim{-1, int32(y*s.width + x), int32(k)}
	}
	for len(queue) > 0 {
		i, k := int(queue[0].pixel), int(queue[0].owner)
		if heap.Pop(&queue); s.owner[i] >= 0 {
			continue
		}
		s.owner[i] = k
		s.areas[k]++
		x, y, centre := i%s.width, i/s.width, &centres[k]
		for c, v := range point(x, y) {
			centre[c] += (v - centre[c]) / float32(s.areas[k])
		}
		for _, next := range [4]image.Point{{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}} {
			j := next.Y*s.width + next.X
			if !next.In(image.Rect(0, 0, s.width, s.height)) || s.owner[j] >= 0 {
				continue
			}
			var distance float32
			for c, v := range point(next.X, next.Y) {
				distance += (v - centre[c]) * (v - centre[c])
			}
			if distance < nearest[j] {
				nearest[j], queue = distance, append(queue, claim{distance, int32(j), int32(k)})
				heap.Push(&queue, nil)
			}
		}
	}
	for k := range s.areas {
		s.areas[k] /= float64(pixels)
	}
}
