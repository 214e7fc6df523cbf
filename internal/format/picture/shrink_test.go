package picture

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/disintegration/imaging"
	"golang.org/x/image/tiff"
)

// scene is a colour picture with broad shapes, sharp edges and some noise.
func scene(width, height int, noise float64) *image.RGBA {
	rng := rand.New(rand.NewPCG(1, 2))
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		x, y, c := i/4%width, i/4/width, i%4
		v := 0.15 + 0.6*pattern(c, 90*x/width, 90*y/height) + noise*(rng.Float64()-0.5)
		if (5*x/width+7*y/height)%3 == 0 {
			v /= 2
		}
		if img.Pix[i] = uint8(255 * v); c == 3 {
			img.Pix[i] = 255
		}
	}
	return img
}

func encode(t testing.TB, format string, img image.Image, quality int) []byte {
	t.Helper()
	var out bytes.Buffer
	var err error
	switch format {
	case "jpeg":
		err = jpeg.Encode(&out, img, &jpeg.Options{Quality: quality})
	case "png":
		err = png.Encode(&out, img)
	default:
		err = tiff.Encode(&out, img, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func mustDecode(t testing.TB, data []byte, want Want) *Picture {
	t.Helper()
	p, err := decodeBytes(data, want)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestResizeAgreesWithImaging(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		side := func() int { return 1 + rng.IntN(70) }
		source, width, height := scene(side(), side(), 0.2), side(), side()
		filter := []imaging.ResampleFilter{imaging.CatmullRom, imaging.Linear, imaging.Lanczos}[rng.IntN(3)]
		got := FromStd(source).Planes()[0].Resize(width, height, filter)
		// The library rounds to 8 bits after each direction.
		if d := distance(got, FromStd(imaging.Resize(source, width, height, filter)).Planes()[0]); d > 1.5/255 {
			t.Errorf("%v to %d × %d is off by %.1f levels", source.Rect, width, height, 255*d)
		}
	}
}

func TestResizeClipsOvershootOnlyWithinTheUnitRange(t *testing.T) {
	edge := Plane{Width: 4, Height: 1, Pix: []float32{0, 0, 1, 1}}
	if out := edge.Resize(16, 1, imaging.CatmullRom); !inUnitRange(out.Pix) {
		t.Errorf("got %v", out.Pix)
	}
	edge.Pix = []float32{-300, -300, 500, 500}
	if out := edge.Resize(16, 1, imaging.CatmullRom); math.Abs(float64(out.Pix[0]+300)) > 1e-3 {
		t.Errorf("got %v", out.Pix)
	}
}

// The sides are no multiple of any block, so a shift of part of a pixel would show.
func TestShrinkingEarlyChangesLittle(t *testing.T) {
	source := scene(643, 491, 0.2)
	for _, format := range []string{"jpeg", "png", "tiff"} {
		data := encode(t, format, source, 98)
		full := mustDecode(t, data, Want{})
		for _, size := range []int{9, 20, 40, 90} {
			small := mustDecode(t, data, Want{Width: size, Height: size})
			if height := small.Gray().Height; height < Oversampling*size || size <= 40 && height > full.Height/3 {
				t.Errorf("%s for %d pixels came %d high", format, size, height)
			}
			for orientation := 1; orientation <= 8; orientation += 3 {
				got := small.Gray().upright(orientation).Resize(size, size, imaging.CatmullRom)
				want := full.Gray().upright(orientation).Resize(size, size, imaging.CatmullRom)
				if d := distance(got, want); d > 6.0/255 {
					t.Errorf("%s at %d, orientation %d, is off by %.1f levels", format, size, orientation, 255*d)
				}
			}
		}
	}
}

func TestAFlatPictureStaysExactlyFlatWhenShrunk(t *testing.T) {
	white := append([]byte("P5 101 67 65535 "), bytes.Repeat([]byte{0xff}, 2*101*67)...)
	small := mustDecode(t, white, Want{Width: 3}).Gray()
	if small.Width > 20 || slices.Min(small.Pix) != 1 || slices.Max(small.Pix) != 1 {
		t.Errorf("got %v", small)
	}
}

func TestThumbnails(t *testing.T) {
	source := scene(301, 151, 0)
	want := FromStd(imaging.Resize(source, 64, 32, imaging.Linear)).Planes()
	for _, format := range []string{"jpeg", "png"} {
		thumbnail := mustDecode(t, encode(t, format, source, 95), Want{Width: 20, Gray: true}).Thumbnail(64)
		for c, plane := range FromStd(thumbnail).Planes() {
			if d := distance(plane, want[c]); d > 0.2 {
				t.Errorf("%s: channel %d is off by %.2f", format, c, d)
			}
		}
	}
	dim := mustDecode(t, []byte("P2 2 1 65535 0 4095"), Want{}).Thumbnail(64).(*image.Gray)
	if !bytes.Equal(dim.Pix, []byte{0, 255}) {
		t.Errorf("12 bits in 16 look like %v", dim.Pix)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, size := range []image.Point{{112, 112}, {300, 200}, {4000, 3000}} {
		source := scene(size.X, size.Y, 0.05)
		for _, format := range []string{"jpeg", "png", "tiff"} {
			data := encode(b, format, source, 90)
			for _, side := range []int{20, 0} {
				b.Run(fmt.Sprintf("%s/%dx%d/for%d", format, size.X, size.Y, side), func(b *testing.B) {
					for b.Loop() {
						mustDecode(b, data, Want{Width: side, Height: side, Gray: side > 0}).Gray()
					}
				})
			}
		}
	}
}

func BenchmarkResize(b *testing.B) {
	for _, c := range [][4]int{{168, 192, 20, 20}, {4000, 3000, 20, 20}, {8000, 100, 64, 64}, {100, 8000, 64, 64}, {64, 48, 1600, 1200}} {
		plane := newPlane(c[0], c[1])
		b.Run(fmt.Sprintf("%dx%d/%dx%d", c[0], c[1], c[2], c[3]), func(b *testing.B) {
			for b.Loop() {
				plane.Resize(c[2], c[3], imaging.CatmullRom)
			}
		})
	}
}
