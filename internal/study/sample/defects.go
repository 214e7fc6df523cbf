package sample

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"math"
	"math/rand/v2"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const washerSide = 96

// A flaw tells whether it covers a place, given in pixels from the picture's middle.
type flaw func(x, y float64) bool

// addWashers draws good washers to learn from, and more to test, of which six have a flaw.
func (f files) addWashers() error {
	const good, tested, flawed = 20, 12, 6
	for i := range good + tested {
		rng := work.Rand(seed, "washer", i)
		sine, cosine := math.Sincos(2 * math.Pi * rng.Float64())
		name, covers, shade := fmt.Sprintf("washers/good/%02d.jpg", i+1), flaw(func(_, _ float64) bool { return false }), 0.0
		if i >= good {
			name = fmt.Sprintf("washers/test/%02d.jpg", i+1)
		}
		switch kind := i % 3; {
		case i < good+tested-flawed:
		case kind == 0: // a chip off the rim
			covers, shade = func(x, y float64) bool { return math.Hypot(x-39*cosine, y-39*sine) < 6 }, 0.15
		case kind == 1: // a stain
			covers, shade = func(x, y float64) bool { return math.Hypot(x-28*cosine, y-28*sine) < 4 }, 0.45
		default: // a crack
			covers, shade = func(x, y float64) bool { return math.Abs(x*sine-y*cosine) < 1 && x*cosine+y*sine > 22 }, 0.3
		}
		picture, mask := washer(rng, covers, shade)
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, picture.Std(), &jpeg.Options{Quality: 85}); err != nil {
			return err
		}
		if f[name] = encoded.Bytes(); shade > 0 {
			if err := f.addPNG(fmt.Sprintf("washers/masks/%02d.png", i+1), mask); err != nil {
				return err
			}
		}
	}
	return nil
}

// washer draws a turned ring, a little out of place and under its own light.
func washer(rng *rand.Rand, covers flaw, shade float64) (picture, mask *features.Image) {
	picture, mask = features.NewImage(washerSide, washerSide, 1), features.NewImage(washerSide, washerSide, 1)
	left, top, light, grooves := washerSide/2+rng.NormFloat64(), washerSide/2+rng.NormFloat64(), 1+0.04*rng.NormFloat64(), 7*rng.Float64()
	for i := range picture.Planes[0] {
		x, y := float64(i%washerSide)-left, float64(i/washerSide)-top
		radius := math.Hypot(x, y)
		metal, inside := 0.7+0.02*math.Sin(1.5*radius+grooves)+0.002*x, min(max(min(radius-16, 40-radius), 0), 1)
		if inside > 0 && covers(x, y) {
			metal, mask.Planes[0][i] = shade, 1
		}
		picture.Planes[0][i] = float32(light*(0.15+inside*(metal-0.15)) + 0.01*rng.NormFloat64())
	}
	return picture, mask
}
