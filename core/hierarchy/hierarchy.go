// Package hierarchy finds groups of any sizes at nested levels, and chooses a level.
//
// [Islands] suits compact groups that lie apart, down to groups of one, as in a
// network's embeddings of faces. [Communities] suits a neighbour graph, in which
// groups may be curved or touch. Both take time linear in the number of samples.
package hierarchy

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Level is one partition of the samples.
type Level struct {
	// Groups count from 1, in order of first appearance, up to K. A sample in none has 0.
	Groups []int
	K      int
	// Evidence ranks the levels of one hierarchy.
	Evidence float64
	entropy  float64
}

// Trust says how far the chosen level can be relied on.
type Trust string

// The degrees of trust.
const (
	Clear    Trust = "clear"
	Doubtful Trust = "doubtful"
	Guess    Trust = "guess"
)

// Hierarchy holds up to 12 nested levels, from coarse to fine.
type Hierarchy struct {
	Levels []Level
	// Chosen is the index of the level that the rest describes. Rival is that of
	// a quite different level that is nearly as good, or else Chosen.
	Chosen, Rival int
	// Confidence runs from 0 to 1 for each sample, and Stability is its mean.
	Confidence []float64
	Stability  float64
	// Evidence is the stable part of the level's entropy. It compares hierarchies
	// of the same samples.
	Evidence float64
	Trust    Trust
	// Reach, for islands, is the mean squared distance below which groups merged.
	Reach float64
	// SetAside tells that [Hierarchy.WithoutLone] made it.
	SetAside bool
}

// Level returns the chosen level.
func (h *Hierarchy) Level() Level { return h.Levels[h.Chosen] }

// Settings of [Communities] are optional.
type Settings struct {
	// K, unless 0, is the number of groups of the chosen level.
	K int
	// Groups, unless nil, are those K groups, counting from 1.
	Groups []int
	// Level, unless 0, is the one to take in place of the chosen, counting from 1.
	Level int
	Seed  uint64
}

const (
	mostLevels = 12
	// Fewer samples fall into stable groups by chance.
	fewestClear = 30
	// Levels are unlike if their entropies differ by this much, as those of 7 and 9 even groups do.
	unlike = 0.25
)

// spread returns the indices of the chosen level and of up to 11 others, in the
// order of their entropies. Each next one has much evidence, and is unlike those before.
func spread(entropies, evidence []float64, chosen int) []int {
	picked, priority := []int{chosen}, slices.Repeat([]float64{math.Inf(1)}, len(evidence))
	for len(picked) < mostLevels {
		for i := range priority {
			priority[i] = min(priority[i], evidence[i]*math.Abs(entropies[i]-entropies[picked[len(picked)-1]]))
		}
		if floats.Max(priority) < 1e-4 {
			break
		}
		picked = append(picked, floats.MaxIdx(priority))
	}
	slices.SortFunc(picked, func(a, b int) int { return cmp.Compare(entropies[a], entropies[b]) })
	return picked
}

// findRival takes the level with most evidence among those unlike the chosen one, if it has nearly as much.
func (h *Hierarchy) findRival() {
	chosen := h.Level()
	least := stable * chosen.Evidence
	h.Rival = h.Chosen
	for l, level := range h.Levels {
		if level.Evidence > least && math.Abs(level.entropy-chosen.entropy) > unlike {
			h.Rival, least = l, level.Evidence
		}
	}
}

// WithoutLone returns the hierarchy with group 0 for each sample that is alone at a level.
func (h Hierarchy) WithoutLone() *Hierarchy {
	h.Levels, h.SetAside = slices.Clone(h.Levels), true
	for l, level := range h.Levels {
		sizes, groups := level.sizes(), slices.Clone(level.Groups)
		for i, group := range groups {
			if sizes[group] == 1 {
				groups[i] = 0
			}
		}
		h.Levels[l].Groups, h.Levels[l].K = groups, Renumber(groups)
	}
	return &h
}

// BySize returns the hierarchy with the groups of each level numbered from the largest.
func (h Hierarchy) BySize() *Hierarchy {
	h.Levels = slices.Clone(h.Levels)
	for l, level := range h.Levels {
		sizes, order, numbers := level.sizes(), linalg.Span(1, level.K+1), make([]int, level.K+1)
		slices.SortStableFunc(order, func(a, b int) int { return sizes[b] - sizes[a] })
		for rank, group := range order {
			numbers[group] = rank + 1
		}
		h.Levels[l].Groups = linalg.Pick(numbers, level.Groups)
	}
	return &h
}

// sizes counts the samples by the number of their group.
func (l Level) sizes() []int {
	sizes := make([]int, l.K+1)
	for _, group := range l.Groups {
		sizes[group]++
	}
	return sizes
}

// The leaders of a sample that goes with no other.
const ownGroup, noGroup = -1, -2

// extend makes the levels those of other samples, each of which has a leader among the present ones.
func (h *Hierarchy) extend(leaders []int, confidence []float64) {
	h.Confidence = confidence
	for l := range h.Levels {
		level := &h.Levels[l]
		groups := make([]int, len(leaders))
		for i, leader := range leaders {
			if leader >= 0 {
				groups[i] = level.Groups[leader]
			} else if leader == ownGroup {
				groups[i] = level.K + 1 + i
			}
		}
		level.Groups, level.K = groups, Renumber(groups)
	}
}

// Renumber numbers groups from 1 in order of first appearance, and returns how many
// there are. It leaves 0 as it is.
func Renumber(groups []int) (k int) {
	numbers := make([]int, slices.Max(groups)+1)
	for i, group := range groups {
		if group > 0 && numbers[group] == 0 {
			k++
			numbers[group] = k
		}
		groups[i] = numbers[group]
	}
	return k
}

// newLevel takes groups that count from 0.
func newLevel(groups []int32, evidence float64) Level {
	l := Level{Groups: make([]int, len(groups)), Evidence: evidence, entropy: entropy(groups)}
	for i, group := range groups {
		l.Groups[i] = int(group) + 1
	}
	l.K = Renumber(l.Groups)
	return l
}

func fromOne(groups []int) []int32 {
	fromZero := make([]int32, len(groups))
	for i, group := range groups {
		fromZero[i] = int32(group - 1)
	}
	return fromZero
}

func sizesOf(groups []int32) []int32 {
	sizes := make([]int32, slices.Max(groups)+1)
	for _, group := range groups {
		sizes[group]++
	}
	return sizes
}

func entropy(groups []int32) (sum float64) {
	for _, size := range sizesOf(groups) {
		if share := float64(size) / float64(len(groups)); share > 0 {
			sum -= share * math.Log(share)
		}
	}
	return sum
}

// chains lists each group's samples in order: the first, and each one's next. Both count from 1, and 0 ends a list.
func chains(groups []int32) (first, next []int32) {
	first, next = make([]int32, slices.Max(groups)+1), make([]int32, len(groups))
	for i, group := range slices.Backward(groups) {
		next[i], first[group] = first[group], int32(i+1)
	}
	return first, next
}

// shared returns, for each sample, how many samples share its group in both partitions.
func shared(a, b []int32) []int32 {
	first, next := chains(a)
	inB, counts := make([]int32, slices.Max(b)+1), make([]int32, len(a))
	for _, start := range first {
		for i := start; i > 0; i = next[i-1] {
			inB[b[i-1]]++
		}
		for i := start; i > 0; i = next[i-1] {
			counts[i-1] = inB[b[i-1]]
		}
		for i := start; i > 0; i = next[i-1] {
			inB[b[i-1]] = 0
		}
	}
	return counts
}

// agreement returns each sample's Jaccard index between its groups in two partitions.
func agreement(a, b []int32) []float64 {
	inA, inB, indices := sizesOf(a), sizesOf(b), make([]float64, len(a))
	for i, both := range shared(a, b) {
		indices[i] = float64(both) / float64(inA[a[i]]+inB[b[i]]-both)
	}
	return indices
}

func cube(x float64) float64 { return x * x * x }

func identity(n int) []int32 {
	items := make([]int32, n)
	for i := range items {
		items[i] = int32(i)
	}
	return items
}
