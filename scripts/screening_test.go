package scripts_test

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/internal/testenv/camera"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// shoot writes good frames of a sample photograph, and so many with each fault.
func shoot(t *testing.T, photograph string, seed uint64, good, each int) string {
	t.Helper()
	folder := t.TempDir()
	c, err := camera.New("../internal/study/sample/photos/"+photograph+".jpg", seed)
	if err == nil {
		err = c.Write(filepath.Join(folder, "good"), "", good)
	}
	for _, fault := range camera.Faults {
		if err == nil && each > 0 {
			err = c.Write(filepath.Join(folder, "bad"), fault, each)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// findsEachFault also checks that the flags are those of the scores above the threshold.
func (g grouped) findsEachFault(falseAlarms int) {
	g.t.Helper()
	notes := map[string]string{
		"blurred": "blurred", "bright": "too bright", "dark": "too dark", "haze": "low contrast", "negative": "negative",
		"noise": "noisy", "scratch": "local difference at ", "shifted": "shifted", "spot": "local difference at ",
	}
	cut, _ := g.Metric("threshold")
	for i, name := range g.column("sample") {
		flagged, note := g.column("outlier")[i] == "true", g.column("note")[i]
		if score, _ := strconv.ParseFloat(g.column("score")[i], 64); flagged != (score > cut) {
			g.t.Errorf("%s scores %g against %g, but its flag is %v", name, score, cut, flagged)
		}
		if fault, bad := strings.CutPrefix(strings.TrimRight(strings.TrimSuffix(name, ".png"), "0123456789"), "bad/"); !bad && flagged {
			falseAlarms--
		} else if bad && (!flagged || !strings.HasPrefix(note, notes[fault])) {
			g.t.Errorf("%s: flagged %v, with the note %q", name, flagged, note)
		}
	}
	if falseAlarms < 0 {
		g.t.Errorf("%d false alarms too many", -falseAlarms)
	}
}

func TestEachFaultIsNamedByARunAndByItsModel(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ photograph, recipe, features string }{
		{"coins", "outliers", "pixels"}, {"cat", "outliers", "hog"}, {"rocket", "faces", "pixels"},
	} {
		fit := runGrouping(t, test.recipe, shoot(t, test.photograph, 3, 60, 2), param.Values{"features": test.features, "save-model": "true"})
		fit.findsEachFault(1)
		runGrouping(t, "apply", shoot(t, test.photograph, 2, 20, 1), param.Values{"model": fit.Out}).findsEachFault(1)
	}
}

// field draws a microscope's field of cells, which resembles no other.
func field(seed int, fault string) image.Image {
	const side = 256
	random, pixels := work.Rand(0, "field", seed), slices.Repeat([]float32{15}, side*side)
	for cells := 15 + random.IntN(40); cells > 0 && fault != "empty"; cells-- {
		x, y, level := random.IntN(side), random.IntN(side), 60+100*random.Float32()
		for i := range pixels {
			if dx, dy := i%side-x, i/side-y; dx*dx+dy*dy < 50 {
				pixels[i] = level
			}
		}
	}
	frame := image.NewGray(image.Rect(0, 0, side, side))
	for i, v := range plane.Blur(pixels, side, cmp.Or(map[string]float64{"defocused": 4}[fault], 1)) {
		if fault == "clipped" && i%side > side/5 {
			v = 300
		}
		frame.Pix[i] = uint8(max(0, min(255, float64(v)+6*random.NormFloat64())))
	}
	return frame
}

func TestFaultsOfMicroscopeFields(t *testing.T) {
	t.Parallel()
	faults := []string{"defocused", "clipped", "empty"}
	run := runGrouping(t, "outliers", drawn(t, 43, func(i int) image.Image {
		return field(i, append(faults, "")[min(i, len(faults))])
	}), nil)
	flags, notes := run.column("outlier"), run.column("note")
	if slices.Contains(flags[:3], "false") || slices.Contains(flags[3:], "true") || notes[0] != "blurred" || slices.Contains(notes[:3], "") {
		t.Errorf("flags %v, notes %q", flags, notes)
	}
}

func TestAnotherColourIsFlagged(t *testing.T) {
	t.Parallel()
	tinted := func(n, first int, green uint8) string {
		return drawn(t, n, func(i int) image.Image {
			return imaging.AdjustFunc(field(first+i, ""), func(c color.NRGBA) color.NRGBA { return color.NRGBA{c.R / (3 - green), c.G / green, c.B / 2, 255} })
		})
	}
	run := runGrouping(t, "outliers", tinted(3, 20, 1), param.Values{"good": tinted(12, 0, 2)})
	if run.within("outliers", 3, 3); run.column("note")[0] != "another colour" {
		t.Errorf("the notes are %q", run.column("note"))
	}
}

func TestAGiantCellIsFlagged(t *testing.T) {
	t.Parallel()
	plate := drawn(t, 1, func(int) image.Image {
		picture, random := image.NewGray(image.Rect(0, 0, 400, 400)), work.Rand(1, "cells", 0)
		radii := make([]float64, 64)
		for i := range radii {
			radii[i] = 9 + random.Float64()
		}
		radii[27] = 18
		for i := range picture.Pix {
			x, y := i%400, i/400
			depth := 1 - math.Hypot(float64(x%50-25), float64(y%50-25))/radii[y/50*8+x/50]
			picture.Pix[i] = uint8(20 + 180*min(1, max(0, 4*depth)) + 20*random.Float64())
		}
		return picture
	})
	run := runGrouping(t, "outliers", plate, param.Values{"objects": "blobs"})
	if run.within("outliers", 1, 1); !slices.Contains(run.column("note"), "too large") {
		t.Errorf("the notes are %q", run.column("note"))
	}
}

func TestAnUnrelatedPictureHidesNoFault(t *testing.T) {
	t.Parallel()
	folder := shoot(t, "coffee", 1, 40, 1)
	if err := os.Rename(filepath.Join(shoot(t, "text", 1, 1, 0), "good/0.png"), filepath.Join(folder, "unrelated.png")); err != nil {
		t.Fatal(err)
	}
	run := runGrouping(t, "outliers", folder, nil)
	run.findsEachFault(1)
	if last := len(run.Table.Rows) - 1; run.column("outlier")[last] != "true" || run.column("note")[last] != "" {
		t.Errorf("the unrelated picture has the row %v", run.Table.Rows[last])
	}
}

func TestCleanFramesShowNoBreak(t *testing.T) {
	t.Parallel()
	for _, n := range []int{3, 8, 40} {
		run := runGrouping(t, "outliers", shoot(t, "camera", 1, n, 0), nil)
		if run.within("outliers", 0, 0); !strings.Contains(strings.Join(run.Summary, "\n"), "the scores show no break") {
			t.Errorf("%d frames: %q", n, run.Summary)
		}
	}
}

func TestAModelFlagsAnOddSizeOrSignButNotASpreadOne(t *testing.T) {
	t.Parallel()
	probes := saveNPY(t, mat.NewDense(4, 2, []float64{10.1, 0.1, 1000, 0, -10, 0, 0, 10}))
	for _, test := range []struct {
		mean, spread float64
		flags, notes string
	}{
		{10, 0.1, "false true true true", ",too large,opposite sign,"},
		{0, 1000, "false false false true", ",,,"},
	} {
		x := linalg.Gaussian(100, 2, 1)
		for i := range 100 {
			x.SetRow(i, []float64{test.mean + test.spread*x.At(i, 0), 0.1 * x.At(i, 1)})
		}
		if test.mean == 0 { // A sample's direction is only as sure as its length allows.
			probes = saveNPY(t, mat.NewDense(4, 2, []float64{10.1, 0.1, 1000, 0, -10, 0, 0, 1000}))
		}
		fit := runGrouping(t, "outliers", saveNPY(t, x), param.Values{"samples": "rows", "save-model": "true"})
		fit.within("outliers", 0, 2)
		run := runGrouping(t, "apply", probes, param.Values{"samples": "rows", "model": fit.Out})
		if flags, notes := strings.Join(run.column("outlier"), " "), strings.Join(run.column("note"), ","); flags != test.flags || notes != test.notes {
			t.Errorf("trained near %g: flags %s, notes %q", test.mean, flags, notes)
		}
	}
}

func TestAStraySampleChangesNoOtherFlag(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		data, err := synth.Subspaces(synth.Settings{Features: 50, Subspaces: 3, Dimension: 3, PerSubspace: 40, Outliers: 7, Noise: 0.1, Seed: seed})
		if err != nil {
			t.Fatal(err)
		}
		linalg.EachRow(data.X, func(_ int, row []float64) { row[126] *= 1e6 })
		flags := func(n int) []string {
			return runGrouping(t, "outliers", saveNPY(t, mat.DenseCopyOf(data.X.Slice(0, 50, 0, n))), param.Values{"samples": "columns"}).column("outlier")
		}
		if without, with := flags(126), flags(127); !slices.Equal(append(without, "true"), with) || slices.Contains(with[120:], "false") {
			t.Errorf("seed %d: flags %v, and with a stray %v", seed, without, with)
		}
	}
}

func TestALooseGroupBesideTightOnesIsKept(t *testing.T) {
	t.Parallel()
	const groups, each = 3, 60
	for seed, test := range []struct {
		strays int
		loose  float64
	}{{6, 0.35}, {30, 0.5}, {50, 0.7}} {
		centres, x := linalg.Gaussian(100, groups, uint64(seed)), linalg.Gaussian(100, groups*each+test.strays, uint64(seed)+10)
		x.Apply(func(i, j int, noise float64) float64 {
			if j >= groups*each {
				return noise
			}
			return centres.At(i, j/each) + []float64{0.12, 0.12, test.loose}[j/each]*noise
		}, x)
		flags := runGrouping(t, "outliers", saveNPY(t, x), param.Values{"samples": "columns"}).column("outlier")
		if slices.Contains(flags[:groups*each], "true") || slices.Contains(flags[groups*each:], "false") {
			t.Errorf("%+v: flags %v", test, flags)
		}
	}
}

func TestGoodPicturesMakeAModelWithAThresholdToChange(t *testing.T) {
	t.Parallel()
	// The list of corrections also names bad frames, which must not be learned from.
	known, input := shoot(t, "coins", 1, 39, 1), shoot(t, "coins", 2, 20, 1)
	list := "path,label,Verdict\n"
	files, _ := filepath.Glob(filepath.Join(known, "*", "*"))
	for _, file := range files {
		list += fmt.Sprintf("%s,coins,%s\n", file, filepath.Base(filepath.Dir(file)))
	}
	corrections := filepath.Join(known, "corrections.csv")
	if err := os.WriteFile(corrections, []byte(list), 0o666); err != nil {
		t.Fatal(err)
	}
	fit := runGrouping(t, "outliers", input, param.Values{"good": corrections, "save-model": "true"})
	fit.findsEachFault(2)
	if summary := strings.Join(fit.Summary, "\n"); !strings.Contains(summary, "2.5% of good samples are flagged on average: too few for 1%, which needs 99") {
		t.Errorf("the summary is %s", summary)
	}
	again := runGrouping(t, "apply", input, param.Values{"model": fit.Out})
	for _, name := range []string{"score", "outlier", "note", "p_value"} {
		if !slices.Equal(again.column(name), fit.column(name)) {
			t.Errorf("the saved model gives another %s", name)
		}
	}
	runGrouping(t, "apply", input, param.Values{"model": fit.Out, "threshold": "100"}).within("outliers", 0, 0)
	lenient := runGrouping(t, "apply", input, param.Values{"model": fit.Out, "false-alarms": "0.5"})
	lenient.within("false_alarms", 0.5, 0.5)
	for i, cell := range lenient.column("p_value") {
		if p, _ := strconv.ParseFloat(cell, 64); (p <= 0.5) != (lenient.column("outlier")[i] == "true") {
			t.Errorf("the flag disagrees with the p-value in %v", lenient.Table.Rows[i])
		}
	}
	if odd := runGrouping(t, "outliers", input, param.Values{"good": known}); !strings.Contains(odd.warnings, "such as bad/") {
		t.Errorf("bad frames among the good gave the warnings %q", odd.warnings)
	}
}

func TestScreeningRefusals(t *testing.T) {
	t.Parallel()
	input := saveNPY(t, brightSamples(t, 1))
	saved := func(recipe string) string {
		return runGrouping(t, recipe, input, param.Values{"samples": "columns", "save-model": "true"}).Out
	}
	for want, params := range map[string]param.Values{
		"needs known good samples": {"false-alarms": "0.1"},
		"--good must be a matrix":  {"good": "../testdata/faces"},
		"takes no rule":            {"good": input, "threshold": "otsu"},
		"both set the threshold":   {"good": input, "threshold": "1", "false-alarms": "0.1"},
		"takes no threshold":       {"model": saved("cluster"), "threshold": "1"},
		"with outliers --good":     {"model": saved("outliers"), "false-alarms": "0.1"},
	} {
		request := pipeline.Request{Recipe: "outliers", Input: input, Params: params, Out: t.TempDir()}
		if params["samples"] = "columns"; params.Has("model") {
			request.Recipe = "apply"
		}
		if _, err := pipeline.Run(t.Context(), request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", params, err, want)
		}
	}
}

func TestShadowedFacesOfOneOrTwoPeopleAreKept(t *testing.T) {
	folder := testenv.Data(t, "yale-caltech")
	people, _ := filepath.Glob(filepath.Join(folder, "yale*"))
	for size, most := range map[int]float64{1: 0.05, 2: 0.02} {
		var flagged, all float64
		for some := range slices.Chunk(people, size) {
			run := runGrouping(t, "outliers", fmt.Sprintf("%s/{%s,%s}/*", folder, filepath.Base(some[0]), filepath.Base(some[size-1])), nil)
			count, _ := run.Metric("outliers")
			flagged, all = flagged+count, all+float64(len(run.Table.Rows))
		}
		if t.Logf("%d at a time: %g of %g flagged", size, flagged, all); flagged > most*all {
			t.Errorf("that is over %g%%", 100*most)
		}
	}
}
