package bind

import (
	"cmp"
	"maps"
	"math"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/param"
)

// series reads the values alone, one series by name, or a list of either.
func (v value) series(style chart.Style) []chart.Series {
	table, isTable := v.LValue.(*lua.LTable)
	switch {
	case isTable && len(stringKeys(table)) > 0:
		return v.namedSeries(style)
	case isTable && table.RawGetInt(1).Type() != lua.LTNumber:
		return slices.Concat(each(v, func(item value) []chart.Series { return item.series(style) })...)
	}
	y, length := v.lines()
	return []chart.Series{{Style: style, X: counting(len(y), length), Y: y}}
}

func (v value) namedSeries(style chart.Style) []chart.Series {
	v.keys("x", "y", "name", "low", "high", "groups", "style", "color")
	s := chart.Series{Name: v.field("name").cell().Brief(), Style: style}
	if name := v.field("style"); name.given() {
		styles := map[string]chart.Style{
			"line": chart.Line, "dashed": chart.Dashed, "points": chart.Points, "both": chart.LinePoints, "errorbars": chart.ErrorBars, "marked": chart.Marked,
		}
		var known bool
		if s.Style, known = styles[name.text()]; !known {
			v.call.check(param.Unknown("style", name.text(), slices.Sorted(maps.Keys(styles))))
		}
	}
	if color := v.field("color"); color.given() {
		s.Color = cmp.Or(color.integer(), chart.Grey)
	}
	var length int
	s.Y, length = v.field("y").lines()
	beside := func(key string) []float64 {
		field := v.field(key)
		if !field.given() {
			return nil
		}
		values, size := field.lines()
		if len(values) == size && size == length && len(s.Y) > length {
			values = slices.Repeat(append(values, math.NaN()), len(s.Y)/(length+1))
		}
		if len(values) != len(s.Y) {
			v.call.failf("%s and %s differ in size", field.label(), v.field("y").label())
		}
		return values
	}
	if s.X, s.Low, s.High = beside("x"), beside("low"), beside("high"); s.X == nil {
		s.X = counting(len(s.Y), length)
	}
	if groups := v.field("groups"); groups.given() {
		return splitSeries(s, groups, length)
	}
	return []chart.Series{s}
}

// lines returns a list's values, or the columns of a matrix with a gap after
// each, and the length of one line.
func (v value) lines() (values []float64, length int) {
	if m, isMatrix := holding[*mat.Dense](v); isMatrix {
		if rows, cols := m.Dims(); rows > 1 && cols > 1 {
			for j := range cols {
				values = append(append(values, mat.Col(nil, j, m)...), math.NaN())
			}
			return values, rows
		}
	}
	values = v.numbers()
	return values, len(values)
}

// counting numbers n values from 1, starting again after each line's gap.
func counting(n, length int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i%(length+1) + 1)
	}
	return x
}

// splitSeries makes a series of each group of points, or of lines if s has several.
func splitSeries(s chart.Series, groups value, length int) []chart.Series {
	width := 1
	if len(s.Y) > length {
		width = length + 1
	}
	var parts []chart.Series
	for _, class := range groups.groups(len(s.Y) / width) {
		take := func(values []float64) (taken []float64) {
			for _, i := range class.Members {
				if values != nil {
					taken = append(taken, values[i*width:(i+1)*width]...)
				}
			}
			return taken
		}
		parts = append(parts, chart.Series{
			Name: class.Name.Brief(), Style: s.Style, Color: class.Color(),
			X: take(s.X), Y: take(s.Y), Low: take(s.Low), High: take(s.High),
		})
	}
	return parts
}

func (c *call) histogram() []chart.Series {
	values, _ := c.arg(1).lines()
	if !c.option("groups").given() {
		return chart.Histogram(c.axis("x"), c.options.Int("bins"), values)
	}
	parts := splitSeries(chart.Series{Y: values}, c.option("groups"), len(values))
	sets := make([][]float64, len(parts))
	for i, part := range parts {
		sets[i] = part.Y
	}
	series := chart.Histogram(c.axis("x"), c.options.Int("bins"), sets...)
	for i, part := range parts {
		series[i].Name, series[i].Color = part.Name, part.Color
	}
	return series
}

func (v value) checkLength(got, want int) {
	if got != want {
		v.call.failf("%s has %d items, and needs %d", v.label(), got, want)
	}
}
