package face

import (
	"context"
	"image"
)

// WindowSide is the side in pixels of the faces that a Detector responds to.
const WindowSide = 80

// Three strided convolutions turn a picture into cells, which lie cellStep
// pixels apart and each see cellSide pixels.
const (
	cellStep = 8
	cellSide = 29
)

// margin surrounds a picture, as in training. Without it, faces at the edge are missed.
const margin = 11

// Detector is a network of 7 convolutions.
type Detector struct {
	means         [3]float32
	strided, deep [3]*convolution
	// The last convolution has one filter, which would leave a product's tiles
	// almost empty. So taps gives each pixel's term for each place in its window.
	taps *convolution
	last filters
}

// ReadDetector reads mmod_human_face_detector.dat.
func ReadDetector(file []byte) *Detector {
	r := &reader{file}
	next := func() *convolution { return r.filters().then(r.batchNorm()).packed() }
	d := &Detector{means: r.colorMeans("input_rgb_image_pyramid")}
	d.strided, d.deep, d.last = [3]*convolution{next(), next(), next()}, [3]*convolution{next(), next(), next()}, r.filters()
	places := d.last.side * d.last.side
	taps := filters{count: places, side: 1, stride: 1, weights: make([]float32, len(d.last.weights)), biases: make([]float32, places)}
	for i, weight := range d.last.weights {
		taps.weights[i%places*(len(taps.weights)/places)+i/places] = weight
	}
	d.taps = taps.packed()
	return d
}

// Response is the score of the window around a pixel. A face scores about 1.
type Response struct {
	X, Y  int
	Score float32
}

// Detect returns the windows of a picture that score above 0, in reading order.
func (d *Detector) Detect(ctx context.Context, planes [][]float32, width int) ([]Response, error) {
	bounds := image.Rect(0, 0, width, len(planes[0])/width).Inset(-margin)
	if min(bounds.Dx(), bounds.Dy()) < cellSide {
		return nil, nil
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	x, next, cells := &w.a, &w.b, &w.c
	through := func(layers [3]*convolution) {
		for _, layer := range layers {
			layer.apply(next, x, true)
			x, next = next, x
		}
	}
	// A band at a time keeps the first, largest tensors small.
	const band = 32 * cellStep
	cells.resize(0, 0, 0)
	for top := -margin; top+cellSide <= bounds.Max.Y; top += band {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		x.setPicture(planes, width, image.Rect(-margin, top, bounds.Max.X, top+band-cellStep+cellSide).Intersect(bounds), d.means)
		through(d.strided)
		*cells = tensor{x.width, cells.height + x.height, x.channels, append(cells.values, x.values...)}
	}
	x = cells
	through(d.deep)
	d.taps.apply(next, x, false)
	return d.responses(next), nil
}

func (d *Detector) responses(terms *tensor) (found []Response) {
	side, padding := d.last.side, d.last.padding
	for i := range terms.width * terms.height {
		x, y, score := i%terms.width, i/terms.width, d.last.biases[0]
		for v := max(0, y-padding); v < min(terms.height, y-padding+side); v++ {
			for u := max(0, x-padding); u < min(terms.width, x-padding+side); u++ {
				score += terms.values[(v*terms.width+u)*terms.channels+(v-y+padding)*side+u-x+padding]
			}
		}
		if score > 0 {
			found = append(found, Response{cellStep*x + cellSide/2 - margin, cellStep*y + cellSide/2 - margin, score})
		}
	}
	return found
}
