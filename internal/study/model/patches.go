package model

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/defects"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Patches scores a picture by its oddest patches, and maps them all.
type Patches struct{ defects.Detector }

// Score implements [Scorer].
func (p *Patches) Score(ctx context.Context, catalog features.Catalog, t *samples.Table) (Scores, error) {
	s := Scores{Values: make([]float64, t.Len()), Blank: blanks(t), Maps: make([]*mat.Dense, t.Len())}
	images, entries := t.Images(), t.Entries()
	return s, work.Each(ctx, t.Len(), func(k int) (err error) {
		entry := &t.Pictures().Entries[entries[k]]
		if s.Maps[k], s.Values[k], err = p.Map(ctx, catalog, t.Features, entry, images[k]); err != nil {
			err = fmt.Errorf("%s: %w", entry.Name, err)
		}
		return err
	})
}

// Columns implements [Scorer].
func (*Patches) Columns() []string {
	return []string{samples.PValue, samples.PeakX, samples.PeakY, samples.Map}
}

func (*Patches) residuals(*mat.Dense) *mat.Dense   { return nil }
func (p *Patches) fits(length int) bool            { return p.Fits(length) }
func (p *Patches) plugin() *features.LearnedScorer { return p.Scorer }

// LearnPatches makes a model of defects, with the automatic threshold. It also
// returns the pictures that were held out of what scored them, and their scores.
func LearnPatches(ctx context.Context, catalog features.Catalog, t *samples.Table, options defects.Options) (*Model, *samples.Table, error) {
	// Pictures that are not known to be good calibrate nothing, so a sample will do.
	const mostUnknown = 250
	if !options.Good && t.Total() > mostUnknown {
		t = t.Take(slices.Sorted(slices.Values(work.Rand(options.Seed, "pictures for patches", 0).Perm(t.Total())[:mostUnknown])))
	}
	t, err := t.PrepareGrid(ctx, options.Patches)
	// The checks see the whole picture, and need a few to know their spread.
	if err == nil && options.Ignore == nil && t.NotBlank().Len() >= defects.Few {
		t, err = t.Check(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	t = t.NotBlank()
	learned, err := defects.Learn(ctx, catalog, t.Pictures().Subset(t.Entries()), options)
	if err != nil {
		return nil, nil, err
	}
	t.Features, t.Length = learned.Chain, learned.Length
	cut := threshold.Auto(learned.Scores)
	if t.Len() == 1 { // Only its own copies have judged it, and other good parts will differ more.
		cut = 2 * max(learned.Scores[0], 1)
	}
	t = scored(*t, &Patches{*learned.Detector}, learned.Scores, cut)
	m, err := scoredBy(t)
	if err == nil && options.Good && t.Len() > 1 {
		err = m.calibrate(ctx, t)
	}
	return m, t, err
}
