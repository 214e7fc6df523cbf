package align

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/internal/format/picture"
)

// scene draws the same blobs at a pose, under a random light and with a random
// occlusion. It evaluates them at each pixel, so no warp of the package is involved.
func scene(at Pose, width, height int, random *rand.Rand) picture.Plane {
	p := picture.Plane{Width: width, Height: height, Pix: make([]float32, width*height)}
	unit, slope := math.Sqrt(float64(width*height))/2, 0.4*random.Float64()
	hidden := complex(random.Float64()-0.5, random.Float64()-0.5)
	for i := range p.Pix {
		pixel := complex((float64(i%width)-float64(width-1)/2)/unit, (float64(i/width)-float64(height-1)/2)/unit)
		z, value := (pixel-at.Shift)/at.Turn, 0.1
		for k := range 14 {
			offset := z - cmplx.Rect(0.25*math.Sqrt(float64(k)), 2.4*float64(k))
			value += 0.5 * math.Exp(-(real(offset)*real(offset)+imag(offset)*imag(offset))/(0.005+0.008*float64(k%4)))
		}
		if cmplx.Abs(pixel-hidden) < 0.15 {
			value = 0
		}
		p.Pix[i] = float32(value * (1 + slope*real(pixel)))
	}
	return p
}

func randomPose(most float64, random *rand.Rand) Pose {
	var offsets [4]float64
	for k := range offsets {
		offsets[k] = most * (2*random.Float64() - 1)
	}
	return poseOf(offsets)
}

func learn(t testing.TB, pictures []picture.Plane) Model {
	t.Helper()
	model, err := Learn(t.Context(), len(pictures), func(i int) picture.Plane { return pictures[i] })
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func mustPose(t *testing.T, model Model, p picture.Plane) Pose {
	t.Helper()
	pose, err := model.Pose(p)
	if err != nil {
		t.Fatal(err)
	}
	return pose
}

func distance(a, b Pose) float64 { return cmplx.Abs(a.Turn-b.Turn) + cmplx.Abs(a.Shift-b.Shift) }

func TestRecoversPosesOfNewPictures(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var pictures []picture.Plane
	for range 40 {
		pictures = append(pictures, scene(randomPose(0.15, random), 80, 60, random))
	}
	model := learn(t, pictures)
	common := mustPose(t, model, scene(identity, 80, 60, random))
	if distance(common, identity) > 0.12 {
		t.Errorf("the set has drifted to %v", common)
	}
	for range 20 {
		truth := randomPose(0.15, random)
		if got := mustPose(t, model, scene(truth, 120, 90, random)); distance(got, truth.after(common)) > 0.04 {
			t.Errorf("found %.3f for %.3f", got, truth.after(common))
		}
	}
}

func TestAlignedSetIsLeftAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var pictures []picture.Plane
	for range 30 {
		pictures = append(pictures, scene(identity, 50, 50, random))
	}
	model := learn(t, pictures)
	for i, p := range pictures {
		if pose := mustPose(t, model, p); pose != identity {
			t.Errorf("picture %d is moved by %.3f", i, pose)
		}
	}
	truth := poseOf([4]float64{0.05, -0.1, 0.1, 0.05})
	if got := mustPose(t, model, scene(truth, 50, 50, random)); distance(got, truth) > 0.03 {
		t.Errorf("found %.3f for a new picture at %.3f", got, truth)
	}
}

func TestDegeneratePicturesStay(t *testing.T) {
	flat := picture.Plane{Width: 9, Height: 5, Pix: slices.Repeat([]float32{0.3}, 45)}
	dot := picture.Plane{Width: 1, Height: 1, Pix: []float32{1}}
	only := scene(identity, 40, 40, rand.New(rand.NewPCG(5, 6)))
	for _, pictures := range [][]picture.Plane{{flat, flat}, {dot}, {only}, {only, flat, dot}} {
		model := learn(t, pictures)
		for _, p := range pictures {
			if pose := mustPose(t, model, p); !(distance(pose, identity) < 0.002) {
				t.Errorf("among %d, a picture %d wide is moved by %v", len(pictures), p.Width, pose)
			}
		}
	}
	if _, err := (Model{key(Side): {1}}).Pose(only); err == nil {
		t.Error("a damaged model gave a pose")
	}
}

func TestMatrixUndoesThePose(t *testing.T) {
	pose := poseOf([4]float64{-0.1, 0.3, 0.1, -0.05})
	blobAt := func(p picture.Plane) (x, y int) {
		i := slices.Index(p.Pix, slices.Max(p.Pix))
		return i % p.Width, i / p.Width
	}
	// The point 0.5 of a picture of 81 × 49 lies 0.5·√(81·49)/2 pixels right of its centre.
	p, z := picture.Plane{Width: 81, Height: 49, Pix: make([]float32, 81*49)}, (pose.Turn*0.5+pose.Shift)*31.5
	p.Pix[int(24.5+imag(z))*81+int(40.5+real(z))] = 1
	if x, y := blobAt(p.Warp(81, 49, pose.Matrix(81, 49))); math.Hypot(float64(x)-55.75, float64(y-24)) > 1 {
		t.Errorf("the point is at (%d, %d), want (55.75, 24)", x, y)
	}
}
