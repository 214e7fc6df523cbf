package samples

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/core/copies"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// Inspect takes prepared samples. It notes the blanks and the faults that spoil any
// picture, makes each copy repeat the best of its kind, and returns the pairs of copies.
func (t *Table) Inspect(ctx context.Context) (*Table, []copies.Pair, error) {
	all, err := t.All().MergeRepeats(ctx)
	if err != nil {
		return nil, nil, err
	}
	var sketches []*checks.Sketch
	if t.pictures != nil {
		if sketches, err = t.pictures.Sketches(ctx, t.readable); err != nil {
			return nil, nil, err
		}
		for k, finding := range checks.Quality(sketches) {
			r := &all.rows[t.readable[k]]
			if r.blank, r.finding = "", finding; finding.Fault == checks.Blank {
				r.blank = auto.Flat
			}
		}
	}
	full := all.NotBlank()
	places, first := full.ReadableIndex(), make([]int, full.Len())
	for k, i := range full.samples {
		if first[k], _ = slices.BinarySearch(full.samples, all.rows[i].original); all.rows[all.rows[i].original].blank != "" {
			first[k] = k
		}
	}
	pairs := copies.Pairs(first)
	if sketches == nil {
		for k := range pairs {
			p := &pairs[k]
			a, b := t.unprepared.ColView(places[p.A]), t.unprepared.ColView(places[p.B])
			if p.Similarity, p.Kind = 1, copies.Exact; !mat.Equal(a, b) {
				p.Similarity, p.Kind = mat.Dot(a, b)/mat.Norm(a, 2)/mat.Norm(b, 2), copies.Near
			}
		}
	} else {
		pictures := make([]copies.Picture, full.Len())
		for k, i := range full.samples {
			pictures[k] = copies.Picture{Sketch: sketches[places[k]], Size: t.pictures.Size(i)}
		}
		var network nearest.Points
		if !t.FromPictures || strings.Contains(t.Features.Text, "dino") {
			network = nearest.Directions(linalg.View(full.X()).T())
		}
		if first, pairs, err = copies.Altered(ctx, pictures, first, network); err != nil {
			return nil, nil, err
		}
	}
	best := linalg.Span(0, len(first))
	for k, original := range first {
		if k != original && all.isBetter(full.samples[k], full.samples[best[original]]) {
			best[original] = k
		}
	}
	for _, i := range all.readable {
		all.rows[i].original = i
	}
	for k, i := range full.samples {
		all.rows[i].original = full.samples[best[first[k]]]
	}
	for k := range pairs {
		pairs[k].A, pairs[k].B = places[pairs[k].A], places[pairs[k].B]
	}
	all.results = nil
	return all, pairs, nil
}

// isBetter prefers, of two rows that are copies, one without a fault, then more pixels, then a larger file.
func (t *Table) isBetter(i, j int) bool {
	merits := func(i int) []int64 {
		size, sound, bytes := t.pictures.Size(i), int64(0), int64(0)
		if t.rows[i].finding.Fault == "" {
			sound = 1
		}
		if info, err := os.Stat(t.pictures.Entries[i].Path); err == nil {
			bytes = info.Size()
		}
		return []int64{sound, int64(size.X) * int64(size.Y), bytes}
	}
	return t.pictures != nil && slices.Compare(merits(i), merits(j)) > 0
}

// Relabelled returns the table with the labels that some corrections give.
func (t Table) Relabelled(c *Corrections) *Table {
	t.rows = slices.Clone(t.rows)
	for i := range t.rows {
		t.rows[i].label = cmp.Or(c.of(&t, i).Label, t.rows[i].label)
	}
	return &t
}

// Review is what the other samples say of one. It is zero for a blank.
type Review struct {
	// Nearest is the nearest sample that is no copy, and Distance the mean square
	// distance to the ten nearest, relative to what is usual.
	Nearest  int
	Distance float64
	// Doubt is nil unless the sample's label is shared by another that is no copy.
	*naming.Doubt
}

// Review compares inspected samples in the features with which they name one another
// best: with chooseExtractors those of pictures, and otherwise transforms of their own.
// It also returns the ratings of those, if the labels allow any.
func (t *Table) Review(ctx context.Context, catalog features.Catalog, chooseExtractors bool) ([]Review, []NamingRating, error) {
	const count = 10
	t = t.All()
	distinct, reviews := t.Distinct(), make([]Review, t.Len())
	if distinct.Len() < 2 {
		return reviews, nil, nil
	}
	labelled, places := distinct.where(func(r row) bool { return r.label != "" }), distinct.ReadableIndex()
	x, ratings, err := labelled.namingFeatures(ctx, catalog, chooseExtractors && t.FromPictures)
	if err != nil {
		return nil, nil, err
	}
	points := pointsOf(x, places)
	neighbours, err := nearest.Search{Count: count, Compared: 8192}.Among(ctx, points)
	if err != nil {
		return nil, nil, err
	}
	distances, labels, sizes := make([]float64, len(places)), make([][]string, len(places)), map[string]int{}
	for j, i := range distinct.samples {
		for _, near := range neighbours[j] {
			distances[j] += float64(near.Square) / float64(len(neighbours[j]))
		}
		if label := t.rows[i].label; label != "" {
			labels[j], sizes[label] = []string{label}, sizes[label]+1
		}
	}
	// point tells which point stands for a row.
	point := func(i int) (int, bool) { return slices.BinarySearch(distinct.samples, t.rows[i].original) }
	for _, i := range t.samples {
		if j, found := point(i); found && t.rows[i].label != "" && !slices.Contains(labels[j], t.rows[i].label) {
			labels[j] = append(labels[j], t.rows[i].label)
		}
	}
	var doubts [][]naming.Doubt
	if ratings != nil {
		chosen := ratings[slices.IndexFunc(ratings, func(r NamingRating) bool { return r.Chosen })]
		if doubts, err = naming.Review(ctx, points, neighbours, labels, chosen.Kernel); err != nil {
			return nil, nil, err
		}
	}
	usual := cmp.Or(linalg.Median(distances), 1)
	for k, i := range t.samples {
		j, found := point(i)
		if !found {
			continue
		}
		reviews[k] = Review{Nearest: places[neighbours[j][0].Index], Distance: distances[j] / usual}
		if own := slices.Index(labels[j], t.rows[i].label); doubts != nil && own >= 0 && sizes[labels[j][own]] > 1 {
			doubt := doubts[j][own]
			doubt.Example = places[doubt.Example]
			reviews[k].Doubt = &doubt
		}
	}
	return reviews, ratings, nil
}

// namingFeatures returns a column for each readable row, in the features that the samples' labels choose.
func (t *Table) namingFeatures(ctx context.Context, catalog features.Catalog, extractors bool) (_ *mat.Dense, ratings []NamingRating, err error) {
	var chain features.Chain
	if t.Len() > 0 && naming.Comparable(t.compared().Labels()) {
		if chain, ratings, err = t.chooseChain(ctx, catalog, extractors); err != nil {
			return nil, nil, err
		}
	} else if extractors = false; t.Levels.HasBrightness {
		chain.Text = centred
	}
	var extraction *features.Extraction
	if extractors {
		extraction, err = t.Extract(ctx, catalog, chain)
	} else {
		extraction, err = catalog.Transform(ctx, chain, t.x)
	}
	if err != nil {
		return nil, nil, err
	}
	return extraction.X, ratings, nil
}

// pointsOf returns some columns of x, centred and within the range of float32.
func pointsOf(x *mat.Dense, columns []int) nearest.Points {
	points, scale := kernel.NewMatrix[float32](len(columns), x.RawMatrix().Rows), 1/max(linalg.MaxAbs(x), math.SmallestNonzeroFloat32)
	linalg.EachRow(x, func(i int, row []float64) {
		var mean float64
		for _, j := range columns {
			mean += scale * row[j] / float64(len(columns))
		}
		for k, j := range columns {
			points.Data[k*points.Cols+i] = float32(scale*row[j] - mean)
		}
	})
	return points
}
