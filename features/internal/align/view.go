package align

import (
	"math"
	"slices"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// viewSide is the largest width and height at which frames of one scene are compared.
const viewSide = 2 * Side

// View is a frame, prepared for finding how the camera has moved.
type View struct{ contrasts contrasts }

// NewView prepares a grey frame. Only the pixels count where visible is 1.
func NewView(gray picture.Plane, visible []float32) View {
	v := View{contrastsOf(gray, viewSide)}
	if gray.Pix = visible; slices.Contains(visible, 0) {
		for side, c := range v.contrasts {
			kernel.Multiply(c.Pix, c.Pix, gray.Resize(side, side, imaging.Linear).Pix)
		}
	}
	return v
}

// Onto returns the pose that aligns the view with another, and the share of its contrast that this explains.
func (v View) Onto(other View) (pose Pose, explained float64) {
	var f *fitter
	pose = identity
	for side := stages[0].side; side <= viewSide; side *= 2 {
		basis := kernel.NewMatrix[float32](1, side*side)
		if pix := other.contrasts[side].Pix; kernel.Dot(pix, pix) > 0 {
			kernel.Scale(basis.Data, float32(1/math.Sqrt(kernel.Dot(pix, pix))), pix)
		}
		f = newFitter(v.contrasts[side], basis)
		pose = f.descend(pose)
	}
	return pose, 1 - math.Exp(f.cost(pose))
}
