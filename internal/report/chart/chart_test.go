package chart

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

var nonFinite = regexp.MustCompile(`[ML,"(][-+]?(NaN|Inf)`)

// texts draws the chart, checks that it is sound XML, and returns its lettering.
func texts(t *testing.T, chart Chart) []string {
	t.Helper()
	figure, err := SVG(chart)
	if err != nil {
		t.Fatal(err)
	}
	if nonFinite.Match(figure.Data) {
		t.Fatalf("%+v has a coordinate that is not finite", chart)
	}
	var found []string
	for decoder := xml.NewDecoder(bytes.NewReader(figure.Data)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return found
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			found = append(found, string(text))
		}
	}
}

func raster(t *testing.T, chart Chart) image.Image {
	t.Helper()
	figure, err := PNG(chart)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(figure.Data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// colorAt takes its position as fractions of the picture's size.
func colorAt(picture image.Image, x, y float64) color.Color {
	size := picture.Bounds().Size()
	return color.NRGBAModel.Convert(picture.At(int(x*float64(size.X)), int(y*float64(size.Y))))
}

func TestAnyDataCanBeDrawn(t *testing.T) {
	awkward := []float64{0, 1, 1, 1 + 1e-15, -3, 1e-9, 5e-324, math.MaxFloat64, -math.MaxFloat64, math.NaN(), math.Inf(1), math.Inf(-1)}
	for trial := range 400 {
		random := work.Rand(1, "chart", trial)
		values := func(n int) []float64 {
			list := make([]float64, n)
			for i := range list {
				list[i] = awkward[random.IntN(len(awkward))]
			}
			return list
		}
		some := func() []float64 { return values(random.IntN(4)) }
		axis := func() Axis {
			limits := []*float64{nil, nil, nil, &values(1)[0], &values(1)[0]}
			return Axis{Log: random.IntN(2) == 0, Min: limits[random.IntN(4)], Max: limits[random.IntN(5)]}
		}
		x := axis()
		series := append(Histogram(x, 0, some()), Series{Style: Style(trial % 6), X: some(), Y: some(), Low: some(), High: some()})
		charts := []Chart{Plot{X: x, Y: axis(), Series: series, Marks: []Mark{{At: values(1)[0], Horizontal: trial%2 == 0}}}}
		if trial%8 == 0 {
			charts = append(charts, HeatMap{Values: mat.NewDense(1, 2, values(2)), Color: axis(), Width: 160, Height: 120})
		}
		for _, chart := range charts {
			if texts(t, chart); trial%40 == 0 {
				raster(t, chart)
			}
		}
	}
	for _, empty := range []Chart{Plot{}, HeatMap{}, HeatMap{Values: &mat.Dense{}}, Montage{}, Montage{Pictures: []image.Image{&image.Gray{}}}} {
		texts(t, empty)
		raster(t, empty)
	}
}

func TestTicksAreRound(t *testing.T) {
	for _, c := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{0, 0.7}, "0 0.2 0.4 0.6"},
		{Axis{}, []float64{1, 3}, "1 2 3"},
		{Axis{}, []float64{-0.31, 0.31}, "-0.2 0 0.2"},
		{Axis{}, []float64{4, 4}, "2 3 4 5 6"},
		{Axis{}, []float64{1000.01, 1000.05}, "1000.01 1000.02 1000.03 1000.04 1000.05"},
		{Axis{Log: true}, []float64{0, 1e-3, 10}, "0.001 0.01 0.1 1 10"},
		{Axis{Log: true}, []float64{0.1, 3}, "0.1 0.2 0.5 1 2"},
		{Axis{Names: []string{"pca", "lrr"}}, []float64{1, 2}, "pca lrr"},
	} {
		var got []string
		for _, tick := range newScale(c.axis, c.values).padded(0, 0).ticks(6) {
			got = append(got, tick.Label)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("ticks of %v are %v, want %s", c.values, got, c.want)
		}
	}
}

func TestHistogramMatchesNumPy(t *testing.T) {
	// numpy.histogram([0, 1, 1, 2.5, 4], 4), with [3.9] stacked on it.
	series := Histogram(Axis{}, 4, []float64{0, 1, 1, 2.5, 4, math.NaN()}, []float64{3.9})
	if !slices.Equal(series[0].X, []float64{0, 1, 2, 3, 4}) || !slices.Equal(series[0].Y, []float64{1, 2, 1, 1}) || !slices.Equal(series[1].Y, []float64{1, 2, 1, 2}) {
		t.Errorf("got %+v", series)
	}
}

func TestLabelsStayText(t *testing.T) {
	got := texts(t, Plot{Title: "</text><script>\x00\xff", Series: []Series{{Name: `a & "b"`}}})
	if !slices.Contains(got, "</text><script>\ufffd\ufffd") || !slices.Contains(got, `a & "b"`) {
		t.Errorf("lettering is %q", got)
	}
}

func TestHeatMapHasItsFirstRowAtTheTop(t *testing.T) {
	picture := raster(t, HeatMap{Values: mat.NewDense(2, 2, []float64{0, 1, 0, math.NaN()})})
	got := []color.Color{colorAt(picture, 0.2, 0.2), colorAt(picture, 0.7, 0.2), colorAt(picture, 0.7, 0.8)}
	if want := []color.Color{sequential.at(0), sequential.at(1), rgb(0xc9ced6)}; !slices.Equal(got, want) {
		t.Errorf("colours are %v, want %v", got, want)
	}
}

func TestMontageGoesRowByRow(t *testing.T) {
	var pictures []image.Image
	for _, grey := range []uint8{10, 90, 170} {
		pictures = append(pictures, &image.Gray{Pix: []uint8{grey}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)})
	}
	picture := raster(t, Montage{Pictures: pictures})
	got := []color.Color{colorAt(picture, 0.25, 0.25), colorAt(picture, 0.75, 0.25), colorAt(picture, 0.25, 0.75), colorAt(picture, 0.75, 0.75)}
	if want := []color.Color{rgb(0x0a0a0a), rgb(0x5a5a5a), rgb(0xaaaaaa), rgb(0xffffff)}; !slices.Equal(got, want) {
		t.Errorf("colours are %v, want %v", got, want)
	}
}

func noise(n int, style Style) Series {
	random := work.Rand(1, "noise", n)
	s := Series{Style: style, X: make([]float64, n), Y: make([]float64, n)}
	for i := range n {
		s.X[i], s.Y[i] = float64(i), random.NormFloat64()
	}
	return s
}

func TestLongLineIsSmallButKeepsItsSpike(t *testing.T) {
	s := noise(200_000, Line)
	s.Y[123_457] = 100
	chart := Plot{Series: []Series{s}}
	if figure, _ := SVG(chart); len(figure.Data) > 100_000 {
		t.Errorf("the figure takes %d bytes", len(figure.Data))
	}
	picture := raster(t, chart)
	for x := 0.5; x < 0.8; x += 0.001 {
		if c := colorAt(picture, x, 0.2).(color.NRGBA); int(c.B)-int(c.R) > 60 {
			return
		}
	}
	t.Error("the spike is not drawn")
}

func BenchmarkDraw(b *testing.B) {
	for _, n := range []int{100, 100_000} {
		side := int(math.Sqrt(float64(10 * n)))
		for name, chart := range map[string]Chart{
			"line":    Plot{Series: []Series{noise(n, Line)}},
			"scatter": Plot{Series: []Series{noise(n, Points)}},
			"heatmap": HeatMap{Values: mat.NewDense(side, side, noise(side*side, Line).Y)},
		} {
			for format, encode := range map[string]Encoder{"svg": SVG, "png": PNG} {
				b.Run(fmt.Sprint(name, "/", n, "/", format), func(b *testing.B) {
					for b.Loop() {
						if _, err := encode(chart); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}

func TestMarkedLinesThatCoincideAllShow(t *testing.T) {
	plot := Plot{Series: slices.Repeat([]Series{{Style: Marked, X: []float64{0, 0, 1}, Y: []float64{0, 1, 1}}}, 9)}
	figure, err := PNG(plot)
	if err != nil {
		t.Fatal(err)
	}
	img, _ := png.Decode(bytes.NewReader(figure.Data))
	pixels := map[color.Color]int{}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			pixels[color.NRGBAModel.Convert(img.At(x, y))]++
		}
	}
	for n := range plot.Series {
		if shown := pixels[Palette(n+1)]; shown < 300 {
			t.Errorf("line %d shows in %d pixels", n+1, shown)
		}
	}
}
