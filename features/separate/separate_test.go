package separate

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
)

// film describes pictures whose parts are known.
type film struct {
	frames, width, height int
	// background gives a channel of a pixel without noise, and object its value in the foreground, or 0.
	background, object func(t, x, y, c int) float64
	// noise gives a pixel's deviation.
	noise func(x, y int) float64
}

func plainFilm() film {
	return film{
		frames: 40, width: 101, height: 74,
		background: func(_, x, y, c int) float64 {
			return 0.4 + 0.3*math.Sin(float64(x)/19+float64(c))*math.Cos(float64(y)/23)
		},
		object: func(t, x, y, c int) float64 {
			if x -= 3*t - 10; x < 0 || x >= 16 || y < 20 || y >= 50 {
				return 0
			}
			return 0.95 - 0.45*float64(c)
		},
		noise: func(int, int) float64 { return 0.01 },
	}
}

func (f film) frame(t int) *features.Image {
	img, random := features.NewImage(f.width, f.height, 3), rand.New(rand.NewPCG(1, uint64(t)))
	for c, pix := range img.Planes {
		for i := range pix {
			x, y := i%f.width, i/f.width
			value := f.object(t, x, y, c)
			if value == 0 {
				value = f.background(t, x, y, c)
			}
			pix[i] = float32(value + f.noise(x, y)*random.NormFloat64())
		}
	}
	return img
}

func reduce(t *testing.T, n int, picture func(i int) *features.Image) (*Reduced, error) {
	dir := t.TempDir()
	for i := range n {
		file, err := os.Create(filepath.Join(dir, fmt.Sprint(i, ".png")))
		if err != nil {
			t.Fatal(err)
		}
		if err := picture(i).WriteDeepPNG(file, 0, 1); err != nil || file.Close() != nil {
			t.Fatal(err)
		}
	}
	set, err := features.Find(t.Context(), dir, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return Reduce(t.Context(), set, Options{})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// measure returns the F-measure, and the root mean square of the background's error.
func (f film) measure(s *Subspace) (measure, apart float64) {
	var hits, wrong, squares float64
	for frame := range f.frames {
		parts := must(s.Split("", f.frame(frame), DefaultThreshold))
		clean := parts.Clean()
		for i, marked := range parts.Mask().Planes[0] {
			x, y := i%f.width, i/f.width
			if truth := f.object(frame, x, y, 0) != 0; truth != (marked == 1) {
				wrong++
			} else if truth {
				hits++
			}
			squares += math.Pow(float64(clean.Planes[1][i])-f.background(frame, x, y, 1), 2)
		}
	}
	return 2 * hits / (2*hits + wrong), math.Sqrt(squares / float64(f.frames*f.width*f.height))
}

func (f film) check(t *testing.T, s *Subspace, rank int, within float64) {
	t.Helper()
	if measure, apart := f.measure(s); s.Rank() != rank || measure < 0.95 || apart > within {
		t.Errorf("rank %d, F-measure %.3f, and %.4f from the background", s.Rank(), measure, apart)
	}
}

func TestRecoversTheParts(t *testing.T) {
	plain := plainFilm()
	lit, leafy, standing, parked := plain, plain, plain, plain
	lit.background = func(t, x, y, c int) float64 {
		return plain.background(t, x, y, c) * (1 - 0.6*float64(t/28*x)/float64(plain.width))
	}
	leafy.noise = func(_, y int) float64 { return 0.01 + 0.07*float64(y/56) }
	// A striped figure sways on one spot in all but the first four frames.
	standing.object = func(t, x, y, c int) float64 {
		if x -= 40 + t*7%5; t < 4 || x < 0 || x >= 24 || y < 10 || y >= 60 {
			return 0
		}
		return plain.object(0, 0, 20, c) - 0.04 + float64(c-1)*0.25*float64((x+y+t)/5%2)
	}
	// A plain cover hides a mark on the ground for a while, and is no reason to drop the mark.
	parked.background = func(t, x, y, c int) float64 {
		return plain.background(t, x, y, c) + 0.25*float64((x/4+y/4)%2)
	}
	parked.object = func(t, x, y, c int) float64 { return plain.object(min(t, 6)+t/16*30+10, x, y, c) }
	for _, c := range []struct {
		name string
		film
		rank   int
		within float64
	}{
		{"still", plain, 1, 0.004}, {"a light goes out", lit, 1, 0.006}, {"leaves", leafy, 1, 0.01},
		{"someone stands", standing, 1, 0.004}, {"something parks", parked, 1, 0.004},
	} {
		t.Run(c.name, func(t *testing.T) {
			c.check(t, must(must(reduce(t, c.frames, c.frame)).Subspace(t.Context(), nil, 0)), c.rank, c.within)
		})
	}
}

// texture is smooth, lies between -1 and 1, and does not repeat.
func texture(x, y float64) (sum float64) {
	for k := 1.0; k <= 8; k++ {
		down, across := math.Sincos(k * k)
		sum += math.Sin((x*across+y*down)/(1+k/2)+k) / 8
	}
	return sum
}

// filmed returns the plain film on textured ground. The camera gives the place of a pixel on the ground.
func filmed(camera func(t, x, y float64) (across, down float64)) film {
	f := plainFilm()
	f.background = func(t, x, y, c int) float64 {
		return 0.4 + 0.04*float64(c) + 0.4*texture(camera(float64(t), float64(x), float64(y)))
	}
	return f
}

func TestFindsTheForegroundAsCamerasRecordIt(t *testing.T) {
	still := filmed(func(_, x, y float64) (float64, float64) { return x, y })
	with := func(background, object func(t, x, y, c int) float64) film {
		f := still
		if f.background = background; object != nil {
			f.object = object
		}
		return f
	}
	inside := func(x, y, left, top, width, height int) bool {
		return image.Pt(x, y).In(image.Rect(left, top, left+width, top+height))
	}
	when := func(holds bool, value, otherwise float64) float64 {
		if holds {
			return value
		}
		return otherwise
	}
	dark := with(func(t, x, y, _ int) float64 { return when(y < 6 && x < 40, 1, 0.06+0.05*still.background(t, x, y, 0)) },
		func(t, x, y, c int) float64 { return when(still.object(t, x, y, c) > 0, 0.03, 0) })
	dark.noise = func(int, int) float64 { return 0.004 }
	for name, c := range map[string]struct {
		film
		looks int
		least float64
	}{
		"a dark animal beside a white caption": {dark, 1, 0.95},
		"infrared by night": {with(func(t, x, y, c int) float64 {
			return when(t < 24, still.background(t, x, y, c), still.background(t, x, y, 0)*math.Exp(-math.Hypot(float64(x-50), float64(y-37))/40))
		}, nil), 2, 0.95},
		"two cameras": {filmed(func(t, x, y float64) (float64, float64) { return x + when(t < 20, 0, 500), y }), 2, 0.95},
		"a tiny mover": {with(still.background, func(t, x, y, _ int) float64 {
			return when(inside(x, y, 2*t, t, 2, 2), 1, 0)
		}), 1, 0.9},
		"something stays": {with(still.background, func(t, x, y, c int) float64 {
			return when(t >= 15, still.object(20, x, y, c), 0)
		}), 1, 0.95},
		"a lamp": {with(func(t, x, y, c int) float64 {
			return still.background(t, x, y, c) * when(t/4 == 1 && inside(x, y, 60, 10, 35, 40), 1.6, 1)
		}, nil), 1, 0.95},
		"a tree in a gust": {with(func(t, x, y, c int) float64 {
			sway := when(t/8 == 2, 2, 0.1) * math.Sin(float64(t)+float64(y)/9)
			return when(x > 50 && texture(2*(float64(x)+sway), 2*float64(y)) > 0, 0.1+0.1*float64(c%2), still.background(t, x, y, c)+0.2)
		}, nil), 1, 0.85},
		"shake":       {filmed(func(t, x, y float64) (float64, float64) { return x + 3*math.Sin(t*t), y + 2*math.Cos(t*t*t) }), 1, 0.95},
		"a slow pan":  {filmed(func(t, x, y float64) (float64, float64) { return x - t/4, y }), 1, 0.9},
		"a slow zoom": {filmed(func(t, x, y float64) (float64, float64) { return (x - 50) * (1 - t/400), (y - 37) * (1 - t/400) }), 1, 0.9},
	} {
		t.Run(name, func(t *testing.T) {
			s := must(must(reduce(t, c.frames, c.frame)).Subspace(t.Context(), nil, 0))
			if measure, _ := c.measure(s); len(s.looks) != c.looks || measure < c.least {
				t.Errorf("%d looks, and an F-measure of %.3f", len(s.looks), measure)
			}
		})
	}
}

func TestTakesAnotherMethodsError(t *testing.T) {
	f := plainFilm()
	empty := f
	empty.object = func(int, int, int, int) float64 { return 0 }
	reduced := must(reduce(t, f.frames, f.frame))
	var e mat.Dense
	e.Sub(reduced.X(), must(reduce(t, f.frames, empty.frame)).X())
	f.check(t, must(reduced.Subspace(t.Context(), &e, 0)), 1, 0.004)
	for _, wrong := range []*mat.Dense{mat.NewDense(2, 2, nil), reduced.X()} {
		if _, err := reduced.Subspace(t.Context(), wrong, 0); err == nil {
			t.Error("an error of the wrong shape, or that is everything, gave a subspace")
		}
	}
}

func TestThreadsAndMemoryChangeNothing(t *testing.T) {
	f := plainFilm()
	reduced := must(reduce(t, f.frames, f.frame))
	kept := must(reduced.Subspace(t.Context(), nil, 3))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	clear(reduced.whole)
	if again := must(reduced.Subspace(t.Context(), nil, 3)); again.Rank() != 3 || !slices.Equal(again.backgrounds[0].basis.Data, kept.backgrounds[0].basis.Data) || !slices.Equal(again.backgrounds[0].variances, kept.backgrounds[0].variances) {
		t.Error("one thread that reads the sample again learns another subspace")
	}
}

func TestPicturesWithoutForeground(t *testing.T) {
	still := plainFilm().frame(0)
	for name, picture := range map[string]func(int) *features.Image{
		"black":           func(int) *features.Image { return features.NewImage(9, 7, 1) },
		"one pixel":       func(int) *features.Image { return still.Resize(1, 1) },
		"one row":         func(int) *features.Image { return still.Resize(6000, 1) },
		"copies":          func(int) *features.Image { return still },
		"grey and colour": func(i int) *features.Image { return []*features.Image{still.Gray(), still.Gray().RGB()}[i%2] },
	} {
		parts := must(must(must(reduce(t, 7, picture)).Subspace(t.Context(), nil, 0)).Split("", picture(0), DefaultThreshold))
		if largest := slices.Max(parts.Error().Planes[0]); parts.Foreground != 0 || !(largest < 0.05) {
			t.Errorf("%s: %v of it is foreground, with errors up to %v", name, parts.Foreground, largest)
		}
	}
}

func TestRefusals(t *testing.T) {
	f := plainFilm()
	_, few := reduce(t, 2, f.frame)
	_, mixed := reduce(t, 4, func(i int) *features.Image { return f.frame(i).Resize(20+i/3, 20) })
	_, fast := reduce(t, 40, filmed(func(t, x, y float64) (float64, float64) { return x + 15*t, y }).frame)
	reduced := must(reduce(t, 4, f.frame))
	_, high := reduced.Subspace(t.Context(), nil, 4)
	_, late := must(reduced.Subspace(t.Context(), nil, 0)).Split("late.png", features.NewImage(5, 5, 1), 3)
	for cause, err := range map[string]error{
		"at least 3 pictures": few, "3.png is 21 × 20 pixels, but 0.png is 20 × 20": mixed, "at most 3, not 4": high, "late.png is 5 × 5": late,
		"pans or zooms too fast": fast,
	} {
		if !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}
