package defects

import (
	"context"
	"errors"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/lapack/gonum"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// mixture has a subspace for each centre of a partition.
type mixture struct {
	// Position is the weight that the centres were found with.
	Position  float64    `json:"position"`
	Centres   array      `json:"centres"`
	Subspaces []subspace `json:"subspaces"`
}

// subspace is a Gaussian: its patches, less Mean and times Whitener, have unit covariance.
type subspace struct {
	Mean     array    `json:"mean"`
	Whitener triangle `json:"whitener"`
}

// fit learns from the chosen pictures. It leaves out the sets that under a share
// of them have patches in.
func (p *partition) fit(ctx context.Context, chosen []bool, share float64) (*mixture, error) {
	m, members := &mixture{Position: p.position}, p.common(chosen, share)
	var sets []int
	for set, own := range members {
		if own != nil {
			sets, m.Centres.Data = append(sets, set), append(m.Centres.Data, p.centres.Row(set)...)
		}
	}
	m.Centres.Resize(len(sets), p.centres.Cols)
	m.Subspaces = make([]subspace, len(sets))

	dimensions, scatters := p.pictures[0].Cols, make([]matrix, len(sets))
	work.For(len(sets), func(k int) {
		x := kernel.NewMatrix[float32](len(members[sets[k]]), dimensions)
		for i, member := range members[sets[k]] {
			copy(x.Row(i), p.pictures[member.picture].Row(int(member.row)))
		}
		m.Subspaces[k].Mean, scatters[k] = array{Matrix: center(x)}, kernel.NewMatrix[float32](dimensions, dimensions)
		kernel.SymmetricProduct(scatters[k], x.T(), x)
	})
	pooled, patches := kernel.NewMatrix[float32](dimensions, dimensions), 0
	for k, scatter := range scatters {
		kernel.AddScaled(pooled.Data, pooled.Data, 1, scatter.Data)
		patches += len(members[sets[k]])
	}
	kernel.Scale(pooled.Data, 1/float32(patches), pooled.Data)
	return m, work.Each(ctx, len(sets), func(k int) (err error) {
		// A small set's covariance is drawn towards the pooled one (Friedman 1989). The
		// weight is the same for any choice of pictures, so that their scores compare.
		weight, covariance := float32(dimensions)/float32(dimensions+len(p.members[sets[k]])), scatters[k]
		kernel.Scale(covariance.Data, (1-weight)/float32(len(members[sets[k]])), covariance.Data)
		kernel.AddScaled(covariance.Data, covariance.Data, weight, pooled.Data)
		// The patches have a total variance of 1, or less if they are flat.
		const leastVariance = 1e-3
		ridge := settings.ridge * max(trace(pooled), trace(covariance)/10, leastVariance) / float64(dimensions)
		m.Subspaces[k].Whitener.Matrix, err = whitener(covariance, ridge)
		return err
	})
}

// common returns each set's patches in the chosen pictures, or nil if under a share
// of those have any. The most common set is always kept.
func (p *partition) common(chosen []bool, share float64) [][]patch {
	members, users := make([][]patch, len(p.members)), make([]int, len(p.members))
	for set, all := range p.members {
		for i, member := range all {
			if chosen[member.picture] {
				members[set] = append(members[set], member)
				if i == 0 || all[i-1].picture != member.picture {
					users[set]++
				}
			}
		}
	}
	fewest := min(int(math.Ceil(share*float64(count(chosen)))), slices.Max(users))
	for set := range members {
		if users[set] < fewest {
			members[set] = nil
		}
	}
	return members
}

func count(marks []bool) (n int) {
	for _, marked := range marks {
		if marked {
			n++
		}
	}
	return n
}

func trace(a matrix) (sum float64) {
	for i := range a.Rows {
		sum += float64(a.Row(i)[i])
	}
	return sum
}

// whitener returns the inverse of the Cholesky factor of covariance + ridge·I.
func whitener(covariance matrix, ridge float64) (matrix, error) {
	var lapack gonum.Implementation
	a := kernel.Clone[float64](covariance)
	for i := range a.Rows {
		a.Row(i)[i] += ridge
		clear(a.Row(i)[:i])
	}
	if !lapack.Dpotrf(blas.Upper, a.Rows, a.Data, a.Stride) || !lapack.Dtrtri(blas.Upper, blas.NonUnit, a.Rows, a.Data, a.Stride) {
		return matrix{}, errors.New("the patches' features span too wide a range: leave out the pictures with extreme values")
	}
	return kernel.Clone[float32](a), nil
}

// distances returns the squared distance of each of a picture's patches from the
// nearest of its candidate subspaces.
func (m *mixture) distances(patches matrix, cells image.Point) []float32 {
	candidates, rows := min(settings.candidates, len(m.Subspaces)), make([][]int, len(m.Subspaces))
	for i, k := range closest(keys(patches, cells, m.Position), m.Centres.Matrix, candidates) {
		rows[k] = append(rows[k], i/candidates)
	}
	const farthest = 1e30 // keeps the sums of distances finite
	distances := slices.Repeat([]float32{farthest}, patches.Rows)
	var centred, white matrix
	for k, own := range rows {
		if own == nil {
			continue
		}
		centred.Resize(len(own), patches.Cols)
		for i, row := range own {
			kernel.AddScaled(centred.Row(i), patches.Row(row), -1, m.Subspaces[k].Mean.Data)
		}
		kernel.Gemm(white.Resize(len(own), patches.Cols), 1, centred, m.Subspaces[k].Whitener.Matrix, 0)
		for i, row := range own {
			if distance := float32(kernel.Dot(white.Row(i), white.Row(i))); distance < distances[row] {
				distances[row] = distance
			}
		}
	}
	return distances
}

func smoothed(values []float32, width int) []float64 {
	smooth := make([]float64, len(values))
	kernel.Convert(smooth, plane.Blur(values, width, 0.6))
	return smooth
}
