package segment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// MostRegions is how many regions a grey picture of 8 bits can number from 1.
const MostRegions = 255

// Cut splits a graph of the superpixels into k connected regions, or into all of
// the superpixels if they are fewer. A k of 0 is estimated.
func (s *Superpixels) Cut(weights *mat.Dense, k int) (*Regions, error) {
	if rows, columns := weights.Dims(); rows != s.Len() || columns != rows {
		return nil, fmt.Errorf("the graph is %d × %d, but there are %d superpixels", rows, columns, s.Len())
	}
	if !linalg.IsFinite(weights) || mat.Min(weights) < 0 {
		return nil, errors.New("the graph's weights must be finite and not negative")
	}
	if k < 0 || k > MostRegions {
		return nil, fmt.Errorf("k must be from 1 to %d, not %d", MostRegions, k)
	}
	points, err := s.embed(weights, k)
	if err != nil {
		return nil, err
	}
	return s.regions(s.merge(points, k)), nil
}

// embed returns a row for each superpixel: the eigenvectors of the graph's
// Laplacian, with areas as masses, damped as by diffusion (Coifman and Lafon
// 2006) and scaled to unit length (Ng, Jordan and Weiss 2002).
func (s *Superpixels) embed(weights *mat.Dense, k int) (*mat.Dense, error) {
	n := s.Len()
	negated := mat.NewDense(n, n, nil)
	linalg.EachRow(negated, func(i int, row []float64) {
		degree := 0.0
		for j := range row {
			if weight := (weights.At(i, j) + weights.At(j, i)) / 2; j != i {
				row[j], degree = weight/math.Sqrt(s.areas[i]*s.areas[j]), degree+weight
			}
		}
		row[i] = -degree / s.areas[i]
	})
	eigen, err := linalg.SymEigen(negated)
	if err != nil {
		return nil, err
	}
	// A given k needs k eigenvectors, however faint the borders that they follow.
	damping, time := make([]float64, n), rules.time
	if k > 0 {
		time = min(time, 1/(eigen.Values[0]-eigen.Values[min(k, n)-1]))
	}
	for i, value := range eigen.Values {
		damping[i] = math.Exp(time * (value - eigen.Values[0]))
	}
	const negligible = 1e-6
	kept := damping[:linalg.CountAbove(damping, negligible)]
	points := linalg.ScaledColumns(linalg.FirstColumns(eigen.Vectors, len(kept)), kept)
	return linalg.Transposed(unit(linalg.Transposed(points))), nil
}

// merge is Ward's clustering (1963) among regions that touch. It returns the
// region of each superpixel, and overwrites points.
func (s *Superpixels) merge(points *mat.Dense, k int) []int {
	n := s.Len()
	region, areas := linalg.Span(0, n), slices.Clone(s.areas)
	cost := func(i, j int) float64 {
		distance := floats.Distance(points.RawRowView(i), points.RawRowView(j), 2)
		return distance * distance * areas[i] * areas[j] / (areas[i] + areas[j])
	}
	type link struct {
		i, j int
		cost float64
	}
	var links []link
	listed := make([]bool, n*n)
	s.eachContact(func(p, q int) {
		if i, j := min(s.owner[p], s.owner[q]), max(s.owner[p], s.owner[q]); !listed[i*n+j] {
			listed[i*n+j], links = true, append(links, link{i, j, cost(i, j)})
		}
	})
	for count := n; count > max(k, 1); count-- {
		best := slices.MinFunc(links, func(a, b link) int { return cmp.Compare(a.cost, b.cost) })
		if k == 0 && best.cost > rules.cost && count <= MostRegions {
			break
		}
		kept, gone := best.i, best.j
		areas[kept] += areas[gone]
		share := areas[gone] / areas[kept]
		floats.Scale(1-share, points.RawRowView(kept))
		floats.AddScaled(points.RawRowView(kept), share, points.RawRowView(gone))
		for i, r := range region {
			if r == gone {
				region[i] = kept
			}
		}
		for at, l := range links {
			if i, j := region[l.i], region[l.j]; i == kept || j == kept {
				links[at] = link{i, j, cost(i, j)}
			}
		}
		links = slices.DeleteFunc(links, func(l link) bool { return l.i == l.j })
	}
	return region
}
