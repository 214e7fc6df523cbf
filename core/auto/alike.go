package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

var alikeSettings = struct {
	// A flagged sample is alike if the sine to the nearest other flagged one is
	// under nearer times that to the nearest unflagged one.
	nearer float64
	// A group has at least fewest such samples, share of the flagged, and size
	// times as many as lie around an unflagged sample.
	fewest, share, size float64
	// probes is the most samples of each side that are compared with all others.
	probes int
}{nearer: 0.75, fewest: 10, share: 0.3, size: 0.5, probes: 100}

// FlaggedGroup returns some members of a group among the flagged unit columns of x,
// or nil. Such a group scores high only because it is looser than the others.
// Outliers are no nearer to one another than to the rest, or are few beside its groups.
func FlaggedGroup(x *mat.Dense, flagged []bool) []int {
	var high, low []int
	for _, i := range work.Rand(0, "probes", 0).Perm(len(flagged)) {
		if flagged[i] {
			high = append(high, i)
		} else {
			low = append(low, i)
		}
	}
	if float64(len(high)) < alikeSettings.fewest || len(low) == 0 {
		return nil
	}
	var members []int
	var gaps, around []float64
	probed := sinesFrom(x, high)
	for k, sines := range probed {
		if gap := floats.Min(linalg.Pick(sines, low)); floats.Min(linalg.Pick(sines, high)) < alikeSettings.nearer*gap {
			members, gaps = append(members, high[k]), append(gaps, gap)
		}
	}
	share := float64(len(gaps)) / float64(len(probed))
	if share < alikeSettings.share {
		return nil
	}
	gap := linalg.Median(gaps)
	for _, sines := range sinesFrom(x, low) {
		around = append(around, float64(floats.Count(func(sine float64) bool { return sine < gap }, linalg.Pick(sines, low))))
	}
	if share*float64(len(high)) < max(alikeSettings.fewest, alikeSettings.size*linalg.Median(around)) {
		return nil
	}
	return members
}

// sinesFrom returns the sines between each of the first members and every
// column. That of a member with itself is 1.
func sinesFrom(x *mat.Dense, members []int) [][]float64 {
	members = members[:min(len(members), alikeSettings.probes)]
	sines := make([][]float64, len(members))
	linalg.EachRow(linalg.Product(linalg.SelectColumns(x, members).T(), x), func(k int, row []float64) {
		row[members[k]] = 0
		for i, cosine := range row {
			row[i] = math.Sqrt(max(0, 1-cosine*cosine))
		}
		sines[k] = row
	})
	return sines
}
