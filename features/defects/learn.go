package defects

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// Options say how to learn.
type Options struct {
	// Chain describes the patches.
	Chain features.Chain
	// Patches is about how many a picture has.
	Patches int
	// Good tells that all the pictures are good. Otherwise most must be.
	Good bool
	// Scorer, if it has a name, scores the patches in place of a mixture.
	Scorer param.Choice
	Seed   uint64
}

// Learned is the result of [Learn].
type Learned struct {
	Detector *Detector
	// Chain has learned from the pictures too.
	Chain features.Chain
	// Length is the number of a patch's features.
	Length int
	// Scores has each picture's score while it was held out.
	Scores []float64
}

// learner holds a random sample of a set's pictures, as patches.
type learner struct {
	Options
	Detector
	catalog  features.Catalog
	pictures []matrix
	folds    []int
}

// Learn fits a detector to a set of pictures, all of which can be read.
func Learn(ctx context.Context, catalog features.Catalog, set *features.Set, options Options) (*Learned, error) {
	if n := len(set.Entries); n < settings.fewestPictures {
		return nil, param.Usagef("%s", tooFew(n, options.Good))
	}
	l := &learner{Options: options, Detector: Detector{heldOut: map[string][]float64{}}, catalog: catalog}
	order := work.Rand(options.Seed, "defects", 0).Perm(len(set.Entries))
	if err := l.read(ctx, set, order); err != nil {
		return nil, err
	}
	learned := &Learned{Detector: &l.Detector, Chain: l.Chain, Length: l.pictures[0].Cols, Scores: make([]float64, len(order))}
	distances, err := l.fit(ctx)
	if err != nil {
		return nil, err
	}
	l.Unit = l.unit(scores(distances))
	for k, own := range distances {
		// A copy of identical good pictures must not exceed their score by its rounding.
		const margin = 1e-3
		l.heldOut[set.Entries[order[k]].FullPath()], learned.Scores[order[k]] = own, score(own)/l.Unit+margin
	}
	rest := order[len(distances):]
	return learned, l.each(ctx, set, rest, func(k int, img *features.Image) (err error) {
		_, learned.Scores[rest[k]], err = l.Map(ctx, catalog, l.Chain, &set.Entries[rest[k]], img)
		return err
	})
}

// unit returns the median score. Identical pictures may have no distance at all.
func (l *learner) unit(scores []float64) float64 {
	if l.Options.Scorer.Name != "" {
		return cmp.Or(linalg.Median(scores), 1)
	}
	return max(linalg.Median(scores), 1)
}

// each decodes some entries, and calls use with each one's place among them.
func (l *learner) each(ctx context.Context, set *features.Set, rows []int, use func(k int, img *features.Image) error) error {
	return set.Subset(rows).Each(ctx, features.GridNeed(l.Patches), use)
}

// read describes as many pictures as a detector learns from, in the given order.
// The first ones settle the grid and the chain.
func (l *learner) read(ctx context.Context, set *features.Set, order []int) error {
	first := make([]*features.Image, min(len(order), settings.firstPictures))
	err := l.each(ctx, set, order[:len(first)], func(k int, img *features.Image) error {
		first[k] = img
		return nil
	})
	if err != nil {
		return err
	}
	l.chooseGrid(first)
	grid, err := l.catalog.ExtractGrid(ctx, l.Chain, l.cells(), first...)
	if err != nil {
		return err
	}
	all, each := linalg.View(grid.X).T(), l.Across*l.Down
	l.Chain, l.pictures = grid.Chain, make([]matrix, max(len(first), min(len(order), settings.mostPictures, settings.mostValues/(each*all.Cols))))
	for i := range first {
		l.pictures[i] = kernel.Clone[float32](all.Slice(i*each, (i+1)*each, 0, all.Cols))
	}
	more := l.pictures[len(first):]
	return l.each(ctx, set, order[len(first):len(l.pictures)], func(k int, img *features.Image) (err error) {
		more[k], err = l.describe(ctx, l.catalog, l.Chain, img)
		return err
	})
}

func tooFew(n int, good bool) string {
	if good {
		return fmt.Sprintf("at least %d good pictures are needed to learn from, and %d can be read", settings.fewestPictures, n)
	}
	return fmt.Sprintf("at least %d pictures are needed to learn from, and %d can be read: give more, or known good ones with --good", settings.fewestPictures, n)
}

// chooseGrid suits the picture of median proportions. A patch has at least 4 × 4 of its pixels.
func (l *learner) chooseGrid(images []*features.Image) {
	middle := slices.SortedStableFunc(slices.Values(images), func(a, b *features.Image) int {
		return cmp.Compare(a.Width*b.Height, b.Width*a.Height)
	})[len(images)/2]
	width, height := middle.FullSize()
	cells := middle.Cells(min(l.Patches, max(1, width*height/16)))
	l.Across, l.Down = cells.X, cells.Y
}

// A fitter returns the detector that some of the pictures give. A mixture leaves
// out the subspaces that under a share of those use.
type fitter func(ctx context.Context, chosen []bool, share float64) (Detector, error)

// fit learns the mixture or the scorer, and returns every picture's held-out distances.
func (l *learner) fit(ctx context.Context) (_ [][]float64, err error) {
	trusted := slices.Repeat([]bool{true}, len(l.pictures))
	core.ReportProgress(ctx, "learning", 0)
	if l.Options.Scorer.Name == "" {
		if l.Components, err = learnComponents(l.pictures); err != nil {
			return nil, err
		}
		work.For(len(l.pictures), func(i int) { l.pictures[i] = l.Components.of(l.pictures[i]) })
	}
	l.Position, l.folds = placeShare(l.pictures), foldsOf(l.pictures)
	if !l.Good {
		if err := l.screen(ctx, trusted); err != nil {
			return nil, err
		}
	}
	fit := l.fitter(trusted, settings.mostSubspaces)
	core.ReportProgress(ctx, "learning", 0.5)
	distances, err := l.holdOut(ctx, fit, trusted, 0)
	if err != nil {
		return nil, err
	}
	l.Pictures = count(trusted)
	l.Detector, err = fit(ctx, trusted, 0)
	core.ReportProgress(ctx, "learning", 1)
	return distances, err
}

// screen drops the likeliest defective pictures from the trusted ones. A defect
// that recurs would explain itself, so only common subspaces judge. It may get a
// subspace of its own or hide in a common one, so there is a coarse and a fine mixture.
func (l *learner) screen(ctx context.Context, trusted []bool) error {
	suspicion := make([]float64, len(trusted))
	for _, most := range []int{settings.coarseSubspaces, settings.mostSubspaces} {
		distances, err := l.holdOut(ctx, l.fitter(trusted, most), trusted, settings.common)
		if err != nil {
			return err
		}
		all := scores(distances)
		unit := l.unit(all)
		for i, score := range all {
			suspicion[i] = max(suspicion[i], score/unit)
		}
	}
	cut := linalg.Quantile(suspicion, settings.trusted)
	for i := range trusted {
		trusted[i] = suspicion[i] <= cut
	}
	return nil
}

func (l *learner) fitter(trusted []bool, most int) fitter {
	if l.Options.Scorer.Name != "" {
		return func(ctx context.Context, chosen []bool, _ float64) (d Detector, err error) {
			var pictures []matrix
			for i, patches := range l.pictures {
				if chosen[i] {
					pictures = append(pictures, patches)
				}
			}
			d = l.Detector
			d.Scorer, err = l.catalog.LearnScorer(ctx, l.Options.Scorer, columns(evenRows(pictures, settings.sampledPatches)))
			return d, err
		}
	}
	position := settings.positionWeight * math.Sqrt(l.Position)
	p := newPartition(l.pictures, trusted, l.cells(), position, most, work.Rand(l.Seed, "defects", 1))
	return func(ctx context.Context, chosen []bool, share float64) (d Detector, err error) {
		d = l.Detector
		d.Mixture, err = p.fit(ctx, chosen, share)
		return d, err
	}
}

// placeShare returns the share of the variance within a picture that a patch's place
// explains: the mean correlation of two pictures, patch by patch.
func placeShare(pictures []matrix) float64 {
	sum, squares := make([]float32, len(pictures[0].Data)), 0.0
	for _, patches := range pictures {
		own := kernel.Clone[float32](patches)
		center(own)
		// Unit lengths keep one extreme picture from deciding.
		if length := math.Sqrt(kernel.Dot(own.Data, own.Data)); length > 1e-3 {
			kernel.AddScaled(sum, sum, float32(1/length), own.Data)
			squares++
		}
	}
	return min(max((kernel.Dot(sum, sum)-squares)/max(squares*(squares-1), 1), 0), 1)
}

// holdOut returns each picture's distances from a mixture of the trusted pictures of the other folds.
func (l *learner) holdOut(ctx context.Context, fit fitter, trusted []bool, share float64) ([][]float64, error) {
	distances := make([][]float64, len(l.pictures))
	for fold := range settings.folds {
		chosen, held := slices.Clone(trusted), []int{}
		for i, own := range l.folds {
			if own == fold {
				chosen[i], held = false, append(held, i)
			}
		}
		d, err := fit(ctx, chosen, share)
		if err != nil {
			return nil, err
		}
		err = work.Each(ctx, len(held), func(k int) (err error) {
			distances[held[k]], err = d.distances(ctx, l.catalog, l.pictures[held[k]])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return distances, nil
}

func scores(distances [][]float64) []float64 {
	all := make([]float64, len(distances))
	for i, own := range distances {
		all[i] = score(own)
	}
	return all
}
