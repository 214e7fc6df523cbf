package separate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// Subspace holds the low-rank parts of a set's pictures. Several goroutines may use it at once.
type Subspace struct {
	cells fit
	// basis and variances are those of cells, for every pixel.
	basis     matrix
	variances []float32
}

// Subspace learns the low-rank part, and extends it to the pictures' full size.
// It takes the error that a method found in X, or finds one itself if that is
// nil. With rank 0 it chooses the rank.
func (r *Reduced) Subspace(ctx context.Context, e *mat.Dense, rank int) (s *Subspace, err error) {
	if most := min(maxRank, r.x.Rows-1); rank < 0 || rank > most {
		return nil, param.Usagef("the rank of %d pictures can be at most %d, not %d", r.x.Rows, most, rank)
	}
	s = &Subspace{}
	if e == nil {
		s.cells, err = r.contiguous(ctx, rank)
	} else {
		s.cells, err = r.ofError(e, rank)
	}
	if err != nil {
		return nil, err
	}
	return s, s.extend(ctx)
}

// extend regresses every pixel on the coefficients, where its cell is not masked.
func (s *Subspace) extend(ctx context.Context) error {
	f := &s.cells
	f.regress()
	pixels := f.size.X * f.size.Y
	what := fmt.Sprintf("a subspace of rank %d on %d × %d pixels", s.Rank(), f.size.X, f.size.Y)
	if err := memory.Check(4*float64(pixels)*float64(f.channels*(s.Rank()+6)+6), what, "shrink the pictures, or lower the rank"); err != nil {
		return err
	}
	cellOf := f.cellOfPixels()
	s.basis, s.variances = kernel.NewMatrix[float32](s.Rank(), f.channels*pixels), make([]float32, pixels)
	if err := f.eachBatch(ctx, func(first int, pictures matrix) { f.addProducts(s.basis, first, pictures, cellOf) }); err != nil {
		return err
	}
	f.solve(s.basis, cellOf)
	counts := make([]float32, f.area())
	err := f.eachBatch(ctx, func(first int, pictures matrix) {
		squares := make([][]float32, pictures.Rows)
		work.For(pictures.Rows, func(k int) {
			subtract(pictures.Row(k), pictures.Row(k), f.coefficients.Row(first+k), s.basis)
			squares[k] = meanSquares(pictures.Row(k), pixels)
		})
		for k := range squares {
			weights := f.weights.Row(first + k)
			kernel.AddScaled(counts, counts, f.freedom(), weights)
			for p, cell := range cellOf {
				s.variances[p] += weights[cell] * squares[k][p]
			}
		}
	})
	floor := f.floor()
	for p, cell := range cellOf {
		s.variances[p] = s.variances[p]/max(counts[cell], 1) + floor
	}
	return err
}

// Rank is the number of dimensions.
func (s *Subspace) Rank() int { return s.cells.basis.Rows }

// Deep tells whether the pictures have over 8 bits.
func (s *Subspace) Deep() bool { return s.cells.deep }

// Parts are what a picture splits into. Values beyond 0 to 1 are brought into
// that range, on one scale for the whole set.
type Parts struct {
	// Clean is the low-rank part, and Error the size of the picture's difference from it.
	Clean, Error *features.Image
	// Mask is 1 in the foreground, and 0 elsewhere.
	Mask *features.Image
	// Foreground is the share of the pixels that are in the mask.
	Foreground float64

	picture   *features.Image
	low, high float32
}

// Split separates a picture. Its foreground is where errors exceed threshold deviations of the noise.
func (s *Subspace) Split(name string, img *features.Image, threshold float64) (*Parts, error) {
	f := &s.cells
	if err := f.checkSize(name, img.Bounds().Max); err != nil {
		return nil, err
	}
	planes, pixels := f.planes(img), len(s.variances)
	coefficients, noisiness := s.locate(f.reduce(planes))
	clean, errors := make([]float32, s.basis.Cols), make([]float32, s.basis.Cols)
	for a, c := range coefficients {
		kernel.AddScaled(clean, clean, c, s.basis.Row(a))
	}
	for c, pix := range planes {
		kernel.AddScaled(errors[c*pixels:][:pixels], pix, -1, clean[c*pixels:][:pixels])
	}
	blur := max(cellVote, pixelVote*float64(f.size.X)/float64(f.cells.X))
	mask := votes(meanSquares(errors, pixels), s.variances, float32(threshold*threshold)*noisiness, f.size.X, blur)
	for p, vote := range mask {
		if mask[p] = 0; vote > majority {
			mask[p] = 1
		}
	}
	for j, e := range errors {
		errors[j] = float32(math.Abs(float64(e)))
	}
	image := func(values []float32) *features.Image {
		return &features.Image{Width: img.Width, Height: img.Height, Planes: slices.Collect(slices.Chunk(values, pixels))}
	}
	parts := &Parts{image(clean), image(errors), image(mask), kernel.SumAbs(mask) / float64(pixels), nil, f.low, f.high}
	parts.picture = &features.Image{Width: img.Width, Height: img.Height, Planes: planes}
	if f.least < 0 || f.most > 1 {
		parts.rescale(f.least, f.most)
	}
	return parts, nil
}

// locate finds the coefficients of a reduced picture and its mask in turn.
func (s *Subspace) locate(x []float32) (coefficients []float32, noisy float32) {
	f := &s.cells
	coefficients, weights, errors := make([]float32, s.Rank()), slices.Repeat([]float32{1}, f.area()), make([]float32, len(x))
	for round := 0; ; round++ {
		project(coefficients, x, weights, f.basis)
		subtract(errors, x, coefficients, f.basis)
		squares := meanSquares(errors, f.area())
		if round > rounds {
			return coefficients, noisiness(squares, f.variances)
		}
		f.weigh(weights, squares, f.variances)
	}
}

// rescale makes low 0 and high 1.
func (p *Parts) rescale(low, high float32) {
	scaled := func(img *features.Image, black float32) *features.Image {
		out := features.NewImage(img.Width, img.Height, len(img.Planes))
		for c, pix := range img.Planes {
			for i, v := range pix {
				out.Planes[c][i] = (v - black) / (high - low)
			}
		}
		return out
	}
	p.picture, p.Clean, p.Error = scaled(p.picture, low), scaled(p.Clean, low), scaled(p.Error, 0)
	p.low, p.high = (p.low-low)/(high-low), (p.high-low)/(high-low)
}
