// Package separate splits pictures of one scene or face into a low-rank part, an
// error and a mask of the foreground.
//
// A subspace is learned from an even sample of the pictures, reduced to cells,
// and then extended to their full size. After that each picture is split alone.
package separate

import (
	"context"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

const (
	// A subspace is learned from at most sampleSize pictures of about cellCount cells.
	sampleSize, cellCount = 100, 5000
	leastPictures         = 3
	// The sample stays in memory if it has at most keptValues, and is otherwise read again.
	keptValues = 1 << 26
)

// matrix holds a picture in each row: its channels in turn, each row by row.
type matrix = kernel.Matrix[float32]

// grid cuts pictures of one size into cells.
type grid struct {
	size, cells image.Point
	channels    int
}

func newGrid(size image.Point, channels int) *grid {
	side := int(math.Ceil(math.Sqrt(float64(size.X*size.Y) / cellCount)))
	return &grid{size: size, cells: image.Pt(max(1, size.X/side), max(1, size.Y/side)), channels: channels}
}

// cellOfPixels returns each pixel's cell.
func (g *grid) cellOfPixels() []int {
	cells := make([]int, 0, g.size.X*g.size.Y)
	for y := range g.size.Y {
		for x := range g.size.X {
			cells = append(cells, y*g.cells.Y/g.size.Y*g.cells.X+x*g.cells.X/g.size.X)
		}
	}
	return cells
}

func (g *grid) area() int { return g.cells.X * g.cells.Y }

// planes returns a picture in the grid's number of channels.
func (g *grid) planes(img *features.Image) [][]float32 {
	if g.channels == 1 {
		return img.Gray().Planes
	}
	return img.RGB().Planes
}

// reduce returns the mean of each cell.
func (g *grid) reduce(planes [][]float32) []float32 {
	means := make([]float32, 0, len(planes)*g.area())
	start := func(cell, cells, pixels int) int { return (cell*pixels + cells - 1) / cells }
	sums := make([]float32, g.size.X)
	for _, pix := range planes {
		for row := range g.cells.Y {
			clear(sums)
			top, bottom := start(row, g.cells.Y, g.size.Y), start(row+1, g.cells.Y, g.size.Y)
			for y := top; y < bottom; y++ {
				kernel.AddScaled(sums, sums, 1, pix[y*g.size.X:][:g.size.X])
			}
			for column := range g.cells.X {
				within := sums[start(column, g.cells.X, g.size.X):start(column+1, g.cells.X, g.size.X)]
				var sum float32
				for _, v := range within {
					sum += v
				}
				means = append(means, sum/float32(len(within)*(bottom-top)))
			}
		}
	}
	return means
}

// Reduced is an even sample of a set's pictures, reduced to cells.
type Reduced struct {
	*grid
	// sample holds the readable pictures, and x their cells.
	sample *features.Set
	x      matrix
	// whole holds the sample at its full size, or nils.
	whole []*features.Image
	// low and high are a usual picture's extreme cells, and least and most the sample's extreme pixels.
	low, high, least, most float32
	// deep tells that a picture has over 8 bits.
	deep bool
}

// Reduce reads a sample of a set, whose pictures must have one size.
func Reduce(ctx context.Context, set *features.Set) (*Reduced, error) {
	readable := set.Readable()
	chosen := make([]int, min(sampleSize, len(readable)))
	for k := range chosen {
		chosen[k] = readable[k*len(readable)/len(chosen)]
	}
	sample := set.Subset(chosen)
	sample.KeepThumbnails = false
	r := &Reduced{}
	reduced, sizes := make([]*features.Image, len(chosen)), make([]image.Point, len(chosen))
	whole := make([]*features.Image, len(chosen))
	err := sample.Each(ctx, features.Need{Color: true}, func(k int, img *features.Image) error {
		if len(img.Planes) > 1 {
			img = img.RGB()
		}
		if len(chosen)*len(img.Planes)*len(img.Planes[0]) <= keptValues {
			whole[k] = img
		}
		g := newGrid(img.Bounds().Max, len(img.Planes))
		planes := slices.Collect(slices.Chunk(g.reduce(img.Planes), g.area()))
		reduced[k], sizes[k] = &features.Image{Width: g.cells.X, Height: g.cells.Y, Planes: planes}, g.size
		return nil
	})
	if err != nil {
		return nil, err
	}
	kept := sample.Readable()
	if len(kept) < leastPictures {
		return nil, param.Usagef("separating takes at least %d pictures of one scene, and only %d can be read", leastPictures, len(kept))
	}
	r.sample, r.whole, r.grid = sample.Subset(kept), linalg.Pick(whole, kept), newGrid(sizes[kept[0]], 1)
	for _, k := range kept {
		if err := r.checkSize(sample.Entries[k].Name, sizes[k]); err != nil {
			return nil, err
		}
		stored := sample.Pixels(k)
		r.channels, r.deep = max(r.channels, len(reduced[k].Planes)), r.deep || stored.Type != "8-bit"
		r.least, r.most = min(r.least, float32(stored.Low/stored.Scale)), max(r.most, float32(stored.High/stored.Scale))
	}
	// Sums of their squares must fit in a float32.
	if peak := max(r.most, -r.least); peak > 1e12 || 0 < peak && peak < 1e-12 {
		return nil, param.Usagef("the pictures' values reach %.3g: scale them to between 1e-12 and 1e12", peak)
	}
	r.x = kernel.NewMatrix[float32](len(kept), r.channels*r.area())
	lows, highs := make([]float64, len(kept)), make([]float64, len(kept))
	for t, k := range kept {
		copy(r.x.Row(t), slices.Concat(r.planes(reduced[k])...))
		lows[t], highs[t] = float64(slices.Min(r.x.Row(t))), float64(slices.Max(r.x.Row(t)))
	}
	r.low, r.high = float32(linalg.Median(lows)), float32(linalg.Median(highs))
	return r, nil
}

func (r *Reduced) checkSize(name string, size image.Point) error {
	if size == r.size {
		return nil
	}
	return param.Usagef("%s is %d × %d pixels, but %s is %d × %d: give pictures of one size",
		name, size.X, size.Y, r.sample.Entries[0].Name, r.size.X, r.size.Y)
}

// X returns the cells of each picture as a column.
func (r *Reduced) X() *mat.Dense { return linalg.Dense(kernel.Clone[float64](r.x.T())) }

// eachBatch gives the sample at its full size, a few pictures at a time and in order.
func (r *Reduced) eachBatch(ctx context.Context, use func(first int, pictures matrix)) error {
	const batchValues = 1 << 23
	length := r.channels * r.size.X * r.size.Y
	room := kernel.NewMatrix[float32](min(max(batchValues/length, 2), 16), length)
	for first := 0; first < r.x.Rows; first += room.Rows {
		batch := room.Top(min(room.Rows, r.x.Rows-first))
		err := r.sample.Visit(ctx, linalg.Span(first, first+batch.Rows), func(k int) (err error) {
			img := r.whole[first+k]
			if img == nil {
				img, err = r.sample.Image(ctx, first+k, features.Need{Color: true})
			}
			if err == nil {
				err = r.checkSize(r.sample.Entries[first+k].Name, img.Bounds().Max)
			}
			if err != nil {
				return err
			}
			for c, pix := range r.planes(img) {
				copy(batch.Row(k)[c*len(pix):], pix)
			}
			return nil
		})
		if err != nil {
			return err
		}
		use(first, batch)
	}
	return nil
}
