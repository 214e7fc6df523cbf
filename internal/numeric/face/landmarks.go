package face

import (
	"image"
	"math"
)

// Shape is the outer and inner corner of the eye on the picture's right, the
// same of the other eye, and the base of the nose. A point is x + iy.
type Shape [5]complex64

// Similarity takes the point z to Scale·z + Shift.
type Similarity struct{ Scale, Shift complex64 }

// fit returns the similarity that takes s nearest to other, by least squares.
func (s Shape) fit(other Shape) Similarity {
	var mean, otherMean, covariance, variance complex64
	for i := range s {
		mean, otherMean = mean+s[i]/5, otherMean+other[i]/5
	}
	for i := range s {
		from := s[i] - mean
		conjugate := complex(real(from), -imag(from))
		covariance, variance = covariance+conjugate*(other[i]-otherMean), variance+conjugate*from
	}
	return Similarity{covariance / variance, otherMean - covariance/variance*mean}
}

// Chip returns the map from the unit square to the part of the picture that a Describer expects.
func (s Shape) Chip() Similarity {
	const margin = 0.25
	template := Shape{0.8595675 + 0.2134982i, 0.6460605 + 0.2289674i, 0.1205751 + 0.2137275i, 0.3340851 + 0.2290642i, 0.4901123 + 0.6277975i}
	for i, point := range template {
		template[i] = (point + complex(margin, margin)) / (1 + 2*margin)
	}
	return template.fit(s)
}

// Landmarker is a cascade of forests that move a mean shape onto a face.
type Landmarker struct {
	mean    Shape
	forests [][]tree
	// Each forest compares pixels that lie at these offsets from these landmarks.
	anchors [][]int
	offsets [][]complex64
}

// tree is complete, with the children of split i at 2i + 1 and 2i + 2.
type tree struct {
	splits []split
	leaves []Shape
}

type split struct {
	first, second int32
	threshold     float32
}

// ReadLandmarker reads shape_predictor_5_face_landmarks.dat.
func ReadLandmarker(file []byte) *Landmarker {
	r := &reader{file}
	point := func() complex64 { return complex(r.float(), r.float()) }
	shape := func() Shape {
		r.skipIntegers(2) // The sides of a matrix.
		return Shape{point(), point(), point(), point(), point()}
	}
	readSplit := func() split { return split{int32(r.integer()), int32(r.integer()), r.float()} }
	readTree := func() tree { return tree{list(r, readSplit), list(r, shape)} }
	r.integer() // The version.
	return &Landmarker{
		mean:    shape(),
		forests: list(r, func() []tree { return list(r, readTree) }),
		anchors: list(r, func() []int { return list(r, r.integer) }),
		offsets: list(r, func() []complex64 { return list(r, point) }),
	}
}

// Locate returns the landmarks of the face in a box, in pixels.
func (l *Landmarker) Locate(planes [][]float32, width int, box image.Rectangle) Shape {
	inPicture := func(z complex64) complex64 {
		return complex(float32(box.Min.X)+real(z)*float32(box.Dx()-1), float32(box.Min.Y)+imag(z)*float32(box.Dy()-1))
	}
	bounds, shape := image.Rect(0, 0, width, len(planes[0])/width), l.mean
	for stage, forest := range l.forests {
		turn, levels := l.mean.fit(shape).Scale, make([]float32, len(l.offsets[stage]))
		for i, offset := range l.offsets[stage] {
			z := inPicture(shape[l.anchors[stage][i]] + turn*offset)
			if p := image.Pt(int(math.Round(float64(real(z)))), int(math.Round(float64(imag(z))))); p.In(bounds) {
				at := p.Y*width + p.X
				levels[i] = float32(int(255*(planes[0][at]+planes[1][at]+planes[2][at])+0.5) / 3)
			}
		}
		for _, tree := range forest {
			for i, step := range tree.leaf(levels) {
				shape[i] += step
			}
		}
	}
	for i, z := range shape {
		shape[i] = inPicture(z)
	}
	return shape
}

func (t *tree) leaf(levels []float32) *Shape {
	i := 0
	for i < len(t.splits) {
		s := t.splits[i]
		if i = 2*i + 2; levels[s.first]-levels[s.second] > s.threshold {
			i--
		}
	}
	return &t.leaves[i-len(t.splits)]
}
