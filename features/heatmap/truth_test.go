package heatmap_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func grayOf(width int, pix ...uint8) *image.Gray {
	return &image.Gray{Pix: pix, Stride: width, Rect: image.Rect(0, 0, width, len(pix)/width)}
}

func TestAccuracyOfASmallMap(t *testing.T) {
	rendered := grayOf(3, 255, 255, 204, 51, 0, 0)
	got, err := heatmap.CompareMask(rendered, &features.Image{Width: 3, Height: 2, Planes: [][]float32{{0.4, 0.2, 0, 0.3, 0, 0}}})
	must(t, err)
	// The first and fourth pixels are salient, and the first three are flagged.
	const precision, recall = 1.0 / 3, 1.0 / 2
	want := heatmap.Accuracy{AUC: 5.5 / 8, FMeasure: 1.3 * precision * recall / (0.3*precision + recall), MAE: 2.6 / 6}
	if math.Abs(got.AUC-want.AUC)+math.Abs(got.FMeasure-want.FMeasure)+math.Abs(got.MAE-want.MAE) > 1e-12 {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if mask := (&heatmap.Map{Gray: rendered}).Mask().Pix; !slices.Equal(mask, []uint8{255, 255, 255, 0, 0, 0}) {
		t.Errorf("the mask is %v", mask)
	}
	for want, mask := range map[string]*features.Image{"marks no pixel": features.NewImage(6, 4, 1), "is 2 × 3": features.NewImage(2, 3, 1)} {
		if _, err := heatmap.CompareMask(rendered, mask); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFixationsAreRankedAgainstAllPixels(t *testing.T) {
	random, rendered := rand.New(rand.NewPCG(3, 4)), image.NewGray(image.Rect(0, 0, 70, 40))
	var truth []bool
	var scores []float64
	fixations := []image.Point{{-1, 3}, {70, 3}}
	for i := range rendered.Pix {
		rendered.Pix[i] = uint8(random.IntN(20))
		truth, scores = append(truth, false), append(scores, float64(rendered.Pix[i]))
		if random.IntN(400) < int(rendered.Pix[i]) {
			fixations = append(fixations, image.Pt(i%70, i/70))
			truth, scores = append(truth, true), append(scores, float64(rendered.Pix[i]))
		}
	}
	want, err := metrics.AUC(truth, scores)
	must(t, err)
	got, err := heatmap.CompareFixations(rendered, fixations)
	if err != nil || math.Abs(got.AUC-want) > 1e-12 {
		t.Errorf("AUC %v, %v; want %v", got.AUC, err, want)
	}
}

func readFixations(t *testing.T, text string, pictures ...string) (*heatmap.Truth, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "fixations.csv")
	must(t, os.WriteFile(file, []byte(text), 0o600))
	return heatmap.ReadTruth(t.Context(), file, pictures, features.FindOptions{})
}

func TestFixationsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"file,x,y\nday/a.jpg,2.5,1.5\nb.jpg,0,0\n",
		"\ufeffSubject;Y;X;Image\r\n1;1,5;2,5;day\\a.jpg\r\n\r\n2;NaN;NaN;day\\a.jpg\r\n",
		"A.png\t2\t1\nb.png\t0\t0\n",
		"image,x,y\na,2,1\n",
	} {
		truth, err := readFixations(t, text, "day/a.jpg", "b.jpg")
		must(t, err)
		if got, err := truth.Compare(t.Context(), "day/a.jpg", grayOf(3, 0, 0, 0, 0, 0, 255)); err != nil || got.AUC != 5.5/6 {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"file,x,y\n":                  "there are no fixations",
		"file,left,top\na.jpg,3,4\n":  "no column is headed x",
		"file,x,y\na.jpg,3,four\n":    `line 2: "four" is not a position`,
		"file,x,y\na.jpg,0.3,0.9\n":   "not as fractions",
		"file,x,y\nother.jpg,30,90\n": "matches a picture",
	} {
		if _, err := readFixations(t, text, "a.jpg"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestAnAmbiguousNameJoinsNoPicture(t *testing.T) {
	truth, err := readFixations(t, "file,x,y\na.jpg,2,0\nb.jpg,2,0\n", "day/a.jpg", "night/a.jpg", "night/b.jpg")
	must(t, err)
	if _, err := truth.Compare(t.Context(), "day/a.jpg", grayOf(3, 0, 0, 255)); err == nil {
		t.Error("one of two pictures called a.jpg got its fixations")
	}
}

func TestStemsAreDistinctAndStayInTheirFolder(t *testing.T) {
	var names, want []string
	for _, pair := range [][2]string{
		{"a.jpg", "a.jpg"}, {"A.png", "A.png"}, {"sub/a.JPG", "sub/a"}, {"a.jpg.png", "a.jpg-2"},
		{"stack.tif#2", "stack#2"}, {"v1.2/scan.001", "v1.2/scan.001"}, {"../../up.png", "up"},
		{`C:\data\x.png`, "C/data/x"}, {"twice.png", "twice.png"}, {"twice.png", "twice.png-2"},
	} {
		names, want = append(names, pair[0]), append(want, pair[1])
	}
	if got := heatmap.Stems(names); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
