package hierarchy

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// link is a pair of samples, or of the groups that they stand for.
type link struct {
	a, b     int32
	distance float32
}

func byDistance(a, b link) int { return cmp.Compare(a.distance, b.distance) }

// links is a heap with the shortest first.
type links []link

func (l links) Len() int           { return len(l) }
func (l links) Less(i, j int) bool { return l[i].distance < l[j].distance }
func (l links) Swap(i, j int)      { l[i], l[j] = l[j], l[i] }
func (l *links) Push(any)          { panic("links only shrink") }
func (l *links) Pop() any          { *l = (*l)[:len(*l)-1]; return nil }

// forest holds disjoint sets: each item's parent, or itself.
type forest []int32

func (f forest) root(i int32) int32 {
	for f[i] != i {
		f[i] = f[f[i]]
		i = f[i]
	}
	return i
}

// A clump is a row that holds the mean of a group's points, and then the root of their
// variance. [between] two clumps is the mean squared distance of their points.
func between(a, b, scratch []float32) float32 {
	d := len(a) - 1
	kernel.AddScaled(scratch[:d], a, -1, b)
	return float32(kernel.Dot(scratch[:d], scratch[:d])) + a[d]*a[d] + b[d]*b[d]
}

// absorb makes the clump a that of both groups, of which b holds the given share.
func absorb(a, b, scratch []float32, share float32) {
	d := len(a) - 1
	apart := between(a, b, scratch) - a[d]*a[d] - b[d]*b[d]
	a[d] = float32(math.Sqrt(float64(max(0, (1-share)*a[d]*a[d]+share*b[d]*b[d]+share*(1-share)*apart))))
	kernel.AddScaled(a[:d], a, -share, scratch)
}

// linkage merges groups by average linkage (Sokal and Michener 1958).
type linkage struct {
	clumps nearest.Points
	sets   forest
	sizes  []int32
	// heights holds the distance at which each group last merged.
	heights []float32
	// origins counts each group's samples by their origin. Two of one origin are
	// taken to be farther apart, by penalty.
	origins []map[int]int32
	penalty float32
	scratch []float32
	merges  []link
}

// link merges the points, which are clumps, until one group is left. It returns the
// merges by their height, and the points' neighbours. Only neighbours merge, and
// they are sought again whenever a quarter of the groups are left.
func (l *linkage) link(ctx context.Context, points nearest.Points) (merges []link, neighbours [][]nearest.Neighbour, err error) {
	n := points.Rows
	l.clumps, l.sets, l.sizes = kernel.Clone[float32](points), identity(n), slices.Repeat([]int32{1}, n)
	l.heights, l.scratch = make([]float32, n), make([]float32, points.Cols)
	neighbours = make([][]nearest.Neighbour, n)
	for left := linalg.Span(0, n); len(left) > 1; {
		lists, err := nearest.Search{Count: 10}.Among(ctx, points)
		if err != nil {
			return nil, nil, err
		}
		if len(left) == n {
			neighbours = lists
		}
		queue := make(links, 0, len(lists)*len(lists[0]))
		for a, list := range lists {
			for _, b := range list {
				// A pair that is listed from both ends is taken once.
				if a < int(b.Index) || !slices.ContainsFunc(lists[b.Index], func(back nearest.Neighbour) bool { return int(back.Index) == a }) {
					queue = append(queue, link{int32(left[a]), int32(left[b.Index]), b.Square})
				}
			}
		}
		if err := l.merge(ctx, queue, len(left)-len(left)/4); err != nil {
			return nil, nil, err
		}
		left = slices.DeleteFunc(left, func(i int) bool { return l.sets[i] != int32(i) })
		points = nearest.Select(l.clumps, left)
	}
	slices.SortStableFunc(l.merges, byDistance)
	return l.merges, neighbours, nil
}

// merge makes up to count merges along the links, whose distances may be too low.
// A distance is brought up to date when its link comes first.
func (l *linkage) merge(ctx context.Context, queue links, count int) error {
	// latest holds, for a pair of groups, the distance of the one link that stands for it.
	latest := map[[2]int32]float32{}
	for heap.Init(&queue); len(queue) > 0 && count > 0 && ctx.Err() == nil; {
		first := &queue[0]
		a, b := l.sets.root(first.a), l.sets.root(first.b)
		if l.sizes[a] < l.sizes[b] || l.sizes[a] == l.sizes[b] && a > b {
			a, b = b, a
		}
		if a != b {
			distance := l.distance(a, b)
			if distance <= first.distance {
				l.join(a, b, distance)
				count--
			} else if latest[[2]int32{a, b}] != distance {
				latest[[2]int32{a, b}], first.distance = distance, distance
				heap.Fix(&queue, 0)
				continue
			}
		}
		heap.Pop(&queue)
	}
	return ctx.Err()
}

// distance takes the larger group first.
func (l *linkage) distance(a, b int32) float32 {
	distance := between(l.clumps.Row(int(a)), l.clumps.Row(int(b)), l.scratch)
	if l.origins == nil {
		return distance
	}
	var clashes int32
	for origin, count := range l.origins[b] {
		clashes += min(count, l.origins[a][origin])
	}
	return distance + l.penalty*float32(clashes)/float32(l.sizes[b])
}

func (l *linkage) join(a, b int32, distance float32) {
	l.sets[b], l.sizes[a], l.heights[a] = a, l.sizes[a]+l.sizes[b], max(distance, l.heights[a], l.heights[b])
	l.merges = append(l.merges, link{a, b, l.heights[a]})
	absorb(l.clumps.Row(int(a)), l.clumps.Row(int(b)), l.scratch, float32(l.sizes[b])/float32(l.sizes[a]))
	if l.origins != nil {
		for origin, count := range l.origins[b] {
			l.origins[a][origin] += count
		}
		l.origins[b] = nil
	}
}

// cut returns the groups of n samples after some merges, each by one of its samples.
func cut(n int, merges []link) []int32 {
	sets := forest(identity(n))
	for _, m := range merges {
		sets[m.b] = m.a
	}
	for i := range sets {
		sets[i] = sets.root(int32(i))
	}
	return sets
}
