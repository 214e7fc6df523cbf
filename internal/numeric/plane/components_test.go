package plane

import (
	"image"
	"slices"
	"testing"
)

func TestComponentsAndTheirBoxes(t *testing.T) {
	// A U, a diagonal, and a pixel that follows the diagonal's end only in memory.
	const drawing = "" +
		"1.1..2" +
		"111.2." +
		".....2" +
		"3....."
	marked, want := make([]bool, len(drawing)), make([]int32, len(drawing))
	for i, c := range drawing {
		marked[i], want[i] = c != '.', max(0, c-'0')
	}
	labels, count := Components(marked, 6)
	if count != 3 || !slices.Equal(labels, want) {
		t.Fatalf("got %d parts: %v", count, labels)
	}
	boxes := Boxes(labels, count, 6, func(x, y int) float64 { return float64(x - y) })
	if !slices.Equal(boxes, []Box{{image.Rect(0, 0, 3, 2), 5, 2}, {image.Rect(4, 0, 6, 3), 3, 5}, {image.Rect(0, 3, 1, 4), 1, -3}}) {
		t.Errorf("got %+v", boxes)
	}
}
