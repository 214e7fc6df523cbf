package bind

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
)

// A figure is drawn only when it is written or put in a report.
type figure struct {
	chart func(context.Context) (chart.Chart, error)
}

func (c *call) figure(ready chart.Chart) lua.LValue {
	return wrap(c.interpreter, &figure{func(context.Context) (chart.Chart, error) { return ready, nil }})
}

func (f *figure) draw(ctx context.Context, encode chart.Encoder) (result.Figure, error) {
	made, err := f.chart(ctx)
	if err != nil {
		return result.Figure{}, err
	}
	return encode(made)
}

func plotSubject() subject {
	returns := []slot{{"figure", "Figure", ""}}
	title := param.Spec{Name: "title", Type: param.String, Help: "written above the figure"}
	frame := param.Specs{
		title,
		{Name: "xlabel", Type: param.String, Help: "the name of the horizontal axis"},
		{Name: "ylabel", Type: param.String, Help: "the name of the vertical axis"},
		{Name: "width", Type: param.Number, Min: new(150.0), Max: new(2000.0), Help: "in points"},
		{Name: "height", Type: param.Number, Min: new(120.0), Max: new(2000.0), Help: "in points"},
	}
	axes := slices.Concat(frame, rangeSpecs("x", "horizontal axis"), rangeSpecs("y", "vertical axis"))
	names := []slot{
		{"xnames?", "string[]", "labels for x = 1, 2, 3 and so on"},
		{"ynames?", "string[]", "labels for y = 1, 2, 3 and so on"},
	}
	extras := append([]slot{{"marks?", "table[]", `dashed lines, each { x = 3, label = "k" } or { y = 0.5 }`}}, names...)
	series := []slot{{"series", "table|Matrix", "a list of y, or { x, y, name, low, high, groups, style, color } by name, or a list of those"}}
	return subject{
		title:   "Plots",
		classes: []class{{name: "Figure", help: "A plot, heat map or montage.", holds: reflect.TypeFor[*figure]()}},
		bindings: []binding{{
			name: "lab.plot.line",
			help: "Draws lines. x defaults to 1, 2, 3; low and high bound an error band; NaN leaves a gap. " +
				"If y is a matrix, each column is a line and groups colours them. " +
				`style is "line", "dashed", "points", "both", "marked" (a few symbols that tell lines apart) or "errorbars"; color counts from 1, and 0 is grey.`,
			args: series, options: axes, objectOptions: extras, returns: returns,
			run: func(c *call) (lua.LValue, error) { return c.plot(c.arg(1).series(chart.Line)), nil },
		}, {
			name: "lab.plot.scatter",
			help: "Draws points, as lab.plot.line draws lines. groups gives each point a number or name to colour it by; group 0 is grey.",
			args: series, options: axes, objectOptions: extras, returns: returns,
			run: func(c *call) (lua.LValue, error) { return c.plot(c.arg(1).series(chart.Points)), nil },
		}, {
			name: "lab.plot.histogram",
			help: "Draws how values are distributed.",
			args: []slot{{"values", "number[]|Matrix", ""}},
			options: slices.Concat(axes, param.Specs{
				{Name: "bins", Type: param.Integer, Min: new(1.0), Max: new(1000.0), Help: "by default, more for more values"},
			}),
			objectOptions: []slot{{"groups?", "(" + luaCell + ")[]", "a number or name per value, to stack the counts by"}, extras[0]},
			returns:       returns,
			run:           func(c *call) (lua.LValue, error) { return c.plot(c.histogram()), nil },
		}, {
			name: "lab.plot.heatmap",
			help: "Draws a matrix as colours, with row 1 at the top. Past 600 rows or columns, blocks are averaged.",
			args: []slot{{"M", "Matrix", ""}}, options: slices.Concat(frame, rangeSpecs("", "colour scale")), objectOptions: names, returns: returns,
			run: func(c *call) (lua.LValue, error) {
				return c.figure(chart.HeatMap{
					Title: c.options["title"], Values: c.arg(1).matrix(),
					Columns: c.axis("x"), Rows: c.axis("y"), Color: c.axis(""),
					Width: c.options.Float("width"), Height: c.options.Float("height"),
				}), nil
			},
		}, {
			name: "lab.plot.affinity",
			help: "Draws an affinity with its samples sorted by group, so that clear groups show as blocks on the diagonal. " +
				"Past 300 samples, blocks are averaged.",
			args: []slot{{"affinity", "Affinity|Matrix", ""}, groupsOption}, options: frame, objectOptions: []slot{rankOption}, returns: returns,
			run: plotAffinity,
		}, {
			name:          "lab.plot.montage",
			help:          "Draws up to 2500 pictures in a grid. A matrix is shown from its least entry to its greatest.",
			args:          []slot{{"pictures", luaPictures, picturesHelp}},
			options:       param.Specs{title, {Name: "columns", Type: param.Integer, Positive: true, Help: "by default the grid is about square"}},
			objectOptions: []slot{{"captions?", "string[]", "one under each picture"}, shapeOption},
			returns:       returns,
			run:           plotMontage,
		}, {
			name: "Figure:write",
			help: "Writes the figure under --out, as SVG, PNG or PDF by the name's extension.",
			args: []slot{{"name", "string", ""}},
			run:  writeFigure,
		}},
	}
}

func rangeSpecs(prefix, what string) param.Specs {
	return param.Specs{
		{Name: prefix + "log", Type: param.Boolean, Default: "false", Help: "makes the " + what + " logarithmic"},
		{Name: prefix + "min", Type: param.Number, Help: "where the " + what + " starts"},
		{Name: prefix + "max", Type: param.Number, Help: "where the " + what + " ends"},
	}
}

// axis reads the options that start with prefix.
func (c *call) axis(prefix string) chart.Axis {
	axis := chart.Axis{Label: c.options[prefix+"label"], Log: c.options.Bool(prefix + "log")}
	if c.options.Has(prefix + "min") {
		axis.Min = new(c.options.Float(prefix + "min"))
	}
	if c.options.Has(prefix + "max") {
		axis.Max = new(c.options.Float(prefix + "max"))
	}
	if axis.Min != nil && axis.Max != nil && *axis.Min >= *axis.Max {
		c.option(prefix + "max").reject("above " + prefix + "min")
	}
	if names := c.option(prefix + "names"); names.given() {
		axis.Names = names.texts()
	}
	return axis
}

func (c *call) plot(series []chart.Series) lua.LValue {
	p := chart.Plot{
		Title: c.options["title"], X: c.axis("x"), Y: c.axis("y"), Series: series,
		Width: c.options.Float("width"), Height: c.options.Float("height"),
	}
	if marks := c.option("marks"); marks.given() {
		p.Marks = each(marks, value.mark)
	}
	return c.figure(p)
}

func (v value) mark() (mark chart.Mark) {
	v.keys("x", "y", "label")
	if mark.Horizontal = v.field("y").given(); mark.Horizontal {
		mark.At = v.field("y").number()
	} else {
		mark.At = v.field("x").number()
	}
	mark.Label = v.field("label").cell().String()
	return mark
}

func writeFigure(c *call) (lua.LValue, error) {
	name := c.arg(1).text()
	encode := map[string]chart.Encoder{".svg": chart.SVG, ".png": chart.PNG, ".pdf": chart.PDF}[strings.ToLower(filepath.Ext(name))]
	if encode == nil {
		c.arg(1).reject("a file name that ends in .svg, .png or .pdf")
	}
	drawn, err := self[*figure](c).draw(c.L.Context(), encode)
	if err != nil {
		return nil, err
	}
	return nil, c.writeFile(name, func(w io.Writer) error {
		_, err := w.Write(drawn.Data)
		return err
	})
}

// writeFile creates a file under --out and lets write fill it.
func (s *interpreter) writeFile(name string, write func(io.Writer) error) error {
	file, err := s.host.Access.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
