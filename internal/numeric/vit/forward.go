package vit

import (
	"context"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Picture is the network's input.
type Picture struct {
	// Across and Down count patches, each of Config.Patch pixels a side.
	Across, Down int
	// Planes are red, green and blue, row by row, from 0 to 1.
	Planes [][]float32
}

// Class returns the class token after the given number of layers and the last
// layer norm.
func (n *Network) Class(ctx context.Context, picture Picture, layers int) ([]float32, error) {
	return n.forward(ctx, picture, layers, 0, 1)
}

// Patches is Class for the patch tokens, which it joins in reading order.
func (n *Network) Patches(ctx context.Context, picture Picture, layers int) ([]float32, error) {
	return n.forward(ctx, picture, layers, n.prefix.Rows, n.prefix.Rows+picture.Across*picture.Down)
}

const (
	// blockRows tokens share one reading of a layer's weights from memory.
	blockRows = 44 * kernel.TileRows
	// scoreRows tokens have their attention scores in cache at a time.
	scoreRows = 8 * kernel.TileRows
	// memoryBudget bounds the bytes of all passes together, on any number of cores.
	memoryBudget = 256 << 20
)

// pass is the state of one picture in the network.
type pass struct {
	*Network
	// x and keyValues have a row for each token, and rows of zeros that fill the
	// product's last tile.
	x, keyValues matrix
	tokens       int
	keys, values []packed // of each head
}

// block is the working memory for some of the tokens.
type block struct{ input, queries, scores, hidden matrix }

var (
	passes pool[pass]
	blocks pool[block]
	budget = semaphore.NewWeighted(memoryBudget)
)

// pool holds no more items than have been in use at once. A sync.Pool would
// keep one for each core, beyond the budget.
type pool[T any] struct {
	mu   sync.Mutex
	idle []*T
}

func (p *pool[T]) get() *T {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return new(T)
	}
	item := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return item
}

func (p *pool[T]) put(item *T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, item)
}

// forward returns the tokens [from, to).
func (n *Network) forward(ctx context.Context, picture Picture, layers, from, to int) ([]float32, error) {
	tokens := n.prefix.Rows + picture.Across*picture.Down
	// A pass holds five vectors a token, and its block about nine.
	bytes := min(memoryBudget, 4*int64(n.Width)*int64(5*tokens+9*min(tokens, blockRows)))
	if err := budget.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	defer budget.Release(bytes)
	p := passes.get()
	defer passes.put(p)
	p.Network, p.tokens = n, tokens
	p.keys, p.values = slices.Grow(p.keys[:0], n.Heads)[:n.Heads], slices.Grow(p.values[:0], n.Heads)[:n.Heads]
	p.x.Resize(wholeTiles(p.tokens), n.Width)
	p.keyValues.Resize(p.x.Rows, 2*n.Width)
	if err := p.embed(ctx, picture); err != nil {
		return nil, err
	}
	for i := range layers {
		wanted := p.tokens
		if i == layers-1 { // The other tokens are needed only as keys and values.
			wanted = to
		}
		if err := p.run(ctx, &n.layers[i], wanted); err != nil {
			return nil, err
		}
	}
	out := kernel.NewMatrix[float32](to-from, n.Width)
	p.normalize(out, p.x.Slice(from, to, 0, n.Width))
	for row := range slices.Chunk(out.Data, n.Width) {
		kernel.Multiply(row, row, n.scale)
		kernel.AddScaled(row, row, 1, n.shift)
	}
	return out.Data, nil
}

func wholeTiles(rows int) int {
	return (rows + kernel.TileRows - 1) / kernel.TileRows * kernel.TileRows
}

// inBlocks cuts the first rows into equal blocks, and runs do on each.
func inBlocks(ctx context.Context, rows int, do func(b *block, top, bottom int)) error {
	count := (rows + blockRows - 1) / blockRows
	size := wholeTiles((rows + count - 1) / count)
	return work.Each(ctx, (rows+size-1)/size, func(i int) error {
		b := blocks.get()
		defer blocks.put(b)
		do(b, i*size, min(rows, (i+1)*size))
		return nil
	})
}

// withOnes resizes m to hold the input of a linear map, and returns the whole
// and the part before its last column of ones.
func withOnes(m *matrix, rows, width int) (whole, inputs matrix) {
	const line = 16 // Each row starts a new cache line.
	whole = m.Resize(rows, (width+line)/line*line).Slice(0, rows, 0, width+1)
	for i := range rows {
		whole.Row(i)[width] = 1
	}
	return whole, whole.Slice(0, rows, 0, width)
}

// embed makes the first tokens of a picture.
func (p *pass) embed(ctx context.Context, picture Picture) error {
	copy(p.x.Data, p.prefix.Data)
	clear(p.x.Data[p.tokens*p.Width:])
	patches, side := p.x.Slice(p.prefix.Rows, p.tokens, 0, p.Width), p.Patch
	copy(patches.Data, p.positions.resized(picture.Across, picture.Down).Data)
	return inBlocks(ctx, patches.Rows, func(b *block, top, bottom int) {
		whole, pixels := withOnes(&b.hidden, bottom-top, p.Channels*side*side)
		for i := top; i < bottom; i++ {
			row := pixels.Row(i - top)[:0]
			for c, plane := range picture.Planes {
				mean, gain := p.Mean[c], 1/p.Deviation[c]
				for y := range side {
					for _, v := range plane[((i/picture.Across*side+y)*picture.Across+i%picture.Across)*side:][:side] {
						row = append(row, (v-mean)*gain)
					}
				}
			}
		}
		p.embedding.Apply(patches.Slice(top, bottom, 0, p.Width), whole, true)
	})
}

// run takes the first wanted tokens through a layer.
func (p *pass) run(ctx context.Context, l *layer, wanted int) error {
	err := inBlocks(ctx, p.x.Rows, func(b *block, top, bottom int) {
		input := p.normalized(b, p.x.Slice(top, bottom, 0, p.Width))
		l.keyValue.Apply(p.keyValues.Slice(top, bottom, 0, 2*p.Width), input, false)
	})
	if err != nil {
		return err
	}
	size := p.Width / p.Heads
	for h := range p.Heads {
		p.keys[h].Pack(p.keyValues.Slice(0, p.tokens, h*size, (h+1)*size).T())
		p.values[h].Pack(p.keyValues.Slice(0, p.tokens, p.Width+h*size, p.Width+(h+1)*size))
	}
	return inBlocks(ctx, wholeTiles(wanted), func(b *block, top, bottom int) {
		x := p.x.Slice(top, bottom, 0, p.Width)
		p.attend(b, l, x)
		p.feedForward(b, l, x)
	})
}

// normalize sets each row of dst to that of x with mean 0 and variance 1.
func (p *pass) normalize(dst, x matrix) {
	for i := range x.Rows {
		row := dst.Row(i)
		kernel.AddScaled(row, x.Row(i), -float32(kernel.Dot(x.Row(i), ones))/float32(p.Width), ones)
		kernel.Scale(row, float32(1/math.Sqrt(kernel.Dot(row, row)/float64(p.Width)+p.Epsilon)), row)
	}
}

var ones = slices.Repeat([]float32{1}, largestSize)

// normalized returns x after a layer norm, as the input of a linear map.
func (p *pass) normalized(b *block, x matrix) matrix {
	whole, inputs := withOnes(&b.input, x.Rows, p.Width)
	p.normalize(inputs, x)
	return whole
}

// attend adds the output of multi-head attention to x.
func (p *pass) attend(b *block, l *layer, x matrix) {
	queries, size := b.queries.Resize(x.Rows, p.Width), p.Width/p.Heads
	l.query.Apply(queries, p.normalized(b, x), false)
	whole, mixed := withOnes(&b.input, x.Rows, p.Width)
	var totals [scoreRows]float64
	for h := range p.Heads {
		for top := 0; top < x.Rows; top += scoreRows {
			bottom := min(x.Rows, top+scoreRows)
			scores, head := b.scores.Resize(bottom-top, p.tokens), mixed.Slice(top, bottom, h*size, (h+1)*size)
			kernel.MultiplyPacked(scores, queries.Slice(top, bottom, h*size, (h+1)*size), &p.keys[h], false)
			for i := range scores.Rows {
				totals[i] = kernel.SoftmaxTerms(scores.Row(i))
			}
			kernel.MultiplyPacked(head, scores, &p.values[h], false)
			for i := range head.Rows {
				kernel.Scale(head.Row(i), float32(1/totals[i]), head.Row(i))
			}
		}
	}
	l.output.Apply(x, whole, true)
}

// feedForward adds the output of the two-layer perceptron to x.
func (p *pass) feedForward(b *block, l *layer, x matrix) {
	whole, hidden := withOnes(&b.hidden, x.Rows, l.expand.Cols())
	l.expand.Apply(hidden, p.normalized(b, x), false)
	for i := range x.Rows {
		if p.SwiGLU {
			swiGLU(hidden.Row(i))
		} else {
			kernel.GELU(hidden.Row(i))
		}
	}
	if p.SwiGLU {
		whole = whole.Slice(0, x.Rows, hidden.Cols/2, whole.Cols)
	}
	l.contract.Apply(x, whole, true)
}

// swiGLU multiplies the second half of a row by the SiLU of the first.
func swiGLU(row []float32) {
	gates, values := row[:len(row)/2], row[len(row)/2:]
	for i, gate := range gates {
		values[i] *= gate / (1 + float32(math.Exp(float64(-gate))))
	}
}
