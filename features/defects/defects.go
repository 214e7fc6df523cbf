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
	// A model learns from fewestPictures to mostPictures, as far as they fit in
	// mostValues features. Its chain and grid come from the firstPictures.
	fewestPictures, firstPictures, mostPictures, mostValues int
	// The principal components, or a scorer, are learned from sampledPatches.
	sampledPatches int
	// A patch keeps mostDimensions principal components. The first keyDimensions
	// and its position select the candidates, the subspaces that it is compared with.
	mostDimensions, keyDimensions, candidates int
	// There is a subspace for every patchesPerDimension × dimensions patches.
	patchesPerDimension float64
	mostSubspaces       int
	// ridge is added to every variance, as a share of the mean one.
	ridge float64
	// A picture's score is the mean of its map's worstPatches.
	worstPatches int
	folds        int
	// Pictures closer than nearCopy times the median distance of two share a fold.
	nearCopy float64
	// Patches on opposite sides of a picture differ by positionWeight deviations of
	// the features, times the root of Detector.Position.
	positionWeight float64
	// Of pictures that may have defects, the trusted share is learned from. The mixtures
	// that pick it have only subspaces that the common share of the pictures use.
	trusted, common float64
	coarseSubspaces int
}{
	fewestPictures: 5, firstPictures: 32, mostPictures: 250, mostValues: 1 << 27, sampledPatches: 1 << 14,
	mostDimensions: 128, keyDimensions: 64, candidates: 4,
	patchesPerDimension: 2.5, mostSubspaces: 400, ridge: 1e-3, worstPatches: 8, folds: 5, nearCopy: 0.3,
	positionWeight: 8,
	trusted:        0.7, common: 0.3, coarseSubspaces: 32,
}

// matrix has a patch or a centre in each row.
type matrix = kernel.Matrix[float32]

// Detector maps the defects of pictures like those that it was learned from.
type Detector struct {
	// Across and Down count the patches of every picture, whatever its shape.
	Across int `json:"across"`
	Down   int `json:"down"`
	// Pictures counts those that it was learned from.
	Pictures   int        `json:"pictures"`
	Components components `json:"components,omitzero"`
	Mixture    *mixture   `json:"mixture,omitempty"`
	// Scorer, if set, takes the place of those two.
	Scorer *features.LearnedScorer `json:"scorer,omitempty"`
	// Position is the share of the variance between a picture's patches that their places explain.
	Position float64 `json:"position"`
	// Unit is the squared distance that counts as 1: the median held-out score.
	Unit float64 `json:"unit"`

	// heldOut has, by its path, the distances of each picture that was sampled for
	// learning, from a mixture that was fitted without it.
	heldOut map[string][]float64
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
	distances, known := d.heldOut[entry.FullPath()]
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
		if distances, err = d.distances(ctx, catalog, patches); err != nil {
			return nil, 0, err
		}
	}
	values := floats.ScaleTo(make([]float64, len(distances)), 1/d.Unit, distances)
	return mat.NewDense(d.Down, d.Across, values), score(distances) / d.Unit, nil
}

func (d *Detector) cells() image.Point { return image.Pt(d.Across, d.Down) }

func (d *Detector) describe(ctx context.Context, catalog features.Catalog, chain features.Chain, img *features.Image) (matrix, error) {
	grid, err := catalog.ExtractGrid(ctx, chain, d.cells(), img)
	if err != nil {
		return matrix{}, err
	}
	return kernel.Clone[float32](linalg.View(grid.X).T()), nil
}

// distances returns the values of a picture's patches, slightly smoothed.
func (d *Detector) distances(ctx context.Context, catalog features.Catalog, patches matrix) ([]float64, error) {
	if d.Scorer == nil {
		return smoothed(d.Mixture.distances(patches, d.cells()), d.Across), nil
	}
	scores, err := catalog.Score(ctx, d.Scorer, columns(patches))
	if err != nil {
		return nil, err
	}
	values := make([]float32, len(scores))
	kernel.Convert(values, scores)
	return smoothed(values, d.Across), nil
}

func columns(patches matrix) *mat.Dense { return linalg.Dense(kernel.Clone[float64](patches.T())) }

func score(distances []float64) float64 {
	worst := slices.Sorted(slices.Values(distances))[max(0, len(distances)-settings.worstPatches):]
	return floats.Sum(worst) / float64(len(worst))
}
