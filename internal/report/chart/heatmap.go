package chart

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

// HeatMap shows a matrix as colours, with its first row at the top.
type HeatMap struct {
	Title  string
	Values mat.Matrix
	// Columns and Rows give the axes' labels and the names of the cells.
	Columns, Rows Axis
	// Color gives the range of the colours, and whether it is logarithmic.
	Color Axis
	// Width and Height are in points; 0 is the default.
	Width, Height float64
}

const (
	// maxCells is the most cells drawn along a side. More are averaged.
	maxCells = 600
	// shades is the number of colours; one more stands for a missing value.
	shades             = 255
	barWidth vg.Length = 58
	// labelRoom is about the room that one axis's labels take from the other axis.
	labelRoom vg.Length = 65
)

func (h HeatMap) size() (width, height vg.Length) {
	return vg.Length(cmp.Or(h.Width, 400)), vg.Length(cmp.Or(h.Height, 340))
}

func (h HeatMap) draw(c draw.Canvas) {
	c = heading(c, h.Title)
	rows, cols := 0, 0
	if h.Values != nil {
		rows, cols = h.Values.Dims()
	}
	if rows == 0 || cols == 0 {
		return
	}
	cells := average(h.Values, min(rows, maxCells), min(cols, maxCells))
	colors, palette := h.colors(cells)

	c.Max.X -= barWidth
	xTicks, yTicks := cellTicks(h.Columns, cols, c.Size().X, labelSpacing(h.Columns.Names)), cellTicks(h.Rows, rows, c.Size().Y, 10)
	for i := range yTicks {
		yTicks[i].Value = 1 - yTicks[i].Value
	}
	axes := frame(h.Columns.Label, h.Rows.Label, xTicks, yTicks)
	rotateLabels(&axes.X, xTicks, c.Size().X-labelRoom)
	box := axes.DataCanvas(c)
	paint(box, cells, colors, palette)
	axes.Draw(c)
	annotate(box, cells, colors, palette)

	bar := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
		Min: vg.Point{X: c.Max.X + 10, Y: box.Min.Y}, Max: vg.Point{X: c.Max.X + 19, Y: box.Max.Y},
	}}
	steps := mat.NewDense(shades, 1, nil)
	steps.Apply(func(i, _ int, _ float64) float64 { return shades - 1 - float64(i) }, steps)
	paint(bar, steps, scale{high: shades - 1}, palette)
	for _, tick := range colors.ticks(6) {
		bar.FillText(textStyle(9, muted, text.XLeft, text.YCenter), vg.Point{X: bar.Max.X + 4, Y: bar.Y(tick.Value)}, tick.Label)
	}
}

// average reduces m to the means of rows × cols blocks.
func average(m mat.Matrix, rows, cols int) *mat.Dense {
	fullRows, fullCols := m.Dims()
	means := mat.NewDense(rows, cols, nil)
	means.Apply(func(i, j int, _ float64) float64 {
		var sum, count float64
		for r := i * fullRows / rows; r < (i+1)*fullRows/rows; r++ {
			for c := j * fullCols / cols; c < (j+1)*fullCols/cols; c++ {
				if v := m.At(r, c); !math.IsNaN(v) && !math.IsInf(v, 0) {
					sum, count = sum+v, count+1
				}
			}
		}
		return sum / count
	}, means)
	return means
}

// colors centres values of both signs on white.
func (h HeatMap) colors(cells *mat.Dense) (scale, color.Palette) {
	colors, stops := newScale(h.Color, cells.RawMatrix().Data), sequential
	if limits := colors.padded(0, 0); !h.Color.Log && limits.low < -0.02*limits.high && limits.high > -0.02*limits.low && colors.low < colors.high {
		reach := max(-limits.low, limits.high)
		colors, stops = scale{low: -reach, high: reach}, diverging
	}
	palette := make(color.Palette, shades, shades+1)
	for i := range palette {
		palette[i] = stops.at(float64(i) / (shades - 1))
	}
	return colors.padded(0, 0), append(palette, rgb(0xc9ced6))
}

func shade(colors scale, v float64) uint8 {
	at := colors.position(v)
	switch {
	case colors.Log && v <= 0:
		return 0
	case math.IsNaN(at):
		return shades
	}
	return uint8(math.Round((shades - 1) * max(0, min(1, at))))
}

func paint(box draw.Canvas, cells *mat.Dense, colors scale, palette color.Palette) {
	rows, cols := cells.Dims()
	across, down := pixelRepeats(cols, box.Size().X), pixelRepeats(rows, box.Size().Y)
	picture := image.NewPaletted(image.Rect(0, 0, cols*across, rows*down), palette)
	for i := range rows {
		line := picture.Pix[i*down*picture.Stride:][:picture.Stride]
		for j, v := range cells.RawRowView(i) {
			for k, index := 0, shade(colors, v); k < across; k++ {
				line[j*across+k] = index
			}
		}
		for k := 1; k < down; k++ {
			copy(picture.Pix[(i*down+k)*picture.Stride:], line)
		}
	}
	box.DrawImage(box.Rectangle, picture)
	box.SetLineStyle(draw.LineStyle{Color: rule, Width: 0.5})
	box.Stroke(box.Path())
}

// annotate writes the values into cells that have room for them.
func annotate(box draw.Canvas, cells *mat.Dense, colors scale, palette color.Palette) {
	rows, cols := cells.Dims()
	width, height := box.Size().X/vg.Length(cols), box.Size().Y/vg.Length(rows)
	if height < 11 || width < 11 {
		return
	}
	style := textStyle(8, ink, text.XCenter, text.YCenter)
	texts := make([]string, rows*cols)
	for k, v := range cells.RawMatrix().Data {
		if v != 0 {
			texts[k] = result.Number(v).Brief()
		}
		style.Font.Size *= min(1, (width-1)/style.Width(texts[k]))
	}
	if style.Font.Size < 6 {
		return
	}
	for k, v := range cells.RawMatrix().Data {
		if style.Color = ink; color.GrayModel.Convert(palette[shade(colors, v)]).(color.Gray).Y < 140 {
			style.Color = color.White
		}
		box.FillText(style, vg.Point{X: box.Min.X + (vg.Length(k%cols)+0.5)*width, Y: box.Max.Y - (vg.Length(k/cols)+0.5)*height}, texts[k])
	}
}

// labelSpacing returns the distance that names need between them: upright if
// all are short, and otherwise slanted.
func labelSpacing(names []string) vg.Length {
	const short, slanted = 19, 12
	widest := vg.Length(0)
	for _, name := range names {
		widest = max(widest, textStyle(9, ink, 0, 0).Width(label(name, 14))+3)
	}
	if widest <= short {
		return widest + 0.1
	}
	return slanted
}

// cellTicks labels n cells by number, or by as many of their names as fit. A
// name may be empty, to label only some.
func cellTicks(axis Axis, n int, length, labelSpacing vg.Length) []plot.Tick {
	if len(axis.Names) == 0 {
		if n > 12 {
			return scale{low: 0.5, high: float64(n) + 0.5, whole: true}.ticks(6)
		}
		for i := range n {
			axis.Names = append(axis.Names, strconv.Itoa(i+1))
		}
	}
	var ticks []plot.Tick
	gap := float64(labelSpacing / max(labelSpacing, length-labelRoom))
	for i, name := range axis.Names[:min(n, len(axis.Names))] {
		at := (float64(i) + 0.5) / float64(n)
		if name != "" && (ticks == nil || at-ticks[len(ticks)-1].Value >= gap) {
			ticks = append(ticks, plot.Tick{Value: at, Label: label(name, 14)})
		}
	}
	return ticks
}
