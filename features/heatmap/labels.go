package heatmap

import (
	"context"
	"errors"
	"fmt"
	"image"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// SearchLabels finds label pictures, and joins them to the named pictures as ReadTruth does.
func SearchLabels(ctx context.Context, source string, pictures []string, options features.FindOptions) (features.Search, error) {
	t, err := ReadTruth(ctx, source, pictures, options)
	if err != nil {
		return features.Search{}, err
	}
	if len(t.items) < len(pictures) && options.Warn != nil {
		first := slices.IndexFunc(pictures, func(name string) bool { _, found := t.items[name]; return !found })
		options.Warn(fmt.Sprintf("%s has no label picture for %d of the %d pictures, such as %s", source, len(pictures)-len(t.items), len(pictures), pictures[first]))
	}
	if unused := len(t.names) - len(t.items); unused > 0 && options.Warn != nil {
		options.Warn(fmt.Sprintf("%d of the label pictures in %s match no picture", unused, source))
	}
	return features.Search{Find: func(ctx context.Context, name string, img *features.Image) (objects []features.Object, err error) {
		labels, err := t.labelPictures(ctx, name, img.Bounds().Max)
		if errors.Is(err, ErrNoTruth) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		for _, box := range labelBoxes(labels[0]) {
			objects = append(objects, features.Object{Box: box})
		}
		return objects, nil
	}}, nil
}

// labelPictures is pictures for those whose exact values count.
func (t *Truth) labelPictures(ctx context.Context, name string, size image.Point) ([]*features.Image, error) {
	if item, found := t.items[name]; found && slices.Contains([]string{".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(t.names[item]))) {
		return nil, fmt.Errorf("JPEG does not keep labels exactly: save %s as PNG", t.names[item])
	}
	return t.pictures(ctx, name, size)
}

// labelBoxes returns the box of each level or colour but black, in ascending
// order. If there is only one, as in a mask, each of its connected parts has a box.
func labelBoxes(img *features.Image) (boxes []image.Rectangle) {
	byColor, marked, rgb := map[[3]float32]image.Rectangle{}, make([]bool, img.Width*img.Height), img.RGB().Planes
	for i := range marked {
		if color := [3]float32{rgb[0][i], rgb[1][i], rgb[2][i]}; color != [3]float32{} {
			x, y := i%img.Width, i/img.Width
			marked[i], byColor[color] = true, byColor[color].Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if len(byColor) == 1 {
		labels, count := plane.Components(marked, img.Width)
		for _, box := range plane.Boxes(labels, count, img.Width, nil) {
			boxes = append(boxes, box.Rectangle)
		}
		return boxes
	}
	for _, color := range slices.SortedFunc(maps.Keys(byColor), func(a, b [3]float32) int { return slices.Compare(a[:], b[:]) }) {
		boxes = append(boxes, byColor[color])
	}
	return boxes
}
