package sample

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"math"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// addVideo films three balls that cross a photograph, while the light fades from one side.
func (f files) addVideo() error {
	const frames, width, height = 40, 120, 80
	photo, err := embeddedPhoto("photos/coffee.jpg")
	if err != nil {
		return err
	}
	background, rng := photo.Resize(width, height), work.Rand(seed, "video", 0)
	balls := []struct {
		x, y, speedX, speedY, radius float64
		color                        [3]float64
	}{
		{-10, 20, 3.5, 0.8, 10, [3]float64{0.1, 0.3, 0.9}},
		{125, 65, -3, -0.5, 8, [3]float64{0.2, 0.8, 0.3}},
		{70, -25, -0.5, 3, 6, [3]float64{0.5, 0.6, 0.8}},
	}
	for t := range frames {
		frame, truth, time := features.NewImage(width, height, 3), features.NewImage(width, height, 1), float64(t)
		for i := range truth.Planes[0] {
			x, y := float64(i%width), float64(i/width)
			for c, pix := range frame.Planes {
				value := float64(background.Planes[c][i])
				for _, b := range balls {
					if out := math.Hypot(x-b.x-time*b.speedX, y-b.y-time*b.speedY) / b.radius; out < 1 {
						value, truth.Planes[0][i] = b.color[c]*(1-0.4*out*out), 1
					}
				}
				pix[i] = float32(value*(1-0.5*time/frames*x/width) + 0.01*rng.NormFloat64())
			}
		}
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, frame.Std(), &jpeg.Options{Quality: 85}); err != nil {
			return err
		}
		f[fmt.Sprintf("video/frames/%02d.jpg", t+1)] = encoded.Bytes()
		if err := f.addPNG(fmt.Sprintf("video/truth/%02d.png", t+1), truth); err != nil {
			return err
		}
	}
	return nil
}

// addSunglasses photographs one more head, every fifth time with two dark lenses.
func (f files) addSunglasses() error {
	rng := work.Rand(seed, "sunglasses", 0)
	facets := newHead(rng).facets()
	for i := range facesOfPerson {
		face := photograph(facets, rng)
		for p := 0; p < faceWidth*faceHeight && i%5 == 0; p++ {
			x, y := math.Abs(float64(p%faceWidth)-(faceWidth-1)/2.0), float64(p/faceWidth)
			if math.Hypot((x-9)/7.5, (y-16)/5.5) < 1 {
				face.Planes[0][p] = 0.04
			}
		}
		if err := f.addPNG(fmt.Sprintf("sunglasses/%02d.png", i+1), face); err != nil {
			return err
		}
	}
	return nil
}
