package separate

import (
	"cmp"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// ghost is a region where the basis holds an object and one picture shows what is behind it.
type ghost struct {
	picture int
	cells   []int
	// edges is how much the total variation of the region's outline falls with that picture.
	edges float64
}

// removeGhosts mends a basis of rank 1 where something stood for most of the
// time. There a picture's foreground is the true background if its outline has
// weaker edges than in the basis, and a few other pictures match it closely: far
// better than any match the basis, as a person never stands quite still, or, in
// the first and the last picture, far better than it matches the basis.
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
	marked := make([]bool, f.area())
	for p, weight := range f.weights.Row(t) {
		marked[p] = weight < 1 && f.seen[t][p] > 0
	}
	labels, count := plane.Components(marked, f.cells.X)
	regions := make([][]int, count+1)
	for p, label := range labels {
		regions[label] = append(regions[label], p)
	}
	for _, cells := range regions[1:] {
		outline := slices.DeleteFunc(slices.Clone(cells), func(p int) bool {
			near := f.neighbours(p)
			return !slices.ContainsFunc(near[:], func(q int) bool { return !marked[q] })
		})
		before, after := f.variation(explained, outline), f.variation(x, outline)
		if after >= before {
			continue
		}
		noise := math.Sqrt(float64(f.variances[0] + f.floor(f.comparisons[t].clean[cells[0]])))
		own, usual := f.mismatches(f.errors.Row(t), cells), f.mismatches(nil, cells)
		size, few := usual[t], max(1, f.x.Rows/40)
		slices.Sort(own)
		slices.Sort(usual)
		if usual[few] > 2*own[few]+noise || (t == 0 || t == f.x.Rows-1) && size > 4*(own[few]+noise) {
			ghosts = append(ghosts, ghost{t, cells, before - after})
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

// mismatches returns how far each picture's errors lie from the given ones, as a mean over some cells. Nil errors are zero.
func (f *fit) mismatches(errors []float32, cells []int) []float64 {
	differences := make([]float64, f.x.Rows)
	for t := range differences {
		for c := 0; c < f.x.Cols; c += f.area() {
			row := f.errors.Row(t)[c:]
			for _, p := range cells {
				e := row[p]
				if errors != nil {
					e -= errors[c+p]
				}
				differences[t] += math.Abs(float64(e)) / float64(len(cells)*f.channels)
			}
		}
	}
	return differences
}
