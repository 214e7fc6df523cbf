// Package separate splits pictures of one scene or face into a low-rank part, an
// error and a mask of the foreground.
//
// An even sample of the pictures is reduced to cells, sorted into looks and aligned. A subspace
// is learned for each look, and extended to the full size. After that each picture is split alone.
package separate

import (
	"context"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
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

// values returns a picture in the grid's number of channels, one after the other.
func (g *grid) values(img *features.Image) []float32 {
	if g.channels == 1 {
		return img.Gray().Planes[0]
	}
	return slices.Concat(img.RGB().Planes...)
}

// reduce returns the mean of each cell.
func (g *grid) reduce(values []float32) []float32 {
	means := make([]float32, 0, g.channels*g.area())
	start := func(cell, cells, pixels int) int { return (cell*pixels + cells - 1) / cells }
	sums := make([]float32, g.size.X)
	for pix := range slices.Chunk(values, g.size.X*g.size.Y) {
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

// Options say how pictures are read.
type Options struct {
	// Ignore is nil, or a mask that is 1 where pictures are left out.
	Ignore *features.Image
	// MostPixels, if set, shrinks larger pictures.
	MostPixels int
}

// Reduced is an even sample of a set's pictures, reduced to cells.
type Reduced struct {
	*grid
	need features.Need
	// visible is 0 for the cells that are ignored, and visiblePixels for the pixels.
	visible, visiblePixels []float32
	looks                  []look
	// sample holds the readable pictures, x their cells once aligned, and seen the cells that each shows.
	sample   *features.Set
	placings []placing
	x        matrix
	seen     [][]float32
	// whole holds the sample at its full size, or nils.
	whole []*features.Image
	// full is the pictures' size before they are shrunk.
	full image.Point
	// black is the brightness of a usual picture's dark cells, and grain the least deviation of any noise.
	black, grain float32
	// least and most are the sample's extreme pixels.
	least, most float32
	// deep tells that a picture has over 8 bits.
	deep bool
}

// Reduce reads a sample of a set, whose pictures must have one size.
func Reduce(ctx context.Context, set *features.Set, options Options) (*Reduced, error) {
	readable := set.Readable()
	chosen := make([]int, min(sampleSize, len(readable)))
	for k := range chosen {
		chosen[k] = readable[k*len(readable)/len(chosen)]
	}
	sample := set.Subset(chosen)
	sample.KeepThumbnails = false
	r := &Reduced{need: features.Need{Color: true, MostPixels: options.MostPixels}}
	reduced, sizes := make([]*features.Image, len(chosen)), make([]image.Point, len(chosen))
	whole, fulls := make([]*features.Image, len(chosen)), make([]image.Point, len(chosen))
	err := sample.Each(ctx, r.need, func(k int, img *features.Image) error {
		full := image.Pt(img.FullSize())
		if len(img.Planes) > 1 {
			img = img.RGB()
		}
		if len(chosen)*len(img.Planes)*len(img.Planes[0]) <= keptValues {
			whole[k] = img
		}
		g := newGrid(img.Bounds().Max, len(img.Planes))
		planes := slices.Collect(slices.Chunk(g.reduce(g.values(img)), g.area()))
		reduced[k], sizes[k] = &features.Image{Width: g.cells.X, Height: g.cells.Y, Planes: planes}, g.size
		fulls[k] = full
		return nil
	})
	if err != nil {
		return nil, err
	}
	kept := sample.Readable()
	if len(kept) < leastPictures {
		return nil, param.Usagef("separating takes at least %d pictures of one scene, and only %d can be read", leastPictures, len(kept))
	}
	r.sample, r.whole, r.grid, r.full = sample.Subset(kept), linalg.Pick(whole, kept), newGrid(sizes[kept[0]], 1), fulls[kept[0]]
	for _, k := range kept {
		if err := r.checkSize(sample.Entries[k].Name, fulls[k]); err != nil {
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
	for t, k := range kept {
		copy(r.x.Row(t), r.values(reduced[k]))
	}
	r.visible, r.visiblePixels = visible(options.Ignore, r.cells), visible(options.Ignore, r.size)
	if !slices.Contains(r.visible, 1) {
		return nil, param.Usagef("the mask of what to ignore leaves too little of the pictures")
	}
	r.measureRange()
	r.findLooks()
	return r, r.alignSample(ctx)
}

func visible(ignore *features.Image, size image.Point) []float32 {
	shown := slices.Repeat([]float32{1}, size.X*size.Y)
	if ignore != nil {
		for p, ignored := range heatmap.Ignored(ignore, size.X, size.Y) {
			if ignored {
				shown[p] = 0
			}
		}
	}
	return shown
}

// measureRange sets black and grain from quantiles, which a caption or a lamp does not move.
func (r *Reduced) measureRange() {
	lows, highs, cells := make([]float64, r.x.Rows), make([]float64, r.x.Rows), make([]float64, r.area())
	for t := range lows {
		kernel.Convert(cells, brightness(r.x.Row(t), r.area()))
		lows[t], highs[t] = linalg.Quantile(cells, 0.1), linalg.Quantile(cells, 0.9)
	}
	low, high := float32(linalg.Median(lows)), float32(linalg.Median(highs))
	r.black, r.grain = low, max(0.01*(high-low), 2e-5*max(high, -low), 1e-15)
	if !r.deep {
		r.grain = max(r.grain, 1.5/255)
	}
}

// floor is the variance that is added to the noise at a brightness.
func (r *Reduced) floor(level float32) float32 {
	deviation := r.grain + lightNoise*max(level-r.black, 0)
	return deviation * deviation
}

// alignSample renews the cells of the pictures that have moved. It refuses a sample
// in which more pictures are lost than an average look has.
func (r *Reduced) alignSample(ctx context.Context) error {
	r.seen = make([][]float32, r.x.Rows)
	lost := 0
	for t, p := range r.placings {
		if _, r.seen[t] = p.align(r.x.Row(t), r.visible, r.cells.X); p.lost {
			lost++
		}
	}
	if lost*len(r.looks) > r.x.Rows-lost {
		return param.Usagef("%d of %d pictures share no background with others: the camera pans or zooms too fast, or they show different scenes", lost, r.x.Rows)
	}
	return r.sample.Visit(ctx, linalg.Span(0, r.x.Rows), func(t int) error {
		if !r.placings[t].moved {
			return nil
		}
		values, err := r.aligned(ctx, t)
		if err == nil {
			copy(r.x.Row(t), r.reduce(values))
		}
		return err
	})
}

// aligned returns a picture of the sample at its full size, as it lies on its look.
func (r *Reduced) aligned(ctx context.Context, t int) (values []float32, err error) {
	img := r.whole[t]
	if img == nil {
		if img, err = r.sample.Image(ctx, t, r.need); err != nil {
			return nil, err
		}
		if err := r.checkSize(r.sample.Entries[t].Name, image.Pt(img.FullSize())); err != nil {
			return nil, err
		}
	}
	values, _ = r.placings[t].align(r.values(img), r.visiblePixels, r.size.X)
	return values, nil
}

func (r *Reduced) checkSize(name string, size image.Point) error {
	if size == r.full {
		return nil
	}
	return param.Usagef("%s is %d × %d pixels, but %s is %d × %d: give pictures of one size",
		name, size.X, size.Y, r.sample.Entries[0].Name, r.full.X, r.full.Y)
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
		err := r.sample.Visit(ctx, linalg.Span(first, first+batch.Rows), func(k int) error {
			values, err := r.aligned(ctx, first+k)
			copy(batch.Row(k), values)
			return err
		})
		if err != nil {
			return err
		}
		use(first, batch)
	}
	return nil
}
