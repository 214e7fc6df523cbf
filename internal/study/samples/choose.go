package samples

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// The rules of [Table.ChooseFeatures].
const (
	// mostRated bounds the pictures on which features are compared.
	mostRated = 1000
	// The search ends at the table's own features if their groups are this stable, and this share of the pictures is grey.
	enough = 0.98
	// The best two are stacked if that keeps this share of the best evidence.
	closeCall = 0.85
	// Two even, stable groups have nearly this evidence. A histogram that shows two needs as
	// much, since on less it splits photographs by their backgrounds. Plain features join
	// others than pixels only if they have this much more.
	twoGroups = 0.6
)

// The features that are compared.
const (
	pixels  = "pixels"
	texture = "lbp:grid=1"
	colour  = "histogram"
)

var shapes = []string{"gabor", "hog", "scattering:orientations=4"}

// A Rating holds the groups that a chain's features show.
type Rating struct {
	Chain string
	*hierarchy.Hierarchy
	Chosen bool
	x      *mat.Dense
}

// ChooseFeatures takes prepared pictures, and returns the table with the features that
// show groups most clearly, or k groups unless k is 0, and all ratings, best first.
// Pixels are replaced by better features, and any others are stacked with them.
// Results, blanks and repeats stay as they are.
func (t *Table) ChooseFeatures(ctx context.Context, catalog features.Catalog, k int, mustSplit bool) (*Table, []Rating, error) {
	if t.pictures == nil || t.x == nil {
		return nil, nil, errors.New("features are chosen only for pictures whose features are extracted")
	}
	drawn := work.Rand(0, "samples for features", 0).Perm(t.Len())[:min(t.Len(), mostRated)]
	slices.Sort(drawn)
	own, _, _ := strings.Cut(t.Features.Text, ":")
	ratings, err := t.Subset(drawn).rate(ctx, catalog, own, k)
	if err != nil {
		return nil, nil, err
	}
	eligible := sortRatings(ratings, own, mustSplit || k > 0)
	chosen := choose(eligible, ratings, own, mustSplit || k > 0)
	// Stacking doubles the features, which costs too much in a large set.
	if best := eligible[0]; chosen[0] == best.Chain && own == pixels && len(drawn) == t.Len() && len(eligible) > 1 && 2*eligible[1].Evidence > best.Evidence {
		var both mat.Dense
		both.Stack(best.x, eligible[1].x)
		stacked, err := auto.GroupEvidence(ctx, &both, k)
		if err != nil {
			return nil, nil, err
		}
		if stacked.Evidence > closeCall*best.Evidence && stacked.Trust != hierarchy.Guess {
			chosen = append(chosen, eligible[1].Chain)
		}
	}
	for i := range ratings {
		ratings[i].Chosen = slices.Contains(chosen, ratings[i].Chain)
	}
	if i := slices.Index(chosen, own); i >= 0 && len(chosen) == 1 {
		return t, ratings, nil
	} else if i >= 0 {
		chosen[i] = t.Features.Text
	}
	chain := chosen[0]
	if len(chosen) > 1 {
		chain = fmt.Sprintf("(%s | center | unit) + (%s | center | unit)", chosen[0], chosen[1])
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
	return all.Subset(t.ReadableIndex()), ratings, nil
}

// sortRatings puts the best first, and returns those that may be chosen.
func sortRatings(ratings []Rating, own string, mustSplit bool) []Rating {
	slices.SortStableFunc(ratings, func(a, b Rating) int { return cmp.Compare(b.Evidence, a.Evidence) })
	return slices.DeleteFunc(slices.Clone(ratings), func(r Rating) bool {
		isHistogram := r.Chain == texture || r.Chain == colour
		return r.Chain != own && !mustSplit && (r.Evidence == 0 || isHistogram && r.Level().K == 2 && r.Evidence < twoGroups)
	})
}

// choose returns the one or two chains to use.
func choose(eligible, all []Rating, own string, mustSplit bool) []string {
	best := eligible[0]
	ownIsNear := slices.ContainsFunc(eligible, func(r Rating) bool { return r.Chain == own && r.Evidence+twoGroups >= best.Evidence })
	switch {
	case best.Trust == hierarchy.Guess && !mustSplit, own != pixels && ownIsNear:
		return []string{own}
	case own != pixels:
		return []string{own, best.Chain}
	}
	// Pixels alone split the pictures of one object, by their light.
	whole := slices.IndexFunc(all, func(r Rating) bool {
		return slices.Contains(shapes, r.Chain) && r.Evidence == 0 && r.Trust != hierarchy.Guess
	})
	if whole >= 0 && best.Chain == pixels && best.Evidence > 0 && best.Trust != hierarchy.Clear && !mustSplit && 2*all[1].Evidence < best.Evidence {
		return []string{all[whole].Chain}
	}
	return []string{best.Chain}
}

// rate rates the table's own features and, unless those are enough, the others. Colour
// is rated beside pixels unless nearly all the pictures are grey, since pixels are blind to it.
func (t *Table) rate(ctx context.Context, catalog features.Catalog, own string, k int) ([]Rating, error) {
	first, err := auto.GroupEvidence(ctx, t.X(), k)
	if err != nil {
		return nil, err
	}
	images, err := t.thumbnails(ctx, true)
	if err != nil {
		return nil, err
	}
	var chains []string
	grey := slices.DeleteFunc(slices.Clone(images), (*features.Image).HasColor)
	if own == pixels && float64(len(grey)) < enough*float64(len(images)) {
		chains = []string{colour}
	}
	if first.Trust != hierarchy.Clear || first.Stability < enough || first.Evidence == 0 {
		chains = slices.Concat(chains, shapes, []string{texture})
	}
	ratings := []Rating{{Chain: own, Hierarchy: first, x: t.X()}}
	for _, chain := range chains {
		x, err := t.describe(ctx, catalog, chain, images)
		if err != nil {
			return nil, err
		}
		found, err := auto.GroupEvidence(ctx, x, k)
		if err != nil {
			return nil, err
		}
		ratings = append(ratings, Rating{Chain: chain, Hierarchy: found, x: x})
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
