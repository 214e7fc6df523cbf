package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

// PDF draws the chart as one page of its own size, with its font embedded.
func PDF(chart Chart) (result.Figure, error) {
	c := &pdfCanvas{}
	c.width, c.height = chart.size()
	c.page = fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: c.width.Points(), Ht: c.height.Points()}})
	// The same chart gives the same bytes.
	c.page.SetCatalogSort(true)
	c.page.SetCreationDate(time.Unix(0, 0).UTC())
	c.page.SetModificationDate(time.Unix(0, 0).UTC())
	c.page.AddPage()
	c.page.SetLineJoinStyle("round")
	data, err := render(chart, c)
	return result.Figure{MediaType: "application/pdf", Data: data}, err
}

// pdfCanvas stands in for gonum's vgpdf, whose text is Windows-1252 and so has no λ.
type pdfCanvas struct {
	page          *fpdf.Fpdf
	width, height vg.Length
	images        int
}

// at converts to fpdf's coordinates, in which y runs downwards.
func (c *pdfCanvas) at(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }
func (c *pdfCanvas) SetLineWidth(width vg.Length)    { c.page.SetLineWidth(width.Points()) }
func (c *pdfCanvas) Push()                           { c.page.TransformBegin() }
func (c *pdfCanvas) Pop()                            { c.page.TransformEnd() }
func (c *pdfCanvas) Scale(x, y float64)              { c.page.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdfCanvas) Stroke(path vg.Path)             { c.trace(path, "D") }
func (c *pdfCanvas) Fill(path vg.Path)               { c.trace(path, "F") }

func (c *pdfCanvas) Translate(by vg.Point) {
	c.page.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.page.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	dashes := make([]float64, len(pattern))
	for i, length := range pattern {
		dashes[i] = length.Points()
	}
	c.page.SetDashPattern(dashes, offset.Points())
}

func (c *pdfCanvas) SetColor(shade color.Color) {
	plain := color.NRGBAModel.Convert(shade).(color.NRGBA)
	r, g, b := int(plain.R), int(plain.G), int(plain.B)
	c.page.SetDrawColor(r, g, b)
	c.page.SetFillColor(r, g, b)
	c.page.SetTextColor(r, g, b)
	c.page.SetAlpha(float64(plain.A)/255, "Normal")
}

// trace draws the parts that charts have: lines, and the circles of dots.
func (c *pdfCanvas) trace(path vg.Path, style string) {
	const degrees = 180 / math.Pi
	for _, part := range path {
		switch x, y := c.at(part.Pos); part.Type {
		case vg.MoveComp:
			c.page.MoveTo(x, y)
		case vg.LineComp:
			c.page.LineTo(x, y)
		case vg.ArcComp:
			c.page.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, degrees*part.Start, degrees*(part.Start+part.Angle))
		case vg.CloseComp:
			c.page.ClosePath()
		}
	}
	if len(path) > 0 {
		c.page.DrawPath(style)
	}
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if c.page.GetFontDesc(face.Name(), "").Ascent == 0 {
		var file bytes.Buffer
		_, err := face.Face.WriteSourceTo(nil, &file)
		c.page.SetError(err)
		c.page.AddUTF8FontFromBytes(face.Name(), "", file.Bytes())
	}
	c.page.SetFont(face.Name(), "", face.Font.Size.Points())
	x, y := c.at(at)
	c.page.Text(x, y, strings.Map(func(r rune) rune {
		if r > 0xFFFF { // fpdf holds a character in 16 bits
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(place vg.Rectangle, picture image.Image) {
	// fpdf reads no PNG of 16 bits.
	eightBits := image.NewNRGBA(picture.Bounds())
	draw.Draw(eightBits, picture.Bounds(), picture, picture.Bounds().Min, draw.Src)
	var file bytes.Buffer
	c.page.SetError(png.Encode(&file, eightBits))
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png", AllowNegativePosition: true}
	c.page.RegisterImageOptionsReader(name, options, &file)
	c.page.SetAlpha(1, "Normal")
	x, y := c.at(vg.Point{X: place.Min.X, Y: place.Max.Y})
	c.page.ImageOptions(name, x, y, place.Size().X.Points(), place.Size().Y.Points(), false, options, 0, "")
}

func (c *pdfCanvas) WriteTo(w io.Writer) (int64, error) {
	var file bytes.Buffer
	if err := c.page.Output(&file); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}
