// Package plane filters and measures one channel of a picture, stored row by row.
package plane

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Rounding is the share of a picture's peak below which differences are taken
// for float32 rounding, which normalising would otherwise blow up into features.
const Rounding = 1e-6

// Peak returns the largest magnitude in a plane.
func Peak(plane []float32) float64 {
	var most float64
	for _, v := range plane {
		if size := math.Abs(float64(v)); size > most {
			most = size
		}
	}
	return most
}

// Orientations returns each square cell's mean gradient strength by orientation,
// in units of the plane's peak.
func Orientations(plane []float32, width, cell, bins int) []float64 {
	height := len(plane) / width
	across, down := width/cell, height/cell
	cells := make([]float64, across*down*bins)
	// The side of each bin's edge on which a gradient lies replaces an arctangent.
	sines, cosines := make([]float64, bins-1), make([]float64, bins-1)
	for i := range sines {
		sines[i], cosines[i] = math.Sincos(math.Pi * float64(i+1) / float64(bins))
	}
	top := Peak(plane)
	for y := range down * cell {
		row := cells[y/cell*across*bins:]
		for x := range across * cell {
			var dx, dy float64
			at := y*width + x
			if x > 0 && x < width-1 {
				dx = float64(plane[at+1]) - float64(plane[at-1])
			}
			if y > 0 && y < height-1 {
				dy = float64(plane[at+width]) - float64(plane[at-width])
			}
			strength := math.Sqrt(dx*dx + dy*dy)
			if strength <= Rounding*top {
				continue
			}
			if math.Abs(dy) <= Rounding*top {
				dx, dy = 1, 0
			}
			dx, dy = dx*math.Copysign(1, dy), math.Abs(dy)
			bin := 0
			for i, sine := range sines {
				if cosines[i]*dy-sine*dx >= -Rounding*top {
					bin++
				}
			}
			row[x/cell*bins+bin] += strength
		}
	}
	if top > 0 {
		floats.Scale(1/(top*float64(cell*cell)), cells)
	}
	return cells
}
