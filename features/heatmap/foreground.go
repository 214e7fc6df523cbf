package heatmap

import (
	"context"
	"errors"
	"slices"

	"github.com/lrrlab/lrrlab/features"
)

// Counts are the scored pixels of a mask of the foreground.
type Counts struct{ TruePositives, FalsePositives, FalseNegatives int }

// The grey levels of a CDnet mask (Goyette et al. 2012), beside 0 and 255.
const shadow, outsideRegion, unknownMotion = 50, 85, 170

// CountForeground scores the mask of a picture that was named to ReadTruth.
// The truth's bright pixels are foreground, but CDnet's levels 85 and 170 are not
// scored. In a truth of small numbers, such as 0 and 1, all but 0 are foreground.
func (t *Truth) CountForeground(ctx context.Context, picture string, mask *features.Image) (Counts, error) {
	item, found := t.items[picture]
	switch {
	case t.masks == nil:
		return Counts{}, errors.New("the truth of a foreground is masks, not a table")
	case !found:
		return Counts{}, ErrNoTruth
	}
	truth, err := t.masks.Image(ctx, item, features.Need{Color: true})
	if err == nil {
		err = checkShape(truth, mask.Width, mask.Height)
	}
	if err != nil {
		return Counts{}, err
	}
	// Each pair of a level in the truth and a value in the mask is counted.
	var pairs [256][2]int
	levels, marks := brightest(truth), mask.Gray().Planes[0]
	columns := make([]int, mask.Width)
	for x := range columns {
		columns[x] = x * truth.Width / mask.Width
	}
	for y := range mask.Height {
		row := levels[y*truth.Height/mask.Height*truth.Width:]
		for x, mark := range marks[y*mask.Width:][:mask.Width] {
			if mark > 0.5 {
				pairs[row[columns[x]]][1]++
			} else {
				pairs[row[columns[x]]][0]++
			}
		}
	}
	least := leastMarked(levels)
	var counts Counts
	for level, pair := range pairs {
		switch {
		case level == outsideRegion || level == unknownMotion:
		case level >= least:
			counts.TruePositives, counts.FalseNegatives = counts.TruePositives+pair[1], counts.FalseNegatives+pair[0]
		default:
			counts.FalsePositives += pair[1]
		}
	}
	return counts, nil
}

// leastMarked returns the level from which a mask's pixels are marked.
func leastMarked(levels []uint8) int {
	if slices.Max(levels) < shadow {
		return 1
	}
	return 128
}

// brightest returns each pixel's highest channel in 8 bits, where only 0 gives 0.
func brightest(img *features.Image) []uint8 {
	levels := make([]uint8, img.Width*img.Height)
	for _, pix := range img.Planes {
		for i, v := range pix {
			if v > 0 {
				levels[i] = max(levels[i], 1, uint8(255*min(v, 1)+0.5))
			}
		}
	}
	return levels
}
