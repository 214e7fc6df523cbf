package threshold

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// autoSettings apply to the logarithms of the scores.
var autoSettings = struct {
	// leastBulk is the share of the scores that a bulk holds at least.
	leastBulk float64
	// A bulk's fence lies above its median by reach times the distance to its
	// ninth decile, or by leastReach if that is more, plus margin over its size.
	reach, leastReach, margin float64
	// overlap weighs the distance by which the next score lies inside the fence.
	overlap float64
}{leastBulk: 0.3, reach: 2.25, leastReach: math.Ln2, margin: 4, overlap: 3}

// Auto returns a cut for non-negative scores that copes with no outliers, a
// few, or up to 70% of them.
//
// Every run of the lowest scores is a candidate for the bulk, and has a fence,
// as in a forward search (Atkinson and Riani 2000). The fence is raised if the
// next score lies inside it, and the lowest of these fences is the cut. So the
// cut follows the scores without jumps, and a further score that lies above it,
// and is twice any other, cannot raise it.
func Auto(scores []float64) float64 {
	const fewest = 3
	logs := make([]float64, len(scores), len(scores)+1)
	for i, score := range scores {
		logs[i] = math.Log(max(0, score))
	}
	slices.Sort(logs)
	logs = append(logs, math.Inf(1))
	n, cut := len(scores), math.Inf(1)
	// Lone scores at the top do not add to the size that a bulk needs.
	counted := n
	for counted > 1 && logs[counted-1] >= logs[counted-2]+autoSettings.leastReach && !math.IsInf(logs[counted-1], -1) {
		counted--
	}
	for size := max(1, min(n, fewest), int(math.Ceil(autoSettings.leastBulk*float64(counted)))); size <= n; size++ {
		fence := fenceOf(logs[:size])
		cut = min(cut, fence+autoSettings.overlap*max(0, fence-logs[size]))
	}
	if math.IsInf(cut, 1) && n > 0 {
		return floats.Max(scores)
	}
	return min(math.Exp(cut), math.MaxFloat64)
}

// fenceOf takes ascending logarithms. Scores that are mostly zero have no scale
// of their own: if nearly all are, the fence is SupportCut.
func fenceOf(bulk []float64) float64 {
	median, decile := quantile(bulk, 0.5), quantile(bulk, 0.9)
	switch {
	case math.IsInf(decile, -1):
		return math.Log(SupportCut)
	case math.IsInf(median, -1):
		return math.MaxFloat64
	}
	return median + max(autoSettings.leastReach, autoSettings.reach*(decile-median)) + autoSettings.margin/float64(len(bulk))
}

func quantile(ascending []float64, share float64) float64 {
	place, rest := math.Modf(share * float64(len(ascending)-1))
	if rest == 0 {
		return ascending[int(place)]
	}
	return (1-rest)*ascending[int(place)] + rest*ascending[int(place)+1]
}

// Tangent turns the unexplained share of a sample's length into the ratio of its
// unexplained part to its explained part, which is at most 100.
func Tangent(share float64) float64 { return min(1, share) / math.Sqrt(max(1e-4, 1-share*share)) }

// Share is the inverse of [Tangent].
func Share(tangent float64) float64 { return tangent / math.Hypot(1, tangent) }

// AutoShares is [Auto] for the unexplained shares of samples. Shares crowd below
// 1, so it cuts their tangents.
func AutoShares(shares []float64) float64 {
	tangents := make([]float64, len(shares))
	for i, share := range shares {
		tangents[i] = Tangent(share)
	}
	if cut := Auto(tangents); cut < Tangent(1) {
		return Share(cut)
	}
	return max(1, floats.Max(shares))
}

// Valley lowers a cut that has so many shares above it that they are a population of
// their own: to where the shares lie sparsest, above nine tenths of those below it.
func Valley(shares []float64, cut float64) float64 {
	const many, width, steps = 50, 0.1, 40
	logs := make([]float64, len(shares))
	for i, share := range shares {
		logs[i] = math.Log(Tangent(share))
	}
	slices.Sort(logs)
	below := floats.Count(func(share float64) bool { return share <= cut }, shares)
	if len(logs)-below < max(many, len(logs)/10) || below == 0 {
		return cut
	}
	least := math.Inf(1)
	for _, at := range floats.Span(make([]float64, steps), math.Log(Tangent(cut)), quantile(logs[:below], 0.9)) {
		var density float64
		for _, value := range logs {
			density += math.Exp(-(value - at) * (value - at) / (2 * width * width))
		}
		if density < least {
			cut, least = Share(math.Exp(at)), density
		}
	}
	return cut
}

// Borderline counts the scores within a tenth of a cut, and tells whether the
// cut lies in a break: whether five times as many lie above it, and at least one.
func Borderline(scores []float64, cut float64) (count int, isBreak bool) {
	above := floats.Count(func(score float64) bool { return score > cut }, scores)
	count = floats.Count(func(score float64) bool { return math.Abs(score-cut) < cut/10 }, scores)
	return count, above >= max(1, 5*count)
}
