package heatmap

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// Accuracy says how well a rendered map agrees with the truth.
type Accuracy struct {
	// AUC is the area under the ROC.
	AUC float64
	// FMeasure is that of the map's Mask, with β² = 0.3 as is usual in saliency.
	FMeasure float64
	// MAE is the mean absolute difference from the truth, both from 0 to 1.
	MAE float64
}

// Compare scores the rendered map of a picture that was named to ReadTruth.
func (t *Truth) Compare(ctx context.Context, picture string, rendered *image.Gray) (Accuracy, error) {
	if item, found := t.items[picture]; t.read == nil {
		if !found {
			return Accuracy{}, ErrNoTruth
		}
		return CompareFixations(rendered, t.fixations[item])
	}
	masks, err := t.pictures(ctx, picture, rendered.Rect.Size())
	if err != nil {
		return Accuracy{}, err
	}
	return CompareMask(rendered, masks[0])
}

// CompareMask scores a map by a graded mask, in which what exceeds half of the
// peak is marked. The mask may have another size, but not another shape.
func CompareMask(rendered *image.Gray, mask *features.Image) (Accuracy, error) {
	mask, err := resized(mask, rendered.Rect.Size())
	if err != nil {
		return Accuracy{}, err
	}
	truth := brightest(mask)
	half := float32(plane.Peak(truth) / 2)
	var marked, rest levels
	for i, v := range rendered.Pix {
		if truth[i] > half {
			marked[v]++
		} else {
			rest[v]++
		}
	}
	if marked == (levels{}) || rest == (levels{}) {
		return Accuracy{}, errors.New("the mask marks no pixel, or every one")
	}
	return accuracy(&marked, &rest, area(&marked, &rest)), nil
}

// CompareFixations scores a map by the pixels that people looked at. Its AUC
// ranks those against all pixels. The other measures need a region, and take
// what lies within 3% of the longer side of a fixation: about one degree of view.
func CompareFixations(rendered *image.Gray, fixations []image.Point) (Accuracy, error) {
	var fixated, near, rest levels
	width := rendered.Rect.Dx()
	radius := int(0.03 * float64(max(width, rendered.Rect.Dy())))
	const fixatedMark, nearMark = 2, 1
	marks := make([]uint8, len(rendered.Pix))
	for _, at := range fixations {
		if !at.In(rendered.Rect) {
			continue
		}
		for y := max(at.Y-radius, 0); y <= min(at.Y+radius, rendered.Rect.Dy()-1); y++ {
			reach := int(math.Sqrt(float64(radius*radius - (y-at.Y)*(y-at.Y))))
			for x := max(at.X-reach, 0); x <= min(at.X+reach, width-1); x++ {
				marks[y*width+x] |= nearMark
			}
		}
		marks[at.Y*width+at.X] |= fixatedMark
	}
	for i, v := range rendered.Pix {
		if marks[i] == 0 {
			rest[v]++
			continue
		}
		near[v]++
		fixated[v] += float64(marks[i] / fixatedMark)
	}
	if fixated == (levels{}) {
		return Accuracy{}, fmt.Errorf("no fixation lies within the picture's %d × %d pixels", width, rendered.Rect.Dy())
	}
	return accuracy(&near, &rest, area(&fixated, near.plus(&rest))), nil
}

func (l *levels) plus(other *levels) *levels {
	sum := *l
	floats.Add(sum[:], other[:])
	return &sum
}

// area computes the AUC from counts, without sorting the pixels.
func area(positive, negative *levels) float64 {
	var wins, positives, below float64
	for v, count := range positive {
		wins += count * (below + negative[v]/2)
		positives, below = positives+count, below+negative[v]
	}
	return wins / (positives * below)
}

func accuracy(marked, rest *levels, auc float64) Accuracy {
	const beta2 = 0.3
	var hits, flagged, wanted, difference float64
	all := marked.plus(rest)
	cut := int(all.cut())
	for v, count := range marked {
		wanted += count
		difference += (count*float64(255-v) + rest[v]*float64(v)) / 255
		if v > cut {
			hits, flagged = hits+count, flagged+count+rest[v]
		}
	}
	return Accuracy{AUC: auc, FMeasure: (1 + beta2) * hits / (beta2*wanted + flagged), MAE: difference / floats.Sum(all[:])}
}
