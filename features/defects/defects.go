// Package defects finds where a picture is unlike good ones. The good pictures'
// patches are modelled by a union of affine subspaces, each a Gaussian, and a
// patch's squared Mahalanobis distance from the nearest is its value in the map.
package defects

import (
	"context"
	"fmt"
	"image"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

var settings = struct {
	// A model learns from up to mostPictures, as far as they fit in mostValues
	// features. Its chain and grid come from the firstPictures.
	firstPictures, mostPictures, mostValues int
	// Moved copies of good pictures fill copiedValues features, with up to mostPoses of each.
	copiedValues, mostPoses int
	// The principal components, or a scorer, are learned from sampledPatches.
	sampledPatches int
	// A patch keeps mostDimensions principal components. The first keyDimensions
	// and its position select the candidates, the subspaces that it is compared with.
	mostDimensions, keyDimensions, candidates int
	// There is a subspace for every patchesPerDimension × dimensions patches.
	patchesPerDimension float64
	mostSubspaces       int
	// There are up to overlap times as many, as far as their matrices fit in modelValues.
	overlap, modelValues int
	// Up to oddSubspaces more are for the good patches that score above odd when held out.
	odd          float64
	oddSubspaces int
	// ridge is added to every variance, as a share of the mean one.
	ridge float64
	// A picture's score is the mean of its map's worstPatches.
	worstPatches int
	folds        int
	// Pictures closer than nearCopy times the median distance of two share a fold.
	nearCopy float64
	// Patches on opposite sides of a picture differ by positionWeight deviations of
	// the features, times Detector.Position.
	positionWeight float64
	// Of pictures that may have defects, the trusted share is learned from. The mixtures
	// that pick it have only subspaces that the common share of the pictures use.
	trusted, common float64
	coarseSubspaces int
	// A patch is shared among the kinds by exp(−distance²/kindVariance). A share that leaves its range
	// by placeChange scores 1, and a summary scores from wholeChange deviations on. Each deviation is at least leastDeviation.
	kinds                                                  int
	kindVariance, placeChange, wholeChange, leastDeviation float64
}{
	firstPictures: 32, mostPictures: 250, mostValues: 1 << 27, copiedValues: 12e6, mostPoses: 8, sampledPatches: 1 << 14,
	mostDimensions: 128, keyDimensions: 64, candidates: 4,
	patchesPerDimension: 2.5, mostSubspaces: 400, overlap: 3, modelValues: 400 << 14, odd: 8, oddSubspaces: 48,
	ridge: 1e-3, worstPatches: 8, folds: 10, nearCopy: 0.3, positionWeight: 16,
	trusted: 0.7, common: 0.3, coarseSubspaces: 32,
	kinds: 6, kindVariance: 0.25, placeChange: 0.3, wholeChange: 4, leastDeviation: 0.001,
}

// Few is the number of pictures that it takes to tell the usual from the odd.
const Few = 5

// matrix has a patch or a centre in each row.
type matrix = kernel.Matrix[float32]

// Detector maps the defects of pictures like those that it was learned from.
type Detector struct {
	// Across and Down count the patches of every picture, whatever its shape.
	Across int `json:"across"`
	Down   int `json:"down"`
	// Pictures counts those that it was learned from.
	Pictures int `json:"pictures"`
	// Copies counts the moved copies that it was learned from too, and Turns tells that they were turned.
	Copies int  `json:"copies,omitempty"`
	Turns  bool `json:"turns,omitempty"`
	// Ignored, unless nil, marks the patches that are left out.
	Ignored    []bool     `json:"ignored,omitempty"`
	Components components `json:"components,omitzero"`
	Mixture    *mixture   `json:"mixture,omitempty"`
	Layout     *layout    `json:"layout,omitempty"`
	// Scorer, if set, takes the place of those three.
	Scorer *features.LearnedScorer `json:"scorer,omitempty"`
	// Position is the share of the variance between a picture's patches that their places explain.
	Position float64 `json:"position"`
	// Allowances, unless nil, divide the distance at each place.
	Allowances []float64 `json:"allowances,omitempty"`
	// Unit is the squared distance that counts as 1: the median held-out score.
	Unit float64 `json:"unit"`

	// heldOut has, by its path, the measures of each picture that was sampled for
	// learning, by a detector that was fitted without it.
	heldOut map[string]measures
}

// measures are a picture's squared distances from the subspaces, and what [layout.compare] gives.
type measures struct {
	distances, places []float64
	whole             float64
}

// AsSaved returns the detector as a file would give it, which holds no picture out.
func (d Detector) AsSaved() Detector {
	d.heldOut = nil
	return d
}

// Subspaces counts the subspaces.
func (d *Detector) Subspaces() int {
	if d.Mixture == nil {
		return 0
	}
	return len(d.Mixture.Subspaces)
}

// Map returns a value for each patch of an entry's picture, and its score. The
// chain is the one that [Learn] gave.
func (d *Detector) Map(ctx context.Context, catalog features.Catalog, chain features.Chain, entry *features.Entry, img *features.Image) (*mat.Dense, float64, error) {
	m, known := d.heldOut[entry.FullPath()]
	if !known {
		patches, err := d.describe(ctx, catalog, chain, img)
		if err != nil {
			return nil, 0, err
		}
		if d.Scorer == nil {
			if patches.Cols != d.Components.Axes.Rows {
				return nil, 0, fmt.Errorf("a patch has %d features, and the model was fitted to %d", patches.Cols, d.Components.Axes.Rows)
			}
			patches = d.Components.of(patches)
		}
		if m, err = d.measure(ctx, catalog, patches); err != nil {
			return nil, 0, err
		}
	}
	values, score := d.scaled(m)
	return mat.NewDense(d.Down, d.Across, values), score, nil
}

// scaled joins a picture's measures into its map and its score.
func (d *Detector) scaled(m measures) ([]float64, float64) {
	values := floats.ScaleTo(make([]float64, len(m.distances)), 1/d.Unit, m.distances)
	for i, value := range m.places {
		values[i] = max(values[i], d.Position*d.Position*value)
	}
	return values, max(score(values), m.whole)
}

func (d *Detector) cells() image.Point { return image.Pt(d.Across, d.Down) }

func (d *Detector) describe(ctx context.Context, catalog features.Catalog, chain features.Chain, img *features.Image) (matrix, error) {
	grid, err := catalog.ExtractGrid(ctx, chain, d.cells(), d.covered(img))
	if err != nil {
		return matrix{}, err
	}
	return kernel.Clone[float32](linalg.View(grid.X).T()), nil
}

// measure takes a picture's patches. Their distances are slightly smoothed.
func (d *Detector) measure(ctx context.Context, catalog features.Catalog, patches matrix) (m measures, err error) {
	values := make([]float32, patches.Rows)
	if d.Scorer == nil {
		values = d.Mixture.distances(patches, d.cells())
	} else {
		scores, err := catalog.Score(ctx, d.Scorer, columns(patches))
		if err != nil {
			return m, err
		}
		kernel.Convert(values, scores)
	}
	if m.distances = smoothed(values, d.Across); d.Layout != nil {
		m.places, m.whole = d.Layout.compare(patches, d.Across)
	}
	if d.Allowances != nil {
		floats.Div(m.distances, d.Allowances)
	}
	for i, ignored := range d.Ignored {
		if ignored {
			m.distances[i] = 0
		}
	}
	return m, nil
}

func columns(patches matrix) *mat.Dense { return linalg.Dense(kernel.Clone[float64](patches.T())) }

func score(distances []float64) float64 {
	worst := slices.Sorted(slices.Values(distances))[max(0, len(distances)-settings.worstPatches):]
	return floats.Sum(worst) / float64(len(worst))
}
