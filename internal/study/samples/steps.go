package samples

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/core/copies"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
)

// Learned is what the steps from input to prepared features learned. With it
// they treat new samples alike.
type Learned struct {
	// FromPictures tells that the samples were pictures, not columns of a matrix.
	FromPictures bool `json:"pictures"`
	// Channel is the one that was read of each picture, or 0 for all.
	Channel int `json:"channel,omitempty"`
	// Join and Objects are what [features.Set.Reading] gives.
	Join    string `json:"join,omitempty"`
	Objects string `json:"objects,omitempty"`
	// Pixels is the usual range of the pictures.
	Pixels PixelRange `json:"pixels,omitzero"`
	// Columns are the headings of a table's features, by which new samples are read.
	Columns []string `json:"columns,omitempty"`
	// Features made the columns. Blank samples are found among those by Levels,
	// and Normalize then prepares them for a fit.
	Features  features.Chain `json:"features"`
	Normalize features.Chain `json:"normalize"`
	Levels    auto.Levels    `json:"levels"`
	// Length is the number of features.
	Length int `json:"length"`
	// Patches, unless 0, is about how many a picture is cut into. Features then describe a patch.
	Patches int `json:"patches,omitempty"`
	// Colors is set if such pictures were all grey, or all in colour.
	Colors string `json:"colors,omitempty"`
	// Sketched tells that pictures were decoded finely enough for the Checks.
	Sketched bool   `json:"sketched,omitempty"`
	Checks   Checks `json:"checks,omitzero"`
}

// Apply extracts, prepares and checks new samples as those that l was learned from.
func (l Learned) Apply(ctx context.Context, catalog features.Catalog, t *Table) (*Table, error) {
	switch {
	case l.FromPictures && !t.FromPictures:
		return nil, param.Usagef("the model was fitted to pictures, so it cannot judge a matrix: give it pictures")
	case !l.FromPictures && t.FromPictures:
		return nil, param.Usagef("the model was fitted to a matrix, so it cannot judge pictures: give it a matrix, or their embeddings as --features")
	}
	var err error
	if t = t.sketching(l.Sketched); l.Patches > 0 {
		t, err = t.decode(ctx, l, true)
	} else {
		t, err = l.describe(ctx, catalog, t)
	}
	if err != nil {
		return nil, err
	}
	return t.checked(ctx, l.Checks)
}

func (l Learned) describe(ctx context.Context, catalog features.Catalog, t *Table) (*Table, error) {
	extraction, err := t.Extract(ctx, catalog, l.Features)
	if err != nil {
		return nil, err
	}
	t = t.WithFeatures(extraction)
	t.Pixels = l.Pixels
	if t, err = t.prepare(ctx, catalog, l.Levels, l.Normalize); err == nil && t.Length != l.Length {
		err = fmt.Errorf("the samples have %d features and the model was fitted to %d: give it the same kind of data", t.Length, l.Length)
	}
	return t, err
}

// sketching returns the table with pictures that keep their sketches, or do not.
func (t *Table) sketching(keep bool) *Table {
	if t.FromPictures && t.pictures.KeepSketches != keep {
		t = t.All()
		t.pictures = t.pictures.Subset(linalg.Span(0, t.Total()))
		t.pictures.KeepSketches = keep
	}
	return t
}

// StudyCopies is the least memory that preparing and fitting samples take with
// default settings, as a multiple of their features. The peak is 6 to 8.
const StudyCopies = 6

// Extract runs a chain on the whole input, for [Table.WithFeatures].
func (t *Table) Extract(ctx context.Context, catalog features.Catalog, chain features.Chain) (*features.Extraction, error) {
	if t.FromPictures {
		return catalog.Extract(ctx, chain, t.pictures)
	}
	return catalog.Transform(ctx, chain, t.matrix)
}

// WithFeatures returns all the readable samples with the features extracted from them.
func (t Table) WithFeatures(e *features.Extraction) *Table {
	t.x, t.Length, t.Features, t.Normalize, t.Shape = e.X, e.X.RawMatrix().Rows, e.Chain, features.Chain{}, e.Shape
	return t.refreshed()
}

// Noting returns the table with a remark for its [Table.Summary].
func (t Table) Noting(remark string) *Table {
	t.notes = append(slices.Clip(t.notes), remark)
	return &t
}

// Prepare notes the blank samples, normalises the features by a chain of
// transforms, and, unless that chain is empty, notes the repeated samples. A nil
// chain scales samples to unit length, and centres those that have brightness.
func (t *Table) Prepare(ctx context.Context, catalog features.Catalog, normalize *features.Chain) (*Table, error) {
	// One known face is enough to name others by.
	if err := core.CheckData(t.x); err != nil && !t.AreFaces() {
		return nil, err
	}
	levels := auto.MeasureLevels(t.x)
	if normalize == nil {
		if normalize = (&features.Chain{Text: "unit"}); levels.HasBrightness {
			normalize.Text = "center | unit"
		}
	}
	return t.prepare(ctx, catalog, levels, *normalize)
}

func (t *Table) prepare(ctx context.Context, catalog features.Catalog, levels auto.Levels, normalize features.Chain) (*Table, error) {
	pixels, err := t.CheckPixels(t.Pixels)
	if err != nil {
		return nil, err
	}
	normalized, err := catalog.Transform(ctx, normalize, t.x)
	if err != nil {
		return nil, err
	}
	prepared := t.All()
	prepared.x, prepared.unprepared, prepared.rows = normalized.X, t.x, slices.Clone(t.rows)
	prepared.Pixels, prepared.Levels, prepared.Normalize = pixels, levels, normalized.Chain
	prepared.Length, prepared.prepared = normalized.X.RawMatrix().Rows, true
	for k, blank := range t.blanks(levels) {
		i := t.readable[k]
		prepared.rows[i].blank, prepared.rows[i].original = blank, i
	}
	if normalize.Text == "" {
		return prepared.noted(), nil
	}
	return prepared.withRepeats(ctx, auto.Originals)
}

// MergeRepeats notes all the repeats among prepared samples, even those that
// [Table.Prepare] takes for groups.
func (t *Table) MergeRepeats(ctx context.Context) (*Table, error) {
	if err := t.CheckPrepared(); err != nil {
		return nil, err
	}
	return t.withRepeats(ctx, copies.Repeats)
}

var errNotPrepared = errors.New("the samples must be prepared first")

// CheckPrepared fails unless the samples have features that have been prepared.
func (t *Table) CheckPrepared() error {
	if t.unprepared == nil {
		return errNotPrepared
	}
	return nil
}

func (t Table) withRepeats(ctx context.Context, find func(context.Context, *mat.Dense) ([]int, error)) (*Table, error) {
	// A picture stays a copy when it is made brighter; other samples must match in length too.
	compared := t.unprepared
	if t.Levels.HasBrightness {
		compared = t.x
	}
	originals, err := find(ctx, compared)
	if err == nil && t.FromPictures {
		err = t.partByTint(ctx, originals)
	}
	if err != nil {
		return nil, err
	}
	t.rows = slices.Clone(t.rows)
	for k, i := range t.readable {
		t.rows[i].original = t.readable[originals[k]]
	}
	return t.noted(), nil
}

// partByTint parts the repeats that differ in colour, which their features may not show.
func (t *Table) partByTint(ctx context.Context, originals []int) error {
	const visible = 0.1
	bunches := map[int][]int{}
	var repeated []int
	for k, original := range originals {
		if original != k {
			repeated = append(repeated, k, original)
		}
	}
	repeated = slices.Compact(slices.Sorted(slices.Values(repeated)))
	sketches, err := t.pictures.Sketches(ctx, linalg.Pick(t.readable, repeated))
	if err != nil {
		return err
	}
	for r, k := range repeated {
		firsts := bunches[originals[k]]
		same := slices.IndexFunc(firsts, func(first int) bool {
			return floats.Distance(sketches[first].Tint[:], sketches[r].Tint[:], 2) < visible
		})
		if same < 0 {
			bunches[originals[k]], originals[k] = append(firsts, r), k
		} else {
			originals[k] = repeated[firsts[same]]
		}
	}
	return nil
}

// noted starts the column of notes anew. First it parts the repeats that differ
// in their faults: a dark frame does not repeat a normal one, even if they match
// after scaling.
func (t Table) noted() *Table {
	type state struct {
		original int
		blank    auto.Blank
		fault    checks.Fault
	}
	t.rows, t.results = slices.Clone(t.rows), maps.Clone(t.results)
	delete(t.results, Note)
	firsts, notes := map[state]int{}, make([]result.Cell, len(t.readable))
	for k, i := range t.readable {
		r := &t.rows[i]
		key := state{r.original, r.blank, r.finding.Fault}
		first, found := firsts[key]
		if !found {
			first, firsts[key] = k, k
		}
		r.original = t.readable[first]
		note := cmp.Or(string(r.blank), r.finding.String())
		if found && note == "" {
			if note = "nearly the same as "; mat.Equal(t.unprepared.ColView(k), t.unprepared.ColView(first)) {
				note = "duplicate of "
			}
			note += t.rows[r.original].name
		} else if note == "" && t.isWeak(i) {
			note = "small or blurred"
		}
		notes[k] = result.Text(note)
	}
	return t.All().With(map[string][]result.Cell{Note: notes}, nil)
}
