package hierarchy

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// Centres places new samples among islands.
type Centres struct {
	// A sample is taken less Origin and times Scale, which makes the reach 1.
	Origin []float64 `json:"origin"`
	Scale  float64   `json:"scale"`
	// Clumps has a row for each group: its mean, and then the root of its variance.
	Clumps linalg.Stored[float32] `json:"clumps"`
}

// NewCentres takes the groups of the columns of x, which count from 1, and their [Hierarchy.Reach].
func NewCentres(x *mat.Dense, groups []int, reach float64) *Centres {
	return centred(x, 1/math.Sqrt(reach)).With(x, groups)
}

func centred(x *mat.Dense, scale float64) Centres {
	c := Centres{Origin: make([]float64, x.RawMatrix().Rows), Scale: scale}
	linalg.EachRow(x, func(j int, row []float64) { c.Origin[j] = stat.Mean(row, nil) })
	return c
}

// clumpsOf returns a clump for each column of x.
func (c Centres) clumpsOf(x *mat.Dense) nearest.Points {
	points := kernel.NewMatrix[float32](x.RawMatrix().Cols, len(c.Origin)+1)
	points.RowChunks(func(from, to int) {
		for j, mean := range c.Origin {
			for i, v := range x.RawRowView(j)[from:to] {
				points.Row(from + i)[j] = float32((v - mean) * c.Scale)
			}
		}
	})
	return points
}

// With returns the centres with more groups, which count from 1 among the columns of x.
func (c Centres) With(x *mat.Dense, groups []int) *Centres {
	added := gathered(c.clumpsOf(x), fromOne(groups))
	added.Rows, added.Data = c.Clumps.Rows+added.Rows, slices.Concat(c.Clumps.Data, added.Data)
	c.Clumps.Matrix = added
	return &c
}

// Fits tells whether centres that were read from a file are whole, and for samples of that length.
func (c Centres) Fits(length int) bool {
	return len(c.Origin) == length && c.Scale > 0 && c.Clumps.Cols == length+1
}

// Place gives each column of x the nearest group within reach, or 0, and a confidence.
// Origins are as in [IslandSettings].
func (c Centres) Place(ctx context.Context, x *mat.Dense, origins []int) (groups []int, confidence []float64, err error) {
	lists, err := nearest.Search{Count: 2}.To(ctx, c.clumpsOf(x), c.Clumps.Matrix)
	var claims []link
	for i, list := range lists {
		for _, near := range list {
			claims = append(claims, link{int32(i), near.Index, near.Square})
		}
	}
	groups, confidence = make([]int, len(lists)), make([]float64, len(lists))
	for _, claim := range grant(claims, 1, identity(c.Clumps.Rows), origins, map[seat]bool{}) {
		groups[claim.a], confidence[claim.a] = int(claim.b)+1, Within(float64(claim.distance), 1)
		for _, other := range lists[claim.a] {
			if other.Index != claim.b {
				confidence[claim.a] *= Within(float64(claim.distance), max(float64(other.Square), 1e-30))
			}
		}
	}
	return groups, confidence, err
}

// A seat is a group's room for one sample of an origin.
type seat struct{ group, origin int }

// grant takes the claims of samples a to the groups[b], and returns the shortest of
// each sample that is within reach and finds its seat free.
func grant(claims []link, reach float32, groups []int32, origins []int, taken map[seat]bool) (granted []link) {
	placed := map[int32]bool{}
	slices.SortStableFunc(claims, byDistance)
	for _, claim := range claims {
		if placed[claim.a] || claim.distance >= reach {
			continue
		}
		if origins != nil {
			wanted := seat{int(groups[claim.b]), origins[claim.a]}
			if taken[wanted] {
				continue
			}
			taken[wanted] = true
		}
		placed[claim.a], granted = true, append(granted, claim)
	}
	return granted
}

// gathered returns a clump for each number of the groups. A point of group −1 is in none.
func gathered(points nearest.Points, groups []int32) nearest.Points {
	k := int(slices.Max(groups)) + 1
	clumps, sizes, scratch := kernel.NewMatrix[float32](k, points.Cols), make([]float32, k), make([]float32, points.Cols)
	for i, group := range groups {
		if group >= 0 {
			sizes[group]++
			absorb(clumps.Row(int(group)), points.Row(i), scratch, 1/sizes[group])
		}
	}
	return clumps
}

// Within returns how sure it is that a distance is below a reach: one half at the reach
// itself, and 0.9 at four fifths of it.
func Within(distance, reach float64) float64 { return 1 / (1 + math.Pow(distance/reach, 10)) }
