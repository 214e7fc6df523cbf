package segment

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/features"
)

// coefficients are the profiles that the recipe takes.
func coefficients(t *testing.T, matrices ...*mat.Dense) *mat.Dense {
	t.Helper()
	scale := 1 / math.Sqrt(float64(matrices[0].RawMatrix().Cols))
	var views []lrr.View
	for _, x := range matrices {
		views = append(views, lrr.View{X: x, Lambda: 3 * scale})
	}
	fit, err := lrr.SolveMultiTask(t.Context(), views, lrr.MultiTaskSettings{Alpha: scale})
	if err != nil {
		t.Fatal(err)
	}
	var both mat.Dense
	both.Add(fit.Coefficients, fit.Coefficients.T())
	return &both
}

func cutPicture(t *testing.T, img *features.Image, k int) *Regions {
	t.Helper()
	s := New(img)
	weights, err := s.Graph(coefficients(t, s.Colors(), s.Textures()))
	if err != nil {
		t.Fatal(err)
	}
	regions, err := s.Cut(weights, k)
	if err != nil {
		t.Fatal(err)
	}
	return regions
}

func TestADiscIsCutFromItsGround(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		width, k int
		value    func(x, y int, inside float64) float64
	}{
		"small":    {24, 0, func(_, _ int, inside float64) float64 { return inside }},
		"large":    {900, 0, func(_, _ int, inside float64) float64 { return 1 - inside }},
		"negative": {120, 0, func(_, _ int, inside float64) float64 { return (inside - 3) * 1e-20 }},
		"dim, with a hot pixel": {160, 0, func(x, y int, inside float64) float64 {
			if x == 5 && y == 5 {
				return 1
			}
			return 0.01 + 0.005*inside + 0.0003*random.NormFloat64()
		}},
		"rough on smooth": {200, 2, func(_, _ int, inside float64) float64 { return 1 + (0.002+0.02*inside)*random.NormFloat64() }},
		"faint":           {200, 2, func(_, _ int, inside float64) float64 { return 1 + 0.01*inside }},
	} {
		t.Run(name, func(t *testing.T) {
			img := features.NewImage(c.width, c.width*3/4, 1)
			truth, found := make([]int, len(img.Planes[0])), make([]int, len(img.Planes[0]))
			for i := range truth {
				x, y := i%c.width, i/c.width
				if math.Hypot(float64(x-c.width*2/5), float64(y-c.width/3)) < float64(c.width)/4 {
					truth[i] = 1
				}
				img.Planes[0][i] = float32(c.value(x, y, float64(truth[i])))
			}
			regions := cutPicture(t, img, c.k)
			for i := range found {
				found[i] = int(regions.Pix[i])
			}
			if accuracy, _ := metrics.Accuracy(truth, found); regions.Count != 2 || accuracy < 0.95 {
				t.Errorf("%d regions, with %.3f of the pixels right", regions.Count, accuracy)
			}
		})
	}
}

func TestAViewThatSeesNoDifferenceKeepsDotsOfAnotherColour(t *testing.T) {
	img := features.NewImage(400, 300, 1)
	for i := range img.Planes[0] {
		if math.Hypot(float64(i%100-50), float64(i/400%100-50)) < 30 {
			img.Planes[0][i] = 1
		}
	}
	s := New(img)
	alike := mat.NewDense(1, s.Len(), slices.Repeat([]float64{1}, s.Len()))
	weights, err := s.Graph(coefficients(t, s.Colors(), s.Textures(), alike))
	if err != nil {
		t.Fatal(err)
	}
	if regions, err := s.Cut(weights, 0); err != nil || regions.Count != 13 {
		t.Errorf("12 dots and their ground make %d regions: %v", regions.Count, err)
	}
}

func TestAThinStripIsCutAtItsBorders(t *testing.T) {
	for _, size := range []image.Point{{3000, 1}, {3000, 2}, {2, 3000}, {30_000, 2}} {
		img := features.NewImage(size.X, size.Y, 1)
		for i := range img.Planes[0] {
			img.Planes[0][i] = float32(3 * max(i%size.X, i/size.X) / max(size.X, size.Y))
		}
		if regions := cutPicture(t, img, 0); regions.Count != 3 {
			t.Errorf("three greys of %v make %d regions", size, regions.Count)
		}
	}
}

func noise(width, height int, deviation float64) *features.Image {
	random, img := rand.New(rand.NewPCG(3, 4)), features.NewImage(width, height, 3)
	for _, pix := range img.Planes {
		for i := range pix {
			pix[i] = float32(0.5 + deviation*random.NormFloat64())
		}
	}
	return img
}

func TestFlatPicturesAndNoiseAreOneRegion(t *testing.T) {
	for i, img := range []*features.Image{features.NewImage(2, 1, 1), noise(50_000, 1, 0), noise(300, 200, 0), noise(300, 200, 0.01), noise(300, 200, 0.2)} {
		if regions := cutPicture(t, img, 0); regions.Count != 1 || regions.Rect != img.Bounds() {
			t.Errorf("picture %d has %d regions over %v", i, regions.Count, regions.Rect)
		}
	}
}

// pieces counts the connected parts of equal value.
func pieces(regions *image.Gray) (count int) {
	left := &image.Gray{Pix: slices.Clone(regions.Pix), Stride: regions.Stride, Rect: regions.Rect}
	var erase func(x, y int, value uint8)
	erase = func(x, y int, value uint8) {
		if left.GrayAt(x, y).Y == value {
			left.Pix[left.PixOffset(x, y)] = 0
			erase(x-1, y, value)
			erase(x+1, y, value)
			erase(x, y-1, value)
			erase(x, y+1, value)
		}
	}
	for i := range left.Pix {
		if value := left.Pix[i]; value > 0 {
			erase(i%left.Stride, i/left.Stride, value)
			count++
		}
	}
	return count
}

func TestKGivesThatManyConnectedRegions(t *testing.T) {
	for _, k := range []int{1, 7, 100} {
		regions := cutPicture(t, noise(61, 47, 0.1), k)
		if regions.Count != k || pieces(regions.Gray) != k || slices.Min(regions.Pix) != 1 || int(slices.Max(regions.Pix)) != k {
			t.Errorf("k = %d gives %d regions in %d pieces", k, regions.Count, pieces(regions.Gray))
		}
	}
	if regions := cutPicture(t, noise(3, 2, 0.1), 9); regions.Count != 6 {
		t.Errorf("6 pixels make %d regions", regions.Count)
	}
}

func TestMatricesOfTheWrongKindAreRefused(t *testing.T) {
	s := New(noise(2, 1, 0.1))
	_, pool := s.Pool(mat.NewDense(1, 5, nil), 2)
	_, graph := s.Graph(mat.NewDense(2, 3, nil))
	_, shape := s.Cut(mat.NewDense(2, 3, nil), 0)
	_, sign := s.Cut(mat.NewDense(2, 2, []float64{0, -1, -1, 0}), 0)
	if errs := []error{pool, graph, shape, sign}; slices.Contains(errs, nil) {
		t.Errorf("errors: %v", errs)
	}
}
