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
	Seed uint64
}

// Learned is the result of [Learn].
type Learned struct {
	Detector *Detector
	// Chain has learned from the pictures too.
	Chain features.Chain
	// Names and Scores are of pictures that were held out of what scored them: all
	// of the good ones, or else a sample.
	Names  []string
	Scores []float64
}

// learner holds a random sample of a set's pictures, as patches.
type learner struct {
	Options
	*Detector
	catalog  features.Catalog
	entries  []*features.Entry
	pictures []matrix
	folds    []int
}

// Learn fits a detector to a set of pictures.
func Learn(ctx context.Context, catalog features.Catalog, set *features.Set, options Options) (*Learned, error) {
	l := &learner{Options: options, Detector: &Detector{heldOut: map[string][]float64{}}, catalog: catalog}
	rest, err := l.read(ctx, set, work.Rand(options.Seed, "defects", 0).Perm(len(set.Entries)))
	if err != nil {
		return nil, err
	}
	if l.Components, err = learnComponents(l.pictures); err != nil {
		return nil, err
	}
	work.For(len(l.pictures), func(i int) { l.pictures[i] = l.Components.of(l.pictures[i]) })

	distances, err := l.fit(ctx)
	if err != nil {
		return nil, err
	}
	learned := &Learned{Detector: l.Detector, Chain: l.Chain, Scores: scores(distances)}
	// Identical pictures may have no distance at all.
	l.Unit = max(linalg.Median(learned.Scores), 1)
	for i, entry := range l.entries {
		l.heldOut[entry.FullPath()] = distances[i]
		// A copy of identical good pictures must not exceed their score by its rounding.
		const margin = 1e-3
		learned.Names, learned.Scores[i] = append(learned.Names, entry.Name), learned.Scores[i]/l.Unit+margin
	}
	if !options.Good {
		return learned, nil
	}
	others, more := set.Subset(rest), make([]float64, len(rest))
	err = others.Each(ctx, l.Need(), func(i int, img *features.Image) (err error) {
		_, more[i], err = l.Map(ctx, catalog, l.Chain, &set.Entries[rest[i]], img)
		return err
	})
	for _, i := range others.Readable() {
		learned.Names, learned.Scores = append(learned.Names, others.Entries[i].Name), append(learned.Scores, more[i])
	}
	return learned, err
}

// read describes as many pictures as a detector learns from, in the given order,
// and returns the rest. The first ones settle the grid and the chain.
func (l *learner) read(ctx context.Context, set *features.Set, order []int) (rest []int, err error) {
	var first []*features.Image
	for len(order) > 0 && len(first) < settings.firstPictures {
		batch := order[:min(len(order), settings.firstPictures-len(first))]
		images, err := readEach(ctx, l, set, batch, features.GridNeed(l.Patches), func(img *features.Image) (*features.Image, error) { return img, nil })
		if err != nil {
			return nil, err
		}
		first, order = append(first, images...), order[len(batch):]
	}
	if len(first) < settings.fewestPictures {
		return nil, param.Usagef("%s", tooFew(len(first), l.Good))
	}
	l.chooseGrid(first)
	grid, err := l.catalog.ExtractGrid(ctx, l.Chain, l.cells(), first...)
	if err != nil {
		return nil, err
	}
	all, each := linalg.View(grid.X).T(), l.Across*l.Down
	for i := range first {
		l.pictures = append(l.pictures, kernel.Clone[float32](all.Slice(i*each, (i+1)*each, 0, all.Cols)))
	}
	l.Chain = grid.Chain
	more := min(len(order), max(0, min(settings.mostPictures, settings.mostValues/(each*all.Cols))-len(first)))
	pictures, err := readEach(ctx, l, set, order[:more], l.Need(), func(img *features.Image) (matrix, error) {
		return l.describe(ctx, l.catalog, l.Chain, img)
	})
	l.pictures = append(l.pictures, pictures...)
	return order[more:], err
}

func tooFew(n int, good bool) string {
	if good {
		return fmt.Sprintf("at least %d good pictures are needed to learn from, and %d can be read", settings.fewestPictures, n)
	}
	return fmt.Sprintf("at least %d pictures are needed to learn from, and %d can be read: give more, or known good ones with --good", settings.fewestPictures, n)
}

// readEach converts the readable ones of some entries, and adds them to l's.
func readEach[T any](ctx context.Context, l *learner, set *features.Set, rows []int, need features.Need, convert func(*features.Image) (T, error)) ([]T, error) {
	subset, converted := set.Subset(rows), make([]T, len(rows))
	subset.KeepThumbnails = false
	err := subset.Each(ctx, need, func(i int, img *features.Image) (err error) {
		converted[i], err = convert(img)
		return err
	})
	for _, i := range subset.Readable() {
		l.entries = append(l.entries, &subset.Entries[i])
	}
	return linalg.Pick(converted, subset.Readable()), err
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

// fit learns the mixture, and returns every picture's held-out distances.
func (l *learner) fit(ctx context.Context) ([][]float64, error) {
	trusted := slices.Repeat([]bool{true}, len(l.pictures))
	core.ReportProgress(ctx, "learning", 0)
	l.Position, l.folds = placeShare(l.pictures), foldsOf(l.pictures)
	if !l.Good {
		if err := l.screen(ctx, trusted); err != nil {
			return nil, err
		}
	}
	p := l.partition(trusted, settings.mostSubspaces)
	core.ReportProgress(ctx, "learning", 0.5)
	distances, err := l.holdOut(ctx, p, trusted, 0)
	if err != nil {
		return nil, err
	}
	l.Pictures = count(trusted)
	l.Mixture, err = p.fit(ctx, trusted, 0)
	core.ReportProgress(ctx, "learning", 1)
	return distances, err
}

// screen ends the trust in the pictures that are most likely to have a defect. One
// that recurs would explain itself, so only common subspaces judge. It may get a
// subspace of its own or hide in a common one, so there is a coarse and a fine mixture.
func (l *learner) screen(ctx context.Context, trusted []bool) error {
	suspicion := make([]float64, len(trusted))
	for _, most := range []int{settings.coarseSubspaces, settings.mostSubspaces} {
		distances, err := l.holdOut(ctx, l.partition(trusted, most), trusted, settings.common)
		if err != nil {
			return err
		}
		all := scores(distances)
		unit := max(linalg.Median(all), 1)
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

func (l *learner) partition(trusted []bool, most int) *partition {
	position := settings.positionWeight * math.Sqrt(l.Position)
	return newPartition(l.pictures, trusted, l.cells(), position, most, work.Rand(l.Seed, "defects", 1))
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
func (l *learner) holdOut(ctx context.Context, p *partition, trusted []bool, share float64) ([][]float64, error) {
	distances := make([][]float64, len(l.pictures))
	for fold := range settings.folds {
		chosen, held := slices.Clone(trusted), []int{}
		for i, own := range l.folds {
			if own == fold {
				chosen[i], held = false, append(held, i)
			}
		}
		m, err := p.fit(ctx, chosen, share)
		if err != nil {
			return nil, err
		}
		work.For(len(held), func(k int) { distances[held[k]] = l.distances(m, l.pictures[held[k]]) })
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
