// Package nearest finds nearest neighbours and k-means among the rows of float32
// matrices. No result depends on the number of threads.
//
// Points are ranked by their products, so centre those that lie far from the origin.
package nearest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Points holds a point a row.
type Points = kernel.Matrix[float32]

// Neighbour is a row of the points that were searched.
type Neighbour struct {
	Index int32
	// Square is the squared Euclidean distance: 0 for a copy, and 2 − 2 cos for unit points.
	Square float32
}

// Search says what to find.
type Search struct {
	// Count is the number of neighbours of each query.
	Count int
	// Unsigned makes a point and its negative the same. Points must then have length 1 or 0.
	Unsigned bool
	// Compared is about the most points that a query is compared with; by default
	// [ExactLimit]. The search is exact unless queries and points both number more.
	Compared int
}

// ExactLimit is the default of [Search.Compared].
const ExactLimit = 16384

// Among returns each point's nearest among the others, nearest first.
func (s Search) Among(ctx context.Context, points Points) ([][]Neighbour, error) {
	lists, err := s.find(ctx, points, points, true)
	if err != nil || points.Rows <= s.compared() {
		return lists, err
	}
	// An approximate search may find a pair from one end only.
	for i, list := range lists {
		for _, found := range list {
			other, back := lists[found.Index], Neighbour{int32(i), found.Square}
			if len(other) == cap(other) && byDistance(back, other[len(other)-1]) >= 0 {
				continue
			}
			if at, known := slices.BinarySearchFunc(other, back, byDistance); !known {
				lists[found.Index] = slices.Insert(other[:min(len(other), cap(other)-1)], at, back)
			}
		}
	}
	return lists, nil
}

// To returns each query's nearest points, nearest first.
func (s Search) To(ctx context.Context, queries, points Points) ([][]Neighbour, error) {
	return s.find(ctx, queries, points, false)
}

func (s Search) compared() int { return cmp.Or(s.Compared, ExactLimit) }

func byDistance(a, b Neighbour) int {
	return cmp.Or(cmp.Compare(a.Square, b.Square), cmp.Compare(a.Index, b.Index))
}

const (
	// cellSize is the least mean size of a cell. Twice that is the most points in one product.
	cellSize = 256
	// batchSize bounds the queries whose cells are listed at one time.
	batchSize = 1 << 17
)

// find compares each query with the points of its nearest cells, as an inverted
// file does (Sivic and Zisserman 2003). Every point lies in a cell, so none is hidden.
func (s Search) find(ctx context.Context, queries, points Points, skipSelf bool) ([][]Neighbour, error) {
	count := min(s.Count, points.Rows)
	f := finder{s, queries, points, skipSelf, make([][]Neighbour, queries.Rows)}
	all := make([]Neighbour, count*queries.Rows)
	for i := range f.lists {
		f.lists[i] = all[i*count : i*count : (i+1)*count]
	}
	if count == 0 {
		return f.lists, nil
	}
	var err error
	if min(queries.Rows, points.Rows) <= s.compared() {
		err = f.compare(ctx, linalg.Span(0, queries.Rows), linalg.Span(0, points.Rows))
	} else {
		err = f.compareInCells(ctx)
	}
	f.measure()
	return f.lists, err
}

// finder fills lists. Until they are measured, a Square only ranks its neighbour.
type finder struct {
	Search
	queries, points Points
	skipSelf        bool
	lists           [][]Neighbour
}

func (f finder) compareInCells(ctx context.Context) error {
	// With cells of one size, choosing among them would take quadratic time.
	size := max(cellSize, int(math.Sqrt(float64(f.points.Rows))/2))
	cells, centres, err := Cells(ctx, f.points, size, f.Unsigned)
	if err != nil {
		return err
	}
	probe, visitors := Search{Count: max(1, f.compared()/size), Unsigned: f.Unsigned}, make([][]int, len(cells))
	for first := 0; first < f.queries.Rows; first += batchSize {
		probed, err := probe.To(ctx, f.queries.Slice(first, min(first+batchSize, f.queries.Rows), 0, f.queries.Cols), centres)
		if err != nil {
			return err
		}
		for i, list := range probed {
			for _, cell := range list {
				visitors[cell.Index] = append(visitors[cell.Index], first+i)
			}
		}
		for c, members := range cells {
			// Only copies make a cell this large, and they come last in it.
			if err := f.compare(ctx, visitors[c], members[:min(len(members), f.compared())]); err != nil {
				return err
			}
			visitors[c] = visitors[c][:0]
		}
	}
	return nil
}

type block struct{ queries, products Points }

var blocks = sync.Pool{New: func() any { return new(block) }}

// compare offers the listed points to the listed queries.
func (f finder) compare(ctx context.Context, queries, members []int) error {
	const blockRows = 16 * kernel.TileRows
	var (
		chosen Points
		packed kernel.Packed[float32]
	)
	for members := range slices.Chunk(members, 2*cellSize) {
		if err := ctx.Err(); err != nil {
			return err
		}
		packed.Pack(gather(&chosen, f.points, members).T())
		halves := make([]float32, len(members))
		for j := range halves {
			halves[j] = float32(kernel.Dot(chosen.Row(j), chosen.Row(j)) / 2)
		}
		work.Chunks(len(queries), blockRows, func(from, to int) {
			b := blocks.Get().(*block)
			defer blocks.Put(b)
			kernel.MultiplyPacked(b.products.Resize(to-from, len(members)), gather(&b.queries, f.queries, queries[from:to]), &packed, false)
			for k, query := range queries[from:to] {
				closeness := b.products.Row(k)
				if f.Unsigned {
					kernel.Multiply(closeness, closeness, closeness)
				} else {
					kernel.AddScaled(closeness, closeness, -1, halves)
				}
				f.offer(query, members, closeness)
			}
		})
	}
	return nil
}

// offer keeps those of members that are closer to the query than its list's last.
func (f finder) offer(query int, members []int, closeness []float32) {
	list := f.lists[query]
	for j := 0; ; j++ {
		if len(list) == cap(list) {
			j += firstAbove(closeness[j:], -list[len(list)-1].Square)
		}
		if j == len(closeness) {
			f.lists[query] = list
			return
		}
		if f.skipSelf && members[j] == query {
			continue
		}
		list = list[:min(len(list)+1, cap(list))]
		at := len(list) - 1
		for ; at > 0 && list[at-1].Square > -closeness[j]; at-- {
			list[at] = list[at-1]
		}
		list[at] = Neighbour{int32(members[j]), -closeness[j]}
	}
}

// firstAbove returns the place of the first value above floor, or the number of values.
func firstAbove(values []float32, floor float32) int {
	for j, v := range values {
		if v > floor {
			return j
		}
	}
	return len(values)
}

// measure takes the distances from differences, which lose no digits for close points.
func (f finder) measure() {
	work.Chunks(len(f.lists), 1024, func(from, to int) {
		difference := make([]float32, f.points.Cols)
		for i, list := range f.lists[from:to] {
			query := f.queries.Row(from + i)
			for k, found := range list {
				point := f.points.Row(int(found.Index))
				kernel.AddScaled(difference, query, -side(query, point, f.Unsigned), point)
				list[k].Square = float32(kernel.Dot(difference, difference))
			}
			slices.SortFunc(list, byDistance)
		}
	})
}

// side returns the sign with which b is nearer to a: 1 unless points are unsigned.
func side(a, b []float32, unsigned bool) float32 {
	if unsigned && kernel.Dot(a, b) < 0 {
		return -1
	}
	return 1
}

// Directions returns the rows of a, which may be a transposed view, at unit length.
// Rows of zeros stay so.
func Directions(a kernel.Matrix[float64]) Points {
	points := kernel.NewMatrix[float32](a.Rows, a.Cols)
	work.Chunks(a.Rows, 64, func(from, to int) {
		kernel.Clone[float64](a.Slice(from, to, 0, a.Cols)).EachRow(func(i int, row []float64) {
			kernel.Scale(row, 1/max(linalg.Norm(row), 1e-300), row)
			kernel.Convert(points.Row(from+i), row)
		})
	})
	return points
}

// Select copies the listed points.
func Select(points Points, rows []int) Points { return gather(new(Points), points, rows) }

func gather(dst *Points, points Points, rows []int) Points {
	dst.Resize(len(rows), points.Cols)
	for k, i := range rows {
		copy(dst.Row(k), points.Row(i))
	}
	return *dst
}
