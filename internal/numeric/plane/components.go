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
		// Each pending pixel stands for its run along a row.
		for pending = append(pending, seed); len(pending) > 0; {
			at := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; labels[at] != 0 {
				continue
			}
			y := at / width
			row, from := marked[y*width:][:width], at%width
			for from > 0 && row[from-1] {
				from--
			}
			to := from
			for ; to < width && row[to]; to++ {
				labels[y*width+to] = int32(count)
			}
			for next := y - 1; next <= y+1; next += 2 {
				if next < 0 || next == height {
					continue
				}
				first := next*width + max(from-1, 0)
				for i := first; i <= next*width+min(to, width-1); i++ {
					if marked[i] && labels[i] == 0 && (i == first || !marked[i-1]) {
						pending = append(pending, i)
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

// Boxes returns the box of each label from 1 to count. A label without pixels has an empty box. Score may be nil.
func Boxes(labels []int32, count, width int, score func(x, y int) float64) []Box {
	boxes := make([]Box, count)
	for y := range len(labels) / width {
		row := labels[y*width:][:width]
		for from, to := 0, 0; from < width; from = to {
			for to < width && row[to] == row[from] {
				to++
			}
			if row[from] == 0 {
				continue
			}
			box := &boxes[row[from]-1]
			for x := from; score != nil && x < to; x++ {
				if value := score(x, y); box.Area == 0 && x == from || value > box.Score {
					box.Score = value
				}
			}
			box.Rectangle, box.Area = box.Union(image.Rect(from, y, to, y+1)), box.Area+to-from
		}
	}
	return boxes
}
