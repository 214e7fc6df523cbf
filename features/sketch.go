package features

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/format/picture"
)

// withSketch also asks for a picture that is large enough for a sketch.
func (n Need) withSketch() Need {
	if least := thumbnailNeed(checks.SourceSide).Width; n.Width > 0 || n.Height > 0 {
		n.Width, n.Height = max(n.Width, least), max(n.Height, least)
	}
	return n
}

func (s *Set) keepSketch(i int, img *Image, decoded *picture.Picture) {
	if s.entry(i).sketch != nil {
		return
	}
	sketch := checks.NewSketch(img.Gray().ResizeWith(checks.SourceSide, checks.SourceSide, imaging.Linear).Planes[0])
	// The size of a face tells only how near it was.
	if object := s.entry(i).Object; object != nil && object.chip == nil {
		sketch.Side = math.Sqrt(area(object.Box))
	}
	// A thumbnail has colour even if the picture was read in grey.
	if _, isGray := s.entry(i).thumbnail.(*image.Gray); !isGray {
		sketch.Tint = tint(ImageFromStd(decoded.Thumbnail(8)))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Entries[i].sketch = sketch
}

func tint(small *Image) [2]float64 {
	if !small.HasColor() {
		return [2]float64{}
	}
	means := small.ResizeWith(1, 1, imaging.Box).Planes
	red, green, blue := float64(means[0][0]), float64(means[1][0]), float64(means[2][0])
	return [2]float64{3*red/(red+green+blue) - 1, 3*blue/(red+green+blue) - 1}
}

// Sketches returns a sketch of each of the entries, which have been decoded
// before. It decodes again those that have none yet.
func (s *Set) Sketches(ctx context.Context, entries []int) ([]*checks.Sketch, error) {
	missing := slices.DeleteFunc(slices.Clone(entries), func(i int) bool { return s.entry(i).sketch != nil })
	again := s.Subset(missing)
	again.KeepSketches = true
	err := again.Each(ctx, Need{Width: 1}, func(k int, _ *Image) error {
		sketch := again.entry(k).sketch
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Entries[missing[k]].sketch = sketch
		return nil
	})
	sketches := make([]*checks.Sketch, len(entries))
	for k, i := range entries {
		sketches[k] = s.entry(i).sketch
	}
	return sketches, err
}

// HasColor tells whether the channels differ by more than a grey JPEG's do.
func (img *Image) HasColor() bool {
	const rounding = 1.5 / 255
	top := slices.Max(img.Planes[0])
	return slices.ContainsFunc(img.Planes[1:], func(plane []float32) bool {
		return !slices.EqualFunc(plane, img.Planes[0], func(a, b float32) bool { return max(a-b, b-a) <= rounding*top })
	})
}
