package chart

import (
	"image"
	"math"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Montage shows pictures in a grid, row by row.
type Montage struct {
	Title    string
	Pictures []image.Image
	// Captions, if any, go under the pictures.
	Captions []string
	// Columns is the length of a row; 0 makes the grid about square.
	Columns int
}

const tileGap vg.Length = 3

// layout returns the number of columns, the box of a picture, and the step from
// one to the next. Pictures shrink as they grow in number.
func (m Montage) layout() (columns int, box, step vg.Point) {
	n := max(1, len(m.Pictures))
	if columns = min(m.Columns, n); columns <= 0 {
		columns = int(math.Ceil(math.Sqrt(float64(n))))
	}
	side := vg.Length(max(4, min(110, 640/float64(columns), 2000/math.Ceil(float64(n)/float64(columns)))))
	box = vg.Point{X: 1, Y: 1}
	for _, picture := range m.Pictures {
		size := fitted(picture, vg.Point{X: side, Y: side})
		box = vg.Point{X: max(box.X, size.X), Y: max(box.Y, size.Y)}
	}
	step = box.Add(vg.Point{X: tileGap, Y: tileGap})
	if len(m.Captions) > 0 {
		step.Y += 12
	}
	return columns, box, step
}

// fitted returns the largest size within box that has the picture's shape.
func fitted(picture image.Image, box vg.Point) vg.Point {
	size := vg.Point{X: vg.Length(picture.Bounds().Dx()), Y: vg.Length(picture.Bounds().Dy())}
	return size.Scale(min(box.X/max(1, size.X), box.Y/max(1, size.Y)))
}

func (m Montage) size() (width, height vg.Length) {
	columns, _, step := m.layout()
	rows := (len(m.Pictures) + columns - 1) / columns
	return vg.Length(columns)*step.X + 2*margin, vg.Length(rows)*step.Y + 2*margin + headingHeight(m.Title)
}

func (m Montage) draw(c draw.Canvas) {
	c = heading(c, m.Title)
	columns, box, step := m.layout()
	for i, picture := range m.Pictures {
		centre := vg.Point{X: c.Min.X + (vg.Length(i%columns)+0.5)*step.X, Y: c.Max.Y - vg.Length(i/columns)*step.Y - box.Y/2}
		if half := fitted(picture, box).Scale(0.5); !picture.Bounds().Empty() {
			place := vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}
			c.DrawImage(place, resampled(picture, place.Size()))
		}
		if i < len(m.Captions) {
			c.FillText(textStyle(8, muted, text.XCenter, text.YTop), centre.Sub(vg.Point{Y: box.Y/2 + 2}), label(m.Captions[i], int(step.X/4.4)))
		}
	}
}

// resampled gives a picture about the pixels that its place can show.
func resampled(picture image.Image, place vg.Point) image.Image {
	size, scaler := picture.Bounds().Size(), xdraw.NearestNeighbor
	if shown := image.Pt(int(place.X.Dots(dpi))+1, int(place.Y.Dots(dpi))+1); shown.X < size.X {
		size, scaler = shown, xdraw.BiLinear
	} else {
		size = size.Mul(pixelRepeats(size.X, place.X))
	}
	out := image.NewRGBA(image.Rectangle{Max: size})
	scaler.Scale(out, out.Rect, picture, picture.Bounds(), xdraw.Src, nil)
	return out
}
