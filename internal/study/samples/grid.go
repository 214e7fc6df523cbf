package samples

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The kinds of [Learned.Colors].
const (
	gray  = "grey"
	color = "in colour"
)

// PrepareGrid is [Table.Prepare] for pictures that will be cut into about so many patches,
// and that get no column of features. It keeps the readable ones, in an order that
// depends only on what they show.
func (t *Table) PrepareGrid(ctx context.Context, patches int) (*Table, error) {
	if !t.FromPictures {
		return nil, errors.New("defects are found in pictures, not in a matrix")
	}
	t, err := t.sketching(true).decode(ctx, Learned{FromPictures: true, Channel: t.Channel, Patches: patches, Sketched: true}, false)
	if err != nil {
		return nil, err
	}
	sketches, err := t.pictures.Sketches(ctx, t.samples)
	if err != nil {
		return nil, err
	}
	order := linalg.Span(0, len(sketches))
	slices.SortStableFunc(order, func(a, b int) int { return sketches[a].Compare(sketches[b]) })
	t = t.Take(linalg.Pick(t.samples, order))
	t.prepared = true
	return t, nil
}

// Images returns the samples' pictures, if steps with Patches have decoded them.
func (t *Table) Images() []*features.Image { return linalg.Pick(t.images, t.samples) }

// decode reads the pictures, and notes the flat ones. It refuses those of another kind than steps have learned.
func (t *Table) decode(ctx context.Context, steps Learned, keep bool) (*Table, error) {
	images, colors := make([]*features.Image, t.Total()), make([]string, t.Total())
	err := t.pictures.Each(ctx, features.GridNeed(steps.Patches), func(i int, img *features.Image) error {
		if colors[i] = gray; img.HasColor() {
			colors[i] = color
		}
		if keep {
			images[i] = img
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	t = t.refreshed()
	t.Learned, t.images, t.prepared = steps, images, true
	if t.Pixels, err = t.CheckPixels(steps.Pixels); err != nil {
		return nil, err
	}
	for k, flat := range t.Flat() {
		if flat {
			t.rows[t.samples[k]].blank = auto.Flat
		}
	}
	shown := t.NotBlank()
	kinds := slices.Compact(linalg.Pick(colors, shown.samples))
	switch {
	case len(kinds) != 1:
	case !keep:
		t.Colors = kinds[0]
	// A few among others may be a camera's fault, which their scores show.
	case steps.Colors != "" && steps.Colors != kinds[0] && shown.Len() >= min(leastForRange, t.DrawnFrom):
		return nil, fmt.Errorf("pictures such as %s are %s, but those that were learned from are %s; convert them to one kind", shown.Names()[0], kinds[0], steps.Colors)
	}
	return t.noted(), nil
}
