package bind

import (
	"context"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/report/result"
)

// returnedBy runs source with some matrices as globals, and returns its object.
func returnedBy[T any](t *testing.T, source string, matrices map[string]*mat.Dense) T {
	t.Helper()
	s := testHost(t).newInterpreter(context.Background())
	defer s.Close()
	for name, m := range matrices {
		s.SetGlobal(name, wrap(s, m))
	}
	_, returned, err := s.loadRecipe(scriptOf(source), "")
	held, ok := holding[T](value{LValue: returned})
	if err != nil || !ok {
		t.Fatalf("%s gives %v: %v", source, returned, err)
	}
	return held
}

// built returns the section that source returns, as a report would get it.
func built(t *testing.T, source string, matrices map[string]*mat.Dense) result.Section {
	t.Helper()
	outcome := Outcome{sections: []*section{returnedBy[*section](t, source, matrices)}}
	if err := outcome.BuildSections(t.Context()); err != nil {
		t.Fatal(err)
	}
	return outcome.Sections[0]
}

func TestGalleryGroupsAndOrders(t *testing.T) {
	s := built(t, `return lab.report.gallery("G", nil, {
		names = {"a", "b", "c", "d"}, groups = {2, 0, 2, 1}, rank = {1, 9, 2, 0}, marked = {true}, remarks = { [2] = "mixed" } })`, nil).Samples
	if got := fmt.Sprint(s.Table.Column("sample"), s.Table.Column(s.Groups), s.Marked, s.Remarks["2"]); got != "[d c a] [1 2 2] [2]mixed" {
		t.Errorf("got %s", got)
	}
}

func TestLargeGalleryKeepsBothEndsAndSmallGroups(t *testing.T) {
	s := built(t, `
		local groups = {}
		for i = 1, 10000 do groups[i] = i <= 30 and 1 or 2 end
		return lab.report.gallery("G", X, { groups = groups, shape = {1, 2} })`, map[string]*mat.Dense{"X": mat.NewDense(2, 10000, nil)}).Samples
	rows := slices.Sorted(maps.Keys(s.Layers[0].Pictures))
	if len(s.Table.Rows) != 10000 || len(rows) != 3000 || rows[500] != 500 || rows[2500] != 9500 || !strings.Contains(s.Limits, "pictures for 3000") {
		t.Errorf("%d pictures; %s", len(rows), s.Limits)
	}
}

func TestRankingStartsAtWhatTheRunFlagged(t *testing.T) {
	for options, want := range map[string]string{
		`threshold = 1.5`:                             "1.5 []",
		`threshold = 1.5, flagged = {true, true}`:     "2 [0]",
		`flagged = {false, true, true}`:               "1 []",
		`threshold = 1/0, flagged = {true}`:           "3 [0]",
		`threshold = 0.5, flagged = {true,true,true}`: "0.5 []",
	} {
		threshold := built(t, `return lab.report.ranking("R", {1, 3, 2}, {`+options+`})`, nil).Samples.Threshold
		if got := fmt.Sprint(threshold.At, threshold.Always); got != want {
			t.Errorf("%s gives %s, want %s", options, got, want)
		}
	}
}

func TestRankingExplainsErrors(t *testing.T) {
	matrices := map[string]*mat.Dense{"X": mat.NewDense(4, 1, []float64{2, 4, 6, 12}), "E": mat.NewDense(4, 1, []float64{0, -1, 0, 4})}
	layers := built(t, `return lab.report.ranking("R", {1}, { X = X, E = E, shape = {2, 2} })`, matrices).Samples.Layers
	// X and X − E from 2 to 12, and |E| from 0 to 5.
	for i, want := range [][]uint8{{0, 51, 102, 255}, {0, 77, 102, 153}, {0, 51, 0, 204}} {
		if got := layers[i].Pictures[0].(*image.Gray).Pix; !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", layers[i].Name, got, want)
		}
	}
	detail := built(t, `return lab.report.ranking("R", {1}, { X = X, E = E })`, matrices).Samples.Details[0]
	if !strings.HasSuffix(detail, "features 4, 2") || matrices["E"].At(3, 0) != 4 {
		t.Errorf("the detail is %q", detail)
	}
}

func TestShapeReadsEitherOrder(t *testing.T) {
	x := map[string]*mat.Dense{"X": mat.NewDense(6, 1, []float64{0, 1, 2, 3, 4, 5})}
	for shape, want := range map[string][]uint8{
		"{2, 3}":                   {0, 51, 102, 153, 204, 255},
		"{2, 3, by_column = true}": {0, 102, 204, 51, 153, 255},
	} {
		layers := built(t, `return lab.report.gallery("G", X, { shape = `+shape+` })`, x).Samples.Layers
		if got := layers[0].Pictures[0].(*image.Gray); !slices.Equal(got.Pix, want) || got.Rect.Dx() != 3 {
			t.Errorf("%s gives %v", shape, got)
		}
	}
}

func TestTableIsSortedAndMarksTheBest(t *testing.T) {
	s := built(t, `return lab.report.table("T", lab.table({"input", "method", "auc", "seconds"}, {
		{"b", "failed"}, {"b", "pca", 0.5, 1}, {"a", "pca", 0.7, 2}, {"b", "lrr", 0.9, 3}, {"a", "lrr", 0.70001, 1}, {"b", "ssc", 0.9, 9} }),
		{ sort = "auc", within = {"input"}, highest = {"auc"}, lowest = {"seconds"} })`, nil)
	if got := fmt.Sprint(s.Table.Column("method"), s.Best); got != "[lrr ssc pca failed lrr pca] map[[0 2]:true [1 2]:true [2 3]:true [4 3]:true]" {
		t.Errorf("got %s", got)
	}
}

func TestReportMistakes(t *testing.T) {
	failLua(t, `lab.report.ranking("R", {1, 0/0})`, "score 2 is NaN")
	failLua(t, `lab.report.ranking("R", {1}, { names = {"a", "b"} })`, "names has 2 items, and needs 1")
	failLua(t, `lab.report.gallery("G", "photos")`, "must be a Set, a Matrix or a list of pictures")
	failLua(t, `lab.report.gallery("G", lab.table({"a"}, { {1} }):matrix())`, "shape must be the { height, width }")
	failLua(t, `lab.report.figure("F", 3)`, "figures must be a Figure")
	failLua(t, `lab.report.table("T", lab.table({"auc"}, {}), { sort = "acc" })`, "auc")
	failLua(t, `lab.report.samples("S", lab.table({"a"}, { {1} }))`, "a column sample")
	failLua(t, `lab.report.samples("S", lab.table({"sample"}, { {1} }), { maps = { { name = "m", folder = "../m" } } })`, "a folder under --out")
	built(t, `return lab.report.gallery("G", {})`, nil)
	built(t, `return lab.report.ranking("R", {})`, nil)
	runLua(t, `lab.report.gallery("G", {}); lab.report.ranking("R", {}); lab.plot.montage({}):write("none.svg")`)
}

func TestSamplesTakeLevelsAndATimeline(t *testing.T) {
	const rows = `lab.report.samples("S", lab.table({"sample", "score"}, { {"a", 1}, {"b", 2} }), `
	s := built(t, `return `+rows+`{ timeline = true, levels = lab.table({"sample", "one", "two"}, { {"a", 1, 2}, {"b", 1} }) })`, nil).Samples
	if got := fmt.Sprint(s.Levels, s.Timeline); got != "[[1 1] [2 0]] [0 1]" {
		t.Errorf("got %s", got)
	}
	failLua(t, rows+`{ levels = lab.table({"one"}, { {1} }) })`, "levels has 1 items, and needs 2")
	failLua(t, rows+`{ levels = lab.table({"one"}, { {1}, {"x"} }) })`, "group numbers")
}
