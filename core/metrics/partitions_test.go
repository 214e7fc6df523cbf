package metrics

import (
	"math"
	"testing"
)

func TestRandIndexAndVariationHaveTheirClosedForms(t *testing.T) {
	for name, c := range map[string]struct {
		classes, groups []int
		rand, bits      float64
	}{
		"one sample":      {[]int{1}, []int{1}, 1, 0},
		"renamed":         {[]int{1, 1, 2, 3}, []int{7, 7, 0, 2}, 1, 0},
		"all against one": {[]int{1, 1, 1, 1}, []int{1, 2, 3, 4}, 0, 2},
		"crossed halves":  {[]int{1, 1, 2, 2}, []int{1, 2, 1, 2}, 2.0 / 6, 2},
		"one half split":  {[]int{1, 1, 2, 2}, []int{1, 1, 2, 3}, 5.0 / 6, 0.5},
	} {
		table, err := Confusion(c.classes, c.groups)
		if err != nil {
			t.Fatal(err)
		}
		if rand, bits := table.RandIndex(), table.Variation(); !(math.Abs(rand-c.rand)+math.Abs(bits-c.bits) < 1e-12) {
			t.Errorf("%s: Rand index %v, variation %v", name, rand, bits)
		}
	}
}
