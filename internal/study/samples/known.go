package samples

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// knownSettings control how known samples are chosen and described.
var knownSettings = struct {
	// most bounds the samples that are learned from, and compared those on which
	// features are compared. Of the latter, a name has leastOfName if it can.
	most, compared, leastOfName int
	// extractors are compared for pictures. Without [naming.Comparable] labels, or for a burst, the first two are taken.
	extractors []string
	// The runner-up is stacked with the best if its error is under closeCall times as large.
	closeCall float64
	// Transforms are compared for other features. The usual ones stay unless their error is over clearGain times as large.
	transforms []string
	clearGain  float64
	// burst is the [naming.Variation] below which pictures are nearly the same.
	burst float64
}{
	most: 4000, compared: 400, leastOfName: 4, closeCall: 1.3, clearGain: 1.1, burst: 0.3,
	extractors: []string{
		"illumination | gabor:grid=8", "hog", "illumination | pixels:size=32", "gabor:grid=8",
		"scattering:orientations=4", "pixels:color=true", texture, "histogram",
	},
	transforms: []string{"", "unit", centred, "standardize"},
}

const centred = "center | unit"

var errTooFewKnown = errors.New("there are too few known samples: give at least 2 that have a name, differ and are not blank")

// Flat tells which prepared samples have nothing to be named by: a picture of one
// value, or a constant sample among those that have brightness.
func (t *Table) Flat() []bool {
	return each(t, func(i int) bool {
		if t.FromPictures {
			return t.pictures.Pixels(i).High == t.pictures.Pixels(i).Low
		}
		return t.rows[i].blank == auto.Flat && t.Levels.HasBrightness
	})
}

// Known takes extracted samples, and returns the subset that names can be learned
// from: those with a label that are neither flat nor a repeat, and not too many.
// Its [Table.Summary] counts the others.
func (t *Table) Known(ctx context.Context, catalog features.Catalog) (*Table, error) {
	if t.Labels() == nil {
		return nil, errors.New("the known samples have no names: give a folder for each name, a column of labels, or --known-labels")
	}
	if a, b := dataset.SpeltAlike(t.Labels()); a != "" {
		return nil, param.Usagef("the known names %q and %q are nearly the same: spell them alike if they are one, or else change one of them", a, b)
	}
	least := 2
	if t.AreFaces() {
		least = 1
	}
	if t.Len() < least {
		return nil, errTooFewKnown
	}
	prepared, err := t.Prepare(ctx, catalog, nil)
	if err != nil {
		return nil, err
	}
	// A duplicate would leak into the leave-one-out scores.
	type sample struct {
		label    string
		original int
		values   [sha256.Size]byte
	}
	var usable []int
	causes, seen, labels := map[string]int{}, map[sample]bool{}, t.Labels()
	for k, flat := range prepared.Flat() {
		key := sample{label: labels[k]}
		if t.FromPictures {
			key.original = prepared.rows[t.samples[k]].original
		} else {
			values, _ := binary.Append(nil, binary.LittleEndian, mat.Col(nil, k, t.X())) // fails only on a type without a fixed size
			key.values = sha256.Sum256(values)
		}
		switch {
		case key.label == "":
			causes["without a name"]++
		case flat:
			causes["blank"]++
		case seen[key]:
			causes["repeated"]++
		default:
			seen[key], usable = true, append(usable, k)
		}
	}
	if len(usable) < least {
		return nil, errTooFewKnown
	}
	known := t.Subset(usable).subjects()
	for _, cause := range []string{"without a name", "blank", "repeated"} {
		if causes[cause] > 0 {
			known = known.Noting(fmt.Sprint(causes[cause], " ", cause, " left out"))
		}
	}
	if drawn := known.evenly(knownSettings.most, 2, false); drawn.Len() < known.Len() {
		known = drawn.Noting(fmt.Sprint("drawn at random from ", known.Len()))
	}
	return known, nil
}

// evenly draws about count samples, as equally many of each name as it can, and
// least of a name that has so many. Only with dropNames does that cost names.
func (t *Table) evenly(count, least int, dropNames bool) *Table {
	labels, members := t.Labels(), map[string][]int{}
	var names []string
	for _, k := range work.Rand(0, "known samples", 0).Perm(t.Len()) {
		if members[labels[k]] == nil {
			names = append(names, labels[k])
		}
		members[labels[k]] = append(members[labels[k]], k)
	}
	var drawn []int
	for _, name := range names {
		if !dropNames || len(drawn) < count {
			drawn = append(drawn, members[name][:min(least, len(members[name]))]...)
		}
	}
	for rank := least; len(drawn) < min(count, t.Len()); rank++ {
		for _, name := range names {
			if rank < len(members[name]) && len(drawn) < count {
				drawn = append(drawn, members[name][rank])
			}
		}
	}
	slices.Sort(drawn)
	return t.Subset(drawn)
}

// A NamingRating tells how well known samples name one another after a chain.
type NamingRating struct {
	Chain string
	naming.Rating
	Chosen bool
}

// PrepareKnown takes what [Table.Known] gives, and prepares it by the steps with
// which its samples name one another best: with chooseExtractors, those of pictures,
// and otherwise the transforms of its own features. It also returns the kernel
// for those, and the ratings, best first, if the labels allow any.
func (t *Table) PrepareKnown(ctx context.Context, catalog features.Catalog, chooseExtractors bool) (*Table, naming.Kernel, []NamingRating, error) {
	if t.AreFaces() {
		prepared, err := t.All().Prepare(ctx, catalog, &features.Chain{})
		if err != nil {
			return nil, naming.Kernel{}, nil, err
		}
		return prepared.Subset(t.ReadableIndex()), naming.Kernel{Gamma: 1, Ridge: 0.01, Nearest: true}, nil, nil
	}
	known, ratings, err := t.prepareChosen(ctx, catalog, chooseExtractors && t.FromPictures)
	if err != nil {
		return nil, naming.Kernel{}, nil, err
	}
	if !naming.Comparable(t.compared().Labels()) {
		ratings = nil
	}
	drawn := known.compared()
	rating, err := naming.Rate(ctx, drawn.X(), drawn.Labels())
	return known, rating.Kernel, ratings, err
}

func (t *Table) prepareChosen(ctx context.Context, catalog features.Catalog, extractors bool) (*Table, []NamingRating, error) {
	chain, ratings, err := t.chooseChain(ctx, catalog, extractors)
	if err != nil {
		return nil, nil, err
	}
	if !extractors {
		prepared, err := t.All().Prepare(ctx, catalog, &chain)
		if err != nil {
			return nil, nil, err
		}
		return prepared.Subset(t.ReadableIndex()), ratings, nil
	}
	known := t.Take(t.Entries())
	known.DrawnFrom = 0
	extraction, err := known.Extract(ctx, catalog, chain)
	if err != nil {
		return nil, nil, err
	}
	known, err = known.WithFeatures(extraction).Prepare(ctx, catalog, &features.Chain{})
	return known, ratings, err
}

// chooseChain finds the extractors, or else the transforms, with which the samples name one another best.
func (t *Table) chooseChain(ctx context.Context, catalog features.Catalog, extractors bool) (features.Chain, []NamingRating, error) {
	choose := t.chooseTransforms
	if extractors {
		choose = t.chooseExtractors
	}
	text, ratings, err := choose(ctx, catalog)
	return features.Chain{Text: text}, ratings, err
}

// IsBurst tells whether the known pictures of each name are nearly the same, as the frames of a burst are.
func (t *Table) IsBurst() bool {
	drawn := t.compared()
	return t.pictures != nil && naming.Variation(drawn.X(), drawn.Labels()) < knownSettings.burst
}

func (t *Table) compared() *Table {
	return t.evenly(knownSettings.compared, knownSettings.leastOfName, true)
}

// rateChains rates the features that each chain gives the samples, best first.
func (t *Table) rateChains(ctx context.Context, chains []string, run func(features.Chain) (*features.Extraction, error)) ([]NamingRating, error) {
	ratings := make([]NamingRating, len(chains))
	for i, chain := range chains {
		extraction, err := run(features.Chain{Text: chain})
		if err != nil {
			return nil, err
		}
		ratings[i].Chain = chain
		if ratings[i].Rating, err = naming.Rate(ctx, extraction.X, t.Labels()); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(ratings, func(a, b NamingRating) int { return cmp.Compare(a.Error, b.Error) })
	return ratings, nil
}

func (t *Table) chooseTransforms(ctx context.Context, catalog features.Catalog) (string, []NamingRating, error) {
	drawn := t.compared()
	ratings, err := drawn.rateChains(ctx, knownSettings.transforms, func(chain features.Chain) (*features.Extraction, error) {
		return catalog.Transform(ctx, chain, drawn.X())
	})
	if err != nil {
		return "", nil, err
	}
	usual := ""
	if t.FromPictures && auto.MeasureLevels(drawn.X()).HasBrightness {
		usual = centred
	}
	chosen := &ratings[slices.IndexFunc(ratings, func(r NamingRating) bool { return r.Chain == usual })]
	if chosen.Error > knownSettings.clearGain*ratings[0].Error {
		chosen = &ratings[0]
	}
	chosen.Chosen = true
	return chosen.Chain, ratings, nil
}

func (t *Table) chooseExtractors(ctx context.Context, catalog features.Catalog) (string, []NamingRating, error) {
	drawn, chains := t.compared(), knownSettings.extractors
	blind := !naming.Comparable(drawn.Labels()) || t.IsBurst()
	if blind {
		chains = chains[:2]
	}
	images, err := drawn.thumbnails(ctx, true)
	if err != nil {
		return "", nil, err
	}
	ratings, err := drawn.rateChains(ctx, chains, func(chain features.Chain) (*features.Extraction, error) {
		return catalog.ExtractImages(ctx, features.Chain{Text: chain.Text + " | " + centred}, images...)
	})
	if err != nil {
		return "", nil, err
	}
	best, next := &ratings[0], &ratings[1]
	best.Chosen, next.Chosen = true, blind || next.Error <= knownSettings.closeCall*best.Error
	chain := best.Chain + " | " + centred
	if next.Chosen {
		// The weight gives both parts the same spread.
		chain = fmt.Sprintf("(%s) + %.2g*(%s | %s)", chain, best.Spread/next.Spread, next.Chain, centred)
	}
	return chain, ratings, nil
}
