package blobs

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestDistancesAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		width := 1 + random.IntN(20)
		inside := make([]bool, width*(1+random.IntN(20)))
		for i := range inside {
			inside[i] = random.IntN(30) > 0
		}
		inside[random.IntN(len(inside))] = false
		for i, got := range distances(inside, width) {
			want := math.Inf(1)
			for j := range inside {
				if !inside[j] {
					want = min(want, math.Hypot(float64(i%width-j%width), float64(i/width-j/width)))
				}
			}
			if math.Abs(float64(got)-want) > 1e-5 {
				t.Fatalf("pixel %d lies %v from the ground, not %v", i, want, got)
			}
		}
	}
}

const width, height = 240, 160

func draw(level func(x, y float64) float64) []float32 {
	gray := make([]float32, width*height)
	for i := range gray {
		gray[i] = float32(level(float64(i%width)+0.5, float64(i/width)+0.5))
	}
	return gray
}

func TestFindsObjectsOnAnyGround(t *testing.T) {
	// Two discs that overlap, a dim one, a ring and a bar.
	want := []image.Rectangle{image.Rect(25, 25, 55, 55), image.Rect(52, 25, 82, 55), image.Rect(135, 35, 165, 65), image.Rect(40, 90, 80, 130), image.Rect(130, 110, 210, 122)}
	objects := func(x, y float64) float64 {
		switch ring := math.Hypot(x-60, y-110); {
		case math.Hypot(x-40, y-40) < 15, math.Hypot(x-67, y-40) < 15, 12 < ring && ring < 20, image.Pt(int(x), int(y)).In(want[4]):
			return 1
		case math.Hypot(x-150, y-50) < 15:
			return 0.45
		}
		return 0
	}
	random := rand.New(rand.NewPCG(1, 2))
	for name, level := range map[string]func(x, y float64) float64{
		"dark":     objects,
		"light":    func(x, y float64) float64 { return 0.9 - 0.5*objects(x, y) + 0.02*random.NormFloat64() },
		"12 bits":  func(x, y float64) float64 { return (100 + 300*objects(x, y) + 10*random.NormFloat64()) / 65535 },
		"vignette": func(x, y float64) float64 { return 0.9 - 0.3*objects(x, y) - math.Pow(math.Hypot(x-120, y-80)/200, 2) },
	} {
		got, _ := Find(draw(level), width)
		for _, box := range want {
			if len(got) != len(want) || !slices.ContainsFunc(got, func(r image.Rectangle) bool { return r.In(box.Inset(-3)) && box.Inset(3).In(r) }) {
				t.Fatalf("%s: got %v, want %v", name, got, want)
			}
		}
	}
}

func TestEmptyFieldsHaveNoObjects(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, level := range map[string]func(x, y float64) float64{
		"black":  func(_, _ float64) float64 { return 0 },
		"flat":   func(_, _ float64) float64 { return 0.3 },
		"noise":  func(_, _ float64) float64 { return 0.3 + 0.05*random.NormFloat64() },
		"counts": func(_, _ float64) float64 { return float64(10+random.IntN(20)/19) / 255 },
		"ramp":   func(x, y float64) float64 { return math.Round(50+x/20+y/50) / 255 },
	} {
		if got, _ := Find(draw(level), width); got != nil {
			t.Errorf("%s: found %v", name, got)
		}
	}
	for _, side := range []int{1, 2, 9} {
		if got, _ := Find([]float32{0, 1, 0, 1, 1, 0, 0, 0, 0}[:side], side); got != nil {
			t.Errorf("found %v in %d pixels", got, side)
		}
	}
}
