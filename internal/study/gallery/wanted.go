package gallery

import (
	"cmp"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// In a large set, the page lists this many groups at a time, and this many samples of each.
const groupsListed, membersListed = 50, 24

// mostWanted returns the rows that a reader comes to first. It takes in turn from the
// highest scores, the scores near the threshold, and both ends of each group. A timeline
// adds as many peaks to the highest scores. Otherwise it takes rows at even steps.
func (v View) mostWanted(count int) []int {
	n, scores := len(v.Table.Rows), v.numbers(samples.Score)
	if v.Threshold == nil && v.Groups == "" && v.Timeline == nil {
		rows := make([]int, count)
		for k := range rows {
			rows[k] = k * n / count
		}
		return rows
	}
	turns, ranked, flagged := slices.Repeat([]int{math.MaxInt}, n), highestFirst(linalg.Span(0, len(scores)), scores), 0
	for v.Threshold != nil && flagged < len(ranked) && scores[ranked[flagged]] > v.Threshold.At {
		flagged++
	}
	for rank, i := range ranked {
		turns[i] = min(2*rank, 4*max(rank-flagged, flagged-rank))
	}
	groups := v.listedGroups()
	for g, members := range groups {
		for rank, i := range members {
			turns[i] = min(turns[i], min(len(groups), groupsListed)*(max(0, g-1)/groupsListed*membersListed+min(len(members)-1-rank, 2*rank)))
		}
	}
	rows := linalg.Span(0, n)
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(turns[a], turns[b]), a-b) })
	peaks := slices.DeleteFunc(highestFirst(v.peaks(scores), scores), func(i int) bool { return slices.Contains(rows[:count], i) })
	return append(rows[:count], peaks[:min(count, len(peaks))]...)
}

func highestFirst(rows []int, scores []float64) []int {
	slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return rows
}

// listedGroups returns the members of each group, surest first. Of many groups the
// largest come first, after one list of all that have a single member.
func (v View) listedGroups() (groups [][]int) {
	for _, group := range GroupBy(v.Table.Column(v.Groups), v.numbers(samples.Confidence)) {
		if !group.isAside() && group.Name.Kind() != result.EmptyKind {
			groups = append(groups, group.Members)
		}
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return len(b) - len(a) })
	if alone := slices.IndexFunc(groups, func(members []int) bool { return len(members) == 1 }); alone >= 0 && len(groups) > groupsListed {
		singles := slices.Concat(groups[alone:]...)
		slices.Reverse(singles)
		return append([][]int{singles}, groups[:alone]...)
	}
	return groups
}

// SetTimeline plots the scores in order, each bar by the highest of its rows.
func (v *View) SetTimeline() {
	const mostBars = 200
	scores := v.numbers(samples.Score)
	for bar, bars := 0, min(mostBars, len(scores)); bar < bars; bar++ {
		v.Timeline = append(v.Timeline, highestFirst(linalg.Span(bar*len(scores)/bars, (bar+1)*len(scores)/bars), scores)[0])
	}
}

// peaks returns the rows of the bars that are higher than those beside them.
func (v View) peaks(scores []float64) (rows []int) {
	for k, i := range v.Timeline {
		if (k == 0 || !(scores[v.Timeline[k-1]] >= scores[i])) && (k+1 == len(v.Timeline) || !(scores[v.Timeline[k+1]] > scores[i])) {
			rows = append(rows, i)
		}
	}
	return rows
}
