package linalg

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// divideAndConquer finds the eigenpairs of a symmetric tridiagonal matrix by divide and
// conquer (Cuppen 1981; Gu and Eisenstat 1995). The problem on [from, to) uses
// only those rows and columns of every array, so its halves can run at once.
type divideAndConquer[F kernel.Float] struct {
	values, offDiagonal []float64
	vectors             kernel.Matrix[F] // row i belongs to values[i], in no order
	gathered            kernel.Matrix[F]
	mixing              kernel.Matrix[F]
	components          []component
	scratch             kernel.Matrix[F] // rows of scratch for the secular equation
}

// component is an eigenpair of one half during a merge.
type component struct {
	value, weight float64
	row           int
	// side is −1 or 1 if the vector is zero outside the first or second half.
	side int
	// place is its rank among the poles of the secular equation.
	place int
}

// solve overwrites diagonal, and returns as rows the leading eigenvectors, as
// many as count returns for the eigenvalues in descending order.
func (d *divideAndConquer[F]) solve(diagonal, offDiagonal []float64, count func([]float64) int) kernel.Matrix[F] {
	n, wanted := len(diagonal), 0
	d.values, d.offDiagonal, d.components = diagonal, offDiagonal, slices.Grow(d.components[:0], n)[:n]
	clear(d.vectors.Resize(n, n).Data)
	d.gathered.Resize(n, n)
	d.mixing.Resize(n, n)
	d.scratch.Resize(secularScratchRows, n)
	order := make([]int, n)
	d.divide(0, n, func() float64 {
		sorted := make([]float64, n)
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(d.values[j], d.values[i]) })
		for rank, i := range order {
			sorted[rank] = d.values[i]
		}
		if wanted = count(sorted); wanted == 0 {
			return math.Inf(1)
		}
		return sorted[wanted-1]
	})
	leading := d.gathered.Top(wanted)
	leading.EachRow(func(i int, row []F) { copy(row, d.vectors.Row(order[i])) })
	return leading
}

func noFloor() float64 { return math.Inf(-1) }

// divide solves the problem on [from, to). Once the values are known, it asks
// floor for the least one whose vector is wanted.
func (d *divideAndConquer[F]) divide(from, to int, floor func() float64) {
	const largestLeaf, worthAThread = 32, 64
	if to-from <= largestLeaf {
		chaseBulges(d.values[from:to], d.offDiagonal[from:to-1], d.vectors.Slice(from, to, from, to))
		floor()
		return
	}
	// The matrix is two halves plus a term of rank one across the cut.
	middle := (from + to) / 2
	d.values[middle-1] -= math.Abs(d.offDiagonal[middle-1])
	d.values[middle] -= math.Abs(d.offDiagonal[middle-1])
	if to-from < worthAThread {
		d.divide(from, middle, noFloor)
		d.divide(middle, to, noFloor)
	} else {
		bounds := [3]int{from, middle, to}
		work.For(2, func(i int) { d.divide(bounds[i], bounds[i+1], noFloor) })
	}
	d.merge(from, middle, to, floor)
}

// chaseBulges diagonalises a small problem by implicit QR steps with Wilkinson's
// shift. The vectors must be zero on entry.
func chaseBulges[F kernel.Float](values, offDiagonal []float64, vectors kernel.Matrix[F]) {
	for i := range values {
		vectors.Row(i)[i] = 1
	}
	size := max(floats.Norm(values, math.Inf(1)), floats.Norm(offDiagonal, math.Inf(1)))
	tol := max(negligible[F](), size*kernel.Epsilon[F]()/2)
	for last := len(values) - 1; last > 0; {
		first := last
		for first > 0 && math.Abs(offDiagonal[first-1]) > tol {
			first--
		}
		if first == last {
			last--
			continue
		}
		half, corner := (values[last-1]-values[last])/2, offDiagonal[last-1]*offDiagonal[last-1]
		shift := values[last] - corner/(half+math.Copysign(math.Sqrt(half*half+corner), half))
		pivot, bulge := values[first]-shift, offDiagonal[first]
		for k := first; k < last && math.Abs(bulge) > 1e-150; k++ {
			length := math.Sqrt(pivot*pivot + bulge*bulge)
			cos, sin := pivot/length, bulge/length
			if k > first {
				offDiagonal[k-1] = length
			}
			moved := sin*(values[k+1]-values[k]) + 2*cos*offDiagonal[k]
			values[k], values[k+1], offDiagonal[k] = values[k]+sin*moved, values[k+1]-sin*moved, cos*moved-offDiagonal[k]
			if pivot = offDiagonal[k]; k+1 < last {
				bulge, offDiagonal[k+1] = sin*offDiagonal[k+1], cos*offDiagonal[k+1]
			}
			kernel.Rotate(vectors.Row(k), vectors.Row(k+1), F(cos), F(sin))
		}
	}
}

func (d *divideAndConquer[F]) merge(from, middle, to int, floor func() float64) {
	size, coupling := to-from, d.offDiagonal[middle-1]
	vectors, gathered := d.vectors.Slice(from, to, from, to), d.gathered.Slice(from, to, from, to)
	all, half, values := d.components[from:to], middle-from, d.values[from:to]
	for i := range all {
		all[i] = component{value: values[i], weight: float64(vectors.Row(i)[half-1]), row: i, side: -1}
		if i >= half {
			all[i].weight, all[i].side = math.Copysign(1, coupling)*float64(vectors.Row(i)[half]), 1
		}
	}
	slices.SortFunc(all, func(a, b component) int { return cmp.Compare(a.value, b.value) })
	live := deflate(all, math.Abs(coupling), vectors)
	k := len(live)

	equation := newSecular(live, math.Abs(coupling), d.scratch.Slice(0, secularScratchRows, from, from+k))
	// Sorted by side, the undeflated vectors multiply as two blocks with no zeros in them.
	slices.SortStableFunc(live, func(a, b component) int { return a.side - b.side })
	for i, c := range all {
		copy(gathered.Row(i), vectors.Row(c.row))
		if values[i] = c.value; i < k {
			values[i] = equation.root(k - 1 - i)
		}
	}
	least, wanted := floor(), 0
	for i := range size {
		if i >= k {
			copy(vectors.Row(i), gathered.Row(i))
		} else if values[i] >= least {
			wanted = i + 1
		}
	}
	if wanted == 0 {
		return
	}
	mixing := d.mixing.Slice(from, from+wanted, from, from+k)
	equation.leadingVectors(mixing, live)
	bySide := func(c component, side int) int { return c.side - side }
	firstOnly, _ := slices.BinarySearchFunc(live, 0, bySide)
	notSecondOnly, _ := slices.BinarySearchFunc(live, 1, bySide)
	kernel.Gemm(vectors.Slice(0, wanted, 0, half), 1, mixing.Slice(0, wanted, 0, notSecondOnly), gathered.Slice(0, notSecondOnly, 0, half), 0)
	kernel.Gemm(vectors.Slice(0, wanted, half, size), 1, mixing.Slice(0, wanted, firstOnly, k), gathered.Slice(firstOnly, k, half, size), 0)
}

// deflate moves to the front, and returns, the components that the term
// rho·weights·weightsᵀ changes. The others are eigenpairs already: those of no
// weight, and one of any two with nearly equal values, after a rotation.
func deflate[F kernel.Float](all []component, rho float64, vectors kernel.Matrix[F]) []component {
	tol := max(negligible[F](), 2*kernel.Epsilon[F]()*max(rho, math.Abs(all[0].value), math.Abs(all[len(all)-1].value)))
	k := 0
	for i := range all {
		c := &all[i]
		if rho*math.Abs(c.weight) <= tol {
			continue
		}
		if k > 0 {
			last := &all[k-1]
			squared := last.weight*last.weight + c.weight*c.weight
			if spread := c.value - last.value; math.Abs(spread*last.weight*c.weight) <= tol*squared {
				length := math.Sqrt(squared)
				cos, sin := c.weight/length, last.weight/length
				kernel.Rotate(vectors.Row(c.row), vectors.Row(last.row), F(cos), F(sin))
				last.value, c.value, c.weight = last.value+spread*sin*sin, c.value-spread*sin*sin, length
				if last.side != c.side {
					c.side = 0
				}
				k--
			}
		}
		c.place = k
		all[k], all[i] = all[i], all[k]
		k++
	}
	return all[:k]
}
