package heatmap

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// The grey levels of a CDnet mask (Goyette et al. 2012), beside 0 and 255.
const shadow, outsideRegion, unknownMotion = 50, 85, 170

// brightest returns each pixel's highest channel.
func brightest(img *features.Image) []float32 {
	values := slices.Clone(img.Planes[0])
	for _, pix := range img.Planes[1:] {
		for i, v := range pix {
			values[i] = max(values[i], v)
		}
	}
	return values
}

// marks returns the brightness of a picture's mask, and the value above which that marks a pixel.
// Every level but the darkest marks, except within an eighth of the range, where JPEG's noise lies.
// A mask of small numbers, such as 0, 1 and 2, is exact.
func (t *Truth) marks(ctx context.Context, name string, size image.Point) (values []float32, above float32, err error) {
	masks, err := t.pictures(ctx, name, size)
	if err != nil {
		return nil, 0, err
	}
	values = brightest(masks[0])
	low, high := slices.Min(values), slices.Max(values)
	if low > 0.5 || high < shadow/255.0 {
		return values, 0, nil
	}
	return values, low + (high-low)/8, nil
}

// Counts are the scored pixels of a mask of the foreground.
type Counts struct{ TruePositives, FalsePositives, FalseNegatives int }

// CountForeground scores the mask of a picture that was named to ReadTruth.
// As in CDnet, the level 50 is background, and 85 and 170 are not scored.
func (t *Truth) CountForeground(ctx context.Context, picture string, mask *features.Image) (counts Counts, err error) {
	values, above, err := t.marks(ctx, picture, mask.Bounds().Max)
	found := mask.Gray().Planes[0]
	for i, v := range values {
		level := int(255*v + 0.5)
		switch moves := v > above && level != shadow; {
		case level == outsideRegion || level == unknownMotion:
		case moves && found[i] > 0.5:
			counts.TruePositives++
		case moves:
			counts.FalseNegatives++
		case found[i] > 0.5:
			counts.FalsePositives++
		}
	}
	return counts, err
}

// Pooled compares maps that share one scale with masks of defects.
type Pooled struct {
	// Marked tells for each picture whether it has a mask that marks any pixel.
	Marked []bool
	// AUC ranks the marked pixels of all pictures against the rest.
	AUC float64
	// Unused counts the masks that belong to no picture.
	Unused int
}

// Pool reads the map of each picture that was named to ReadTruth from its file.
// A picture without a mask has no defect.
func (t *Truth) Pool(ctx context.Context, pictures, files []string) (Pooled, error) {
	pooled := Pooled{Marked: make([]bool, len(pictures)), Unused: len(t.names) - len(t.items)}
	var marked, rest levels
	var mu sync.Mutex
	err := work.Each(ctx, len(pictures), func(i int) error {
		rendered, err := features.ReadImage(files[i])
		if err != nil {
			return err
		}
		values, above, err := t.marks(ctx, pictures[i], rendered.Bounds().Max)
		if err != nil && !errors.Is(err, ErrNoTruth) {
			return fmt.Errorf("cannot judge %s: %w", pictures[i], err)
		}
		var inside, outside levels
		for p, v := range rendered.Planes[0] {
			if level := uint8(255*v + 0.5); values != nil && values[p] > above {
				inside[level]++
			} else {
				outside[level]++
			}
		}
		pooled.Marked[i] = inside != levels{}
		mu.Lock()
		defer mu.Unlock()
		floats.Add(marked[:], inside[:]) // Whole numbers add exactly, in any order.
		floats.Add(rest[:], outside[:])
		return nil
	})
	if err == nil && (marked == levels{} || rest == levels{}) {
		err = errors.New("the masks mark no pixel, or every one")
	}
	pooled.AUC = area(&marked, &rest)
	return pooled, err
}
