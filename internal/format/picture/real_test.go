package picture

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/disintegration/imaging"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func realFiles(t *testing.T, folder, glob string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "formats/"+folder), glob))
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", glob, err)
	}
	return paths
}

// meanDistance is in levels of 255, over red, green and blue.
func meanDistance(a, b []Plane) float64 {
	a, b = Fold(a), Fold(b)
	if a[0].Width != b[0].Width || a[0].Height != b[0].Height {
		return math.Inf(1)
	}
	var sum float64
	for c := range a {
		for i, v := range a[c].Pix {
			sum += math.Abs(float64(v - b[c].Pix[i]))
		}
	}
	return 255 * sum / float64(3*len(a[0].Pix))
}

func TestPngSuite(t *testing.T) {
	for _, path := range realFiles(t, "pngsuite", "png/*.png") {
		name := strings.TrimSuffix(filepath.Base(path), ".png")
		var rgba []float32
		if err := json.Unmarshal(readFile(t, filepath.Join(path, "../../json", name+".json")), &rgba); err != nil {
			t.Fatal(err)
		}
		white := float32(0xff)
		if strings.HasSuffix(name, "16") {
			white = 0xffff
		}
		for c, plane := range Fold(mustDecode(t, readFile(t, path), Want{}).Planes()) {
			want := newPlane(len(rgba)/4, 1)
			for i := range want.Pix {
				want.Pix[i] = 1 - rgba[4*i+3]/white*(1-rgba[4*i+c]/white)
			}
			if d := distance(plane, want); d > 2.0/0xffff {
				t.Errorf("%s: channel %d is off by %v", name, c, d)
			}
		}
	}
}

// Each file shows the same as the PNG whose name is the longest start of its own.
func TestSuitesAgreeWithTheirPNGs(t *testing.T) {
	lossy := regexp.MustCompile(`lossy|jpeg$|gif$|paletted`)
	for _, path := range append(realFiles(t, "jpeg-gif", "video*"), realFiles(t, "tiff-bmp-webp", "*.*[fp]")...) {
		name := filepath.Base(path)
		got := mustDecode(t, readFile(t, path), Want{}).Planes()
		reference := ""
		for end := len(path); reference == "" && end > len(path)-len(name); end-- {
			if _, err := os.Stat(path[:end] + ".png"); err == nil {
				reference = path[:end] + ".png"
			}
		}
		if strings.HasPrefix(name, "bw-") {
			reference = filepath.Join(path, "../bw-gopher.png")
		}
		if reference == "" || strings.HasPrefix(name, "yellow_rose.lossy.") { // The latter has lost its alpha.
			continue
		}
		want := mustDecode(t, readFile(t, reference), Want{})
		planes, limit := want.Planes(), 0.01
		if strings.Contains(name, "-gray") {
			planes, limit = []Plane{want.Gray()}, 1
		}
		if lossy.MatchString(name) {
			limit = 10
		}
		if d := meanDistance(got, planes); d > limit {
			t.Errorf("%s is %.2f levels from %s", name, d, filepath.Base(reference))
		}
	}
}

func TestProgressiveJPEGsEqualTheirBaselineTwins(t *testing.T) {
	for _, path := range realFiles(t, "jpeg-gif", "*.progressive.jpeg") {
		for _, want := range []Want{{}, {Width: 20}, {Width: 10}, {Width: 1}} {
			twin := mustDecode(t, readFile(t, strings.Replace(path, ".progressive", "", 1)), want)
			if d := meanDistance(mustDecode(t, readFile(t, path), want).Planes(), twin.Planes()); d != 0 {
				t.Errorf("%s for %d pixels differs by %v", filepath.Base(path), want.Width, d)
			}
		}
	}
}

func TestPlainNetpbmEqualsRaw(t *testing.T) {
	for _, path := range realFiles(t, "pnm", "*_plain.*") {
		raw := mustDecode(t, readFile(t, strings.Replace(path, "_plain", "", 1)), Want{})
		if d := meanDistance(mustDecode(t, readFile(t, path), Want{}).Planes(), raw.Planes()); d != 0 {
			t.Errorf("%s differs by %v", filepath.Base(path), d)
		}
	}
}

func TestEveryOrientationComesUpright(t *testing.T) {
	for _, shape := range []string{"Landscape", "Portrait"} {
		var first []Plane
		for _, path := range realFiles(t, "exif-orientation", shape+"*") {
			p := mustDecode(t, readFile(t, path), Want{Width: 20, Height: 20})
			small := []Plane{p.Gray().Resize(20, 20, imaging.CatmullRom)}
			if first == nil {
				first = small
			}
			// Each shows its own number in the middle.
			if d := meanDistance(small, first); d > 2 || p.Width > p.Height != (shape == "Landscape") {
				t.Errorf("%s is %d × %d and %.1f levels off", filepath.Base(path), p.Width, p.Height, d)
			}
		}
	}
}
