package scripts_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/report"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// reported runs a recipe on sample data, and returns its result and folder.
func reported(t *testing.T, recipe, input string, params param.Values) (*result.Result, string) {
	t.Helper()
	out := t.TempDir()
	ran, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: recipe, Input: "../testdata/" + input, Params: params, Out: out, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return &ran.Result, out
}

func TestReportShowsWhatEachRunHas(t *testing.T) {
	const few = "faces/person[12]/*.png"
	for _, c := range []struct {
		recipe, input string
		params        param.Values
		titles        string
		layers        int
		slider        bool
	}{
		{"faces", few, param.Values{"k": "1", "labels": "none"}, "Samples Structure Convergence Input", 3, true},
		{"outliers", few, param.Values{"features": "pixels:width=9,height=7,color=true", "outlier-label": "person1"}, "Samples Labels Convergence Input", 3, true},
		{"outliers", few, param.Values{"features": "pixels | pca:dims=10", "method": "pca"}, "Samples Input", 1, true},
		{"cluster", few, param.Values{"method": "gaussian"}, "Samples Structure Labels Input", 1, false},
		{"cluster", "digits.csv", param.Values{"k": "10"}, "Samples Structure Labels Convergence Input", 0, false},
		{"outliers", "digits.csv", param.Values{"shape": "8x8"}, "Samples Convergence Input", 3, true},
		{"outliers", few, param.Values{"good": "../testdata/faces/person1"}, "Samples Input", 3, true},
		{"saliency", "faces/outlier/0[1-3].png", param.Values{"mask": "true"}, "Saliency", 3, false},
	} {
		r, out := reported(t, c.recipe, c.input, c.params)
		var titles []string
		for _, section := range r.Sections {
			titles = append(titles, section.Title)
		}
		shown := r.Sections[0].Samples
		if got := strings.Join(titles, " "); got != c.titles || len(shown.Layers) != c.layers || (shown.Threshold != nil) != c.slider {
			t.Errorf("%s %v shows %s, with %d layers and the threshold %v", c.recipe, c.params, got, len(shown.Layers), shown.Threshold)
		}
		page, _ := os.ReadFile(filepath.Join(out, "report.html"))
		if bytes.Contains(page, []byte("<h2>results.csv")) || c.recipe != "saliency" && len(shown.Neighbours) != len(r.Table.Rows) {
			t.Errorf("%s %v shows %d rows, %d with neighbours", c.recipe, c.params, len(shown.Table.Rows), len(shown.Neighbours))
		}
	}
}

func TestCompareShowsOneSortedTable(t *testing.T) {
	for label, want := range map[string]string{"outlier": `<mark title="the best">`, "": "There are no ROC curves"} {
		params := param.Values{"methods": "linear lrr", "seeds": "1"}
		if label != "" {
			params["outlier-label"] = label
		}
		r, out := reported(t, "compare", "faces/{person[123]/*,outlier/0*}.png", params)
		page, _ := os.ReadFile(filepath.Join(out, "report.html"))
		// The other table is that of the parameters.
		if first := r.Sections[0].Table.Rows[0][0]; first.String() != "lrr" || bytes.Count(page, []byte("<table>")) != 2 || !bytes.Contains(page, []byte(want)) {
			t.Errorf("%s comes first, or the page lacks %s", first, want)
		}
	}
}

func TestExportAgreesWithTheTable(t *testing.T) {
	r, out := reported(t, "faces", "faces", param.Values{"k": "8", "export": "true"})
	groups, flags := r.Table.Column("cluster"), r.Table.Column("outlier")
	for i, sample := range r.Table.Column("sample") {
		name, want := sample.String(), "group-"+groups[i].String()
		if flags[i] == result.Bool(true) {
			want = "outliers"
		}
		original, _ := os.ReadFile(filepath.Join("../testdata/faces", name))
		copied, err := os.ReadFile(filepath.Join(out, "export", want, strings.ReplaceAll(name, "/", "_")))
		if err != nil || !slices.Equal(copied, original) {
			t.Fatalf("%s is in %s, but is exported with %v", name, want, err)
		}
	}
}

func TestSectionsAreBuiltOnlyForAReport(t *testing.T) {
	t.Chdir(t.TempDir())
	// The map is no picture, which only drawing its section finds out.
	const inner = `return lab.recipe{ run = function()
		io.open("maps/a.png", "w"):close()
		local rows = lab.table({ "sample" }, { { "a" } })
		return { metrics = { n = 1 }, sections = { lab.report.samples("S", rows, { maps = { { name = "map", folder = "maps" } } }) } }
	end }`
	for name, source := range map[string]string{
		"inner.lua":   inner,
		"ignores.lua": `return { metrics = lab.run("inner.lua").metrics }`,
		"uses.lua":    `return { sections = { lab.report.text("T", "t"), lab.run("inner.lua").sections[1] } }`,
	} {
		if err := os.WriteFile(name, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for request, drawn := range map[*pipeline.Request]bool{
		{Recipe: "uses.lua"}: true, {Recipe: "ignores.lua"}: false,
		{Recipe: "inner.lua", Sweep: pipeline.Sweep{Axes: []pipeline.Axis{{Name: "seed", Values: []string{"1", "2"}}}}}: false,
	} {
		if _, err := pipeline.Run(t.Context(), *request); (err != nil) != drawn || drawn && !strings.Contains(err.Error(), "cannot show the map of a") {
			t.Errorf("%s: %v", request.Recipe, err)
		}
	}
}

func TestExportCoversWhatWasNotSampled(t *testing.T) {
	_, out := reported(t, "cluster", "faces/person[12]/*.png", param.Values{"k": "2", "sample": "40", "export": "true"})
	if files, err := filepath.Glob(filepath.Join(out, "export", "group-[12]", "*.png")); err != nil || len(files) != 60 {
		t.Errorf("%d of 60 pictures are exported: %v", len(files), err)
	}
}

// BenchmarkReportOfYaleCaltech times all that the page costs: building its sections, and writing it.
func BenchmarkReportOfYaleCaltech(b *testing.B) {
	host := bind.NewHost(plugins.NewRegistry())
	recipe, _ := host.Registry.Recipe("faces")
	outcome, err := host.Run(b.Context(), recipe, param.Values{"input": testenv.Data(b, "yale-caltech"), "k": "38", "outlier-label": "outlier"})
	var page bytes.Buffer
	for err == nil && b.Loop() {
		page.Reset()
		err = cmp.Or(outcome.BuildSections(b.Context()), report.Write(&page, report.Page{Result: &outcome.Result}))
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(page.Len())/1e6, "MB")
}
