package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

// Chain says how samples become features. It is plain data, so it can be saved
// and applied to new samples later.
//
// In Text, "|" feeds a step into the next and "+" stacks extractors, each
// scaled to the same average length and then by its weight:
//
//	illumination | pixels:size=32 + 0.5*hog | unit | pca:dims=100
//
// Parentheses give a part steps of its own: "(pixels | center) + hog". Pictures
// go through "pixels" if no extractor is named.
type Chain struct {
	Text string `json:"text"`
	// Filters has an item for each filter that learns, and Learned one for each
	// transform and weighted part, in the order run. While either is nil, those
	// steps learn from the samples that the chain is given.
	Filters []Arrays  `json:"filters,omitempty"`
	Learned []Learned `json:"learned,omitempty"`
}

// Extraction is the result of running a chain.
type Extraction struct {
	// X is d × n, with one sample a column.
	X *mat.Dense
	// Kept gives each column's index in the set's Entries. It is nil for a matrix.
	Kept []int
	// Chain spells out every option and holds what was learned. It maps new
	// samples into the same space.
	Chain Chain
	// Shape is the width and height of a column that is a picture, or zero.
	Shape image.Point
}

// Extract runs a chain on the readable pictures of a set.
func (c Catalog) Extract(ctx context.Context, chain Chain, set *Set) (*Extraction, error) {
	plan, err := c.prepare(ctx, chain, image.Point{})
	if err != nil {
		return nil, err
	}
	if err := plan.trainFilters(ctx, &chain, func() ([]*Image, error) { return trainingPictures(ctx, set, plan.trainingNeed()) }); err != nil {
		return nil, err
	}
	err = plan.survey(ctx, len(set.Entries), func(i int) *Image {
		img, _ := set.Image(ctx, i, plan.need()) // Reading the whole set reports the cause.
		return img
	})
	if err != nil {
		return nil, err
	}
	blocks, err := plan.read(ctx, set)
	if err != nil {
		return nil, err
	}
	return plan.finish(ctx, chain, blocks, set.Readable())
}

// ExtractImages is Extract for pictures that are already in memory.
func (c Catalog) ExtractImages(ctx context.Context, chain Chain, images ...*Image) (*Extraction, error) {
	return c.extractImages(ctx, chain, image.Point{}, images)
}

// extractImages gives a column for each cell, or with no cells for each picture.
func (c Catalog) extractImages(ctx context.Context, chain Chain, cells image.Point, images []*Image) (*Extraction, error) {
	plan, err := c.prepare(ctx, chain, cells)
	if err != nil {
		return nil, err
	}
	if err := plan.trainFilters(ctx, &chain, func() ([]*Image, error) { return images, nil }); err != nil {
		return nil, err
	}
	if err := plan.survey(ctx, len(images), func(i int) *Image { return images[i] }); err != nil {
		return nil, err
	}
	blocks, err := plan.readImages(ctx, images, cells)
	if err != nil {
		return nil, err
	}
	return plan.finish(ctx, chain, blocks, nil)
}

// prepare parses a chain for pictures, and prepares its extractors.
func (c Catalog) prepare(ctx context.Context, chain Chain, cells image.Point) (*plan, error) {
	plan, err := c.parse(chain.Text, true)
	if err != nil {
		return nil, err
	}
	for _, e := range plan.extractors() {
		if e.entry.Prepare == nil {
			continue
		}
		if err := e.entry.Prepare(ctx, e.Options, cells != image.Point{}); err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return plan, nil
}

// Transform runs a chain of transforms on x, which it leaves as it is.
func (c Catalog) Transform(ctx context.Context, chain Chain, x *mat.Dense) (*Extraction, error) {
	plan, err := c.parse(chain.Text, false)
	switch {
	case err != nil:
		return nil, err
	case x == nil || x.IsEmpty():
		return nil, errors.New("the matrix is empty")
	case plan.transforms == nil:
	case !linalg.IsFinite(x):
		return nil, errors.New("the matrix holds NaN or Inf: fill in or remove those values")
	default:
		x = mat.DenseCopyOf(x)
	}
	return plan.finish(ctx, chain, []*mat.Dense{x}, nil)
}

func (p *plan) finish(ctx context.Context, chain Chain, blocks []*mat.Dense, kept []int) (*Extraction, error) {
	run := transformer{blocks: blocks, learning: chain.Learned == nil, learned: chain.Learned}
	x, err := run.plan(ctx, p)
	if err != nil {
		return nil, err
	}
	if run.used != len(run.learned) {
		return nil, errLearned
	}
	chain.Text, chain.Learned = p.String(), run.learned
	return &Extraction{X: x, Kept: kept, Chain: chain, Shape: p.shape()}, nil
}

// Steps lists the names of a chain's steps.
func (c Catalog) Steps(chain Chain) ([]string, error) {
	plan, err := c.parse(chain.Text, true)
	if err != nil {
		return nil, err
	}
	return plan.names(), nil
}

var errLearned = errors.New("what the chain learned does not match its steps: make it again from the data")

// transformer takes the extractors' blocks through the rest of a plan.
type transformer struct {
	blocks   []*mat.Dense
	learning bool
	learned  []Learned
	used     int
}

func (t *transformer) plan(ctx context.Context, p *plan) (x *mat.Dense, err error) {
	if p.parts == nil {
		x, t.blocks = t.blocks[0], t.blocks[1:]
	} else if x, err = t.stack(ctx, p.parts); err != nil {
		return nil, err
	}
	for _, next := range p.transforms {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if x, err = t.apply(ctx, next, x); err != nil {
			return nil, fmt.Errorf("%s: %w", next.Name, err)
		}
	}
	return x, nil
}

func (t *transformer) stack(ctx context.Context, parts []part) (*mat.Dense, error) {
	var blocks []*mat.Dense
	var rows, samples int
	for _, part := range parts {
		x, err := t.plan(ctx, part.plan)
		if err != nil {
			return nil, err
		}
		if x, err = t.apply(ctx, step[Transform]{entry: balance(part.weight)}, x); err != nil {
			return nil, fmt.Errorf("%s: %w", part, err)
		}
		blocks, rows, samples = append(blocks, x), rows+x.RawMatrix().Rows, x.RawMatrix().Cols
	}
	data := make([]float64, 0, rows*samples)
	for _, x := range blocks {
		for i := range x.RawMatrix().Rows {
			data = append(data, x.RawRowView(i)...)
		}
	}
	return mat.NewDense(rows, samples, data), nil
}

func (t *transformer) apply(ctx context.Context, s step[Transform], x *mat.Dense) (_ *mat.Dense, err error) {
	features, samples := x.Dims()
	if t.learning {
		learned := Learned{Inputs: features}
		if s.entry.Learn != nil {
			if learned.Arrays, err = s.entry.Learn(ctx, x, s.Options); err != nil {
				return nil, err
			}
		}
		t.learned = append(t.learned, learned)
	}
	if t.used == len(t.learned) {
		return nil, errLearned
	}
	learned := t.learned[t.used]
	t.used++
	if learned.Inputs != features {
		return nil, fmt.Errorf("these samples have %d features, but those that it was learned from have %d: give it the same kind of data", features, learned.Inputs)
	}
	if x, err = s.entry.Apply(ctx, x, s.Options, learned.Arrays); err != nil {
		return nil, err
	}
	if x == nil || x.RawMatrix().Cols != samples || !linalg.IsFinite(x) {
		return nil, fmt.Errorf("the result is not a column of finite numbers for each of the %d samples", samples)
	}
	return x, nil
}

// balance scales a part so that the root mean square of its columns' lengths is
// its weight. One factor for all samples keeps their subspaces as they are.
func balance(weight float64) Transform {
	return Transform{
		Learn: func(_ context.Context, x *mat.Dense, _ param.Values) (Arrays, error) {
			length := floats.Norm(linalg.RowNorms(x), 2) / math.Sqrt(float64(x.RawMatrix().Cols))
			return Arrays{"length": {cmp.Or(length, 1)}}, nil
		},
		Apply: func(_ context.Context, x *mat.Dense, _ param.Values, learned Arrays) (*mat.Dense, error) {
			if len(learned["length"]) != 1 {
				return nil, errLearned
			}
			x.Scale(weight/learned["length"][0], x)
			return x, nil
		},
	}
}
