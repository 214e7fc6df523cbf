package align

import (
	"math"
	"slices"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

const (
	// Contrast is the difference of blurs by these many pixels, over its local
	// root mean square. Adding flatShare of its mean square keeps noise small.
	fineBlur, coarseBlur = 0.8, 2.5
	flatShare            = 0.3
	// A fit takes up to maxSteps steps of at most longestStep in each offset, and
	// ends after one below shortestStep.
	maxSteps                  = 6
	longestStep, shortestStep = 0.1, 0.002
)

// contrast is a picture's local contrast, stretched to a square.
type contrast struct {
	picture.Plane
	// across and down are the pixels in a unit of length.
	across, down float64
}

// contrasts has a contrast for each side, from the finest down to that of the first stage.
type contrasts map[int]contrast

func contrastsOf(gray picture.Plane, finest int) contrasts {
	all, stretch := contrasts{}, math.Sqrt(float64(gray.Width)/float64(gray.Height))
	gray = gray.Resize(finest, finest, imaging.CatmullRom)
	// A cube root lifts the shadows, or their edges would outweigh the features within them.
	black := min(0, slices.Min(gray.Pix))
	gray.Pix = slices.Clone(gray.Pix)
	for i, v := range gray.Pix {
		gray.Pix[i] = float32(math.Cbrt(float64(v - black)))
	}
	for side := finest; side >= stages[0].side; side /= 2 {
		gray = gray.Resize(side, side, imaging.CatmullRom)
		detail := plane.Blur(gray.Pix, side, fineBlur)
		kernel.AddScaled(detail, detail, -1, plane.Blur(gray.Pix, side, coarseBlur))
		if peak := plane.Peak(detail); peak > 10*plane.Rounding*plane.Peak(gray.Pix) {
			squares := make([]float32, len(detail))
			kernel.Scale(detail, float32(1/peak), detail)
			kernel.Multiply(squares, detail, detail)
			floor := flatShare * kernel.SumAbs(squares) / float64(len(squares))
			for i, local := range plane.Blur(squares, side, coarseBlur) {
				detail[i] /= float32(math.Sqrt(float64(local) + floor))
			}
		} else {
			clear(detail)
		}
		all[side] = contrast{picture.Plane{Width: side, Height: side, Pix: detail}, float64(side) / 2 / stretch, float64(side) / 2 * stretch}
	}
	return all
}

// fitter finds the pose at which a picture lies nearest to a subspace.
type fitter struct {
	contrast
	basis                     kernel.Matrix[float32]
	warped, inside, explained []float32
	// slopes are the derivatives of explained by the four offsets.
	slopes [4][]float32
}

func newFitter(c contrast, basis kernel.Matrix[float32]) *fitter {
	room := kernel.NewMatrix[float32](7, len(c.Pix))
	return &fitter{c, basis, room.Row(0), room.Row(1), room.Row(2), [4][]float32{room.Row(3), room.Row(4), room.Row(5), room.Row(6)}}
}

// best improves a pose. With restart it also tries from the identity, since a
// stage of lower rank may have led an unusual picture astray.
func (f *fitter) best(from Pose, restart bool) Pose {
	pose := f.descend(from)
	if restart && from != identity {
		if other := f.descend(identity); f.cost(other) <= f.cost(pose) {
			return other
		}
	}
	return pose
}

// cost is the logarithm of the share that is left unexplained, plus the squared
// offsets, which settle what the picture leaves open, such as the turn of a disc.
func (f *fitter) cost(pose Pose) float64 {
	f.warp(pose)
	whole, offsets := kernel.Dot(f.warped, f.warped), pose.offsets()
	if whole == 0 {
		return floats.Dot(offsets[:], offsets[:])
	}
	f.removeSpan(f.warped)
	return math.Log(kernel.Dot(f.warped, f.warped)/whole) + floats.Dot(offsets[:], offsets[:])
}

func (f *fitter) warp(pose Pose) {
	f.WarpInto(picture.Plane{Width: f.Width, Height: f.Height, Pix: f.warped}, pose.onGrid(f.Width, f.Height, f.across, f.down), f.inside)
	kernel.Multiply(f.warped, f.warped, f.inside)
}

// removeSpan subtracts from x its projection on the subspace.
func (f *fitter) removeSpan(x []float32) {
	for k := range f.basis.Rows {
		kernel.AddScaled(x, x, float32(-kernel.Dot(x, f.basis.Row(k))), f.basis.Row(k))
	}
}

// descend takes Gauss–Newton steps on the cost.
func (f *fitter) descend(pose Pose) Pose {
	for range maxSteps {
		step := f.step(pose)
		if pose = pose.after(poseOf(step)); floats.Norm(step[:], math.Inf(1)) < shortestStep {
			break
		}
	}
	return pose
}

// step linearises the picture's projection, which has less noise than the picture.
func (f *fitter) step(pose Pose) (step [4]float64) {
	f.warp(pose)
	residual := f.warped
	copy(f.explained, f.warped)
	f.removeSpan(residual)
	kernel.AddScaled(f.explained, f.explained, -1, residual)
	kernel.Multiply(residual, residual, f.inside)
	f.differentiate()
	misfit, offsets := kernel.Dot(residual, residual), pose.offsets()
	hessian, gradient := mat.NewSymDense(4, nil), mat.NewVecDense(4, nil)
	for i, slope := range f.slopes {
		kernel.Multiply(slope, slope, f.inside)
		f.removeSpan(slope)
		for j := range i {
			hessian.SetSym(i, j, kernel.Dot(slope, f.slopes[j]))
		}
		hessian.SetSym(i, i, kernel.Dot(slope, slope)+misfit)
		gradient.SetVec(i, kernel.Dot(slope, residual)+misfit*offsets[i])
	}
	var factors mat.Cholesky
	if !factors.Factorize(hessian) || factors.SolveVecTo(gradient, gradient) != nil {
		return step
	}
	for i := range step {
		step[i] = min(max(-gradient.AtVec(i), -longestStep), longestStep)
	}
	return step
}

func (f *fitter) differentiate() {
	side, centre := f.Width, float32(f.Width-1)/2
	across, down := float32(f.across), float32(f.down)
	for y := range side {
		above, below := max(y-1, 0), min(y+1, side-1)
		v, perRow := (float32(y)-centre)/down, down/float32(below-above)
		for x := range side {
			left, right, at := max(x-1, 0), min(x+1, side-1), y*side+x
			dx := (f.explained[y*side+right] - f.explained[y*side+left]) * across / float32(right-left)
			dy := (f.explained[below*side+x] - f.explained[above*side+x]) * perRow
			u := (float32(x) - centre) / across
			f.slopes[0][at], f.slopes[1][at], f.slopes[2][at], f.slopes[3][at] = dx*u+dy*v, dy*u-dx*v, dx, dy
		}
	}
}
