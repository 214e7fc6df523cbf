package chart

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func pdfCharts() []Chart {
	return []Chart{
		Plot{Title: "λ (γ = 0.5) 日😀", Y: Axis{Label: "accuracy"}, Marks: []Mark{{At: 1.5}}, Series: []Series{
			{Name: "band", Style: LinePoints, X: []float64{1, 2}, Y: []float64{1, 3}, Low: []float64{0, 2}, High: []float64{2, 4}},
			{Name: "bars", Style: ErrorBars, X: []float64{1, 2}, Y: []float64{3, 1}, Low: []float64{2.5, 0}, High: []float64{3.5, 2}},
		}},
		HeatMap{Values: mat.NewDense(2, 2, []float64{1, 0, 0, 0.5})},
		Montage{Pictures: []image.Image{image.NewGray16(image.Rect(0, 0, 4, 4))}},
	}
}

func asPDF(t *testing.T, chart Chart) []byte {
	t.Helper()
	figure, err := PDF(chart)
	if err != nil {
		t.Fatal(err)
	}
	return figure.Data
}

func TestPDFIsTheSameEachTime(t *testing.T) {
	for _, chart := range append(pdfCharts(), Plot{}, HeatMap{}, Montage{}) {
		if first := asPDF(t, chart); !bytes.HasPrefix(first, []byte("%PDF-")) || !bytes.Equal(first, asPDF(t, chart)) {
			t.Errorf("%T differs, or is no PDF", chart)
		}
	}
}

func TestPopplerShowsThePDFAsThePNG(t *testing.T) {
	poppler := func(chart Chart, program string, args ...string) []byte {
		cmd := exec.Command(testenv.Program(t, program), args...)
		var complaints strings.Builder
		cmd.Stdin, cmd.Stderr = bytes.NewReader(asPDF(t, chart)), &complaints
		output, err := cmd.Output()
		if err != nil || complaints.Len() > 0 {
			t.Fatal(err, &complaints)
		}
		return output
	}
	if text := string(poppler(pdfCharts()[0], "pdftotext", "-", "-")); !strings.Contains(text, "λ (γ = 0.5)") {
		t.Errorf("the text is %q", text)
	}
	grey := func(c color.Color) int { return int(color.GrayModel.Convert(c).(color.Gray).Y) }
	for _, chart := range pdfCharts() {
		shown, err := png.Decode(bytes.NewReader(poppler(chart, "pdftoppm", "-png", "-r", "192")))
		if err != nil {
			t.Fatal(err)
		}
		want, inked, differing := raster(t, chart), 0, 0
		for y := range want.Bounds().Dy() - 1 {
			for x := range want.Bounds().Dx() - 1 {
				a, b := grey(want.At(x, y)), grey(shown.At(x, y))
				if a < 250 {
					inked++
				}
				if max(a-b, b-a) > 20 {
					differing++
				}
			}
		}
		if differing > inked/10 {
			t.Errorf("%T: %d pixels differ, of %d with ink", chart, differing, inked)
		}
	}
}
