package picture

import "slices"

// The weights of red and blue in luma, from ITU-R BT.601. Green has the rest.
const (
	redWeight  = 0.299
	blueWeight = 0.114
)

// Luma returns the brightness of red, green and blue planes.
func Luma(rgb []Plane) Plane {
	gray := rgb[0].blank()
	red, blue := rgb[0].Pix[:len(gray.Pix)], rgb[2].Pix[:len(gray.Pix)]
	for i, g := range rgb[1].Pix[:len(gray.Pix)] {
		// In this form equal channels give their value exactly.
		gray.Pix[i] = g + redWeight*(red[i]-g) + blueWeight*(blue[i]-g)
	}
	return gray
}

// Mean returns the mean of some planes.
func Mean(planes []Plane) Plane {
	if len(planes) == 1 {
		return planes[0]
	}
	mean := planes[0].blank()
	for _, plane := range planes {
		for i, v := range plane.Pix {
			mean.Pix[i] += v
		}
	}
	for i := range mean.Pix {
		mean.Pix[i] /= float32(len(planes))
	}
	return mean
}

// Fold returns three planes for any number. One is repeated; more are assigned
// to red, green and blue in turn, and averaged there.
func Fold(planes []Plane) []Plane {
	switch len(planes) {
	case 1:
		return slices.Repeat(planes, 3)
	case 2:
		return []Plane{planes[0], planes[1], planes[0].blank()}
	}
	var assigned [3][]Plane
	for i, plane := range planes {
		assigned[i%3] = append(assigned[i%3], plane)
	}
	return []Plane{Mean(assigned[0]), Mean(assigned[1]), Mean(assigned[2])}
}
