package defects

import (
	"context"
	"image"
	"math"
	"math/rand/v2"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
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
	const rounds = 6
	means := nearest.KMeans{Points: evenRows(sample, 40*count)}
	p := &partition{pictures, position, means.Seeds(count, 1, random), make([][]patch, count)}
	_, _, _ = means.Refine(context.Background(), p.centres, rounds) // Only cancelling makes it fail.
	sets := make([][]int, len(pictures))
	work.For(len(pictures), func(i int) { sets[i] = closest(keys(pictures[i], cells, position), p.centres, 1) })
	for i, own := range sets {
		for row, set := range own {
			p.members[set] = append(p.members[set], patch{int32(i), int32(row)})
		}
	}
	return p
}

// closest lists the count nearest centres of each point in turn.
func closest(points, centres matrix, count int) (found []int) {
	lists, _ := nearest.Search{Count: count}.To(context.Background(), points, centres)
	for _, list := range lists {
		for _, centre := range list {
			found = append(found, int(centre.Index))
		}
	}
	return found
}
