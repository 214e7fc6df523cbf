package saliency_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/saliency"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestAccuracyOnPublicSets(t *testing.T) {
	testenv.Full(t)
	for _, c := range []struct {
		name, truth   string
		alone, priors float64
	}{{"pascal-s", "masks", 0.78, 0.86}, {"osie", "fixations.csv", 0.77, 0.80}} {
		set, err := features.Find(t.Context(), testenv.Data(t, c.name+"/images"), features.FindOptions{})
		must(t, err)
		var names []string
		for _, entry := range set.Entries {
			names = append(names, entry.Name)
		}
		truth, err := heatmap.ReadTruth(t.Context(), testenv.Data(t, c.name+"/"+c.truth), names, features.FindOptions{})
		must(t, err)
		var alone, both, priors []float64
		for i, name := range names {
			img, err := set.Image(t.Context(), i, saliency.Need())
			must(t, err)
			auc := func(salience *mat.Dense, err error) float64 {
				must(t, err)
				rendered, err := heatmap.New(salience, img, 0)
				must(t, err)
				accuracy, err := truth.Compare(t.Context(), name, rendered.Gray)
				must(t, err)
				return accuracy.AUC
			}
			scene := saliency.NewScene(img)
			prior := scene.CenterPrior()
			prior.MulElem(prior, scene.BorderPrior())
			alone = append(alone, auc(scene.Saliency(t.Context(), false)))
			both = append(both, auc(scene.Saliency(t.Context(), true)))
			priors = append(priors, auc(prior, nil))
		}
		mean := func(what string, aucs []float64) float64 {
			mean, deviation := stat.MeanStdDev(aucs, nil)
			t.Logf("%s, %s: AUC %.3f ± %.3f", c.name, what, mean, stat.StdErr(deviation, float64(len(aucs))))
			return mean
		}
		if alone, both, priors := mean("LRR alone", alone), mean("defaults", both), mean("priors alone", priors); alone < c.alone || both < c.priors || both <= priors {
			t.Errorf("%s: want %.2f and more than the priors give, and %.2f from LRR alone", c.name, c.priors, c.alone)
		}
	}
}
