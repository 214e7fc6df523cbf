package nearest

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// KMeans holds the points to partition.
type KMeans struct {
	Points Points
	// Weights, unless nil, has one for each point.
	Weights []float64
	// Unsigned is as in [Search]. Centres then have length 1.
	Unsigned bool
}

func (m KMeans) weight(i int) float64 {
	if m.Weights == nil {
		return 1
	}
	return m.Weights[i]
}

// Seeds draws k centres by k-means++ (Arthur and Vassilvitskii 2007): each is the
// best of so many trials, which are drawn by their squared distance from those before.
func (m KMeans) Seeds(k, trials int, random *rand.Rand) Points {
	n := m.Points.Rows
	squares, costs, cumulative := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		squares[i], costs[i] = kernel.Dot(m.Points.Row(i), m.Points.Row(i)), m.weight(i)*math.MaxFloat32
	}
	var all kernel.Packed[float32]
	all.Pack(m.Points.T())
	seeds, drawn := make([]int, k), make([]int, trials)
	products, tried, best := kernel.NewMatrix[float32](trials, n), make([]float64, n), make([]float64, n)
	for c := range seeds {
		floats.CumSum(cumulative, costs)
		for t := range drawn {
			i, _ := slices.BinarySearch(cumulative, random.Float64()*cumulative[n-1])
			drawn[t] = min(i, n-1)
		}
		kernel.MultiplyPacked(products, Select(m.Points, drawn), &all, false)
		least := math.Inf(1)
		for t, seed := range drawn {
			for i, product := range products.Row(t) {
				tried[i] = min(costs[i], m.weight(i)*max(0, squares[i]+squares[seed]-2*float64(product)))
			}
			if total := floats.Sum(tried); total < least {
				seeds[c], least, best, tried = seed, total, tried, best
			}
		}
		copy(costs, best)
	}
	return Select(m.Points, seeds)
}

// Refine moves the centres by up to so many of Lloyd's rounds. It returns each point's
// centre, and the weighted sum of their squared distances.
func (m KMeans) Refine(ctx context.Context, centres Points, rounds int) (members []int, cost float64, err error) {
	members, costs := slices.Repeat([]int{-1}, m.Points.Rows), make([]float64, m.Points.Rows)
	for round := 0; ; round++ {
		closest, err := Search{Count: 1, Unsigned: m.Unsigned}.To(ctx, m.Points, centres)
		if err != nil {
			return nil, 0, err
		}
		moved := false
		for i, list := range closest {
			moved = moved || members[i] != int(list[0].Index)
			members[i], costs[i] = int(list[0].Index), m.weight(i)*float64(list[0].Square)
		}
		if !moved || round == rounds {
			return members, floats.Sum(costs), nil
		}
		m.recentre(centres, members, costs)
	}
}

// recentre moves each centre to the mean of its points. One with none takes the
// costliest point.
func (m KMeans) recentre(centres Points, members []int, costs []float64) {
	sums, sizes := kernel.NewMatrix[float32](centres.Rows, centres.Cols), make([]float64, centres.Rows)
	for i, c := range members {
		point := m.Points.Row(i)
		kernel.AddScaled(sums.Row(c), sums.Row(c), float32(m.weight(i))*side(centres.Row(c), point, m.Unsigned), point)
		sizes[c] += m.weight(i)
	}
	for c, size := range sizes {
		if m.Unsigned {
			size = math.Sqrt(kernel.Dot(sums.Row(c), sums.Row(c)))
		}
		if size > 1e-30 {
			kernel.Scale(centres.Row(c), float32(1/size), sums.Row(c))
			continue
		}
		worst := floats.MaxIdx(costs)
		copy(centres.Row(c), m.Points.Row(worst))
		costs[worst] = 0
	}
}

// Cells cuts the points by a rough k-means into sets of about the given size, and
// returns their centres too. In a cell, the farthest from its centre comes first.
func Cells(ctx context.Context, points Points, size int, unsigned bool) (cells [][]int, centres Points, err error) {
	const examplesEach, rounds = 32, 3
	k := (points.Rows + size - 1) / size
	drawn := work.Rand(0, "cells", 0).Perm(points.Rows)[:min(points.Rows, k*examplesEach)]
	centres = Select(points, drawn[:k])
	if _, _, err := (KMeans{Points: Select(points, drawn), Unsigned: unsigned}).Refine(ctx, centres, rounds); err != nil {
		return nil, centres, err
	}
	homes, err := Search{Count: 1, Unsigned: unsigned}.To(ctx, points, centres)
	if err != nil {
		return nil, centres, err
	}
	all, used := make([][]int, k), []int{}
	for i, home := range homes {
		all[home[0].Index] = append(all[home[0].Index], i)
	}
	for c, cell := range all {
		if cell != nil {
			slices.SortStableFunc(cell, func(a, b int) int { return cmp.Compare(homes[b][0].Square, homes[a][0].Square) })
			cells, used = append(cells, cell), append(used, c)
		}
	}
	return cells, Select(centres, used), nil
}
