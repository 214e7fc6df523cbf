package hierarchy

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// The rules by which islands are cut and judged.
const (
	// A group's silhouette is 1 less the ratio of the heights at which it forms and
	// merges. Only what it has above this counts, since chance gives as much.
	chanceSilhouette = 0.2
	// Islands have this mean silhouette beyond chance.
	leastSilhouette = 0.075
	// This share of their samples are nearer to their group, on average, than to any other sample.
	surely = 0.95
	// The nearest other island lies at this share of the usual squared distance. Nearer
	// ones are parts of larger groups, such as bursts of pictures of one thing.
	leastRemote = 0.45
	// Islands of this silhouette are too tight for that.
	tight = 0.7
)

// IslandSettings are optional.
type IslandSettings struct {
	// K, unless 0, is the number of groups of the chosen level.
	K int
	// Level is as in [Settings].
	Level int
	// Reach, unless 0, is the mean squared distance below which groups merge there.
	// Groups are then returned even if they do not lie apart.
	Reach float64
	// Origins, unless nil, numbers where each sample is from, such as its photograph.
	// Samples of one origin seldom share a group.
	Origins []int
	// Weak, unless nil, marks the samples that may join a group, but that neither
	// found one nor join two. Those that join none get group 0.
	Weak []bool
}

// Islands groups the columns of x by average linkage of their squared distances, and
// cuts where the silhouette is highest. It returns nil unless those groups lie apart.
func Islands(ctx context.Context, x *mat.Dense, settings IslandSettings) (*Hierarchy, error) {
	if x.IsEmpty() || !linalg.IsFinite(x) {
		return nil, core.Invalidf("the samples need features, all of them finite")
	}
	scale := 1 / max(linalg.MaxAbs(x), 1e-300)
	all := centred(x, scale).clumpsOf(x)
	n := all.Rows
	if settings.Origins != nil && len(settings.Origins) != n || settings.Weak != nil && len(settings.Weak) != n {
		return nil, core.Invalidf("there are %d samples: origins and weak need an item for each", n)
	}
	strong := slices.DeleteFunc(linalg.Span(0, n), func(i int) bool { return settings.Weak != nil && settings.Weak[i] })
	if settings.K > len(strong) {
		return nil, core.Invalidf("cannot make %d groups, since only %d samples can found one: lower k", settings.K, len(strong))
	} else if len(strong) == 0 {
		return &Hierarchy{Levels: []Level{{Groups: make([]int, n)}}, Confidence: make([]float64, n), Trust: Guess, Reach: settings.Reach}, nil
	}
	points := all
	if len(strong) < n {
		points = nearest.Select(all, strong)
	}
	mustLieApart := settings.Reach == 0
	if mustLieApart {
		if likely, err := mayHoldIslands(ctx, points); err != nil || !likely {
			return nil, err
		}
	}
	// Samples that are mostly of one group lie closer than different groups do.
	given := float32(settings.Reach * scale * scale)
	l := linkage{penalty: max(usualDistance(points), 2*given)}
	for _, i := range strong[:min(len(strong), len(settings.Origins))] {
		l.origins = append(l.origins, map[int]int32{settings.Origins[i]: 1})
	}
	t, err := newTree(ctx, points, l)
	if err != nil {
		return nil, err
	}
	best := t.best()
	apart, remote := t.separation(best)
	if mustLieApart && (t.silhouettes[best] < leastSilhouette || apart < stable || remote < leastRemote && t.silhouettes[best] < tight) {
		return nil, nil
	}
	chosen, within := best, -1
	if !mustLieApart {
		within, _ = slices.BinarySearchFunc(t.merges, link{distance: given}, byDistance)
		chosen = within
	}
	if settings.K > 0 {
		chosen = len(strong) - settings.K
	}
	// Any close pair is an island, so evidence counts only the samples that have merged.
	merged := float64(best) / float64(len(strong))
	h := &Hierarchy{Trust: Guess, Evidence: t.entropies[best] * cube(apart) * merged * merged}
	counts := spread(t.entropies, t.evidence(), chosen)
	for _, count := range counts {
		h.Levels = append(h.Levels, newLevel(cut(len(strong), t.merges[:count]), t.silhouettes[count]))
	}
	h.Chosen = slices.Index(counts, chosen)
	h.findRival()
	if l := settings.Level - 1; 0 <= l && l < len(counts) {
		chosen, h.Chosen, h.Rival = counts[l], l, l
	}
	groups := fromOne(h.Level().Groups)
	reach, clumps := t.reach(chosen), gathered(points, groups)
	if chosen == within {
		reach = given
	}
	h.Confidence, h.Reach = t.confidence(groups, clumps, reach), float64(reach)/scale/scale
	h.Stability = stat.Mean(h.Confidence, nil)
	if mustLieApart && (apart < surely || t.silhouettes[chosen] < leastSilhouette) {
		h.Stability = min(h.Stability, unstable)
	}
	if h.Stability >= surely && h.Rival == h.Chosen && n >= fewestClear {
		h.Trust = Clear
	} else if h.Stability >= unstable {
		h.Trust = Doubtful
	}
	if len(strong) < n {
		err = h.addWeak(ctx, all, strong, groups, clumps, reach, settings.Origins)
	}
	return h, err
}

// usualDistance returns the mean squared distance between centred points.
func usualDistance(points nearest.Points) float32 {
	var sum float64
	for i := range points.Rows {
		sum += kernel.Dot(points.Row(i), points.Row(i))
	}
	return float32(2 * sum / float64(points.Rows))
}

// probes returns some of n samples, the same on every run.
func probes(n, count int) []int { return work.Rand(0, "probes", 0).Perm(n)[:min(n, count)] }

// mayHoldIslands saves the search among many points that lie in a few groups, which
// are then also seen in a part of them.
func mayHoldIslands(ctx context.Context, points nearest.Points) (bool, error) {
	const part, small = 4096, 40
	if points.Rows <= part {
		return true, nil
	}
	lists, err := nearest.Search{Count: small}.To(ctx, nearest.Select(points, probes(points.Rows, 200)), points)
	remote := leastRemote * usualDistance(points)
	if err != nil || slices.ContainsFunc(lists, func(list []nearest.Neighbour) bool { return list[small-1].Square > remote }) {
		return true, err
	}
	t, err := newTree(ctx, nearest.Select(points, probes(points.Rows, part)), linkage{})
	if err != nil {
		return false, err
	}
	apart, _ := t.separation(t.best())
	return apart >= stable, nil
}

// tree holds the merges of some points, and the measures of the groups after each
// number of them.
type tree struct {
	points                 nearest.Points
	merges                 []link
	neighbours             [][]nearest.Neighbour
	silhouettes, entropies []float64
}

func newTree(ctx context.Context, points nearest.Points, l linkage) (t tree, err error) {
	n := points.Rows
	t = tree{points: points, silhouettes: make([]float64, n), entropies: make([]float64, n)}
	if t.merges, t.neighbours, err = l.link(ctx, points); err != nil {
		return t, err
	}
	// next holds the height of each group's next merge, and gains what each merge's group adds.
	next, gains := make([]float32, n), make([]float64, n-1)
	for m, merge := range slices.Backward(t.merges) {
		if next[merge.a] > 0 {
			gains[m] = 1 - float64(merge.distance/next[merge.a]) - chanceSilhouette
		}
		// A penalty does not make a group lie apart.
		if next[merge.a] = merge.distance; l.origins != nil {
			next[merge.a] = min(merge.distance, l.penalty)
		}
		next[merge.b] = next[merge.a]
	}
	sizes, own := slices.Repeat([]float64{1}, n), make([]float64, n)
	t.entropies[0] = math.Log(float64(n))
	for m, merge := range t.merges {
		a, b := sizes[merge.a], sizes[merge.b]
		t.silhouettes[m+1] = t.silhouettes[m] + ((a+b)*gains[m]-own[merge.a]-own[merge.b])/float64(n)
		t.entropies[m+1] = t.entropies[m] - ((a+b)*math.Log(a+b)-a*math.Log(a)-b*math.Log(b))/float64(n)
		sizes[merge.a], own[merge.a] = a+b, (a+b)*gains[m]
	}
	return t, nil
}

// best returns the number of merges that the widest gap in height follows, of those
// with about the highest silhouette.
func (t tree) best() int {
	best, widest := floats.MaxIdx(t.silhouettes), float32(1.05) // Narrower gaps are chance.
	least := surely * t.silhouettes[best]
	for m := 1; m < len(t.merges); m++ {
		if gap := t.merges[m].distance / t.merges[m-1].distance; t.silhouettes[m] > least && gap > widest {
			best, widest = m, gap
		}
	}
	return best
}

// evidence is positive for each number of merges but none and all.
func (t tree) evidence() []float64 {
	evidence := make([]float64, len(t.silhouettes))
	for m := 1; m < len(t.merges); m++ {
		evidence[m] = cube(1 + t.silhouettes[m]/chanceSilhouette)
	}
	return evidence
}

// reach returns a height between those of the last of so many merges and the next.
func (t tree) reach(count int) float32 {
	if len(t.merges) == 0 {
		return 1
	}
	last, next := t.merges[max(0, count-1)].distance, t.merges[min(count, len(t.merges)-1)].distance
	return max((last+next)/2, math.SmallestNonzeroFloat32)
}

// separation measures what surely and leastRemote bound, after so many merges.
func (t tree) separation(count int) (apart, remote float64) {
	n := t.points.Rows
	groups := cut(n, t.merges[:count])
	sizes, merged := sizesOf(groups), make([]float64, n)
	for _, merge := range slices.Backward(t.merges[count:]) {
		merged[merge.a], merged[merge.b] = float64(merge.distance), float64(merge.distance)
	}
	probed := slices.DeleteFunc(probes(n, n), func(i int) bool { return sizes[groups[i]] == 1 })
	probed = probed[:min(len(probed), 500)]
	squares := make([]float32, n)
	for i := range squares {
		squares[i] = float32(kernel.Dot(t.points.Row(i), t.points.Row(i)))
	}
	queries, inside, outside := nearest.Select(t.points, probed), make([]float64, len(probed)), slices.Repeat([]float32{math.MaxFloat32}, len(probed))
	var products nearest.Points
	for from := 0; from < n && len(probed) > 0; from += 4096 {
		others := t.points.Slice(from, min(n, from+4096), 0, t.points.Cols)
		kernel.Gemm(products.Resize(len(probed), others.Rows), 1, queries, others.T(), 0)
		products.EachRow(func(k int, row []float32) {
			for j, product := range row {
				if square := squares[probed[k]] + squares[from+j] - 2*product; groups[from+j] == groups[probed[k]] {
					inside[k] += float64(square)
				} else if square < outside[k] {
					outside[k] = square
				}
			}
		})
	}
	heights := make([]float64, len(probed))
	for k, i := range probed {
		if heights[k] = merged[groups[i]]; inside[k]/float64(sizes[groups[i]]-1) < float64(outside[k]) {
			apart += 1 / float64(len(probed))
		}
	}
	return apart, linalg.Median(heights) / float64(usualDistance(t.points))
}

// confidence is how surely a sample is within reach of its own group, and of no
// neighbour's other group before that.
func (t tree) confidence(groups []int32, clumps nearest.Points, reach float32) []float64 {
	confidence, sizes, scratch := make([]float64, len(groups)), sizesOf(groups), make([]float32, clumps.Cols)
	for i, group := range groups {
		own, other := reach, float32(math.MaxFloat32)
		if confidence[i] = 1; sizes[group] > 1 {
			own = between(t.points.Row(i), clumps.Row(int(group)), scratch) * float32(sizes[group]) / float32(sizes[group]-1)
			confidence[i] = Within(float64(own), float64(reach))
		}
		for _, near := range t.neighbours[i] {
			if groups[near.Index] != group {
				other = min(other, between(t.points.Row(i), clumps.Row(int(groups[near.Index])), scratch))
			}
		}
		confidence[i] *= Within(float64(own), max(float64(other), 1e-30))
	}
	return confidence
}

// addWeak extends a hierarchy of the strong points to all. Another point goes, at every
// level, with the nearest strong one whose group is within reach and lacks its origin.
func (h *Hierarchy) addWeak(ctx context.Context, all nearest.Points, strong []int, groups []int32, clumps nearest.Points, reach float32, origins []int) error {
	leaders, confidence, taken := slices.Repeat([]int{noGroup}, all.Rows), make([]float64, all.Rows), map[seat]bool{}
	for k, i := range strong {
		if leaders[i], confidence[i] = k, h.Confidence[k]; origins != nil {
			taken[seat{int(groups[k]), origins[i]}] = true
		}
	}
	weak := slices.DeleteFunc(linalg.Span(0, all.Rows), func(i int) bool { return leaders[i] >= 0 })
	lists, err := nearest.Search{Count: 10}.To(ctx, nearest.Select(all, weak), nearest.Select(all, strong))
	var claims []link
	scratch := make([]float32, all.Cols)
	for k, list := range lists {
		for _, near := range list {
			claims = append(claims, link{int32(weak[k]), near.Index, between(all.Row(weak[k]), clumps.Row(int(groups[near.Index])), scratch)})
		}
	}
	for _, claim := range grant(claims, reach, groups, origins, taken) {
		leaders[claim.a], confidence[claim.a] = int(claim.b), Within(float64(claim.distance), float64(reach))
	}
	h.extend(leaders, confidence)
	return err
}
