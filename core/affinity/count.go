package affinity

import "slices"

// countSettings bound the number of neighbours.
var countSettings = struct {
	least, most int
	// share is how much of its peak the transitivity must keep.
	share float64
}{least: 3, most: 40, share: 0.8}

// chooseCount returns the largest number of neighbours at which transitivity is
// near its peak. Transitivity is the chance that a neighbour's neighbour is a
// neighbour too (Watts and Strogatz 1998), less what random lists would give.
// It rises until the lists hold whole groups, and falls once they leave them.
func chooseCount(lists [][]Edge) int {
	n, samples := len(lists), landmarks(len(lists), examples)
	most := min(countSettings.most, n/2)
	if most <= countSettings.least {
		return max(1, most)
	}
	// triangles[c] counts those that first appear with c neighbours.
	triangles, place := make([]float64, most+1), make([]int, len(lists))
	for _, i := range samples {
		own := lists[i][:min(most, len(lists[i]))]
		for a, e := range own {
			place[e.To] = a + 1
		}
		for a, e := range own {
			for b, next := range lists[e.To][:min(most, len(lists[e.To]))] {
				if place[next.To] > 0 {
					triangles[max(a+1, b+1, place[next.To])]++
				}
			}
		}
		for _, e := range own {
			place[e.To] = 0
		}
	}
	var transitivity []float64
	for c := 1; c <= most; c++ {
		if triangles[c] += triangles[c-1]; c >= countSettings.least {
			chance := float64(c-1) / float64(n-2)
			transitivity = append(transitivity, (triangles[c]/float64(len(samples)*c*(c-1))-chance)/(1-chance))
		}
	}
	count, floor := most, countSettings.share*slices.Max(transitivity)
	for count > countSettings.least && transitivity[count-countSettings.least] < floor {
		count--
	}
	return count
}
