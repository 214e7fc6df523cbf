package segment

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

// TestOtherProfilesOnBSDS logs what the same cut gives without the joint LRR.
func TestOtherProfilesOnBSDS(t *testing.T) {
	testenv.Full(t)
	set, err := features.Find(t.Context(), testenv.Data(t, "bsds/images"), features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var names, variants []string
	for _, entry := range set.Entries {
		names = append(names, entry.Name)
	}
	truth, err := heatmap.ReadRegionTruth(t.Context(), testenv.Data(t, "bsds/truth"), names, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// The Rand index, the variation and the number of regions, for each half of the pictures.
	means := map[string]*[2][3]float64{}
	usual := rules
	t.Cleanup(func() { rules = usual })
	for i, name := range names {
		img, err := set.Image(t.Context(), i, features.Need{Color: true})
		if err != nil {
			t.Fatal(err)
		}
		s := New(img)
		try := func(variant string, profiles *mat.Dense) {
			weights, _ := s.Graph(profiles)
			regions, _ := s.Cut(weights, 0)
			agreement, err := truth.Compare(t.Context(), name, regions.Gray)
			if err != nil {
				t.Fatal(err)
			}
			if i == 0 {
				variants, means[variant] = append(variants, variant), new([2][3]float64)
			}
			for m, value := range []float64{agreement.RandIndex, agreement.Variation, float64(regions.Count)} {
				means[variant][i%2][m] += 2 * value / float64(len(names))
			}
		}
		colors, textures := s.Colors(), s.Textures()
		var stacked mat.Dense
		stacked.Stack(colors, textures)
		try("joint LRR", coefficients(t, colors, textures))
		try("LRR of colours", coefficients(t, colors))
		try("histograms", &stacked)
		rules.open, rules.cost = 14.6, 0.016 // the best of six settings on the first half
		try("histograms, retuned", &stacked)
		rules = usual
	}
	for _, variant := range variants {
		t.Logf("%-28s %.3f", variant, *means[variant])
	}
	if joint, plain := means["joint LRR"][1][0], means["histograms"][1][0]; joint < plain {
		t.Errorf("the Rand index is %.3f with the LRR and %.3f without", joint, plain)
	}
}
