package main

import (
	"math"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// copySources are sets in which samples are very alike, and may or may not be copies.
func copySources(data string) []source {
	screening := []string{"outliers"}
	groups := subspaces(synth.Settings{Features: 100, Subspaces: 3, Dimension: 3, PerSubspace: 30, Noise: 0.1})
	return []source{
		// An outlier's frames from a stuck camera are copies.
		{name: "copies-stuck", recipes: screening, load: repeated(groups, 0, 1, 40, 0.02, outlier)},
		// A still scene's frames are not, if they are most of the samples.
		{name: "copies-still", recipes: screening, load: repeated(groups, 60, 1, 80, 0.02, "still")},
		// Nor are exact repeats that leave too little to learn from.
		{name: "copies-exact", recipes: screening, load: repeated(groups, 4, 3, 30, 0, "pattern")},
		// Nor are pictures of like parts.
		{name: "copies-parts6", load: withParts(data, 6), recipes: []string{"cluster"}},
		{name: "copies-parts15", load: withParts(data, 15), recipes: []string{"cluster", "faces"}},
		{name: "copies-parts70", load: withParts(data, 70), recipes: []string{"cluster", "faces"}},
	}
}

// repeated adds noisy repeats of some of a matrix's spare outliers, under a class.
// Unless strays is 0, that many other outliers replace the matrix's own samples.
func repeated(load func() (*set, error), strays, patterns, each int, noise float64, class string) func() (*set, error) {
	return func() (*set, error) {
		s, err := load()
		if err != nil {
			return nil, err
		}
		spares, random := slices.Clone(s.rows[slices.Index(s.classes, spare):]), work.Rand(0, "repeats", 0)
		if strays > 0 {
			s = &set{classes: slices.Repeat([]string{outlier}, strays), rows: slices.Clone(spares[patterns:][:strays])}
		}
		for i := range patterns * each {
			row := slices.Clone(spares[i%patterns])
			deviation := noise * linalg.Norm(row) / math.Sqrt(float64(len(row)))
			for j := range row {
				row[j] += deviation * random.NormFloat64()
			}
			s.rows, s.classes = append(s.rows, row), append(s.classes, class)
		}
		return s, nil
	}
}

// withParts is three people, and some bottles.
func withParts(data string, bottles int) func() (*set, error) {
	return func() (*set, error) {
		all := &set{}
		for _, folder := range []string{"yale-caltech/yaleB01", "yale-caltech/yaleB02", "yale-caltech/yaleB03", "defects/bottle/good"} {
			s, err := pictures(filepath.Join(data, folder), "")()
			if err != nil {
				return nil, err
			}
			if s.classes[0] == "good" {
				s.classes, s.files = s.classes[:bottles], s.files[:bottles]
			}
			all.classes, all.files = append(all.classes, s.classes...), append(all.files, s.files...)
		}
		return all, nil
	}
}
