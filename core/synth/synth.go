// Package synth draws seeded unions of subspaces, with outliers, noise and
// corrupt features, whose true structure is known.
package synth

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Settings describe a data set. The first four are required. Magnitude and
// Noise are in units of the mean absolute entry of the clean samples.
type Settings struct {
	// Features is the dimension of the ambient space.
	Features int
	// There are Subspaces subspaces of the given Dimension, each with
	// PerSubspace samples whose coefficients are uniform on [−1, 1].
	Subspaces, Dimension, PerSubspace int
	// Rotated makes each basis a fixed random rotation of the one before, as
	// in the papers. Otherwise the bases are drawn independently.
	Rotated bool
	// Outliers is the number of further samples with Gaussian entries.
	Outliers int
	// CorruptRows is the number of features to which Gaussian errors are added.
	CorruptRows int
	// Magnitude is the deviation of outliers and corrupt rows; 0 means 1.
	Magnitude float64
	// Noise is the deviation of the Gaussian noise added to every entry.
	Noise float64
	// Shuffle mixes the samples. Otherwise they come subspace by subspace,
	// with the outliers last.
	Shuffle bool
	Seed    uint64
}

func (s Settings) inliers() int { return s.Subspaces * s.PerSubspace }

func (s Settings) check() error {
	switch {
	case min(s.Features, s.Subspaces, s.Dimension, s.PerSubspace) < 1:
		return core.Invalidf("the numbers of features, subspaces, dimensions and samples per subspace must each be at least 1")
	case s.Dimension > s.Features:
		return core.Invalidf("a subspace of dimension %d does not fit in %d features: give more features", s.Dimension, s.Features)
	case s.Outliers < 0:
		return core.Invalidf("the number of outliers must be at least 0, not %d", s.Outliers)
	case s.CorruptRows < 0 || s.CorruptRows > s.Features:
		return core.Invalidf("the number of corrupt rows must be from 0 to the %d features, not %d", s.Features, s.CorruptRows)
	case !(s.Magnitude >= 0 && s.Noise >= 0 && s.Magnitude+s.Noise < 1e100):
		return core.Invalidf("magnitude and noise must be from 0 to 1e100, not %v and %v", s.Magnitude, s.Noise)
	}
	features, subspaces, dimension := float64(s.Features), float64(s.Subspaces), float64(s.Dimension)
	samples := subspaces*float64(s.PerSubspace) + float64(s.Outliers)
	return memory.Check(8*(samples*(features+dimension+2)+3*subspaces*dimension*features),
		fmt.Sprintf("drawing %.0f samples × %d features", samples, s.Features), "ask for fewer")
}

// Data is a data set with its truth.
type Data struct {
	// X has a column per sample.
	X *mat.Dense
	// Labels give each sample's subspace from 1, and 0 for an outlier.
	Labels []int
	// Bases hold each subspace's orthonormal basis, Features × Dimension.
	Bases []*mat.Dense
	// CorruptRows are the indices of the corrupt features, ascending.
	CorruptRows []int

	// coefficients has a row per sample.
	coefficients *mat.Dense
}

// Subspaces draws a data set. Each part has its own random stream, so adding
// outliers or noise leaves the clean samples as they were.
func Subspaces(s Settings) (*Data, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	data := &Data{Bases: drawBases(s)}
	data.drawSamples(s)
	data.CorruptRows = work.Rand(s.Seed, "synth rows", 0).Perm(s.Features)[:s.CorruptRows]
	slices.Sort(data.CorruptRows)
	data.X = data.Clean()
	data.corrupt(s)
	return data, nil
}

func (d *Data) drawSamples(s Settings) {
	n := s.inliers() + s.Outliers
	place := func(i int) int { return i }
	if s.Shuffle {
		order := work.Rand(s.Seed, "synth order", 0).Perm(n)
		place = func(i int) int { return order[i] }
	}
	d.Labels = make([]int, n)
	d.coefficients = mat.NewDense(n, s.Dimension, nil)
	random := work.Rand(s.Seed, "synth coefficients", 0)
	for i := range s.inliers() {
		d.Labels[place(i)] = 1 + i/s.PerSubspace
		for k := range s.Dimension {
			d.coefficients.Set(place(i), k, 2*random.Float64()-1)
		}
	}
}

func (d *Data) corrupt(s Settings) {
	var total float64
	for i := range s.Features {
		total += floats.Norm(d.X.RawRowView(i), 1)
	}
	unit := total / float64(s.Features) / float64(s.inliers())
	gross, noise := unit*cmp.Or(s.Magnitude, 1), unit*s.Noise
	work.For(s.Features, func(i int) {
		row := d.X.RawRowView(i)
		_, corruptRow := slices.BinarySearch(d.CorruptRows, i)
		grossRandom, noiseRandom := work.Rand(s.Seed, "synth errors", i), work.Rand(s.Seed, "synth noise", i)
		for j, label := range d.Labels {
			if label == 0 || corruptRow {
				row[j] += gross * grossRandom.NormFloat64()
			}
			if noise > 0 {
				row[j] += noise * noiseRandom.NormFloat64()
			}
		}
	})
}

// Clean returns X₀: the samples without noise or corruption, and zero columns
// in place of the outliers.
func (d *Data) Clean() *mat.Dense {
	features, _ := d.Bases[0].Dims()
	clean := mat.NewDense(features, len(d.Labels), nil)
	work.For(features, func(i int) {
		row := clean.RawRowView(i)
		for j, label := range d.Labels {
			if label > 0 {
				row[j] = floats.Dot(d.Bases[label-1].RawRowView(i), d.coefficients.RawRowView(j))
			}
		}
	})
	return clean
}

// Outliers marks the samples that lie in no subspace.
func (d *Data) Outliers() []bool {
	marks := make([]bool, len(d.Labels))
	for j, label := range d.Labels {
		marks[j] = label == 0
	}
	return marks
}
