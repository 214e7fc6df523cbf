package pipeline

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// plotSweep writes the plot of a metric as PNG and PDF, and adds it to the report.
func (r *run) plotSweep(swept *result.Result, metric string) error {
	plot := r.Sweep.plot(swept.Table, metric)
	plot.Title = r.recipe.Name
	png, err := chart.PNG(plot)
	if err != nil {
		return err
	}
	pdf, err := chart.PDF(plot)
	if err != nil {
		return err
	}
	if r.Sweep.averagesSeeds() {
		png.Caption = "The mean over seeds, and one standard deviation to each side."
	}
	swept.Sections = []result.Section{{Title: fmt.Sprintf("%s against %s", metric, plot.X.Label), Figures: []result.Figure{png}}}
	return r.createAll(".", writers{"sweep.png": writerOf(png.Data), "sweep.pdf": writerOf(pdf.Data)})
}

func writerOf(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// plot draws a metric along the first numeric axis, or else the first, with a
// line for each setting of the rest and for each thing that the metric measures.
func (s Sweep) plot(table *result.Table, metric string) *chart.Plot {
	axes := slices.DeleteFunc(slices.Clone(s.Axes), func(a Axis) bool { return a.Name == seedSpec.Name && len(s.Axes) > 1 })
	numeric := slices.IndexFunc(axes, func(a Axis) bool { return table.Numeric(slices.Index(table.Columns, a.Name)) })
	along := axes[max(0, numeric)]
	plot := &chart.Plot{X: chart.Axis{Label: along.Name}, Y: chart.Axis{Label: metric}}
	cells, style := table.Column(along.Name), chart.LinePoints
	x := func(points []int) float64 { return cells[points[0]].Float() }
	if numeric < 0 {
		plot.X.Names, style = along.Values, chart.ErrorBars
		x = func(points []int) float64 { return float64(1 + slices.Index(along.Values, cells[points[0]].String())) }
	}
	settings := s.repeats(len(table.Rows))
	slices.SortStableFunc(settings, func(a, b []int) int { return cmp.Compare(x(a), x(b)) })
	least := x(settings[0])
	plot.X.Log = numeric >= 0 && least > 0 && x(settings[len(settings)-1]) >= 30*least

	lines := map[string]int{}
	for _, column := range columnsOf(metric, s.metricColumns(table)) {
		values := table.Column(column)
		for _, points := range settings {
			var parts []string
			if column != metric {
				parts = append(parts, path.Dir(column))
			}
			for _, axis := range axes {
				if axis.Name != along.Name {
					parts = append(parts, axis.Name+" "+s.point(points[0])[axis.Name])
				}
			}
			name := strings.Join(parts, ", ")
			if _, drawn := lines[name]; !drawn {
				lines[name], plot.Series = len(plot.Series), append(plot.Series, chart.Series{Name: name, Style: style})
			}
			line := &plot.Series[lines[name]]
			mean, deviation := spread(linalg.Pick(values, points))
			line.X, line.Y = append(line.X, x(points)), append(line.Y, mean)
			line.Low, line.High = append(line.Low, mean-deviation), append(line.High, mean+deviation)
		}
	}
	return plot
}
