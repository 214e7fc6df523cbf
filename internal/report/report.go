// Package report writes a result as one HTML file that needs no other.
package report

import (
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Page is a result and what made it.
type Page struct {
	Title string
	// Command repeats the run, from Directory.
	Command   []string
	Directory string
	// Flags are added to the commands that the page suggests.
	Flags   []string
	Version string
	// Warnings are those that the run printed.
	Warnings []string
	Settings []Setting
	Result   *result.Result
}

// Setting is the value of a parameter.
type Setting struct {
	Name, Value string
	// Given tells that the user set it to other than its default.
	Given bool
}

var (
	//go:embed page.html
	layout string
	//go:embed css/*.css js/*.js
	assets embed.FS
)

// maxRows is the most rows that a page holds of a table that is not of samples.
const maxRows = 500

// Write writes the page.
func Write(w io.Writer, page Page) error {
	sections := withResults(page.Result)
	pictures, err := pack(sections)
	if err != nil {
		return err
	}
	parsed, err := template.New("page").Funcs(template.FuncMap{
		"aligned":    func(line string) bool { return strings.Contains(line, "  ") },
		"brief":      func(v float64) string { return result.Number(v).Brief() },
		"paragraphs": func(text string) []string { return strings.Split(text, "\n\n") },
		"source":     func(f result.Figure) template.URL { return template.URL(dataURL(f.MediaType, f.Data)) },
		"shell":      shellLine,
		"samples":    func(s *result.Samples) (template.JS, error) { return page.encode(s, pictures) },
		"table":      viewTable,
	}).Parse(layout)
	if err != nil {
		return err
	}
	view := pageView{
		Page: page, Chapters: chapters(sections), Findings: slices.Clone(page.Result.Findings),
		Given: slices.DeleteFunc(slices.Clone(page.Settings), func(s Setting) bool { return !s.Given }),
		Style: template.CSS(joined("css/*") + pictures.style), Script: template.JS(script()),
	}
	slices.SortStableFunc(view.Findings, func(a, b result.Finding) int { return leads(b) - leads(a) })
	var out strings.Builder
	if err := parsed.Execute(&out, view); err != nil {
		return err
	}
	_, err = io.WriteString(w, disk.Escape(out.String()))
	return err
}

func leads(f result.Finding) int {
	if f.Trust == result.Guess {
		return 1
	}
	return 0
}

func joined(pattern string) string {
	var all []byte
	names, _ := fs.Glob(assets, pattern) // fails only on a malformed pattern
	for _, name := range names {
		source, _ := assets.ReadFile(name)
		all = append(all, source...)
	}
	return string(all)
}

// script joins the modules into one, without their imports, exports and comments.
// So their top-level names must differ, and their top level may only declare.
func script() string {
	return regexp.MustCompile(`(?m)^import .*\n|^export |^ *(//|/\*\*|\*).*\n`).ReplaceAllString(joined("js/*"), "") + "start();\n"
}

func dataURL(mediaType string, data []byte) string {
	return "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)
}

type pageView struct {
	Page
	Findings []result.Finding
	Given    []Setting
	Chapters [][]result.Section
	Style    template.CSS
	Script   template.JS
}

// withResults returns the sections, and one more for the result's table unless they show
// it. A plain table may leave out some of its columns.
func withResults(r *result.Result) []result.Section {
	shows := func(s result.Section) bool {
		if s.Samples != nil {
			return !slices.ContainsFunc(filledColumns(r.Table), func(j int) bool {
				return !slices.Equal(r.Table.Column(r.Table.Columns[j]), s.Samples.Table.Column(r.Table.Columns[j]))
			})
		}
		isOther := func(name string) bool { return !slices.Contains(r.Table.Columns, name) }
		return s.Table != nil && len(s.Table.Rows) == len(r.Table.Rows) && !slices.ContainsFunc(s.Table.Columns, isOther)
	}
	if r.Table == nil || slices.ContainsFunc(r.Sections, shows) {
		return r.Sections
	}
	section := result.Section{Title: "results.csv", Table: r.Table}
	if slices.Contains(r.Table.Columns, "sample") {
		section.Table, section.Samples = nil, &result.Samples{Table: r.Table}
	}
	return append(slices.Clip(r.Sections), section)
}

// chapters joins the sections that share a heading.
func chapters(sections []result.Section) (joined [][]result.Section) {
	for i, section := range sections {
		if i == 0 || section.Title != sections[i-1].Title {
			joined = append(joined, nil)
		}
		joined[len(joined)-1] = append(joined[len(joined)-1], section)
	}
	return joined
}

type tableView struct {
	// Head has the columns' names.
	Head  []cellView
	Rows  [][]cellView
	Total int
}

type cellView struct {
	Text          string
	Numeric, Best bool
}

func viewTable(s result.Section) tableView {
	t := s.Table
	view := tableView{Rows: make([][]cellView, min(len(t.Rows), maxRows)), Total: len(t.Rows)}
	for _, j := range filledColumns(t) {
		numeric := t.Numeric(j)
		view.Head = append(view.Head, cellView{Text: t.Columns[j], Numeric: numeric})
		for i := range view.Rows {
			view.Rows[i] = append(view.Rows[i], cellView{t.Rows[i][j].Brief(), numeric, s.Best[[2]int{i, j}]})
		}
	}
	return view
}

// filledColumns leaves out the columns that are empty in every row.
func filledColumns(t *result.Table) (filled []int) {
	for j := range t.Columns {
		if len(t.Rows) == 0 || slices.ContainsFunc(t.Rows, func(row []result.Cell) bool { return row[j].Kind() != result.EmptyKind }) {
			filled = append(filled, j)
		}
	}
	return filled
}
