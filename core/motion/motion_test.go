package motion

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func clipOf(t testing.TB, tracks *mat.Dense) *Clip {
	t.Helper()
	clip, err := NewClip(tracks)
	if err != nil {
		t.Fatal(err)
	}
	return clip
}

// Each track is really left out here, and gonum supplies the density.
func TestSurpriseIsTheHeldOutStudentDensity(t *testing.T) {
	tracks, groups := Simulate(Scene{Points: []int{14, 5}, Frames: 5, Noise: 0.5})
	clip := clipOf(t, tracks)
	d, n := clip.scored.steps.Dims()
	want := -float64(d) / 2 * math.Log(math.Pi) // the constant that Surprise omits
	for j := range n {
		others := columns(clip.scored.steps, slices.DeleteFunc(linalg.Span(0, n), func(i int) bool { return i == j || groups[i] != groups[j] }))
		_, count := others.Dims()
		m, mean := float64(count), make([]float64, d)
		var scale mat.SymDense
		stat.CovarianceMatrix(&scale, others.T(), nil)
		scale.ScaleSym(m-1, &scale)
		for i := range d {
			mean[i] = stat.Mean(others.RawRowView(i), nil)
			scale.SetSym(i, i, scale.At(i, i)+clip.scored.ridge(2))
		}
		scale.ScaleSym(1/m, &scale)
		density, _ := distmv.NewStudentsT(mean, &scale, m+1, nil)
		want -= (density.LogProb(mat.Col(nil, j, clip.scored.steps)) + math.Log(m/float64(n-1))) / float64(n)
	}
	if got, err := clip.Surprise(groups); err != nil || !(math.Abs(got-want) < 1e-6) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestTheTrueGroupsSurpriseLeast(t *testing.T) {
	for seed := range uint64(10) {
		tracks, truth := Simulate(Scene{Points: []int{40, 25, 20}, Frames: 12, Noise: 0.1 * float64(seed), Seed: seed})
		clip := clipOf(t, tracks)
		if clip.Erratic != nil {
			t.Fatalf("seed %d: sound tracks %v are erratic", seed, clip.Erratic)
		}
		wrong := slices.Clone(truth)
		wrong[seed] = wrong[seed]%3 + 1
		right, _ := clip.Surprise(truth)
		if worse, _ := clip.Surprise(wrong); !(right < worse) {
			t.Errorf("seed %d: the truth has %v and a wrong track %v", seed, right, worse)
		}
	}
}

func TestJitterDoesNotDecideLongVideos(t *testing.T) {
	tracks, truth := Simulate(Scene{Points: []int{150, 100, 50}, Frames: 500, Noise: 0.3})
	clip := clipOf(t, tracks)
	right, _ := clip.Surprise(truth)
	for j := range 30 {
		wrong := slices.Clone(truth)
		wrong[j] = wrong[j]%3 + 1
		if worse, _ := clip.Surprise(wrong); !(right < worse) {
			t.Errorf("the truth has %v and a wrong track %d has %v", right, j, worse)
		}
	}
}

func TestTracksThatJumpAreErratic(t *testing.T) {
	tracks, _ := Simulate(Scene{Points: []int{80, 40, 12}, Frames: 20, Noise: 0.3})
	want := []int{3, 4, 50, 51, 99}
	for i, j := range want {
		for f := 3 + 3*i; f < 20; f++ {
			tracks.Set(2*f, j, tracks.At(2*f, j)+float64(10+10*i))
		}
	}
	if got := clipOf(t, tracks).Erratic; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExtendGroupsTracksWithGaps(t *testing.T) {
	tracks, want := Simulate(Scene{Points: []int{40, 30, 30}, Frames: 20, Noise: 0.3})
	for j := range 40 {
		for f := range 20 {
			if lost := []bool{f < 9, f > 9, f%3 > 0, f > 1}[j%4]; lost {
				tracks.Set(2*f, j, math.NaN())
			}
		}
		if j%4 == 3 {
			want[j] = 0
		}
	}
	if got, err := clipOf(t, tracks).Extend(t.Context(), want[40:]); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestClipDropsFramesThatFewTracksReach(t *testing.T) {
	tracks, _ := Simulate(Scene{Points: []int{20}, Frames: 10})
	for j := range 16 {
		tracks.Set(j%2*19, j, math.NaN())
	}
	if clip := clipOf(t, tracks); clip.From != 1 || clip.To != 9 || len(clip.Complete) != 20 {
		t.Errorf("frames %d to %d with tracks %v", clip.From, clip.To, clip.Complete)
	}
}

func TestUnusableTracksAreRefused(t *testing.T) {
	for want, tracks := range map[string]*mat.Dense{
		"not 7 rows":     mat.NewDense(7, 9, nil),
		"in 2 frames":    mat.NewDense(4, 9, nil),
		"same one point": mat.NewDense(6, 9, slices.Repeat([]float64{0.1}, 54)),
		"longer tracks":  mat.NewDense(6, 9, slices.Repeat([]float64{math.NaN()}, 54)),
	} {
		if _, err := NewClip(tracks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
