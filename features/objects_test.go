package features

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

const countingPixels = "P2 4 3 255 0 1 2 3 4 5 6 7 8 9 10 11"

func objectsOf(t *testing.T, set *Set, search Search, err error) *Set {
	t.Helper()
	if err == nil {
		set, err = set.Objects(t.Context(), search)
	}
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func levelsOf(t *testing.T, set *Set) string {
	t.Helper()
	listed := make([]string, len(set.Entries))
	err := set.Each(t.Context(), Need{Color: true}, func(i int, img *Image) error {
		for _, v := range slices.Concat(img.Planes...) {
			listed[i] += fmt.Sprint(" ", math.Round(255*float64(v)))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, entry := range set.Entries {
		listed[i] = entry.Name + ":" + entry.Label + listed[i] + entry.Skipped
	}
	return strings.Join(listed, "; ")
}

func TestBoxesBecomeEntries(t *testing.T) {
	dir := folderOf(t, "in/x/a.pgm="+countingPixels, "in/y/b.pgm", "in/y/c.pgm=broken",
		"boxes.csv=picture,left,top,width,height,area,label\nx/a.pgm,1,1,2,2,4,\nx/a.pgm,2,0,3,1.0,3,cut\ngone.png,0,0,1,1,1,\n")
	var reads atomic.Int64
	var warnings []string
	options := FindOptions{Warn: func(w string) { warnings = append(warnings, w) }, OnRead: func(path string) {
		if strings.HasSuffix(path, "a.pgm") {
			reads.Add(1)
		}
	}}
	search, err := SearchBoxes(filepath.Join(dir, "boxes.csv"), []string{"x/a.pgm", "y/b.pgm", "y/c.pgm"}, options)
	set := objectsOf(t, mustFind(t, filepath.Join(dir, "in"), options), search, err)
	if got, want := levelsOf(t, set), "x/a.pgm@1:x 5 6 9 10; x/a.pgm@2:cut 2 3; y/b.pgm:yno objects found; y/c.pgm:y"; !strings.HasPrefix(got, want) || got == want {
		t.Errorf("got %s, want %s and a cause", got, want)
	}
	if reads.Load() != 2 || len(warnings) != 2 || !strings.Contains(warnings[0], "gone.png") {
		t.Errorf("a picture was read %d times, with the warnings %q", reads.Load(), warnings)
	}
	if _, size, err := set.Scene(t.Context(), 1); err != nil || size != image.Pt(4, 3) || set.Wholes().Entries[1].Name != "x/a.pgm" {
		t.Errorf("the scene has %v pixels: %v", size, err)
	}
}

func TestBadBoxesAreRefused(t *testing.T) {
	for rows, want := range map[string]string{
		"picture,left,top,width,height\na.pgm,9,0,2,2":         "a.pgm has 4 × 3 pixels, so the box at left 9",
		"picture,left,top,width,height\na.pgm,2,1,40,30":       "lies outside it",
		"picture,left,top,width,height\na.pgm,0.5,0.5,0.2,0.2": "row 2: a box at left 0.5",
		"picture,left,top,width,height\na.pgm,1,1,,2":          "row 2: width has no value",
		"picture,left,top,width,height\n,1,1,2,2":              "names no picture",
		"picture,left,top,width,height\nz.pgm,1,1,2,2":         "names none of the samples",
		"picture,left,top,right,bottom\na.pgm,1,1,2,2":         "no column is headed width",
	} {
		dir := folderOf(t, "in/a.pgm="+countingPixels, "boxes.csv="+rows)
		search, err := SearchBoxes(filepath.Join(dir, "boxes.csv"), []string{"a.pgm"}, FindOptions{})
		if err == nil {
			_, err = mustFind(t, filepath.Join(dir, "in"), FindOptions{}).Objects(t.Context(), search)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestChannelsAreJoined(t *testing.T) {
	dir := folderOf(t, "p/A_d1_d0.pgm=P2 1 1 255 1", "p/A_d1_d1.pgm=P2 1 1 255 2", "p/B_d0.pgm=P2 1 1 255 3", "p/B_d1.pgm=P2 1 1 255 4",
		"p/C_d1.pgm", "p/D_d0.pgm", "p/D_d1.pgm="+countingPixels, "p/overview.pgm",
		"list.csv=well,actin,DNA,label\n1,p/A_d1_d1.pgm,p/A_d1_d0.pgm,drug\n2,p\\B_d1.pgm,p/B_d0.pgm,\n")
	const rest = "; C_d1.pgm:it has only 1 of the 2 channels; D_d%d.pgm:channel 2 is "
	for _, c := range []struct {
		input   string
		options FindOptions
		want    string
	}{
		{"p", FindOptions{Join: "_d?"}, "A_d1_d0.pgm: 1 2; B_d0.pgm: 3 4" + fmt.Sprintf(rest, 0)},
		{"p", FindOptions{Join: "_d1, _d0"}, "A_d1_d1.pgm: 2 1; B_d1.pgm: 4 3" + fmt.Sprintf(rest, 1)},
		{"p", FindOptions{Join: "d*", Channel: 2}, "A_d1_d0.pgm: 2; B_d0.pgm: 4; "},
		{"list.csv", FindOptions{Join: "dna,actin"}, "p/A_d1_d0.pgm:drug 1 2; p/B_d0.pgm: 3 4"},
		{"list.csv", FindOptions{Join: "dna,actin", Labels: "well"}, "p/A_d1_d0.pgm:1 1 2; p/B_d0.pgm:2 3 4"},
	} {
		got := levelsOf(t, mustFind(t, filepath.Join(dir, c.input), c.options))
		if !strings.HasPrefix(got, c.want) || c.input == "p" && !strings.HasSuffix(got, "overview.pgm:its name tells no channel") {
			t.Errorf("%+v: got %s, want %s", c.options, got, c.want)
		}
	}
	for input, want := range map[string]string{"p": "differ only in _w?", "list.csv": "no column is headed _w?"} {
		if _, err := Find(t.Context(), filepath.Join(dir, input), FindOptions{Join: "_w?"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLargeBlobsAreFoundWhole(t *testing.T) {
	coins, err := ReadImage("../internal/study/sample/photos/coins.jpg")
	if err != nil {
		t.Fatal(err)
	}
	small, _ := findBlobs(t.Context(), coins.Gray())
	large, _ := findBlobs(t.Context(), coins.Gray().Resize(8*coins.Width, 8*coins.Height))
	if len(small) != 24 || len(large) != 24 {
		t.Errorf("found %d of the 24 coins, and %d when they are enlarged", len(small), len(large))
	}
}

func TestMissingOrWrongFaceModels(t *testing.T) {
	cache := folderOf(t, "faces/mmod_human_face_detector.dat=<html>")
	for folder, want := range map[string]string{t.TempDir(): `run "lrrlab fetch faces" once`, cache: "detector.dat (it is another file"} {
		t.Setenv("LRRLAB_CACHE", folder)
		if _, err := faceFinder().Search(t.Context(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Copies of one face, at other sizes and angles, must be found where they are and be described alike.
func TestFacesAreFoundAndStraightened(t *testing.T) {
	testenv.Faces(t)
	chip, err := ReadImage("../internal/numeric/face/testdata/astronaut.png")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	place := func(name string, img *Image, width, height int, x, y, scale, angle float64) {
		sin, cos := math.Sincos(angle)
		sin, cos = sin/scale, cos/scale
		file, _ := os.Create(filepath.Join(dir, name))
		defer file.Close()
		encode, _ := Encoder(name)
		if err := encode(file, img.Warp(width, height, [6]float64{cos, -sin, 75 - cos*x + sin*y, sin, cos, 75 - sin*x - cos*y})); err != nil {
			t.Fatal(err)
		}
	}
	place("1.png", chip, 200, 160, 110, 80, 1, 0.3)
	place("2.jpg", chip, 6000, 700, 2000, 350, 4, -0.2) // It is shrunk as it is read.
	place("3.png", chip, 100, 100, 50, 50, 0.34, 0)
	place("4.png", chip.Resize(32, 32).Resize(150, 150), 150, 150, 75, 75, 1, 0)
	place("5.png", chip, 104, 104, 52, 52, 1, 0) // It is cropped tightly.
	place("6.png", chip, 20, 20, 500, 500, 1, 0)
	search, err := faceFinder().Search(t.Context(), nil)
	set := objectsOf(t, mustFind(t, dir, FindOptions{}), search, err)
	got, err := Builtins().Extract(t.Context(), Chain{Text: "face"}, set)
	if err != nil || len(set.Entries) != 6 || len(got.Kept) != 5 {
		t.Fatalf("got %d entries, %v readable, and %v", len(set.Entries), set.Readable(), err)
	}
	want, _ := faceExtractor().Extract(t.Context(), chip, nil)
	for i, centre := range []image.Point{{110, 80}, {2000, 350}, {50, 50}, {75, 75}} {
		object, distance := set.Entries[i].Object, floats.Distance(mat.Col(nil, i, got.X), want, 2)
		if !centre.In(object.Box.Inset(object.Box.Dx()/3)) || object.Weak != (i >= 2) || !object.Weak && distance > 0.2 {
			t.Errorf("face %d is %+v, %.2f from the original", i+1, object, distance)
		}
	}
}
