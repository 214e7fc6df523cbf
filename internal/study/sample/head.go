package sample

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/lrrlab/lrrlab/features"
)

// The size of a face crop, in pixels.
const (
	faceWidth  = 42
	faceHeight = 48
)

// blob is a smooth bump, mirrored about the middle of the face. Coordinates run
// from -1 to 1 across the crop, and y points down.
type blob struct {
	x, y, width, height float64
	// arch bends the blob, as a brow or a smile is bent.
	arch, amount float64
}

func (b blob) at(x, y float64) float64 {
	u := (math.Abs(x) - b.x) / b.width
	v := (y - b.y - b.arch*u*u) / b.height
	return b.amount * math.Exp(-u*u-v*v)
}

// head is a person: a skull with bumps on it, and skin with marks on it.
type head struct {
	width, chin, depth float64
	skin, hairline     float64
	// turn shifts the features sideways, since nobody is symmetric.
	turn          float64
	relief, marks []blob
}

func newHead(rng *rand.Rand) head {
	within := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	eyeX, eyeY := within(0.36, 0.52), within(-0.42, -0.24)
	browY, eyeSize := eyeY-within(0.17, 0.27), within(0.13, 0.19)
	noseY, noseWidth := within(0.1, 0.3), within(0.1, 0.18)
	mouthY, mouthWidth, smile := noseY+within(0.3, 0.42), within(0.26, 0.42), within(-0.06, 0.02)
	h := head{
		width: within(1.05, 1.3), chin: within(1.05, 1.3), depth: within(0.6, 1),
		skin: within(0.55, 0.85), hairline: within(-1.25, -0.78), turn: within(-0.07, 0.07),
		relief: []blob{
			{x: eyeX, y: eyeY, width: 0.25, height: 0.16, amount: -within(0.08, 0.17)},                        // Sockets.
			{x: eyeX, y: eyeY, width: eyeSize, height: 0.08, amount: 0.05},                                    // Eyeballs.
			{x: eyeX, y: browY, width: 0.35, height: 0.12, arch: 0.05, amount: within(0.02, 0.08)},            // Brow ridge.
			{y: (eyeY + 2*noseY) / 3, width: within(0.09, 0.14), height: 0.28, amount: within(0.1, 0.2)},      // Bridge.
			{y: noseY, width: noseWidth, height: 0.11, amount: within(0.08, 0.16)},                            // Tip.
			{x: noseWidth * 1.2, y: noseY + 0.04, width: 0.08, height: 0.07, amount: 0.05},                    // Wings.
			{x: within(0.45, 0.65), y: within(0, 0.3), width: 0.25, height: 0.22, amount: within(0.02, 0.12)}, // Cheeks.
			{y: mouthY, width: mouthWidth, height: 0.14, amount: within(0.04, 0.1)},                           // Lips.
			{y: mouthY, width: mouthWidth, height: 0.03, arch: smile, amount: -0.03},
			{y: mouthY + 0.33, width: within(0.2, 0.35), height: 0.14, amount: within(0.04, 0.13)}, // Chin.
		},
		marks: []blob{
			{x: eyeX, y: browY, width: within(0.17, 0.27), height: within(0.035, 0.07), arch: within(0, 0.07), amount: -within(0.5, 0.9)},
			{x: eyeX, y: eyeY + 0.01, width: eyeSize, height: 0.045, amount: 0.5},                      // Whites.
			{x: eyeX, y: eyeY - 0.055, width: eyeSize, height: 0.025, arch: 0.04, amount: -0.7},        // Lashes.
			{x: eyeX, y: eyeY, width: 0.075, height: 0.065, amount: -1},                                // Irises.
			{x: noseWidth * 0.8, y: noseY + 0.1, width: 0.06, height: 0.03, amount: -0.7},              // Nostrils.
			{y: mouthY, width: mouthWidth, height: within(0.05, 0.1), arch: smile, amount: -0.35},      // Lips.
			{y: mouthY, width: mouthWidth * 1.1, height: 0.02, arch: smile, amount: -0.7},              // Their parting.
			{y: mouthY - 0.15, width: mouthWidth, height: 0.06, arch: 0.05, amount: within(-1.4, 1.4)}, // Moustache.
		},
	}
	moustache := &h.marks[len(h.marks)-1]
	moustache.amount = max(-0.7, min(0, moustache.amount+0.5))
	return h
}

// outline is below 1 within the head, which narrows toward the chin.
func (h head) outline(x, y float64) float64 {
	u, v := x/h.width*(1+0.25*max(y, 0)), y/1.6
	if y > 0 {
		v = y / h.chin
	}
	return u*u + v*v
}

func (h head) surface(x, y float64) float64 {
	z := h.depth * math.Sqrt(max(1.05-h.outline(x, y), 0))
	for _, bump := range h.relief {
		z += bump.at(x-h.turn, y)
	}
	return z
}

func (h head) albedo(x, y float64) float64 {
	below := func(edge float64) float64 { return 1 / (1 + math.Exp(25*edge)) }
	albedo := h.skin * below(h.outline(x, y)-0.95) * (0.15 + 0.85*below(h.hairline+0.3*x*x-y))
	for _, mark := range h.marks {
		albedo *= 1 + mark.at(x-h.turn, y)
	}
	return albedo
}

// facets returns each pixel's normal, scaled by its albedo.
func (h head) facets() []r3.Vec {
	const step = 1.0 / faceWidth
	facets := make([]r3.Vec, faceWidth*faceHeight)
	for i := range facets {
		x, y := float64(2*(i%faceWidth)+1-faceWidth)*step, float64(2*(i/faceWidth)+1-faceHeight)*step
		normal := r3.Vec{
			X: h.surface(x-step, y) - h.surface(x+step, y),
			Y: h.surface(x, y-step) - h.surface(x, y+step),
			Z: 2 * step,
		}
		facets[i] = r3.Scale(h.albedo(x, y), r3.Unit(normal))
	}
	return facets
}

// photograph lights a matte head from a random direction in front of it. What
// faces away from the lamp gets only the room's light, so one head's pictures
// lie near a subspace of low dimension but not exactly in it.
func photograph(facets []r3.Vec, rng *rand.Rand) *features.Image {
	const room, sensorNoise = 0.08, 0.006
	azimuth, elevation := 1.1*(2*rng.Float64()-1), 0.7*(2*rng.Float64()-1)
	lamp := r3.Scale(0.8+0.25*rng.Float64(), r3.Vec{
		X: math.Sin(azimuth) * math.Cos(elevation),
		Y: math.Sin(elevation),
		Z: math.Cos(azimuth) * math.Cos(elevation),
	})
	img := features.NewImage(faceWidth, faceHeight, 1)
	for i, facet := range facets {
		img.Planes[0][i] = float32(max(r3.Dot(facet, lamp), 0) + room*r3.Norm(facet) + sensorNoise*rng.NormFloat64())
	}
	return img
}
