package face

import (
	"cmp"
	"encoding/json"
	"image"
	"image/png"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestConvolutionMatchesItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(n int) (values []float32) {
		for range n {
			values = append(values, random.Float32()-0.5)
		}
		return values
	}
	for range 50 {
		f := filters{count: 1 + random.IntN(20), side: 1 + random.IntN(5), stride: 1 + random.IntN(2)}
		in := tensor{width: f.side + random.IntN(40), height: f.side + random.IntN(40), channels: 1 + random.IntN(5)}
		f.padding, f.biases, f.weights = random.IntN(1+f.side/2), noise(f.count), noise(f.count*in.channels*f.side*f.side)
		in.values = noise(in.width * in.height * in.channels)
		var out tensor
		f.packed().apply(&out, &in, false)
		for i, got := range out.values {
			filter, x, y := i%f.count, i/f.count%out.width, i/f.count/out.width
			want, size := f.biases[filter], len(f.weights)/f.count
			for j, weight := range f.weights[filter*size:][:size] {
				if p := image.Pt(x*f.stride-f.padding+j%f.side, y*f.stride-f.padding+j/f.side%f.side); p.In(image.Rect(0, 0, in.width, in.height)) {
					want += weight * in.pixel(p.X, p.Y)[j/f.side/f.side]
				}
			}
			if math.Abs(float64(got-want)) > 1e-5 {
				t.Fatalf("side %d, stride %d, padding %d: value %d is %v, want %v", f.side, f.stride, f.padding, i, got, want)
			}
		}
	}
}

func TestModelsMatchDlib(t *testing.T) {
	testenv.Faces(t)
	read := func(path string) []byte {
		contents, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return contents
	}
	model := func(name string) []byte { return read(filepath.Join(os.Getenv("LRRLAB_FACES"), name)) }
	var want struct {
		Embedding []float32
		Landmarks [][2]float64
		Window    Response
	}
	file, _ := os.Open("testdata/astronaut.png")
	defer file.Close()
	img, err := png.Decode(file)
	if err := cmp.Or(err, json.Unmarshal(read("testdata/dlib.json"), &want)); err != nil {
		t.Fatal(err)
	}
	var chip, tall [][]float32
	for c, mean := range []float32{123, 117, 104} {
		chip, tall = append(chip, make([]float32, ChipSide*ChipSide)), append(tall, slices.Repeat([]float32{mean / 255}, 300*440))
		for i := range chip[c] {
			chip[c][i] = float32(img.(*image.RGBA).Pix[4*i+c]) / 255
		}
		for i := range 100 * 100 {
			tall[c][(190+i/100)*300+90+i%100] = chip[c][i/100*3/2*ChipSide+i%100*3/2]
		}
	}

	got := ReadDescriber(model("dlib_face_recognition_resnet_model_v1.dat")).Describe(chip)
	if !slices.EqualFunc(got, want.Embedding, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
		t.Errorf("the embedding is %v", got)
	}
	// dlib rounds its landmarks to whole pixels.
	for i, z := range ReadLandmarker(model("shape_predictor_5_face_landmarks.dat")).Locate(chip, ChipSide, image.Rect(25, 25, 125, 125)) {
		if cmplx.Abs(complex128(z)-complex(want.Landmarks[i][0], want.Landmarks[i][1])) > 0.71 {
			t.Errorf("landmark %d is at %v, want %v", i, z, want.Landmarks[i])
		}
	}
	// The face straddles two bands.
	responses, err := ReadDetector(model("mmod_human_face_detector.dat")).Detect(t.Context(), tall, 300)
	if err != nil || responses == nil {
		t.Fatalf("found no face: %v", err)
	}
	best := slices.MaxFunc(responses, func(a, b Response) int { return cmp.Compare(a.Score, b.Score) })
	if best.X != want.Window.X || best.Y != want.Window.Y || math.Abs(float64(best.Score-want.Window.Score)) > 1e-3 {
		t.Errorf("the best window is %+v, want %+v", best, want.Window)
	}
}
