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
	cells    image.Point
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

// newPartition finds up to most sets in the trusted pictures, or overlap times as many
// if they fit in a model. A patch then belongs to so many sets, which keeps them as large.
func newPartition(pictures []matrix, trusted []bool, cells image.Point, position float64, most, overlap int, random *rand.Rand) *partition {
	var sample []matrix
	for i, patches := range pictures {
		if trusted[i] {
			sample = append(sample, keys(patches, cells, position))
		}
	}
	count := int(float64(len(sample)*pictures[0].Rows) / (settings.patchesPerDimension * float64(max(pictures[0].Cols, 32))))
	count = min(max(count, 1), most)
	overlap = min(max(settings.modelValues/(count*pictures[0].Cols*pictures[0].Cols), 1), overlap)
	points := evenRows(sample, 40*count*overlap)
	count *= overlap
	p := &partition{pictures, cells, position, kMeans(points, count, random), make([][]patch, count)}
	sets := make([][]int, len(pictures))
	work.For(len(pictures), func(i int) { sets[i] = closest(keys(pictures[i], cells, position), p.centres, overlap) })
	for i, own := range sets {
		for k, set := range own {
			p.members[set] = append(p.members[set], patch{int32(i), int32(k / overlap)})
		}
	}
	return p
}

// addSets gives the patches that are farther than a limit, when held out, sets of their own as
// well. What one good picture alone shows would stay an outlier in a large set.
func (p *partition) addSets(held []measures, limit float64, random *rand.Rand) {
	var odd []patch
	var points matrix
	for i, own := range held {
		all := keys(p.pictures[i], p.cells, p.position)
		for row, distance := range own.distances {
			if distance > limit {
				odd, points.Data = append(odd, patch{int32(i), int32(row)}), append(points.Data, all.Row(row)...)
			}
		}
	}
	if odd == nil {
		return
	}
	const size = 4
	points.Resize(len(odd), p.centres.Cols)
	centres := kMeans(points, min((len(odd)+size-1)/size, settings.oddSubspaces), random)
	added := make([][]patch, centres.Rows)
	for k, set := range closest(points, centres, 1) {
		added[set] = append(added[set], odd[k])
	}
	p.members, p.centres.Data = append(p.members, added...), append(p.centres.Data, centres.Data...)
	p.centres.Resize(len(p.members), centres.Cols)
}

func kMeans(points matrix, count int, random *rand.Rand) matrix {
	const rounds = 6
	means := nearest.KMeans{Points: points}
	centres := means.Seeds(count, 1, random)
	_, _, _ = means.Refine(context.Background(), centres, rounds) // Only cancelling makes it fail.
	return centres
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
