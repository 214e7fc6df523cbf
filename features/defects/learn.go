package defects

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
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
	// Ignore, unless nil, is a mask of [heatmap.ReadIgnore].
	Ignore *features.Image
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
	catalog features.Catalog
	// pictures has the originals, and then rounds of a copy of each.
	pictures  []matrix
	originals int
	folds     []int
}

// Learn fits a detector to a set of pictures, all of which can be read.
func Learn(ctx context.Context, catalog features.Catalog, set *features.Set, options Options) (*Learned, error) {
	if n := len(set.Entries); n == 0 || n < Few && !options.Good {
		return nil, param.Usagef("%s", tooFew(n, options.Good))
	}
	l := &learner{Options: options, Detector: Detector{heldOut: map[string]measures{}}, catalog: catalog}
	order := work.Rand(options.Seed, "defects", 0).Perm(len(set.Entries))
	if err := l.read(ctx, set, order); err != nil {
		return nil, err
	}
	l.originals, l.Position = len(l.pictures), placeShare(l.pictures)
	if err := l.addCopies(ctx, set, order); err != nil {
		return nil, err
	}
	learned := &Learned{Detector: &l.Detector, Chain: l.Chain, Length: l.pictures[0].Cols, Scores: make([]float64, len(order))}
	held, err := l.fit(ctx)
	if err != nil {
		return nil, err
	}
	moved := make([]float64, l.originals)
	for k, own := range held {
		if k < l.originals {
			l.heldOut[set.Entries[order[k]].FullPath()] = own
			_, learned.Scores[order[k]] = l.scaled(own)
		} else {
			moved[k%l.originals] += score(own.distances) / l.Unit * float64(l.originals) / float64(l.Copies)
		}
	}
	for k, mean := range moved {
		// A copy of identical good pictures must not exceed their score by its rounding.
		const margin = 1e-3
		learned.Scores[order[k]] = max(learned.Scores[order[k]], mean) + margin
	}
	rest := order[l.originals:]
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
	if l.chooseGrid(first); l.Ignore != nil {
		if l.Ignored = heatmap.Ignored(l.Ignore, l.Across, l.Down); !slices.Contains(l.Ignored, false) {
			return param.Usagef("the mask of what to ignore touches every patch: make it smaller, or give more --patches")
		}
	}
	free := make([]bool, len(first))
	work.For(len(first), func(k int) { first[k] = l.covered(first[k]); free[k] = liesFree(first[k]) })
	l.Turns = 2*count(free) > len(free)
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

// addCopies describes moved copies of few good pictures. Parts turn if they lie free and out of line.
func (l *learner) addCopies(ctx context.Context, set *features.Set, order []int) error {
	const inLine = 0.8
	n, poses := l.originals, settings.mostPoses
	if l.Turns = l.Turns && l.Position < inLine; l.Turns {
		poses *= 3
	}
	poses = min(poses, settings.mostPictures/n, settings.copiedValues/(n*len(l.pictures[0].Data)))
	if !l.Good || poses < 2 && n > 1 {
		l.Turns = false
		return nil
	}
	l.Copies = n * max(poses-1, 1)
	l.pictures = append(l.pictures, make([]matrix, l.Copies)...)
	return l.each(ctx, set, order[:n], func(k int, img *features.Image) error {
		return work.Each(ctx, l.Copies/n, func(j int) (err error) {
			l.pictures[(j+1)*n+k], err = l.describe(ctx, l.catalog, l.Chain, l.moved(img, 1+k*poses+j))
			return err
		})
	})
}

func tooFew(n int, good bool) string {
	if good {
		return "every good picture is blank, which leaves none to learn from"
	}
	return fmt.Sprintf("at least %d pictures are needed to learn from, and %d can be read: give more, or known good ones with --good", Few, n)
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

// fit learns the mixture or the scorer, and returns every picture's held-out measures.
func (l *learner) fit(ctx context.Context) (_ []measures, err error) {
	trusted := slices.Repeat([]bool{true}, len(l.pictures))
	core.ReportProgress(ctx, "learning", 0)
	if l.Options.Scorer.Name == "" {
		if l.Components, err = learnComponents(l.pictures); err != nil {
			return nil, err
		}
		work.For(len(l.pictures), func(i int) { l.pictures[i] = l.Components.of(l.pictures[i]) })
	}
	// Copies share their original's fold, unless there is only one.
	if l.folds = foldsOf(l.pictures, l.Position); l.originals > 1 {
		l.folds = slices.Repeat(foldsOf(l.pictures[:l.originals], l.Position), len(l.pictures)/l.originals)
	}
	if !l.Good {
		if err := l.screen(ctx, trusted); err != nil {
			return nil, err
		}
	}
	l.Pictures = count(trusted) - l.Copies
	fit, p := l.fitter(trusted, settings.mostSubspaces, settings.overlap)
	fit = l.withLayout(fit, trusted)
	core.ReportProgress(ctx, "learning", 0.5)
	held, err := l.holdOut(ctx, fit, trusted, 0)
	if err != nil {
		return nil, err
	}
	if l.Good && p != nil && l.originals >= 2*Few {
		l.allow(held[:l.originals])
		for _, own := range held {
			floats.Div(own.distances, l.Allowances)
		}
	}
	if l.Unit = l.unit(scores(held[:l.originals])); l.Good && p != nil {
		p.addSets(held, settings.odd*l.Unit, work.Rand(l.Seed, "defects", 3))
	}
	l.Detector, err = fit(ctx, trusted, 0)
	core.ReportProgress(ctx, "learning", 1)
	return held, err
}

// allow brings the places where good pictures differ most, such as a serial number's, down to the level of others.
func (l *learner) allow(held []measures) {
	usual, values := make([]float32, l.Across*l.Down), make([]float64, len(held))
	for place := range usual {
		for i, own := range held {
			values[i] = own.distances[place]
		}
		usual[place] = float32(linalg.Quantile(values, 0.75))
	}
	l.Allowances = smoothed(usual, l.Across)
	level := max(linalg.Quantile(l.Allowances, 0.8), 1)
	for place, value := range l.Allowances {
		l.Allowances[place] = max(value/level, 1)
	}
}

// screen drops the likeliest defective pictures from the trusted ones. A defect
// that recurs would explain itself, so only common subspaces judge. It may get a
// subspace of its own or hide in a common one, so there is a coarse and a fine mixture.
func (l *learner) screen(ctx context.Context, trusted []bool) error {
	suspicion := make([]float64, len(trusted))
	for _, most := range []int{settings.coarseSubspaces, settings.mostSubspaces} {
		fit, _ := l.fitter(trusted, most, 1)
		held, err := l.holdOut(ctx, fit, trusted, settings.common)
		if err != nil {
			return err
		}
		all := scores(held)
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

// fitter also returns the partition that its mixtures share, if it fits any.
func (l *learner) fitter(trusted []bool, most, overlap int) (fitter, *partition) {
	if l.Options.Scorer.Name != "" {
		return func(ctx context.Context, chosen []bool, _ float64) (d Detector, err error) {
			d = l.Detector
			d.Scorer, err = l.catalog.LearnScorer(ctx, l.Options.Scorer, columns(evenRows(pick(l.pictures, chosen), settings.sampledPatches)))
			return d, err
		}, nil
	}
	position := settings.positionWeight * l.Position
	p := newPartition(l.pictures, trusted, l.cells(), position, most, overlap, work.Rand(l.Seed, "defects", 1))
	return func(ctx context.Context, chosen []bool, share float64) (d Detector, err error) {
		d = l.Detector
		d.Mixture, err = p.fit(ctx, chosen, share)
		return d, err
	}, p
}

// withLayout adds the layout of the chosen pictures to their mixture.
func (l *learner) withLayout(fit fitter, trusted []bool) fitter {
	if l.Options.Scorer.Name != "" {
		return fit
	}
	some := pick(l.pictures, trusted)
	some = some[:min(len(some), settings.firstPictures)]
	for i := range some {
		some[i] = centred(some[i])
	}
	sample := evenRows(some, settings.sampledPatches)
	kinds, all := kMeans(sample, min(settings.kinds, sample.Rows), work.Rand(l.Seed, "defects", 2)), make([]makeUp, len(l.pictures))
	work.For(len(all), func(i int) { all[i] = makeUpOf(l.pictures[i], kinds, l.Across) })
	return func(ctx context.Context, chosen []bool, share float64) (Detector, error) {
		d, err := fit(ctx, chosen, share)
		if err == nil {
			d.Layout, err = newLayout(kinds, pick(all, chosen), max(1, count(chosen[:l.originals])))
		}
		return d, err
	}
}

func pick[T matrix | makeUp](all []T, chosen []bool) (some []T) {
	for i, own := range all {
		if chosen[i] {
			some = append(some, own)
		}
	}
	return some
}

// placeShare returns the share of the variance within a picture that a patch's place
// explains: the mean correlation of two pictures, patch by patch.
func placeShare(pictures []matrix) float64 {
	sum, squares := make([]float32, len(pictures[0].Data)), 0.0
	for _, patches := range pictures {
		own := centred(patches)
		// Unit lengths keep one extreme picture from deciding.
		if length := math.Sqrt(kernel.Dot(own.Data, own.Data)); length > 1e-3 {
			kernel.AddScaled(sum, sum, float32(1/length), own.Data)
			squares++
		}
	}
	return min(max((kernel.Dot(sum, sum)-squares)/max(squares*(squares-1), 1), 0), 1)
}

// holdOut returns each picture's measures by a detector of the trusted pictures of the other folds.
func (l *learner) holdOut(ctx context.Context, fit fitter, trusted []bool, share float64) ([]measures, error) {
	all := make([]measures, len(l.pictures))
	for fold := range slices.Max(l.folds) + 1 {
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
			all[held[k]], err = d.measure(ctx, l.catalog, l.pictures[held[k]])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func scores(held []measures) []float64 {
	all := make([]float64, len(held))
	for i, own := range held {
		all[i] = score(own.distances)
	}
	return all
}
