package heatmap

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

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
	if t.masks == nil {
		return Pooled{}, param.Usagef("the truth of defects is masks, not a table")
	}
	pooled := Pooled{Marked: make([]bool, len(pictures)), Unused: len(t.masks.Entries) - len(t.items)}
	var all [2]levels
	var mu sync.Mutex
	err := work.Each(ctx, len(pictures), func(i int) error {
		own, err := t.countLevels(ctx, pictures[i], files[i])
		if err != nil {
			return fmt.Errorf("cannot judge %s: %w", pictures[i], err)
		}
		pooled.Marked[i] = own[1] != levels{}
		mu.Lock()
		defer mu.Unlock()
		floats.Add(all[0][:], own[0][:]) // Whole numbers add exactly, in any order.
		floats.Add(all[1][:], own[1][:])
		return nil
	})
	if err == nil && (all[0] == levels{} || all[1] == levels{}) {
		err = errors.New("the masks mark no pixel, or every one")
	}
	pooled.AUC = area(&all[1], &all[0])
	return pooled, err
}

// countLevels counts a map's pixels outside its mask, and inside.
func (t *Truth) countLevels(ctx context.Context, picture, file string) (counts [2]levels, err error) {
	rendered, err := features.ReadImage(file)
	if err != nil {
		return counts, err
	}
	mask := features.NewImage(1, 1, 1)
	if item, found := t.items[picture]; found {
		if mask, err = t.masks.Image(ctx, item, features.Need{Color: true}); err != nil {
			return counts, err
		}
		if err := checkShape(mask, rendered.Width, rendered.Height); err != nil {
			return counts, err
		}
	}
	marks := brightest(mask)
	least := leastMarked(marks)
	for y := range rendered.Height {
		row := marks[y*mask.Height/rendered.Height*mask.Width:]
		for x, v := range rendered.Planes[0][y*rendered.Width:][:rendered.Width] {
			if level := uint8(255*v + 0.5); int(row[x*mask.Width/rendered.Width]) >= least {
				counts[1][level]++
			} else {
				counts[0][level]++
			}
		}
	}
	return counts, nil
}
