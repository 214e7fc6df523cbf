// Package camera simulates a fixed camera and its faults, for tests and benchmarks.
package camera

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Faults lists what can go wrong with a frame.
var Faults = []string{"blurred", "bright", "dark", "haze", "negative", "noise", "scratch", "shifted", "spot"}

const width, height = 192, 144

// Camera takes frames of a scene, which vary in place, exposure and noise.
type Camera struct {
	scene  []float32
	mean   float64
	random *rand.Rand
}

// New points a camera at a photograph.
func New(photograph string, seed uint64) (*Camera, error) {
	img, err := imaging.Open(photograph)
	if err != nil {
		return nil, err
	}
	grey := imaging.Grayscale(imaging.Fill(img, width, height, imaging.Center, imaging.Linear))
	c := &Camera{scene: make([]float32, width*height), random: work.Rand(seed, "camera", 0)}
	for i := range c.scene {
		c.scene[i] = 0.7 * float32(grey.Pix[4*i])
		c.mean += float64(c.scene[i]) / (width * height)
	}
	return c, nil
}

// Write saves frames with one of the Faults, or none, as folder/<fault><number>.png.
func (c *Camera) Write(folder, fault string, count int) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for i := range count {
		file, err := os.Create(filepath.Join(folder, fmt.Sprint(fault, i, ".png")))
		if err != nil {
			return err
		}
		if err := errors.Join((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(file, c.frame(fault)), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (c *Camera) frame(fault string) image.Image {
	scene, gain, offset, noise := c.scene, 0.96+0.08*c.random.Float64(), 0.0, 2.0
	dx, dy := 0.2*c.random.NormFloat64(), 0.2*c.random.NormFloat64()
	left, top := 20+c.random.IntN(width-80), 20+c.random.IntN(height-60)
	marked := func(int, int) bool { return false }
	switch fault {
	case "blurred":
		scene = plane.Blur(scene, width, 1.5)
	case "bright":
		gain *= 1.6
	case "dark":
		gain *= 0.4
	case "haze":
		gain, offset = gain/2, c.mean/2
	case "negative":
		gain, offset = -gain, 255
	case "noise":
		noise = 20
	case "scratch":
		marked = func(x, y int) bool { return 0 <= x && x < 36 && y == x/3 }
	case "shifted":
		dx, dy = dx+5, dy-3
	case "spot":
		marked = func(x, y int) bool { return x*x+y*y < 10 }
	}
	frame := image.NewGray(image.Rect(0, 0, width, height))
	for i := range frame.Pix {
		x, y := i%width, i/width
		value := offset + gain*between(scene, float64(x)-dx, float64(y)-dy)
		if marked(x-left, y-top) {
			value = 255
		}
		frame.Pix[i] = uint8(max(0, min(255, math.Round(value+noise*c.random.NormFloat64()))))
	}
	return frame
}

// between interpolates linearly, and repeats the edges.
func between(scene []float32, x, y float64) (value float64) {
	x, y = max(0, min(width-1.001, x)), max(0, min(height-1.001, y))
	for corner := range 4 {
		column, row := int(x)+corner%2, int(y)+corner/2
		value += (1 - math.Abs(x-float64(column))) * (1 - math.Abs(y-float64(row))) * float64(scene[row*width+column])
	}
	return value
}
