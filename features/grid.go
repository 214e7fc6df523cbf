package features

import (
	"context"
	"fmt"
	"image"
	"math"

	"github.com/lrrlab/lrrlab/param"
)

const mostCells = 1 << 20

// ExtractGrid is ExtractImages with a column for each patch. Every picture is
// cut into cells.X × cells.Y equal patches, whatever its shape. The columns
// follow picture by picture in reading order, and the chain learns from all.
func (c Catalog) ExtractGrid(ctx context.Context, chain Chain, cells image.Point, images ...*Image) (*Extraction, error) {
	if cells.X < 1 || cells.Y < 1 || cells.X > mostCells/cells.Y {
		return nil, param.Usagef("a grid has from 1 to %d patches, not %d × %d", mostCells, cells.X, cells.Y)
	}
	return c.extractImages(ctx, chain, cells, images)
}

// ResolveGrid returns a chain with the options that ExtractGrid gives it before
// it sees any picture.
func (c Catalog) ResolveGrid(ctx context.Context, chain Chain) (Chain, error) {
	plan, err := c.prepare(ctx, chain, image.Pt(1, 1))
	if err == nil {
		chain.Text = plan.String()
	}
	return chain, err
}

// Cells returns the grid of about count patches that are nearly square.
func (img *Image) Cells(count int) image.Point {
	along := func(side, other int) int {
		return min(max(int(math.Round(math.Sqrt(float64(count)*float64(side)/float64(other)))), 1), count)
	}
	return image.Pt(along(img.Width, img.Height), along(img.Height, img.Width))
}

// GridNeed asks for a picture that has 16 pixels or more a side for each of
// count patches, if its file has.
func GridNeed(count int) Need {
	side := int(6 * math.Sqrt(float64(count)))
	return Need{Width: side, Height: side, Color: true}
}

// grid returns the columns of a picture's patches, joined. An extractor that
// has no Grid gets each patch as a picture.
func (e Extractor) grid(ctx context.Context, img *Image, cells image.Point, p param.Values) (columns []float64, err error) {
	if e.Grid != nil {
		return e.Grid(ctx, img, cells, p)
	}
	// Whole pixels to a patch make all patches one size.
	size := image.Pt((img.Width+cells.X-1)/cells.X, (img.Height+cells.Y-1)/cells.Y)
	img = img.Resize(size.X*cells.X, size.Y*cells.Y)
	for i := range cells.X * cells.Y {
		corner := image.Pt(i%cells.X*size.X, i/cells.X*size.Y)
		column, err := e.Extract(ctx, img.Crop(image.Rectangle{corner, corner.Add(size)}), p)
		if err == nil {
			err = ctx.Err()
		}
		if err == nil && i == 0 {
			columns, err = newColumn(len(column) * cells.X * cells.Y)
		}
		if err != nil {
			return nil, err
		}
		if len(column)*cells.X*cells.Y != len(columns) {
			return nil, fmt.Errorf("patch %d has another number of features than the first", i+1)
		}
		copy(columns[i*len(column):], column)
	}
	return columns, nil
}
