package features

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

var errNoPictures = errors.New("there are no pictures to extract features from")

// need is the most that any first step asks of a picture.
func (p *plan) need() Need {
	ask := func(need func(param.Values) Need, options param.Values) Need {
		if need == nil {
			return Need{Color: true}
		}
		return need(options)
	}
	switch {
	case p.filters != nil && p.filters[0].entry.keepsSize:
		rest := plan{filters: append([]step[Filter](nil), p.filters[1:]...), extractor: p.extractor, parts: p.parts}
		return rest.need().and(ask(p.filters[0].entry.Need, p.filters[0].Options))
	case p.filters != nil:
		return ask(p.filters[0].entry.Need, p.filters[0].Options)
	case p.extractor != nil:
		return ask(p.extractor.entry.Need, p.extractor.Options)
	}
	most := p.parts[0].need()
	for _, part := range p.parts[1:] {
		most = most.and(part.need())
	}
	return most
}

// feed takes a picture through the filters, and calls use with each extractor
// and the picture that reaches it.
func (p *plan) feed(ctx context.Context, img *Image, use func(*step[Extractor], *Image) error) (err error) {
	for _, filter := range p.filters {
		if img, err = filter.entry.Apply(ctx, img, filter.Options, filter.learned); err != nil {
			return fmt.Errorf("%s: %w", filter.Name, err)
		}
	}
	if p.extractor != nil {
		return use(p.extractor, img)
	}
	for _, part := range p.parts {
		if err := part.feed(ctx, img, use); err != nil {
			return err
		}
	}
	return nil
}

// collector gathers a matrix for each extractor from parallel workers.
type collector struct {
	*plan
	pictures int
	// cells is the grid of patches, or zero for a column per picture.
	cells image.Point

	allocate sync.Once
	first    string
	blocks   []*mat.Dense
	refusal  error
}

func (c *collector) perPicture() int { return max(1, c.cells.X*c.cells.Y) }

// extract returns what each extractor makes of a picture, with a row for each
// of the picture's columns.
func (c *collector) extract(ctx context.Context, img *Image) (outputs []*mat.Dense, err error) {
	err = c.feed(ctx, img, func(e *step[Extractor], img *Image) (err error) {
		var values []float64
		if c.cells == (image.Point{}) {
			values, err = e.entry.Extract(ctx, img, e.Options)
		} else {
			values, err = e.entry.grid(ctx, img, c.cells, e.Options)
		}
		length := len(values) / c.perPicture()
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", e.Name, err)
		case len(values) == 0:
			return fmt.Errorf("%s gave no features", e.Name)
		case len(values)%c.perPicture() != 0:
			return fmt.Errorf("%s gave %d features for %d patches", e.Name, len(values), c.perPicture())
		}
		if i := slices.IndexFunc(values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); i >= 0 {
			return fmt.Errorf("%s gave %v as feature %d", e.Name, values[i], i%length+1)
		}
		outputs = append(outputs, mat.NewDense(c.perPicture(), length, values))
		return nil
	})
	return outputs, err
}

func (c *collector) add(ctx context.Context, picture int, name string, img *Image) error {
	outputs, err := c.extract(ctx, img)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	c.allocate.Do(func() {
		c.first = name
		if c.refusal = c.checkMemory(ctx, outputs); c.refusal != nil {
			return
		}
		for _, output := range outputs {
			c.blocks = append(c.blocks, mat.NewDense(output.RawMatrix().Cols, c.pictures*c.perPicture(), nil))
		}
	})
	if c.refusal != nil {
		return c.refusal
	}
	for k, output := range outputs {
		block, transposed := linalg.View(c.blocks[k]), linalg.View(output).T()
		if block.Rows != transposed.Rows {
			return fmt.Errorf("%s has %d features but %s has %d: the extractor must bring all pictures to one size",
				name, transposed.Rows, c.first, block.Rows)
		}
		kernel.Copy(block.Slice(0, block.Rows, picture*transposed.Cols, (picture+1)*transposed.Cols), transposed)
	}
	return nil
}

func (c *collector) checkMemory(ctx context.Context, outputs []*mat.Dense) error {
	var features float64
	for _, output := range outputs {
		features += float64(len(output.RawMatrix().Data))
	}
	// Several parts are copied once more, into one matrix.
	copies := float64(min(len(outputs), 2))
	if c.transforms == nil { // a transform may leave far fewer features
		copies = max(copies, memory.Copies(ctx))
	}
	return memory.Check(8*copies*features*float64(c.pictures),
		fmt.Sprintf("working on %.0f features from each of %d pictures", features, c.pictures), "choose a smaller size, or fewer pictures")
}

func (p *plan) read(ctx context.Context, set *Set) ([]*mat.Dense, error) {
	c := collector{plan: p, pictures: len(set.Entries)}
	err := set.Each(ctx, p.need(), func(i int, img *Image) error { return c.add(ctx, i, set.Entries[i].Name, img) })
	if err != nil {
		return nil, err
	}
	if c.blocks == nil {
		return nil, errNoPictures
	}
	if kept := set.Readable(); len(kept) < c.pictures {
		for k, block := range c.blocks {
			c.blocks[k] = keepColumns(block, kept)
		}
	}
	return c.blocks, nil
}

func (p *plan) readImages(ctx context.Context, images []*Image, cells image.Point) ([]*mat.Dense, error) {
	if len(images) == 0 {
		return nil, errNoPictures
	}
	c := collector{plan: p, pictures: len(images), cells: cells}
	err := work.Each(ctx, len(images), func(i int) error { return c.add(ctx, i, fmt.Sprint("picture ", i+1), images[i]) })
	return c.blocks, err
}

// keepColumns closes up x in its own storage.
func keepColumns(x *mat.Dense, ascending []int) *mat.Dense {
	rows, _ := x.Dims()
	data := x.RawMatrix().Data[:0]
	for i := range rows {
		row := x.RawRowView(i)
		for _, j := range ascending {
			data = append(data, row[j])
		}
	}
	return mat.NewDense(rows, len(ascending), data)
}
