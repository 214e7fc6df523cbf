package samples

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/result"
)

// Learned is what the steps from input to prepared features learned. With it
// they treat new samples alike.
type Learned struct {
	// FromPictures tells that the samples were pictures, not columns of a matrix.
	FromPictures bool `json:"pictures"`
	// Channel is the one that was read of each picture, or 0 for all.
	Channel int `json:"channel,omitempty"`
	// Pixels is the usual range of the pictures.
	Pixels PixelRange `json:"pixels,omitzero"`
	// Columns are the headings of a table's features, by which new samples are read.
	Columns []string `json:"columns,omitempty"`
	// Features made the columns. Blank samples are found among those by Levels,
	// and Normalize then prepares them for a fit.
	Features  features.Chain `json:"features"`
	Normalize features.Chain `json:"normalize"`
	Levels    auto.Levels    `json:"levels"`
}

// Apply extracts and prepares new samples as those that l was learned from.
func (l Learned) Apply(ctx context.Context, catalog features.Catalog, t *Table) (*Table, error) {
	switch {
	case l.FromPictures && !t.FromPictures:
		return nil, param.Usagef("the model was fitted to pictures, so it cannot judge a matrix: give it pictures")
	case !l.FromPictures && t.FromPictures:
		return nil, param.Usagef("the model was fitted to a matrix, so it cannot judge pictures: give it a matrix, or their embeddings as --features")
	}
	extraction, err := t.Extract(ctx, catalog, l.Features)
	if err != nil {
		return nil, err
	}
	t = t.WithFeatures(extraction)
	t.Pixels = l.Pixels
	return t.prepare(ctx, catalog, l.Levels, l.Normalize)
}

// StudyCopies is the least memory that preparing and fitting samples take with
// default settings, as a multiple of their features. The peak is 6 to 9.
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
	t.x, t.Features, t.Normalize, t.Shape = e.X, e.Chain, features.Chain{}, e.Shape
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
	if err := core.CheckData(t.x); err != nil {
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
	blanks, originals := t.blanks(levels), linalg.Span(0, len(t.readable))
	if normalize.Text != "" {
		// A picture stays a copy when it is made brighter; other samples must match in length too.
		compared := t.x
		if levels.HasBrightness {
			compared = normalized.X
		}
		if originals, err = auto.Originals(ctx, compared); err != nil {
			return nil, err
		}
	}
	prepared, notes := t.All(), make([]result.Cell, len(blanks))
	prepared.x, prepared.Levels, prepared.Normalize, prepared.rows = normalized.X, levels, normalized.Chain, slices.Clone(t.rows)
	prepared.Pixels = pixels
	for k, i := range t.readable {
		r, first := &prepared.rows[i], originals[k]
		r.blank, r.original, notes[k] = blanks[k], i, result.Text(string(blanks[k]))
		// A nearly blank frame is not a duplicate of a normal one, even if they match after scaling.
		if blanks[first] == blanks[k] {
			r.original = t.readable[first]
		}
		if r.original != i && r.blank == "" {
			relation := "nearly the same as "
			if mat.Equal(t.x.ColView(k), t.x.ColView(first)) {
				relation = "duplicate of "
			}
			notes[k] = result.Text(relation + t.rows[r.original].name)
		}
	}
	return prepared.With(map[string][]result.Cell{Note: notes}, nil), nil
}
