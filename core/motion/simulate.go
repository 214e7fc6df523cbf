package motion

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Scene describes rigid bodies that turn and drift before a perspective camera
// of 640 × 480 pixels.
type Scene struct {
	// Points gives each body's number of tracks. The first is the background.
	Points []int
	Frames int
	// Noise is the standard deviation of a coordinate, in pixels.
	Noise float64
	Seed  uint64
}

// Simulate returns the tracks of a scene, in random order, and the body of
// each, from 1. The scene needs at least one point and one frame.
func Simulate(scene Scene) (tracks *mat.Dense, bodies []int) {
	const focal, depth = 800, 10
	rng := work.Rand(scene.Seed, "tracks", 0)
	var paths []path
	for b, points := range scene.Points {
		p := path{size: 0.7, turn: 0.5 + 0.5*rng.Float64(), axis: randomVector(rng), drift: r3.Scale(0.8, r3.Unit(randomVector(rng)))}
		angle := 2 * math.Pi * float64(b) / float64(max(1, len(scene.Points)-1))
		p.centre = r3.Vec{X: 1.6 * math.Cos(angle), Y: 1.1 * math.Sin(angle), Z: depth}
		if b == 0 {
			p.centre, p.size, p.turn = r3.Vec{Z: 2 * depth}, 4.5, 0.1
		}
		paths = append(paths, p)
		for range points {
			bodies = append(bodies, b+1)
		}
	}
	rng.Shuffle(len(bodies), func(i, j int) { bodies[i], bodies[j] = bodies[j], bodies[i] })
	tracks = mat.NewDense(2*scene.Frames, len(bodies), nil)
	for j, b := range bodies {
		point := randomVector(rng)
		for f := range scene.Frames {
			at := paths[b-1].place(point, float64(f)/float64(scene.Frames))
			tracks.Set(2*f, j, 320+focal*at.X/at.Z+scene.Noise*rng.NormFloat64())
			tracks.Set(2*f+1, j, 240+focal*at.Y/at.Z+scene.Noise*rng.NormFloat64())
		}
	}
	return tracks, bodies
}

// path is the motion of a cube about its centre.
type path struct {
	centre, axis, drift r3.Vec
	size, turn          float64
}

// place returns where a point of the unit cube is at a time from 0 to 1.
func (p path) place(point r3.Vec, time float64) r3.Vec {
	turned := r3.Rotate(r3.Scale(p.size, point), p.turn*time, p.axis)
	return r3.Add(turned, r3.Add(p.centre, r3.Scale(time, p.drift)))
}

func randomVector(rng *rand.Rand) r3.Vec {
	return r3.Vec{X: 2*rng.Float64() - 1, Y: 2*rng.Float64() - 1, Z: 2*rng.Float64() - 1}
}
