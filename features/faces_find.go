package features

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/numeric/face"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/cache"
	"github.com/lrrlab/lrrlab/param"
)

const (
	// A picture is decoded at up to decodedPixels. It is searched at searchPixels,
	// or at mostZoom times its sides if that is less, which finds faces from 35 pixels.
	decodedPixels, searchPixels, mostZoom = 4_000_000, 3_000_000, 2.3
	// picturesAtOnce keeps memory under 1 GiB. Further threads share the work on each.
	picturesAtOnce = 4
	// pyramidStep halves the area. The detector was trained at 5/6, but finds whole faces at this step too.
	pyramidStep = 1 / math.Sqrt2
	// Two windows show one face if they share more than this of the box around both, as in the detector's training.
	mostOverlap = 0.338
	// Below this side of the chip, which is 1.5 times that of the face, or this sharpness,
	// the faces of different people begin to look alike.
	leastChip, leastSharpness = 60, 0.28
)

func faceFinder() Finder {
	return Finder{
		Name:          "faces",
		Summary:       "the faces in photographs, straightened; needs lrrlab fetch faces",
		Find:          findFaces,
		prepare:       prepareFaces,
		mostPixels:    decodedPixels,
		mostAtOnce:    picturesAtOnce,
		hasBystanders: true,
	}
}

// findFaces returns the faces from left to right.
func findFaces(ctx context.Context, img *Image, _ param.Values) (objects []Object, err error) {
	m, err := openFaceModels()
	if err != nil {
		return nil, err
	}
	full, img := image.Pt(img.FullSize()), img.RGB()
	key := cache.KeyOf(fmt.Sprintln("windows", img.Width, searchPixels, mostZoom, pyramidStep), m.fingerprint, img.Planes)
	windows, err := m.store.Get(key, func() ([]float32, error) { return m.search(ctx, img) })
	for _, found := range distinctFaces(windows) {
		chip := m.Locate(img.Planes, img.Width, found.box).Chip()
		isWeak := cmplx.Abs(complex128(chip.Scale)) < leastChip || sharpness(img, chip) < leastSharpness
		objects = append(objects, Object{Box: scaleBox(found.box, img.Bounds().Max, full), Weak: isWeak, chip: &chip})
	}
	slices.SortStableFunc(objects, func(a, b Object) int { return a.Box.Min.X - b.Box.Min.X })
	return objects, err
}

// search runs the detector on a pyramid. It returns the score, the centre and the side
// of each window that holds a face, and a final 0, since the cache keeps no empty list.
func (m *faceModels) search(ctx context.Context, img *Image) (windows []float32, err error) {
	level := img
	zoom := min(mostZoom, math.Sqrt(searchPixels/area(img.Bounds())))
	for zoom*float64(min(img.Width, img.Height)) >= face.WindowSide*pyramidStep {
		level = level.ResizeWith(scaled(img.Width, zoom), scaled(img.Height, zoom), imaging.Linear)
		responses, err := m.Detect(ctx, level.Planes, level.Width)
		if err != nil {
			return nil, err
		}
		across, down := float32(img.Width)/float32(level.Width), float32(img.Height)/float32(level.Height)
		for _, r := range responses {
			windows = append(windows, r.Score, (float32(r.X)+0.5)*across, (float32(r.Y)+0.5)*down, face.WindowSide*across)
		}
		// A face that fills its picture is cut by the edges, and is found only at a closer size.
		if min(level.Width, level.Height) < 2*face.WindowSide {
			zoom *= math.Sqrt(pyramidStep)
		} else {
			zoom *= pyramidStep
		}
	}
	return append(windows, 0), nil
}

type foundFace struct {
	box   image.Rectangle
	score float32
}

// distinctFaces keeps the best of the windows that overlap.
func distinctFaces(windows []float32) (kept []foundFace) {
	var all []foundFace
	for ; len(windows) >= 4; windows = windows[4:] {
		x, y, half := windows[1], windows[2], windows[3]/2
		round := func(v float32) int { return int(math.Round(float64(v))) }
		all = append(all, foundFace{image.Rect(round(x-half), round(y-half), round(x+half), round(y+half)), windows[0]})
	}
	slices.SortStableFunc(all, func(a, b foundFace) int { return cmp.Compare(b.score, a.score) })
	for _, f := range all {
		if !slices.ContainsFunc(kept, func(better foundFace) bool {
			return area(f.box.Intersect(better.box)) > mostOverlap*area(f.box.Union(better.box))
		}) {
			kept = append(kept, f)
		}
	}
	return kept
}

// sharpness is the strength of a face's fine detail relative to its coarse detail.
func sharpness(img *Image, chip face.Similarity) float64 {
	const side = 64
	full, m := chipWarp(chip)
	gray := img.Warp(full, full, m).Gray().Crop(image.Rect(0, 0, full, full).Inset(full/5)).Resize(side, side).Planes[0]
	near, far := plane.Blur(gray, side, 1), plane.Blur(gray, side, 3)
	var fine, coarse float32
	for i, v := range gray {
		fine, coarse = fine+(v-near[i])*(v-near[i]), coarse+(near[i]-far[i])*(near[i]-far[i])
	}
	return math.Sqrt(float64(fine / coarse))
}
