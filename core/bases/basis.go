package bases

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// maxRank bounds the size of a basis where features and samples are both many.
const maxRank = 1024

// Basis is a soft subspace. A sample's distance from it is the least
// √(‖x − Xc‖² + n·Ridge·‖c‖²) over combinations Xc of its n members: directions
// in which the members vary by much more than Ridge cost almost nothing.
type Basis struct {
	// Vectors are the members' d × r principal directions, or empty at rank 0.
	Vectors linalg.Stored[float64] `json:"vectors"`
	// Variances are the members' mean squares along them, descending.
	Variances []float64 `json:"variances"`
	Ridge     float64   `json:"ridge"`
	// Discount, if above 1, divides the ratio of a distance to the explained part
	// of its sample. That keeps the order, and spreads out distances near the lengths.
	Discount float64 `json:"discount,omitempty"`
}

// Fits tells whether a basis that was read from a file is whole, and for samples of that length.
func (b Basis) Fits(features int) bool {
	return len(b.Variances) == 0 || b.Vectors.Is(features, len(b.Variances)) && b.Ridge > 0 && slices.Min(b.Variances) >= 0
}

func (b Basis) vectors() *mat.Dense { return linalg.Dense(b.Vectors.Matrix) }

// learnBasis takes a row for each member.
func learnBasis(members *mat.Dense) (Basis, error) {
	factors, err := linalg.PartialSVD(members, linalg.SVDSettings{Rank: maxRank})
	var basis Basis
	if factors.Right != nil {
		basis.Vectors = linalg.Store(factors.Right)
	}
	for _, value := range factors.Values {
		basis.Variances = append(basis.Variances, value*value/float64(members.RawMatrix().Rows))
	}
	return basis, err
}

// Distances returns the distance of each column of x.
func (b Basis) Distances(x *mat.Dense) []float64 {
	samples := linalg.Transposed(x)
	energies := energiesOf(samples)
	return b.discounted(b.project(samples, energies).distances(b.Ridge), energies)
}

func (b Basis) discounted(distances, energies []float64) []float64 {
	for i, distance := range distances {
		if b.Discount > 1 && distance > 0 {
			explained := math.Sqrt(max(0, energies[i]-distance*distance))
			distances[i] *= math.Sqrt(energies[i]) / math.Hypot(distance, b.Discount*explained)
		}
	}
	return distances
}

// Residuals returns what the basis leaves of each column of x: x − Xc for the best c.
func (b Basis) Residuals(x *mat.Dense) *mat.Dense {
	residuals := mat.DenseCopyOf(x)
	if len(b.Variances) > 0 {
		shrunk := linalg.ScaledColumns(b.vectors(), weights(b.Variances, b.Ridge))
		linalg.AddProduct(residuals, -1, shrunk, linalg.Product(b.vectors().T(), x))
	}
	return residuals
}

// weights tells how much of a sample is explained along each direction.
func weights(variances []float64, ridge float64) []float64 {
	shares := make([]float64, len(variances))
	for j, variance := range variances {
		shares[j] = variance / (variance + ridge)
	}
	return shares
}

// pruned drops the directions that the ridge leaves almost without effect.
func (b Basis) pruned() Basis {
	rank := linalg.CountAbove(b.Variances, b.Ridge/10)
	if rank == 0 {
		return Basis{Ridge: b.Ridge}
	}
	return Basis{Vectors: linalg.Store(mat.DenseCopyOf(linalg.FirstColumns(b.vectors(), rank))), Variances: b.Variances[:rank], Ridge: b.Ridge}
}

// A projection holds what the distances at any ridge need of some samples.
type projection struct {
	variances []float64
	// energies are the samples' squared lengths, and squares their squared
	// coordinates, a row each.
	energies []float64
	squares  *mat.Dense
}

func (b Basis) project(samples *mat.Dense, energies []float64) projection {
	p := projection{variances: b.Variances, energies: energies}
	if len(b.Variances) > 0 {
		p.squares = linalg.Product(samples, b.vectors())
		linalg.EachRow(p.squares, func(_ int, row []float64) { floats.Mul(row, row) })
	}
	return p
}

func (p projection) distances(ridge float64) []float64 {
	weights, distances := weights(p.variances, ridge), make([]float64, len(p.energies))
	for i, left := range p.energies {
		if p.squares != nil {
			left -= floats.Dot(weights, p.squares.RawRowView(i))
		}
		distances[i] = math.Sqrt(max(0, left))
	}
	return distances
}

// leftOut turns a member's distance into what it would be had the basis been
// learned from the other members, by the Sherman–Morrison formula. That cannot
// exceed its length, which also bounds the effect of rounding and of maxRank.
func leftOut(distance, energy, ridge float64, members int) float64 {
	leverage := distance * distance / (float64(members) * ridge)
	if leverage >= 1 {
		return math.Sqrt(energy)
	}
	return min(math.Sqrt(energy), distance/math.Sqrt(1-leverage))
}

func energiesOf(samples *mat.Dense) []float64 {
	norms := linalg.RowNorms(samples)
	floats.Mul(norms, norms)
	return norms
}
