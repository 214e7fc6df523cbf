package vit

import (
	"math"
	"sync/atomic"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// positions holds the patches' position embeddings, a row each.
type positions struct {
	trained matrix
	side    int
	// antialias is set for networks with registers, as in transformers.
	antialias bool
	latest    atomic.Pointer[resizedPositions]
}

type resizedPositions struct {
	matrix
	across, down int
}

// resized returns the embeddings of a grid of patches of another size.
func (p *positions) resized(across, down int) matrix {
	if latest := p.latest.Load(); latest != nil && latest.across == across && latest.down == down {
		return latest.matrix
	}
	width := p.trained.Cols
	rows, horizontal := kernel.Product(p.bicubic(down), rowsOf(p.trained.Data, p.side*width)), p.bicubic(across)
	grid := kernel.NewMatrix[float32](across*down, width)
	for y := range down {
		kernel.Gemm(grid.Slice(y*across, (y+1)*across, 0, width), 1, horizontal, rowsOf(rows.Row(y), width), 0)
	}
	p.latest.Store(&resizedPositions{grid, across, down})
	return grid
}

// bicubic returns the weights that each of count places gives to the trained
// ones along an axis, as torch.nn.functional.interpolate does. That is Keys's
// kernel with a = −¾ and repeated edges, or with antialiasing a = −½, widened
// when shrinking and cut at the edges.
func (p *positions) bicubic(count int) matrix {
	step, a, widening := float64(p.side)/float64(count), -0.75, 1.0
	if p.antialias {
		a, widening = -0.5, max(step, 1)
	}
	weights := kernel.NewMatrix[float32](count, p.side)
	for i := range count {
		row, centre, total := weights.Row(i), (float64(i)+0.5)*step-0.5, 0.0
		for j := int(math.Ceil(centre - 2*widening)); float64(j) < centre+2*widening; j++ {
			nearest := min(max(j, 0), p.side-1)
			if p.antialias && nearest != j {
				continue
			}
			d := math.Abs(float64(j)-centre) / widening
			weight := a * (((d-5)*d+8)*d - 4)
			if d < 1 {
				weight = ((a+2)*d-(a+3))*d*d + 1
			}
			row[nearest] += float32(weight)
			total += weight
		}
		kernel.Scale(row, float32(1/total), row)
	}
	return weights
}
