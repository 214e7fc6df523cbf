package gallery

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/internal/work"
	"github.com/lrrlab/lrrlab/result"
)

// Ranking describes the samples of an album by their outlier scores.
type Ranking struct {
	Scores []float64
	Tiles  []result.Tile
	Labels []string
	// Threshold and Flagged, each optional, are what the run decided.
	Threshold *float64
	Flagged   []bool
	// X and E, if set, are the fitted samples and their errors, and Columns the
	// sample behind each column. Shape is set if a column is a picture.
	X, E    *mat.Dense
	Columns []int
	Shape   Shape
}

// AddRanking adds the samples to a section, highest score first.
func (a Album) AddRanking(ctx context.Context, section *result.Section, r Ranking) error {
	if i := slices.IndexFunc(r.Scores, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }); i >= 0 {
		return fmt.Errorf("score %d is %v, and a ranking needs finite scores", i+1, r.Scores[i])
	}
	threshold, pinned := r.cut()
	order := linalg.Span(0, len(r.Scores))
	key := func(i int) float64 {
		if pinned[i] {
			return math.Inf(1)
		}
		return r.Scores[i]
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(key(b), key(a)), a-b) })
	flagged := sort.Search(len(order), func(rank int) bool { return key(order[rank]) <= threshold })
	detailed := detailedSamples(order, flagged)
	if len(detailed) < len(order) {
		section.Text += fmt.Sprintf("\n\nDetails are kept for %d samples: the highest scores, and those around the run's threshold.", len(detailed))
	}
	pictures, err := a.load(ctx, detailed, features.ThumbnailSize)
	if err != nil {
		return err
	}
	for k, item := range detailed {
		r.Tiles[item].Pictures = pictures[k]
	}
	if r.X != nil {
		if err := r.addErrors(detailed); err != nil {
			return err
		}
	}
	section.Ranking = &result.Ranking{Threshold: threshold, Samples: make([]result.Ranked, len(order))}
	for rank, i := range order {
		section.Ranking.Samples[rank] = result.Ranked{Tile: r.Tiles[i], Label: r.Labels[i], Score: r.Scores[i], Pinned: pinned[i]}
	}
	return nil
}

// detailedSamples picks, of many ranked samples, those that a reader will look
// at: the first, and those on both sides of the last that was flagged.
func detailedSamples(order []int, flagged int) []int {
	const least, most, near = 400, 800, 200
	if len(order) <= most+2*near {
		return order
	}
	top := max(least, min(most, flagged+near))
	return slices.Concat(order[:top], order[max(top, flagged-near):max(top, min(len(order), flagged+near))])
}

// cut returns a threshold, and the samples to flag whatever it is, that
// together give exactly the samples that the run flagged.
func (r Ranking) cut() (threshold float64, pinned []bool) {
	// Only a finite threshold has a place on a slider.
	switch low, high := finiteRange(r.Scores); {
	case r.Threshold == nil && r.Flagged != nil, r.Threshold != nil && math.IsInf(*r.Threshold, -1):
		threshold = math.Nextafter(low, math.Inf(-1))
	case r.Threshold != nil && *r.Threshold < math.Inf(1):
		threshold = *r.Threshold
	default:
		threshold = high
	}
	for i, flagged := range r.Flagged {
		if !flagged {
			threshold = max(threshold, r.Scores[i])
		}
	}
	pinned = make([]bool, len(r.Scores))
	for i, flagged := range r.Flagged {
		pinned[i] = flagged && r.Scores[i] <= threshold
	}
	return threshold, pinned
}

// addErrors adds pictures of the reconstruction and the error to some tiles, or
// where a column is no picture, the features with the largest error.
func (r Ranking) addErrors(items []int) error {
	d, n := r.X.Dims()
	if rows, cols := r.E.Dims(); n != len(r.Columns) || rows != d || cols != n {
		return fmt.Errorf("the samples X are %d × %d and their errors E are %d × %d: they must match, with a column for each of %d samples", d, n, rows, cols, len(r.Columns))
	}
	column := slices.Repeat([]int{-1}, len(r.Tiles))
	for j, sample := range r.Columns {
		column[sample] = j
	}
	show := func(column []float64, low, high float64) image.Image {
		return shrunk(r.Shape.image(column, low, high), features.ThumbnailSize)
	}
	work.For(len(items), func(k int) {
		tile, j := &r.Tiles[items[k]], column[items[k]]
		if j < 0 {
			return
		}
		sample, residual := mat.Col(nil, j, r.X), mat.Col(nil, j, r.E)
		if r.Shape == (Shape{}) {
			tile.Note = strings.Trim(tile.Note+" · "+worstFeatures(residual), " ·")
			return
		}
		low, high := finiteRange(sample)
		if tile.Pictures == nil {
			tile.Pictures = append(tile.Pictures, show(sample, low, high))
		}
		floats.Sub(sample, residual)
		for i, v := range residual {
			residual[i] = math.Abs(v)
		}
		tile.Pictures = append(tile.Pictures, show(sample, low, high), show(residual, 0, (high-low)/2))
	})
	return nil
}

func worstFeatures(residual []float64) string {
	var worst []string
	for range 3 {
		largest := blas64.Iamax(blas64.Vector{N: len(residual), Inc: 1, Data: residual})
		if residual[largest] != 0 {
			worst, residual[largest] = append(worst, strconv.Itoa(largest+1)), 0
		}
	}
	if worst == nil {
		return ""
	}
	return "largest errors in features " + strings.Join(worst, ", ")
}
