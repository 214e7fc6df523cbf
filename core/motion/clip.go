// Package motion prepares feature tracks for subspace segmentation, and scores
// the resulting groups.
//
// Tracks are a 2F × n matrix: a column holds x and y in each of F frames in
// turn, and NaN where its point was not seen. Under an affine camera the tracks
// of one rigid body lie in an affine subspace of at most three dimensions
// (Tomasi and Kanade 1992).
package motion

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// MinFrames is the fewest frames that can tell rigid motions apart: the
// subspaces of one or two frames nearly fill their space.
const MinFrames = 3

// scoredFrames is the most frames that Surprise uses. Between closer frames
// a step is mostly jitter.
const scoredFrames = 40

// minTracks is the fewest tracks that overdetermine one motion.
const minTracks = 5

// Clip is a run of frames, with the tracks that are seen all through it.
type Clip struct {
	// From and To bound the frames, counted from 0 with To left out.
	From, To int
	// Complete lists the tracks that are seen in all of those frames, except
	// the Erratic ones, which move unlike all others, as when a tracker loses its point.
	Complete, Erratic []int
	// Seen counts the clip's frames in which each track is seen, complete or not.
	Seen []int

	// points are the clip's frames of all tracks, moved to the origin and
	// scaled to a root mean square of 1; raw and centered are the complete ones.
	points, raw, centered *mat.Dense
	// scored is the part of centered that Surprise uses.
	scored stepSet
}

// NewClip takes all the frames if at least half of the tracks are complete,
// and otherwise the run of frames in which complete tracks have most points.
func NewClip(tracks *mat.Dense) (*Clip, error) {
	rows, n := tracks.Dims()
	if rows%2 != 0 {
		return nil, fmt.Errorf("tracks need an x and a y row for each frame, not %d rows", rows)
	}
	if rows < 2*MinFrames || n < minTracks {
		return nil, fmt.Errorf("there are %d tracks in %d frames: motions need at least %d tracks in %d frames", n, rows/2, minTracks, MinFrames)
	}
	c := &Clip{Seen: make([]int, n)}
	c.From, c.To = bestFrames(tracks)
	for j := range n {
		for f := c.From; f < c.To; f++ {
			if isSeen(tracks, f, j) {
				c.Seen[j]++
			}
		}
		if c.Seen[j] == c.To-c.From {
			c.Complete = append(c.Complete, j)
		}
	}
	if c.From == c.To {
		return nil, fmt.Errorf("no %d tracks are all seen in the same %d frames in a row: give longer tracks", minTracks, MinFrames)
	}
	c.points = mat.DenseCopyOf(tracks.Slice(2*c.From, 2*c.To, 0, n))
	c.raw = columns(c.points, c.Complete)
	if err := c.center(); err != nil {
		return nil, err
	}
	if err := c.removeErratic(); err != nil {
		return nil, err
	}
	c.raw = columns(tracks.Slice(2*c.From, 2*c.To, 0, n).(*mat.Dense), c.Complete)
	return c, nil
}

// removeErratic moves tracks from Complete to Erratic, in rounds, since the worst ones mask the others.
func (c *Clip) removeErratic() (err error) {
	const rounds = 4
	for round := 0; ; round++ {
		c.centered = columns(c.points, c.Complete)
		if c.scored, err = newStepSet(c.centered, (c.To-c.From+scoredFrames-1)/scoredFrames); err != nil {
			return err
		}
		erratic := c.scored.erratic()
		if round == rounds || len(erratic) == 0 || len(c.Complete)-len(erratic) < minTracks {
			slices.Sort(c.Erratic)
			return nil
		}
		for _, i := range slices.Backward(erratic) {
			c.Erratic, c.Complete = append(c.Erratic, c.Complete[i]), slices.Delete(c.Complete, i, i+1)
		}
	}
}

func isSeen(tracks *mat.Dense, frame, j int) bool {
	sum := tracks.At(2*frame, j) + tracks.At(2*frame+1, j)
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

// bestFrames returns an empty run if none has enough frames and tracks.
func bestFrames(tracks *mat.Dense) (from, to int) {
	rows, n := tracks.Dims()
	frames, most := rows/2, 0
	runs := make([]int, n) // the frames in a row that each track has lasted
	for f := range frames {
		byRun := make([]int, f+2)
		for j := range runs {
			if runs[j]++; !isSeen(tracks, f, j) {
				runs[j] = 0
			}
			byRun[runs[j]]++
		}
		if f == frames-1 && byRun[frames] >= max(minTracks, (n+1)/2) {
			return 0, frames
		}
		for length, lasted := f+1, 0; length >= MinFrames; length-- {
			if lasted += byRun[length]; lasted >= minTracks && length*lasted > most {
				from, to, most = f+1-length, f+1, length*lasted
			}
		}
	}
	return from, to
}

func columns(x *mat.Dense, keep []int) *mat.Dense {
	return linalg.Transposed(linalg.SelectRows(linalg.Transposed(x), keep))
}

// center subtracts one origin from all frames, which keeps the motion that the points share.
func (c *Clip) center() error {
	rows, _ := c.raw.Dims()
	var origin [2]float64
	for i := range rows {
		origin[i%2] += stat.Mean(c.raw.RawRowView(i), nil) / float64(rows/2)
	}
	for i := range rows {
		floats.AddConst(-origin[i%2], c.points.RawRowView(i))
	}
	scale := rootMeanSquare(linalg.ColumnNorms(columns(c.points, c.Complete))) / math.Sqrt(float64(rows))
	if isSpread := scale > 1e-12*linalg.MaxAbs(c.raw) && !math.IsInf(1/scale, 0); !isSpread {
		return errors.New("every track stays at the same one point: check the columns for x and y")
	}
	c.points.Scale(1/scale, c.points)
	return nil
}

func rootMeanSquare(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// Matrix returns the complete tracks over a row of ones, which makes a linear
// subspace of each affine one. If centered is set, their coordinates have mean
// 0 and a root mean square of 1, so the picture's size and origin do not matter.
func (c *Clip) Matrix(centered bool) *mat.Dense {
	tracks := c.raw
	if centered {
		tracks = c.centered
	}
	ones := make([]float64, len(c.Complete))
	floats.AddConst(1, ones)
	var x mat.Dense
	x.Stack(tracks, mat.NewDense(1, len(ones), ones))
	return &x
}

// Lambdas returns the weights of LRR's error term that are worth trying on x.
// LRR keeps a direction once λn times its typical coordinate passes 1, so these
// keep detail from 1/128 of a track's length down to 1/16384, in steps of two.
func Lambdas(x *mat.Dense) []float64 {
	lengths := linalg.ColumnNorms(x)
	unit := 1 / (float64(len(lengths)) * rootMeanSquare(lengths))
	var lambdas []float64
	for detail := 128.0; detail <= 16384; detail *= 2 {
		lambdas = append(lambdas, detail*unit)
	}
	return lambdas
}
