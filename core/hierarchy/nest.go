package hierarchy

import (
	"slices"
)

// nest picks the other levels, and makes each a merging or a splitting of the one
// that is nearer to the chosen.
func nest(chosen candidate, all []candidate) *Hierarchy {
	all = append(slices.Clip(all), chosen)
	entropies, evidence := make([]float64, len(all)), make([]float64, len(all))
	for i, c := range all {
		entropies[i], evidence[i] = c.entropy, c.evidence()
	}
	picked := spread(entropies, evidence, len(all)-1)
	at := slices.Index(picked, len(all)-1)
	h := &Hierarchy{Levels: []Level{newLevel(chosen.groups, chosen.evidence())}}
	for groups, l := chosen.groups, at-1; l >= 0; l-- {
		groups = byMajority(groups, all[picked[l]].groups)
		if level := newLevel(groups, evidence[picked[l]]); 1 < level.K && level.K < h.Levels[0].K {
			h.Levels, h.Chosen = slices.Insert(h.Levels, 0, level), h.Chosen+1
		}
	}
	for groups, l := chosen.groups, at+1; l < len(picked); l++ {
		groups = within(groups, all[picked[l]].groups)
		if level := newLevel(groups, evidence[picked[l]]); level.K > h.Levels[len(h.Levels)-1].K {
			h.Levels = append(h.Levels, level)
		}
	}
	h.findRival()
	return h
}

// byMajority gives each sample the group of b that holds most of its group of a.
func byMajority(a, b []int32) []int32 {
	most, winners, groups := make([]int32, len(a)), make([]int32, len(a)), make([]int32, len(a))
	for i, count := range shared(a, b) {
		if count > most[a[i]] {
			most[a[i]], winners[a[i]] = count, b[i]
		}
	}
	for i := range groups {
		groups[i] = winners[a[i]]
	}
	return groups
}

// within splits the coarse groups as the fine ones do. A sample whose fine group lies
// mostly in another coarse one joins the largest part of its own.
func within(coarse, fine []int32) []int32 {
	parents, largest := byMajority(fine, coarse), byMajority(coarse, fine)
	numbers, groups := map[[2]int32]int32{}, make([]int32, len(fine))
	for i, part := range fine {
		if parents[i] != coarse[i] {
			part = largest[i]
		}
		key := [2]int32{coarse[i], part}
		if _, seen := numbers[key]; !seen {
			numbers[key] = int32(len(numbers))
		}
		groups[i] = numbers[key]
	}
	return groups
}
