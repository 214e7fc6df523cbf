// Package align shifts, scales and turns pictures so that together they are low
// in rank, after Peng, Ganesh, Wright, Xu and Ma, "RASL" (2012).
//
// RASL solves one convex problem over all pictures for each linearisation. Here
// a subspace and the poses are found in turn, so time is linear in the number of
// pictures, and the subspace can align new ones. Pictures are compared by their
// local contrast, which bounds the effect of a shadow or an occlusion.
package align

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Side is the largest width and height at which pictures are compared.
const Side = 32

// stages go from coarse to fine, and then from low to higher rank: a subspace
// of high rank would explain the misalignment itself.
var stages = []struct{ side, rank int }{{Side / 2, 1}, {Side, 1}, {Side, 3}, {Side, 10}}

const (
	// rounds is how often a stage renews its subspace.
	rounds = 3
	// picturesPerRank keeps a picture from explaining itself.
	picturesPerRank = 8
	// A set counts as aligned already unless moving its pictures divides what is
	// unexplained by setGain. Then a picture moves only if it gains pictureGain.
	setGain, pictureGain = 1.5, 2
)

// Model holds orthonormal rows that span the aligned pictures, for each side.
// For a set that was aligned already it also holds leastGain.
type Model map[string][]float64

const leastGain = "least_gain"

func key(side int) string { return fmt.Sprint("basis", side) }

// Learn finds the subspaces of grey pictures, aligned with their median pose.
func Learn(ctx context.Context, n int, gray func(i int) picture.Plane) (Model, error) {
	pictures := make([]contrasts, n)
	work.For(n, func(i int) { pictures[i] = contrastsOf(gray(i), Side) })
	poses, err := alignAll(ctx, pictures)
	if err != nil {
		return nil, err
	}
	unmoved := slices.Repeat([]Pose{identity}, n)
	aligned, after, err := modelOf(pictures, poses)
	if err != nil {
		return nil, err
	}
	asGiven, gains, err := modelOf(pictures, unmoved)
	if err != nil {
		return nil, err
	}
	floats.Sub(gains, after)
	if linalg.Median(gains) >= math.Log(setGain) {
		return aligned, nil
	}
	asGiven[leastGain] = []float64{pictureGain}
	return asGiven, nil
}

func alignAll(ctx context.Context, pictures []contrasts) ([]Pose, error) {
	poses := slices.Repeat([]Pose{identity}, len(pictures))
	for _, stage := range stages {
		for round := range rounds {
			basis, err := subspace(pictures, poses, stage.side, stage.rank)
			if err != nil {
				return nil, err
			}
			err = work.Each(ctx, len(poses), func(i int) error {
				poses[i] = newFitter(pictures[i][stage.side], basis).best(poses[i], round == rounds-1)
				return nil
			})
			if err != nil {
				return nil, err
			}
			recentre(poses)
		}
	}
	return poses, nil
}

// modelOf also returns each picture's cost in the last stage.
func modelOf(pictures []contrasts, poses []Pose) (model Model, costs []float64, err error) {
	var basis kernel.Matrix[float32]
	model = Model{}
	for i, stage := range stages {
		if i+1 < len(stages) && stages[i+1].side == stage.side {
			continue // Its rows lead those of the next stage.
		}
		if basis, err = subspace(pictures, poses, stage.side, stage.rank); err != nil {
			return nil, nil, err
		}
		model[key(stage.side)] = rounded(basis.Data)
	}
	costs = make([]float64, len(poses))
	work.For(len(poses), func(i int) { costs[i] = newFitter(pictures[i][Side], basis).cost(poses[i]) })
	return model, costs, nil
}

// subspace returns the leading singular vectors of the warped pictures, as rows.
func subspace(pictures []contrasts, poses []Pose, side, rank int) (kernel.Matrix[float32], error) {
	x := mat.NewDense(len(pictures), side*side, nil)
	linalg.EachRow(x, func(i int, row []float64) {
		f := newFitter(pictures[i][side], kernel.Matrix[float32]{})
		f.warp(poses[i])
		if length := math.Sqrt(kernel.Dot(f.warped, f.warped)); length > 0 {
			kernel.Convert(row, f.warped)
			kernel.Scale(row, 1/length, row)
		}
	})
	svd, err := linalg.SketchedSVD(x, linalg.SVDSettings{Rank: max(1, min(rank, len(pictures)/picturesPerRank))})
	if svd.Values == nil {
		return kernel.Matrix[float32]{}, err
	}
	return kernel.Clone[float32](linalg.View(linalg.Transposed(svd.Right))), err
}

// rounded keeps a saved model short.
func rounded(values []float32) []float64 {
	short := make([]float64, len(values))
	for i, v := range values {
		short[i] = math.Round(1e4*float64(v)) / 1e4
	}
	return short
}

// Pose returns the pose that aligns a grey picture.
func (m Model) Pose(gray picture.Plane) (Pose, error) {
	var f *fitter
	pose, contrasts := identity, contrastsOf(gray, Side)
	for _, stage := range stages {
		values, found := m[key(stage.side)]
		if area := stage.side * stage.side; !found || len(values)%area != 0 {
			return pose, errors.New("what it learned is damaged: make the model again")
		}
		basis := kernel.NewMatrix[float32](min(stage.rank, len(values)/stage.side/stage.side), stage.side*stage.side)
		kernel.Convert(basis.Data, values[:len(basis.Data)])
		f = newFitter(contrasts[stage.side], basis)
		pose = f.best(pose, true)
	}
	if least := m[leastGain]; len(least) == 1 && !(f.cost(identity)-f.cost(pose) >= math.Log(least[0])) {
		return identity, nil
	}
	return pose, nil
}
