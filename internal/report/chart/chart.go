// Package chart draws plots, heat maps and montages as SVG, PNG or PDF.
//
// Any data can be drawn: a value that its axis cannot show, such as NaN or
// zero on a logarithmic one, leaves a gap.
package chart

import (
	"bytes"
	"image/color"

	"github.com/mattn/go-runewidth"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

// Chart is a Plot, a HeatMap or a Montage.
type Chart interface {
	size() (width, height vg.Length)
	draw(draw.Canvas)
}

const margin vg.Length = 8

const dpi = 192

// Encoder is SVG, PNG or PDF.
type Encoder func(Chart) (result.Figure, error)

// SVG draws the chart as a figure for a report or a file.
func SVG(chart Chart) (result.Figure, error) {
	data, err := render(chart, vgsvg.New(chart.size()))
	// Most systems lack Liberation Sans, but these have the same widths.
	data = bytes.ReplaceAll(data, []byte(`"font-family:Liberation Sans;`), []byte(`"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`))
	// gonum would leave a picture in its own proportions, and calls its PNG a JPEG.
	data = bytes.ReplaceAll(data, []byte(`xlink:href="data:image/jpg;`), []byte(`preserveAspectRatio="none" xlink:href="data:image/png;`))
	return figure(chart, "image/svg+xml", data), err
}

// PNG draws the chart at twice the resolution of a standard screen.
func PNG(chart Chart) (result.Figure, error) {
	data, err := render(chart, vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(chart.size()), vgimg.UseDPI(dpi))})
	return figure(chart, "image/png", data), err
}

func figure(chart Chart, mediaType string, data []byte) result.Figure {
	_, isMontage := chart.(Montage)
	return result.Figure{MediaType: mediaType, Data: data, IsChart: !isMontage}
}

func render(chart Chart, target vg.CanvasWriterTo) ([]byte, error) {
	canvas := draw.New(target)
	canvas.SetColor(color.White)
	canvas.Fill(canvas.Path())
	chart.draw(draw.Crop(canvas, margin, -margin, margin, -margin))
	var out bytes.Buffer
	_, err := target.WriteTo(&out)
	return out.Bytes(), err
}

func textStyle(size vg.Length, shade color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color:   shade,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign:  x,
		YAlign:  y,
		Handler: plot.DefaultTextHandler,
	}
}

// label makes a user's text valid in XML, and at most width characters wide.
func label(s string, width int) string {
	return runewidth.Truncate(result.Text(s).Brief(), width, "…")
}

// heading draws the title, if any, and returns the canvas below it.
func heading(c draw.Canvas, title string) draw.Canvas {
	if title == "" {
		return c
	}
	c.FillText(textStyle(12, ink, text.XLeft, text.YTop), vg.Point{X: c.Min.X, Y: c.Max.Y}, label(title, int(c.Size().X/5.6)))
	return draw.Crop(c, 0, 0, 0, -headingHeight(title))
}

func headingHeight(title string) vg.Length {
	if title == "" {
		return 0
	}
	return 22
}

// frame returns empty axes that run from 0 to 1, which is where a scale puts
// the data: gonum's own scales panic or stall on extreme ranges.
func frame(xLabel, yLabel string, xTicks, yTicks []plot.Tick) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	setUp := func(axis *plot.Axis, name string, ticks []plot.Tick) {
		axis.Min, axis.Max, axis.Padding = 0, 1, 0
		axis.Color = rule
		axis.Label.Text, axis.Label.Padding = label(name, 60), 5
		axis.Label.TextStyle = textStyle(10, ink, text.XCenter, text.YBottom)
		axis.Tick.Label = textStyle(9, muted, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign)
		axis.Tick.Color, axis.Tick.Length, axis.Tick.Marker = rule, 4, plot.ConstantTicks(ticks)
	}
	setUp(&p.X, xLabel, xTicks)
	setUp(&p.Y, yLabel, yTicks)
	return p
}

// pixelRepeats tells how often to repeat each of n pixels along a length. A viewer
// would blur them if it stretched them itself.
func pixelRepeats(n int, length vg.Length) int { return max(1, int(length.Dots(dpi))/n) }
