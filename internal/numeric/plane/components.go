package plane

import "image"

// Components numbers the 8-connected parts of a mask from 1, in the order of
// their first pixels. Unmarked pixels get 0.
func Components(marked []bool, width int) (labels []int32, count int) {
	labels, height := make([]int32, len(marked)), len(marked)/width
	var pending []int
	for seed, isMarked := range marked {
		if !isMarked || labels[seed] != 0 {
			continue
		}
		count++
		labels[seed], pending = int32(count), append(pending, seed)
		for len(pending) > 0 {
			last := len(pending) - 1
			x, y := pending[last]%width, pending[last]/width
			pending = pending[:last]
			for row := max(y-1, 0); row <= min(y+1, height-1); row++ {
				for i := row*width + max(x-1, 0); i <= row*width+min(x+1, width-1); i++ {
					if marked[i] && labels[i] == 0 {
						labels[i], pending = int32(count), append(pending, i)
					}
				}
			}
		}
	}
	return labels, count
}

// Box bounds the pixels of one label.
type Box struct {
	image.Rectangle
	// Area counts the pixels, and Score is the highest of their scores.
	Area  int
	Score float64
}

// Boxes returns the box of each label from 1 to count. A label without pixels has an empty box.
func Boxes(labels []int32, count, width int, score func(x, y int) float64) []Box {
	boxes := make([]Box, count)
	for i, label := range labels {
		if label == 0 {
			continue
		}
		box, x, y := &boxes[label-1], i%width, i/width
		if value := score(x, y); box.Area == 0 || value > box.Score {
			box.Score = value
		}
		box.Rectangle = box.Union(image.Rect(x, y, x+1, y+1))
		box.Area++
	}
	return boxes
}
