// Package copies finds the samples that are copies of one another: [Repeats] among
// any columns and, on top of those, [Altered] among pictures. Both tell a copy from
// a look-alike in the same way: it is far closer than the sample's other neighbours.
package copies

import (
	"cmp"
	"context"
	"image"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Picture is what is compared of a picture.
type Picture struct {
	*checks.Sketch
	Size image.Point
}

// Kind says how two copies differ.
type Kind string

// The kinds. Near is for what no other explains.
const (
	Exact        Kind = "exact"
	Recompressed Kind = "recompressed"
	Resized      Kind = "resized"
	Recoloured   Kind = "recoloured"
	Cropped      Kind = "cropped"
	Turned       Kind = "turned"
	Mirrored     Kind = "mirrored"
	Near         Kind = "near"
)

// Pair is two samples, with A before B.
type Pair struct {
	A, B int
	// Similarity is a correlation: for pictures, that of their details once one is laid over the other.
	Similarity float64
	Kind       Kind

	framing
}

const (
	// tried is the number of likely copies that each picture is aligned with.
	tried = 6
	// Pictures that correlate by over alike form a crowd. One of over mostCopies is of look-alikes.
	alike, mostCopies = 0.85, 20
	// A copy keeps its frame to this part of a pixel, which a second shot does not.
	inPlace = 0.15
)

// Altered takes pictures, and what [Repeats] gives for their features. It returns the
// first copy of each, and the pairs of copies, however they were resized, recoloured,
// cropped, mirrored or turned. A network's features, if there are any, add to the evidence.
func Altered(ctx context.Context, pictures []Picture, repeats []int, network nearest.Points) (first []int, pairs []Pair, err error) {
	// Repeats in the same frame may be so many that they would fill one another's lists.
	first = linalg.Span(0, len(pictures))
	if pairs, err = measure(ctx, pictures, pairsOf(repeats, 0)); err != nil {
		return nil, nil, err
	}
	for _, p := range pairs {
		if p.pixels < inPlace && p.Similarity > alike {
			join(first, p.A, p.B)
		}
	}
	if pairs, err = candidates(ctx, pictures, roots(first)); err != nil {
		return nil, nil, err
	}
	singled, err := singledOut(ctx, network, roots(first))
	if err != nil {
		return nil, nil, err
	}
	pairs = slices.AppendSeq(pairs, maps.Keys(singled))
	slices.SortFunc(pairs, func(p, q Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) })
	if pairs, err = measure(ctx, pictures, slices.Compact(pairs)); err != nil {
		return nil, nil, err
	}
	joinCopies(first, pairs, singled)
	for i := range first {
		first[i] = root(first, i)
	}
	pairs, err = measure(ctx, pictures, Pairs(first))
	return first, pairs, err
}

// Pairs lists every two samples that have the same first copy. Of very many, it pairs each only with that.
func Pairs(first []int) []Pair { return pairsOf(first, mostCopies) }

func pairsOf(first []int, most int) (pairs []Pair) {
	later := map[int][]int{}
	for i, original := range first {
		if original != i {
			later[original] = append(later[original], i)
		}
	}
	for a, original := range first {
		for _, b := range later[original] {
			if a != original && len(later[original]) > most {
				break
			} else if b > a {
				pairs = append(pairs, Pair{A: a, B: b})
			}
		}
	}
	return pairs
}

// candidates pairs each of some pictures with those that are most like one of its
// views, and with those that have a view most like it.
func candidates(ctx context.Context, pictures []Picture, among []int) (pairs []Pair, err error) {
	const batchSize = 1024
	each := len(symmetries)
	points := kernel.NewMatrix[float32](len(among)*each, frequencies*frequencies)
	work.For(len(among), func(k int) {
		copy(points.Data[k*each*points.Cols:], wholes(pyramidOf(pictures[among[k]].Sketch)[1]).Data)
	})
	lists := make([][]nearest.Neighbour, len(among))
	offer := func(k, other int, square float32) {
		list := lists[k]
		if at := slices.IndexFunc(list, func(n nearest.Neighbour) bool { return int(n.Index) == other }); at >= 0 {
			list[at].Square = min(list[at].Square, square)
		} else if len(list) < tried || square < list[tried-1].Square {
			list = append(list[:min(len(list), tried-1)], nearest.Neighbour{Index: int32(other), Square: square})
		}
		slices.SortStableFunc(list, func(a, b nearest.Neighbour) int { return cmp.Compare(a.Square, b.Square) })
		lists[k] = list
	}
	for from := 0; from < len(among); from += batchSize {
		batch := among[from:min(len(among), from+batchSize)]
		queries := kernel.NewMatrix[float32](len(batch)*viewCount, points.Cols)
		work.For(len(batch), func(k int) {
			own, _ := views(pyramidOf(pictures[batch[k]].Sketch)[1], pictures[batch[k]].Size)
			copy(queries.Data[k*len(own.Data):], own.Data)
		})
		found, err := nearest.Search{Count: tried, Compared: 2048}.To(ctx, queries, points)
		if err != nil {
			return nil, err
		}
		for view, list := range found {
			for _, near := range list {
				if k, other := from+view/viewCount, int(near.Index)/each; k != other {
					offer(k, other, near.Square)
					offer(other, k, near.Square)
				}
			}
		}
		core.ReportProgress(ctx, "seeking copies", float64(from+len(batch))/float64(len(among)))
	}
	for k, list := range lists {
		for _, near := range list {
			pairs = append(pairs, Pair{A: among[min(k, int(near.Index))], B: among[max(k, int(near.Index))]})
		}
	}
	return pairs, nil
}

// singledOut finds the pairs of some points that are far closer than either is to its third neighbour.
func singledOut(ctx context.Context, points nearest.Points, among []int) (map[Pair]bool, error) {
	const rank, ratio = 3, 0.6
	if points.Rows == 0 || len(among) <= rank {
		return nil, nil
	}
	lists, err := nearest.Search{Count: rank, Compared: 2048}.Among(ctx, nearest.Select(points, among))
	pairs := map[Pair]bool{}
	for k, list := range lists {
		for _, near := range list {
			if other := int(near.Index); k < other && near.Square < ratio*min(list[len(list)-1].Square, lists[other][len(lists[other])-1].Square) {
				pairs[Pair{A: among[k], B: among[other]}] = true
			}
		}
	}
	return pairs, err
}

// measure aligns each pair.
func measure(ctx context.Context, pictures []Picture, pairs []Pair) ([]Pair, error) {
	var done atomic.Int64
	return pairs, work.Each(ctx, len(pairs), func(k int) error {
		p := &pairs[k]
		m := align(prepare(pictures[p.A]), prepare(pictures[p.B]))
		p.Similarity, p.Kind, p.framing = min(1, m.likeness), m.kind(), m.framing()
		core.ReportProgress(ctx, "comparing pictures", float64(done.Add(1))/float64(len(pairs)))
		return nil
	})
}

// joinCopies joins the pairs that differ far less than each does from its other
// neighbours, which is Lowe's ratio test (2004).
func joinCopies(first []int, pairs []Pair, singled map[Pair]bool) {
	slices.SortStableFunc(pairs, func(p, q Pair) int { return cmp.Compare(q.Similarity, p.Similarity) })
	crowd, sizes, lists := linalg.Span(0, len(first)), make([]int, len(first)), make([][]Pair, len(first))
	for _, p := range pairs {
		if lists[p.A], lists[p.B] = append(lists[p.A], p), append(lists[p.B], p); p.Similarity > alike {
			join(crowd, p.A, p.B)
		}
	}
	for i := range crowd {
		sizes[root(crowd, i)]++
	}
	// usual is how much a pair differs from the neighbour of a rank, among those that are not its known copies.
	usual := func(p Pair, rank int) float64 {
		const unrelated = 0.35
		similarity := unrelated
		for _, list := range [][]Pair{lists[p.A], lists[p.B]} {
			seen := []int{root(first, p.A), root(first, p.B)}
			for _, q := range list {
				for _, other := range []int{root(first, q.A), root(first, q.B)} {
					if !slices.Contains(seen, other) {
						if seen = append(seen, other); len(seen) == 2+rank {
							similarity = max(similarity, q.Similarity)
						}
					}
				}
			}
		}
		return 1 - similarity
	}
	// Several copies of a picture would pass for look-alikes. Unlike those, they have the same frame, or clearly not.
	for _, p := range pairs {
		isFew, differs := sizes[root(crowd, p.A)] <= mostCopies, 1-p.Similarity
		if isFew && (p.pixels < 4*inPlace && differs < 0.01 || p.reframed && differs < 0.04) || p.pixels < inPlace && differs < 0.25*usual(p, tried-1) {
			join(first, p.A, p.B)
		}
	}
	// The more alike the neighbours are, the likelier is a close one by chance.
	for _, p := range pairs {
		others := usual(p, 2)
		ratio := 0.57 * min(1, 4*others*others)
		if singled[Pair{A: p.A, B: p.B}] {
			ratio *= 1.6
		}
		if p.reframed && p.zoomed {
			ratio = max(ratio, 0.2) // A second shot would have the same scale.
		}
		if 1-p.Similarity < ratio*others {
			join(first, p.A, p.B)
		}
	}
}
