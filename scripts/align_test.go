package scripts_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// movedCopy shifts and scales each picture by up to 5%, and turns it by up to 5 degrees.
func movedCopy(t *testing.T, input string) string {
	set, err := features.Find(t.Context(), input, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	encode, _ := features.Encoder(".png")
	err = set.Each(t.Context(), features.Need{}, func(i int, img *features.Image) error {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		draw := func() float64 { return 0.1*random.Float64() - 0.05 }
		sin, cos := math.Sincos(draw() * 100 * math.Pi / 180)
		zoom, x, y := 0.85*(1+draw()), float64(img.Width)/2, float64(img.Height)/2
		sin, cos = zoom*sin, zoom*cos
		moved := img.Warp(img.Width, img.Height, [6]float64{cos, -sin, x - cos*x + sin*y + 2*x*draw(), sin, cos, y - sin*x - cos*y + 2*y*draw()})
		_ = os.Mkdir(filepath.Join(folder, set.Entries[i].Label), 0o777)
		file, err := os.Create(filepath.Join(folder, set.Entries[i].Label, fmt.Sprint(i, ".png")))
		if err != nil {
			return err
		}
		defer file.Close()
		return encode(file, moved)
	})
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestAlignGroupsMovedFacesAndNewOnes(t *testing.T) {
	for name, input := range map[string]func(*testing.T) string{
		"sample": func(*testing.T) string { return "../testdata/faces/person[1-4]" },
		"Yale B": func(t *testing.T) string { return filepath.Join(testenv.Data(t, "yale-caltech"), "yaleB{0*,10}") },
	} {
		t.Run(name, func(t *testing.T) {
			fitted, heldOut := splitPictures(t, movedCopy(t, input(t)))
			model := t.TempDir()
			for _, request := range []pipeline.Request{
				{Recipe: "cluster", Input: fitted, Params: param.Values{"features": "align | pixels", "save-model": "true"}, Out: model},
				{Recipe: "apply", Input: heldOut, Params: param.Values{"model": model}, Out: t.TempDir()},
			} {
				done, err := pipeline.Run(t.Context(), request)
				if err != nil {
					t.Fatal(err)
				}
				if accuracy, _ := done.Metric("accuracy"); accuracy < 0.95 {
					t.Errorf("%s:\n%s", request.Recipe, strings.Join(done.Summary, "\n"))
				}
			}
		})
	}
}
