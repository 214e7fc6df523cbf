package bases

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

var weightSettings = struct {
	// The cost of using a member is its error. One below the median counts as the median,
	// or a tight group would make a loose one look like outliers. That floor stays between these
	// shares of the usual sine between two samples, as for noise-free data or mostly outliers.
	lowestFloor, highestFloor float64
	// Where many samples all have large errors, as a network's features do, two like
	// outliers explain one another as well as inliers do. The cost then rises by n·q⁴
	// times rise, for the lower quartile q of the errors, and at most by highestRise.
	rise, highestRise float64
}{lowestFloor: 0.05, highestFloor: 0.4, rise: 2.0 / 3, highestRise: 16}

// LearnWeighted returns the basis of the columns of x, each weighted by the
// inverse square of its error in a fit, and each one's distance from the others.
//
// In the fit, many outliers explain one another in part. Here they cost too much
// to be used, which opens a gap between their distances and the inliers'.
func LearnWeighted(x *mat.Dense, fitErrors []float64) (Basis, []float64, error) {
	samples := linalg.Transposed(x)
	n, energies := len(fitErrors), energiesOf(samples)
	tangents, costs := make([]float64, n), make([]float64, n)
	for i, energy := range energies {
		if energy > 0 {
			tangents[i] = threshold.Tangent(fitErrors[i] / math.Sqrt(energy))
		}
	}
	sine := usualSine(samples, energies)
	floor := max(threshold.SupportCut, weightSettings.lowestFloor*sine, min(weightSettings.highestFloor*sine, linalg.Median(tangents)))
	rise := weightSettings.rise * float64(n) * math.Pow(linalg.Quantile(tangents, 0.25), 4)
	rise = min(max(1, rise), weightSettings.highestRise)
	linalg.EachRow(samples, func(i int, sample []float64) {
		if costs[i] = rise * math.Sqrt(energies[i]) * max(floor, tangents[i]); costs[i] > 0 {
			floats.Scale(1/costs[i], sample)
		}
	})
	basis, err := learnBasis(samples)
	if err != nil {
		return basis, nil, err
	}
	basis.Ridge, basis.Discount = 1/float64(n), math.Sqrt(rise)
	weighted := energiesOf(samples)
	distances := basis.project(samples, weighted).distances(basis.Ridge)
	for i, distance := range distances {
		distances[i] = costs[i] * leftOut(distance, weighted[i], basis.Ridge, n)
	}
	return basis, basis.discounted(distances, energies), nil
}

// usualSine is the median sine of the angle between two rows drawn at random.
func usualSine(samples *mat.Dense, energies []float64) float64 {
	order, sines := work.Rand(0, "pairs", 0).Perm(len(energies)), []float64{}
	for k, a := range order[1:] {
		if b := order[k]; energies[a] > 0 && energies[b] > 0 {
			product := floats.Dot(samples.RawRowView(a), samples.RawRowView(b))
			sines = append(sines, math.Sqrt(max(0, 1-product/energies[a]*product/energies[b])))
		}
	}
	return linalg.Median(sines)
}
