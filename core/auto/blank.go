package auto

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Blank says why a sample holds too little to be compared with others. LRR
// explains such a sample perfectly, so its score cannot tell.
type Blank string

// The kinds of blank sample. Only the first leaves nothing at all to go by.
const (
	Flat        Blank = "blank"
	NearlyBlank Blank = "nearly blank"
	Saturated   Blank = "saturated"
)

// Levels is what is usual among a set of samples. It is plain data, so that a
// saved model can judge new samples by it.
type Levels struct {
	// HasBrightness tells that the samples share a large constant part, as
	// pictures do. It says nothing of their subspaces and is best removed.
	HasBrightness bool `json:"has_brightness"`
	// Contrast is the median standard deviation within a sample.
	Contrast float64 `json:"contrast"`
	// Ceiling is the largest value.
	Ceiling float64 `json:"ceiling"`
	// Clipped is the median share of a sample's values that are near Ceiling.
	Clipped float64 `json:"clipped"`
	// ZeroIsUsual tells that an all-zero sample is an ordinary one, as among sparse counts.
	ZeroIsUsual bool `json:"zero_is_usual,omitempty"`
}

// MeasureLevels finds what is usual among the columns of x.
func MeasureLevels(x *mat.Dense) Levels {
	d, _ := x.Dims()
	levels := Levels{Ceiling: mat.Max(x)}
	var constantShares, contrasts, clipped []float64
	for _, s := range summarise(x, levels.Ceiling) {
		if length := math.Hypot(s.mean, s.contrast); length > 0 {
			constantShares = append(constantShares, (s.mean/length)*(s.mean/length))
		}
		if !s.isFlat() {
			contrasts, clipped = append(contrasts, s.contrast), append(clipped, s.clipped)
		}
	}
	// A direction chosen at random would hold 1/d of a sample's energy, and
	// very few features cannot spare one.
	levels.HasBrightness = linalg.Median(constantShares) > 3/float64(d) && d >= 8
	levels.Contrast, levels.Clipped = linalg.Median(contrasts), linalg.Median(clipped)
	return levels
}

// Blanks judges each column of x on its own; an ordinary one gets "". Without
// brightness only an all-zero sample is blank, since a short vector lies in a
// subspace as well as a long one.
func (l Levels) Blanks(x *mat.Dense) []Blank {
	const faint, mostly = 0.05, 0.9
	summaries := summarise(x, l.Ceiling)
	blanks := make([]Blank, len(summaries))
	for j, s := range summaries {
		switch {
		case s.isFlat() && (l.HasBrightness || s.mean == 0 && !l.ZeroIsUsual):
			blanks[j] = Flat
		case !l.HasBrightness:
		case s.contrast < faint*l.Contrast:
			blanks[j] = NearlyBlank
		case s.clipped >= mostly && l.Clipped < mostly/2:
			blanks[j] = Saturated
		}
	}
	return blanks
}

// summary holds the mean and standard deviation of one sample's values, and
// the share of them that are near the ceiling.
type summary struct{ mean, contrast, clipped float64 }

func (s summary) isFlat() bool { return s.contrast <= 1e-6*math.Abs(s.mean) }

func summarise(x *mat.Dense, ceiling float64) []summary {
	x, scale := inRange(x)
	d, n := x.Dims()
	share, near := 1/float64(d), 0.9*ceiling/scale // Resampling overshoots the true ceiling a little.
	means, summaries := make([]float64, n), make([]summary, n)
	for i := range d {
		floats.AddScaled(means, share, x.RawRowView(i))
	}
	for i := range d {
		for j, v := range x.RawRowView(i) {
			summaries[j].contrast += (v - means[j]) * (v - means[j])
			if v >= near && near > 0 {
				summaries[j].clipped += share
			}
		}
	}
	for j, s := range summaries {
		summaries[j] = summary{scale * means[j], scale * math.Sqrt(share*s.contrast), s.clipped}
	}
	return summaries
}
