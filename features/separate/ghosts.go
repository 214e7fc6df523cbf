package separate

import (
	"cmp"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// ghost is a region where the basis holds an object and one picture shows what is behind it.
type ghost struct {
	picture int
	cells   []int
	// edges is how much the region's total variation falls with that picture.
	edges float64
}

// removeGhosts mends a basis of rank 1 where something stood for most of the
// time. There a picture's foreground is the true background if it has fewer
// edges than the basis, and if a few other pictures match it far better than
// any few match the basis, as a person never stands quite still.
func (f *fit) removeGhosts() {
	found := make([][]ghost, f.x.Rows)
	work.For(f.x.Rows, func(t int) { found[t] = f.ghostsIn(t) })
	ghosts := slices.Concat(found...)
	slices.SortStableFunc(ghosts, func(a, b ghost) int { return cmp.Compare(b.edges, a.edges) })
	f.basis = kernel.Clone[float32](f.basis)
	mended := make([]bool, f.area())
	for _, g := range ghosts {
		if slices.ContainsFunc(g.cells, func(p int) bool { return mended[p] }) {
			continue
		}
		for _, p := range g.cells {
			mended[p] = true
			for j := p; j < f.x.Cols; j += f.area() {
				f.basis.Data[j] += f.errors.Row(g.picture)[j]
			}
		}
	}
}

func (f *fit) ghostsIn(t int) (ghosts []ghost) {
	x, explained := f.x.Row(t), make([]float32, f.x.Cols)
	kernel.AddScaled(explained, x, -1, f.errors.Row(t))
	for _, cells := range f.regions(f.cellVotes(f.squares.Row(t), f.variances)) {
		edges := f.variation(explained, cells) - f.variation(x, cells)
		if edges > 0 && f.mismatch(nil, cells) > 2*f.mismatch(f.errors.Row(t), cells)+math.Sqrt(float64(f.variances[0])) {
			ghosts = append(ghosts, ghost{t, cells, edges})
		}
	}
	return ghosts
}

// neighbours returns the cells left of, right of, above and below a cell, which itself stands in beyond an edge.
func (g *grid) neighbours(p int) [4]int {
	width := g.cells.X
	x, y := p%width, p/width
	return [4]int{y*width + max(x-1, 0), y*width + min(x+1, width-1), max(y-1, 0)*width + x, min(y+1, g.cells.Y-1)*width + x}
}

// regions lists the connected sets of cells with a majority, and clears their votes.
func (g *grid) regions(votes []float32) (regions [][]int) {
	for seed, vote := range votes {
		if vote <= majority {
			continue
		}
		region := []int{seed}
		votes[seed] = 0
		for i := 0; i < len(region); i++ {
			for _, p := range g.neighbours(region[i]) {
				if votes[p] > majority {
					region, votes[p] = append(region, p), 0
				}
			}
		}
		regions = append(regions, region)
	}
	return regions
}

// variation sums the lengths of a picture's gradients over some cells.
func (g *grid) variation(x []float32, cells []int) (sum float64) {
	for _, p := range cells {
		var squares float32
		near := g.neighbours(p)
		for c := 0; c < len(x); c += g.area() {
			across, down := x[c+near[1]]-x[c+near[0]], x[c+near[3]]-x[c+near[2]]
			squares += across*across + down*down
		}
		sum += math.Sqrt(float64(squares))
	}
	return sum
}

// mismatch is the mean absolute difference, over some cells, within which a few
// pictures' errors lie of the given ones. Nil errors are zero.
func (f *fit) mismatch(errors []float32, cells []int) float64 {
	const picturesPerMatch = 40
	differences := make([]float64, f.x.Rows)
	for t := range differences {
		for c := 0; c < f.x.Cols; c += f.area() {
			row := f.errors.Row(t)[c:]
			for _, p := range cells {
				e := row[p]
				if errors != nil {
					e -= errors[c+p]
				}
				differences[t] += math.Abs(float64(e))
			}
		}
	}
	slices.Sort(differences)
	return differences[max(1, len(differences)/picturesPerMatch)] / float64(len(cells)*f.channels)
}
