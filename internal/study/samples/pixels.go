package samples

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// PixelRange is the type and the median range of some pictures, on their files' own scale.
type PixelRange struct {
	Type string  `json:"type"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Scale is the stored value that is read as 1.
	Scale float64 `json:"scale"`

	count   int
	example string
}

const (
	// rangeRatio is how far apart the ranges of comparable pictures may be. Twelve
	// bits in a 16-bit file differ from eight bits by 16, and 14 bits by 4.
	rangeRatio = 3.5
	// leastForRange is how many pictures of a model's own type it takes to show
	// another range. Fewer may just be too dark or too bright.
	leastForRange = 5
	eightBit      = "8-bit"
)

func (r PixelRange) String() string {
	return fmt.Sprintf("%s, from about %.5g to %.5g", r.Type, r.Low, r.High)
}

func (r PixelRange) comparable(other PixelRange) bool {
	peak := func(r PixelRange) float64 { return max(r.High, -r.Low) / r.Scale }
	return max(peak(r), peak(other)) <= rangeRatio*min(peak(r), peak(other))
}

// pixelRanges has a range for each type among the pictures that are not flat, the commonest first.
func (t *Table) pixelRanges() (ranges []PixelRange) {
	if !t.FromPictures || t.pictures == nil {
		return nil
	}
	lows, highs := map[string][]float64{}, map[string][]float64{}
	for _, i := range t.readable {
		if p := t.pictures.Pixels(i); p.High > p.Low {
			if lows[p.Type] == nil {
				ranges = append(ranges, PixelRange{Type: p.Type, Scale: p.Scale, example: t.rows[i].name})
			}
			lows[p.Type], highs[p.Type] = append(lows[p.Type], p.Low), append(highs[p.Type], p.High)
		}
	}
	for k, r := range ranges {
		ranges[k].Low, ranges[k].High, ranges[k].count = linalg.Median(lows[r.Type]), linalg.Median(highs[r.Type]), len(lows[r.Type])
	}
	slices.SortStableFunc(ranges, func(a, b PixelRange) int { return b.count - a.count })
	return ranges
}

// CheckPixels refuses decoded pictures whose values are on different scales: on
// another than the learned one, or if that is zero, than the commonest type's.
// It returns the range that it compared them with.
func (t *Table) CheckPixels(learned PixelRange) (PixelRange, error) {
	const cure = "convert them to one type and range"
	ranges := t.pixelRanges()
	for _, r := range ranges {
		switch usual := ranges[0]; {
		case learned.Type == "" && !r.comparable(usual):
			return usual, fmt.Errorf("%s is %s, but %s is %s; %s", r.example, r, usual.example, usual, cure)
		case learned.Type == "", r.comparable(learned):
		case r.Type != learned.Type || r.Type != eightBit && r.count >= leastForRange:
			return learned, fmt.Errorf("pictures such as %s are %s, but those that were learned from are %s; %s", r.example, r, learned, cure)
		}
	}
	if learned.Type == "" && ranges != nil {
		return ranges[0], nil
	}
	return learned, nil
}

// blanks judges the readable samples by levels. Beyond 8 bits a type has no fixed
// range, so such a picture is nearly blank only if it is also faint beside its own mean.
func (t *Table) blanks(levels auto.Levels) []auto.Blank {
	const ordinaryContrast = 0.2
	blanks := levels.Blanks(t.x)
	for k, i := range t.readable {
		if blanks[k] == auto.NearlyBlank && t.FromPictures && t.pictures != nil && t.pictures.Pixels(i).Type != eightBit {
			if mean, deviation := stat.MeanStdDev(mat.Col(nil, k, t.x), nil); deviation > ordinaryContrast*math.Abs(mean) {
				blanks[k] = ""
			}
		}
	}
	return blanks
}
