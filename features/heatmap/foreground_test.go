package heatmap

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
)

func TestCountForeground(t *testing.T) {
	mask := &features.Image{Width: 6, Height: 1, Planes: [][]float32{{1, 1, 1, 1, 1, 0}}}
	for text, want := range map[string]Counts{
		"P2 6 1 255 0 50 85 170 255 255":                         {1, 2, 1},
		"P2 6 1 255 0 50 50 0 0 0":                               {0, 5, 0},
		"P2 6 1 255 0 1 2 0 0 1":                                 {2, 3, 1},
		"P2 6 1 65535 0 1 2 0 0 1":                               {2, 3, 1},
		"P3 6 1 255 255 0 0 0 0 255 " + strings.Repeat("0 ", 12): {2, 3, 0},
	} {
		path := filepath.Join(t.TempDir(), "a.pnm")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		truth, err := ReadTruth(t.Context(), path, []string{"a.png"}, features.FindOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := truth.CountForeground(t.Context(), "a.png", mask); err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
}

func TestJoinSequences(t *testing.T) {
	for _, c := range []struct {
		pictures, masks string
		want            map[string]int
	}{
		{"in001.jpg in002.jpg in003.jpg", "gt002.png gt003.png", map[string]int{"in002.jpg": 0, "in003.jpg": 1}},
		{"a.mp4#1 a.mp4#2 a.mp4#3", "3.png", map[string]int{"a.mp4#3": 0}},
		{"a.mp4#1 a.mp4#2", "470.png 475.png", map[string]int{"a.mp4#1": 0, "a.mp4#2": 1}},
		{"a.mp4#1 a.mp4#2 a.mp4#3", "0.png 1.png", nil},
		{"cat1.jpg dog2.jpg", "m1.png m2.png", nil},
		{"in1.jpg in2.jpg", "gt1.png gt01.png", nil},
	} {
		if got := joinSequences(strings.Fields(c.pictures), strings.Fields(c.masks)); !maps.Equal(got, c.want) {
			t.Errorf("%s and %s: got %v, want %v", c.pictures, c.masks, got, c.want)
		}
	}
}
