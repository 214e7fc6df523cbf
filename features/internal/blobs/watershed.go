package blobs

import (
	"cmp"
	"math"
	"slices"
)

// distances returns each pixel's Euclidean distance to the ground, by the lower
// envelope of parabolas (Felzenszwalb and Huttenlocher 2012).
func distances(inside []bool, width int) []float32 {
	far := float32(width + len(inside)/width)
	d := make([]float32, len(inside))
	for i, isInside := range inside {
		if isInside && i < width {
			d[i] = far
		} else if isInside {
			d[i] = d[i-width] + 1
		}
	}
	for i := len(d) - width - 1; i >= 0; i-- {
		if below := d[i+width] + 1; below < d[i] {
			d[i] = below
		}
	}
	// A parabola has its lowest value at x, and is the lowest of all from start on.
	type parabola struct{ x, value, start float64 }
	var envelope []parabola
	for row := range slices.Chunk(d, width) {
		envelope = envelope[:0]
		for x, v := range row {
			if v == 0 && (x == 0 || row[x-1] == 0) && (x == width-1 || row[x+1] == 0) {
				continue // Another pixel of the ground is nearer to every object.
			}
			next := parabola{float64(x), float64(v) * float64(v), math.Inf(-1)}
			for ; len(envelope) > 0; envelope = envelope[:len(envelope)-1] {
				last := envelope[len(envelope)-1]
				if next.start = (next.value-last.value)/(2*(next.x-last.x)) + (next.x+last.x)/2; next.start > last.start {
					break
				}
			}
			envelope = append(envelope, next)
		}
		for x := width - 1; x >= 0; x-- {
			if row[x] == 0 {
				continue
			}
			for envelope[len(envelope)-1].start > float64(x) {
				envelope = envelope[:len(envelope)-1]
			}
			p := envelope[len(envelope)-1]
			row[x] = float32(math.Sqrt(p.value + (float64(x)-p.x)*(float64(x)-p.x)))
		}
	}
	return d
}

// watershed numbers the hills of a plane from 1, and gives 0 to the pixels of height 0.
// Two hills are one if the saddle between them reaches a share of the lower peak.
func watershed(heights []float32, width int, share float32) (labels []int32, count int) {
	rows := len(heights) / width
	// Each pixel points to one of the same hill, and a peak to itself.
	up := make(forest, len(heights))
	peak := up.root
	eachPair := func(do func(i, j int32)) {
		for i, h := range heights {
			if h == 0 {
				continue
			}
			x, y := i%width, i/width
			for row := max(y-1, 0); row <= min(y+1, rows-1); row++ {
				for j := row*width + max(x-1, 0); j <= row*width+min(x+1, width-1); j++ {
					do(int32(i), int32(j))
				}
			}
		}
	}
	for i := range up {
		up[i] = int32(i)
	}
	eachPair(func(i, j int32) {
		if top := up[i]; heights[j] > heights[top] || heights[j] == heights[top] && j < top {
			up[i] = j
		}
	})
	var saddles [][2]int32 // the lower pixel first
	eachPair(func(i, j int32) {
		if heights[j] >= heights[i] && peak(i) != peak(j) {
			saddles = append(saddles, [2]int32{i, j})
		}
	})
	slices.SortFunc(saddles, func(a, b [2]int32) int { return cmp.Compare(heights[b[0]], heights[a[0]]) })
	for _, saddle := range saddles {
		low, high := peak(saddle[0]), peak(saddle[1])
		if heights[low] > heights[high] {
			low, high = high, low
		}
		if heights[saddle[0]] >= share*heights[low] {
			up[low] = high
		}
	}
	labels = make([]int32, len(heights))
	for i, h := range heights {
		if h > 0 {
			top := peak(int32(i))
			if labels[top] == 0 {
				count++
				labels[top] = int32(count)
			}
			labels[i] = labels[top]
		}
	}
	return labels, count
}
