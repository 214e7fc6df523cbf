package scripts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/core/motion"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// filmScene writes the points that seen accepts, in pixels of the given size.
func filmScene(t testing.TB, path string, scene motion.Scene, pixel float64, seen func(track, frame int) bool) string {
	tracks, bodies := motion.Simulate(scene)
	var text strings.Builder
	text.WriteString("track,frame,x,y,label\n")
	for j, body := range bodies {
		for f := range scene.Frames {
			if seen == nil || seen(j, f) {
				fmt.Fprintf(&text, "%d,%d,%v,%v,%d\n", j+1, f, tracks.At(2*f, j)/pixel, tracks.At(2*f+1, j)/pixel, body)
			}
		}
	}
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func segmentTracks(t testing.TB, input string, params param.Values) *result.Result {
	t.Helper()
	run, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "motion", Input: input, Params: params, Out: t.TempDir(), Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	return &run.Result
}

var threeBodies = motion.Scene{Points: []int{50, 35, 25}, Frames: 15, Noise: 0.3, Seed: 2}

func TestMotionNeedsNeitherLabelsNorUnits(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tracks.csv")
	labelled := segmentTracks(t, filmScene(t, file, threeBodies, 1, nil), param.Values{"k": "3"})
	if accuracy, _ := labelled.Metric("accuracy"); accuracy != 1 {
		t.Errorf("accuracy is %v: %q", accuracy, labelled.Summary)
	}
	blind := segmentTracks(t, filmScene(t, file, threeBodies, 640, nil), param.Values{"k": "3", "labels": "none"})
	if got, want := fmt.Sprint(blind.Table.Column("cluster")), fmt.Sprint(labelled.Table.Column("cluster")); got != want {
		t.Errorf("groups are %s, want %s", got, want)
	}
}

func TestMotionCountsDistinctMotions(t *testing.T) {
	still := filmScene(t, filepath.Join(t.TempDir(), "one.csv"), motion.Scene{Points: []int{60}, Frames: 15, Noise: 0.3}, 1, nil)
	for file, want := range map[string]float64{still: 1, "../testdata/tracks.csv": 3} {
		found := segmentTracks(t, file, nil)
		if k, _ := found.Metric("k"); k != want || strings.HasPrefix(found.Summary[0], "no clear groups") != (want == 1) {
			t.Errorf("want %v motions, got %q", want, found.Summary)
		}
	}
}

func TestMotionSaysWhenItsCountIsUnclear(t *testing.T) {
	found := segmentTracks(t, testenv.Data(t, "hopkins155/cars3/cars3_truth.mat"), nil)
	if !strings.HasPrefix(found.Summary[0], "unclear how many motions: ") {
		t.Errorf("got %q", found.Summary)
	}
}

func TestMotionGroupsIncompleteTracks(t *testing.T) {
	// Most tracks start late or end early, and the first is seen only twice.
	file := filmScene(t, filepath.Join(t.TempDir(), "tracks.csv"), threeBodies, 1, func(track, frame int) bool {
		return track == 0 && frame < 2 || track > 0 && frame >= track%3 && frame < 15-track%7/6*6
	})
	found := segmentTracks(t, file, param.Values{"k": "3"})
	if wrong, _ := found.Metric("error"); wrong > 2 {
		t.Errorf("%.2f%% are wrong: %q", wrong, found.Summary)
	}
	if group, note := found.Table.Column("cluster")[0], found.Table.Column("note")[0]; group.Float() != 0 || !strings.Contains(note.String(), "too few") {
		t.Errorf("the first track has group %v and note %v", group, note)
	}
}

func TestMotionScoresAFolder(t *testing.T) {
	folder := t.TempDir()
	filmScene(t, filepath.Join(folder, "a.csv"), threeBodies, 1, nil)
	filmScene(t, filepath.Join(folder, "b.csv"), motion.Scene{Points: []int{30, 20}, Frames: 10}, 1, nil)
	found := segmentTracks(t, folder, param.Values{"method": "sim"})
	wrong, _ := found.Metric("error")
	if sequences, _ := found.Metric("sequences"); wrong > 10 || sequences != 2 || len(found.Table.Rows) != 160 || found.Table.Rows[110][0].String() != "b.csv/1" {
		t.Errorf("got %q and %d rows", found.Summary, len(found.Table.Rows))
	}
}

func TestHopkins155(t *testing.T) {
	testenv.Full(t)
	for _, method := range []string{"lrr", "lrr-psd"} {
		t.Run(method, func(t *testing.T) {
			found := segmentTracks(t, testenv.Data(t, "hopkins155"), param.Values{"method": method})
			t.Log(strings.Join(found.Summary, "\n"))
			wrong, scored := found.Metric("error_2_3")
			if unconverged, _ := found.Metric("unconverged"); !scored || wrong > 1.5 && method == "lrr" || unconverged > 0 {
				t.Errorf("mean error %.2f%%; %v sequences have a fit that did not converge", wrong, unconverged)
			}
		})
	}
}

func BenchmarkMotion(b *testing.B) {
	for name, scene := range map[string]motion.Scene{
		"small": {Points: []int{150, 100, 50}, Frames: 30, Noise: 0.3},
		"many":  {Points: []int{5000, 3000, 2000}, Frames: 30, Noise: 0.3},
		"long":  {Points: []int{150, 100, 50}, Frames: 500, Noise: 0.3},
	} {
		b.Run(name, func(b *testing.B) {
			file := filmScene(b, filepath.Join(b.TempDir(), "tracks.csv"), scene, 1, nil)
			for b.Loop() {
				accuracy, _ := segmentTracks(b, file, param.Values{"k": "3"}).Metric("accuracy")
				b.ReportMetric(accuracy, "accuracy")
			}
		})
	}
}
