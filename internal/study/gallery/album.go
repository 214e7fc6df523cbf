// Package gallery makes the parts of a report that show samples: the view of their
// table with pictures, maps, errors and neighbours; montages; and the affinity.
package gallery

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Album gives small pictures of items on demand, so that only those that are
// shown are made.
type Album struct {
	Count int
	// Names are the items' own, or nil.
	Names []string
	// pictures is nil if the items have none. Several goroutines may call it.
	pictures func(ctx context.Context, item, side int) ([]image.Image, error)
	// set, if any, has the items as these entries.
	set     *features.Set
	entries []int
}

// OfSet shows some entries of a set. One that cannot be read has no picture.
func OfSet(set *features.Set, entries []int) Album {
	a := Album{Count: len(entries), set: set, entries: entries, pictures: func(ctx context.Context, item, side int) ([]image.Image, error) {
		if set.Entries[entries[item]].Skipped != "" {
			return nil, nil
		}
		thumbnail, err := set.Preview(ctx, entries[item], side)
		if err != nil && !picture.IsFatal(err) {
			return nil, nil
		}
		return []image.Image{thumbnail}, err
	}}
	for _, i := range entries {
		a.Names = append(a.Names, set.Entries[i].Name)
	}
	return a
}

// OfColumns shows each column of x from its least to its greatest value.
func OfColumns(x *mat.Dense, shape Shape) Album {
	return Album{Count: x.RawMatrix().Cols, pictures: func(_ context.Context, item, side int) ([]image.Image, error) {
		column := mat.Col(nil, item, x)
		low, high := finiteRange(column)
		return []image.Image{shrunk(shape.image(column, low, high), side)}, nil
	}}
}

// OfImages shows one or several pictures for each item.
func OfImages(items [][]*features.Image) Album {
	return Album{Count: len(items), pictures: func(_ context.Context, item, side int) (pictures []image.Image, _ error) {
		for _, img := range items[item] {
			pictures = append(pictures, shrunk(img, side))
		}
		return pictures, nil
	}}
}

// pick returns an album of some items.
func (a Album) pick(items []int) Album {
	if a.set != nil {
		return OfSet(a.set, linalg.Pick(a.entries, items))
	}
	picked := Album{Count: len(items)}
	if a.pictures != nil {
		picked.pictures = func(ctx context.Context, item, side int) ([]image.Image, error) {
			return a.pictures(ctx, items[item], side)
		}
	}
	return picked
}

// SideBySide returns an album in which each item shows the pictures of several.
func (a Album) SideBySide(items [][]int) Album {
	joined := Album{Count: len(items)}
	if a.pictures != nil {
		joined.pictures = func(ctx context.Context, item, side int) ([]image.Image, error) {
			loaded, err := a.load(ctx, items[item], func(int) int { return side })
			return slices.Concat(loaded...), err
		}
	}
	return joined
}

// paths returns the full path of each item's file.
func (a Album) paths() (paths []string) {
	for _, i := range a.entries {
		paths = append(paths, a.set.Entries[i].FullPath())
	}
	return paths
}

// load makes the pictures of some items, in parallel. The longer side of the
// k-th is side(k) at most.
func (a Album) load(ctx context.Context, items []int, side func(k int) int) ([][]image.Image, error) {
	loaded := make([][]image.Image, len(items))
	if a.pictures == nil {
		return loaded, nil
	}
	load := func(k int) (err error) {
		loaded[k], err = a.pictures(ctx, items[k], side(k))
		return err
	}
	if a.set != nil {
		return loaded, a.set.Visit(ctx, linalg.Pick(a.entries, items), load)
	}
	return loaded, work.Each(ctx, len(items), load)
}

// addScenes shows where some items that are objects lie in their pictures.
func (a Album) addScenes(ctx context.Context, built *result.Samples, items []int) error {
	if a.set == nil || !a.set.HasObjects() {
		return nil
	}
	var shown []int
	pictures := map[string]bool{}
	for _, item := range items {
		if entry := &a.set.Entries[a.entries[item]]; entry.Skipped == "" && (len(pictures) < features.MostPreviews || pictures[entry.Object.Picture]) {
			shown, pictures[entry.Object.Picture] = append(shown, item), true
		}
	}
	var mu sync.Mutex
	built.Scenes, built.Boxes = newLayer("picture", result.PictureLayer), map[int][4]float32{}
	return a.set.Visit(ctx, linalg.Pick(a.entries, shown), func(k int) error {
		scene, size, err := a.set.Scene(ctx, a.entries[shown[k]])
		if err != nil {
			return ctx.Err() // The file has changed, and the page does without.
		}
		box, across, down := a.set.Entries[a.entries[shown[k]]].Object.Box, float32(size.X), float32(size.Y)
		mu.Lock()
		defer mu.Unlock()
		built.Scenes.Pictures[shown[k]] = scene
		built.Boxes[shown[k]] = [4]float32{float32(box.Min.X) / across, float32(box.Min.Y) / down, float32(box.Dx()) / across, float32(box.Dy()) / down}
		return nil
	})
}

// Montage returns all the pictures, each the smaller the more there are.
func (a Album) Montage(ctx context.Context) ([]image.Image, error) {
	const most = 2500
	if a.Count > most {
		return nil, fmt.Errorf("%d pictures are more than the %d that fit in a montage: choose some", a.Count, most)
	}
	loaded, err := a.load(ctx, linalg.Span(0, a.Count), func(int) int { return min(300, int(1700/math.Sqrt(float64(a.Count+1)))) })
	return slices.Concat(loaded...), err
}

// MatrixImage shows a matrix from its least to its greatest entry.
func MatrixImage(m *mat.Dense) *features.Image {
	raw := mat.DenseCopyOf(m).RawMatrix()
	low, high := finiteRange(raw.Data)
	return Shape{Height: raw.Rows, Width: raw.Cols}.image(raw.Data, low, high)
}

func shrunk(img *features.Image, side int) image.Image {
	if longer := max(img.Width, img.Height); longer > side {
		img = img.ResizeWith(max(1, img.Width*side/longer), max(1, img.Height*side/longer), imaging.Linear)
	}
	return img.Std()
}

func finiteRange(values []float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			low, high = min(low, v), max(high, v)
		}
	}
	return low, high
}

// Shape says how a column of numbers makes a picture: one grey plane, or red,
// green and blue in turn.
type Shape struct {
	Height, Width int
	// ByColumn tells that a plane is stored column by column, as in MATLAB.
	ByColumn bool
}

// Fits tells whether a column of that length is a picture of this shape.
func (s Shape) Fits(length int) bool {
	area := s.Height * s.Width
	return min(s.Height, s.Width) > 0 && max(s.Height, s.Width) <= length && (length == area || length == 3*area)
}

// image shows low as black and high as white.
func (s Shape) image(column []float64, low, high float64) *features.Image {
	img := features.NewImage(s.Width, s.Height, len(column)/(s.Width*s.Height))
	for c, plane := range img.Planes {
		for i := range plane {
			from := i
			if s.ByColumn {
				from = i%s.Width*s.Height + i/s.Width
			}
			if level := (column[c*len(plane)+from] - low) / (high - low); level > 0 {
				plane[i] = float32(min(1, level))
			}
		}
	}
	return img
}
