package scripts_test

import (
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// tally holds the rates that some runs state, and those that they have.
type tally struct{ stated, flagged, runs float64 }

func (s *tally) add(run grouped) {
	stated, promised := run.Metric("false_alarms")
	if count, _ := run.Metric("outliers"); promised {
		s.stated, s.flagged, s.runs = s.stated+stated, s.flagged+count/float64(len(run.Table.Rows)), s.runs+1
	}
}

// check allows for the chance in some twenty draws.
func (s tally) check(t *testing.T, draws int, mostStated float64) {
	t.Helper()
	t.Logf("%.0f runs state %.1f%%, and flag %.1f%%", s.runs, 100*s.stated/s.runs, 100*s.flagged/s.runs)
	if s.runs < 0.9*float64(draws) || s.flagged > 1.3*s.stated || s.stated > mostStated*s.runs {
		t.Fail()
	}
}

func filled(rows, columns int, value func(i, j int) float64) *mat.Dense {
	x := mat.NewDense(rows, columns, nil)
	x.Apply(func(i, j int, _ float64) float64 { return value(i, j) }, x)
	return x
}

func TestGoodSamplesHoldTheStatedRate(t *testing.T) {
	const draws, fresh = 20, 100
	t.Parallel()
	gaussian := func(n int, random *rand.Rand) *mat.Dense { return linalg.Gaussian(30, n, random.Uint64()) }
	for name, test := range map[string]struct {
		known, copies int
		draw          func(n int, random *rand.Rand) *mat.Dense
		params        param.Values
	}{
		"gaussian": {59, 1, gaussian, param.Values{"false-alarms": "0.05"}},
		"pca":      {59, 1, gaussian, param.Values{"false-alarms": "0.05", "features": "pca:dims=20"}},
		"subspaces, each sample twice": {99, 2, func(n int, random *rand.Rand) *mat.Dense {
			data, _ := synth.Subspaces(synth.Settings{Features: 30, Subspaces: 3, Dimension: 4, PerSubspace: n/3 + 1, Noise: 0.2, Shuffle: true, Seed: random.Uint64()})
			return data.X
		}, param.Values{"false-alarms": "0.05"}},
		"sparse counts": {199, 1, func(n int, random *rand.Rand) *mat.Dense {
			return filled(8, n, func(i, _ int) float64 { return distuv.Poisson{Lambda: 0.06 * float64(i+1), Src: random}.Rand() })
		}, param.Values{"false-alarms": "0.05", "keep": "all"}},
		"heavy tails, at the default rate": {59, 1, func(n int, random *rand.Rand) *mat.Dense {
			x := gaussian(n, random)
			for j := range n {
				spread := 0.02 * math.Exp(0.7*random.ExpFloat64())
				for i := range 30 {
					x.Set(i, j, float64(i%5)+spread*x.At(i, j))
				}
			}
			return x
		}, param.Values{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var rates tally
			for draw := range draws {
				x := test.draw(test.known+fresh, work.Rand(0, name, draw))
				test.params["samples"] = "columns"
				test.params["good"] = saveNPY(t, linalg.SelectColumns(x, slices.Repeat(linalg.Span(0, test.known), test.copies)))
				rates.add(runGrouping(t, "outliers", saveNPY(t, linalg.SelectColumns(x, linalg.Span(test.known, test.known+fresh))), test.params))
			}
			rates.check(t, draws, 0.06)
		})
	}
}

func TestADriftedBatchGetsNoRate(t *testing.T) {
	t.Parallel()
	batch := func(n int, seed uint64, spread func(j int) float64) string {
		noise := linalg.Gaussian(30, n, seed)
		return saveNPY(t, filled(30, n, func(i, j int) float64 { return float64(i%5) + spread(j)*noise.At(i, j) }))
	}
	params := param.Values{"samples": "columns", "good": batch(120, 1, func(int) float64 { return 0.1 })}
	for drifted, spread := range map[bool]func(int) float64{
		true:  func(int) float64 { return 0.13 },
		false: func(j int) float64 { return 0.1 + float64(min(1, j%4)) }, // Three quarters are bad.
	} {
		run := runGrouping(t, "outliers", batch(100, 2, spread), params)
		_, promised := run.Metric("false_alarms")
		if _, said := run.Metric("drift"); said != drifted || promised == drifted {
			t.Errorf("drifted %v: %q", drifted, run.Summary)
		}
	}
}

func TestKnownSamplesHoldTheStatedRate(t *testing.T) {
	t.Parallel()
	const draws, names, each = 20, 12, 8
	var rates tally
	for draw := range uint64(draws) {
		centres, noise := linalg.Gaussian(20, names, draw), linalg.Gaussian(20, 2*names*each, 100+draw)
		x := filled(20, 2*names*each, func(i, j int) float64 { return centres.At(i, j%names) + 0.5*noise.At(i, j) })
		// Half of the names have one sample.
		known := slices.DeleteFunc(linalg.Span(0, names*each), func(j int) bool { return j >= names && j%2 == 0 })
		rates.add(runGrouping(t, "recognize", saveNPY(t, linalg.SelectColumns(x, linalg.Span(names*each, 2*names*each))), param.Values{
			"samples": "columns", "known": saveNPY(t, linalg.SelectColumns(x, known)), "false-alarms": "0.05",
			"known-labels": saveNPY(t, filled(len(known), 1, func(i, _ int) float64 { return float64(known[i] % names) })),
		}))
	}
	rates.check(t, draws, 0.05)
}

func TestABurstPromisesNoRate(t *testing.T) {
	t.Parallel()
	known, random := t.TempDir(), work.Rand(0, "burst", 0)
	for _, person := range []string{"person1", "person2", "person3", "person4"} {
		face, err := features.ReadImage("../testdata/faces/" + person + "/01.png")
		if err != nil {
			t.Fatal(err)
		}
		frames := drawn(t, 4, func(int) image.Image {
			return face.Warp(face.Width, face.Height, [6]float64{1, 0, 0.4 * random.NormFloat64(), 0, 1, 0.4 * random.NormFloat64()}).Std()
		})
		if err := os.Rename(frames, filepath.Join(known, person)); err != nil {
			t.Fatal(err)
		}
	}
	run := runGrouping(t, "recognize", "../testdata/faces/person[1-4]/1*", param.Values{"known": known})
	if _, promised := run.Metric("false_alarms"); promised {
		t.Errorf("the summary is %q", run.Summary)
	}
	run.within("outliers", 0, 20)
}
