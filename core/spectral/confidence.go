package spectral

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// ends tells where random walks from a sample end.
type ends struct {
	// other is the likeliest group but the sample's own, or 0 if there is none.
	other                  int
	ownChance, otherChance float64
}

// walk takes random steps from each sample, over the samples that have a group.
func walk(w affinity.Operator, groups []int, k, steps int) []ends {
	n, width := len(groups), min(k, 64)
	grouped, degrees := mat.NewDense(n, 1, nil), mat.NewDense(n, 1, nil)
	for i, group := range groups {
		grouped.Set(i, 0, float64(min(1, group)))
	}
	w.Mul(degrees, grouped)
	all, chances, next := make([]ends, n), mat.NewDense(n, width, nil), mat.NewDense(n, width, nil)
	for first := 1; first <= k; first += width {
		chances.Zero()
		for i, group := range groups {
			if first <= group && group < first+width {
				chances.Set(i, group-first, 1)
			}
		}
		for step := range steps {
			w.Mul(next, chances)
			chances, next = next, chances
			linalg.EachRow(chances, func(i int, row []float64) {
				if degree := degrees.At(i, 0); degree < 0x1p-1000 || groups[i] == 0 && step < steps-1 {
					clear(row)
				} else {
					floats.Scale(1/degree, row)
				}
			})
		}
		linalg.EachRow(chances, func(i int, row []float64) {
			for j, chance := range row {
				if first+j == groups[i] {
					all[i].ownChance = chance
				} else if chance > all[i].otherChance {
					all[i].other, all[i].otherChance = first+j, chance
				}
			}
		})
	}
	return all
}

// setConfidence compares the chances that two random steps end in a sample's own
// group and in the likeliest other. The weights of a graph are relative to each
// sample's nearest neighbour, so its distance is taken into account separately.
func (g *Grouping) setConfidence(w affinity.Operator) {
	g.Confidence = make([]float64, len(g.Groups))
	closeness := affinity.Describe(w).Closeness
	var grouped []float64
	for i, v := range closeness {
		if g.Groups[i] > 0 {
			grouped = append(grouped, v)
		}
	}
	usual := linalg.Median(grouped)
	for i, e := range walk(w, g.Groups, g.K, 2) {
		if e.ownChance > e.otherChance {
			g.Confidence[i] = 1 - e.otherChance/e.ownChance
		}
		if closeness != nil && closeness[i] < usual {
			g.Confidence[i] *= (closeness[i] / usual) * (closeness[i] / usual)
		}
	}
	if g.Unclear {
		floats.Scale(g.Candidates[0].Evidence/g.Chance, g.Confidence)
	}
}
