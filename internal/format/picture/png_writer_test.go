package picture

import (
	"bytes"
	"image/png"
	"math/rand/v2"
	"testing"
)

func TestWrittenPNGIsReadByTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ channels, bits, side, levels int }{{1, 8, 1, 256}, {1, 8, 40, 2}, {3, 8, 33, 256}, {1, 16, 9, 65536}, {3, 16, 450, 65536}} {
		planes := make([]Plane, c.channels)
		for k := range planes {
			planes[k] = newPlane(c.side+1, c.side)
			for i := range planes[k].Pix {
				planes[k].Pix[i] = float32(random.IntN(c.levels)) / float32(c.levels-1)
			}
		}
		var file bytes.Buffer
		if err := WritePNG(&file, planes, c.bits, 0, 1); err != nil {
			t.Fatal(err)
		}
		read, err := png.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		for i := range planes[0].Pix {
			red, green, blue, _ := read.At(i%(c.side+1), i/(c.side+1)).RGBA()
			for k, got := range []uint32{red, green, blue} {
				if want := planes[k%c.channels].Pix[i]; float32(got)/0xffff != want {
					t.Fatalf("%v: pixel %d is %d of 65535, want %v", c, i, got, want)
				}
			}
		}
	}
}
