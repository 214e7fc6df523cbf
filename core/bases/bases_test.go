package bases

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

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
		basis, err := l.basisOf(members)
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

func TestWeightedDistancesMatchRefitting(t *testing.T) {
	for seed, shape := range [][2]int{{5, 12}, {20, 8}} {
		x, n := linalg.Gaussian(shape[0], shape[1], uint64(seed)), shape[1]
		// These errors lie above any floor, so a member's cost is its tangent.
		fitErrors, scaled := linalg.ColumnNorms(x), linalg.Transposed(x)
		for i, length := range fitErrors {
			angle := 0.45 + 0.03*float64(i%4)
			fitErrors[i] = length * math.Sin(angle)
			floats.Scale(1/(length*math.Tan(angle)), scaled.RawRowView(i))
		}
		_, distances, err := LearnWeighted(x, fitErrors)
		if err != nil {
			t.Fatal(err)
		}
		for i, got := range distances {
			others := linalg.SelectRows(scaled, slices.Delete(linalg.Span(0, n), i, i+1))
			if want := ridgeDistance(t, others, mat.Col(nil, i, x), 1); math.Abs(got-want) > 1e-9*want {
				t.Errorf("shape %v, sample %d: %g, want %g", shape, i, got, want)
			}
		}
	}
}

// Ten loose groups of 40, and five pairs of outliers that are more alike than any two inliers.
func TestLikeOutliersDoNotHideOneAnother(t *testing.T) {
	const d, inliers, n = 300, 400, 410
	centres, samples, fitErrors := linalg.Gaussian(15, d, 1), linalg.Gaussian(n, d, 2), make([]float64, n)
	for i := range n {
		centre, weight := i/40, 0.6
		if fitErrors[i] = 0.55; i >= inliers {
			centre, weight = 10+(i-inliers)/2, 5
		}
		sample := samples.RawRowView(i)
		floats.AddScaled(sample, weight, centres.RawRowView(centre))
		floats.Scale(1/floats.Norm(sample, 2), sample)
	}
	basis, distances, err := LearnWeighted(linalg.Transposed(samples), fitErrors)
	if err != nil {
		t.Fatal(err)
	}
	var stored Basis
	if text, err := json.Marshal(basis); cmp.Or(err, json.Unmarshal(text, &stored)) != nil {
		t.Fatal("the basis cannot be stored")
	}
	// A member is a little nearer than if it were left out.
	if own := stored.Distances(linalg.Transposed(samples))[0]; own > distances[0] || own < 0.95*distances[0] {
		t.Errorf("a member is at %.3f, and at %.3f when left out", own, distances[0])
	}
	if inlier, outlier := slices.Max(distances[:inliers]), slices.Min(distances[inliers:]); inlier > outlier {
		t.Errorf("an inlier is at %.3f, and an outlier only at %.3f", inlier, outlier)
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
		fitted, unseen := mat.DenseCopyOf(data.X.Slice(0, 60, 0, seen)), mat.DenseCopyOf(data.X.Slice(0, 60, seen, len(data.Labels)))
		inliers, leftOut, err := LearnInliers(fitted, fit)
		if err != nil {
			t.Fatal(err)
		}
		groups, _, err := LearnGroups(t.Context(), fitted, fit.Groups)
		if err != nil {
			t.Fatal(err)
		}
		cut := slices.Max(linalg.Pick(leftOut, indicesOf(fit.Flagged, false)))
		got, scores, wrong := Classify(groups, unseen), inliers.Distances(unseen), 0
		for i, label := range data.Labels[seen:] {
			if (scores[i] > cut) != (label == 0) || label > 0 && got.Groups[i] != label {
				wrong++
			}
		}
		if wrong > 4 {
			t.Errorf("seed %d: %d of %d held-out samples are wrong", seed, wrong, len(got.Groups))
		}
	}
}

func TestResidualsAreThoseOfRidgeRegression(t *testing.T) {
	members, x := mat.NewDense(2, 3, []float64{1, 2, 0, 0, 1, 3}), mat.NewDense(3, 1, []float64{1, -1, 2})
	basis, err := learnBasis(members)
	basis.Ridge = 0.25
	gram, c, want := linalg.Product(members, members.T()), &mat.Dense{}, mat.DenseCopyOf(x)
	gram.Add(gram, mat.NewDiagDense(2, []float64{0.5, 0.5}))
	if err := cmp.Or(err, c.Solve(gram, linalg.Product(members, x))); err != nil {
		t.Fatal(err)
	}
	if want.Sub(x, linalg.Product(members.T(), c)); !mat.EqualApprox(basis.Residuals(x), want, 1e-12) {
		t.Errorf("got %v, want %v", basis.Residuals(x), want)
	}
}
