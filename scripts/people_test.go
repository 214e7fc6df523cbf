package scripts_test

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
)

// savePhotographs writes pictures that show their faces from left to right.
func savePhotographs(t *testing.T, faces map[string][]image.Image) string {
	t.Helper()
	folder := t.TempDir()
	for name, shown := range faces {
		picture, path := imaging.New(160*max(1, len(shown)), 160, color.Gray{128}), filepath.Join(folder, name)
		for i, face := range shown {
			picture = imaging.Paste(picture, face, image.Pt(160*i+5, 5))
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := imaging.Save(picture, path); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func (g grouped) shows(column, want string) {
	g.t.Helper()
	if got := strings.Join(g.column(column), " "); got != want {
		g.t.Errorf("the column %s is %q, want %q", column, got, want)
	}
}

func TestPeopleAreSortedAndNamed(t *testing.T) {
	testenv.Faces(t)
	open := func(path string) image.Image {
		picture, err := imaging.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		return picture
	}
	face := open("../internal/numeric/face/testdata/astronaut.png")
	mirrored, tiny := imaging.FlipH(face), imaging.Resize(face, 56, 56, imaging.Lanczos)
	blurred := imaging.Blur(imaging.Resize(open("../testdata/faces/person1/01.png"), 105, 120, imaging.Linear), 3)

	// A mirror image in the same photograph counts as a twin.
	folder := savePhotographs(t, map[string][]image.Image{
		"a.png": {mirrored, face}, "b.png": {face}, "c.png": {tiny, blurred}, "d.png": {blurred}, "e.png": nil,
	})
	run := runGrouping(t, "people", folder, param.Values{"export": "true", "save-model": "true"})
	run.shows("cluster", "2 1 1 1 0 0 ")
	files, _ := filepath.Glob(filepath.Join(run.Out, "export", "*", "*"))
	got := filepath.ToSlash(strings.ReplaceAll(strings.Join(files, " "), filepath.Join(run.Out, "export"), ""))
	if want := "/group-1/a.png /group-1/b.png /group-1/c.png /group-2/a.png /ungrouped/c.png /ungrouped/d.png"; got != want {
		t.Errorf("exported %s, want %s", got, want)
	}

	later := savePhotographs(t, map[string][]image.Image{"f.png": {face, face, face}, "g.png": {blurred}})
	applied := runGrouping(t, "apply", later, param.Values{"model": run.Out}).column("cluster")
	if got := strings.Join(applied, ""); len(got) != 4 || got[3] != '0' || strings.Trim("123", got) != "" {
		t.Errorf("triplets and a blurred stranger are in the groups %v", applied)
	}

	runGrouping(t, "people", filepath.Join(folder, "b.png"), nil).shows("cluster", "1")
	runGrouping(t, "people", filepath.Join(folder, "d.png"), nil).shows("cluster", "0")

	known := savePhotographs(t, map[string][]image.Image{"ann/1.png": {face}})
	runGrouping(t, "recognize", folder, param.Values{"objects": "faces", "known": known}).shows("outlier", "false false false false true true ")
}

func TestPeopleInNewsPhotographs(t *testing.T) {
	testenv.Faces(t)
	run := runGrouping(t, "people", filepath.Join(testenv.Data(t, "people/pictures"), "1[23][68]", "0[0-5].jpg"), nil)
	run.within("pair_f1", 0.95, 1)
}

func TestFacesPointsToPeople(t *testing.T) {
	for input, want := range map[string]bool{"../testdata/scenes": true, "../testdata/faces/person[1-3]": false} {
		if said := runGrouping(t, "faces", input, nil).Summary; strings.Contains(strings.Join(said, "\n"), "run people") != want {
			t.Errorf("%s: %q", input, said)
		}
	}
}
