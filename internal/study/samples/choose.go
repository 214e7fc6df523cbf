package samples

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// choiceSettings control [Table.ChooseFeatures].
var choiceSettings = struct {
	// sampleSize bounds the pictures on which features are compared.
	sampleSize int
	// The search ends at pixels if their evidence is enough times that of chance.
	enough float64
	// The runner-up is stacked with the best if it has this share of its evidence.
	closeCall float64
	// leastForTexture is the evidence that texture needs, however many the
	// samples. On less, it splits photographs by their backgrounds.
	leastForTexture float64
	// One object under varied light spans under objectRank dimensions, and has
	// objectEnergy of its energy in three (Basri and Jacobs 2003).
	objectRank   int
	objectEnergy float64
	// Features with under this share of the pixels' evidence do not confirm it.
	unconfirmed float64
}{sampleSize: 1000, enough: 10, closeCall: 0.85, leastForTexture: 0.25, objectRank: 9, objectEnergy: 0.8, unconfirmed: 0.5}

// The features that are compared.
const (
	pixels  = "pixels"
	gabor   = "gabor"
	texture = "lbp:grid=1"
)

var shapes = []string{gabor, "hog", "scattering:orientations=4"}

// A Rating is the evidence of groups that a chain's features give.
type Rating struct {
	Chain string
	auto.Structure
	Chosen bool
}

// ChooseFeatures takes prepared pixels, and returns the table with the features
// whose evidence of groups is strongest, and all ratings, best first. Pixels
// stay if no evidence is above chance, unless the samples must be split.
// Results, blanks and repeats stay as they are.
func (t *Table) ChooseFeatures(ctx context.Context, catalog features.Catalog, mustSplit bool) (*Table, []Rating, error) {
	if t.pictures == nil || t.x == nil {
		return nil, nil, errors.New("features are chosen only for pictures whose pixels are extracted")
	}
	drawn := work.Rand(0, "samples for features", 0).Perm(t.Len())[:min(t.Len(), choiceSettings.sampleSize)]
	slices.Sort(drawn)
	ratings, err := t.Subset(drawn).rate(ctx, catalog)
	if err != nil {
		return nil, nil, err
	}
	// Stacking doubles the features, which costs too much in a large set.
	chain := choose(ratings, mustSplit, len(drawn) == t.Len())
	if chain == pixels {
		return t, ratings, nil
	}
	extraction, err := t.Extract(ctx, catalog, features.Chain{Text: chain})
	if err != nil {
		return nil, nil, err
	}
	normalized, err := catalog.Transform(ctx, features.Chain{Text: t.Normalize.Text}, extraction.X)
	if err != nil {
		return nil, nil, err
	}
	all := t.WithFeatures(extraction)
	all.x, all.Normalize, all.Levels = normalized.X, normalized.Chain, auto.MeasureLevels(extraction.X)
	return all.Subset(t.Places()), ratings, nil
}

// choose sorts the ratings, marks the chosen ones, and returns their chain.
func choose(ratings []Rating, mustSplit, mayStack bool) string {
	slices.SortStableFunc(ratings, func(a, b Rating) int { return cmp.Compare(b.Evidence, a.Evidence) })
	if !mustSplit && groupsByLight(ratings) {
		ratings[slices.IndexFunc(ratings, func(r Rating) bool { return r.Chain == gabor })].Chosen = true
		return gabor
	}
	var eligible []*Rating
	for i, r := range ratings {
		if r.Chain == pixels || (mustSplit || r.Evidence > r.Chance) && (r.Chain != texture || r.Evidence > choiceSettings.leastForTexture) {
			eligible = append(eligible, &ratings[i])
		}
	}
	best := eligible[0]
	best.Chosen = true
	if !mayStack || !slices.Contains(shapes, best.Chain) {
		return best.Chain
	}
	if next := eligible[1]; slices.Contains(shapes, next.Chain) && next.Evidence > choiceSettings.closeCall*best.Evidence {
		next.Chosen = true
		return fmt.Sprintf("(%s | center | unit) + (%s | center | unit)", best.Chain, next.Chain)
	}
	return best.Chain
}

// groupsByLight tells whether sorted ratings look like those of one object, whose
// pictures only pixels split. Gabor filters ignore the light that does so.
func groupsByLight(ratings []Rating) bool {
	first, s := ratings[0], choiceSettings
	return len(ratings) > 1 && first.Chain == pixels && first.Evidence > first.Chance &&
		first.Rank < s.objectRank && first.InThreeDimensions > s.objectEnergy && ratings[1].Evidence < s.unconfirmed*first.Evidence
}

// rate rates the table's pixels and, unless those are enough, the other features.
func (t *Table) rate(ctx context.Context, catalog features.Catalog) ([]Rating, error) {
	var ratings []Rating
	add := func(chain string, x *mat.Dense) error {
		structure, err := auto.Survey(ctx, x)
		ratings = append(ratings, Rating{Chain: chain, Structure: structure})
		return err
	}
	if err := add(pixels, t.X()); err != nil || ratings[0].Evidence > choiceSettings.enough*ratings[0].Chance {
		return ratings, err
	}
	images, err := t.thumbnails(ctx, false)
	if err != nil {
		return nil, err
	}
	for _, chain := range append(slices.Clip(shapes), texture) {
		x, err := t.describe(ctx, catalog, chain, images)
		if err == nil {
			err = add(chain, x)
		}
		if err != nil {
			return nil, err
		}
	}
	return ratings, nil
}

// thumbnails are enough to compare features on, and the set usually has them already.
func (t *Table) thumbnails(ctx context.Context, color bool) ([]*features.Image, error) {
	images := make([]*features.Image, t.Len())
	return images, work.Each(ctx, len(images), func(k int) error {
		thumbnail, err := t.pictures.Thumbnail(ctx, t.samples[k], features.ThumbnailSize)
		if err != nil {
			return err
		}
		if images[k] = features.ImageFromStd(thumbnail); !color {
			images[k] = images[k].Gray()
		}
		return nil
	})
}

// describe extracts features, and normalises them as the table's own are.
func (t *Table) describe(ctx context.Context, catalog features.Catalog, chain string, images []*features.Image) (*mat.Dense, error) {
	extraction, err := catalog.ExtractImages(ctx, features.Chain{Text: chain}, images...)
	if err == nil {
		extraction, err = catalog.Transform(ctx, features.Chain{Text: t.Normalize.Text}, extraction.X)
	}
	if err != nil {
		return nil, err
	}
	return extraction.X, nil
}
