package bind

import (
	"context"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/report/chart"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// A section has had its arguments checked, but is built only when a report is written.
type section struct {
	title, text string
	fill        func(context.Context, *result.Section) error
}

var (
	groupsOption = slot{"groups?", "(integer|string)[]", "a number or name per sample; 0 sets it aside"}
	rankOption   = slot{"rank?", "number[]", "orders the samples of a group, highest first"}
	titleSlot    = slot{"title", "string", "sections in a row with the same title share one heading"}
	textOption   = param.Spec{Name: "text", Type: param.String, Help: "goes before the rest"}
	sectionSlots = []slot{{"section", "Section", ""}}
)

func reportSubject() subject {
	return subject{
		title: "The report",
		classes: []class{{
			name:  "Section",
			help:  "A part of report.html. A script returns a list of them as `sections`. One that reaches no report is never drawn.",
			holds: reflect.TypeFor[*section](),
		}, {
			name: "Errors", help: "What a model leaves unexplained of some samples.", holds: reflect.TypeFor[*explainer](),
		}},
		bindings: slices.Concat([]binding{{
			name: "lab.report.text",
			help: "Makes a section of plain text, in which a blank line starts a paragraph.",
			args: []slot{titleSlot, {"text", "string", ""}}, returns: sectionSlots,
			run: func(c *call) (lua.LValue, error) {
				text := c.arg(2).text()
				return c.section(func(_ context.Context, s *result.Section) error {
					s.Text = text
					return nil
				}), nil
			},
		}, {
			name: "lab.report.table",
			help: "Makes a section that shows a table.",
			args: []slot{titleSlot, {"table", "Table", ""}}, returns: sectionSlots,
			options: param.Specs{
				textOption,
				{Name: "sort", Type: param.String, Help: "the column to sort by: ascending, unless it is among highest"},
			},
			objectOptions: []slot{
				{"highest?", "string[]", "the columns whose highest value is marked as the best"},
				{"lowest?", "string[]", "the columns whose lowest value is"},
				{"within?", "string[]", "columns, such as the input: only rows that agree in them are compared"},
			},
			run: tableSection,
		}, {
			name: "lab.report.figure",
			help: "Makes a section that shows a figure, or several side by side.",
			args: []slot{titleSlot, {"figures", "Figure|Figure[]", ""}}, options: param.Specs{textOption}, returns: sectionSlots,
			objectOptions: []slot{{"captions?", "string[]", "one under each figure"}},
			run:           figureSection,
		}, samplesBinding(), modelErrorsBinding()}, albumBindings(), []binding{exportBinding()}),
	}
}

// section makes a section with the call's title and text.
func (c *call) section(fill func(context.Context, *result.Section) error) lua.LValue {
	return wrap(c.interpreter, &section{c.arg(1).text(), c.options["text"], fill})
}

func tableSection(c *call) (lua.LValue, error) {
	columns := func(name string) []string {
		if !c.option(name).given() {
			return nil
		}
		return c.option(name).texts()
	}
	goals := result.Goals{Sort: c.options["sort"], Highest: columns("highest"), Lowest: columns("lowest"), Within: columns("within")}
	table, best, err := object[*result.Table](c.arg(2)).Ranked(goals)
	return c.section(func(_ context.Context, s *result.Section) error {
		s.Table, s.Best = table, best
		return nil
	}), err
}

func figureSection(c *call) (lua.LValue, error) {
	var figures []*figure
	if c.arg(2).Type() == lua.LTTable {
		figures = each(c.arg(2), object[*figure])
	} else {
		figures = append(figures, object[*figure](c.arg(2)))
	}
	captions := c.option("captions").notes(len(figures))
	return c.section(func(ctx context.Context, s *result.Section) error {
		s.Figures = make([]result.Figure, len(figures))
		return work.Each(ctx, len(figures), func(i int) (err error) {
			s.Figures[i], err = figures[i].draw(ctx, chart.SVG)
			s.Figures[i].Caption = captions[i]
			return err
		})
	}), nil
}

// notes reads an optional list of at most n texts, and leaves the rest empty.
func (v value) notes(n int) []string {
	notes := make([]string, n)
	if v.given() {
		cells := v.cells()
		v.checkLength(max(len(cells), n), n)
		for i, cell := range cells {
			if notes[i] = cell.String(); cell.Kind() == result.NumberKind {
				notes[i] = cell.Brief()
			}
		}
	}
	return notes
}

// flags reads an optional list of at most n booleans, in which nil is false.
func (v value) flags(n int) []bool {
	flags := make([]bool, n)
	if v.given() {
		given := each(v, func(item value) bool { return item.given() && item.boolean() })
		v.checkLength(max(len(given), n), n)
		copy(flags, given)
	}
	return flags
}
