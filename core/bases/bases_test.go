package bases

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/linalg"
)

func ExampleLearn() {
	// Two lines in the plane, then a new sample near each.
	x := mat.NewDense(2, 4, []float64{
		1, 2, 0, 0,
		0, 0, 1, 2,
	})
	classifier, _, _ := Learn(context.Background(), x, Verdicts{Groups: []int{1, 1, 2, 2}})
	verdicts, _ := classifier.Apply(mat.NewDense(2, 2, []float64{
		0.1, -5,
		3, 0.2,
	}))
	fmt.Println(verdicts.Groups)
	// Output: [2 1]
}

// ridgeDistance solves the least-squares problem that defines a distance.
func ridgeDistance(t *testing.T, members *mat.Dense, x []float64, penalty float64) float64 {
	n, _ := members.Dims()
	var gram mat.Dense
	gram.Mul(members, members.T())
	for i := range n {
		gram.Set(i, i, gram.At(i, i)+penalty)
	}
	var right, c, residual mat.VecDense
	right.MulVec(members, mat.NewVecDense(len(x), x))
	if err := c.SolveVec(&gram, &right); err != nil {
		t.Fatal(err)
	}
	residual.MulVec(members.T(), &c)
	residual.SubVec(&residual, mat.NewVecDense(len(x), x))
	return math.Sqrt(mat.Dot(&residual, &residual) + penalty*mat.Dot(&c, &c))
}

func TestLeftOutDistancesMatchRefitting(t *testing.T) {
	for seed, shape := range [][2]int{{5, 12}, {20, 8}} {
		l := newTraining(linalg.Gaussian(shape[0], shape[1], uint64(seed)))
		members := []int{0, 1, 2, 3, 4, 5, 6}
		basis, err := learnBasis(l.samples, members)
		if err != nil {
			t.Fatal(err)
		}
		for r, distances := range l.leftOutDistances(basis, members)[:8] {
			for i, got := range distances {
				others := slices.DeleteFunc(slices.Clone(members), func(m int) bool { return m == i })
				want := ridgeDistance(t, linalg.SelectRows(l.samples, others), l.samples.RawRowView(i), 7*l.ridges[r])
				if math.Abs(got-want) > 1e-5*want {
					t.Fatalf("shape %v, ridge %d, sample %d: %g, want %g", shape, r, i, got, want)
				}
			}
		}
	}
}

func TestHeldOutSamplesGetTheirVerdicts(t *testing.T) {
	for seed := range uint64(5) {
		data, err := synth.Subspaces(synth.Settings{
			Features: 60, Subspaces: 4, Dimension: 3, PerSubspace: 100, Outliers: 60, Noise: 0.05, Shuffle: true, Seed: seed,
		})
		if err != nil {
			t.Fatal(err)
		}
		const seen = 300
		fit := Verdicts{Groups: data.Labels[:seen], Flagged: data.Outliers()[:seen], Scores: make([]float64, seen)}
		c, _, err := Learn(t.Context(), mat.DenseCopyOf(data.X.Slice(0, 60, 0, seen)), fit)
		if err != nil {
			t.Fatal(err)
		}
		got, _ := c.Apply(mat.DenseCopyOf(data.X.Slice(0, 60, seen, len(data.Labels))))
		wrong := 0
		for i, label := range data.Labels[seen:] {
			if got.Groups[i] != label || got.Flagged[i] != (label == 0) {
				wrong++
			}
		}
		if wrong > 4 {
			t.Errorf("seed %d: %d of %d held-out samples are wrong", seed, wrong, len(got.Groups))
		}
	}
}
