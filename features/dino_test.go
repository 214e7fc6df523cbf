package features_test

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/vit"
	"github.com/lrrlab/lrrlab/internal/system/weights"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
)

func dinoChain(folder, options string) string {
	return param.Choice{Name: "dino", Options: param.Values{"model": folder}}.String() + options
}

// waves is a picture with values from black to white.
func waves(width, height, channels int, black, white float32) *features.Image {
	return imageOf(width, height, channels, func(i, c int) float32 {
		return black + (white-black)*float32(1+math.Sin(float64(i%width+(c+1)*(i/width))/9))/2
	})
}

func near(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s: got %.4f, want %.4f", what, got, want)
	}
}

func TestDinoGivesTheNetworksTokens(t *testing.T) {
	folder, img := testenv.TinyDino(t), waves(35, 21, 3, 0, 1)
	network, err := vit.Load(t.Context(), folder, false)
	if err != nil {
		t.Fatal(err)
	}
	widened := func(tokens []float32, err error) (wide []float64) {
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range tokens {
			wide = append(wide, float64(v))
		}
		return wide
	}
	picture := vit.Picture{Across: 5, Down: 3, Planes: img.Planes}
	// Sizes are rounded to whole patches.
	near(t, "class", columnOf(t, dinoChain(folder, ",width=37,height=20"), img), widened(network.Class(t.Context(), picture, 3)), 0)

	grid := gridOf(t, dinoChain(folder, ",layer=2"), image.Pt(5, 3), img).X
	if !mat.Equal(grid.T(), mat.NewDense(15, 24, widened(network.Patches(t.Context(), picture, 2)))) {
		t.Error("the grid is not the patch tokens")
	}
	var mean mat.VecDense
	mean.MulVec(grid, mat.NewVecDense(15, slices.Repeat([]float64{1.0 / 15}, 15)))
	near(t, "mean", columnOf(t, dinoChain(folder, ",layer=2,width=35,height=21,pool=mean"), img), mean.RawVector().Data, 1e-5)
}

func TestDinoPadsAPictureOfAnotherShape(t *testing.T) {
	chain, wide := dinoChain(testenv.TinyDino(t), ",size=42"), waves(42, 14, 1, 0, 1)
	square := features.NewImage(42, 42, 1)
	copy(square.Planes[0][14*42:], wide.Planes[0])
	near(t, "padded", columnOf(t, chain, wide), columnOf(t, chain, square), 1e-6)
}

func TestDinoTakesAnyPixelType(t *testing.T) {
	chain, gray := dinoChain(testenv.TinyDino(t), ",size=42"), waves(60, 50, 1, 0, 1)
	want := columnOf(t, chain, gray.RGB())
	for name, img := range map[string]*features.Image{
		"grey": gray, "12 bits of 16": waves(60, 50, 1, 0, 4095.0/65535), "floats": waves(60, 50, 1, -1000, 3000),
	} {
		near(t, name, columnOf(t, chain, img), want, 0.02)
	}
}

func TestDinoChainsKeepTheirWeights(t *testing.T) {
	img, folder := waves(20, 20, 1, 0, 1), filepath.Join(t.TempDir(), "v2, (tuned) + more")
	if err := os.Rename(testenv.TinyDino(t), folder); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(folder))
	first, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: dinoChain(filepath.Base(folder), ",size=14")}, img)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	near(t, "from another folder", columnOf(t, first.Chain.Text, img), first.X.RawMatrix().Data, 0)

	if err := os.WriteFile(filepath.Join(folder, "preprocessor_config.json"), []byte(`{"do_normalize": false}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := features.Builtins().ExtractImages(t.Context(), first.Chain, img); err == nil || !strings.Contains(err.Error(), "need the weights") {
		t.Errorf("other weights give %v", err)
	}
}

func TestDinoChainsKeepTheirPrecision(t *testing.T) {
	folder, img := testenv.TinyDino(t), waves(28, 28, 3, 0, 1)
	network, err := vit.Load(t.Context(), folder, true)
	if err != nil {
		t.Fatal(err)
	}
	first, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: dinoChain(folder, ",size=28")}, img)
	if err != nil || !strings.Contains(first.Chain.Text, "exact=false,") {
		t.Fatalf("got %v, %v", first, err)
	}
	tokens, _ := network.Class(t.Context(), vit.Picture{Across: 4, Down: 4, Planes: img.Planes}, 3)
	// The first release recorded the weights, and had no such option.
	for _, chain := range []string{dinoChain(folder, ",size=28,exact=true"), strings.Replace(first.Chain.Text, "exact=false,", "", 1)} {
		if !slices.EqualFunc(columnOf(t, chain, img), tokens, func(got float64, want float32) bool { return got == float64(want) }) {
			t.Errorf("%s does not give the tokens of float32", chain)
		}
	}
}

func TestDinoExplainsWhatIsWrong(t *testing.T) {
	folder := testenv.TinyDino(t)
	refuses := func(chain, want string) {
		t.Helper()
		_, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: chain}, features.NewImage(9, 9, 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", chain, err, want)
		}
	}
	refuses("dino", `run "lrrlab fetch dino" once`)
	refuses(dinoChain(t.TempDir(), ""), "as a DINOv2 checkpoint: config.json")
	refuses(dinoChain(folder, ",layer=4"), "at most 3")
	refuses(dinoChain(folder, ",size=8000"), "too many")
	refuses(dinoChain(folder, ",min=2"), "max must be above min")
	if _, err := features.Builtins().ResolveGrid(t.Context(), features.Chain{Text: dinoChain(folder, ",size=448")}); err == nil {
		t.Error("a grid took a size")
	}
	fetched, err := weights.Dino.Folder()
	if err != nil || os.Rename(folder, fetched) != nil {
		t.Fatal("cannot replace the fetched network")
	}
	refuses("dino", "has been changed")
}

func TestCacheNeverChangesFeatures(t *testing.T) {
	a, b := waves(28, 28, 3, 0, 1), waves(28, 28, 3, 0, 1)
	b.Planes[2][700] += 0.01
	extractAll := func(folder string) (all []float64) {
		for _, options := range []string{",size=28", ",size=28,layer=1", ",size=28,pool=mean", ",size=28,max=2", ",width=14,height=56"} {
			all = slices.Concat(all, columnOf(t, dinoChain(folder, options), a), columnOf(t, dinoChain(folder, options), b))
		}
		return append(all, gridOf(t, dinoChain(folder, ""), image.Pt(4, 4), a).X.RawMatrix().Data...)
	}
	folder := testenv.TinyDino(t)
	first, second := extractAll(folder), extractAll(folder)
	entries, _ := filepath.Glob(filepath.Join(os.Getenv("LRRLAB_CACHE"), "features", "*", "*"))
	t.Setenv("LRRLAB_CACHE_SIZE", "0")
	if want := extractAll(testenv.TinyDino(t)); !slices.Equal(first, want) || !slices.Equal(second, want) || len(entries) != 11 {
		t.Errorf("the cache changed the features, or holds %d entries for 11", len(entries))
	}
}

func TestFetchedNetworkIsTheDefault(t *testing.T) {
	published := testenv.Dino(t)
	folder, err := weights.Dino.Folder()
	if err != nil || os.Symlink(published, folder) != nil {
		t.Skip("cannot link to the weights")
	}
	var images []*features.Image
	for _, name := range []string{"coffee", "rocket"} {
		img, err := features.ReadImage("../testdata/scenes/" + name + ".jpg")
		if err != nil {
			t.Fatal(err)
		}
		images = append(images, img)
	}
	images = append(images, images[0].Crop(images[0].Bounds().Inset(20)).Gray())
	got, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: "dino | unit"}, images...)
	if err != nil {
		t.Fatal(err)
	}
	if other, same := mat.Dot(got.X.ColView(0), got.X.ColView(1)), mat.Dot(got.X.ColView(0), got.X.ColView(2)); other > 0.3 || same < 0.7 {
		t.Errorf("a cup has a cosine of %.2f with a rocket, and %.2f with a grey crop of itself", other, same)
	}
}
