package face

import (
	"image"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// ChipSide is the width and height of the straightened face that a Describer takes.
const ChipSide = 150

// Describer is a residual network of 29 convolutions.
type Describer struct {
	means  [3]float32
	stem   *convolution
	blocks [14][2]*convolution
	output kernel.Matrix[float32]
}

// ReadDescriber reads dlib_face_recognition_resnet_model_v1.dat.
func ReadDescriber(file []byte) *Describer {
	r := &reader{file}
	next := func() *convolution { return r.filters().then(r.affine()).packed() }
	d := &Describer{means: r.colorMeans("input_rgb_image_sized"), stem: next()}
	for i := range d.blocks {
		d.blocks[i] = [2]*convolution{next(), next()}
	}
	r.seek("fc_2")
	outputs, inputs := r.integer(), r.integer()
	d.output = kernel.Matrix[float32]{Rows: inputs, Cols: outputs, Stride: outputs, Data: r.tensor()}
	return d
}

// workspace is the memory of one pass through a network.
type workspace struct{ a, b, c tensor }

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Describe returns 128 numbers for a straightened face. Those of one person
// usually lie within 0.6 of each other.
func (d *Describer) Describe(planes [][]float32) []float32 {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	x, inner, branch := &w.a, &w.b, &w.c
	x.setPicture(planes, ChipSide, image.Rect(0, 0, ChipSide, ChipSide), d.means)
	d.stem.apply(inner, x, true)
	x.pool(inner, 3, func(into, pixel []float32) {
		for i, v := range pixel {
			into[i] = max(into[i], v)
		}
	})
	for _, block := range d.blocks {
		block[0].apply(inner, x, true)
		block[1].apply(branch, inner, false)
		if block[0].stride == 2 {
			// The shortcut may be a pixel wider than the branch, and has fewer channels.
			inner.pool(x, 2, func(into, pixel []float32) { kernel.AddScaled(into, into, 0.25, pixel) })
			x.resize(inner.width, inner.height, branch.channels)
			clear(x.values)
			x.add(inner)
		}
		x.add(branch)
		rectify(x.values)
	}
	embedding := make([]float32, d.output.Cols)
	for i, v := range x.values {
		kernel.AddScaled(embedding, embedding, v/float32(x.width*x.height), d.output.Row(i%x.channels))
	}
	return embedding
}
