package defects

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const side = 48

// squares draws bright squares of 8 pixels on a noisy ground.
func squares(random *rand.Rand, corners ...image.Point) *features.Image {
	img := features.NewImage(side, side, 1)
	for i := range img.Planes[0] {
		img.Planes[0][i] = float32(0.2 + 0.02*random.NormFloat64())
		for _, corner := range corners {
			if image.Pt(i%side, i/side).Sub(corner).In(image.Rect(0, 0, 8, 8)) {
				img.Planes[0][i] += 0.6
			}
		}
	}
	return features.ImageFromStd(img.Std())
}

func anywhere(random *rand.Rand) *features.Image {
	return squares(random, image.Pt(4+4*random.IntN(9), 4+4*random.IntN(9)))
}

func learn(t *testing.T, n int, good bool, draw func(i int) *features.Image) *Learned {
	t.Helper()
	folder := t.TempDir()
	for i := range n {
		file, err := os.Create(filepath.Join(folder, fmt.Sprint(i, ".png")))
		if err == nil {
			err = png.Encode(file, draw(i).Std())
			file.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	learned, err := Learn(t.Context(), features.Builtins(), set, Options{Chain: features.Chain{Text: "derivatives:relative=true"}, Patches: 144, Good: good})
	if err != nil {
		t.Fatal(err)
	}
	return learned
}

func (l *Learned) flags(t *testing.T, rate float64, img *features.Image) bool {
	t.Helper()
	_, score, err := l.Detector.Map(t.Context(), features.Builtins(), l.Chain, &features.Entry{Path: "new.png"}, img)
	if err != nil {
		t.Fatal(err)
	}
	cut, _ := threshold.Calibrate(l.Scores).Cut(rate)
	return score > cut
}

func TestOneSubspaceGivesMahalanobisDistances(t *testing.T) {
	const n, dimensions = 400, 5
	x := linalg.Product(linalg.Gaussian(n, dimensions, 1), linalg.Gaussian(dimensions, dimensions, 2))
	patches, cells := kernel.Clone[float32](linalg.View(x)), image.Pt(20, 20)
	m, err := newPartition([]matrix{patches}, []bool{true}, cells, 0, 1, 1, work.Rand(0, "test", 0)).fit(t.Context(), []bool{true}, 0)
	if err != nil {
		t.Fatal(err)
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, x, nil)
	covariance.ScaleSym((n-1.0)/n, &covariance)
	mean, ridge := mat.NewVecDense(dimensions, nil), settings.ridge*covariance.Trace()/dimensions
	for j := range dimensions {
		mean.SetVec(j, stat.Mean(mat.Col(nil, j, x), nil))
		covariance.SetSym(j, j, covariance.At(j, j)+ridge)
	}
	var factor mat.Cholesky
	factor.Factorize(&covariance)
	for i, got := range m.distances(patches, cells) {
		if want := math.Pow(stat.Mahalanobis(x.RowView(i), mean, &factor), 2); math.Abs(float64(got)/want-1) > 0.01 {
			t.Fatalf("patch %d is at %v, want %v", i, got, want)
		}
	}
}

func TestCopiesDoNotLowerTheThreshold(t *testing.T) {
	picture := func(i int) *features.Image { return anywhere(work.Rand(0, "test", i)) }
	learned, flagged := learn(t, 60, true, func(i int) *features.Image { return picture(i / 5) }), 0
	for i := range 40 {
		if learned.flags(t, 0.05, picture(100+i)) {
			flagged++
		}
	}
	// Twelve distinct pictures hold a rate of 1/13.
	if flagged > 10 {
		t.Errorf("%d of 40 new good pictures are flagged", flagged)
	}
}

func TestPositionCountsOnlyWherePicturesAreInLine(t *testing.T) {
	random := work.Rand(0, "test", 0)
	fixed := learn(t, 40, true, func(int) *features.Image { return squares(random, image.Pt(8, 8)) })
	loose := learn(t, 40, true, func(int) *features.Image { return anywhere(random) })
	if fixed.Detector.Position < 0.8 || loose.Detector.Position > 0.1 {
		t.Errorf("position explains %v and %v", fixed.Detector.Position, loose.Detector.Position)
	}
	moved := squares(random, image.Pt(28, 24))
	if !fixed.flags(t, 0.01, moved) || !fixed.flags(t, 0.01, squares(random)) || loose.flags(t, 0.01, moved) {
		t.Error("a moved or missing square is a defect only where the squares keep their place")
	}
}

func TestFalseAlarmsKeepToTheirRate(t *testing.T) {
	for _, test := range []struct {
		good, trials int
		rate         float64
	}{{5, 10, 1.0 / 6}, {19, 3, 0.1}, {settings.mostPictures + 49, 1, 0.1}} {
		for _, fixed := range []bool{true, false} {
			random, alarms, each := work.Rand(0, "test", test.good), 0.0, 150/test.trials
			draw := func(int) *features.Image {
				if fixed {
					return squares(random, image.Pt(8, 8))
				}
				return anywhere(random)
			}
			for range test.trials {
				learned := learn(t, test.good, true, draw)
				if len(learned.Scores) != test.good {
					t.Fatalf("%d of %d good pictures have a score", len(learned.Scores), test.good)
				}
				for i := range each {
					if learned.flags(t, test.rate, draw(i)) {
						alarms += 1.0 / 150
					}
				}
			}
			t.Logf("%d good pictures, fixed %v: %.3f are flagged, for %.3f", test.good, fixed, alarms, test.rate)
			// The rate of 150 pictures has a deviation of up to 0.04.
			if alarms > test.rate+0.08 {
				t.Error("that is too many")
			}
		}
	}
}

func TestARecurringDefectDoesNotExplainItself(t *testing.T) {
	random := work.Rand(0, "test", 0)
	learned := learn(t, 40, false, func(i int) *features.Image {
		if i < 8 {
			return squares(random, image.Pt(8, 8), image.Pt(30, 30))
		}
		return squares(random, image.Pt(8, 8))
	})
	cut := threshold.Auto(learned.Scores)
	for i, score := range learned.Scores {
		if bad := i < 8; bad != (score > cut) {
			t.Errorf("picture %d scores %v, and the cut is %v", i, score, cut)
		}
	}
}

func TestIdenticalGoodPicturesFlagOnlyAnother(t *testing.T) {
	random := work.Rand(0, "test", 0)
	for _, img := range []*features.Image{anywhere(random), features.NewImage(side, side, 1)} {
		learned := learn(t, 5, true, func(int) *features.Image { return img })
		if learned.flags(t, 0.01, img) || !learned.flags(t, 0.01, squares(random, image.Pt(0, 0))) {
			t.Errorf("the scores are %v", learned.Scores)
		}
	}
}

// tray draws squares at some of six places, all moved alike by up to reach pixels.
func tray(random *rand.Rand, reach int, places ...int) *features.Image {
	corners, shift := make([]image.Point, len(places)), image.Pt(random.IntN(2*reach+1)-reach, random.IntN(2*reach+1)-reach)
	for i, place := range places {
		corners[i] = image.Pt(8+place%3*12, 8+place/3*12).Add(shift)
	}
	return squares(random, corners...)
}

func TestMissingExtraAndMisplacedPartsAreFlagged(t *testing.T) {
	for _, reach := range []int{0, 6} {
		random := work.Rand(0, "test", reach)
		learned := learn(t, 30, true, func(int) *features.Image { return tray(random, reach, 0, 1, 3, 4) })
		if inLine := learned.Detector.Position > 0.8; inLine != (reach == 0) {
			t.Errorf("with a reach of %d, position explains %v", reach, learned.Detector.Position)
		}
		for _, places := range [][]int{{}, {0, 1, 3}, {0, 1, 3, 4, 5}, {0, 1, 3, 8}} {
			if !learned.flags(t, 0.01, tray(random, reach, places...)) {
				t.Errorf("with a reach of %d, parts at %v pass", reach, places)
			}
		}
		if learned.flags(t, 0.01, tray(random, reach, 0, 1, 3, 4)) {
			t.Errorf("with a reach of %d, a good tray is flagged", reach)
		}
	}
}

func TestPartsThatLieFreeMayTurnButNotBeMissing(t *testing.T) {
	random := work.Rand(0, "test", 0)
	bar := func(degrees float64) *features.Image {
		img, turn := squares(random), cmplx.Rect(1, degrees*math.Pi/180)
		for i := range img.Planes[0] {
			at := turn * complex(float64(i%side)-23.5, float64(i/side)-23.5)
			img.Planes[0][i] += float32(0.6 * min(max(min(16-math.Abs(real(at)), 4-math.Abs(imag(at)))/2, 0), 1))
		}
		return img
	}
	// These lie nearly alike by chance.
	learned, alarms := learn(t, 5, true, func(i int) *features.Image { return bar(10 * float64(i)) }), 0
	for i := range 10 {
		if learned.flags(t, 0.01, bar(70+9*float64(i))) {
			alarms++
		}
	}
	if empty := learned.flags(t, 0.01, squares(random)); alarms > 3 || !empty {
		t.Errorf("%d of 10 turned parts are flagged, and an empty scene: %v", alarms, empty)
	}
}

func TestAPlaceThatAlwaysDiffersNeedsNoMask(t *testing.T) {
	random := work.Rand(0, "test", 0)
	draw := func(stain float32) *features.Image {
		img := tray(random, 0, 0, 1, 3, 4)
		for range 4 {
			img.Planes[0][(38+random.IntN(8))*side+30+random.IntN(16)] = 1
		}
		for i := range 9 {
			img.Planes[0][(10+i/3)*side+10+i%3] -= stain
		}
		return img
	}
	learned, alarms, caught := learn(t, 30, true, func(int) *features.Image { return draw(0) }), 0, 0
	for range 20 {
		alarms += count([]bool{learned.flags(t, 0.01, draw(0))})
		caught += count([]bool{learned.flags(t, 0.01, draw(0.3))})
	}
	if alarms > 2 || caught < 18 {
		t.Errorf("of 20 each, %d good and %d stained parts are flagged", alarms, caught)
	}
}

func TestWhatOneGoodPictureShowsIsGood(t *testing.T) {
	random := work.Rand(0, "test", 0)
	draw := func(sticker bool) *features.Image {
		img := tray(random, 0, 0, 1, 3, 4)
		for i := 0; sticker && i < 25; i++ {
			img.Planes[0][(36+i/5)*side+36+i%5] = float32(i % 2)
		}
		return img
	}
	learned := learn(t, 31, true, func(i int) *features.Image { return draw(i == 0) })
	_, score, err := learned.Detector.Map(t.Context(), features.Builtins(), learned.Chain, &features.Entry{Path: "new.png"}, draw(true))
	if err != nil || score > 3 || learned.Scores[0] < 10 {
		t.Errorf("a sticker scores %v, and %v if no good picture has one (%v)", score, learned.Scores[0], err)
	}
}

func TestADamagedDetectorDoesNotFit(t *testing.T) {
	random := work.Rand(0, "test", 0)
	text, _ := json.Marshal(learn(t, 5, true, func(int) *features.Image { return anywhere(random) }).Detector)
	var d Detector
	if err := json.Unmarshal(text, &d); err != nil || !d.Fits(61) || d.Fits(60) {
		t.Fatalf("the whole detector does not fit its length alone: %v", err)
	}
	if d.Mixture.Subspaces = slices.Delete(d.Mixture.Subspaces, 0, 1); d.Fits(61) {
		t.Error("a subspace is missing")
	}
	if json.Unmarshal([]byte(`{"columns": 2, "values": "AAAAAA=="}`), new(array)) == nil {
		t.Error("one value is no row of two")
	}
}
