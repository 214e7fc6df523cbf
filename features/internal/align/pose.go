package align

import (
	"math"
	"math/cmplx"

	"golang.org/x/image/math/f64"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Pose takes the point z of the aligned picture to Turn·z + Shift in the
// original. The origin is a picture's centre, and its area is 4.
type Pose struct{ Turn, Shift complex128 }

var identity = Pose{Turn: 1}

// after returns the pose that applies first, and then p.
func (p Pose) after(first Pose) Pose { return Pose{p.Turn * first.Turn, p.Turn*first.Shift + p.Shift} }

// Inverse returns the pose that undoes p.
func (p Pose) Inverse() Pose { return Pose{1 / p.Turn, -p.Shift / p.Turn} }

// offsets are the four parameters, which are 0 for the identity.
func (p Pose) offsets() [4]float64 {
	turn := cmplx.Log(p.Turn)
	return [4]float64{real(turn), imag(turn), real(p.Shift), imag(p.Shift)}
}

func poseOf(offsets [4]float64) Pose {
	return Pose{cmplx.Exp(complex(offsets[0], offsets[1])), complex(offsets[2], offsets[3])}
}

// Matrix returns the pose for [picture.Plane.Warp] on a picture of a size.
func (p Pose) Matrix(width, height int) f64.Aff3 {
	unit := math.Sqrt(float64(width)*float64(height)) / 2
	return p.onGrid(width, height, unit, unit)
}

// onGrid is Matrix for pixels that need not be square: a unit of length is so many across and down.
func (p Pose) onGrid(width, height int, across, down float64) f64.Aff3 {
	x, y := float64(width-1)/2, float64(height-1)/2
	cos, right, left := real(p.Turn), -imag(p.Turn)*across/down, imag(p.Turn)*down/across
	return f64.Aff3{cos, right, x - cos*x - right*y + across*real(p.Shift), left, cos, y - left*x - cos*y + down*imag(p.Shift)}
}

// recentre makes the median pose the identity, so that the set cannot drift or shrink.
func recentre(poses []Pose) {
	var median [4]float64
	values := make([]float64, len(poses))
	for k := range median {
		for i, pose := range poses {
			values[i] = pose.offsets()[k]
		}
		median[k] = linalg.Median(values)
	}
	back := poseOf(median).Inverse()
	for i, pose := range poses {
		poses[i] = pose.after(back)
	}
}
