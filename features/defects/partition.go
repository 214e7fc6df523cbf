package defects

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// partition sorts the patches of some pictures into sets that look alike and,
// as far as position weighs, lie near one another.
type partition struct {
	pictures []matrix
	position float64
	centres  matrix
	// members lists each set's patches.
	members [][]patch
}

type patch struct{ picture, row int32 }

// keys returns what the patches of a picture are sorted by.
func keys(patches matrix, cells image.Point, position float64) matrix {
	width := min(patches.Cols, settings.keyDimensions)
	keys := kernel.NewMatrix[float32](patches.Rows, width+2)
	step := float32(position / math.Sqrt(float64(patches.Rows)))
	for i := range keys.Rows {
		key := keys.Row(i)
		copy(key, patches.Row(i)[:width])
		key[width], key[width+1] = step*float32(i%cells.X-cells.X/2), step*float32(i/cells.X-cells.Y/2)
	}
	return keys
}

// newPartition finds up to most sets, in the trusted pictures.
func newPartition(pictures []matrix, trusted []bool, cells image.Point, position float64, most int, random *rand.Rand) *partition {
	var sample []matrix
	for i, patches := range pictures {
		if trusted[i] {
			sample = append(sample, keys(patches, cells, position))
		}
	}
	count := int(float64(len(sample)*pictures[0].Rows) / (settings.patchesPerDimension * float64(max(pictures[0].Cols, 32))))
	count = min(max(count, 1), most)
	p := &partition{pictures, position, kMeans(evenRows(sample, 40*count), count, random), make([][]patch, count)}
	sets := make([][]int, len(pictures))
	work.For(len(pictures), func(i int) { sets[i] = nearest(keys(pictures[i], cells, position), p.centres, 1) })
	for i, own := range sets {
		for row, set := range own {
			p.members[set] = append(p.members[set], patch{int32(i), int32(row)})
		}
	}
	return p
}

// kMeans returns centres after a few of Lloyd's rounds, from a start by
// k-means++ (Arthur and Vassilvitskii 2007).
func kMeans(points matrix, count int, random *rand.Rand) matrix {
	const rounds = 6
	centres, difference := kernel.NewMatrix[float32](count, points.Cols), make([]float32, points.Cols)
	squares, cumulative := slices.Repeat([]float64{math.MaxFloat32}, points.Rows), make([]float64, points.Rows)
	for c := range count {
		floats.CumSum(cumulative, squares)
		drawn, _ := slices.BinarySearch(cumulative, random.Float64()*cumulative[points.Rows-1])
		copy(centres.Row(c), points.Row(min(drawn, points.Rows-1)))
		for i := range squares {
			kernel.AddScaled(difference, points.Row(i), -1, centres.Row(c))
			squares[i] = min(squares[i], kernel.Dot(difference, difference))
		}
	}
	for range rounds {
		sizes := make([]float32, count)
		for i, c := range nearest(points, centres, 1) {
			sizes[c]++
			kernel.AddScaled(difference, points.Row(i), -1, centres.Row(c))
			kernel.AddScaled(centres.Row(c), centres.Row(c), 1/sizes[c], difference)
		}
	}
	return centres
}

// nearest lists the count nearest centres of each point in turn.
func nearest(points, centres matrix, count int) []int {
	halves := make([]float32, centres.Rows)
	for c := range halves {
		halves[c] = float32(kernel.Dot(centres.Row(c), centres.Row(c)) / 2)
	}
	found, dots := make([]int, 0, count*points.Rows), kernel.Product(points, centres.T())
	for i := range points.Rows {
		closeness := dots.Row(i)
		kernel.AddScaled(closeness, closeness, -1, halves)
		for range count {
			best, most := 0, closeness[0]
			for c, v := range closeness {
				if v > most {
					best, most = c, v
				}
			}
			found, closeness[best] = append(found, best), -math.MaxFloat32
		}
	}
	return found
}
