package bind

import (
	"context"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/report/chart"
)

// seriesOf returns the series of a plot as text. M is the matrix [1 2 3; 4 5 6].
func seriesOf(t *testing.T, call string) string {
	t.Helper()
	f := returnedBy[*figure](t, "return "+call, map[string]*mat.Dense{"M": mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6})})
	var parts []string
	made, _ := f.chart(t.Context())
	for _, series := range made.(chart.Plot).Series {
		parts = append(parts, fmt.Sprint(series.Name, ":", series.Color, series.X, series.Y))
	}
	return strings.Join(parts, "; ")
}

func TestPlotSeries(t *testing.T) {
	for call, want := range map[string]string{
		`lab.plot.line({5, 7})`: ":0 [1 2] [5 7]",
		`lab.plot.line({})`:     "",
		`lab.plot.line({ {5}, {x = {3}, y = {7}, name = "b", color = 0} })`: ":0 [1] [5]; b:-1 [3] [7]",
		`lab.plot.line(M)`: ":0 [1 2 3 1 2 3 1 2 3] [1 4 NaN 2 5 NaN 3 6 NaN]",
		`lab.plot.line{ x = {8, 9}, y = M, groups = {2, 0, 2} }`:                "0:-1 [8 9 NaN] [2 5 NaN]; 2:2 [8 9 NaN 8 9 NaN] [1 4 NaN 3 6 NaN]",
		`lab.plot.scatter{ y = {4, 5, 6}, groups = {"p10", "p9", "p10"} }`:      "p9:0 [2] [5]; p10:0 [1 3] [4 6]",
		`lab.plot.histogram({0, 1, 2}, { bins = 2, groups = {"a", "b", "b"} })`: "a:0 [0 1 2] [1 0]; b:0 [0 1 2] [1 2]",
	} {
		if got := seriesOf(t, call); got != want {
			t.Errorf("%s gives %s, want %s", call, got, want)
		}
	}
}

func TestFigureWrites(t *testing.T) {
	host := testHost(t)
	_, err := host.Run(context.Background(), scriptOf(`
		local figure = lab.plot.line({1, 2}, { title = "Rise", width = 150, height = 120, marks = { {x = 1.5, label = "here"} } })
		figure:write("a.svg")
		figure:write("plots/a.PNG")`), nil)
	if err != nil {
		t.Fatal(err)
	}
	svg, _ := os.ReadFile(filepath.Join(host.Access.Out, "a.svg"))
	if !strings.Contains(string(svg), ">Rise<") || !strings.Contains(string(svg), ">here<") {
		t.Errorf("a.svg holds %s", svg)
	}
	raster, _ := os.ReadFile(filepath.Join(host.Access.Out, "plots", "a.PNG"))
	if size, err := png.DecodeConfig(strings.NewReader(string(raster))); err != nil || size.Width != 400 || size.Height != 320 {
		t.Errorf("a.PNG is %d × %d: %v", size.Width, size.Height, err)
	}
}

func TestPlotMistakes(t *testing.T) {
	failLua(t, `lab.plot.line{ x = {1}, y = {1, 2} }`, "series.x and series.y differ in size")
	failLua(t, `lab.plot.line{ y = {1}, stile = "both" }`, `did you mean "style"`)
	failLua(t, `lab.plot.line{ y = {1}, style = "dash" }`, `did you mean "dashed"`)
	failLua(t, `lab.plot.scatter{ y = {1, 2}, groups = {1} }`, "groups has 1 items, and needs 2")
	failLua(t, `lab.plot.line({1}, { xmin = 2, xmax = 1 })`, "xmax must be above xmin")
	failLua(t, `lab.plot.line({1}):write("a.gif")`, "ends in .svg, .png or .pdf")
	failLua(t, `lab.plot.line({1}):write("../a.svg")`, "outside the output folder")
}
