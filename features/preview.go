package features

import (
	"context"
	"image"
	"math"
)

// MostPreviews is the most pictures of a set whose previews are kept.
const MostPreviews = 1000

// PreviewSide is the longer side at which a report shows n pictures with their
// maps: 384 pixels for a few, and 110 for a thousand.
func PreviewSide(n int) int { return min(384, int(1100/math.Cbrt(float64(max(1, n))))) }

// ImageToMap is [Set.Image], and also keeps a preview, so that a report need not
// decode the picture again.
func (s *Set) ImageToMap(ctx context.Context, i int, need Need) (*Image, error) {
	decoded, err := s.decodeAlone(ctx, i, need)
	if err != nil {
		return nil, err
	}
	if s.KeepThumbnails && len(s.Entries) <= MostPreviews {
		preview := decoded.Thumbnail(PreviewSide(len(s.Entries)))
		s.mu.Lock()
		s.Entries[i].preview = preview
		s.mu.Unlock()
	}
	return need.image(decoded), nil
}

// Preview returns what [Set.ImageToMap] kept of entry i, or else a thumbnail of the given side.
func (s *Set) Preview(ctx context.Context, i, side int) (image.Image, error) {
	if preview := s.entry(i).preview; preview != nil && side <= PreviewSide(len(s.Entries)) && side > ThumbnailSize {
		return preview, nil
	}
	return s.Thumbnail(ctx, i, side)
}
