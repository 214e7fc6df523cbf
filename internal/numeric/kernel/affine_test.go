package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// spoil gives some rows what is hardest to round: one entry that holds nearly the
// whole length, entries that are all equal, zeros, or another scale.
func spoil(random *rand.Rand, row []float32) {
	switch random.IntN(6) {
	case 0:
		row[random.IntN(min(4, len(row)))] *= 1e6
	case 1:
		copy(row, slices.Repeat(row[:1], len(row)))
	case 2:
		clear(row)
	case 3:
		Scale(row, 1e-9, row)
	}
}

func TestAffineMapsStayWithinTheirRounding(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for trial := range 300 {
			rows, outputs, inputs, add := 1+random.IntN(14), 1+random.IntN(50), 1+random.IntN([]int{40, 1600}[trial%2]), trial%3 == 0
			a, weights := randomMatrix[float32](random, rows, inputs+1, false), randomMatrix[float32](random, outputs, inputs+1, false)
			for i := range rows {
				spoil(random, a.Row(i)[:inputs])
				a.Row(i)[inputs] = 1
			}
			for j := range outputs {
				spoil(random, weights.Row(j)[:inputs])
			}
			// A frame around c shows any write outside it.
			frame := randomMatrix[float32](random, rows+4, outputs+16, false)
			before := Clone[float64](frame)
			NewAffine(weights, false).Apply(frame.Slice(0, rows, 0, outputs), a, add)
			for i := range frame.Rows {
				for j, got := range frame.Row(i) {
					want, bound := before.Row(i)[j], 0.0
					if i < rows && j < outputs {
						x, w := widened(a.Row(i)), widened(weights.Row(j))
						if !add {
							want = 0
						}
						// Each rounded entry is off by at most half a unit.
						lengths := math.Sqrt(Dot(x[:inputs], x) * Dot(w[:inputs], w))
						want, bound = want+Dot(x, w), 1e-6+lengths*math.Sqrt(float64(inputs))/roundedLength
					}
					if !(math.Abs(float64(got)-want) <= bound) {
						t.Fatalf("%d × %d × %d: entry (%d, %d) is %v, want %v ± %v", rows, inputs, outputs, i, j, got, want, bound)
					}
				}
			}
		}
	})
}
