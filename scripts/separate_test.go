package scripts_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

const sampleFrames, sampleTruth = "../testdata/video/frames", "../testdata/video/truth"

// separated runs the recipe, wants an F-measure if there is a truth, and returns the folder of results.
func separated(t *testing.T, request pipeline.Request, least float64) string {
	t.Helper()
	request.Recipe, request.Out = "separate", t.TempDir()
	done, err := pipeline.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if least > 0 {
		if got, _ := done.Metric("f_measure"); got < least {
			t.Errorf("want an F-measure of %v:\n%s", least, strings.Join(done.Summary, "\n"))
		}
	}
	return request.Out
}

func separatedPart(t *testing.T, out, name string) *features.Image {
	t.Helper()
	img, err := features.ReadImage(filepath.Join(out, name))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func TestSeparateWritesFullPartsAndShardsAgree(t *testing.T) {
	request := pipeline.Request{Input: sampleFrames, Params: param.Values{"truth": sampleTruth}}
	whole := separated(t, request, 0.9)
	request.Shard = bind.Shard{Index: 2, Count: 2}
	shard := separated(t, request, 0)
	for folder, channels := range map[string]int{"clean": 3, "error": 3, "masks": 1} {
		name := filepath.Join(folder, "33.png")
		if img := separatedPart(t, whole, name); img.Bounds().Max != image.Pt(120, 80) || len(img.Planes) != channels {
			t.Errorf("%s is %v in %d channels", name, img.Bounds().Max, len(img.Planes))
		}
		first, _ := os.ReadFile(filepath.Join(whole, name))
		if second, err := os.ReadFile(filepath.Join(shard, name)); err != nil || !bytes.Equal(first, second) {
			t.Errorf("a shard's %s differs: %v", name, err)
		}
	}
}

func TestSeparateByOtherMethods(t *testing.T) {
	for _, method := range []string{"rpca1:tol=0.01", "lrr-l1:tol=0.01"} {
		separated(t, pipeline.Request{Input: sampleFrames, Params: param.Values{"truth": sampleTruth, "method": method}}, 0.8)
	}
}

func TestSeparateReadsAVideo(t *testing.T) {
	clip := filepath.Join(t.TempDir(), "clip.mkv")
	testenv.FFmpeg(t, nil, "-i", sampleFrames+"/%02d.jpg", "-c:v", "ffv1", "-pix_fmt", "gray16le", "-vf", "format=gray16le,lut=val/16", clip)
	out := separated(t, pipeline.Request{Input: clip, Params: param.Values{"truth": sampleTruth}}, 0.8)
	// The video holds 12 bits in 16, of which an 8-bit file would keep 16 levels.
	clean := separatedPart(t, out, "clean/clip#20.png").Planes[0]
	if slices.Sort(clean); len(slices.Compact(clean)) < 500 {
		t.Error("the low-rank part has lost its depth")
	}
}

// A square crosses in frames 11 to 20. Another arrives in frame 41 and stays. A clock ticks in the corner.
func TestSeparateFindsEventsAndBoxes(t *testing.T) {
	const scale = 5 // makes the frames large enough to be shrunk
	paint := func(img *image.Gray, left, top int, level uint8) {
		draw.Draw(img, image.Rect(left*scale, top*scale, (left+12)*scale, (top+12)*scale), image.NewUniform(color.Gray{level}), image.Point{}, draw.Src)
	}
	bounds, random := image.Rect(0, 0, 96*scale, 64*scale), rand.New(rand.NewPCG(1, 2))
	var raw []byte
	for frame := range 70 {
		img := image.NewGray(bounds)
		for i := range img.Pix {
			img.Pix[i] = uint8(60 + i%bounds.Dx()/8 + random.IntN(4))
		}
		if 10 <= frame && frame < 20 {
			paint(img, 6*frame-50, 20, 250)
		} else if frame >= 40 {
			paint(img, 70, 40, 250)
		}
		if frame%9 == 0 {
			paint(img, 0, 0, 250)
		}
		raw = append(raw, img.Pix...)
	}
	clip := filepath.Join(t.TempDir(), "clip.mkv")
	testenv.FFmpeg(t, raw, "-f", "rawvideo", "-pix_fmt", "gray", "-s", "480x320", "-r", "10", "-i", "-", "-c:v", "ffv1", clip)
	ignored := image.NewGray(bounds)
	paint(ignored, 0, 0, 255)
	mask := filepath.Join(drawn(t, 1, func(int) image.Image { return ignored }), "0.png")

	run := runGrouping(t, "separate", clip, param.Values{"ignore": mask, "events-only": "true"})
	events := run.lines("events.csv", "first", "last", "start", "end", "left", "top", "width", "height")
	if want := []string{"clip.mkv#11 clip.mkv#19 1 1.8 50 100 300 60", "clip.mkv#41 clip.mkv#41 4 4 350 200 60 60"}; !slices.Equal(events, want) {
		t.Errorf("the events are %q, want %q", events, want)
	}
	if boxes := run.lines("boxes.csv", "picture", "left", "top", "width", "height"); len(boxes) != 20 || boxes[1] != "clip.mkv#13 110 100 60 60" {
		t.Errorf("the boxes are %q", boxes)
	}
	if _, err := os.Stat(filepath.Join(run.Out, "masks")); err == nil {
		t.Error("pictures were written")
	}
	page, _ := os.ReadFile(filepath.Join(run.Out, "report.html"))
	if before, _, _ := bytes.Cut(page, []byte(">Pictures<")); !bytes.Contains(before, []byte(">Events<")) {
		t.Error("the report does not lead with the events")
	}
	if heeded := runGrouping(t, "separate", clip, param.Values{"fps": "0.5"}); !slices.Contains(heeded.lines("boxes.csv", "picture", "left", "top"), "clip.mkv#1 0 0") || len(heeded.Table.Rows) != 4 {
		t.Errorf("%d frames were judged, or the clock is not seen without the mask", len(heeded.Table.Rows))
	}
}

func TestSeparateTakesOffSunglasses(t *testing.T) {
	const onLens = 19*42 + 12
	out := separated(t, pipeline.Request{Input: "../testdata/sunglasses"}, 0)
	for _, name := range []string{"01.png", "06.png", "16.png"} {
		if clean, mask := separatedPart(t, out, "clean/"+name), separatedPart(t, out, "masks/"+name); clean.Planes[0][onLens] < 0.15 || mask.Planes[0][onLens] != 1 {
			t.Errorf("%s is %v on a lens, and its mask %v", name, clean.Planes[0][onLens], mask.Planes[0][onLens])
		}
	}
}

func TestSeparateRefusesTruthThatScoresNothing(t *testing.T) {
	for truth, cause := range map[string]string{
		"../testdata/scenes":     "no name in",
		"../testdata/sunglasses": "scores none of the pictures: the mask is 42 × 48",
	} {
		_, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "separate", Input: sampleFrames, Params: param.Values{"truth": truth}, Out: t.TempDir()})
		if !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("%s: got %v, want %q", truth, err, cause)
		}
	}
}

func TestSeparateOnCDnet(t *testing.T) {
	for _, name := range []string{"highway", "office"} {
		folder := testenv.Data(t, "video/"+name)
		separated(t, pipeline.Request{Input: filepath.Join(folder, "frames"), Params: param.Values{"truth": filepath.Join(folder, "truth")}}, 0.94)
	}
}
