package bind

import (
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/result"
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

func TestGalleryGroupsAndOrders(t *testing.T) {
	section := returnedBy[*result.Section](t, `return lab.report.gallery("G", nil, {
		names = {"a", "b", "c", "d"}, groups = {2, 0, 2, 1}, rank = {1, 9, 2, 0}, marked = {true}, remarks = { [2] = "mixed" } })`, nil)
	var got []string
	for _, gallery := range section.Galleries {
		got = append(got, gallery.Title, gallery.Note)
		for _, tile := range gallery.Tiles {
			got = append(got, fmt.Sprint(tile.Name, " ", tile.Marked))
		}
	}
	if want := []string{"Group 1", "1 sample", "d false", "Group 2", "2 samples · mixed", "c false", "a true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLargeGalleryKeepsBothEndsAndSmallGroups(t *testing.T) {
	section := returnedBy[*result.Section](t, `
		local groups = {}
		for i = 1, 10000 do groups[i] = i <= 30 and 1 or 2 end
		return lab.report.gallery("G", X, { groups = groups, shape = {1, 2} })`, map[string]*mat.Dense{"X": mat.NewDense(2, 10000, nil)})
	small, large := section.Galleries[0].Tiles, section.Galleries[1].Tiles
	const maxTiles = 3000
	omitted := 0
	for _, tile := range large {
		omitted += tile.Omitted
	}
	if len(small) != 30 || len(large) != maxTiles-30 || omitted != 10000-maxTiles || large[0].Name != "31" || large[len(large)-1].Name != "10000" {
		t.Errorf("%d and %d tiles, %d omitted", len(small), len(large), omitted)
	}
}

func TestRankingStartsAtWhatTheRunFlagged(t *testing.T) {
	for options, want := range map[string]string{
		`threshold = 1.5`:                             "1.5: 2 3 1",
		`threshold = 1.5, flagged = {true, true}`:     "2: 1! 2 3",
		`flagged = {false, true, true}`:               "1: 2 3 1",
		`threshold = 1/0, flagged = {true}`:           "3: 1! 2 3",
		`threshold = 0.5, flagged = {true,true,true}`: "0.5: 2 3 1",
	} {
		ranking := returnedBy[*result.Section](t, `return lab.report.ranking("R", {1, 3, 2}, {`+options+`})`, nil).Ranking
		got := fmt.Sprint(ranking.Threshold, ":")
		for _, sample := range ranking.Samples {
			got += " " + sample.Name + map[bool]string{true: "!"}[sample.Pinned]
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", options, got, want)
		}
	}
}

func TestRankingExplainsErrors(t *testing.T) {
	matrices := map[string]*mat.Dense{"X": mat.NewDense(4, 1, []float64{2, 4, 6, 12}), "E": mat.NewDense(4, 1, []float64{0, -1, 0, 4})}
	sample := returnedBy[*result.Section](t, `return lab.report.ranking("R", {1}, { X = X, E = E, shape = {2, 2} })`, matrices).Ranking.Samples[0]
	// X and X − E from 2 to 12, and |E| from 0 to 5.
	for i, want := range [][]uint8{{0, 51, 102, 255}, {0, 77, 102, 153}, {0, 51, 0, 204}} {
		if got := sample.Pictures[i].(*image.Gray).Pix; !slices.Equal(got, want) {
			t.Errorf("picture %d is %v, want %v", i+1, got, want)
		}
	}
	sample = returnedBy[*result.Section](t, `return lab.report.ranking("R", {1}, { X = X, E = E })`, matrices).Ranking.Samples[0]
	if !strings.HasSuffix(sample.Note, "features 4, 2") || matrices["E"].At(3, 0) != 4 {
		t.Errorf("the note is %q", sample.Note)
	}
}

func TestShapeReadsEitherOrder(t *testing.T) {
	x := map[string]*mat.Dense{"X": mat.NewDense(6, 1, []float64{0, 1, 2, 3, 4, 5})}
	for shape, want := range map[string][]uint8{
		"{2, 3}":                   {0, 51, 102, 153, 204, 255},
		"{2, 3, by_column = true}": {0, 102, 204, 51, 153, 255},
	} {
		section := returnedBy[*result.Section](t, `return lab.report.gallery("G", X, { shape = `+shape+` })`, x)
		if got := section.Galleries[0].Tiles[0].Pictures[0].(*image.Gray); !slices.Equal(got.Pix, want) || got.Rect.Dx() != 3 {
			t.Errorf("%s gives %v", shape, got)
		}
	}
}

func TestReportMistakes(t *testing.T) {
	failLua(t, `lab.report.ranking("R", {1, 0/0})`, "score 2 is NaN")
	failLua(t, `lab.report.ranking("R", {1}, { names = {"a", "b"} })`, "names has 2 items, and needs 1")
	failLua(t, `lab.report.gallery("G", "photos")`, "must be a Set, a Matrix or a list of pictures")
	failLua(t, `lab.report.gallery("G", lab.table({"a"}, { {1} }):matrix())`, "shape must be the { height, width }")
	failLua(t, `lab.report.figure("F", 3)`, "figures must be a Figure")
	runLua(t, `lab.report.gallery("G", {}); lab.report.ranking("R", {}); lab.plot.montage({}):write("none.svg")`)
}
