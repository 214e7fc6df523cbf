package features

import (
	"cmp"
	"context"
	"image"
	"math"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/features/internal/blobs"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

// Finder finds the objects in a picture.
type Finder struct {
	Name, Summary string
	Params        param.Specs
	// Find is called from parallel workers, and must not change img.
	Find func(ctx context.Context, img *Image, p param.Values) ([]Object, error)

	// prepare, if set, may refuse before any picture is read.
	prepare func(ctx context.Context) error
	// These are those of its Search.
	mostPixels, mostAtOnce int
	hasBystanders          bool
}

// Finders returns this package's finders.
func Finders() []Finder { return []Finder{blobFinder(), faceFinder()} }

// Search returns the finder with its options, for [Set.Objects].
func (f Finder) Search(ctx context.Context, p param.Values) (search Search, err error) {
	if f.prepare != nil {
		err = f.prepare(ctx)
	}
	find := func(ctx context.Context, _ string, img *Image) ([]Object, error) { return f.Find(ctx, img, p) }
	return Search{Find: find, finder: param.Choice{Name: f.Name, Options: p}.String(), mostPixels: f.mostPixels, mostAtOnce: f.mostAtOnce, hasBystanders: f.hasBystanders}, err
}

func blobFinder() Finder {
	return Finder{
		Name:    "blobs",
		Summary: "cells, colonies, seeds or parts on a plain ground, dark or light",
		Params:  param.Specs{count("channel", "", 1, 4096, "find them in this channel alone; the objects keep all")},
		Find: func(ctx context.Context, img *Image, p param.Values) ([]Object, error) {
			if channel := p.Int("channel"); channel > len(img.Planes) {
				return nil, param.Usagef("it has no channel %d, only %d", channel, len(img.Planes))
			} else if channel > 0 {
				img = img.Channel(channel - 1)
			}
			return findBlobs(ctx, img.Gray())
		},
	}
}

// findBlobs starts at a quarter of a megapixel or less, and doubles the sides while the objects are
// small. At its full size a large object would fall apart along its own texture.
func findBlobs(ctx context.Context, gray *Image) (objects []Object, err error) {
	const firstPixels, enoughArea, bytesPerPixel = 1 << 18, 500, 100
	block := 1
	for gray.Width*gray.Height > firstPixels*block*block {
		block *= 2
	}
	for ; ; block /= 2 {
		small := gray.ResizeWith(max(1, gray.Width/block), max(1, gray.Height/block), imaging.Box)
		if err := cmp.Or(ctx.Err(), memory.Check(bytesPerPixel*area(small.Bounds()), "finding blobs", "cut the picture into tiles")); err != nil {
			return nil, err
		}
		boxes, typicalArea := blobs.Find(small.Planes[0], small.Width)
		if block == 1 || boxes != nil && typicalArea >= enoughArea {
			for _, box := range boxes {
				objects = append(objects, Object{Box: scaleBox(box, small.Bounds().Max, gray.Bounds().Max)})
			}
			return objects, nil
		}
	}
}

// scaleBox moves a box from a picture of one size to the same picture at another.
func scaleBox(box image.Rectangle, from, to image.Point) image.Rectangle {
	scale := func(p image.Point) image.Point {
		return image.Pt(int(math.Round(float64(p.X*to.X)/float64(from.X))), int(math.Round(float64(p.Y*to.Y)/float64(from.Y))))
	}
	return image.Rectangle{scale(box.Min), scale(box.Max)}
}
