package features

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/memory"
	"github.com/lrrlab/lrrlab/internal/work"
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
	case p.filters != nil:
		return ask(p.filters[0].entry.Need, p.filters[0].Options)
	case p.extractor != nil:
		return ask(p.extractor.entry.Need, p.extractor.Options)
	}
	var most Need
	var whole bool
	for _, part := range p.parts {
		need := part.need()
		whole = whole || need.Width == 0 && need.Height == 0
		most = Need{max(most.Width, need.Width), max(most.Height, need.Height), most.Color || need.Color}
	}
	if whole {
		return Need{Color: most.Color}
	}
	return most
}

// columns returns what each extractor of the plan makes of a picture.
func (p *plan) columns(ctx context.Context, img *Image) (columns [][]float64, err error) {
	for _, filter := range p.filters {
		if img, err = filter.entry.Apply(ctx, img, filter.Options, filter.learned); err != nil {
			return nil, fmt.Errorf("%s: %w", filter.Name, err)
		}
	}
	for _, part := range p.parts {
		more, err := part.columns(ctx, img)
		if err != nil {
			return nil, err
		}
		columns = append(columns, more...)
	}
	if p.extractor == nil {
		return columns, nil
	}
	column, err := p.extractor.entry.Extract(ctx, img, p.extractor.Options)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", p.extractor.Name, err)
	case len(column) == 0:
		return nil, fmt.Errorf("%s gave no features", p.extractor.Name)
	}
	if i := slices.IndexFunc(column, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat64) }); i >= 0 {
		return nil, fmt.Errorf("%s gave %v as feature %d", p.extractor.Name, column[i], i+1)
	}
	return [][]float64{column}, nil
}

// collector gathers a matrix for each extractor from parallel workers.
type collector struct {
	*plan
	samples int

	allocate sync.Once
	first    string
	blocks   []*mat.Dense
	refusal  error
}

func (c *collector) add(ctx context.Context, sample int, name string, img *Image) error {
	columns, err := c.columns(ctx, img)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	c.allocate.Do(func() {
		c.first = name
		if c.refusal = c.checkMemory(columns); c.refusal != nil {
			return
		}
		for _, column := range columns {
			c.blocks = append(c.blocks, mat.NewDense(len(column), c.samples, nil))
		}
	})
	if c.refusal != nil {
		return c.refusal
	}
	for k, column := range columns {
		if rows, _ := c.blocks[k].Dims(); rows != len(column) {
			return fmt.Errorf("%s has %d features but %s has %d: the extractor must bring all pictures to one size",
				name, len(column), c.first, rows)
		}
		c.blocks[k].SetCol(sample, column)
	}
	return nil
}

func (c *collector) checkMemory(columns [][]float64) error {
	var features float64
	for _, column := range columns {
		features += float64(len(column))
	}
	// Several parts are copied once more, into one matrix.
	copies := float64(min(len(columns), 2))
	return memory.Check(8*copies*features*float64(c.samples),
		fmt.Sprintf("extracting %.0f features from each of %d pictures", features, c.samples), "choose a smaller size, or fewer pictures")
}

func (p *plan) read(ctx context.Context, set *Set) ([]*mat.Dense, error) {
	c := collector{plan: p, samples: len(set.Entries)}
	err := set.Each(ctx, p.need(), func(i int, img *Image) error { return c.add(ctx, i, set.Entries[i].Name, img) })
	if err != nil {
		return nil, err
	}
	if c.blocks == nil {
		return nil, errNoPictures
	}
	if kept := set.Readable(); len(kept) < c.samples {
		for k, block := range c.blocks {
			c.blocks[k] = keepColumns(block, kept)
		}
	}
	return c.blocks, nil
}

func (p *plan) readImages(ctx context.Context, images []*Image) ([]*mat.Dense, error) {
	if len(images) == 0 {
		return nil, errNoPictures
	}
	c := collector{plan: p, samples: len(images)}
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
