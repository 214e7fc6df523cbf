package scripts_test

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// inspect runs defects on a folder with good/, test/ and masks/.
func inspect(t *testing.T, folder, chain, out string) (pictureAUC, pixelAUC float64) {
	t.Helper()
	done, err := pipeline.Run(t.Context(), pipeline.Request{
		Recipe: "defects", Input: filepath.Join(folder, "test"), Out: out,
		Params: param.Values{"good": filepath.Join(folder, "good"), "truth": filepath.Join(folder, "masks"), "features": chain},
	})
	if err != nil {
		t.Fatal(err)
	}
	pictureAUC, _ = done.Metric("auc")
	pixelAUC, _ = done.Metric("pixel_auc")
	t.Logf("%s: AUC %.3f, and %.3f over pixels", filepath.Base(folder), pictureAUC, pixelAUC)
	return pictureAUC, pixelAUC
}

func TestDefectMasksCoverTheFlawsAlone(t *testing.T) {
	out := t.TempDir()
	inspect(t, "../testdata/washers", "derivatives:relative=true", out)
	read := func(folder, name string) []float32 {
		img, err := features.ReadImage(filepath.Join(folder, "masks", name))
		if err != nil || img.Bounds().Max != image.Pt(96, 96) {
			t.Fatalf("%s has another size, or %v", name, err)
		}
		return img.Planes[0]
	}
	if slices.Max(read(out, "21.png")) > 0 {
		t.Error("a good washer has a mask")
	}
	for _, name := range []string{"27.png", "28.png", "29.png"} {
		var hits, wanted, marked float32
		truth := read("../testdata/washers", name)
		for i, v := range read(out, name) {
			hits, wanted, marked = hits+v*truth[i], wanted+truth[i], marked+v
		}
		if hits < 0.9*wanted || marked > 0.1*96*96 {
			t.Errorf("%s: %v marked pixels hold %v of the flaw's %v", name, marked, hits, wanted)
		}
	}
}

// drawn saves n pictures in a new folder.
func drawn(t *testing.T, n int, draw func(i int) image.Image) string {
	t.Helper()
	folder := t.TempDir()
	for i := range n {
		var encoded bytes.Buffer
		if err := cmp.Or(png.Encode(&encoded, draw(i)), os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".png")), encoded.Bytes(), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestDefectsFlagADeadCameraAndRefuseAnotherKind(t *testing.T) {
	t.Parallel()
	// Pieces of this photograph have flat and soft patches too.
	whole, err := features.ReadImage("../internal/study/sample/photos/coins.jpg")
	if err != nil {
		t.Fatal(err)
	}
	piece := func(i int) *features.Image {
		return whole.Gray().Crop(image.Rect(0, 0, 96, 96).Add(image.Pt(i%5*13, i/5*11)))
	}
	fit := runGrouping(t, "defects", drawn(t, 20, func(i int) image.Image {
		if i < 10 {
			return imaging.New(96, 96, color.Gray{Y: uint8(28 * i)})
		}
		return imaging.Blur(piece(i).Std(), 4)
	}), param.Values{"good": drawn(t, 20, func(i int) image.Image { return piece(i).Std() }), "patches": "144", "save-model": "true"})
	if notes := fit.column("note"); slices.Contains(fit.column("outlier"), "false") || notes[4] != "blank" || notes[15] != "blurred" {
		t.Errorf("flags %v, notes %q", fit.column("outlier"), notes)
	}
	for want, convert := range map[string]func(color.Gray) color.Color{
		"are 16-bit":    func(v color.Gray) color.Color { return color.Gray16{Y: 16 * uint16(v.Y)} },
		"are in colour": func(v color.Gray) color.Color { return color.RGBA{v.Y, v.Y / 2, 0, 255} },
	} {
		input := drawn(t, 20, func(i int) image.Image {
			var out draw.Image = image.NewRGBA(image.Rect(0, 0, 96, 96))
			if want == "are 16-bit" {
				out = image.NewGray16(out.Bounds())
			}
			for at, v := range piece(i).Planes[0] {
				out.Set(at%96, at/96, convert(color.Gray{Y: uint8(255 * v)}))
			}
			return out
		})
		_, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "apply", Input: input, Params: param.Values{"model": fit.Out}, Out: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDefectsFlagFaultyFieldsAndTellOfANewLamp(t *testing.T) {
	t.Parallel()
	faults := []string{"defocused", "clipped", "empty", ""}
	fit := runGrouping(t, "defects", drawn(t, 4, func(i int) image.Image { return field(100+i, faults[i]) }), param.Values{
		"patches": "64", "save-model": "true", "good": drawn(t, 40, func(i int) image.Image { return field(i, "") }),
	})
	if flags := fit.column("outlier"); !slices.Equal(flags, []string{"true", "true", "true", "false"}) {
		t.Errorf("flags %v, scores %v", flags, fit.column("score"))
	}
	for _, gamma := range []float64{1, 2} {
		batch := drawn(t, 20, func(i int) image.Image { return imaging.AdjustGamma(field(200+i, ""), gamma) })
		run := runGrouping(t, "apply", batch, param.Values{"model": fit.Out})
		_, promised := run.Metric("false_alarms")
		if _, drifted := run.Metric("drift"); drifted != (gamma > 1) || promised == drifted {
			t.Errorf("gamma %v: %q", gamma, run.Summary)
		}
	}
}

// part returns a noisy shot of a photograph, moved right by a shift, with a striped stain if asked.
func part(t *testing.T, seed int, shift float64, stained bool) *features.Image {
	t.Helper()
	whole, err := features.ReadImage("../internal/study/sample/photos/coins.jpg")
	if err != nil {
		t.Fatal(err)
	}
	img, random := whole.Gray().Warp(96, 96, [6]float64{1, 0, 10 - shift, 0, 1, 10}), work.Rand(0, "part", seed)
	for i := range img.Planes[0] {
		if img.Planes[0][i] += float32(0.01 * random.NormFloat64()); stained && image.Pt(i%96, i/96).In(image.Rect(30, 40, 38, 48)) {
			img.Planes[0][i] = float32(i / 2 % 2)
		}
	}
	return img
}

func TestFromFewGoodPicturesAShiftIsNoDefect(t *testing.T) {
	t.Parallel()
	input := drawn(t, 4, func(i int) image.Image { return part(t, 100+i, float64(i%2*2), i >= 2).Std() })
	for _, n := range []int{1, 2, 5} {
		run := runGrouping(t, "defects", input, param.Values{"patches": "144", "good": drawn(t, n, func(i int) image.Image { return part(t, i, 0, false).Std() })})
		if _, promised := run.Metric("false_alarms"); promised != (n > 1) || !slices.Equal(run.column("outlier"), []string{"false", "false", "true", "true"}) {
			t.Errorf("from %d, the scores are %v: %q", n, run.column("score"), run.Summary)
		}
	}
}

func TestTheOrderOfGoodPicturesMovesNoScore(t *testing.T) {
	t.Parallel()
	input := drawn(t, 1, func(int) image.Image { return part(t, 100, 0, true).Std() })
	results := func(step int) []string {
		good := drawn(t, 11, func(i int) image.Image { return part(t, i*step%11, 0, false).Std() })
		run := runGrouping(t, "defects", input, param.Values{"patches": "64", "good": good})
		cut, _ := run.Metric("threshold")
		return append(run.column("score"), fmt.Sprint(cut))
	}
	if a, b := results(1), results(4); !slices.Equal(a, b) {
		t.Errorf("the score and the threshold are %v and %v", a, b)
	}
}

func TestAnIgnoredRegionHoldsNoDefectAndAnotherHasABox(t *testing.T) {
	t.Parallel()
	label := image.Rect(56, 64, 96, 96)
	labelled := func(ground image.Image, gray uint8) image.Image {
		return imaging.Paste(ground, imaging.New(label.Dx(), label.Dy(), color.Gray{Y: gray}), label.Min)
	}
	mask := drawn(t, 1, func(int) image.Image { return labelled(imaging.New(96, 96, color.Black), 255) })
	run := runGrouping(t, "defects", drawn(t, 2, func(i int) image.Image { return labelled(part(t, 100+i, 0, i == 1).Std(), 255) }), param.Values{
		"patches": "144", "ignore": filepath.Join(mask, "0.png"), "good": drawn(t, 8, func(i int) image.Image { return part(t, i, 0, false).Std() }),
	})
	text, err := os.ReadFile(filepath.Join(run.Out, "boxes.csv"))
	if err != nil || !slices.Equal(run.column("outlier"), []string{"false", "true"}) {
		t.Fatalf("the scores are %v (%v)", run.column("score"), err)
	}
	var left, top, width, height, area int
	var score float64
	lines := strings.Fields(string(text))
	_, err = fmt.Sscanf(lines[len(lines)-1], "1.png,%d,%d,%d,%d,%d,%g", &left, &top, &width, &height, &area, &score)
	box := image.Rect(left, top, left+width, top+height)
	if err != nil || len(lines) != 2 || !image.Rect(30, 40, 38, 48).In(box) || area > min(width*height, 96*96/4) || score < 2 {
		t.Errorf("boxes.csv is %q (%v)", lines, err)
	}
}

func TestDefectsOnResearchData(t *testing.T) {
	check := func(t *testing.T, chain string, least, bottlePixels float64) {
		var mean float64
		for _, name := range []string{"bottle", "screw", "tile"} {
			pictures, pixels := inspect(t, testenv.Data(t, "defects/"+name), chain, t.TempDir())
			if mean += pictures / 3; name == "bottle" && (pictures < 0.99 || pixels < bottlePixels) {
				t.Errorf("want .99, and %v over pixels", bottlePixels)
			}
		}
		if mean < least {
			t.Errorf("the mean AUC is %.3f, want %v", mean, least)
		}
	}
	t.Run("derivatives", func(t *testing.T) { check(t, "derivatives:relative=true", 0.9, 0.97) })
	t.Run("dino", func(t *testing.T) {
		testenv.Full(t)
		check(t, "dino:model="+testenv.Dino(t), 0.95, 0.96)
	})
}
