package motion

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// steps returns the displacement into each of the given frames from the one before,
// divided by the square root of the time between them. A tracker drifts, so its errors are
// independent in steps but not in positions.
func steps(points *mat.Dense, frames []int) *mat.Dense {
	_, n := points.Dims()
	moves, before := mat.NewDense(2*len(frames), n, nil), -1
	for i, f := range frames {
		for axis := range 2 {
			row := moves.RawRowView(2*i + axis)
			if copy(row, points.RawRowView(2*f+axis)); before >= 0 {
				floats.Sub(row, points.RawRowView(2*before+axis))
			}
			floats.Scale(1/math.Sqrt(float64(f-before)), row)
		}
		before = f
	}
	return moves
}

// stepSet holds the steps of complete tracks.
type stepSet struct {
	steps *mat.Dense
	// all is one body fitted to them all.
	all body
}

// newStepSet takes one frame in every stride.
func newStepSet(points *mat.Dense, stride int) (stepSet, error) {
	rows, _ := points.Dims()
	moves := steps(points, slices.DeleteFunc(linalg.Span(0, rows/2), func(f int) bool { return f%stride != 0 }))
	all, err := fitBody(moves)
	return stepSet{moves, all}, err
}

// erratic lists the tracks that the other tracks do not predict: their leverage is
// above 3/4, and its odds are ten times the median.
func (f stepSet) erratic() (tracks []int) {
	const usualMotions = 3
	all := f.all
	all.ridge = f.ridge(usualMotions)
	odds, _ := all.distances(f.steps)
	for i, leverage := range odds {
		odds[i] = leverage / max(1-leverage, 1e-12)
	}
	limit := max(3, 10*linalg.Median(odds))
	for i := range odds {
		if odds[i] > limit {
			tracks = append(tracks, i)
		}
	}
	return tracks
}

// ridge is a prior equal to one track of pure noise for each dimension. The noise
// is estimated from what k motions cannot span.
func (f stepSet) ridge(k int) float64 {
	const least = 1e-12 // for tracks without noise
	rows, n := f.steps.Dims()
	spanned := min(4*k-1, rows-1, n-2)
	rest := f.all.axes.Values[min(spanned, len(f.all.axes.Values)):]
	return float64(rows) * (floats.Dot(rest, rest)/float64(n*(rows-spanned)) + least)
}

// bodies fits each group, and returns its tracks too. Groups count from 1; one
// of fewer than two tracks gets the zero body.
func (f stepSet) bodies(groups []int) ([]body, []*mat.Dense, error) {
	if _, n := f.steps.Dims(); len(groups) != n {
		return nil, nil, fmt.Errorf("there are %d groups for %d complete tracks: give one for each", len(groups), n)
	}
	if slices.Min(groups) < 0 || slices.Max(groups) > len(groups) {
		return nil, nil, errors.New("groups must count from 1, with 0 for a track set aside")
	}
	members := make([][]int, slices.Max(groups)+1)
	for j, group := range groups {
		members[group] = append(members[group], j)
	}
	bodies, tracks := make([]body, len(members)), make([]*mat.Dense, len(members))
	for group := 1; group < len(members); group++ {
		if len(members[group]) < 2 {
			continue
		}
		var err error
		tracks[group] = columns(f.steps, members[group])
		if bodies[group], err = fitBody(tracks[group]); err != nil {
			return nil, nil, err
		}
		bodies[group].ridge = f.ridge(len(members) - 1)
	}
	return bodies, tracks, nil
}

// Surprise scores a grouping of the complete tracks without labels: it is the
// mean of minus the log density of each track, predicted from the other tracks
// of its group. Lower is better. It is +Inf if a track is set aside or a group
// has under five tracks: any four tracks fit a rigid motion, even wrong ones.
func (c *Clip) Surprise(groups []int) (float64, error) {
	bodies, tracks, err := c.scored.bodies(groups)
	if err != nil {
		return 0, err
	}
	sum, scored := 0.0, 0
	for group, b := range bodies {
		if b.tracks < minTracks {
			continue
		}
		distances, logDet := b.distances(tracks[group])
		for _, squared := range distances {
			sum += b.heldOut(squared, logDet)
		}
		scored += b.tracks
	}
	if scored < len(groups) {
		return math.Inf(1), nil
	}
	return sum/float64(scored) + math.Log(float64(scored-1)), nil
}

// Extend turns a grouping of the complete tracks into one of all tracks. Any
// other track joins the group that best predicts the points it has, or
// gets 0 if it is seen in fewer than MinFrames of the clip's frames.
func (c *Clip) Extend(ctx context.Context, groups []int) ([]int, error) {
	everyFrame, err := newStepSet(c.centered, 1)
	if err != nil {
		return nil, err
	}
	bodies, _, err := everyFrame.bodies(groups)
	if err != nil {
		return nil, err
	}
	all := make([]int, len(c.Seen))
	for i, j := range c.Complete {
		all[j] = groups[i]
	}
	return all, work.Each(ctx, len(all), func(j int) (err error) {
		if _, isComplete := slices.BinarySearch(c.Complete, j); !isComplete && c.Seen[j] >= MinFrames {
			all[j], err = c.nearest(bodies, j)
		}
		return err
	})
}

func (c *Clip) nearest(bodies []body, j int) (nearest int, err error) {
	frames := slices.DeleteFunc(linalg.Span(0, c.To-c.From), func(f int) bool { return !isSeen(c.points, f, j) })
	track := steps(c.points.Slice(0, 2*(c.To-c.From), j, j+1).(*mat.Dense), frames)
	least := math.Inf(1)
	for group, b := range bodies {
		if b.tracks == 0 {
			continue
		}
		if b, err = b.within(frames); err != nil {
			return 0, err
		}
		squared, logDet := b.distances(track)
		if surprise := b.surprise(squared[0], logDet); surprise < least {
			nearest, least = group, surprise
		}
	}
	return nearest, nil
}
