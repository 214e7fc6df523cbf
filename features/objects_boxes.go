package features

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
)

var boxColumns = []string{"picture|file|filename|image|path", "left|bx|x", "top|by|y", "width|w", "height|h"}

// SearchBoxes reads a table with the columns picture, left, top, width, height and
// perhaps label, and joins it to the named pictures as a list of labels is joined.
func SearchBoxes(path string, pictures []string, options FindOptions) (Search, error) {
	options.reading(path)
	rows, err := dataset.ReadColumns(path, boxColumns, "label")
	if err != nil {
		return Search{}, err
	}
	var listed []string
	boxes := map[string][]Object{}
	for _, row := range rows {
		name, sides := row.Cells[0], row.Cells[1:5]
		if !slices.ContainsFunc(sides, func(cell string) bool { return cell != "" }) {
			continue // as results.csv lists a picture without objects
		}
		box, err := parseBox(sides)
		if name == "" {
			err = errors.New("the box names no picture")
		}
		if err != nil {
			return Search{}, fmt.Errorf("%s: row %d: %w", path, row.Line, err)
		}
		if boxes[name] = append(boxes[name], Object{Box: box, Label: row.Cells[5]}); len(boxes[name]) == 1 {
			listed = append(listed, name)
		}
	}
	found := map[string][]Object{}
	if listed != nil {
		places, err := dataset.MatchNames(path, listed, pictures)
		if err != nil {
			return Search{}, err
		}
		for i, place := range places {
			if place >= 0 {
				found[pictures[i]] = boxes[listed[place]]
			}
		}
		for _, place := range places {
			if place >= 0 {
				delete(boxes, listed[place])
			}
		}
	}
	if unused := slices.DeleteFunc(listed, func(name string) bool { return boxes[name] == nil }); len(unused) > 0 {
		options.warn(fmt.Sprintf("%d of the pictures in %s are not in the input, such as %s", len(unused), path, unused[0]))
	}
	return Search{Find: func(_ context.Context, name string, _ *Image) ([]Object, error) {
		return slices.Clone(found[name]), nil
	}}, nil
}

func parseBox(cells []string) (image.Rectangle, error) {
	var v [4]float64
	for i, cell := range cells {
		var err error
		if v[i], err = sheet.Notation(0).Parse(cell); err != nil {
			return image.Rectangle{}, fmt.Errorf("%s %w", []string{"left", "top", "width", "height"}[i], err)
		}
	}
	return Box(v[0], v[1], v[2], v[3])
}

// Box rounds a box to whole pixels.
func Box(left, top, width, height float64) (image.Rectangle, error) {
	if !(min(width, height) >= 1 && max(math.Abs(left), math.Abs(top), width, height) < 1e9) {
		return image.Rectangle{}, fmt.Errorf("a box at left %v, top %v cannot be %v × %v: give all four in pixels", left, top, width, height)
	}
	round := func(v float64) int { return int(math.Floor(v + 0.5)) }
	return image.Rect(round(left), round(top), round(left+width), round(top+height)), nil
}
