package defects

import (
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/features"
)

// moved returns a picture shifted by up to half a patch, and turned about its centre if
// parts turn. Consecutive numbers give poses that are spread evenly (Roberts 2018).
func (d *Detector) moved(img *features.Image, number int) *features.Image {
	offset := func(step float64) float64 { return math.Mod(float64(number)*step+0.5, 1) - 0.5 }
	size, turn := complex(float64(img.Width), float64(img.Height)), complex(1, 0)
	if d.Turns {
		turn = cmplx.Rect(1, 2*math.Pi*offset(1/math.Phi))
	}
	const plastic = 1.324717957
	shift := complex(offset(1/plastic)*real(size)/float64(d.Across), offset(1/(plastic*plastic))*imag(size)/float64(d.Down))
	corner := (size-1-1i)/2*(1-turn) + shift
	return img.Warp(img.Width, img.Height, [6]float64{real(turn), -imag(turn), real(corner), imag(turn), real(turn), imag(corner)})
}

// liesFree tells whether a picture shows something on a plain ground, clear of its edges.
func liesFree(img *features.Image) bool {
	const side = 32
	var rim, all []float64
	for i, v := range img.Gray().Resize(side, side).Planes[0] {
		if all = append(all, float64(v)); min(i%side, i/side) == 0 || max(i%side, i/side) == side-1 {
			rim = append(rim, float64(v))
		}
	}
	return stat.StdDev(rim, nil) < stat.StdDev(all, nil)/3
}

// covered returns a picture whose ignored patches have the mean colour of the others,
// so that nothing in them reaches the features of their neighbours.
func (d *Detector) covered(img *features.Image) *features.Image {
	if d.Ignored == nil {
		return img
	}
	ignored := func(i int) bool {
		return d.Ignored[i/img.Width*d.Down/img.Height*d.Across+i%img.Width*d.Across/img.Width]
	}
	out := img.Warp(img.Width, img.Height, [6]float64{0: 1, 4: 1})
	for _, pix := range out.Planes {
		var sum, n float64
		for i, v := range pix {
			if !ignored(i) {
				sum, n = sum+float64(v), n+1
			}
		}
		for i := range pix {
			if ignored(i) {
				pix[i] = float32(sum / max(n, 1))
			}
		}
	}
	return out
}
