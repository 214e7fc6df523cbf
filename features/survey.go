package features

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// surveyedPictures is the size of the sample from which a range is chosen.
const surveyedPictures = 50

// valueRange reads the options min and max, which are 0 and 1 until set.
func valueRange(p param.Values) (low, high float64, err error) {
	low, high = p.Float("min"), 1
	if p.Has("max") {
		high = p.Float("max")
	}
	if high <= low {
		err = param.Usagef("max must be above min, not %v and %v", high, low)
	}
	return low, high, err
}

// extremes holds the least and the greatest value of each surveyed picture.
type extremes struct{ lows, highs []float32 }

// survey sets the options min and max, where they are unset, from an even sample
// of count pictures. The chain's text then keeps the range for later pictures.
// For a picture that cannot be read, read returns nil.
func (p *plan) survey(ctx context.Context, count int, read func(i int) *Image) error {
	surveyed := map[*step[Extractor]]*extremes{}
	for _, e := range p.extractors() {
		if e.entry.ranged != nil && !e.Options.Has("min") && !e.Options.Has("max") {
			surveyed[e] = &extremes{}
		}
	}
	if len(surveyed) == 0 {
		return nil
	}
	var mu sync.Mutex
	sample := min(count, surveyedPictures)
	err := work.Each(ctx, sample, func(k int) error {
		img := read(k * count / sample)
		if img == nil {
			return nil
		}
		return p.feed(ctx, img, func(e *step[Extractor], img *Image) error {
			if found := surveyed[e]; found != nil {
				values := slices.Concat(e.entry.ranged(img, e.Options).Planes...)
				low, high := slices.Min(values), slices.Max(values)
				mu.Lock()
				defer mu.Unlock()
				found.lows, found.highs = append(found.lows, low), append(found.highs, high)
			}
			return nil
		})
	})
	for e, found := range surveyed {
		low, high := found.valueRange()
		e.Options["min"], e.Options["max"] = strconv.FormatFloat(float64(low), 'g', -1, 32), strconv.FormatFloat(float64(high), 'g', -1, 32)
	}
	return err
}

// valueRange is 0 to 1 unless the pictures exceed that or use under half of it,
// as 12-bit data in a 16-bit file does. The most extreme tenth of the pictures,
// such as saturated frames, is ignored.
func (e *extremes) valueRange() (low, high float32) {
	if e.lows == nil {
		return 0, 1
	}
	slices.Sort(e.lows)
	slices.Sort(e.highs)
	last := len(e.lows) - 1
	ignored := min((last+9)/10, last/2)
	low, high = e.lows[ignored], e.highs[last-ignored]
	flat := float64(high-low) <= 10*plane.Rounding*float64(max(high, -low))
	if flat || low >= 0 && high <= 1 && high-low >= 0.5 {
		return 0, 1
	}
	return low, high
}
