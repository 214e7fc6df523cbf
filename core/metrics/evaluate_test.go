package metrics

import "testing"

func TestEvaluateLeavesOutWhatHasNoTruth(t *testing.T) {
	// Were the unlabelled sample scored, every figure would be lower.
	labels := []string{"a", "a", "b", "b", "odd", ""}
	e, err := Evaluate(labels, "odd", []float64{1, 2, 3, 5, 4, 9}, []bool{false, false, false, true, true, true}, []int{1, 1, 2, 0, 1, 1})
	if err != nil {
		t.Fatal(err)
	}
	if e.Classes != 2 || e.Ranking.Area() != 0.75 || e.Detection.Precision() != 0.5 || e.Grouping.Accuracy() != 0.75 {
		t.Errorf("%d classes, AUC %v, %+v, accuracy %v", e.Classes, e.Ranking.Area(), e.Detection, e.Grouping.Accuracy())
	}
	if e, _ = Evaluate(labels, "absent", make([]float64, 6), nil, nil); e.Known != nil || e.Ranking != nil || e.Classes != 3 {
		t.Errorf("without known outliers: %+v", e)
	}
}
