package separate

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// Subspace holds the low-rank parts of a set's pictures: a background for each
// look. Several goroutines may use it at once.
type Subspace struct {
	*Reduced
	backgrounds []background
}

// background is the subspace of one look.
type background struct {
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
	if e != nil {
		if rows, columns := e.Dims(); rows != r.x.Cols || columns != r.x.Rows || !linalg.IsFinite(e) {
			return nil, fmt.Errorf("the error must be %d × %d finite numbers, as X is", r.x.Cols, r.x.Rows)
		}
	}
	s = &Subspace{r, make([]background, len(r.looks))}
	for k := range s.backgrounds {
		b, part := &s.backgrounds[k], r.only(k)
		if rank := min(rank, part.x.Rows-1); e == nil {
			b.cells, err = part.contiguous(ctx, rank)
		} else {
			b.cells, err = part.ofError(linalg.SelectColumns(e, r.members(k)), rank)
		}
		if err == nil {
			err = b.extend(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// extend regresses every pixel on the coefficients, where its cell is not masked.
func (b *background) extend(ctx context.Context) error {
	f := &b.cells
	f.regress()
	pixels, rank := f.size.X*f.size.Y, f.basis.Rows
	what := fmt.Sprintf("a subspace of rank %d on %d × %d pixels", rank, f.size.X, f.size.Y)
	if err := memory.Check(4*float64(pixels)*float64(f.channels*(rank+6)+14), what, "shrink the pictures, or lower the rank"); err != nil {
		return err
	}
	cellOf := f.cellOfPixels()
	b.basis, b.variances = kernel.NewMatrix[float32](rank, f.channels*pixels), make([]float32, 2*pixels)
	if err := f.eachBatch(ctx, func(first int, pictures matrix) { f.addProducts(b.basis, first, pictures, cellOf) }); err != nil {
		return err
	}
	f.solve(b.basis, cellOf)
	counts := make([]float32, f.area())
	err := f.eachBatch(ctx, func(first int, pictures matrix) {
		squares := make([][]float32, pictures.Rows)
		work.For(pictures.Rows, func(k int) {
			errors := pictures.Row(k)
			subtract(errors, errors, f.coefficients.Row(first+k), b.basis)
			squares[k] = compare(errors, errors, f.visiblePixels, f.size.X).squares
		})
		for k := range squares {
			weights := f.weights.Row(first + k)
			kernel.AddScaled(counts, counts, f.freedom(), weights)
			for p, cell := range cellOf {
				b.variances[p] += weights[cell] * squares[k][p]
				b.variances[pixels+p] += weights[cell] * squares[k][pixels+p]
			}
		}
	})
	for j := range b.variances {
		b.variances[j] /= max(counts[cellOf[j%pixels]], 1)
	}
	// Leaves reach farther than a sample shows, so noise well above the floor spreads to the cells around it.
	const reach, spread = 2.5, 2
	floor := f.floor(median(f.x.Row(0)))
	for part := range slices.Chunk(b.variances, pixels) {
		for p, near := range plane.Blur(part, f.size.X, reach*float64(f.size.X)/float64(f.cells.X)) {
			part[p] = max(part[p], spread*(near-floor))
		}
	}
	return err
}

// Rank is the highest number of dimensions that a look has.
func (s *Subspace) Rank() (rank int) {
	for _, b := range s.backgrounds {
		rank = max(rank, b.basis.Rows)
	}
	return rank
}

// Deep tells whether the pictures have over 8 bits.
func (s *Subspace) Deep() bool { return s.deep }

// Need says how a picture must be read to be split.
func (s *Subspace) Need() features.Need { return s.need }

// Parts are what a picture splits into. Values beyond 0 to 1 are brought into
// that range, on one scale for the whole set.
type Parts struct {
	// Foreground is the share of the pixels that are in the mask.
	Foreground float64
	// Boxes bound the regions of the mask. A score is the largest error, in deviations of the noise.
	Boxes []plane.Box
	// Look counts from 1. It is 0 if the picture resembles no background.
	Look int

	r *Reduced
	placing
	// picture and mask lie as the picture does, and errors as its look.
	picture, mask, errors []float32
}

// Split separates a picture. Its foreground is where errors exceed threshold deviations of the noise.
func (s *Subspace) Split(name string, img *features.Image, threshold float64) (*Parts, error) {
	if err := s.checkSize(name, image.Pt(img.FullSize())); err != nil {
		return nil, err
	}
	p := &Parts{r: s.Reduced, picture: s.values(img)}
	cells := s.reduce(p.picture)
	if p.placing = s.locate(cells); !p.lost {
		p.Look = p.look + 1
	}
	x, seen := p.align(p.picture, s.visiblePixels, s.size.X)
	_, seenCells := p.align(cells, s.visible, s.cells.X)
	if p.moved {
		cells = s.reduce(x)
	}
	b := &s.backgrounds[p.look]
	p.errors = make([]float32, len(x))
	subtract(p.errors, x, b.coefficients(cells, seenCells), b.basis)
	c := compare(x, p.errors, seen, s.size.X)
	c.unbleed()
	surprise := s.surprise(c, b.variances)
	p.mask = p.back(s.foreground(c, surprise, threshold))
	p.measure(p.back(surprise))
	return p, nil
}

// coefficients finds those of a reduced picture and its mask in turn.
func (b *background) coefficients(x, seen []float32) []float32 {
	f := &b.cells
	coefficients, weights, errors := make([]float32, f.basis.Rows), seen, make([]float32, len(x))
	for range rounds {
		project(coefficients, x, weights, f.basis)
		subtract(errors, x, coefficients, f.basis)
		weights = f.weigh(compare(x, errors, seen, f.cells.X), f.variances, false)
	}
	project(coefficients, x, weights, f.basis)
	return coefficients
}

// back moves planes from the look to the picture. They are 0 where the look shows nothing.
func (p *Parts) back(values []float32) []float32 {
	if !p.moved {
		return values
	}
	values, seen := placing{pose: p.pose.Inverse(), moved: true}.align(values, p.r.visiblePixels, p.r.size.X)
	for pix := range slices.Chunk(values, len(seen)) {
		kernel.Multiply(pix, pix, seen)
	}
	return values
}

// measure rounds the mask, and sets Foreground and Boxes.
func (p *Parts) measure(surprise []float32) {
	size, marked := p.r.size, make([]bool, len(p.mask))
	for i, share := range p.mask {
		if p.mask[i] = 0; share > 0.5 && p.r.visiblePixels[i] > 0 {
			p.mask[i], marked[i] = 1, true
		}
	}
	p.Foreground = kernel.SumAbs(p.mask) / float64(len(p.mask))
	labels, count := plane.Components(marked, size.X)
	p.Boxes = plane.Boxes(labels, count, size.X, func(x, y int) float64 { return float64(surprise[y*size.X+x]) })
	block := max((p.r.full.X+size.X-1)/size.X, (p.r.full.Y+size.Y-1)/size.Y)
	for i, box := range p.Boxes {
		bounds := image.Rectangle{box.Min.Mul(block), box.Max.Mul(block)}.Intersect(image.Rectangle{Max: p.r.full})
		p.Boxes[i] = plane.Box{Rectangle: bounds, Area: min(box.Area*block*block, bounds.Dx()*bounds.Dy()), Score: math.Sqrt(box.Score)}
	}
}

// Mask is 1 in the foreground, and 0 elsewhere.
func (p *Parts) Mask() *features.Image { return p.image(p.mask) }

// Clean is the low-rank part.
func (p *Parts) Clean() *features.Image {
	clean := make([]float32, len(p.picture))
	kernel.AddScaled(clean, p.picture, -1, p.back(p.errors))
	return p.scaled(clean, p.r.least)
}

// Error is the size of the picture's difference from the low-rank part.
func (p *Parts) Error() *features.Image {
	sizes := make([]float32, len(p.picture))
	for j, e := range p.back(p.errors) {
		sizes[j] = float32(math.Abs(float64(e)))
	}
	return p.scaled(sizes, 0)
}

func (p *Parts) scaled(values []float32, black float32) *features.Image {
	if p.r.least < 0 || p.r.most > 1 {
		for j, v := range values {
			values[j] = (v - black) / (p.r.most - p.r.least)
		}
	}
	return p.image(values)
}

func (p *Parts) image(values []float32) *features.Image {
	img := &features.Image{Width: p.r.size.X, Height: p.r.size.Y, Planes: slices.Collect(slices.Chunk(values, len(p.mask)))}
	return img.Resize(p.r.full.X, p.r.full.Y)
}
