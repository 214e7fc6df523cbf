package spectral_test

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/spectral"
)

func TestFollowMovesCliquesWhole(t *testing.T) {
	// Four cliques of three, in a ring of light edges, and a sample without any.
	weights := mat.NewDense(13, 13, nil)
	for i := range 12 {
		weights.Set(i, (i+1)%12, 0.1)
		weights.Set(i, i/3*3+(i+1)%3, 1)
	}
	w, err := affinity.FromMatrix(weights)
	if err != nil {
		t.Fatal(err)
	}
	found := []int{1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 0}
	for name, c := range map[string]struct {
		moves map[int]int
		want  []int
	}{
		"nothing":           {nil, found},
		"a split":           {map[int]int{4: 4}, []int{1, 1, 1, 4, 4, 4, 2, 2, 2, 3, 3, 3, 0}},
		"one that stays":    {map[int]int{4: 4, 5: 1}, []int{1, 1, 1, 4, 4, 1, 2, 2, 2, 3, 3, 3, 0}},
		"out of its clique": {map[int]int{7: 3, 12: 1}, []int{1, 1, 1, 1, 1, 1, 2, 3, 2, 3, 3, 3, 1}},
	} {
		wanted := make([]int, len(found))
		for i, group := range c.moves {
			wanted[i] = group
		}
		if got := spectral.Follow(w, found, wanted); !slices.Equal(got, c.want) {
			t.Errorf("%s gives %v", name, got)
		}
	}
}
